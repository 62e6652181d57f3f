// Tells a pivot from rounding noise, by forward-mode differentiation of the elimination.
//
// In the partitioned order, rounding seldom leaves a singular matrix an exact zero, and no bound on a pivot's size can
// serve for every scaling of the rows and columns. So each entry carries the first-order change that it would undergo
// if the matrix's entries changed by a few units in the last place. A pivot that would change by as much as itself
// counts as zero. That ratio does not depend on the scaling; for a discrete diffusion it is about the condition number
// times epsilon.
//
// A singular matrix has a row that is not diagonally dominant. So a part whose rows are all dominant gets no
// perturbation, and takes the plain elimination. The values are the same either way.
#pragma once

#include <tessel/detail/tridiagonal/job.hpp>
#include <tessel/detail/tridiagonal/tuning.hpp>

namespace tessel::detail::tridiagonal {

template <class T>
struct Dual {
  T value;
  T change;
};

template <class T>
inline constexpr bool is_dual<Dual<T>> = true;

template <class T>
TESSEL_FUNCTION T value_of(const T& x) {
  return x;
}

template <class T>
TESSEL_FUNCTION T value_of(const Dual<T>& x) {
  return x.value;
}

template <class T>
TESSEL_FUNCTION Dual<T> plus(const Dual<T>& a, const Dual<T>& b) {
  return {plus(a.value, b.value), plus(a.change, b.change)};
}

template <class T>
TESSEL_FUNCTION Dual<T> minus_product(const Dual<T>& c, const Dual<T>& l, const Dual<T>& u) {
  return {minus_product(c.value, l.value, u.value),
          minus_product(minus_product(c.change, l.value, u.change), l.change, u.value)};
}

template <class T>
TESSEL_FUNCTION Dual<T> multiplier(const Dual<T>& entry, const Dual<T>& pivot) {
  const T l = multiplier(entry.value, pivot.value);
  return {l, multiplier(minus_product(entry.change, l, pivot.change), pivot.value)};
}

template <class T>
TESSEL_FUNCTION FlagOf<T> outweighs(const Dual<T>& a, const Dual<T>& b) {
  return outweighs(a.value, b.value);
}

template <class Flag, class T>
TESSEL_FUNCTION Dual<T> either(const Flag& first, const Dual<T>& a, const Dual<T>& b) {
  return {either(first, a.value, b.value), either(first, a.change, b.change)};
}

template <class T>
TESSEL_FUNCTION FlagOf<T> is_usable_pivot(const Dual<T>& pivot) {
  return all_finite(pivot.value) && outweighs(pivot.value, pivot.change);
}

/// A row's three entries and its right-hand side, with a relative change of so many epsilons in the diagonal.
template <class T>
TESSEL_FUNCTION void perturb_row(const T (&row)[4], int epsilons, Dual<T> (&perturbed)[4]) {
  using Real = RealOf<T>;
  constexpr Real epsilon = sizeof(Real) == 4 ? 0x1p-23 : 0x1p-52;
  const Real step = epsilon * static_cast<Real>(epsilons);
  perturbed[0] = {row[0], scaled(row[0], step * static_cast<Real>(tuning::lower_perturbation))};
  perturbed[1] = {row[1], scaled(row[1], step)};
  perturbed[2] = {row[2], T{}};
  perturbed[3] = {row[3], T{}};
}

/// By a margin. A row of zeros, such as those that pad a part, passes: its zero pivot is exact.
template <class T>
TESSEL_FUNCTION bool is_dominant(const T (&row)[4]) {
  using Real = RealOf<T>;
  const Real others = rounded_sum(sum_of_parts(row[0]), sum_of_parts(row[2]));
  return magnitude_bits(rounded_product(others, static_cast<Real>(tuning::dominance))) <= largest_part_bits(row[1]);
}

}  // namespace tessel::detail::tridiagonal
