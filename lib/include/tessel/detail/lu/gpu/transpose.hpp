// Changes of layout that make the blocked LU faster. Tiles pass through scratch, so that all accesses are coalesced.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/lu/gpu/row_swaps.hpp>

namespace tessel::detail::lu {

/// A team exchanges two tiles of a square matrix.
template <class T>
struct TransposeInPlace {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 6;
  static constexpr int tile = 32;

  struct Scratch {
    T tiles[2][tile][tile + 1];
  };

  Matrix<T> a;

  TESSEL_FUNCTION int tiles() const { return (a.rows + tile - 1) / tile; }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const int top = team.index() % tiles() * tile;
    const int first = team.index() / tiles() * tile;
    if (top < first) {
      return;
    }
    const auto each = [&](const auto& visit) {
      for_share<threads, tile, tile>(team.rank(), true, [&](int /*turn*/, int i, int j) {
        if (top + i < a.rows && first + j < a.rows) {
          visit(a(top + i, first + j), 0, i, j);
        }
        if (top != first && first + i < a.rows && top + j < a.rows) {
          visit(a(first + i, top + j), 1, i, j);
        }
      });
    };
    each([&](const T& entry, int side, int i, int j) { scratch.tiles[side][j][i] = entry; });
    team.barrier();  // both tiles are read before either is overwritten
    each([&](T& entry, int side, int i, int j) { entry = scratch.tiles[top != first ? 1 - side : 0][i][j]; });
  }
};

template <class Exec, class T>
void transpose_in_place(const Exec& exec, const Matrix<T>& a) {
  const TransposeInPlace<T> kernel{a.column_major() ? a : a.transposed()};
  launch_gpu(exec, "tessel::lu::transpose", i64{kernel.tiles()} * kernel.tiles(), kernel);
}

/// Copies an interleaved batch to column-major matrices that follow each other, or `back`.
template <class T>
struct Deinterleave {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 6;
  static constexpr int tile = 32;

  struct Scratch {
    T entries[tile][tile + 1];
  };

  int count;
  Matrices<T> interleaved;
  T* contiguous;
  bool back;

  TESSEL_FUNCTION int size() const { return interleaved.rows * interleaved.cols; }
  TESSEL_FUNCTION int groups() const { return (count + tile - 1) / tile; }
  [[nodiscard]] i64 teams() const { return groups() * ceil_div(size(), tile); }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const auto each = [&](bool in_interleaved, const auto& visit) {
      for_share<threads, tile, tile>(team.rank(), in_interleaved, [&](int /*turn*/, int i, int j) {
        const int system = team.index() % groups() * tile + i;
        const u32 entry = team.index() / groups() * tile + j;
        if (system < count && entry < static_cast<u32>(size())) {
          visit(in_interleaved ? interleaved[system](entry % interleaved.rows, entry / interleaved.rows)
                               : contiguous[i64{system} * size() + entry],
                scratch.entries[i][j]);
        }
      });
    };
    each(!back, [](const T& entry, T& staged) { staged = entry; });
    team.barrier();  // the tile is staged before it is read the other way
    each(back, [](T& entry, const T& staged) { entry = staged; });
  }
};

}  // namespace tessel::detail::lu
