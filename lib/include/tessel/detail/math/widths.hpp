// Takes a float or a double to a normal double, and a result back. Subnormal numbers are read and made as integers,
// since the calling thread may flush them to zero.
#pragma once

#include <tessel/detail/math/log_exp.hpp>
#include <tessel/detail/math/pairs.hpp>

namespace tessel::detail::math {

/// For comparing magnitudes in a way that no flag changes.
template <class Real>
TESSEL_FUNCTION BitsOf<Real> bits_of(double constant) {
  return bit_cast<BitsOf<Real>>(static_cast<Real>(constant));
}

/// Whether `bits` are those of a number from `low` up to, but not including, `high`. Both are positive.
template <class Real>
TESSEL_FUNCTION bool lies_between(BitsOf<Real> bits, double low, double high) {
  return bits - bits_of<Real>(low) < bits_of<Real>(high) - bits_of<Real>(low);
}

/// Whether `bits` are those of a number above zero and below infinity.
template <class Bits>
TESSEL_FUNCTION bool is_positive_and_finite(Bits bits) {
  return bits - 1 < FloatFormat<Bits>::infinity - 1;
}

/// All of x's bits, which a compiler that assumes finite numbers knows nothing about.
template <class Real>
TESSEL_FUNCTION BitsOf<Real> signed_bits(Real x) {
  return bit_cast<BitsOf<Real>>(assumes_finite_numbers ? opaque(x) : x);
}

/// The normal number with these bits.
template <class Real>
TESSEL_FUNCTION Double as_double(BitsOf<Real> bits) {
  return static_cast<double>(bit_cast<Real>(bits));
}

/// value * 2^exponent.
struct Scaled {
  Double value;
  int exponent;
};

/// The positive, finite number with these bits. Its value is a normal double.
template <class Real>
TESSEL_FUNCTION Scaled widened(BitsOf<Real> bits) {
  using Format = RealFormat<Real>;
  if (bits < Format::implied_bit) {
    return {static_cast<double>(static_cast<i64>(bits)), 1 - Format::bias - Format::fraction_bits};
  }
  return {as_double<Real>(bits), 0};
}

/// The same number, with a value in [1, 2).
TESSEL_FUNCTION Scaled normalised(const Scaled& x) {
  using Format = RealFormat<double>;
  const u64 bits = bit_cast<u64>(x.value.value);
  return {bit_cast<double>((bits & (Format::implied_bit - 1)) | bit_cast<u64>(1.0)),
          x.exponent + static_cast<int>(bits >> Format::fraction_bits) - Format::bias};
}

/// The Real nearest to an x that is not negative.
template <class Real>
TESSEL_FUNCTION Real narrowed(Double x) {
  if constexpr (sizeof(Real) == 4) {
    if (x.value < 0x1p-126) {
      constexpr double shift = 0x1p-97;  // its last place is the least float
      return bit_cast<float>(static_cast<u32>(bit_cast<u64>((x + shift).value)));
    }
  }
  return static_cast<Real>(x.value);
}

/// The same, for a value near 1 and an exponent that Real's range may not hold.
template <class Real>
TESSEL_FUNCTION Real narrowed(const Scaled& x) {
  if (sizeof(Real) == 4 || (x.exponent > -1000 && x.exponent < 1000)) {
    return narrowed<Real>(x.value * power_of_two<double>(x.exponent));
  }
  return static_cast<Real>(times_power_of_two(x.value, x.exponent));
}

}  // namespace tessel::detail::math
