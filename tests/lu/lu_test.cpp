#include <limits>
#include <tessel/lu.hpp>

#include "lu/stored.hpp"
#include "support/events.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class T>
Dense<T> conjugated(Dense<T> a) {
  std::transform(a.entries.begin(), a.entries.end(), a.entries.begin(), detail::conjugate<T>);
  return a;
}

/// Holds lu_factor, and for square matrices lu_solve and solve too, against the plain loops.
template <class Exec, class T>
void check_lu(Context<Exec>& context, const Batch<T>& input, Storage storage = Storage::columns, int sides = 1,
              Pivoting pivoting = Pivoting::partial) {
  const int count = static_cast<int>(input.size());
  const int n = input[0].rows;
  SCOPED_TRACE(testing::Message() << count << " of " << n << " x " << input[0].cols << " of " << sizeof(T)
                                  << " bytes, storage " << static_cast<int>(storage) << ", sides " << sides);
  std::vector<Factors<T>> expected;
  for (const Dense<T>& one : input) {
    expected.push_back(plain_factor(one, pivoting));
  }
  const auto factors = batch_of<T>(count, [&](int s) { return expected[s].lu; });
  const Stored<T, Exec> a(input, storage);
  const auto pivots = unset_ints<Exec>(count, expected[0].pivots.rows, storage);
  const auto status = unset_ints<Exec>(count, 1, storage);
  lu_factor(context, a.matrices(), pivots.columns(), status.scalars(), {pivoting});
  EXPECT_TRUE(a.holds(factors));
  EXPECT_TRUE(pivots.holds(batch_of<int>(count, [&](int s) { return expected[s].pivots; })));
  EXPECT_TRUE(status.holds(batch_of<int>(count, [&](int s) { return Dense<int>{1, 1, {expected[s].status}}; })));
  if (n != input[0].cols) {
    return;
  }

  const auto right = batch_of<T>(count, [&](int s) { return random_matrix<T>(n, sides, 9 + s); });
  const auto solutions = batch_of<T>(count, [&](int s) { return plain_solve(expected[s], right[s]); });
  const Stored<T, Exec> b(right, storage);
  lu_solve(context, a.matrices(), pivots.columns(), b.matrices());
  EXPECT_TRUE(b.holds(solutions));

  const Stored<T, Exec> c(right, storage);
  lu_solve(context, a.matrices(), pivots.columns(), c.matrices(), {Transpose::conjugate});
  EXPECT_TRUE(c.holds(
      batch_of<T>(count, [&](int s) { return conjugated(plain_solve(expected[s], conjugated(right[s]), true)); })));

  const Stored<T, Exec> fresh_a(input, storage);
  const Stored<T, Exec> fresh_b(right, storage);
  const auto fresh_status = unset_ints<Exec>(count);
  solve(context, fresh_a.matrices(), fresh_b.matrices(), fresh_status.scalars(), {pivoting});
  EXPECT_TRUE(fresh_a.holds(factors));
  EXPECT_TRUE(fresh_b.holds(solutions));
  EXPECT_TRUE(fresh_status.holds(batch_of<int>(count, [&](int s) {
    return Dense<int>{1, 1, {solve_status(expected[s], solutions[s])}};
  })));
}

template <class T>
Batch<T> random_batch(int count, int rows, int cols) {
  return batch_of<T>(count, [&](int s) { return random_matrix<T>(rows, cols, rows + s); });
}

TESSEL_SUITE(Lu);

TYPED_TEST(Lu, EqualsPlainElimination) {
  std::vector<int> orders{0, 1, 2, 4, 5, 8, 9, 16, 17, 32, 33, 48, 49, 64, 65, 129};
  if (!this->is_reference) {
    orders.insert(orders.end(), {96, 128, 257, 400});
  }
  for (const int n : orders) {
    check_lu(this->context(), random_batch<double>(1, n, n), Storage::columns, 1 + n % 6);
    check_lu(this->context(), random_batch<double>(1, n, n), n % 2 == 0 ? Storage::gaps : Storage::rows, 1 + n % 5);
    check_lu(this->context(), random_batch<float>(1, n, n), Storage::rows, 1,
             n % 2 == 0 ? Pivoting::none : Pivoting::partial);
  }
}

TYPED_TEST(Lu, ComplexNumbers) {
  for (const int n : {1, 3, 7, 16, 20, 32, 33, 70, this->is_reference ? 49 : 290}) {
    check_lu(this->context(), random_batch<Complex>(n < 40 ? 5 : 1, n, n), storages[n % 4], 1 + n % 5);
    check_lu(this->context(), random_batch<Kokkos::complex<float>>(2, n, n), storages[(n + 1) % 4], 1 + n % 6);
  }
}

TYPED_TEST(Lu, BatchesInEveryLayout) {
  for (const int n : {1, 3, 4, 6, 8, 13, 16, 24, 32, 40, 64, 70}) {
    for (const Storage storage : storages) {
      const int count = this->is_reference ? (n <= 4 ? 131 : n <= 16 ? 19 : n <= 32 ? 5 : 2) : 3 + 9000 / (n * n);
      check_lu(this->context(), random_batch<double>(count, n, n), storage, 1 + (n + static_cast<int>(storage)) % 2);
    }
  }
  check_lu(this->context(), random_batch<float>(300, 3, 3), Storage::interleaved);
  check_lu(this->context(), random_batch<float>(this->is_reference ? 2 : 35, 48, 48), Storage::gaps, 1, Pivoting::none);
  check_lu(this->context(), random_batch<double>(this->is_reference ? 2 : 40, 131, 131), Storage::rows, 5);
}

TYPED_TEST(Lu, RectangularMatrices) {
  for (const auto& [rows, cols] : std::vector<std::pair<int, int>>{
           {0, 100}, {100, 0}, {1, 9}, {9, 1}, {20, 33}, {33, 20}, {40, 70}, {70, 40}, {33, 150}, {150, 65}}) {
    check_lu(this->context(), random_batch<double>(1, rows, cols), Storage::columns);
    check_lu(this->context(), random_batch<double>(this->is_reference ? 3 : 17, rows, cols), Storage::rows);
  }
}

/// Each size of a panel's team, several teams, and more than can be resident.
TYPED_TEST(Lu, TallPanels) {
  for (const int rows : {128, 512, 513, 1100, this->is_reference ? 2049 : 70000}) {
    check_lu(this->context(), random_batch<double>(1, rows, rows < 2000 ? 35 : 5));
  }
  check_lu(this->context(), random_batch<float>(this->is_reference ? 3 : 70, 600, 7), Storage::rows);
  check_lu(this->context(), random_batch<Complex>(1, 700, 18), Storage::columns, 1, Pivoting::none);
}

TESSEL_SUITE_ON(WideLu, WideSpaces);

TYPED_TEST(WideLu, SmallBlocksLookAhead) {
  for (const auto& [rows, cols] : std::vector<std::pair<int, int>>{{660, 200}, {200, 200}, {70, 230}}) {
    const Batch<double> input = random_batch<double>(2, rows, cols);
    const Stored<double, TypeParam> a(input);
    const auto pivots = unset_ints<TypeParam>(2, std::min(rows, cols));
    const auto status = unset_ints<TypeParam>(2);
    const detail::FactorJob<double> job{2, detail::matrices<double, 1>(a.matrices()),
                                        detail::matrices<int, 1>(pivots.columns()),
                                        detail::strided<int>(status.scalars()), true};
    detail::wide_solve(detail::ContextAccess::workspace(this->context()), job, {}, {64, 0});
    EXPECT_TRUE(a.holds({plain_factor(input[0]).lu, plain_factor(input[1]).lu})) << rows << " x " << cols;
    EXPECT_TRUE(status.holds(statuses({0, 0})));
  }
}

TESSEL_SUITE(StressLu);

/// Large enough for deep panels on a CPU, and for blocks with look-ahead on a GPU.
TYPED_TEST(StressLu, ALargeMatrix) {
  const int n = this->is_reference ? 540 : 2500;
  check_lu(this->context(), random_batch<double>(1, n, n), Storage::columns, 5);
}

TESSEL_SUITE_ON(NarrowLu, NarrowSpaces);

TYPED_TEST(NarrowLu, DeepPanels) {
  const int n = detail::lu_tuning::narrow::least_order_for_deep_panels + 7;
  const Batch<float> input = random_batch<float>(1, n, n);
  const Stored<float, TypeParam> a(input);
  const auto pivots = unset_ints<TypeParam>(1, n);
  const auto status = unset_ints<TypeParam>(1);
  lu_factor(this->context(), a.matrix(), pivots.column(), status.scalar());
  // The first columns of the factors are those of the first columns alone, but for the order of the rows of L.
  const Factors<float> first =
      plain_factor(Dense<float>{n, 300, {input[0].entries.begin(), input[0].entries.begin() + 300 * n}});
  Dense<float> got = a.values()[0];
  const Dense<int> rows = pivots.values()[0];
  for (int k = n - 1; k >= 300; --k) {
    got.swap_rows(k, rows(k, 0));
  }
  got.entries.resize(first.lu.entries.size());
  EXPECT_TRUE(same_bits(got.entries, first.lu.entries));
}

TYPED_TEST(Lu, ManyRightHandSidesAndNone) {
  for (const int sides : {0, 16, 17, 140}) {
    check_lu(this->context(), random_batch<double>(1, 10, 10), Storage::columns, sides);
  }
  check_lu(this->context(), random_batch<double>(1, 100, 100), Storage::rows, 140);
  check_lu(this->context(), random_batch<double>(1, 100, 100), Storage::columns, 0);
}

TYPED_TEST(Lu, TiesZerosAndNonFiniteEntries) {
  for (const int n : {20, 60, 90}) {
    Dense<double> a = random_matrix<double>(n, n);
    std::transform(a.entries.begin(), a.entries.end(), a.entries.begin(), [](double x) { return x < 0 ? -1 : 1; });
    check_lu(this->context(), Batch<double>{a});
    check_lu(this->context(), Batch<double>{a}, Storage::columns, 1, Pivoting::none);
    Batch<double> all{random_matrix<double>(n, n)};
    for (const double special : {0.0, not_a_number, std::numeric_limits<double>::infinity()}) {
      a = all[0];
      for (int i = 0; i < n; ++i) {
        a(i, n - 9) = special == 0 || i % 7 == 3 ? special : a(i, n - 9);
      }
      EXPECT_EQ(plain_factor(a).status, n - 8);
      all.push_back(a);
    }
    // Zeros of both signs, and numbers whose products are subnormal.
    a = random_band<double>(n, 2, 3);
    std::transform(a.entries.begin(), a.entries.end(), all[0].entries.begin(), a.entries.begin(),
                   [](double x, double sign) { return x == 0 ? std::copysign(x, sign) : x; });
    all.push_back(a);
    a = all[0];
    std::transform(a.entries.begin(), a.entries.end(), a.entries.begin(), [](double x) { return x * 0x1p-1030; });
    all.push_back(a);
    check_lu(this->context(), all);
    if (!this->is_reference) {  // enough for the narrow kernel to take them abreast
      check_lu(this->context(), batch_of<double>(19, [&](int s) { return all[s % all.size()]; }));
    }
  }
}

TYPED_TEST(Lu, FoundingCaseTridiagonalInOneLaunch) {
  for (const int n : {4, 40}) {
    const Batch<float> input{random_band<float>(n, 1, 1)};
    check_lu(this->context(), input);
    check_lu(this->context(), input, Storage::columns, 1, Pivoting::none);

    const Stored<float, TypeParam> a(input);
    const auto b = upload<TypeParam>(std::vector<float>(n, 1));
    const auto pivots = unset_ints<TypeParam>(1, n);
    const auto status = unset_ints<TypeParam>(1);
    const auto one_launch = std::vector<std::string>{"tessel::lu::small"};
    EXPECT_EQ(events_of([&] { lu_factor(this->exec(), a.matrix(), pivots.column(), status.scalar()); }).kernels,
              one_launch);
    EXPECT_EQ(events_of([&] { solve(this->exec(), a.matrix(), b, status.scalar()); }).kernels, one_launch);
  }
}

/// Returns the status and the solution.
template <class Exec>
std::pair<int, std::vector<double>> solved(const Exec& exec, const Dense<double>& input,
                                           const std::vector<double>& right, Pivoting pivoting) {
  const Stored<double, Exec> a({input});
  const auto b = upload<Exec>(right);
  const auto status = upload<Exec>(std::vector{-5});
  solve(exec, a.matrix(), b, app::as_scalar(status), {pivoting});
  return {download(status)[0], download(b)};
}

TYPED_TEST(Lu, AZeroDiagonalNeedsPivoting) {
  const Dense<double> a{2, 2, {0, -4, 5, 0}};
  EXPECT_EQ(solved(this->exec(), a, {15, -8}, Pivoting::partial), std::pair(0, std::vector<double>{2, 3}));
  EXPECT_EQ(solved(this->exec(), a, {15, -8}, Pivoting::none).first, 1);
}

TYPED_TEST(Lu, ASingularSystemDoesNotDisturbTheOthers) {
  const Stored<double, TypeParam> a(
      {{3, 3, {1, 0, 0, 0, 1, 0, 0, 0, 1}}, {3, 3, std::vector<double>(9, 2)}, {3, 3, {2, 0, 0, 0, 2, 0, 0, 0, 2}}},
      Storage::interleaved);
  const Stored<double, TypeParam> b(Batch<double>(3, {3, 1, {2, 4, 6}}));
  const auto status = unset_ints<TypeParam>(3);
  solve(this->exec(), a.matrices(), b.columns(), status.scalars());
  EXPECT_TRUE(status.holds(statuses({0, 2, 0})));
  EXPECT_EQ(b.values()[0].entries, (std::vector<double>{2, 4, 6}));
  EXPECT_EQ(b.values()[2].entries, (std::vector<double>{1, 2, 3}));
}

TYPED_TEST(Lu, ASolutionThatIsNotFiniteIsNoSuccess) {
  for (const int n : {3, 80}) {
    std::vector<double> b(n, 1);
    b[1] = not_a_number;
    EXPECT_EQ(solved(this->exec(), random_matrix<double>(n, n), b, Pivoting::partial).first, n + 1);
  }
  EXPECT_EQ(solved(this->exec(), {1, 1, {1e-300}}, {1e300}, Pivoting::partial).first, 2);
}

/// LAPACK's test of a factorisation: |P A - L U| / (n |A| epsilon) in the 1-norm.
template <class Exec, class T>
long double scaled_residual(Context<Exec>& context, Dense<T> input) {
  using Wide = std::complex<long double>;
  const int n = input.rows;
  const Stored<T, Exec> a({input});
  const Stored<T, Exec> l({input}, Storage::rows);
  const Stored<T, Exec> u({input}, Storage::gaps);
  const auto pivots = unset_ints<Exec>(1, n);
  const auto status = unset_ints<Exec>(1);
  lu_factor(context, a.matrix(), pivots.column(), status.scalar());
  lu_unpack(context, a.matrix(), l.matrix(), u.matrix());
  const Dense<T> lower = l.values()[0];
  const Dense<T> upper = u.values()[0];
  const Dense<int> rows = pivots.values()[0];
  for (int k = 0; k < n; ++k) {
    input.swap_rows(k, rows(k, 0));
  }
  long double norm = 0;
  long double residual = 0;
  for (int j = 0; j < n; ++j) {
    long double column = 0;
    long double errors = 0;
    for (int i = 0; i < n; ++i) {
      Wide error = standard(input(i, j));
      column += std::abs(error);
      for (int k = 0; k < n; ++k) {
        error -= Wide(standard(lower(i, k))) * Wide(standard(upper(k, j)));
      }
      errors += std::abs(error);
    }
    norm = std::max(norm, column);
    residual = errors <= residual ? residual : errors;  // keeps a NaN
  }
  return residual / (n * norm * std::numeric_limits<RealOf<T>>::epsilon() / 2);
}

template <class T, class Exec>
void check_residuals(Context<Exec>& context, int n) {
  using Real = RealOf<T>;
  constexpr int range = std::numeric_limits<Real>::max_exponent;
  const Dense<T> random = random_matrix<T>(n, n);
  const auto with = [&](const auto& entry) {
    Dense<T> a = random;
    for (int k = 0; k < n * n; ++k) {
      a.entries[k] = entry(k % n, k / n, a.entries[k]);
    }
    return scaled_residual(context, a);
  };
  const auto power = [](int exponent) { return std::ldexp(Real{1}, exponent); };
  EXPECT_LT(scaled_residual(context, random), 30);
  EXPECT_LT(with([&](int i, int j, T x) { return x * power(-(i + j) * range / (4 * n)); }), 30) << "graded";
  EXPECT_LT(
      with([&](int i, int j, T x) { return j == n - 1 ? random(i, 0) + x * std::numeric_limits<Real>::epsilon() : x; }),
      30)
      << "nearly singular";
  EXPECT_LT(with([&](int /*i*/, int /*j*/, T x) { return x * power(30 - range); }), 30) << "tiny";
  EXPECT_LT(with([&](int /*i*/, int /*j*/, T x) { return x * power(range - 12); }), 30) << "huge";
}

TYPED_TEST(Lu, ScaledResidualsAreSmall) {
  for (const int n : {10, 80}) {
    check_residuals<float>(this->context(), n);
    check_residuals<double>(this->context(), n);
    check_residuals<Complex>(this->context(), n);
  }
}

TYPED_TEST(Lu, ATransposedSolveSolvesTheTranspose) {
  const Stored<Complex, TypeParam> a({{2, 2, {{0, 0}, {0, 2}, {1, 0}, {4, 0}}}});
  const auto pivots = unset_ints<TypeParam>(1, 2);
  const auto status = unset_ints<TypeParam>(1);
  lu_factor(this->context(), a.matrix(), pivots.column(), status.scalar());
  for (const auto& [transpose, first] : {std::pair(Transpose::transpose, 6), std::pair(Transpose::conjugate, -6)}) {
    const Stored<Complex, TypeParam> b({{2, 1, {Complex(0, first), Complex(17, 0)}}});
    lu_solve(this->context(), a.matrix(), pivots.column(), b.column(), {transpose});
    EXPECT_TRUE(b.holds({{2, 1, {Complex(5, 0), Complex(3, 0)}}}, true));
  }
}

template <class Exec, class T>
std::pair<Batch<T>, Batch<double>> determinants(Context<Exec>& context, const Batch<T>& input) {
  const Stored<T, Exec> a(input);
  const auto pivots = unset_ints<Exec>(input.size(), input[0].rows);
  const auto status = unset_ints<Exec>(input.size());
  const Stored<T, Exec> signs(Batch<T>(input.size(), {1, 1}));
  const Stored<double, Exec> logs(Batch<double>(input.size(), {1, 1}), Storage::gaps);
  lu_factor(context, a.matrices(), pivots.columns(), status.scalars());
  lu_log_determinant(context, a.matrices(), pivots.columns(), signs.scalars(), logs.scalars());
  return {signs.values(), logs.values()};
}

TYPED_TEST(Lu, LogDeterminants) {
  const auto [signs, logs] = determinants(this->context(), Batch<double>{{2, 2, {1, 0, 0, 1}},
                                                                         {2, 2, {1, 3, 2, 4}},
                                                                         {2, 2, {0, -1e300, 1e300, 0}},
                                                                         {2, 2, {5e-324, 0, 0, -5e-324}},
                                                                         {2, 2, {1, 1, 1, 1}},
                                                                         {2, 2, {1, 1, not_a_number, 1}}});
  const std::vector<std::pair<double, double>> expected{
      {1, 0}, {-1, std::log(2)}, {1, 2 * std::log(1e300)}, {-1, 2 * std::log(5e-324)}};
  for (std::size_t s = 0; s < expected.size(); ++s) {
    EXPECT_EQ(signs[s](0, 0), expected[s].first);
    EXPECT_DOUBLE_EQ(logs[s](0, 0), expected[s].second);
  }
  EXPECT_EQ(signs[4](0, 0), 0);
  EXPECT_EQ(logs[4](0, 0), -std::numeric_limits<double>::infinity());
  EXPECT_TRUE(std::isnan(signs[5](0, 0)) && std::isnan(logs[5](0, 0)));

  const auto [phase, size] = determinants(this->context(), Batch<Complex>{{2, 2, {{0, 0}, {0, 1}, {4, -3}, {7, 7}}}});
  EXPECT_DOUBLE_EQ(phase[0](0, 0).real(), -0.6);
  EXPECT_DOUBLE_EQ(phase[0](0, 0).imag(), -0.8);
  EXPECT_DOUBLE_EQ(size[0](0, 0), std::log(5));
}

TYPED_TEST(Lu, BadPivotsAreReportedAndChangeNothing) {
  for (const int n : {3, 70}) {
    const Stored<Complex, TypeParam> a(random_batch<Complex>(2, n, n));
    const Batch<Complex> right = random_batch<Complex>(2, n, 5);
    const Stored<Complex, TypeParam> b(right);
    for (const int bad : {-1, n, 1 << 30}) {
      Batch<int> rows(2, {n, 1});
      rows[1](2, 0) = bad;
      const Stored<int, TypeParam> pivots(rows);
      EXPECT_TRUE(throws<std::runtime_error>(
          "pivots holds", [&] { lu_solve(this->exec(), a.matrices(), pivots.columns(), b.matrices()); }));
      lu_solve(this->context(), a.matrices(), pivots.columns(), b.matrices(), {Transpose::conjugate});
      this->context().reserve(this->context().bytes() + 1000);  // the report outlives the workspace
      EXPECT_TRUE(throws<std::runtime_error>("pivots holds", [&] { this->context().wait(); }));
      EXPECT_NO_THROW(this->context().wait());
    }
    EXPECT_TRUE(b.holds(right));
  }
}

/// lu_factor never gives a pivot above its step, but a solve takes any row.
TYPED_TEST(Lu, PivotsMayPointUpwards) {
  for (const int n : {9, 100}) {
    Factors<double> factors{random_matrix<double>(n, n), {n, 1}, 0};
    for (int k = 0; k < n; ++k) {
      factors.pivots(k, 0) = k * k % 7 * (n / 7);
    }
    const Stored<double, TypeParam> a({factors.lu});
    const Stored<int, TypeParam> pivots({factors.pivots});
    for (const Transpose transpose : {Transpose::none, Transpose::transpose}) {
      const Stored<double, TypeParam> b({random_matrix<double>(n, 2)});
      lu_solve(this->context(), a.matrix(), pivots.column(), b.matrix(), {transpose});
      EXPECT_TRUE(b.holds({plain_solve(factors, random_matrix<double>(n, 2), transpose != Transpose::none)}));
    }
  }
}

TYPED_TEST(Lu, BatchesMustAgreeAndMayBeEmpty) {
  const Batch<double> input = random_batch<double>(3, 2, 2);
  const Stored<double, TypeParam> a(input);
  const Stored<double, TypeParam> b(random_batch<double>(2, 2, 1));
  const auto ints = unset_ints<TypeParam>(3, 2);
  const auto few = unset_ints<TypeParam>(2);
  const auto& on = this->exec();
  EXPECT_TRUE(throws("status is for 2 systems but a is for 3",
                     [&] { lu_factor(on, a.matrices(), ints.columns(), few.scalars()); }));
  EXPECT_TRUE(
      throws("b is for 2 systems but a is for 3", [&] { solve(on, a.matrices(), b.columns(), ints.scalars()); }));
  EXPECT_TRUE(throws("l is 2 x 1 and u is 2 x 2, but they must be 2 x 2",
                     [&] { lu_unpack(on, a.matrix(), b.matrix(), a.matrix()); }));
  EXPECT_TRUE(a.holds(input));
  using Space = typename TypeParam::memory_space;
  solve(on, Kokkos::View<double***, Space>("a", 0, 5, 5), Kokkos::View<double**, Space>("b", 0, 5),
        Kokkos::View<int*, Space>());
}

TYPED_TEST(Lu, BadArgumentsChangeNothing) {
  const std::vector<double> input = random_matrix<double>(3, 4).entries;
  const auto memory = upload<TypeParam>(input);
  const auto wide = app::as_grid(memory, 3, 4);
  const auto square = app::as_grid(memory, 3, 3);
  const auto b = upload<TypeParam>(std::vector<double>(2));
  const auto pivots = upload<TypeParam>(std::vector<int>(4));
  const auto status = app::as_scalar(pivots);
  const Kokkos::View<int, typename TypeParam::memory_space> no_status;
  const auto& on = this->exec();
  EXPECT_TRUE(
      throws("pivots has 4 elements but a, which is 3 x 4, needs 3", [&] { lu_factor(on, wide, pivots, status); }));
  EXPECT_TRUE(throws("a is 3 x 4 but must be square", [&] { solve(on, wide, b, status); }));
  EXPECT_TRUE(throws("b has 2 rows but a has 3", [&] { lu_solve(on, square, pivots, b); }));
  EXPECT_TRUE(throws("a and b overlap", [&] { solve(on, square, Kokkos::subview(wide, Kokkos::ALL, 2), status); }));
  EXPECT_TRUE(
      throws("status is not allocated", [&] { solve(on, square, Kokkos::subview(wide, Kokkos::ALL, 3), no_status); }));
  EXPECT_EQ(download(memory), input);
}

TYPED_TEST(Lu, AnAugmentedMatrixHoldsBothSides) {
  const auto memory = upload<TypeParam>(std::vector<double>{4, 1, 6, 2, 5, 12});
  const auto augmented = app::as_grid<Kokkos::LayoutRight>(memory, 2, 3);
  const auto status = upload<TypeParam>(std::vector{-5});
  solve(this->exec(), Kokkos::subview(augmented, Kokkos::ALL, std::pair(0, 2)),
        Kokkos::subview(augmented, Kokkos::ALL, 2), app::as_scalar(status));
  EXPECT_EQ(download(memory), (std::vector<double>{4, 1, 1, 0.5, 4.5, 2}));
}

}  // namespace
}  // namespace tessel::test
