#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>

#include "cli/commands/commands.hpp"
#include "cli/commands/verify.hpp"
#include "cli/io/file.hpp"
#include "cli/io/formats.hpp"

namespace tessel::cli {
namespace {

/// The largest, over the right-hand sides, of |b - A x| / (|A| |x| + |b|) in the infinity norm.
double backward_error(const LinearSystem& system, const std::vector<double>& x) {
  using Wide = long double;  // so that the residual's own rounding does not show
  const std::size_t n = system.n;
  Wide worst = 0;
  for (std::size_t side = 0; side < system.k; ++side) {
    Wide residual_norm = 0;
    Wide a_norm = 0;
    Wide x_norm = 0;
    Wide b_norm = 0;
    for (std::size_t i = 0; i < n; ++i) {
      Wide residual = system.b[i * system.k + side];
      Wide row_sum = 0;
      for (std::size_t j = 0; j < n; ++j) {
        residual -= Wide{system.a[i * n + j]} * x[j * system.k + side];
        row_sum += std::abs(system.a[i * n + j]);
      }
      residual_norm = std::max(residual_norm, std::abs(residual));
      a_norm = std::max(a_norm, row_sum);
      x_norm = std::max<Wide>(x_norm, std::abs(x[i * system.k + side]));
      b_norm = std::max<Wide>(b_norm, std::abs(system.b[i * system.k + side]));
    }
    worst = std::max(worst, residual_norm == 0 ? 0 : residual_norm / (a_norm * x_norm + b_norm));
  }
  return static_cast<double>(worst);
}

/// Reads the system, and sets the shape that its solution is written in.
LinearSystem read_system(const std::string& a_path, const std::string& b_path, std::vector<std::size_t>& x_shape) {
  const Array a = read_array(a_path);
  if (a.shape.size() != 2 || a.shape[0] != a.shape[1]) {
    throw InputError(a_path, "A must be a square matrix, but its shape is " + describe(a.shape));
  }
  const std::size_t n = a.shape[0];
  LinearSystem system{n, 1, converted<double>(a.elements), {}};
  if (b_path.empty()) {
    for (std::size_t i = 0; i < n; ++i) {
      system.b.push_back(std::accumulate(&system.a[i * n], &system.a[i * n] + n, 0.0));
    }
    x_shape = {n};
    return system;
  }
  const Array b = read_array(b_path);
  if (b.shape.empty() || b.shape.size() > 2 || b.shape[0] != n) {
    throw InputError(b_path, "B must be a vector or matrix with A's " + std::to_string(n) + " rows, but its shape is " +
                                 describe(b.shape));
  }
  system.k = b.shape.size() == 2 && n > 0 ? b.shape[1] : 1;
  system.b = converted<double>(b.elements);
  x_shape = b.shape;
  return system;
}

}  // namespace

int run_solve(const Common& common, const std::string& right_hand_side) {
  check_output_name(common.output);
  std::vector<std::size_t> x_shape;
  const LinearSystem system = read_system(common.input, right_hand_side, x_shape);
  const auto solution = verified(common, [&](const std::string& space) { return solve_on(space, system); });
  if (!solution) {
    return exit_failed;
  }
  if (static_cast<std::size_t>(solution->status) > system.n) {
    std::cerr << "tessel: " << common.input << ": the solution is not finite\n";
    return exit_failed;
  }
  if (solution->status != 0) {
    std::cerr << "tessel: " << common.input << ": the matrix is singular: pivot " << solution->status << " of "
              << system.n << " is zero or not finite\n";
    return exit_failed;
  }
  write_array(common.output, {x_shape, solution->x});
  std::cerr.precision(2);
  std::cerr << "backward error " << backward_error(system, solution->x) << '\n';
  return exit_done;
}

}  // namespace tessel::cli
