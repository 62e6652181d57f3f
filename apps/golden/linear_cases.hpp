#pragma once

#include <memory>
#include <string>
#include <tessel/banded.hpp>
#include <tessel/block_tridiagonal.hpp>
#include <tessel/lu.hpp>
#include <tessel/tridiagonal.hpp>

#include "golden/case_list.hpp"

namespace tessel::app {

template <class T, class Exec>
void add_batch_case(CaseList<Exec>& list, const std::string& name, std::size_t n) {
  using Batch = Kokkos::View<T***, Kokkos::LayoutRight, typename Exec::memory_space>;
  Context<Exec>* const on = &list.context();
  const std::size_t count = 2 + 8000 / (n * n);
  const Batch a(list.template scalars<T>(count * n * n).data(), count, n, n);
  const auto b = as_grid<Kokkos::LayoutRight>(list.template scalars<T>(count * n), count, n);
  const auto status = list.template blank<int>(count);
  list.add(name + "." + std::to_string(n), [=] { solve(*on, a, b, status); });
}

template <class T, class Exec>
void add_factor_case(CaseList<Exec>& list, const std::string& name, std::size_t rows, std::size_t cols) {
  Context<Exec>* const on = &list.context();
  const auto a = as_grid(list.template scalars<T>(rows * cols), rows, cols);
  const auto pivots = list.template blank<int>(cols);
  const auto status = as_scalar(list.template blank<int>(1));
  list.add(name, [=] { lu_factor(*on, a, pivots, status); });
}

template <class Exec>
void add_dense_cases(CaseList<Exec>& list) {
  Context<Exec>* const on = &list.context();
  // Several teams share a panel of this height, and the update runs on tensor cores where there are any.
  add_factor_case<double>(list, "lu_factor", 601, 150);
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
  {
    constexpr std::size_t n = 20;
    const auto a = as_grid(list.template reals<double>(n * n), n, n);
    const auto pivots = list.template integers<int>(n, n);
    const auto sign = as_scalar(list.template blank<double>(1));
    const auto magnitude = as_scalar(list.template blank<double>(1));
    list.add("lu_log_determinant", [=] { lu_log_determinant(*on, a, pivots, sign, magnitude); });
  }
  {
    const auto a = as_grid(list.template reals<double>(30 * 20), 30, 20);
    const auto l = as_grid(list.template blank<double>(30 * 20), 30, 20);
    const auto u = as_grid(list.template blank<double>(20 * 20), 20, 20);
    list.add("lu_unpack", [=] { lu_unpack(*on, a, l, u); });
  }
  {
    using Complex = Kokkos::complex<float>;
    constexpr std::size_t n = 70;
    const auto a = as_grid(list.template scalars<Complex>(n * n), n, n);
    const auto b = list.template scalars<Complex>(n);
    const auto status = as_scalar(list.template blank<int>(1));
    list.add("solve.complex", [=] { solve(*on, a, b, status); });
  }
}

/// What follows the LU of a batch.
template <class Exec>
void add_factored_batch_cases(CaseList<Exec>& list) {
  using Batch = Kokkos::View<double***, Kokkos::LayoutRight, typename Exec::memory_space>;
  Context<Exec>* const on = &list.context();
  constexpr std::size_t count = 9;
  constexpr std::size_t n = 12;
  const auto next = [&](std::size_t cols) {
    return Batch(list.template reals<double>(count * n * cols).data(), count, n, cols);
  };
  {
    const Batch a = next(n);
    const auto norms = list.template blank<double>(count);
    list.add("one_norm", [=] { one_norm(*on, a, norms); });
  }
  for (const bool solves : {true, false}) {
    const Batch a = next(n);
    const auto pivots = as_grid<Kokkos::LayoutRight>(list.template blank<int>(count * n), count, n);
    const auto status = list.template blank<int>(count);
    const auto factor = [=] { lu_factor(*on, a, pivots, status); };
    if (solves) {
      const Batch b = next(32);
      list.add(
          "lu_solve.sides", [=] { lu_solve(*on, a, pivots, b); }, factor);
    } else {
      const auto norms = list.array(std::vector<double>(count, 8));
      const auto estimates = list.template blank<double>(count);
      list.add(
          "lu_condition", [=] { lu_condition(*on, a, norms, estimates); }, factor);
    }
  }
}

/// Each size of team for small systems and for panels.
template <class T, class Exec>
void add_dense_shapes(CaseList<Exec>& list, const std::string& type) {
  for (const std::size_t n : {3, 8, 16, 30, 50, 100}) {
    add_batch_case<T>(list, "solve.batch" + type, n);
  }
  // The first panel takes two teams and the second one.
  add_factor_case<T>(list, "lu_factor.panels" + type, 520, 40);
  // No device has teams enough to share this one.
  add_factor_case<T>(list, "lu_factor.tall" + type, 160001, 2);
}

/// Teams have a shape for each size of element.
template <class Exec>
void add_dense_shape_cases(CaseList<Exec>& list) {
  add_dense_shapes<double>(list, "");
  add_dense_shapes<float>(list, ".f32");
  add_dense_shapes<Kokkos::complex<double>>(list, ".c128");
}

template <class Exec>
void add_block_tridiagonal_cases(CaseList<Exec>& list) {
  using Blocks = Kokkos::View<double***, Kokkos::LayoutRight, typename Exec::memory_space>;
  Context<Exec>* const on = &list.context();
  constexpr std::size_t n = 5;
  for (const std::size_t m : {3, 20}) {
    for (const bool at_once : {true, false}) {
      const auto next = [&] { return Blocks(list.template reals<double>(n * m * m).data(), n, m, m); };
      const Blocks lower = next();
      const Blocks diagonal = next();
      const Blocks upper = next();
      const auto pivots = as_grid<Kokkos::LayoutRight>(list.template blank<int>(n * m), n, m);
      const auto b = as_grid<Kokkos::LayoutRight>(list.template reals<double>(n * m), n, m);
      const auto status = as_scalar(list.template blank<int>(1));
      if (at_once) {
        list.add("block_tridiagonal." + std::to_string(m),
                 [=] { block_tridiagonal_factor_and_solve(*on, lower, diagonal, upper, pivots, b, status); });
      } else {
        list.add(
            "block_tridiagonal_solve." + std::to_string(m),
            [=] { block_tridiagonal_solve(*on, lower, diagonal, upper, pivots, b); },
            [=] { block_tridiagonal_factor(*on, lower, diagonal, upper, pivots, status); });
      }
    }
  }
}

template <class Exec>
void add_band_cases(CaseList<Exec>& list) {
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
  {
    constexpr std::size_t n = 90;
    const auto band = as_grid(list.template reals<double>(n * 7), 7, n);
    const auto b = list.template reals<double>(n);
    const auto pivots = list.template blank<int>(n);
    const auto status = as_scalar(list.template blank<int>(1));
    list.add("banded_factor_and_solve", [=] { banded_factor_and_solve(*on, band, 2, 2, pivots, b, status); });
  }
  {
    constexpr std::size_t count = 150;
    constexpr std::size_t n = 21;
    const auto next = [&] { return as_grid(list.template reals<double>(count * n), count, n); };
    const auto lower = next();
    const auto diagonal = next();
    const auto upper = next();
    const auto b = next();
    const auto status = list.template blank<int>(count);
    const auto factors = std::make_shared<TridiagonalFactors<double, Exec>>();
    list.add(
        "tridiagonal_solve.factors", [=] { tridiagonal_solve(*on, *factors, b); },
        [=] { tridiagonal_factor(*on, lower, diagonal, upper, *factors, status); });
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
