// The powers of detail/math/compiled.hpp, and their variants under the names of x86-64's vector ABI. The compiler makes
// vectors of the steps for ordinary arguments. If a lane has others, all are taken one by one.
#define TESSEL_VECTORISES_PRODUCTS  // no complex ones are here, which GCC 12 would fuse
#include <limits>
#include <tessel/detail/math/pow.hpp>

#ifdef TESSEL_HAS_VECTOR_VARIANTS

namespace tessel::detail::math {
namespace {

/// Has its top bit set unless `bits` are those of a number from `low` up to `high`.
template <class Real>
BitsOf<Real> outside(BitsOf<Real> bits, double low, double high) {
  return (bits - bits_of<Real>(low)) | (bits_of<Real>(high) - bits);
}

/// Returns whether all lanes were ordinary, with a normal result.
template <class Real, int Lanes>
bool take_powers(const Real* __restrict x, const Real* __restrict y, Real* __restrict powers) {
  BitsOf<Real> odd = 0;
  u64 large = 0;
#pragma GCC unroll 1
  for (int lane = 0; lane < Lanes; ++lane) {
    odd |= outside<Real>(bit_cast<BitsOf<Real>>(x[lane]), std::numeric_limits<Real>::min(),
                         std::numeric_limits<Real>::max()) |
           outside<Real>(magnitude_bits(y[lane]), 0x1p-70, 0x1p69);
    const Scaled base{static_cast<double>(x[lane]), 0};
    if constexpr (sizeof(Real) == 4) {
      const Double exponent = binary_exponent(base, y[lane]);
      large |= bits_of<double>(125) - magnitude_bits(exponent.value);
      powers[lane] = static_cast<float>(BinaryExpArgument(exponent).power().value);
    } else {
      const Pair exponent = natural_exponent(base, y[lane]);
      large |= bits_of<double>(690) - magnitude_bits(exponent.head.value);
      const Scaled power = ExpArgument(exponent.head).with_extra(exponent.tail);
      powers[lane] = (power.value * power_of_two<double>(power.exponent)).value;
    }
  }
  return odd < FloatFormat<BitsOf<Real>>::sign && large < FloatFormat<u64>::sign;
}

template <class Real>
[[gnu::noinline]] void take_singly(const Real* x, const Real* y, Real* powers, int lanes) {
  for (int lane = 0; lane < lanes; ++lane) {
    powers[lane] = portable_pow(x[lane], y[lane]);
  }
}

/// Vectors are passed by reference, so that no function's convention depends on the instruction set.
template <class Real, class Reals>
void take_pow(Reals& x, const Reals& y) {
  constexpr int lanes = sizeof(Reals) / sizeof(Real);
  Real bases[lanes];
  Real exponents[lanes];
  Real powers[lanes];
  __builtin_memcpy(bases, &x, sizeof x);
  __builtin_memcpy(exponents, &y, sizeof y);
  if (!take_powers<Real, lanes>(bases, exponents, powers)) {
    take_singly(bases, exponents, powers, lanes);
  }
  __builtin_memcpy(&x, powers, sizeof x);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): types and names
#define TESSEL_VARIANT(name, Real, letter, lanes, sets)                                                                \
  namespace name##_##letter {                                                                                          \
    using Reals = Real __attribute__((vector_size(lanes * sizeof(Real))));                                             \
    __attribute__((target(sets), flatten)) Reals variant(Reals x, Reals y) asm("_ZGV" #letter "N" #lanes "vv_" #name); \
    __attribute__((target(sets))) Reals variant(Reals x, Reals y) {                                                    \
      take_pow<Real>(x, y);                                                                                            \
      return x;                                                                                                        \
    }                                                                                                                  \
  }

#define TESSEL_WITH_VARIANTS(name, Real, narrow, wide, widest)                                  \
  extern "C" [[gnu::flatten]] Real name(Real x, Real y) noexcept { return portable_pow(x, y); } \
  TESSEL_VARIANT(name, Real, b, narrow, "sse2")                                                 \
  TESSEL_VARIANT(name, Real, c, wide, "avx")                                                    \
  TESSEL_VARIANT(name, Real, d, wide, "avx2")                                                   \
  TESSEL_VARIANT(name, Real, e, widest, "avx512f")
// NOLINTEND(bugprone-macro-parentheses)

TESSEL_WITH_VARIANTS(tessel_powf, float, 4, 8, 16)
TESSEL_WITH_VARIANTS(tessel_pow, double, 2, 4, 8)

}  // namespace tessel::detail::math

#endif
