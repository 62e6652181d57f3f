// One step of elimination or of substitution, in registers.
//
// The numbers may also be the dual ones of sensitivity.hpp, or a CPU's packs, for which the operations are overloaded.
#pragma once

#include <tessel/detail/backend/quick_divisor.hpp>
#include <tessel/detail/lu/job.hpp>

namespace tessel::detail::tridiagonal {

using detail::minus_product;
using detail::plus;
using lu::is_usable_pivot;

template <class Number>
inline constexpr bool is_dual = false;

template <class T>
TESSEL_OUTLINED bool outweighs_at_any_size(T a, T b) {
  return pivot_magnitude(a) > pivot_magnitude(b);
}

/// Whether a is the better pivot. A GPU compares doubles more quickly than their bits.
template <class T>
TESSEL_FUNCTION bool outweighs(const T& a, const T& b) {
  if constexpr (!TESSEL_DEVICE_PASS || assumes_finite_numbers || sizeof(T) == 4) {
    return pivot_magnitude(a) > pivot_magnitude(b);
  } else if constexpr (is_real<T>) {
    return !(quick_magnitude(a) <= quick_magnitude(b)) && quick_magnitude(b) <= infinite<T>();
  } else {
    const bool moderate = is_finite(rounded_sum(quick_magnitude(a), quick_magnitude(b)));
    return moderate ? quick_magnitude(a) > quick_magnitude(b) : outweighs_at_any_size(a, b);
  }
}

/// bool, or one for each lane of a pack.
template <class Number>
using FlagOf = decltype(outweighs(Number{}, Number{}));

/// The operator would choose between the addresses of complex numbers, and so move them out of registers.
template <class Flag, class T>
TESSEL_FUNCTION T either(const Flag& first, const T& a, const T& b) {
  if constexpr (is_real<T>) {
    return first ? T{a} : T{b};
  } else {
    return T(either(first, a.real(), b.real()), either(first, a.imag(), b.imag()));
  }
}

template <bool SparesZero, class T>
TESSEL_OUTLINED T quotient_at_any_size(T a, T pivot) {
  return SparesZero ? lu::multiplier(a, pivot) : quotient(a, pivot);
}

/// The bits of quotient(), or of lu::multiplier() if it `SparesZero`. A GPU's own division shares no reciprocal with
/// the next, and is slow for a dividend of zero, as many in a partitioned system are.
template <bool SparesZero, class T>
TESSEL_FUNCTION T over_pivot(const T& a, const T& pivot) {
  if constexpr (TESSEL_PTX_PASS) {
    bool certain = true;
    const T quick = QuickDivisor<T>(pivot).divide(a, certain);
    return certain ? quick : quotient_at_any_size<SparesZero>(a, pivot);
  } else if constexpr (SparesZero) {
    return lu::multiplier(a, pivot);
  } else {
    return quotient(a, pivot);
  }
}

/// Divides a pivot row's sum by its pivot.
struct ExactDivision {
  template <class T>
  TESSEL_FUNCTION T operator()(const T& a, const T& pivot) const {
    return over_pivot<false>(a, pivot);
  }
};

/// Calls substitute(divide), and again if a quotient may have been wrong. With no test between its divisions, a GPU
/// finds all their reciprocals at once.
template <class T, class Substitute>
TESSEL_FUNCTION void with_one_test(const Substitute& substitute) {
  if constexpr (TESSEL_PTX_PASS) {
    bool certain = true;
    substitute([&](const T& a, const T& pivot) { return QuickDivisor<T>(pivot).divide(a, certain); });
    if (!certain) {
      substitute([](const T& a, const T& pivot) { return quotient_at_any_size<false>(a, pivot); });
    }
  } else {
    substitute(ExactDivision());
  }
}

template <class T>
TESSEL_FUNCTION T multiplier(const T& entry, const T& pivot) {
  return over_pivot<true>(entry, pivot);
}

/// A few equations in a few unknowns, each with its right-hand side last, in registers.
template <class T, int Rows, int Cols>
struct Front {
  T rows[Rows][Cols];

  /// Brings the first largest entry of column k to row k, and eliminates those below it, which become multipliers.
  /// Returns whether rows moved.
  TESSEL_FUNCTION FlagOf<T> eliminate(int k) {
    FlagOf<T> moved{};
    TESSEL_UNROLL_IN_LIB_TOO
    for (int i = k + 1; i < Rows; ++i) {
      const FlagOf<T> better = outweighs(rows[i][k], rows[k][k]);
      moved = moved || better;
      TESSEL_UNROLL_IN_LIB_TOO
      for (int j = k; j < Cols; ++j) {
        const T kept = rows[k][j];
        rows[k][j] = either(better, rows[i][j], kept);
        rows[i][j] = either(better, kept, rows[i][j]);
      }
    }
    constexpr bool together = TESSEL_PTX_PASS && !is_dual<T> && Rows > 2;
    if constexpr (together) {
      divide_together(k);
    }
    TESSEL_UNROLL_IN_LIB_TOO
    for (int i = k + 1; i < Rows; ++i) {
      if constexpr (!together) {
        rows[i][k] = multiplier(rows[i][k], rows[k][k]);
      }
      TESSEL_UNROLL_IN_LIB_TOO
      for (int j = k + 1; j < Cols; ++j) {
        rows[i][j] = minus_product(rows[i][j], rows[i][k], rows[k][j]);
      }
    }
    return moved;
  }

  /// Makes the multipliers of column k with one test for all, since a GPU overlaps no divisions that a branch parts.
  TESSEL_FUNCTION void divide_together(int k) {
    const QuickDivisor<T> pivot(rows[k][k]);
    bool certain = true;
    T quick[Rows];
    TESSEL_UNROLL
    for (int i = k + 1; i < Rows; ++i) {
      quick[i] = pivot.divide(rows[i][k], certain);
    }
    if (!certain) {
      TESSEL_UNROLL
      for (int i = k + 1; i < Rows; ++i) {
        quick[i] = quotient_at_any_size<true>(rows[i][k], rows[k][k]);
      }
    }
    TESSEL_UNROLL
    for (int i = k + 1; i < Rows; ++i) {
      rows[i][k] = quick[i];
    }
  }
};

/// Unknown k of a pivot row, given those after it.
template <class T, int Cols, class Divide = ExactDivision>
TESSEL_FUNCTION T solve_row(const T (&row)[Cols], int k, const T (&unknowns)[Cols - 1], const Divide& divide = {}) {
  T sum = row[Cols - 1];
  TESSEL_UNROLL_IN_LIB_TOO
  for (int j = Cols - 2; j > k; --j) {
    sum = minus_product(sum, row[j], unknowns[j]);
  }
  return divide(sum, row[k]);
}

template <class T, int Cols>
TESSEL_FUNCTION void copy_row(const T (&from)[Cols], T (&to)[Cols]) {
  TESSEL_UNROLL_IN_LIB_TOO
  for (int j = 0; j < Cols; ++j) {
    to[j] = from[j];
  }
}

}  // namespace tessel::detail::tridiagonal
