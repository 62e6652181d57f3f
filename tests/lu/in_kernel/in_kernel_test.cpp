// clang-format off
#include "support/spaces.hpp"  // before the kernel, for Reference's nested ranges
#include "lu/in_kernel/in_kernel.hpp"
// clang-format on

#include "banded/bands.hpp"

namespace tessel::test {
namespace {

template <class T>
struct Problem {
  Batch<T> a;
  Batch<T> b;
  std::vector<int> status = {};
};

/// The second of its three systems is singular.
template <class T>
Problem<T> problem_for(Solver solver, int n) {
  Problem<T> problem;
  for (int s = 0; s < 3; ++s) {
    const bool diagonals = solver == Solver::tridiagonal || solver == Solver::periodic;
    Dense<T> a = solver == Solver::banded ? random_band<T>(n, 2, 3, s) : random_matrix<T>(n, diagonals ? 3 : n, s);
    for (int j = 0; j < a.cols && s == 1; ++j) {
      a(n / 2, j) = T{};
    }
    if (diagonals && s == 1 && detail::tridiagonal::is_partitioned(n, {solver == Solver::periodic})) {
      a = diffusion<T>(n, solver == Solver::periodic, Medium::varying, true);
    }
    problem.a.push_back(solver == Solver::banded ? band_storage(a, 2, 3) : a);
    problem.b.push_back(random_matrix<T>(n, 3, 7 + s));
  }
  return problem;
}

/// What the calls from the host give on Serial.
template <class T>
Problem<T> solved_by_calls(Solver solver, const Problem<T>& problem) {
  const Kokkos::Serial on;
  const StoredDiagonals<T, Kokkos::Serial> a{Stored<T, Kokkos::Serial>(problem.a)};
  const Stored<T, Kokkos::Serial> b(problem.b);
  const auto pivots = unset_ints<Kokkos::Serial>(3, problem.b[0].rows);
  const auto status = unset_ints<Kokkos::Serial>(3);
  if (solver == Solver::banded) {
    banded_factor(on, a.all.matrices(), 2, 3, pivots.columns(), status.scalars());
    banded_solve(on, a.all.matrices(), 2, 3, pivots.columns(), b.matrices());
  } else if (solver == Solver::tridiagonal || solver == Solver::periodic) {
    tridiagonal_solve(on, a.batch(0), a.batch(1), a.batch(2), b.matrices(), status.scalars(),
                      {solver == Solver::periodic});
  } else {
    lu_factor(on, a.all.matrices(), pivots.columns(), status.scalars());
    lu_solve(on, a.all.matrices(), pivots.columns(), b.matrices(),
             {solver == Solver::transposed ? Transpose::conjugate : Transpose::none});
  }
  Problem<T> solved{a.all.values(), b.values()};
  for (int s = 0; s < 3; ++s) {
    solved.b[s](0, 0) *= 2;
    solved.status.push_back(status.values()[s](0, 0));
  }
  return solved;
}

template <class T, class Exec>
void check_in_kernel(const Exec& exec, Solver solver, int n, int threads, int lanes) {
  SCOPED_TRACE(testing::Message() << "solver " << static_cast<int>(solver) << ", order " << n << ", threads "
                                  << threads);
  const Problem<T> problem = problem_for<T>(solver, n);
  const Problem<T> expected = solved_by_calls(solver, problem);
  const Stored<T, Exec> a(problem.a, storages[threads % 4]);
  const Stored<T, Exec> b(problem.b, storages[n % 4]);
  const auto pivots = unset_ints<Exec>(3, n);
  const auto status = unset_ints<Exec>(3, std::max(threads, 1));
  SolveInKernel<Exec, T>{solver, threads > 0, a.matrices(), b.matrices(), pivots.columns(), status.columns()}.run(
      exec, threads, lanes);
  EXPECT_TRUE(a.holds(expected.a));
  EXPECT_TRUE(b.holds({expected.b[0], b.values()[1], expected.b[2]}));
  EXPECT_NE(expected.status[1], 0);
  for (int s = 0; s < 3; ++s) {
    const std::vector<int> seen = status.values()[s].entries;
    const auto ran = std::max<std::ptrdiff_t>(
        1, static_cast<std::ptrdiff_t>(seen.size()) - std::count(seen.begin(), seen.end(), -5));
    EXPECT_EQ(std::count(seen.begin(), seen.end(), expected.status[s]), ran);
  }
}

TESSEL_SUITE(InKernel);

TYPED_TEST(InKernel, AnyTeamOrOneThreadGivesTheBitsOfTheCall) {
  for (const Solver solver :
       {Solver::dense, Solver::transposed, Solver::fused, Solver::banded, Solver::tridiagonal, Solver::periodic}) {
    for (const auto& [threads, lanes] : {std::pair(0, 1), {1, 1}, {2, 8}, {7, 1}, {96, 1}}) {
      check_in_kernel<double>(this->exec(), solver, threads == 1 ? 1 : 26 + threads % 5, threads, lanes);
    }
    check_in_kernel<Complex>(this->exec(), solver, 11, 5, 2);
    check_in_kernel<Complex>(this->exec(), solver, 11, 1, 8);
  }
  for (const int threads : {0, 33}) {
    for (const int n : {2, 8, 9, 33, 130}) {
      check_in_kernel<double>(this->exec(), Solver::periodic, n, threads, 1);
    }
    check_in_kernel<double>(this->exec(), Solver::tridiagonal, 1030, threads, 1);
  }
}

/// On a GPU the three sides share a warp, whose lanes take one stretch of rows after another.
TYPED_TEST(InKernel, ATridiagonalSystemInOrderHasThoseBitsAtAnyLength) {
  for (const int n : {1, 2, 8, 9, 80, 81, 170, 1024}) {
    check_in_kernel<double>(this->exec(), Solver::tridiagonal, n, 2, 32);
  }
  check_in_kernel<Complex>(this->exec(), Solver::tridiagonal, 130, 1, 16);
}

/// Pivots that tie in their upper halves, ties and zeros of either sign, a zero column, an infinity, a NaN, and a side
/// that is not finite.
template <class T>
Problem<T> awkward_problem(int rows, int cols, int sides) {
  Problem<T> problem{random_batch<T>(6, rows, cols), random_batch<T>(6, rows, sides)};
  for (T& entry : problem.a[1].entries) {
    entry = std::round(standard(entry).real() * 2);
  }
  for (int i = 0; i < rows; ++i) {
    problem.a[0](i, 0) = 1 + static_cast<RealOf<T>>(i * 5 % 7) * std::numeric_limits<RealOf<T>>::epsilon();
    problem.a[2](i, cols / 2) = T{};
  }
  problem.a[3](rows - 1, cols / 3) = std::numeric_limits<RealOf<T>>::infinity();
  problem.a[4](rows / 2, cols - 1) = detail::nan_of<T>();
  problem.b[5](0, sides - 1) = std::numeric_limits<RealOf<T>>::infinity();
  return problem;
}

/// A matrix that is not square is only factored.
template <class T, class Exec>
void check_dense_in_kernel(const Exec& exec, Solver solver, std::array<int, 3> shape, std::pair<int, int> team,
                           Storage storage, Pivoting pivoting = Pivoting::partial) {
  const auto [rows, cols, sides] = shape;
  SCOPED_TRACE(testing::Message() << "solver " << static_cast<int>(solver) << ", " << rows << " x " << cols << ", team "
                                  << team.first << " x " << team.second << ", storage " << static_cast<int>(storage));
  Problem<T> problem = awkward_problem<T>(rows, cols, sides);
  const Stored<T, Exec> a(problem.a, storage);
  const Stored<T, Exec> b(problem.b, storage);
  const auto pivots = unset_ints<Exec>(6, std::min(rows, cols), storage);
  const auto status = unset_ints<Exec>(6, std::max(team.first, 1));
  SolveInKernel<Exec, T>{solver,           team.first > 0,   a.matrices(), b.matrices(),
                         pivots.columns(), status.columns(), pivoting}
      .run(exec, team.first, team.second);
  Batch<int> swaps = pivots.values();
  for (int s = 0; s < 6; ++s) {
    const Factors<T> factors = plain_factor(problem.a[s], pivoting);
    problem.a[s] = factors.lu;
    swaps[s] = solver == Solver::fused ? swaps[s] : factors.pivots;
    if (rows == cols) {
      problem.b[s] = plain_solve(factors, problem.b[s], solver == Solver::transposed);
    }
    const int expected = solver == Solver::fused ? solve_status(factors, problem.b[s])
                                                 : factors.status + (rows == cols ? 0 : bad_arguments);
    EXPECT_EQ(status.values()[s](0, 0), expected);
    problem.b[s](0, 0) *= 2;
  }
  EXPECT_TRUE(a.holds(problem.a));
  EXPECT_TRUE(b.holds(problem.b));
  EXPECT_TRUE(pivots.holds(swaps));
}

/// On a GPU these lie on both sides of one and of two rows to a lane, for whole warps and for smaller teams.
TYPED_TEST(InKernel, DenseSolvesEqualPlainElimination) {
  int turn = 0;
  for (const auto& [n, threads, lanes] : {std::tuple(1, 1, 2),
                                          {3, 0, 1},
                                          {4, 1, 2},
                                          {5, 1, 2},
                                          {7, 0, 1},
                                          {9, 3, 8},
                                          {16, 1, 8},
                                          {23, 3, 4},
                                          {30, 0, 1},
                                          {32, 1, 32},
                                          {33, 5, 8},
                                          {53, 2, 32},
                                          {64, 1, 32},
                                          {65, 1, 32}}) {
    for (const Solver solver : {Solver::dense, Solver::transposed, Solver::fused}) {
      if (++turn % 3 == n % 3 || n < 33 || !small_inputs<TypeParam>()) {
        check_dense_in_kernel<double>(this->exec(), solver, {n, n, 1 + turn % 2}, {threads, lanes}, storages[turn % 4]);
      }
    }
  }
  for (const Storage storage : storages) {
    const Solver solver = storage == Storage::rows || storage == Storage::gaps ? Solver::dense : Solver::fused;
    check_dense_in_kernel<float>(this->exec(), solver, {21, 21, 9}, {1, 16}, storage);
    check_dense_in_kernel<Complex>(this->exec(), solver, {14, 14, 5}, {2, 8}, storage);
    check_dense_in_kernel<double>(this->exec(), solver, {11, 11, 17}, {2, 8}, storage);
    check_dense_in_kernel<double>(this->exec(), solver, {7, 7, 1}, {1, 4}, storage, Pivoting::none);
    check_dense_in_kernel<double>(this->exec(), Solver::dense, {15, 6, 1}, {1, 8}, storage);
    check_dense_in_kernel<double>(this->exec(), Solver::dense, {10, 19, 1}, {1, 8}, storage);
    if (!detail::is_gpu<TypeParam>) {  // a CPU takes these in several panels
      check_dense_in_kernel<Complex>(this->exec(), solver, {60, 60, 4}, {0, 1}, storage);
      check_dense_in_kernel<float>(this->exec(), Solver::dense, {20, 90, 1}, {0, 1}, storage);
    }
  }
  if (!detail::is_gpu<TypeParam>) {
    check_dense_in_kernel<double>(this->exec(), Solver::transposed, {135, 135, 12}, {0, 1}, Storage::gaps);
    check_dense_in_kernel<Complex>(this->exec(), Solver::dense, {1024, 5, 1}, {0, 1}, Storage::rows);
    check_dense_in_kernel<double>(this->exec(), Solver::dense, {1025, 5, 1}, {0, 1}, Storage::columns);
  }
}

TYPED_TEST(InKernel, ShapesThatDoNotFitAreRejected) {
  for (const Solver solver : {Solver::fused, Solver::tridiagonal, Solver::dense, Solver::banded}) {
    for (const bool by_team : {false, true}) {
      const Batch<double> input{random_matrix<double>(4, 4)};
      const Stored<double, TypeParam> a(input);
      const Stored<double, TypeParam> b({{3, 1, {0, 1, 2}}});
      const auto pivots = unset_ints<TypeParam>(1, 3);
      const auto status = unset_ints<TypeParam>(1, 2);
      SolveInKernel<TypeParam, double>{solver, by_team, a.matrices(), b.matrices(), pivots.columns(), status.columns()}
          .run(this->exec(), 2, 1);
      const int calls = solver == Solver::dense || solver == Solver::banded ? 2 : 1;
      EXPECT_EQ(status.values()[0](0, 0), calls * bad_arguments);
      EXPECT_TRUE(a.holds(input));
      EXPECT_TRUE(b.holds({{3, 1, {0, 1, 2}}}));
    }
  }
}

}  // namespace
}  // namespace tessel::test
