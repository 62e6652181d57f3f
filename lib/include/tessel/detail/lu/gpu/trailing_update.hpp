// The trailing update of the blocked LU, the GEMM c -= l u, with a team for each tile of c (gemm_tile.hpp).
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/lu/gpu/gemm_tile.hpp>
#include <tessel/detail/lu/tuning.hpp>

namespace tessel::detail::lu {

template <class T>
struct TrailingUpdate {
  i64 count = 0;
  Matrices<T> c = {};
  Matrices<const T> l = {};
  Matrices<const T> u = {};

  template <class Tile>
  TESSEL_FUNCTION i64 tiles() const {
    return count * ceil_div(c.rows, Tile::rows) * ceil_div(c.cols, Tile::cols);
  }

  template <class Tile, class Team>
  TESSEL_FUNCTION void run_tile(const Team& team, typename Tile::Scratch& scratch, int number) const {
    constexpr int swizzle_rows = tuning::swizzle_tile_rows;
    const int tile_rows = (c.rows + Tile::rows - 1) / Tile::rows;
    const int tile_cols = (c.cols + Tile::cols - 1) / Tile::cols;
    const int system = number / (tile_rows * tile_cols);
    const int tile = number % (tile_rows * tile_cols);
    const int first_row = tile / tile_cols / swizzle_rows * swizzle_rows;
    const int within = tile - first_row * tile_cols;
    const int height = min(swizzle_rows, tile_rows - first_row);
    const int i = (first_row + within % height) * Tile::rows;
    const int j = within / height * Tile::cols;
    const int rows = min(int{Tile::rows}, c.rows - i);
    const int cols = min(int{Tile::cols}, c.cols - j);
    Tile::subtract_product(team, scratch, c[system].block(i, j, rows, cols), l[system].block(i, 0, rows, l.cols),
                           u[system].block(0, j, u.rows, cols));
  }
};

/// b[end:bottom, :] -= a[end:bottom, first:end] b[first:end, :]
template <class T>
TESSEL_FUNCTION TrailingUpdate<T> update_below(i64 count, const Matrices<const T>& a, const Matrices<T>& b, int first,
                                               int end, int bottom) {
  if (end >= bottom || b.cols == 0) {
    return {};
  }
  const Matrices<T> c = b.block(end, 0, bottom - end, b.cols);
  const Matrices<const T> l = a.block(end, first, bottom - end, end - first);
  const Matrices<const T> u = b.read_only().block(first, 0, end - first, b.cols);
  if (is_real<T> && !c.column_major()) {  // the terms of a complex product would change places
    return {count, c.transposed(), u.transposed(), l.transposed()};
  }
  return {count, c, l, u};
}

template <class T, bool Mma>
struct UpdateTiles {
  using Tile = GemmTile<T, Mma, tuning::SmallTile<T>>;
  static constexpr int threads = Tile::threads;
  static constexpr int teams_per_sm = 4;
  using Scratch = typename Tile::Scratch;

  TrailingUpdate<T> update;
  const int* error_flag;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (error_flag == nullptr || *error_flag == 0) {
      update.template run_tile<Tile>(team, scratch, team.index());
    }
  }
};

template <class Exec, class T>
void launch_update(const Exec& exec, const TrailingUpdate<T>& update, const int* error_flag = nullptr) {
  with_tensor_cores<T>(exec, [&](auto mma) {
    using Kernel = UpdateTiles<T, decltype(mma)::value>;
    launch_gpu(exec, "tessel::lu::update", update.template tiles<typename Kernel::Tile>(), Kernel{update, error_flag});
  });
}

}  // namespace tessel::detail::lu
