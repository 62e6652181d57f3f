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

Numbers numbers_of(Array&& array) {
  auto* const doubles = std::get_if<std::vector<double>>(&array.elements);
  return {doubles != nullptr ? std::move(*doubles) : converted<double>(array.elements), std::move(array.imaginary)};
}

Problem read_problem(const Common& common, const std::string& b_path) {
  if (b_path.empty() && !common.reading.column.empty()) {
    throw InputError("--column", "it chooses a column of B, but no B is given");
  }
  const std::string& a_path = common.input;
  ReadOptions whole = common.reading_for(Use::square_matrix);
  whole.column.clear();
  Array a = read_complex_array(a_path, whole);
  if (a.shape == std::vector<std::size_t>{1}) {  // text cannot tell this from 1 x 1
    a.shape.push_back(1);
  }
  if (a.shape.size() != 2 || a.shape[0] != a.shape[1]) {
    throw InputError(a_path, "A must be a square matrix, but its shape is " + describe(a.shape));
  }
  const std::size_t n = a.shape[0];
  Problem problem{n, 1, numbers_of(std::move(a)), {}, {n}};
  if (b_path.empty()) {
    problem.b.real = row_sums(problem.a.real, n);
    if (problem.a.imaginary) {
      problem.b.imaginary = row_sums(*problem.a.imaginary, n);
    }
    return problem;
  }
  Array b = read_complex_array(b_path, common.reading_for(Use::table));
  if (b.shape.empty() || b.shape.size() > 2 || b.shape[0] != n) {
    throw InputError(b_path, "B must be a vector or matrix with A's " + std::to_string(n) + " rows, but its shape is " +
                                 describe(b.shape));
  }
  problem.k = b.shape.size() == 2 && n > 0 ? b.shape[1] : 1;
  problem.x_shape = b.shape;
  problem.b = numbers_of(std::move(b));
  return problem;
}

/// Picks the form that the matrix allows. A band must take at most half of the dense matrix's memory.
void choose_form(const Numbers& a, LinearSystem& system) {
  const auto n = static_cast<int>(system.n);
  for (std::size_t at = 0; at < a.real.size(); ++at) {
    if (a[at] != 0.0) {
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
}

/// The entry of A that the form stores at this row and column.
std::complex<double> stored_entry(const Numbers& a, const LinearSystem& system, int row, int col) {
  const auto n = static_cast<int>(system.n);
  const auto entry = [&](int i, int j) { return i >= 0 && i < n && j >= 0 && j < n ? a[i * system.n + j] : 0; };
  if (system.form == Form::tridiagonal) {
    return entry(col, col + row - 1);
  }
  return entry(system.form == Form::banded ? row + col - system.lower_width - system.upper_width : row, col);
}

LinearSystem system_of(const Problem& problem) {
  LinearSystem system{problem.n, problem.k, {}, {}, problem.a.imaginary || problem.b.imaginary};
  choose_form(problem.a, system);
  system.a.reserve(system.stored_rows() * system.n * (system.complex ? 2 : 1));
  const auto append = [&](std::vector<double>& to, std::complex<double> number) {
    to.push_back(number.real());
    if (system.complex) {
      to.push_back(number.imag());
    }
  };
  for (int row = 0; row < static_cast<int>(system.stored_rows()); ++row) {
    for (int col = 0; col < static_cast<int>(system.n); ++col) {
      append(system.a, stored_entry(problem.a, system, row, col));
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
  const Problem problem = read_problem(common, right_hand_side);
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
