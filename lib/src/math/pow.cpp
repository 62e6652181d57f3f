// The powers of detail/math/compiled.hpp. The compiler makes vectors of the steps for ordinary arguments.
#define TESSEL_VECTORISES_PRODUCTS  // no complex ones are here, which GCC 12 would fuse
#include <limits>
#include <tessel/detail/math/pow.hpp>

#ifdef TESSEL_HAS_VECTOR_VARIANTS

#include "math/variants.hpp"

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
struct Pow {
  static constexpr bool takes_two = true;
  static Real singly(Real x, Real y) { return portable_pow(x, y); }

  template <class Reals>
  static bool in_lanes(Reals& x, const Reals& y) {
    constexpr int lanes = sizeof(Reals) / sizeof(Real);
    Real bases[lanes];
    Real exponents[lanes];
    Real powers[lanes];
    __builtin_memcpy(bases, &x, sizeof x);
    __builtin_memcpy(exponents, &y, sizeof y);
    if (!take_powers<Real, lanes>(bases, exponents, powers)) {
      return false;
    }
    __builtin_memcpy(&x, powers, sizeof x);
    return true;
  }
};

}  // namespace

TESSEL_OF_FLOATS(tessel_powf, vv, Pow<float>)
TESSEL_OF_DOUBLES(tessel_pow, vv, Pow<double>)

}  // namespace tessel::detail::math

#endif
