// The vector variants of log, exp, pow and sincos, which a compiler calls in a user's loop, against the inline
// functions.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <tessel/math.hpp>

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

enum class Function { log, exp, pow, sincos };

template <class Real>
Real packed(float sin, float cos) {
  return detail::bit_cast<Real>(static_cast<detail::BitsOf<Real>>(
      std::uint64_t{detail::bit_cast<std::uint32_t>(cos)} << 32 | detail::bit_cast<std::uint32_t>(sin)));
}

template <class Real>
float angle_in(Real x) {
  return detail::bit_cast<float>(static_cast<std::uint32_t>(detail::bit_cast<detail::BitsOf<Real>>(x)));
}

template <class Real>
Real expected_of(Function function, Real x, Real y) {
  switch (function) {
    case Function::log:
      return detail::math::portable_log(x);
    case Function::exp:
      return detail::math::portable_exp(x);
    case Function::pow:
      return detail::math::portable_pow(x, y);
    default:
      const auto both = detail::math::portable_sincos(angle_in(x));
      return packed<Real>(both.sin, both.cos);
  }
}

template <class Real>
void check_variant(void (*in_place)(Real*, const Real*), int lanes, Function function) {
  std::vector<Real> given = mixed_arguments<Real>(function != Function::exp);
  if (function == Function::sincos) {
    const std::vector<float> angles = mixed_arguments<float>(false);
    std::transform(angles.begin(), angles.end(), given.begin(), [](float angle) { return packed<Real>(angle, 0); });
  }
  const std::vector<Real> exponents = exponents_for(given);
  std::vector<Real> found = given;
  for (std::size_t i = 0; i < found.size(); i += lanes) {
    in_place(&found[i], &exponents[i]);
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    ASSERT_EQ(detail::bit_cast<detail::BitsOf<Real>>(found[i]),
              detail::bit_cast<detail::BitsOf<Real>>(expected_of(function, given[i], exponents[i])))
        << given[i] << " and " << exponents[i] << " in " << lanes << " lanes";
  }
}

/// A loop as a user writes it, in which the compiler chooses the variant and how to pass its vectors.
template <Function F>
void apply_in_loop(double* __restrict x, const double* y) {
  for (int i = 0; i < 64; ++i) {
    if constexpr (F == Function::sincos) {
      const auto both = tessel::sincos(angle_in(x[i]));
      x[i] = packed<double>(both.sin, both.cos);
    } else {
      x[i] = F == Function::log ? tessel::log(x[i]) : F == Function::exp ? tessel::exp(x[i]) : tessel::pow(x[i], y[i]);
    }
  }
}

TEST(Variants, AreCalledRightlyByALoop) {
  check_variant<double>(apply_in_loop<Function::log>, 64, Function::log);
  check_variant<double>(apply_in_loop<Function::exp>, 64, Function::exp);
  check_variant<double>(apply_in_loop<Function::pow>, 64, Function::pow);
  check_variant<double>(apply_in_loop<Function::sincos>, 64, Function::sincos);
}

using FourFloats = float __attribute__((vector_size(16)));

// A variant that takes one vector ignores the register of the second. A fourfold one has an `unused` vector first.
// NOLINTBEGIN(bugprone-macro-parentheses): types and names
#define TESSEL_TEST_VARIANT(name, function, vectors, Real, letter, lanes, set, ...)                  \
  namespace name##_##letter {                                                                        \
    using Reals = Real __attribute__((vector_size(lanes * sizeof(Real))));                           \
    template <class... Unused>                                                                       \
    using Variant = Reals(Unused..., Reals, Reals);                                                  \
    __attribute__((target(set))) Variant<__VA_ARGS__> variant asm("_ZGV" #letter "N" #lanes #vectors \
                                                                  "_tessel_" #name);                 \
    template <class... Unused>                                                                       \
    __attribute__((target(set))) void in_place(Real* x, const Real* y) {                             \
      Reals first;                                                                                   \
      Reals second;                                                                                  \
      std::memcpy(&first, x, sizeof first);                                                          \
      std::memcpy(&second, y, sizeof second);                                                        \
      first = variant(Unused{}..., first, second);                                                   \
      std::memcpy(x, &first, sizeof first);                                                          \
    }                                                                                                \
  }                                                                                                  \
  TEST(Variants, name##_##letter) {                                                                  \
    if (!__builtin_cpu_supports(set)) {                                                              \
      GTEST_SKIP() << "the processor lacks " set;                                                    \
    }                                                                                                \
    check_variant<Real>(name##_##letter::in_place<__VA_ARGS__>, lanes, Function::function);          \
  }

#define TESSEL_TEST_VARIANTS(name, function, vectors, Real, narrow, wide, widest) \
  TESSEL_TEST_VARIANT(name, function, vectors, Real, b, narrow, "sse2", )         \
  TESSEL_TEST_VARIANT(name, function, vectors, Real, c, wide, "avx", )            \
  TESSEL_TEST_VARIANT(name, function, vectors, Real, d, wide, "avx2", )           \
  TESSEL_TEST_VARIANT(name, function, vectors, Real, e, widest, "avx512f", )

#define TESSEL_TEST_OF_DOUBLES(name, function, vectors)                                        \
  TESSEL_TEST_VARIANTS(name, function, vectors, double, 2, 4, 8)                               \
  TESSEL_TEST_VARIANT(name##_fourfold, function, v##vectors, double, c, 4, "avx", FourFloats)  \
  TESSEL_TEST_VARIANT(name##_fourfold, function, v##vectors, double, d, 4, "avx2", FourFloats) \
  TESSEL_TEST_VARIANT(name##_fourfold, function, v##vectors, double, e, 4, "avx512f", FourFloats)
// NOLINTEND(bugprone-macro-parentheses)

TESSEL_TEST_VARIANTS(logf, log, v, float, 4, 8, 16)
TESSEL_TEST_VARIANTS(expf, exp, v, float, 4, 8, 16)
TESSEL_TEST_VARIANTS(powf, pow, vv, float, 4, 8, 16)
TESSEL_TEST_OF_DOUBLES(log, log, v)
TESSEL_TEST_OF_DOUBLES(exp, exp, v)
TESSEL_TEST_OF_DOUBLES(pow, pow, vv)
TESSEL_TEST_OF_DOUBLES(sincosf, sincos, v)

}  // namespace tessel::test

#endif
