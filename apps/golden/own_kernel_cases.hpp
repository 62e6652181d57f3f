// The functions that users call in their own kernels, where their compiler's flags apply.
#pragma once

#include <tessel/histogram.hpp>
#include <tessel/lu.hpp>
#include <tessel/math.hpp>
#include <tessel/random.hpp>
#include <tessel/tridiagonal.hpp>

#include "golden/case_list.hpp"

namespace tessel::app {

/// Bins each edge, the double before it, and a sample.
template <class Exec>
struct FindBins {
  static constexpr int count = 777;
  Vector<double, Exec> samples;
  Grid<std::int64_t, Exec> found;

  KOKKOS_FUNCTION void operator()(int i) const {
    const UniformBins bins{count, -0.9, 0.8};
    const double edge = bins.edge(i % (count + 1));
    found(i, 0) = bins.index(edge);
    found(i, 1) = bins.index(detail::bit_cast<double>(detail::bit_cast<std::uint64_t>(edge) - 1));
    found(i, 2) = bins.index(samples(i));
  }
};

/// Takes arguments of every magnitude, and results down to zero.
template <class Real, class Exec>
struct ApplyAtExtremes {
  Grid<Real, Exec> results;

  KOKKOS_FUNCTION void operator()(int i) const {
    using Bits = detail::BitsOf<Real>;
    Random random(1, i);
    const std::uint64_t bits = 1 + random.below(detail::FloatFormat<Bits>::infinity - 2);
    const auto x = detail::bit_cast<Real>(static_cast<Bits>(i % 8 == 0 ? 1 + (bits >> (11 + i % 19)) : bits));
    constexpr Real lowest = sizeof(Real) == 4 ? -105 : -747;
    results(i, 0) = tessel::log(x);
    results(i, 1) = tessel::sincos(x).sin;
    results(i, 2) = tessel::sincos(x).cos;
    results(i, 3) = tessel::exp(rounded_product(random.uniform<Real>(), lowest));
    results(i, 4) = random.normal<Real>();
  }
};

/// Each thread solves a dense system, and periodic tridiagonal ones of 1 to `order` rows.
template <class T, class Exec>
struct SolveInThreads {
  static constexpr int order = 12;
  static constexpr int elements = order * (order + 5);
  Vector<T, Exec> data;
  Vector<int, Exec> statuses;

  KOKKOS_FUNCTION void operator()(int i) const {
    using Memory = typename Exec::memory_space;
    using Column = Kokkos::View<T*, Memory, Kokkos::MemoryUnmanaged>;
    T* const own = data.data() + i * elements;
    const auto column = [own](int number, int n) { return Column(own + (order + number) * order, n); };
    const Kokkos::View<T**, Kokkos::LayoutLeft, Memory, Kokkos::MemoryUnmanaged> a(own, order, order);
    const int n = 1 + i % order;
    T workspace[100];
    statuses(i) = thread::solve(a, column(0, order)) +
                  thread::tridiagonal_solve(column(1, n), column(2, n), column(3, n), column(4, n),
                                            Column(+workspace, 100), {/*periodic=*/true});
  }
};

template <class Exec, class Kernel>
void add_own_kernel(CaseList<Exec>& list, const char* name, int threads, const Kernel& kernel) {
  list.add(name, [exec = list.context().space(), threads, kernel] {
    Kokkos::parallel_for("tessel::golden::own_kernel", Kokkos::RangePolicy<Exec>(exec, 0, threads), kernel);
  });
}

template <class Exec>
void add_function_cases(CaseList<Exec>& list) {
  constexpr int n = 10007;
  {
    const auto samples = list.template reals<double>(n);
    const auto found = as_grid(list.template blank<std::int64_t>(3 * n), n, 3);
    add_own_kernel(list, "bins.index", n, FindBins<Exec>{samples, found});
  }
  add_own_kernel(list, "maths.float", n,
                 ApplyAtExtremes<float, Exec>{as_grid(list.template blank<float>(5 * n), n, 5)});
  add_own_kernel(list, "maths.double", n,
                 ApplyAtExtremes<double, Exec>{as_grid(list.template blank<double>(5 * n), n, 5)});
}

template <class Exec>
void add_thread_solve_cases(CaseList<Exec>& list) {
  const auto add_solves = [&list](const char* name, auto zero) {
    using Solve = SolveInThreads<decltype(zero), Exec>;
    constexpr int systems = 48;
    const auto data = list.template scalars<decltype(zero)>(systems * Solve::elements);
    add_own_kernel(list, name, systems, Solve{data, list.template blank<int>(systems)});
  };
  add_solves("thread.solve", 0.0);
  add_solves("thread.solve.complex", Kokkos::complex<float>());
}

}  // namespace tessel::app
