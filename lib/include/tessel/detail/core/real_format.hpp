// The fields of a float or a double, and numbers that are made from their bits.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

template <class Real>
struct RealFormat {
  static constexpr int fraction_bits = sizeof(Real) == 4 ? 23 : 52;
  static constexpr int bias = sizeof(Real) == 4 ? 127 : 1023;
  static constexpr BitsOf<Real> implied_bit = BitsOf<Real>{1} << fraction_bits;
};

/// For an exponent in the normal range.
template <class Real>
TESSEL_FUNCTION Real power_of_two(int exponent) {
  using Format = RealFormat<Real>;
  return bit_cast<Real>(static_cast<BitsOf<Real>>(exponent + Format::bias) << Format::fraction_bits);
}

/// -x if `negate`. It works on the bits, so that a zero's sign follows under any flags.
template <class Real>
TESSEL_FUNCTION Real negated_if(bool negate, Real x) {
  return bit_cast<Real>(bit_cast<BitsOf<Real>>(x) ^ (negate ? +FloatFormat<BitsOf<Real>>::sign : 0));
}

template <class Real>
TESSEL_FUNCTION Real infinite() {
  return bit_cast<Real>(BitsOf<Real>{FloatFormat<BitsOf<Real>>::infinity});
}

template <class Real>
TESSEL_FUNCTION Real not_a_number() {
  return bit_cast<Real>(FloatFormat<BitsOf<Real>>::infinity | RealFormat<Real>::implied_bit >> 1);
}

}  // namespace tessel::detail
