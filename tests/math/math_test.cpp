#include <cmath>
#include <limits>
#include <random>
#include <tessel/math.hpp>
#include <tessel/random.hpp>

#include "math/ulps.hpp"
#include "random/statistics.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

/// Any bits at all; the range in which exp is finite; and the neighbours of 1 and of multiples of pi / 2.
template <class Real>
std::vector<Real> hard_arguments() {
  using Bits = detail::BitsOf<Real>;
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> arguments{Limits::denorm_min(), Limits::min(), Limits::max(), static_cast<Real>(0.785)};
  // Of all floats and of all doubles, the nearest to a multiple of pi / 2.
  arguments.push_back(static_cast<Real>(sizeof(Real) == 4 ? 0x1p72 * 16367173 : 0x1p797 * 6381956970095103));
  std::mt19937_64 random(2);
  const auto beside = [&](double x) {
    return detail::bit_cast<Real>(static_cast<Bits>(detail::bit_cast<Bits>(static_cast<Real>(x)) + random() % 9 - 4));
  };
  for (int i = 1; i <= 20000; ++i) {
    const double unit = static_cast<double>(static_cast<std::int64_t>(random())) * 0x1p-63;
    arguments.insert(arguments.end(), {detail::bit_cast<Real>(static_cast<Bits>(random())), static_cast<Real>(unit * 4),
                                       static_cast<Real>(unit * (sizeof(Real) == 4 ? 105 : 750)),
                                       beside(1 + std::ldexp(unit, -i % 60)), beside(i * M_PI_2)});
  }
  return arguments;
}

/// log, exp, sin and cos of each argument.
template <class Exec, class Real>
std::vector<Real> functions_on(const Exec& exec, const std::vector<Real>& arguments) {
  const auto x = upload<Exec>(arguments);
  const auto y = app::uninitialized<Exec, Real>(4 * arguments.size());
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, x.size()), KOKKOS_LAMBDA(int i) {
        const SinCos<Real> both = tessel::sincos(x(i));
        y(4 * i) = tessel::log(x(i));
        y(4 * i + 1) = tessel::exp(x(i));
        y(4 * i + 2) = both.sin;
        y(4 * i + 3) = both.cos;
      });
  return download(y);
}

template <class Real>
void check_accuracy() {
  const std::vector<Real> arguments = hard_arguments<Real>();
  const std::vector<Real> found = functions_on(Kokkos::Serial(), arguments);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const long double x = arguments[i];
    const long double exact[] = {std::log(x), std::exp(x), std::sin(x), std::cos(x)};
    for (int f = 0; f < 4; ++f) {
      ASSERT_LT(ulps_apart(found[4 * i + f], exact[f]), ulp_bound<Real>)
          << "function " << f << " of " << std::hexfloat << x;
    }
  }
}

TEST(MathOnHost, ErrorsAreBelowOneUlp) {
  check_accuracy<float>();
  check_accuracy<double>();
}

/// Counts the floats from 1/2 to 8,192 whose quick reduction gives other bits than the full one.
template <class Exec>
std::int64_t differing_angles(const Exec& exec, std::int64_t step) {
  std::int64_t count = 0;
  Kokkos::parallel_reduce(
      "angles", Kokkos::RangePolicy<Exec>(exec, 0, (14 << 23) / step),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & differing) {
        using namespace detail;
        const auto x = bit_cast<float>(bit_cast<u32>(0.5F) + static_cast<u32>(i * step));
        const auto full = math::sincos_of(x <= 0.785F ? math::ReducedAngle<float>{0, x, 0} : math::reduced_angle(x));
        differing += bit_cast<u64>(tessel::sincos(x)) != bit_cast<u64>(full) ? 1 : 0;
      },
      count);
  return count;
}

/// Doubles from 1/4 to 2^32. Every other one is a few places from a multiple of pi / 4, or from 2^-k quarters past one.
KOKKOS_INLINE_FUNCTION double drawn_angle(std::int64_t i) {
  Random random(5, i);
  const double any = (1 + random.uniform<double>()) * detail::power_of_two<double>(static_cast<int>(i / 2 % 34) - 2);
  const double past = i % 4 == 1 ? 0 : detail::power_of_two<double>(-static_cast<int>(random.bits() % 40));
  const double edge = (static_cast<double>(static_cast<std::int64_t>(any) + 1) + past) * 0x1.921fb54442d18p-1;
  const std::uint64_t places = random.bits() >> (24 + random.bits() % 40);
  return i % 2 == 0 ? any : detail::bit_cast<double>(detail::bit_cast<std::uint64_t>(edge) + places - 2);
}

/// Counts those whose reduction by FMA is certain but differs from the full one; or, for `doubts`, the plain ones below
/// 2^12 for which it is not certain.
template <class Exec>
std::int64_t count_double_angles(const Exec& exec, std::int64_t n, bool doubts) {
  std::int64_t count = 0;
  Kokkos::parallel_reduce(
      "angles", Kokkos::RangePolicy<Exec>(exec, 0, n),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & found) {
        using namespace detail;
        const double x = drawn_angle(i);
        const auto full = x <= 0.785 ? math::ReducedAngle<double>{0, x, 0} : math::reduced_angle(x);
        math::ReducedAngle<double> quick{};
        if (!math::reduce_by_fma(x, quick)) {
          found += doubts && i % 2 == 0 && x < 0x1p12 ? 1 : 0;
        } else if ((quick.quarters - full.quarters) % 4 != 0 || quick.head != full.head || quick.tail != full.tail) {
          found += doubts ? 0 : 1;
        }
      },
      count);
  return count;
}

TESSEL_SUITE(StressMath);

TYPED_TEST(StressMath, AnAngleThatIsReducedByFmaHasTheBitsOfTheFullReduction) {
  EXPECT_EQ(count_double_angles(this->exec(), small_inputs<TypeParam>() ? 1 << 18 : 1 << 28, false), 0);
}

TYPED_TEST(StressMath, EveryModerateAngleHasTheBitsOfTheFullReduction) {
  EXPECT_EQ(differing_angles(this->exec(), small_inputs<TypeParam>() ? 1001 : 1), 0);
}

TESSEL_SUITE(Math);

TYPED_TEST(Math, HasTheSameBitsEverywhere) {
  EXPECT_EQ(digest(functions_on(this->exec(), hard_arguments<float>())), 10048085985675685955U);
  EXPECT_EQ(digest(functions_on(this->exec(), hard_arguments<double>())), 7269427990157272664U);
}

template <class Real, class Exec>
testing::AssertionResult special_values_hold(const Exec& exec) {
  constexpr Real inf = std::numeric_limits<Real>::infinity();
  constexpr Real nan = std::numeric_limits<Real>::quiet_NaN();
  constexpr Real minus_zero = -Real{0};
  return same_bits(functions_on(exec, std::vector<Real>{0, minus_zero, inf, -inf, nan}),
                   {-inf, 1, 0, 1, -inf, 1, minus_zero, 1, inf, inf, nan, nan, nan, 0, nan, nan, nan, nan, nan, nan},
                   Nans::all_equal);
}

TYPED_TEST(Math, ModerateAnglesHaveTheBitsOfTheFullReduction) {
  EXPECT_EQ(differing_angles(this->exec(), small_inputs<TypeParam>() ? 10007 : 101), 0);
}

TYPED_TEST(Math, MostDoublesAreReducedByFmaToTheBitsOfTheFullReduction) {
  const std::int64_t n = small_inputs<TypeParam>() ? 20000 : 2000000;
  EXPECT_EQ(count_double_angles(this->exec(), n, false), 0);
  EXPECT_LT(count_double_angles(this->exec(), n, true), n / 2000);
}

TYPED_TEST(Math, SpecialValues) {
  EXPECT_TRUE(special_values_hold<float>(this->exec()));
  EXPECT_TRUE(special_values_hold<double>(this->exec()));
  EXPECT_EQ(functions_on(this->exec(), std::vector{1.0})[0], 0);
}

}  // namespace
}  // namespace tessel::test
