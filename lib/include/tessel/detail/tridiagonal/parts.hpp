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

template <class Number, class GetRow, class Take, class Keep>
TESSEL_FUNCTION void link_rows(const GetRow& get_row, int size, const Take& take, const Keep& keep) {
  bool usable = true;
  const Link<Number> link = eliminate_part<Number>(get_row, size, [&](int i, const Number(&row)[6]) {
    usable = usable && is_usable_pivot(row[0]);
    keep(i, row);
  });
  take(link, usable);
}

/// Calls keep(i, row) with each pivot row, and take(link, whether the pivots are usable). If `checked`, the numbers of
/// a part that is not dominant are Dual.
template <class T, class Take, class Keep>
TESSEL_FUNCTION void link_part(const TridiagonalSystem<T>& system, const Part& part, bool checked, const Take& take,
                               const Keep& keep) {
  T rows[tuning::part_rows][4];
  system.load(part.first, part.first + part.size, rows);
  if (!checked || all_dominant(rows)) {
    link_rows<T>([&](int i, T(&row)[4]) { copy_row(rows[i], row); }, part.size, take, keep);
  } else {
    // Each row is loaded again when it is needed: there are no registers to hold them all beside a front of Duals.
    const auto perturbed_row = [&](int i, Dual<T>(&perturbed)[4]) {
      T row[4];
      system.load(part.first + i, row);
      perturb_row(row, tuning::perturbation(system.n), perturbed);
    };
    link_rows<Dual<T>>(perturbed_row, part.size, take, keep);
  }
}

/// store_unknowns for a whole part, with one test of all its quotients and with wide stores. It does nothing, and
/// returns false, unless the unknowns are certain and finite.
template <class T, class Pair>
TESSEL_FUNCTION bool store_quickly(Strided<T> b, const T (&pivot_rows)[tuning::part_rows][6], const Pair& pair) {
  constexpr int packed = Packet<T>::size;
  Packet<T> unknowns[tuning::part_rows / packed];
  bool good = true;
  substitute_part(
      pivot_rows, tuning::part_rows, pair,
      [&](int i, const T& x) {
        unknowns[i / packed].item[i % packed] = x;
        good = all_hold(good, all_finite(x));
      },
      [&](const T& a, const T& pivot) { return QuickDivisor<T>(pivot).divide(a, good); });
  if (good && TridiagonalSystem<T>::is_in_packets(b.read_only())) {
    TESSEL_UNROLL
    for (int i = 0; i < tuning::part_rows / packed; ++i) {
      reinterpret_cast<Packet<T>*>(b.data)[i] = unknowns[i];
    }
  } else if (good) {
    TESSEL_UNROLL
    for (int i = 0; i < tuning::part_rows; ++i) {
      b[i] = unknowns[i / packed].item[i % packed];
    }
  }
  return good;
}

/// Returns whether the unknowns are finite.
template <class T, class Pair>
TESSEL_FUNCTION bool store_unknowns(Strided<T> b, const Part& part, const T (&pivot_rows)[tuning::part_rows][6],
                                    const Pair& pair) {
  if constexpr (TESSEL_PTX_PASS && sizeof(T) < sizeof(Packet<T>)) {
    if (part.size == tuning::part_rows && store_quickly(b.from(part.first), pivot_rows, pair)) {
      return true;
    }
  }
  bool finite = true;
  substitute_part(pivot_rows, part.size, pair, [&](int i, const T& x) {
    b.from(part.first)[i] = x;
    finite = finite && all_finite(x);
  });
  return finite;
}

/// The same, for which it eliminates the part again.
template <class T, class Pair>
TESSEL_FUNCTION bool solve_part(const TridiagonalSystem<T>& system, const Part& part, const Pair& pair) {
  T rows[tuning::part_rows][4];
  system.load(part.first, part.first + part.size, rows);
  T pivot_rows[tuning::part_rows][6] = {};
  eliminate_part<T>([&](int i, T(&row)[4]) { copy_row(rows[i], row); }, part.size,
                    [&](int i, const T(&row)[6]) { copy_row(row, pivot_rows[i]); });
  return store_unknowns(system.b, part, pivot_rows, pair);
}

}  // namespace tessel::detail::tridiagonal
