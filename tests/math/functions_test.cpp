// pow, atan2, cbrt, log10, log1p, expm1, tanh and erf.
#include <array>
#include <cmath>
#include <limits>
#include <random>
#include <tessel/math.hpp>

#include "math/ulps.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

constexpr int function_count = 8;

template <class Real>
struct SpecialPoints {
  std::vector<Real> x;
  std::vector<Real> y;

  void add(long double first, long double second) {
    x.push_back(static_cast<Real>(first));
    y.push_back(static_cast<Real>(second));
  }
};

template <class Exec, class Real>
std::vector<Real> every_function_on(const Exec& exec, const SpecialPoints<Real>& points) {
  const auto x = upload<Exec>(points.x);
  const auto y = upload<Exec>(points.y);
  const auto found = app::uninitialized<Exec, Real>(function_count * x.size());
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, x.size()), KOKKOS_LAMBDA(int i) {
        Real* const own = &found(function_count * i);
        own[0] = tessel::pow(x(i), y(i));
        own[1] = tessel::atan2(y(i), x(i));
        own[2] = tessel::cbrt(x(i));
        own[3] = tessel::log10(x(i));
        own[4] = tessel::log1p(x(i));
        own[5] = tessel::expm1(x(i));
        own[6] = tessel::tanh(x(i));
        own[7] = tessel::erf(x(i));
      });
  return download(found);
}

std::array<long double, function_count> from_the_c_library(long double x, long double y) {
  return {std::pow(x, y), std::atan2(y, x), std::cbrt(x), std::log10(x),
          std::log1p(x),  std::expm1(x),    std::tanh(x), std::erf(x)};
}

/// Each pair of the values at which a function is special, or changes its method, and of their neighbours.
template <class Real>
SpecialPoints<Real> edge_points() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> values{Limits::quiet_NaN()};
  std::vector<double> edges{0, 1, 2, 3, 6, 20, 40, 89, 710};
  edges.insert(edges.end(), {Limits::min(), std::log(Limits::max()), Limits::infinity()});
  for (const int exponent : {-100, -70, -54, -30, -28, -25, -4, -3, -1, 23, 24, 52, 53, 70, 100}) {
    edges.push_back(std::ldexp(1.0, exponent));
  }
  for (const double edge : edges) {
    const auto at = static_cast<Real>(edge);
    for (const Real value : {std::nextafter(at, Real{0}), at, std::nextafter(at, Limits::infinity())}) {
      values.insert(values.end(), {value, -value});
    }
  }
  SpecialPoints<Real> points;
  for (const Real x : values) {
    for (const Real y : values) {
      points.add(x, y);
    }
  }
  return points;
}

/// Any bits, subnormal numbers, small and moderate ones, and the neighbours of 1 and -1. Each is paired with any bits,
/// with a number of its own size, and with an exponent that takes it anywhere from underflow to overflow.
template <class Real>
SpecialPoints<Real> drawn_points() {
  using Bits = detail::BitsOf<Real>;
  std::mt19937_64 random(3);
  const auto unit = [&] { return static_cast<double>(static_cast<std::int64_t>(random())) * 0x1p-63; };
  const auto any = [&](int shift) { return double{detail::bit_cast<Real>(static_cast<Bits>(random()) >> shift)}; };
  const double range = sizeof(Real) == 4 ? 105 : 750;
  SpecialPoints<Real> points;
  for (int i = 0; i < 2000; ++i) {
    for (const double drawn : {any(0), any(8 + i % 20), std::ldexp(unit(), -i % 60), unit() * 7, unit() * range,
                               std::ldexp(unit(), -i % 53) + 1, std::ldexp(unit(), -i % 53) - 1}) {
      const auto x = double{static_cast<Real>(drawn)};
      const double exponent = unit() * range / std::log(std::abs(x));
      points.add(x, any(0));
      points.add(x, x * unit() * 2);
      points.add(x, x < 0 ? std::round(exponent) : exponent);
    }
  }
  return points;
}

/// Zeros, infinities and NaNs must be the C library's, and all signs too.
template <class Real>
void expect_accurate_at(const SpecialPoints<Real>& points) {
  const std::vector<Real> found = every_function_on(Kokkos::Serial(), points);
  for (std::size_t i = 0; i < points.x.size(); ++i) {
    const auto exact = from_the_c_library(points.x[i], points.y[i]);
    for (int f = 0; f < function_count; ++f) {
      const Real value = found[function_count * i + f];
      const bool has_its_sign = std::isnan(exact[f]) || std::signbit(value) == std::signbit(exact[f]);
      ASSERT_TRUE(ulps_apart(value, exact[f]) < ulp_bound<Real> && has_its_sign)
          << "function " << f << " of " << std::hexfloat << points.x[i] << " and " << points.y[i] << " is " << value;
    }
  }
}

TEST(FunctionsOnHost, ErrorsAreBelowOneUlp) {
  expect_accurate_at(drawn_points<float>());
  expect_accurate_at(drawn_points<double>());
}

TEST(FunctionsOnHost, SpecialValuesAreThoseOfC) {
  expect_accurate_at(edge_points<float>());
  expect_accurate_at(edge_points<double>());
}

/// Every power of `odd` that Real holds, also where a power of two takes it to the ends of the range, and its roots.
template <class Real>
void expect_exact_powers_of(int odd) {
  using Limits = std::numeric_limits<Real>;
  const auto base = static_cast<Real>(odd);
  int n = 1;
  for (std::int64_t whole = odd; whole >> Limits::digits == 0; whole *= odd, ++n) {
    const auto power = static_cast<Real>(whole);
    const auto y = static_cast<Real>(n);
    for (const int shift :
         {0, (Limits::min_exponent - Limits::digits) / n, (Limits::max_exponent - Limits::digits) / n}) {
      const Real x = std::ldexp(-base, shift);
      const Real expected = std::ldexp(n % 2 == 0 ? power : -power, shift * n);
      ASSERT_EQ(tessel::pow(x, y), expected) << x << " to the " << n;
      ASSERT_TRUE(n != 3 || tessel::cbrt(expected) == x) << "the cube root of " << expected;
    }
    ASSERT_EQ(tessel::pow(base * base, y / 2), power) << odd << " squared, to the " << y / 2;
  }
}

template <class Real>
void expect_exact_cases() {
  using Limits = std::numeric_limits<Real>;
  for (int odd = 3; odd < 1000; odd += 2) {
    expect_exact_powers_of<Real>(odd);
  }
  for (int n = Limits::min_exponent - Limits::digits; n < Limits::max_exponent; ++n) {
    ASSERT_EQ(tessel::pow(Real{2}, static_cast<Real>(n)), std::ldexp(Real{1}, n));
    ASSERT_EQ(tessel::pow(Real{0.25}, static_cast<Real>(-n) / 2), std::ldexp(Real{1}, n));
  }
  Real power = 1;
  for (int n = 0; n <= (sizeof(Real) == 4 ? 10 : 22); ++n) {
    ASSERT_EQ(tessel::pow(Real{10}, static_cast<Real>(n)), power);
    ASSERT_EQ(tessel::log10(power), n);
    power *= 10;
  }
}

TEST(FunctionsOnHost, ExactCasesAreExact) {
  expect_exact_cases<float>();
  expect_exact_cases<double>();
}

TESSEL_SUITE(Functions);

template <class Exec, class Real>
testing::AssertionResult functions_equal_serials(const Exec& exec, const SpecialPoints<Real>& points) {
  return same_bits(every_function_on(exec, points), every_function_on(Kokkos::Serial(), points), Nans::all_equal);
}

TYPED_TEST(Functions, EqualSerials) {
  EXPECT_TRUE(functions_equal_serials(this->exec(), edge_points<float>()));
  EXPECT_TRUE(functions_equal_serials(this->exec(), edge_points<double>()));
  EXPECT_TRUE(functions_equal_serials(this->exec(), drawn_points<float>()));
  EXPECT_TRUE(functions_equal_serials(this->exec(), drawn_points<double>()));
}

}  // namespace
}  // namespace tessel::test
