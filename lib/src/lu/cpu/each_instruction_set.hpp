// Compiles the file TESSEL_KERNEL_TABLE once for each instruction set, in a namespace of that set's name within
// TESSEL_KERNEL_NAMESPACE. Kernels are written on the compiler's vector types, so a set gives only its registers, its
// fused steps, a load of 16 bytes from each of several places, and a load of the first few words of 4 bytes.
//
// It has no guard: each family of kernels includes it once.
#include <limits>
#include <utility>

#include "backend/target_region.hpp"
#include "lu/cpu/kernels.hpp"
#include "lu/cpu/tuning.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define TESSEL_INLINE inline __attribute__((always_inline))
// An array stays in registers only if all its indices are constants.
#define TESSEL_UNROLLED _Pragma("GCC unroll 16")

namespace TESSEL_KERNEL_NAMESPACE {  // NOLINT(modernize-concat-nested-namespaces): a macro hides that it is

namespace baseline {

constexpr int vector_bytes = 16;

#ifdef __aarch64__
constexpr int vector_registers = 32;
TESSEL_INLINE float32x4_t add_product(float32x4_t c, float32x4_t a, float32x4_t b) { return vfmaq_f32(c, a, b); }
TESSEL_INLINE float64x2_t add_product(float64x2_t c, float64x2_t a, float64x2_t b) { return vfmaq_f64(c, a, b); }
#else
constexpr int vector_registers = 16;
template <class V>
__attribute__((noinline)) V add_product(V c, V a, V b) {
  for (unsigned lane = 0; lane < sizeof(V) / sizeof(c[0]); ++lane) {
    c[lane] = fused(a[lane], b[lane], c[lane]);
  }
  return c;
}
#endif

template <class V>
TESSEL_INLINE V take_product(V c, V a, V b) {
  return add_product(c, -a, b);
}

template <class V>
TESSEL_INLINE V load_blocks(const float* const* blocks) {
  V all;
  __builtin_memcpy(&all, blocks[0], sizeof all);
  return all;
}

template <class V>
TESSEL_INLINE V load_words(const void* from, int words) {
  V all = {};
  __builtin_memcpy(&all, from, sizeof(float) * words);
  return all;
}

#include TESSEL_KERNEL_TABLE

}  // namespace baseline

#ifdef __x86_64__

TESSEL_BEGIN_TARGET("avx2,fma")
namespace avx2 {

constexpr int vector_bytes = 32;
constexpr int vector_registers = 16;

TESSEL_INLINE __m256 add_product(__m256 c, __m256 a, __m256 b) { return _mm256_fmadd_ps(a, b, c); }
TESSEL_INLINE __m256d add_product(__m256d c, __m256d a, __m256d b) { return _mm256_fmadd_pd(a, b, c); }
TESSEL_INLINE __m256 take_product(__m256 c, __m256 a, __m256 b) { return _mm256_fnmadd_ps(a, b, c); }
TESSEL_INLINE __m256d take_product(__m256d c, __m256d a, __m256d b) { return _mm256_fnmadd_pd(a, b, c); }

template <class V>
TESSEL_INLINE V load_blocks(const float* const* blocks) {
  return reinterpret_cast<V>(
      _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(blocks[0])), _mm_loadu_ps(blocks[1]), 1));
}

template <class V>
TESSEL_INLINE V load_words(const void* from, int words) {
  const __m256i wanted = _mm256_cmpgt_epi32(_mm256_set1_epi32(words), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  return reinterpret_cast<V>(_mm256_maskload_ps(static_cast<const float*>(from), wanted));
}

#include TESSEL_KERNEL_TABLE  // NOLINT(readability-duplicate-include)

}  // namespace avx2
TESSEL_END_TARGET

TESSEL_BEGIN_TARGET("avx2,fma,avx512f,avx512dq,avx512vl")
namespace avx512 {

constexpr int vector_bytes = 64;
constexpr int vector_registers = 32;

TESSEL_INLINE __m512 add_product(__m512 c, __m512 a, __m512 b) { return _mm512_fmadd_ps(a, b, c); }
TESSEL_INLINE __m512d add_product(__m512d c, __m512d a, __m512d b) { return _mm512_fmadd_pd(a, b, c); }
TESSEL_INLINE __m512 take_product(__m512 c, __m512 a, __m512 b) { return _mm512_fnmadd_ps(a, b, c); }
TESSEL_INLINE __m512d take_product(__m512d c, __m512d a, __m512d b) { return _mm512_fnmadd_pd(a, b, c); }

template <class V>
TESSEL_INLINE V load_blocks(const float* const* blocks) {
  __m512 all = _mm512_castps128_ps512(_mm_loadu_ps(blocks[0]));
  all = _mm512_insertf32x4(all, _mm_loadu_ps(blocks[1]), 1);
  all = _mm512_insertf32x4(all, _mm_loadu_ps(blocks[2]), 2);
  return reinterpret_cast<V>(_mm512_insertf32x4(all, _mm_loadu_ps(blocks[3]), 3));
}

template <class V>
TESSEL_INLINE V load_words(const void* from, int words) {
  return reinterpret_cast<V>(_mm512_maskz_loadu_ps(static_cast<__mmask16>((1U << words) - 1), from));
}

#include TESSEL_KERNEL_TABLE  // NOLINT(readability-duplicate-include)

}  // namespace avx512
TESSEL_END_TARGET

#endif

/// That of the best set that this processor runs.
template <class T>
const auto& best_table() {
#ifdef __x86_64__
  if (cpu_vector_bytes() == 64) {
    return avx512::table<T>;
  }
  if (cpu_vector_bytes() == 32) {
    return avx2::table<T>;
  }
#endif
  return baseline::table<T>;
}

}  // namespace TESSEL_KERNEL_NAMESPACE

#undef TESSEL_INLINE
#undef TESSEL_UNROLLED
#undef TESSEL_KERNEL_NAMESPACE
#undef TESSEL_KERNEL_TABLE
