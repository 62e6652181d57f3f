// Defines a function of detail/math/compiled.hpp, and its variants under the names of x86-64's vector ABI.
//
// A `Function` has `singly(x, y)` for any arguments, and `in_lanes(x, y)`, which replaces a vector x by its results and
// returns true if all lanes are ordinary, or else does nothing. Unless it `takes_two`, it ignores the register of y.
// Vectors are passed on by reference, so that no function's convention depends on the instruction set.
#pragma once

#include <immintrin.h>

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::math {

template <class Real, int Lanes>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias
  typedef Real Type __attribute__((vector_size(Lanes * sizeof(Real))));
};
template <class Real, int Lanes>
using Vector = typename VectorOf<Real, Lanes>::Type;

template <class Function, class Real>
[[gnu::noinline]] void take_singly(void* x, const void* y, int lanes) {
  for (int lane = 0; lane < lanes; ++lane) {
    Real& own = static_cast<Real*>(x)[lane];
    own = Function::singly(own, Function::takes_two ? static_cast<const Real*>(y)[lane] : 0);
  }
}

template <class Function, class Real, class Reals>
void take_lanes(Reals& x, const Reals& y) {
  if (!Function::in_lanes(x, y)) {
    Reals results = x;  // so that only this path needs them in memory
    const Reals second = Function::takes_two ? y : Reals{};
    take_singly<Function, Real>(&results, &second, sizeof x / sizeof(Real));
    x = results;
  }
}

using float4 = Vector<float, 4>;
using float8 = Vector<float, 8>;
using float16 = Vector<float, 16>;
using double2 = Vector<double, 2>;
using double4 = Vector<double, 4>;
using double8 = Vector<double, 8>;

/// Four doubles, as a caller with only SSE2 has them.
struct Halves {
  double2 low;
  double2 high;
};

template <class Function>
[[gnu::noinline, gnu::flatten]] Halves take_halves_apart(double2 x0, double2 x1, double2 y0, double2 y1) {
  take_lanes<Function, double>(x0, y0);
  take_lanes<Function, double>(x1, y1);
  return {x0, x1};
}

template <class Function>
[[gnu::target("avx2"), gnu::flatten]] Halves take_halves_together(double2 x0, double2 x1, double2 y0, double2 y1) {
  double4 x = _mm256_set_m128d(x1, x0);
  take_lanes<Function, double>(x, double4(_mm256_set_m128d(y1, y0)));
  return {_mm256_castpd256_pd128(x), _mm256_extractf128_pd(x, 1)};
}

}  // namespace tessel::detail::math

// NOLINTBEGIN(bugprone-macro-parentheses): types and names
#define TESSEL_VARIANT(name, codes, letter, lanes, set, Result, ...)                  \
  __attribute__((target(set), flatten))                                               \
  Result name##_##letter(__VA_ARGS__) asm("_ZGV" #letter "N" #lanes codes "_" #name); \
  __attribute__((target(set))) Result name##_##letter(__VA_ARGS__)

/// The last arguments are any parameters that go before x.
#define TESSEL_WHOLE_VARIANT(name, codes, Function, Real, letter, lanes, set, ...)                         \
  TESSEL_VARIANT(name, codes, letter, lanes, set, Real##lanes, __VA_ARGS__ Real##lanes x, Real##lanes y) { \
    take_lanes<Function, Real>(x, y);                                                                      \
    return x;                                                                                              \
  }

#define TESSEL_SINGLY(name, codes, ...) TESSEL_SINGLY_##codes(name, __VA_ARGS__)
#define TESSEL_SINGLY_v(name, Function, Real, ...) \
  extern "C" [[gnu::flatten]] Real name(__VA_ARGS__ Real x) noexcept { return Function::singly(x, 0); }
#define TESSEL_SINGLY_vv(name, Function, Real, ...) \
  extern "C" [[gnu::flatten]] Real name(__VA_ARGS__ Real x, Real y) noexcept { return Function::singly(x, y); }

#define TESSEL_VARIANTS(name, codes, Function, Real, narrow, wide, widest) \
  TESSEL_WHOLE_VARIANT(name, codes, Function, Real, b, narrow, "sse2", )   \
  TESSEL_WHOLE_VARIANT(name, codes, Function, Real, c, wide, "avx", )      \
  TESSEL_WHOLE_VARIANT(name, codes, Function, Real, d, wide, "avx2", )     \
  TESSEL_WHOLE_VARIANT(name, codes, Function, Real, e, widest, "avx512f", )

#define TESSEL_FOURFOLD_VARIANTS(name, codes, Function)                                                       \
  TESSEL_VARIANT(name, codes, b, 4, "sse2", Halves, float4, double2 x0, double2 x1, double2 y0, double2 y1) { \
    return __builtin_cpu_supports("avx2") ? take_halves_together<Function>(x0, x1, y0, y1)                    \
                                          : take_halves_apart<Function>(x0, x1, y0, y1);                      \
  }                                                                                                           \
  TESSEL_WHOLE_VARIANT(name, codes, Function, double, c, 4, "avx", float4, )                                  \
  TESSEL_WHOLE_VARIANT(name, codes, Function, double, d, 4, "avx2", float4, )                                 \
  TESSEL_WHOLE_VARIANT(name, codes, Function, double, e, 4, "avx512f", float4, )

/// The `codes` are v for one argument, and vv for two.
#define TESSEL_OF_FLOATS(name, codes, Function) \
  TESSEL_SINGLY(name, codes, Function, float, ) \
  TESSEL_VARIANTS(name, #codes, Function, float, 4, 8, 16)
#define TESSEL_OF_DOUBLES(name, codes, Function)                   \
  TESSEL_SINGLY(name, codes, Function, double, )                   \
  TESSEL_VARIANTS(name, #codes, Function, double, 2, 4, 8)         \
  TESSEL_SINGLY(name##_fourfold, codes, Function, double, float, ) \
  TESSEL_FOURFOLD_VARIANTS(name##_fourfold, "v" #codes, Function)
// NOLINTEND(bugprone-macro-parentheses)
