// portable_log, portable_exp and portable_pow for a user's loop. Their steps form one long chain, which only vectors
// make quicker. So where the compiler can call a function's vector variants, as it does libmvec's, they come from
// lib/src/math.
#pragma once

#include <tessel/detail/math/log_exp.hpp>
#include <tessel/detail/math/pow.hpp>

namespace tessel::detail::math {

#if defined(TESSEL_HAS_VECTOR_VARIANTS) && !TESSEL_GPU_COMPILER && __has_attribute(simd)

extern "C" {
__attribute__((const, simd("notinbranch"))) float tessel_logf(float) noexcept;
__attribute__((const, simd("notinbranch"))) double tessel_log(double) noexcept;
__attribute__((const, simd("notinbranch"))) float tessel_expf(float) noexcept;
__attribute__((const, simd("notinbranch"))) double tessel_exp(double) noexcept;
__attribute__((const, simd("notinbranch"))) float tessel_powf(float, float) noexcept;
__attribute__((const, simd("notinbranch"))) double tessel_pow(double, double) noexcept;
}

inline float log_for_loops(float x) { return tessel_logf(x); }
inline double log_for_loops(double x) { return tessel_log(x); }
inline float exp_for_loops(float x) { return tessel_expf(x); }
inline double exp_for_loops(double x) { return tessel_exp(x); }
inline float pow_for_loops(float x, float y) { return tessel_powf(x, y); }
inline double pow_for_loops(double x, double y) { return tessel_pow(x, y); }

#else

template <class Real>
TESSEL_FUNCTION Real log_for_loops(Real x) {
  return portable_log(x);
}

template <class Real>
TESSEL_FUNCTION Real exp_for_loops(Real x) {
  return portable_exp(x);
}

template <class Real>
TESSEL_FUNCTION Real pow_for_loops(Real x, Real y) {
  return portable_pow(x, y);
}

#endif

}  // namespace tessel::detail::math
