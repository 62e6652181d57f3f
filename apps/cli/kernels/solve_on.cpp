#include <algorithm>
#include <tessel/banded.hpp>
#include <tessel/detail/lu/condition_estimator.hpp>
#include <tessel/lu.hpp>
#include <tessel/tridiagonal.hpp>

#include "cli/kernels/kernels.hpp"
#include "common/spaces.hpp"
#include "common/transfer.hpp"

namespace tessel::cli {
namespace {

/// Numbers of type T, over doubles with the last index fastest.
template <class T, class Exec>
auto grid_of(const app::Vector<double, Exec>& parts, std::size_t rows, std::size_t cols) {
  return app::Grid<T, Exec, Kokkos::LayoutRight>(reinterpret_cast<T*>(parts.data()), rows, cols);
}

/// A matrix in a space's memory. A band is factored once; a dense matrix serves for one solve only.
template <class T, class Exec>
class Solver {
 public:
  Solver(const Exec& exec, const StoredMatrix& matrix)
      : exec_(exec),
        matrix_(matrix),
        entries_(app::upload<Exec>(matrix.parts)),
        pivots_(app::uninitialized<Exec, int>(matrix.n)),
        status_(app::uninitialized<Exec, int>(1)) {
    if (matrix.form == Form::banded) {
      banded_factor(exec, grid(), matrix.lower_width, matrix.upper_width, pivots_, app::as_scalar(status_));
    }
  }

  [[nodiscard]] Solution solved(const std::vector<double>& sides, std::size_t count) const {
    const auto parts = app::upload<Exec>(sides);
    const auto a = grid();
    const auto b = grid_of<T, Exec>(parts, matrix_.n, count);
    if (matrix_.form == Form::dense) {
      solve(exec_, a, b, app::as_scalar(status_));
    } else if (matrix_.form == Form::banded) {
      banded_solve(exec_, a, matrix_.lower_width, matrix_.upper_width, pivots_, b);
    } else {
      const auto diagonal = [&](int which) { return Kokkos::subview(a, which, Kokkos::ALL); };
      tridiagonal_solve(exec_, diagonal(0), diagonal(1), diagonal(2), b, app::as_scalar(status_));
    }
    Solution solution{app::download(status_)[0], app::download(parts)};
    if (solution.status == 0 && !std::all_of(solution.x.begin(), solution.x.end(), detail::is_finite<double>)) {
      solution.status = static_cast<int>(matrix_.n) + 1;
    }
    if (solution.status != 0) {
      solution.x.clear();
    }
    return solution;
  }

  [[nodiscard]] double dense_condition(double norm) const {
    lu_factor(exec_, grid(), pivots_, app::as_scalar(status_));
    return lu_condition(exec_, grid(), norm);
  }

 private:
  [[nodiscard]] app::Grid<T, Exec, Kokkos::LayoutRight> grid() const {
    return grid_of<T, Exec>(entries_, matrix_.stored_rows(), matrix_.n);
  }

  Exec exec_;
  const StoredMatrix& matrix_;
  app::Vector<double, Exec> entries_;
  app::Vector<int, Exec> pivots_;
  app::Vector<int, Exec> status_;
};

template <class T, class Exec>
double band_condition(const Exec& exec, const StoredMatrix& a, const StoredMatrix& transposed, double norm) {
  const Solver<T, Exec> plain(exec, a);
  const Solver<T, Exec> turned(exec, transposed);
  std::vector<T> x(a.n);
  auto* const parts = reinterpret_cast<double*>(x.data());
  const std::size_t count = a.n * (a.complex ? 2 : 1);
  bool solvable = true;
  const double estimate =
      detail::lu::estimate_condition(static_cast<int>(a.n), norm, /*singular=*/false, x.data(), [&](bool transpose) {
        const Solution solution = (transpose ? turned : plain).solved(std::vector<double>(parts, parts + count), 1);
        std::copy(solution.x.begin(), solution.x.end(), parts);
        solvable = solvable && solution.status == 0;
      });
  return solvable ? estimate : 0;
}

/// Returns run(instance, a number of the matrix's type).
template <class Result, class Run>
Result on_space_and_type(const std::string& space, const StoredMatrix& a, const Run& run) {
  return app::on_space<Result>(
      space, [&](const auto& exec) { return a.complex ? run(exec, Kokkos::complex<double>()) : run(exec, 0.0); });
}

}  // namespace

Solution solve_on(const std::string& space, const StoredMatrix& a, const std::vector<double>& b, std::size_t sides) {
  return on_space_and_type<Solution>(space, a, [&](const auto& exec, const auto& number) {
    return Solver<std::decay_t<decltype(number)>, std::decay_t<decltype(exec)>>(exec, a).solved(b, sides);
  });
}

double dense_condition_on(const std::string& space, const StoredMatrix& a, double norm) {
  return on_space_and_type<double>(space, a, [&](const auto& exec, const auto& number) {
    return Solver<std::decay_t<decltype(number)>, std::decay_t<decltype(exec)>>(exec, a).dense_condition(norm);
  });
}

double band_condition_on(const std::string& space, const StoredMatrix& a, const StoredMatrix& transposed, double norm) {
  return on_space_and_type<double>(space, a, [&](const auto& exec, const auto& number) {
    return band_condition<std::decay_t<decltype(number)>>(exec, a, transposed, norm);
  });
}

}  // namespace tessel::cli
