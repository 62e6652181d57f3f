// The vector variants of log and exp, which a compiler calls in a user's loop, against the inline functions.
#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <random>
#include <tessel/detail/math/log_exp.hpp>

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

template <class Real>
void check_variant(void (*in_place)(Real*), int lanes, bool is_log) {
  const std::vector<Real> given = mixed_arguments<Real>(is_log);
  std::vector<Real> found = given;
  for (std::size_t i = 0; i < found.size(); i += lanes) {
    in_place(&found[i]);
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Real expected = is_log ? detail::math::portable_log(given[i]) : detail::math::portable_exp(given[i]);
    ASSERT_EQ(detail::bit_cast<detail::BitsOf<Real>>(found[i]), detail::bit_cast<detail::BitsOf<Real>>(expected))
        << given[i] << " in " << lanes << " lanes";
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): types and names
#define TESSEL_TEST_VARIANT(name, is_log, Real, letter, lanes, set)                                                    \
  using name##_##letter##_vector = Real __attribute__((vector_size(lanes * sizeof(Real))));                            \
  __attribute__((target(set)))                                                                                         \
  name##_##letter##_vector name##_##letter(name##_##letter##_vector) asm("_ZGV" #letter "N" #lanes "v_tessel_" #name); \
  __attribute__((target(set))) void name##_##letter##_in_place(Real* x) {                                              \
    name##_##letter##_vector vector;                                                                                   \
    std::memcpy(&vector, x, sizeof vector);                                                                            \
    vector = name##_##letter(vector);                                                                                  \
    std::memcpy(x, &vector, sizeof vector);                                                                            \
  }                                                                                                                    \
  TEST(Variants, name##_##letter) {                                                                                    \
    if (!__builtin_cpu_supports(set)) {                                                                                \
      GTEST_SKIP() << "the processor lacks " set;                                                                      \
    }                                                                                                                  \
    check_variant<Real>(name##_##letter##_in_place, lanes, is_log);                                                    \
  }

#define TESSEL_TEST_VARIANTS(name, is_log, Real, narrow, wide, widest) \
  TESSEL_TEST_VARIANT(name, is_log, Real, b, narrow, "sse2")           \
  TESSEL_TEST_VARIANT(name, is_log, Real, c, wide, "avx")              \
  TESSEL_TEST_VARIANT(name, is_log, Real, d, wide, "avx2")             \
  TESSEL_TEST_VARIANT(name, is_log, Real, e, widest, "avx512f")
// NOLINTEND(bugprone-macro-parentheses)

TESSEL_TEST_VARIANTS(logf, true, float, 4, 8, 16)
TESSEL_TEST_VARIANTS(log, true, double, 2, 4, 8)
TESSEL_TEST_VARIANTS(expf, false, float, 4, 8, 16)
TESSEL_TEST_VARIANTS(exp, false, double, 2, 4, 8)

}  // namespace tessel::test

#endif
