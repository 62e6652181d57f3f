// Copies rows that are picked by index on both sides, where a row may have several leading indices.
#pragma once

#include <tessel/detail/permute/slabs.hpp>
#include <vector>

namespace tessel::detail::mpi {

inline constexpr int max_leading = 4;

/// Where row k of one side starts, in the unit of the strides.
struct RowPlaces {
  /// `dimensions` for each row. With no data, row k has the one index k.
  AnyIntegers indices;
  int dimensions = 1;
  i64 strides[max_leading] = {};

  TESSEL_FUNCTION i64 operator[](i64 k) const {
    if (indices.data == nullptr) {
      return k * strides[0];
    }
    i64 offset = 0;
    TESSEL_UNROLL
    for (int d = 0; d < max_leading; ++d) {
      offset += d < dimensions ? indices[k * dimensions + d] * strides[d] : 0;
    }
    return offset;
  }
};

/// The places stand for the slab's own row strides.
struct Move {
  permute::Slab slab;
  RowPlaces from;
  RowPlaces to;

  template <class Word>
  TESSEL_FUNCTION static Word& word(const permute::WordGrid& grid, i64 row_offset, i64 j) {
    return *reinterpret_cast<Word*>(grid.data + row_offset + j * grid.col_stride);
  }
};

using Moves = std::vector<Move>;

/// The teams take the moves in turn.
struct MoveOnGpu {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 4;
  static constexpr int capacity = 8;
  struct Scratch {};

  Move moves[capacity];
  int count;
  i64 rows;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    const Move& move = moves[team.index() % count];
    const permute::Slab& slab = move.slab;
    const bool by_rows = max(slab.from.col_stride, slab.to.col_stride) == slab.word_bytes;
    const i64 line = by_rows ? slab.cols : rows;
    slab.with_word([&](auto word) {
      using Word = decltype(word);
      const i64 step = i64{team.count() / count} * threads;
      for (i64 t = i64{team.index() / count} * threads + team.rank(); t < rows * slab.cols; t += step) {
        const i64 k = by_rows ? t / line : t % line;
        const i64 j = by_rows ? t % line : t / line;
        Move::word<Word>(slab.to, move.to[k], j) = Move::word<Word>(slab.from, move.from[k], j);
      }
    });
  }
};

/// These two are compiled in lib/src. The arrays' rows have one shape, and their first strides give the alignment
/// alone.
void append_moves(Moves& moves, const RowArray& from, const RowPlaces& from_places, const RowArray& to,
                  const RowPlaces& to_places);
void cpu_move(const CpuTeams& teams, const char* label, const Moves& moves, i64 rows);

}  // namespace tessel::detail::mpi
