// What a thread does with one part of a partitioned system, on the way up and on the way down.
#pragma once

#include <tessel/detail/tridiagonal/links.hpp>

namespace tessel::detail::tridiagonal {

template <class T>
TESSEL_FUNCTION bool all_dominant(const T (&rows)[tuning::part_rows][4]) {
  int dominant = 0;
  TESSEL_UNROLL
  for (int i = 0; i < tuning::part_rows; ++i) {
    dominant += is_dominant(rows[i]) ? 1 : 0;
  }
  return dominant == tuning::part_rows;
}

template <class Number, class GetRow, class Take>
TESSEL_FUNCTION void link_rows(const GetRow& get_row, int size, const Take& take) {
  bool usable = true;
  const Link<Number> link = eliminate_part<Number>(
      get_row, size, [&](int /*i*/, const Number(&row)[6]) { usable = usable && is_usable_pivot(row[0]); });
  take(link, usable);
}

/// Calls take(link, whether its pivots are usable). If `checked`, the link of a part that is not dominant is Dual.
template <class T, class Take>
TESSEL_FUNCTION void link_part(const TridiagonalSystem<T>& system, const Part& part, bool checked, const Take& take) {
  T rows[tuning::part_rows][4];
  system.load(part.first, part.first + part.size, rows);
  if (!checked || all_dominant(rows)) {
    link_rows<T>([&](int i, T(&row)[4]) { copy_row(rows[i], row); }, part.size, take);
  } else {
    // Each row is loaded again when it is needed: there are no registers to hold them all beside a front of Duals.
    const auto perturbed_row = [&](int i, Dual<T>(&perturbed)[4]) {
      T row[4];
      system.load(part.first + i, row);
      perturb_row(row, tuning::perturbation(system.n), perturbed);
    };
    link_rows<Dual<T>>(perturbed_row, part.size, take);
  }
}

/// Eliminates the part again, and stores its unknowns. Returns whether they are finite.
template <class T, class Pair>
TESSEL_FUNCTION bool solve_part(const TridiagonalSystem<T>& system, const Part& part, const Pair& pair) {
  constexpr int part_rows = tuning::part_rows;
  T rows[part_rows][4];
  system.load(part.first, part.first + part.size, rows);
  T pivot_rows[part_rows][6] = {};
  eliminate_part<T>([&](int i, T(&row)[4]) { copy_row(rows[i], row); }, part.size,
                    [&](int i, const T(&row)[6]) { copy_row(row, pivot_rows[i]); });

  const Strided<T> b = system.b.from(part.first);
  bool finite = true;
  substitute_part(pivot_rows, part.size, pair, [&](int i, const T& x) {
    b[i] = x;
    finite = finite && all_finite(x);
  });
  return finite;
}

}  // namespace tessel::detail::tridiagonal
