// The arithmetic of a partitioned system, on plain or Dual numbers: a part's link, the join of two links, and the ring.
#pragma once

#include <tessel/detail/tridiagonal/job.hpp>
#include <tessel/detail/tridiagonal/sensitivity.hpp>

namespace tessel::detail::tridiagonal {

/// Each row has the coefficients of the right pair, those of the left pair, and the right-hand side.
template <class Number>
struct Link {  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming): in its implicit assignment
  static constexpr int entries = 10;
  Number rows[2][5];
};

/// The rows of one part. The last has two at least.
struct Part {
  int first;
  int size;

  TESSEL_FUNCTION Part(int index, int n)
      : first(min(index * tuning::part_rows, n - 2)),
        size((n - index * tuning::part_rows > tuning::part_rows ? min(first + tuning::part_rows, n - 2) : n) - first) {}
};

/// get_row(i, row) gives the part's rows. Calls visit(i, row) with the pivot row of each step.
template <class Number, class GetRow, class Visit>
TESSEL_FUNCTION Link<Number> eliminate_part(const GetRow& get_row, int size, const Visit& visit) {
  constexpr int part_rows = tuning::part_rows;
  const Number zero{};
  Number top[4];
  Number next[4];
  get_row(0, top);
  get_row(1, next);
  Link<Number> link{{{top[2], zero, top[0], top[1], top[3]}, {next[1], next[2], zero, next[0], next[3]}}};
  TESSEL_UNROLL_BY(is_dual<Number> ? 1 : part_rows)
  for (int i = 2; i < part_rows; ++i) {
    if (i < size) {
      get_row(i, next);
      const auto& old = link.rows;
      Front<Number, 3, 6> front{{{old[0][0], old[0][1], zero, old[0][2], old[0][3], old[0][4]},
                                 {old[1][0], old[1][1], zero, old[1][2], old[1][3], old[1][4]},
                                 {next[0], next[1], next[2], zero, zero, next[3]}}};
      front.eliminate(0);
      visit(i, front.rows[0]);
      TESSEL_UNROLL_IN_LIB_TOO
      for (int w = 0; w < Link<Number>::entries; ++w) {
        link.rows[w / 5][w % 5] = front.rows[1 + w / 5][1 + w % 5];
      }
    }
  }
  return link;
}

/// Calls take(i, unknown) for each row of a part. pair(edge, which) gives one of the pair at its left edge, 0, or at
/// its right one, 1.
template <class T, class Pair, class Take, class Divide = ExactDivision>
TESSEL_FUNCTION void substitute_part(const T (*pivot_rows)[6], int size, const Pair& pair, const Take& take,
                                     const Divide& divide = {}) {
  T x[5] = {T{}, pair(1, 0), pair(1, 1), pair(0, 0), pair(0, 1)};
  take(0, x[4]);
  TESSEL_UNROLL
  for (int i = tuning::part_rows - 1; i > 0; --i) {
    if (i < size) {
      take(i, x[1]);
      if (i > 1) {
        const T solved = solve_row(pivot_rows[i], 0, x, divide);
        x[2] = x[1];
        x[1] = solved;
      }
    }
  }
}

/// Makes `link` reach over its right neighbour. Calls visit(k, row) with the two pivot rows.
template <class Number, class Visit>
TESSEL_FUNCTION void join_link(Link<Number>& link, const Link<Number>& next, const Visit& visit) {
  const Number zero{};
  Front<Number, 4, 7> front;  // the pair between, the right pair, the left pair
  TESSEL_UNROLL_IN_LIB_TOO
  for (int r = 0; r < 2; ++r) {
    const Number* const left = link.rows[r];
    const Number* const right = next.rows[r];
    copy_row({left[0], left[1], zero, zero, left[2], left[3], left[4]}, front.rows[r]);
    copy_row({right[2], right[3], right[0], right[1], zero, zero, right[4]}, front.rows[2 + r]);
  }
  TESSEL_UNROLL_IN_LIB_TOO
  for (int k = 0; k < 2; ++k) {
    front.eliminate(k);
    visit(k, front.rows[k]);
  }
  TESSEL_UNROLL_IN_LIB_TOO
  for (int w = 0; w < Link<Number>::entries; ++w) {
    link.rows[w / 5][w % 5] = front.rows[2 + w / 5][2 + w % 5];
  }
}

/// Finds the pair that a join eliminated, from its pivot rows and the right and left pairs in x[2] to x[5]. It goes to
/// x[0] and x[1], and is the right pair of the join before.
template <class T>
TESSEL_FUNCTION void solve_join(const T (&pivot_rows)[2][7], T (&x)[6]) {
  with_one_test<T>([&](const auto& divide) {
    x[1] = solve_row(pivot_rows[1], 1, x, divide);
    x[0] = solve_row(pivot_rows[0], 0, x, divide);
  });
  x[2] = x[0];
  x[3] = x[1];
}

/// The last link, whose two pairs are the same, as an upper triangle.
template <class Number>
TESSEL_FUNCTION Front<Number, 2, 3> closed_ring(const Link<Number>& link) {
  const auto& rows = link.rows;
  Front<Number, 2, 3> front{{{plus(rows[0][0], rows[0][2]), plus(rows[0][1], rows[0][3]), rows[0][4]},
                             {plus(rows[1][0], rows[1][2]), plus(rows[1][1], rows[1][3]), rows[1][4]}}};
  front.eliminate(0);
  return front;
}

/// Finds that pair, and returns whether both pivots are usable.
template <class Number, class T>
TESSEL_FUNCTION bool solve_ring(const Link<Number>& link, T (&x)[2]) {
  const Front<Number, 2, 3> front = closed_ring(link);
  with_one_test<T>([&](const auto& divide) {
    TESSEL_UNROLL
    for (int k = 1; k >= 0; --k) {
      const T row[3] = {value_of(front.rows[k][0]), value_of(front.rows[k][1]), value_of(front.rows[k][2])};
      x[k] = solve_row(row, k, x, divide);
    }
  });
  return is_usable_pivot(front.rows[0][0]) && is_usable_pivot(front.rows[1][1]);
}

}  // namespace tessel::detail::tridiagonal
