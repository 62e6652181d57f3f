// The bits of one_norm and lu_condition on fixed matrices, which no space, compiler or release may change.
#pragma once

#include <array>
#include <tessel/fill.hpp>
#include <tessel/lu.hpp>

namespace tessel::test {

template <class T, class Exec>
double condition_of_random_matrix(Context<Exec>& context, int n) {
  using Real = detail::RealOf<T>;
  using Space = typename Exec::memory_space;
  const Kokkos::View<T**, Kokkos::LayoutLeft, Space> a("a", n, n);
  const Kokkos::View<Real*, Space> parts(reinterpret_cast<Real*>(a.data()), a.size() * (detail::is_real<T> ? 1 : 2));
  const Kokkos::View<int*, Space> pivots("pivots", n);
  const Kokkos::View<int, Space> status("status");
  fill_uniform(context, parts, -1, 1);
  const Real norm = one_norm(context, a);
  lu_factor(context, a, pivots, status);
  return lu_condition(context, a, norm);
}

using ConditionEstimates = std::array<double, 6>;

template <class Exec>
ConditionEstimates condition_estimates(Context<Exec>& context) {
  using Pair = Kokkos::complex<double>;
  return {condition_of_random_matrix<float>(context, 20), condition_of_random_matrix<float>(context, 70),
          condition_of_random_matrix<double>(context, 4), condition_of_random_matrix<double>(context, 130),
          condition_of_random_matrix<Pair>(context, 12),  condition_of_random_matrix<Pair>(context, 40)};
}

inline constexpr ConditionEstimates pinned_condition_estimates{0x1.8eb568p-7,        0x1.b31562p-14,
                                                               0x1.cab9ec20c271p-6,  0x1.350d7ca746e41p-11,
                                                               0x1.3db600f14522ap-7, 0x1.ba5a3ffeb70e7p-10};

}  // namespace tessel::test
