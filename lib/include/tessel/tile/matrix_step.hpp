// Steps of a wide team over a matrix.
#pragma once

#include <tessel/core/arithmetic.hpp>
#include <tessel/core/strided.hpp>

namespace tessel::detail {

/// The team calls visit(i, j) once for each entry of `a`, with neighbouring lanes on neighbouring addresses.
template <class Team, class T, class Visit>
TESSEL_FUNCTION void for_each_entry(const Team& team, const Matrix<T>& a, const Visit& visit) {
  const bool by_columns = a.column_major();
  const int lines = by_columns ? a.cols : a.rows;
  const int line_length = by_columns ? a.rows : a.cols;
  for (int line = team.warp(); line < lines; line += team.warps()) {
    for (int i = team.lane(); i < line_length; i += team.lanes()) {
      visit(by_columns ? i : line, by_columns ? line : i);
    }
  }
}

/// One tile of c -= l u, for 256 threads. Each entry takes fma(-l(i, k), u(k, j), c(i, j)) for k ascending, starting
/// from c itself, which is what plain elimination does.
template <class T, int MaxDepth>
struct MatrixStep {
  static constexpr int side = 16;  // threads
  static constexpr int threads = side * side;
  static constexpr int patch = 4;  // entries of a thread, each way
  static constexpr int size = side * patch;

  struct Scratch {
    T l[MaxDepth][size + 1];  // padded, because either index may run along the lanes while staging
    T u[MaxDepth][size + 1];
  };

  /// c is at most size x size, and fastest when column-major. A barrier must pass before scratch is reused.
  template <class Team>
  TESSEL_FUNCTION static void subtract_product(const Team& team, Scratch& scratch, const Matrix<T>& c,
                                               const Matrix<const T>& l, const Matrix<const T>& u) {
    for_each_entry(team, l, [&](int i, int k) { scratch.l[k][i] = -l(i, k); });
    for_each_entry(team, u, [&](int k, int j) { scratch.u[k][j] = u(k, j); });
    team.barrier();  // both operands are staged before they are read

    // Entries past the tile's edge repeat its last row or column, and are not stored.
    int rows[patch];
    int cols[patch];
    TESSEL_UNROLL
    for (int i = 0; i < patch; ++i) {
      rows[i] = team.rank() % side + i * side;
      cols[i] = team.rank() / side + i * side;
    }
    T sums[patch][patch];
    for_patch([&](int i, int j) { sums[i][j] = rows[i] < c.rows && cols[j] < c.cols ? c(rows[i], cols[j]) : T{}; });
    for (int k = 0; k < l.cols; ++k) {
      for_patch([&](int i, int j) {
        sums[i][j] =
            fused(scratch.l[k][smaller(rows[i], c.rows - 1)], scratch.u[k][smaller(cols[j], c.cols - 1)], sums[i][j]);
      });
    }
    for_patch([&](int i, int j) {
      if (rows[i] < c.rows && cols[j] < c.cols) {
        c(rows[i], cols[j]) = sums[i][j];
      }
    });
  }

 private:
  template <class Visit>
  TESSEL_FUNCTION static void for_patch(const Visit& visit) {
    TESSEL_UNROLL
    for (int j = 0; j < patch; ++j) {
      TESSEL_UNROLL
      for (int i = 0; i < patch; ++i) {
        visit(i, j);
      }
    }
  }
};

}  // namespace tessel::detail
