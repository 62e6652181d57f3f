// A user's plain arithmetic, which the benchmark compiles both with Tessel::strict_fp and without. The parameter Strict
// only keeps the linker from taking one copy for the other.
#pragma once

#include "bench/spaces.hpp"

namespace tessel::bench {

/// 1 + x + ... + x^8.
template <bool Strict>
KOKKOS_FUNCTION double plain_formula(double x) {
  double sum = 1;
  for (int power = 0; power < 8; ++power) {
    sum = sum * x + 1;
  }
  return sum;
}

template <bool Strict, class Exec>
void apply_plain_formula(const app::Vector<double, Exec>& from, const app::Vector<double, Exec>& to) {
  Kokkos::parallel_for(
      "plain formula", Range<Exec>(0, to.size()),
      KOKKOS_LAMBDA(std::int64_t i) { to(i) = plain_formula<Strict>(from(i)); });
}

/// The copy that has the strict flags, for each timed space.
template <class Exec>
void apply_strictly(const app::Vector<double, Exec>& from, const app::Vector<double, Exec>& to);

}  // namespace tessel::bench
