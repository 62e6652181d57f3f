// Function and loop annotations. They do not come from Kokkos, so that the definitions of results (key order, bin
// rule, arithmetic) can be compiled into lib/src without it.
#pragma once

#if defined(__CUDACC__) || defined(__HIPCC__)
#define TESSEL_FUNCTION __attribute__((host)) __attribute__((device)) inline __attribute__((always_inline))
#else
#define TESSEL_FUNCTION inline
#endif

// Goes before a template that may be given code for the host alone, and then runs only there.
#ifdef __NVCC__
#define TESSEL_MAY_CALL_HOST _Pragma("nv_exec_check_disable")
#else
#define TESSEL_MAY_CALL_HOST
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define TESSEL_DEVICE_PASS 1
#define TESSEL_PRAGMA(text) _Pragma(#text)
// An array stays in registers only if every loop over it is unrolled.
#define TESSEL_UNROLL TESSEL_PRAGMA(unroll)
#define TESSEL_UNROLL_BY(factor) TESSEL_PRAGMA(unroll factor)
#else
#define TESSEL_DEVICE_PASS 0
#define TESSEL_UNROLL
#define TESSEL_UNROLL_BY(factor)
#endif

namespace tessel::detail {

/// Whether a loop of lane collectives that has a `break` can still be unrolled.
#ifdef __HIP_DEVICE_COMPILE__
inline constexpr bool unrolls_despite_break = false;
#else
inline constexpr bool unrolls_despite_break = true;
#endif

}  // namespace tessel::detail
