// The dense calls against the mathematics, where lu_test.cpp holds them against plain loops.
#include <limits>
#include <tessel/lu.hpp>

#include "lu/stored.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

TESSEL_SUITE(LuAccuracy);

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

TYPED_TEST(LuAccuracy, ScaledResidualsAreSmall) {
  for (const int n : {10, 80}) {
    check_residuals<float>(this->context(), n);
    check_residuals<double>(this->context(), n);
    check_residuals<Complex>(this->context(), n);
  }
}

TYPED_TEST(LuAccuracy, ATransposedSolveSolvesTheTranspose) {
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

TYPED_TEST(LuAccuracy, LogDeterminants) {
  const auto [signs, logs] =
      determinants(this->context(), Batch<double>{{2, 2, {1, 0, 0, 1}},
                                                  {2, 2, {1, 3, 2, 4}},
                                                  {2, 2, {0, -1e300, 1e300, 0}},
                                                  {2, 2, {5e-324, 0, 0, -5e-324}},
                                                  {2, 2, {1, 1, 1, 1}},
                                                  {2, 2, {1, 1, std::numeric_limits<double>::quiet_NaN(), 1}}});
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

/// Real pivots of moderate size are multiplied several at a time, and complex ones never.
TYPED_TEST(LuAccuracy, RealDeterminantsHaveTheBitsOfComplexOnes) {
  constexpr int n = 21;
  Batch<double> real;
  Batch<Complex> complex;
  for (const int exponent : {0, 100, 124, 125, -124, -126, -400, -1060}) {
    real.push_back(random_matrix<double>(n, n, 3));
    complex.push_back({n, n, std::vector<Complex>(n * n)});
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) {
        double& entry = real.back()(i, j);
        complex.back()(i, j) = entry = i == j ? std::ldexp(3 * entry, i < 12 ? exponent : 0) : 0;
      }
    }
  }
  const auto [signs, logs] = determinants(this->context(), real);
  const auto [phases, expected] = determinants(this->context(), complex);
  for (std::size_t s = 0; s < real.size(); ++s) {
    EXPECT_EQ(signs[s](0, 0), phases[s](0, 0).real());
    EXPECT_EQ(logs[s](0, 0), expected[s](0, 0));
  }
}

}  // namespace
}  // namespace tessel::test
