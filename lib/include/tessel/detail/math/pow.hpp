// x^y as e^(y log x). Before its last rounding it is within a quarter of an ulp, so a power that a float or a double
// can hold is exact. Results depend on every step here for ever.
#pragma once

#include <tessel/detail/math/table_exp.hpp>
#include <tessel/detail/math/table_log.hpp>

namespace tessel::detail::math {

enum class Parity { fraction, odd, even };

/// Of the number whose magnitude has these bits, and is not zero. Infinity is even.
template <class Real>
TESSEL_FUNCTION Parity parity_of(BitsOf<Real> size) {
  using Format = RealFormat<Real>;
  const int places = Format::bias + Format::fraction_bits - static_cast<int>(size >> Format::fraction_bits);
  if (places < 0) {
    return Parity::even;
  }
  if (places > Format::fraction_bits || (size & ((BitsOf<Real>{1} << places) - 1)) != 0) {
    return Parity::fraction;
  }
  return ((size | Format::implied_bit) >> places & 1) != 0 ? Parity::odd : Parity::even;
}

/// y log x to base 2, for a float's power.
TESSEL_FUNCTION Double binary_exponent(const Scaled& x, Double y) { return y * LogArgument(x).binary_for_float(); }

/// y log x, for a double's. The head is exact.
TESSEL_FUNCTION Pair natural_exponent(const Scaled& x, Double y) {
  const Pair log = split(LogArgument(x).to_65_bits());
  const Pair factor = split(y);
  return {factor.head * log.head, factor.tail * log.head + y * log.tail};
}

/// The bits of x^y, for a positive x and a |y| from 2^-70 to 2^70.
template <class Real>
TESSEL_FUNCTION BitsOf<Real> ordinary_power(const Scaled& x, Double y) {
  if constexpr (sizeof(Real) == 4) {
    const Double exponent = binary_exponent(x, y);
    if (magnitude_bits(exponent.value) > bits_of<double>(160)) {
      return exponent.value < 0 ? 0 : FloatFormat<u32>::infinity;
    }
    return bit_cast<u32>(narrowed<float>(BinaryExpArgument(exponent).power()));
  } else {
    const Pair exponent = natural_exponent(x, y);
    if (magnitude_bits(exponent.head.value) > bits_of<double>(800)) {
      return exponent.head.value < 0 ? 0 : FloatFormat<u64>::infinity;
    }
    return bit_cast<u64>(narrowed<double>(ExpArgument(exponent.head).with_extra(exponent.tail)));
  }
}

/// The bits of |x|^y where it is 0, 1 or infinity for want of an ordinary x or y. Neither is NaN, and y is not zero.
template <class Real>
TESSEL_FUNCTION BitsOf<Real> limiting_power(BitsOf<Real> x_size, Real y) {
  const BitsOf<Real> one = bits_of<Real>(1);
  if (x_size == one || (is_positive_and_finite(x_size) && magnitude_bits(y) < one)) {
    return one;
  }
  return (x_size < one) == has_minus_sign(y) ? FloatFormat<BitsOf<Real>>::infinity : 0;
}

template <class Real>
TESSEL_FUNCTION Real portable_pow(Real x, Real y) {
  using Bits = BitsOf<Real>;
  Bits base = signed_bits(x);
  const Bits y_size = magnitude_bits(y);
  const bool y_is_ordinary = lies_between<Real>(y_size, 0x1p-70, 0x1p70);
  Bits sign = 0;
  if (!is_positive_and_finite(base) || !y_is_ordinary) {
    if (y_size == 0 || base == bits_of<Real>(1)) {
      return 1;
    }
    const bool negative = base >= FloatFormat<Bits>::sign;
    const Parity parity = parity_of<Real>(y_size);
    base = magnitude_bits(x);
    if (is_nan(x) || is_nan(y) || (negative && parity == Parity::fraction && is_positive_and_finite(base))) {
      return not_a_number<Real>();
    }
    sign = negative && parity == Parity::odd ? FloatFormat<Bits>::sign : 0;
    if (!is_positive_and_finite(base) || !y_is_ordinary) {
      return bit_cast<Real>(sign | limiting_power(base, y));
    }
  }
  return bit_cast<Real>(sign | ordinary_power<Real>(widened<Real>(base), y));
}

}  // namespace tessel::detail::math
