// Sums of products, with each step rounded. Under Tessel::strict_fp, plain formulas must give these digests too.
#pragma once

#include <tessel/math.hpp>

#include "golden/case_list.hpp"

namespace tessel::app {

/// A formula gives two results from two elements of each input. A difference beside a sum is what vectorisers fuse.
struct RoundedSums {
  template <class Real>
  KOKKOS_FUNCTION static Kokkos::Array<Real, 2> of(const Real* a, const Real* b, const Real* c) {
    return {{rounded_product(a[0], b[0]) - c[0], rounded_product(a[1], b[1]) + c[1]}};
  }
};

struct RoundedComplexProduct {
  template <class Real>
  KOKKOS_FUNCTION static Kokkos::Array<Real, 2> of(const Real* a, const Real* b, const Real* /*c*/) {
    return {{rounded_product(a[0], b[0]) - rounded_product(a[1], b[1]),
             rounded_product(a[0], b[1]) + rounded_product(a[1], b[0])}};
  }
};

template <class Formula, class Real>
struct ApplyFormula {
  static constexpr int threads = 101;
  /// Each thread's, in a loop that can be vectorised.
  int pairs;
  const Real* inputs;
  Real* results;

  KOKKOS_FUNCTION void operator()(int thread) const {
    const std::ptrdiff_t n = 2 * pairs;
    const Real* const a = inputs + 3 * n * thread;
    Real* const own = results + n * thread;
    for (std::ptrdiff_t i = 0; i < n; i += 2) {
      const Kokkos::Array<Real, 2> both = Formula::of(a + i, a + n + i, a + 2 * n + i);
      own[i] = both[0];
      own[i + 1] = both[1];
    }
  }
};

template <class Formula, class Exec>
void add_formula_case(CaseList<Exec>& list, const char* name) {
  const auto launch_for = [&list](auto zero) {
    using Real = decltype(zero);
    using Apply = ApplyFormula<Formula, Real>;
    constexpr int pairs = 37;
    const Real* const inputs = list.template reals<Real>(6 * pairs * Apply::threads).data();
    const Apply apply{pairs, inputs, list.template blank<Real>(2 * pairs * Apply::threads).data()};
    return [exec = list.context().space(), apply] {
      Kokkos::parallel_for("tessel::golden::formula", Kokkos::RangePolicy<Exec>(exec, 0, Apply::threads), apply);
    };
  };
  const auto floats = launch_for(0.0F);
  const auto doubles = launch_for(0.0);
  list.add(name, [floats, doubles] {
    floats();
    doubles();
  });
}

template <class Exec>
void add_product_cases(CaseList<Exec>& list) {
  add_formula_case<RoundedSums>(list, "rounded_product.sums");
  add_formula_case<RoundedComplexProduct>(list, "rounded_product.complex");
}

}  // namespace tessel::app
