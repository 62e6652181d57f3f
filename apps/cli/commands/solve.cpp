#include <algorithm>
#include <cmath>
#include <iostream>
#include <limits>
#include <sstream>
#include <tessel/detail/tridiagonal/tuning.hpp>

#include "cli/commands/commands.hpp"
#include "cli/commands/square_matrix.hpp"
#include "cli/commands/verify.hpp"
#include "cli/io/formats.hpp"
#include "cli/io/memory.hpp"
#include "cli/io/message.hpp"
#include "cli/io/output.hpp"

namespace tessel::cli {
namespace {

/// Below this reciprocal condition number, no digit of x can be trusted.
constexpr double working_precision = std::numeric_limits<double>::epsilon();

/// A scaled backward error above this shows that rows of unlike sizes have misled the pivoting.
constexpr double misled_pivoting = 1e-10;

struct Problem {
  SquareMatrix a;
  /// With no entries.
  StoredMatrix form;
  Numbers b;
  std::vector<std::size_t> b_shape;

  [[nodiscard]] std::size_t sides() const { return b_shape.size() == 2 && form.n > 0 ? b_shape[1] : 1; }
};

struct Outcome {
  Solution solution;
  /// The reciprocal condition number of the equilibrated matrix.
  double rcond;
  /// Whether the solution is from that matrix.
  bool scaled = false;

  [[nodiscard]] bool is_singular() const { return std::isnan(rcond) || rcond < working_precision; }

  friend bool same_bits(const Outcome& a, const Outcome& b) {
    return a.solution.status == b.solution.status && same_bits(a.solution.x, b.solution.x) &&
           a.is_singular() == b.is_singular();
  }
};

Numbers numbers_of(const std::string& path, Array& array) {
  if (auto* const doubles = std::get_if<std::vector<double>>(&array.elements)) {
    return {std::move(*doubles), std::move(array.imaginary)};
  }
  affordable_size(path, {size_of(array.elements)}, sizeof(double));
  return {converted<double>(std::exchange(array.elements, {})), {}};
}

SquareMatrix read_matrix(const Common& common, const SolveFlags& flags) {
  ReadOptions options = common.reading_for(Use::square_matrix);
  if (flags.right_hand_sides.empty() && !options.layout.column.empty()) {
    throw InputError("--column", "it chooses a column of B, but no B is given");
  }
  if (!flags.right_hand_sides.empty() || !flags.matrix.is_default()) {
    if (flags.right_hand_sides.empty() && !options.layout.is_default()) {
      throw InputError("--header and --skip",
                       "with --matrix-header or --matrix-skip they are for B, but none is given");
    }
    options.layout = flags.matrix;
  }
  const std::string name = input_name(common.input);
  Array a = read_complex_array(common.input, options);
  if (a.shape == std::vector<std::size_t>{1}) {  // text cannot tell this from 1 x 1
    a.shape.push_back(1);
  }
  if (a.shape.size() != 2 || a.shape[0] != a.shape[1]) {
    const bool one_row_over = a.shape.size() == 2 && a.shape[0] == a.shape[1] + 1;
    throw InputError(
        name, "A must be a square matrix, but its shape is " + describe(a.shape) +
                  (one_row_over ? "; if its first row has names, give " + options.layout.flag("header") + " yes" : ""));
  }
  return {a.shape[0], numbers_of(name, a), std::move(a.positions)};
}

/// The host and the space each hold the stored matrix, and for a band's condition its transpose too.
void check_room(const Common& common, const StoredMatrix& form, std::size_t sides) {
  const double rows =
      form.form == Form::dense ? static_cast<double>(form.n) : 3.0 * (form.lower_width + form.upper_width) + 2;
  const double vectors =
      (common.verify ? 7.0 : 6.0) * static_cast<double>(sides) + (form.form == Form::dense ? 512 : 16);
  const std::string size = describe({form.n, form.n});
  check_memory(input_name(common.input),
               form.form == Form::dense ? "a dense solve of " + size : "a solve of " + size + " within its band",
               (2 * rows + vectors) * static_cast<double>(form.n) * (form.complex ? 16 : 8));
}

Problem read_problem(const Common& common, const SolveFlags& flags) {
  const std::string& b_path = flags.right_hand_sides;
  reject_two_standard_inputs(common.input, b_path);
  SquareMatrix a = read_matrix(common, flags);
  const std::size_t n = a.size();
  Array b = b_path.empty() ? Array{{n}, {}} : read_complex_array(b_path, common.reading_for(Use::right_hand_sides));
  if (b.shape.empty() || b.shape.size() > 2 || b.shape[0] != n) {
    const bool one_row_over = !b.shape.empty() && b.shape[0] == n + 1;
    throw InputError(input_name(b_path), "B must be a vector or matrix with A's " + std::to_string(n) +
                                             " rows, but its shape is " + describe(b.shape) +
                                             (one_row_over ? "; if its first row has names, give --header yes" : ""));
  }
  const StoredMatrix form = a.form(a.is_complex() || b.imaginary);
  Problem problem{std::move(a), form, numbers_of(input_name(b_path), b), b.shape};
  check_room(common, form, problem.sides());
  if (b_path.empty()) {
    problem.b = problem.a.row_sums();
  }
  return problem;
}

Numbers numbers_of(const std::vector<double>& parts, bool complex) {
  if (!complex) {
    return {parts, {}};
  }
  Numbers numbers{std::vector<double>(parts.size() / 2), std::vector<double>(parts.size() / 2)};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    (i % 2 == 0 ? numbers.real : *numbers.imaginary)[i / 2] = parts[i];
  }
  return numbers;
}

/// Multiplies each of their rows by its power of two.
void scale_rows(std::vector<double>& parts, const std::vector<int>& exponents) {
  for (std::size_t i = 0; i < parts.size() && !exponents.empty(); ++i) {
    parts[i] = std::ldexp(parts[i], exponents[i / (parts.size() / exponents.size())]);
  }
}

Solution solve_scaled(const std::string& space, const Problem& problem, const Scaling& scaling) {
  std::vector<double> b(problem.b.real.size() * (problem.form.complex ? 2 : 1));
  for (std::size_t i = 0; i < b.size(); ++i) {
    b[i] = !problem.form.complex ? problem.b.real[i] : i % 2 == 0 ? problem.b[i / 2].real() : problem.b[i / 2].imag();
  }
  scale_rows(b, scaling.rows);
  Solution solution =
      solve_on(space, problem.a.stored(problem.form, scaling, /*transposed=*/false), b, problem.sides());
  scale_rows(solution.x, scaling.columns);
  if (!std::all_of(solution.x.begin(), solution.x.end(), [](double x) { return std::isfinite(x); })) {
    return {static_cast<int>(problem.form.n) + 1, {}};
  }
  return solution;
}

double reciprocal_condition(const std::string& space, const Problem& problem, const Scaling& scaling) {
  const StoredMatrix scaled = problem.a.stored(problem.form, scaling, /*transposed=*/false);
  const double norm = problem.a.one_norm(scaling);
  return scaled.form == Form::dense
             ? dense_condition_on(space, scaled, norm)
             : band_condition_on(space, scaled, problem.a.stored(problem.form, scaling, /*transposed=*/true), norm);
}

/// The system is solved as it stands, which gives the library's bits, unless only the equilibrated one can be.
Outcome solve_problem(const std::string& space, const Problem& problem) {
  const Scaling scaling = problem.a.equilibration();
  Outcome outcome{solve_scaled(space, problem, {}), reciprocal_condition(space, problem, scaling)};
  const auto error_of = [&](const Solution& solution) {
    return solution.status != 0
               ? std::numeric_limits<double>::infinity()
               : problem.a.backward_error(numbers_of(solution.x, problem.form.complex), problem.b, scaling);
  };
  if (const double error = outcome.is_singular() ? 0 : error_of(outcome.solution); error > misled_pivoting) {
    if (Solution second = solve_scaled(space, problem, scaling); error_of(second) < error) {
      outcome.solution = std::move(second);
      outcome.scaled = true;
    }
  }
  return outcome;
}

std::string two_digits(double value) {
  std::ostringstream text;
  text.precision(2);
  text << value;
  return text.str();
}

std::string failure(const StoredMatrix& form, const Outcome& outcome) {
  const auto status = static_cast<std::size_t>(outcome.solution.status);
  if (!outcome.is_singular()) {
    return "the solution is not finite";
  }
  if (status == 0 || status > form.n) {
    return "the matrix is singular to working precision: its condition estimate is " + two_digits(1 / outcome.rcond);
  }
  const bool placed = form.form != Form::tridiagonal || form.n <= detail::tridiagonal::tuning::longest_in_order;
  return "the matrix is singular: " +
         (placed ? "pivot " + std::to_string(status) + " of " + std::to_string(form.n) : "a pivot") +
         " is zero or not finite";
}

}  // namespace

int run_factor_and_solve(const Common& common, const SolveFlags& flags) {
  check_output(common.output);
  const Problem problem = read_problem(common, flags);
  const StoredMatrix& form = problem.form;
  const auto outcome = verified(common, [&](const std::string& space) { return solve_problem(space, problem); });
  if (!outcome) {
    return exit_failed;
  }
  if (outcome->solution.status != 0 || outcome->is_singular()) {
    std::cerr << "tessel: " << printable(input_name(common.input)) << ": " << failure(form, *outcome) << '\n';
    return exit_failed;
  }
  Numbers x = numbers_of(outcome->solution.x, form.complex);
  const double error = problem.a.backward_error(x, problem.b, {});
  write_array(common.output, {problem.b_shape, std::move(x.real), 0, std::move(x.imaginary)});
  if (form.form == Form::banded) {
    std::cerr << "banded, with widths " << form.lower_width << " and " << form.upper_width << "; ";
  } else if (form.form == Form::tridiagonal) {
    std::cerr << "tridiagonal; ";
  }
  std::cerr << (outcome->scaled ? "solved with scaled rows and columns; " : "") << "condition estimate "
            << two_digits(1 / outcome->rcond) << "; backward error " << two_digits(error) << '\n';
  return exit_done;
}

}  // namespace tessel::cli
