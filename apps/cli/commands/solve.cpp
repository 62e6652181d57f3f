#include <algorithm>
#include <cmath>
#include <complex>
#include <iostream>
#include <tessel/tridiagonal/tuning.hpp>

#include "cli/commands/commands.hpp"
#include "cli/commands/verify.hpp"
#include "cli/io/file.hpp"
#include "cli/io/formats.hpp"

namespace tessel::cli {
namespace {

/// Real or complex numbers, with the last index fastest.
struct Numbers {
  std::vector<double> real;
  std::optional<std::vector<double>> imaginary;

  [[nodiscard]] std::complex<double> operator[](std::size_t i) const {
    return {real[i], imaginary ? (*imaginary)[i] : 0};
  }
};

struct Problem {
  std::size_t n;
  std::size_t k;
  Numbers a;
  Numbers b;
  std::vector<std::size_t> x_shape;
};

/// The largest, over the right-hand sides, of |b - A x| / (|A| |x| + |b|) in the infinity norm.
double backward_error(const Problem& problem, const Numbers& x) {
  using Wide = long double;  // so that the residual's own rounding does not show
  using WideComplex = std::complex<Wide>;
  const std::size_t n = problem.n;
  Wide worst = 0;
  for (std::size_t side = 0; side < problem.k; ++side) {
    Wide residual_norm = 0;
    Wide a_norm = 0;
    Wide x_norm = 0;
    Wide b_norm = 0;
    for (std::size_t i = 0; i < n; ++i) {
      WideComplex residual = problem.b[i * problem.k + side];
      b_norm = std::max(b_norm, std::abs(residual));
      x_norm = std::max(x_norm, std::abs(WideComplex(x[i * problem.k + side])));
      Wide row_sum = 0;
      for (std::size_t j = 0; j < n; ++j) {
        if (const WideComplex entry = problem.a[i * n + j]; entry != Wide{0}) {
          residual -= entry * WideComplex(x[j * problem.k + side]);
          row_sum += std::abs(entry);
        }
      }
      residual_norm = std::max(residual_norm, std::abs(residual));
      a_norm = std::max(a_norm, row_sum);
    }
    worst = std::max(worst, residual_norm == 0 ? 0 : residual_norm / (a_norm * x_norm + b_norm));
  }
  return static_cast<double>(worst);
}

std::vector<double> row_sums(const std::vector<double>& a, std::size_t n) {
  std::vector<double> sums(n);
  for (std::size_t i = 0; i < a.size(); ++i) {
    sums[i / n] += a[i];
  }
  return sums;
}

Problem read_problem(const std::string& a_path, const std::string& b_path) {
  Array a = read_complex_array(a_path);
  if (a.shape.size() != 2 || a.shape[0] != a.shape[1]) {
    throw InputError(a_path, "A must be a square matrix, but its shape is " + describe(a.shape));
  }
  const std::size_t n = a.shape[0];
  Problem problem{n, 1, {converted<double>(a.elements), std::move(a.imaginary)}, {}, {n}};
  if (b_path.empty()) {
    problem.b.real = row_sums(problem.a.real, n);
    if (problem.a.imaginary) {
      problem.b.imaginary = row_sums(*problem.a.imaginary, n);
    }
    return problem;
  }
  Array b = read_complex_array(b_path);
  if (b.shape.empty() || b.shape.size() > 2 || b.shape[0] != n) {
    throw InputError(b_path, "B must be a vector or matrix with A's " + std::to_string(n) + " rows, but its shape is " +
                                 describe(b.shape));
  }
  problem.k = b.shape.size() == 2 && n > 0 ? b.shape[1] : 1;
  problem.b = {converted<double>(b.elements), std::move(b.imaginary)};
  problem.x_shape = b.shape;
  return problem;
}

/// Picks the form that the matrix allows. A band must take at most half of the dense matrix's memory.
LinearSystem system_of(const Problem& problem) {
  const auto n = static_cast<int>(problem.n);
  LinearSystem system{problem.n, problem.k, {}, {}, problem.a.imaginary || problem.b.imaginary};
  for (std::size_t at = 0; at < problem.a.real.size(); ++at) {
    if (problem.a[at] != 0.0) {
      const int below = static_cast<int>(at / n) - static_cast<int>(at % n);
      system.lower_width = std::max(system.lower_width, below);
      system.upper_width = std::max(system.upper_width, -below);
    }
  }
  if (n > 2 && std::max(system.lower_width, system.upper_width) <= 1) {
    system.form = Form::tridiagonal;
  } else if (2 * system.lower_width + system.upper_width < n / 2) {
    system.form = Form::banded;
  }

  const auto append = [&](std::vector<double>& to, std::complex<double> number) {
    to.push_back(number.real());
    if (system.complex) {
      to.push_back(number.imag());
    }
  };
  const auto entry = [&](int i, int j) {
    return i >= 0 && i < n && j >= 0 && j < n ? problem.a[i * problem.n + j] : 0;
  };
  for (int row = 0; row < static_cast<int>(system.stored_rows()); ++row) {
    for (int col = 0; col < n; ++col) {
      append(system.a, system.form == Form::dense    ? entry(row, col)
                       : system.form == Form::banded ? entry(row + col - system.lower_width - system.upper_width, col)
                                                     : entry(col, col + row - 1));
    }
  }
  for (std::size_t i = 0; i < problem.b.real.size(); ++i) {
    append(system.b, problem.b[i]);
  }
  return system;
}

Numbers numbers_of(const std::vector<double>& parts, bool complex) {
  if (!complex) {
    return {parts, {}};
  }
  Numbers numbers{{}, std::vector<double>()};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    (i % 2 == 0 ? numbers.real : *numbers.imaginary).push_back(parts[i]);
  }
  return numbers;
}

std::string failure(const LinearSystem& system, int status) {
  if (static_cast<std::size_t>(status) > system.n) {
    return "the solution is not finite";
  }
  const bool placed = system.form != Form::tridiagonal || system.n <= detail::tridiagonal_tuning::longest_in_order;
  return "the matrix is singular: " +
         (placed ? "pivot " + std::to_string(status) + " of " + std::to_string(system.n) : "a pivot") +
         " is zero or not finite";
}

}  // namespace

int run_solve(const Common& common, const std::string& right_hand_side) {
  check_output_name(common.output);
  const Problem problem = read_problem(common.input, right_hand_side);
  const LinearSystem system = system_of(problem);
  const auto solution = verified(common, [&](const std::string& space) { return solve_on(space, system); });
  if (!solution) {
    return exit_failed;
  }
  if (solution->status != 0) {
    std::cerr << "tessel: " << common.input << ": " << failure(system, solution->status) << '\n';
    return exit_failed;
  }
  const Numbers x = numbers_of(solution->x, system.complex);
  write_array(common.output, {problem.x_shape, x.real, 0, x.imaginary});
  if (system.form == Form::banded) {
    std::cerr << "banded, with widths " << system.lower_width << " and " << system.upper_width << "; ";
  } else if (system.form == Form::tridiagonal) {
    std::cerr << "tridiagonal; ";
  }
  std::cerr.precision(2);
  std::cerr << "backward error " << backward_error(problem, x) << '\n';
  return exit_done;
}

}  // namespace tessel::cli
