// Function and loop annotations. They do not come from Kokkos, so that the definitions of results (key order, bin
// rule, arithmetic) can be compiled into lib/src without it.
#pragma once

#if defined(__CUDACC__) || defined(__HIPCC__)
#define TESSEL_GPU_COMPILER 1
#define TESSEL_FUNCTION __attribute__((host)) __attribute__((device)) inline __attribute__((always_inline))
// For a rare or long path, which would otherwise be copied into every unrolled step.
#define TESSEL_OUTLINED __attribute__((host)) __attribute__((device)) inline __attribute__((noinline))
#else
#define TESSEL_GPU_COMPILER 0
#define TESSEL_FUNCTION inline
#define TESSEL_OUTLINED inline __attribute__((noinline))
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

// The device pass of an NVIDIA GPU, for code that pays there and only costs registers elsewhere.
#ifdef __CUDA_ARCH__
#define TESSEL_PTX_PASS 1
#else
#define TESSEL_PTX_PASS 0
#endif

// A loop over a few entries, in code that lib/src compiles too. GCC too must be told to unroll it, or it keeps them in
// memory, which takes a third longer. A user's own kernels are spared the time to compile that.
#if defined(TESSEL_HAS_STRICT_FLAGS) && defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define TESSEL_UNROLL_IN_LIB_TOO _Pragma("GCC unroll 10")
#else
#define TESSEL_UNROLL_IN_LIB_TOO TESSEL_UNROLL
#endif

// SYCL's device pass compiles the plain C++ of the host's, but cannot call into a library.
#if TESSEL_DEVICE_PASS || defined(__SYCL_DEVICE_ONLY__)
#define TESSEL_HOST_PASS 0
#else
#define TESSEL_HOST_PASS 1
#endif

// Opens a function in which Clang and icpx must keep a zero's sign, and an fma whole, whatever the flags. The second
// setting is for the targets that ignore the first.
#if defined(__clang__) && !defined(__CUDA_ARCH__)
#define TESSEL_STRICT_MATH                                                                   \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wignored-pragmas\"") \
      _Pragma("float_control(precise, on)") _Pragma("clang diagnostic pop") _Pragma("clang fp reassociate(off)")
#else
#define TESSEL_STRICT_MATH
#endif

// Whether the flags may let the compiler reorder arithmetic. icpx does so by default, and neither it nor Clang has a
// macro for each such flag, so only Tessel's own library can tell them that it does not.
#if defined(__FAST_MATH__) || (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0) || \
    (defined(__clang__) && !TESSEL_DEVICE_PASS && !defined(TESSEL_HAS_STRICT_FLAGS))
#define TESSEL_LOOSE_MATH 1
#else
#define TESSEL_LOOSE_MATH 0
#endif

// The constraint of an assembly statement that reads and writes a float or double. nvcc needs no such statement, and
// SYCL has none.
#if defined(__HIP_DEVICE_COMPILE__)
#define TESSEL_FLOAT_REGISTER "+v"
#elif defined(__CUDA_ARCH__) || defined(__SYCL_DEVICE_ONLY__)
#elif defined(__x86_64__)
#define TESSEL_FLOAT_REGISTER "+x"
#elif defined(__aarch64__)
#define TESSEL_FLOAT_REGISTER "+w"
#else
#define TESSEL_FLOAT_REGISTER "+m"
#endif

namespace tessel::detail {

/// Whether a comparison with NaN may give either answer.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
inline constexpr bool assumes_finite_numbers = true;
#else
inline constexpr bool assumes_finite_numbers = false;
#endif

/// No access to memory is moved across this, whatever its type.
TESSEL_FUNCTION void compiler_barrier() {
#ifndef __SYCL_DEVICE_ONLY__
  asm volatile("" : : : "memory");
#endif
}

/// Hides where a value came from, at the cost of no instruction. A loop that has this is not vectorised.
template <class Real>
TESSEL_FUNCTION Real opaque(Real x) {
#if defined(__SYCL_DEVICE_ONLY__)
  const volatile Real stored = x;  // SPIR-V has no assembly
  return stored;
#else
#ifdef TESSEL_FLOAT_REGISTER
  asm("" : TESSEL_FLOAT_REGISTER(x));
#endif
  return x;
#endif
}

/// Whether a loop of lane collectives that has a `break` can still be unrolled.
#ifdef __HIP_DEVICE_COMPILE__
inline constexpr bool unrolls_despite_break = false;
#else
inline constexpr bool unrolls_despite_break = true;
#endif

}  // namespace tessel::detail
