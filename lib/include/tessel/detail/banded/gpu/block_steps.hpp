// A team applies a panel's steps to a few columns: the row swaps, the TRSM and the GEMM in one. It is the update of a
// wide band's blocked LU, and a block of its solve.
//
// A thread takes the row that ends in its position. Multipliers stay where they were made, so it follows that row back
// through the swaps to collect them. The first warp solves the triangle by shuffles. A row takes part only once the
// band has reached it, and a column once a pivot's row has: a product with zero could change a zero's sign, or give
// NaN.
#pragma once

#include <tessel/detail/banded/pivot.hpp>
#include <tessel/detail/banded/tuning.hpp>
#include <tessel/detail/lu/job.hpp>

namespace tessel::detail::banded {

/// With `Lower`, the diagonal is implied, and there are pivots.
template <class T, int Cols, bool Lower>
struct BlockSteps {
  static constexpr int depth = tuning::panel<T>;

  struct Scratch {
    alignas(16) T solved[depth][Cols];
    T given[depth][Cols];
  };

  Matrix<const T> l;  // from the panel's corner on
  int steps;
  int width;
  /// Lane k has the row, counted from the corner, that step k swaps with.
  int pivot;
  /// The first step that changes each column.
  int first_steps[Cols];

  /// `columns` has load(i, j) and store(i, j, value).
  template <class Team, class Columns>
  TESSEL_FUNCTION void apply(const Team& team, Scratch& scratch, const Columns& columns) const {
    const int rows = steps + min(width, l.rows - steps);
    for (int first = 0; first < rows; first += Team::threads) {
      const int i = first + team.rank();
      Row row{};
      if (i - team.lane() < rows) {
        trace(team, i < rows ? i : -1, row);
        load(scratch, columns, first > 0, row);
      }
      if (first == 0) {
        if (team.warp() == 0) {
          solve_triangle(team, scratch, columns, row);
        }
        team.barrier();  // the top rows are solved before they are used, and moved rows read before they are stored
      }
      if (i < rows) {
        finish(scratch, columns, row);
      }
    }
  }

 private:
  struct Row {
    int position;  // or -1
    int source;
    T diagonal;
    T multipliers[depth];
    T entries[Cols];
  };

  template <class Team>
  TESSEL_FUNCTION void trace(const Team& team, int position, Row& row) const {
    row.position = position;
    row.diagonal = !Lower && position >= 0 && position < steps ? l(position, position) : T(1);
    TESSEL_UNROLL
    for (int k = depth - 1; k >= 0; --k) {
      row.multipliers[k] = k < steps && k < position && position - k <= width ? l(position, k) : T{};
      if constexpr (Lower) {
        const int other = team.shuffle(pivot, k);
        position = position == k ? other : position == other ? k : position;
      }
    }
    row.source = position;
  }

  /// A row that moves down comes from the top ones, which may have been overwritten if it is `late`.
  template <class Columns>
  TESSEL_FUNCTION static void load(const Scratch& scratch, const Columns& columns, bool late, Row& row) {
    TESSEL_UNROLL
    for (int j = 0; j < Cols; ++j) {
      row.entries[j] = row.position < 0                     ? T{}
                       : late && row.source != row.position ? scratch.given[row.source][j]
                                                            : columns.load(row.source, j);
    }
  }

  TESSEL_FUNCTION void subtract(Row& row, int k, int j, const T& u) const {
    if (k >= max(row.source - width, first_steps[j])) {
      row.entries[j] = minus_product(row.entries[j], row.multipliers[k], u);
    }
  }

  template <class Team, class Columns>
  TESSEL_FUNCTION void solve_triangle(const Team& team, Scratch& scratch, const Columns& columns, Row& row) const {
    const int i = team.lane();
    const bool top = i < steps;
    const Pivot<T> diagonal(row.diagonal);
    T given[Cols];
    TESSEL_UNROLL
    for (int j = 0; j < Cols; ++j) {
      given[j] = Lower && top ? columns.load(i, j) : T{};
    }
    TESSEL_UNROLL
    for (int k = 0; k < depth; ++k) {
      TESSEL_UNROLL
      for (int j = 0; j < Cols; ++j) {
        if constexpr (!Lower) {
          const T x = diagonal.unknown(row.entries[j], i == k && top);
          row.entries[j] = i == k && top ? x : row.entries[j];
        }
        const T u = team.shuffle(row.entries[j], k);
        if (top && i > k) {
          subtract(row, k, j, u);
        }
      }
    }
    TESSEL_UNROLL
    for (int j = 0; j < Cols && top; ++j) {
      scratch.solved[i][j] = row.entries[j];
      scratch.given[i][j] = given[j];
    }
  }

  template <class Columns>
  TESSEL_FUNCTION void finish(const Scratch& scratch, const Columns& columns, Row& row) const {
    if (row.position >= steps) {  // so the panel is whole
      TESSEL_UNROLL
      for (int k = 0; k < depth; ++k) {
        TESSEL_UNROLL
        for (int j = 0; j < Cols; ++j) {
          subtract(row, k, j, scratch.solved[k][j]);
        }
      }
    }
    TESSEL_UNROLL
    for (int j = 0; j < Cols; ++j) {
      columns.store(row.position, j, row.entries[j]);
    }
  }
};

}  // namespace tessel::detail::banded
