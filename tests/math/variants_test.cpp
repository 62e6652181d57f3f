// The vector variants of log, exp and pow, which a compiler calls in a user's loop, against the inline functions.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <tessel/detail/math/pow.hpp>

#if defined(TESSEL_HAS_VECTOR_VARIANTS) && !TESSEL_GPU_COMPILER

namespace tessel::test {

/// Runs of ordinary arguments, with now and then one of any bits, or one beside the end of the ordinary range.
template <class Real>
std::vector<Real> mixed_arguments(bool positive) {
  using Bits = detail::BitsOf<Real>;
  using Limits = std::numeric_limits<Real>;
  constexpr Real limit = detail::math::normal_exp_limit<Real>;
  const std::array ends{limit, -limit, Limits::min(), Limits::infinity(), -Limits::infinity(), -Real{0}, Real{0}};
  std::mt19937_64 random(3);
  std::vector<Real> all(1 << 16);
  for (Real& x : all) {
    const auto unit = static_cast<Real>(static_cast<double>(static_cast<std::int64_t>(random())) * 0x1p-63);
    const Real spread = std::ldexp(unit * limit, -static_cast<int>(random() % 12));
    const auto odd = static_cast<Bits>(
        random() % 2 == 0 ? random() : detail::bit_cast<Bits>(ends[random() % ends.size()]) + random() % 3 - 1);
    x = random() % 40 == 0 ? detail::bit_cast<Real>(odd) : positive ? detail::math::portable_exp(spread) : spread;
  }
  return all;
}

/// Exponents that take some powers past either end of the range, or to just within it.
template <class Real>
std::vector<Real> exponents_for(const std::vector<Real>& bases) {
  std::vector<Real> all = mixed_arguments<Real>(false);
  std::rotate(all.begin(), all.begin() + 1001, all.end());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Real log = detail::math::portable_log(bases[i]);
    all[i] = i % 61 == 0 ? std::round(all[i]) : all[i] * Real{1.2} / (std::abs(log) > 0 ? log : 1);
  }
  return all;
}

enum class Function { log, exp, pow };

template <class Real>
void check_variant(void (*in_place)(Real*, const Real*), int lanes, Function function) {
  const std::vector<Real> given = mixed_arguments<Real>(function != Function::exp);
  const std::vector<Real> exponents = exponents_for(given);
  std::vector<Real> found = given;
  for (std::size_t i = 0; i < found.size(); i += lanes) {
    in_place(&found[i], &exponents[i]);
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Real expected = function == Function::log   ? detail::math::portable_log(given[i])
                          : function == Function::exp ? detail::math::portable_exp(given[i])
                                                      : detail::math::portable_pow(given[i], exponents[i]);
    ASSERT_EQ(detail::bit_cast<detail::BitsOf<Real>>(found[i]), detail::bit_cast<detail::BitsOf<Real>>(expected))
        << given[i] << " and " << exponents[i] << " in " << lanes << " lanes";
  }
}

// A variant that takes one vector ignores the register of the second.
// NOLINTBEGIN(bugprone-macro-parentheses): types and names
#define TESSEL_TEST_VARIANT(name, function, vectors, Real, letter, lanes, set)                                         \
  namespace name##_##letter {                                                                                          \
    using Reals = Real __attribute__((vector_size(lanes * sizeof(Real))));                                             \
    __attribute__((target(set))) Reals variant(Reals, Reals) asm("_ZGV" #letter "N" #lanes #vectors "_tessel_" #name); \
    __attribute__((target(set))) void in_place(Real* x, const Real* y) {                                               \
      Reals first;                                                                                                     \
      Reals second;                                                                                                    \
      std::memcpy(&first, x, sizeof first);                                                                            \
      std::memcpy(&second, y, sizeof second);                                                                          \
      first = variant(first, second);                                                                                  \
      std::memcpy(x, &first, sizeof first);                                                                            \
    }                                                                                                                  \
  }                                                                                                                    \
  TEST(Variants, name##_##letter) {                                                                                    \
    if (!__builtin_cpu_supports(set)) {                                                                                \
      GTEST_SKIP() << "the processor lacks " set;                                                                      \
    }                                                                                                                  \
    check_variant<Real>(name##_##letter::in_place, lanes, Function::function);                                         \
  }

#define TESSEL_TEST_VARIANTS(name, function, vectors, Real, narrow, wide, widest) \
  TESSEL_TEST_VARIANT(name, function, vectors, Real, b, narrow, "sse2")           \
  TESSEL_TEST_VARIANT(name, function, vectors, Real, c, wide, "avx")              \
  TESSEL_TEST_VARIANT(name, function, vectors, Real, d, wide, "avx2")             \
  TESSEL_TEST_VARIANT(name, function, vectors, Real, e, widest, "avx512f")
// NOLINTEND(bugprone-macro-parentheses)

TESSEL_TEST_VARIANTS(logf, log, v, float, 4, 8, 16)
TESSEL_TEST_VARIANTS(log, log, v, double, 2, 4, 8)
TESSEL_TEST_VARIANTS(expf, exp, v, float, 4, 8, 16)
TESSEL_TEST_VARIANTS(exp, exp, v, double, 2, 4, 8)
TESSEL_TEST_VARIANTS(powf, pow, vv, float, 4, 8, 16)
TESSEL_TEST_VARIANTS(pow, pow, vv, double, 2, 4, 8)

}  // namespace tessel::test

#endif
