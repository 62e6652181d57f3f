// portable_log, portable_exp, portable_pow and a float's portable_sincos for a user's loop. Their steps form one long
// chain, which only vectors make quicker. So where the compiler can call a function's vector variants, as it does
// libmvec's, they come from lib/src/math.
#pragma once

#include <tessel/detail/math/log_exp.hpp>
#include <tessel/detail/math/pow.hpp>
#include <tessel/detail/math/sincos.hpp>

namespace tessel::detail::math {

#if defined(TESSEL_HAS_VECTOR_VARIANTS) && !TESSEL_GPU_COMPILER && __has_attribute(simd)

#define TESSEL_HAS_VARIANTS extern "C" __attribute__((const, simd("notinbranch")))

TESSEL_HAS_VARIANTS float tessel_logf(float) noexcept;
TESSEL_HAS_VARIANTS float tessel_expf(float) noexcept;
TESSEL_HAS_VARIANTS float tessel_powf(float, float) noexcept;

inline float log_for_loops(float x) { return tessel_logf(x); }
inline float exp_for_loops(float x) { return tessel_expf(x); }
inline float pow_for_loops(float x, float y) { return tessel_powf(x, y); }

#if defined(_OPENMP) && !defined(__AVX__)

// SSE2 holds two doubles, too few to hide that chain. These take four, which only OpenMP's pragma can say. GCC gives a
// loop the lanes of its narrowest type, so an unused float goes first. (GCC 15 crashes if that is declared uniform.)
extern "C" {
#pragma omp declare simd simdlen(4) notinbranch
__attribute__((const)) double tessel_log_fourfold(float, double) noexcept;
#pragma omp declare simd simdlen(4) notinbranch
__attribute__((const)) double tessel_exp_fourfold(float, double) noexcept;
#pragma omp declare simd simdlen(4) notinbranch
__attribute__((const)) double tessel_pow_fourfold(float, double, double) noexcept;
#pragma omp declare simd simdlen(4) notinbranch
__attribute__((const)) double tessel_sincosf_fourfold(float, double) noexcept;
}

inline double log_for_loops(double x) { return tessel_log_fourfold(0, x); }
inline double exp_for_loops(double x) { return tessel_exp_fourfold(0, x); }
inline double pow_for_loops(double x, double y) { return tessel_pow_fourfold(0, x, y); }
inline double packed_sincos(double x) { return tessel_sincosf_fourfold(0, x); }

#else

TESSEL_HAS_VARIANTS double tessel_log(double) noexcept;
TESSEL_HAS_VARIANTS double tessel_exp(double) noexcept;
TESSEL_HAS_VARIANTS double tessel_pow(double, double) noexcept;
TESSEL_HAS_VARIANTS double tessel_sincosf(double) noexcept;

inline double log_for_loops(double x) { return tessel_log(x); }
inline double exp_for_loops(double x) { return tessel_exp(x); }
inline double pow_for_loops(double x, double y) { return tessel_pow(x, y); }
inline double packed_sincos(double x) { return tessel_sincosf(x); }

#endif
#undef TESSEL_HAS_VARIANTS

/// A variant returns one number for each lane, so a double's bits carry the floats.
inline SineAndCosine<float> sincos_for_loops(float x) {
  const auto both = bit_cast<u64>(packed_sincos(bit_cast<double>(u64{bit_cast<u32>(x)})));
  return {bit_cast<float>(static_cast<u32>(both)), bit_cast<float>(static_cast<u32>(both >> 32))};
}
inline SineAndCosine<double> sincos_for_loops(double x) { return portable_sincos(x); }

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

template <class Real>
TESSEL_FUNCTION SineAndCosine<Real> sincos_for_loops(Real x) {
  return portable_sincos(x);
}

#endif

}  // namespace tessel::detail::math
