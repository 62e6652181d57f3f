#pragma once

#include <tessel/banded.hpp>
#include <tessel/lu.hpp>
#include <tessel/tridiagonal.hpp>

#include "trials/trial_list.hpp"

namespace tessel::app {

template <class Exec>
void add_dense_trials(TrialList<Exec>& list) {
  using Batch = Kokkos::View<double***, Kokkos::LayoutRight, typename Exec::memory_space>;
  Context<Exec>* const on = &list.context();
  {
    // Several teams share a panel of this height, and the update runs on tensor cores where there are any.
    constexpr std::size_t rows = 601;
    constexpr std::size_t cols = 150;
    const auto a = as_grid(list.template reals<double>(rows * cols), rows, cols);
    const auto pivots = list.template blank<int>(cols);
    const auto status = as_scalar(list.template blank<int>(1));
    list.add("lu_factor", [=] { lu_factor(*on, a, pivots, status); });
  }
  {
    constexpr std::size_t n = 130;
    const auto a = as_grid(list.template reals<double>(n * n), n, n);
    const auto b = as_grid(list.template reals<double>(n * 5), n, 5);
    const auto pivots = list.template blank<int>(n);
    const auto status = as_scalar(list.template blank<int>(1));
    list.add(
        "lu_solve.transposed", [=] { lu_solve(*on, a, pivots, b, {Transpose::transpose}); },
        [=] { lu_factor(*on, a, pivots, status); });
  }
  for (const std::size_t n : {3, 8, 30, 50, 100}) {
    const std::size_t count = 2 + 8000 / (n * n);
    const Batch a(list.template reals<double>(count * n * n).data(), count, n, n);
    const auto b = as_grid<Kokkos::LayoutRight>(list.template reals<double>(count * n), count, n);
    const auto status = list.template blank<int>(count);
    list.add("solve.batch." + std::to_string(n), [=] { solve(*on, a, b, status); });
  }
  {
    using Complex = Kokkos::complex<float>;
    constexpr std::size_t n = 70;
    const Grid<Complex, Exec> a(reinterpret_cast<Complex*>(list.template reals<float>(2 * n * n).data()), n, n);
    const Vector<Complex, Exec> b(reinterpret_cast<Complex*>(list.template reals<float>(2 * n).data()), n);
    const auto status = as_scalar(list.template blank<int>(1));
    list.add("solve.complex", [=] { solve(*on, a, b, status); });
  }
}

template <class Exec>
void add_band_trials(TrialList<Exec>& list) {
  Context<Exec>* const on = &list.context();
  {
    constexpr std::size_t n = 200;
    const auto band = as_grid(list.template reals<double>(n * 18), 18, n);
    const auto b = list.template reals<double>(n);
    const auto pivots = list.template blank<int>(n);
    const auto status = as_scalar(list.template blank<int>(1));
    list.add(
        "banded_solve", [=] { banded_solve(*on, band, 6, 5, pivots, b); },
        [=] { banded_factor(*on, band, 6, 5, pivots, status); });
  }
  struct Shape {
    const char* name;
    std::size_t count;
    std::size_t n;
    bool periodic;
  };
  for (const Shape shape :
       {Shape{"tridiagonal_solve.batch", 300, 45, false}, Shape{"tridiagonal_solve.long", 1, 20011, false},
        Shape{"tridiagonal_solve.periodic", 20, 100, true}}) {
    const auto next = [&] { return as_grid(list.template reals<double>(shape.count * shape.n), shape.count, shape.n); };
    const auto lower = next();
    const auto diagonal = next();
    const auto upper = next();
    const auto b = next();
    const auto status = list.template blank<int>(shape.count);
    list.add(shape.name, [=] { tridiagonal_solve(*on, lower, diagonal, upper, b, status, {shape.periodic}); });
  }
}

}  // namespace tessel::app
