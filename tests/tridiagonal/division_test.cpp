// The division that a GPU's eliminations use, against the IEEE one.
#include <tessel/detail/tridiagonal/front.hpp>

#include "support/expect.hpp"
#include "tridiagonal/systems.hpp"

namespace tessel::test::gtsv {
namespace {

template <class T, class Exec>
struct DividePairs {
  Kokkos::View<T*, typename Exec::memory_space> pairs;
  Kokkos::View<int*, typename Exec::memory_space> certain;

  /// A pair becomes the quick quotient, and that which an elimination would get.
  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    const T a = pairs(2 * i);
    const T b = pairs(2 * i + 1);
    bool is_certain = true;
    pairs(2 * i) = detail::QuickDivisor<T>(b).divide(a, is_certain);
    pairs(2 * i + 1) = detail::tridiagonal::over_pivot<false>(a, b);
    certain(i) = is_certain ? 1 : 0;
  }
};

template <class T>
bool is_same_number(const T& a, const T& b) {
  if constexpr (detail::is_real<T>) {
    return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
  } else {
    return is_same_number(a.real(), b.real()) && is_same_number(a.imag(), b.imag());
  }
}

/// Returns the share of the quick quotients that are certain.
template <class T, class Exec>
double check_quotients(const Exec& exec, const std::vector<T>& pairs) {
  const int count = static_cast<int>(pairs.size() / 2);
  const DividePairs<T, Exec> divide{upload<Exec>(pairs), upload<Exec>(std::vector<int>(count))};
  Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(exec, 0, count), divide);
  exec.fence();
  const std::vector<T> got = download(divide.pairs);
  const std::vector<int> certain = download(divide.certain);
  int wrong = 0;
  for (int i = 0; i < count; ++i) {
    const T expected = detail::quotient(pairs[2 * i], pairs[2 * i + 1]);
    const bool right =
        is_same_number(got[2 * i + 1], expected) && (certain[i] == 0 || is_same_number(got[2 * i], expected));
    if (!right && wrong++ == 0) {
      ADD_FAILURE() << std::hexfloat << standard(pairs[2 * i]) << " / " << standard(pairs[2 * i + 1]);
    }
  }
  return static_cast<double>(std::count(certain.begin(), certain.end(), 1)) / count;
}

/// Of either sign: zeros, infinities, NaN, and numbers of every exponent, half of them near the ends of the range.
template <class Real>
Real any_number(Random& random) {
  using Limits = std::numeric_limits<Real>;
  constexpr int least = Limits::min_exponent - Limits::digits;
  const Real special[] = {
      0, 1, Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  const Real fractions[] = {1, 2 - Limits::epsilon(), 1 + random.uniform<Real>(), 1 + random.uniform<Real>()};
  const auto near = static_cast<int>(random.below(2 * Limits::digits + 8));
  const auto any = static_cast<int>(random.below(Limits::max_exponent - least));
  const int exponents[] = {least + near, Limits::max_exponent - 1 - near / 8, least + any, near - Limits::digits};
  const Real magnitude = random.below(6) == 0 ? special[random.below(std::size(special))]
                                              : std::ldexp(fractions[random.below(4)], exponents[random.below(4)]);
  return random.below(2) == 0 ? magnitude : -magnitude;
}

/// Pairs of integers whose quotients are as near as can be to the middle between two numbers: m b = 2^k a +- 1.
template <class Real>
std::vector<Real> nearly_ties(int count) {
  constexpr int digits = std::numeric_limits<Real>::digits;
  constexpr std::uint64_t top = std::uint64_t{1} << digits;
  Random random(3, 0);
  std::vector<Real> pairs;
  for (int i = 0; i < count; ++i) {
    const std::uint64_t b = static_cast<std::uint64_t>(random.uniform<double>() * top) | top / 2 | 1;
    std::uint64_t inverse = b;
    for (int step = 0; step < 5; ++step) {
      inverse *= 2 - b * inverse;
    }
    const std::uint64_t m = inverse % (2 * top) > top ? inverse % (2 * top) : (0 - inverse) % (2 * top);
    const auto divisor = static_cast<Real>(b);
    pairs.insert(pairs.end(), {std::fma(divisor, static_cast<Real>(m - 1), divisor), divisor});
  }
  return pairs;
}

template <class T, class Exec>
void check_division(const Exec& exec) {
  using Real = RealOf<T>;
  const int count = detail::is_gpu<Exec> && !small_inputs<Exec>() ? 1 << 20 : 1 << 15;
  Random random(1, 2);
  const auto drawn = [&](const auto& draw) {
    std::vector<T> pairs(2 * count);
    std::generate_n(reinterpret_cast<Real*>(pairs.data()), pairs.size() * (detail::is_real<T> ? 1 : 2), draw);
    return pairs;
  };
  EXPECT_GT(check_quotients(exec, drawn([&] { return random.uniform<Real>() - Real{0.5}; })), 0.999);
  EXPECT_GT(check_quotients(exec, drawn([&] { return any_number<Real>(random); })), 0.01);
  if constexpr (detail::is_real<T>) {
    EXPECT_LT(check_quotients(exec, nearly_ties<T>(count)), 0.5);
    EXPECT_EQ(check_quotients<T>(exec, {0, 3, -T{0}, 3, 0, -3, -T{0}, -3}), 1);
  }
}

TESSEL_SUITE(TridiagonalDivision);

TYPED_TEST(TridiagonalDivision, AQuickQuotientThatIsCertainHasTheBits) {
  check_division<double>(this->exec());
  check_division<float>(this->exec());
  check_division<Complex>(this->exec());
  check_division<Kokkos::complex<float>>(this->exec());
}

}  // namespace
}  // namespace tessel::test::gtsv
