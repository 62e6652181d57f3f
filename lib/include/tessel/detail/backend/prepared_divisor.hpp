// Division whose slow part is done before the dividend is known. For the numbers that suit it, it has the bits of
// quotient().
//
// The product with the correctly rounded reciprocal, corrected once by the remainder, is within an ulp. Corrected
// again, it is the correctly rounded quotient (Markstein, 1990). Numbers so large or small that a term could overflow
// or underflow do not suit it.
#pragma once

#include <tessel/detail/backend/scalars.hpp>

namespace tessel::detail {

template <class T, bool = is_real<T>>
class PreparedDivisor {
 public:
  PreparedDivisor() = default;
  TESSEL_FUNCTION explicit PreparedDivisor(T divisor)
      : divisor_(divisor), reciprocal_(rounded_quotient(T{1}, divisor)) {}

  TESSEL_FUNCTION T divisor() const { return divisor_; }

  /// Whether by_reciprocal is right.
  TESSEL_FUNCTION bool suits(T dividend) const {
    return is_moderate(divisor_) && (is_moderate(dividend) || is_zero(dividend));
  }

  /// The corrections are made with the divisor's magnitude, which keeps the sign of a zero.
  TESSEL_FUNCTION T by_reciprocal(T dividend) const {
    TESSEL_STRICT_MATH
    const bool negative = has_minus_sign(divisor_);
    const auto corrected = [&](T estimate) {
      const T excess = fused(negated_if(negative, divisor_), estimate, negated_if(!negative, dividend));
      return fused(negated_if(!negative, reciprocal_), excess, estimate);
    };
    return corrected(corrected(rounded_product(dividend, reciprocal_)));
  }

 private:
  /// Whether the exponent is in the middle half of its range, but for a few at each end.
  TESSEL_FUNCTION static bool is_moderate(T x) {
    constexpr u32 one = sizeof(T) == 4 ? 0x3f800000 : 0x3ff00000;
    constexpr u32 reach = sizeof(T) == 4 ? 60 << 23 : 500 << 20;
    return static_cast<u32>(magnitude_bits(x) >> (8 * sizeof(T) - 32)) - (one - reach) < 2 * reach;
  }

  T divisor_ = 1;
  T reciprocal_ = 1;
};

/// Smith's rule, whose two last divisions share their reciprocal. Terms that suit it need no rescaling, or are zeros.
template <class T>
class PreparedDivisor<T, false> {
  using Real = RealOf<T>;

 public:
  PreparedDivisor() = default;
  TESSEL_FUNCTION explicit PreparedDivisor(const T& divisor)
      : divisor_(divisor),
        ratio_(rounded_quotient(flat() ? divisor.imag() : divisor.real(), flat() ? divisor.real() : divisor.imag())),
        shared_(SmithTerms<Real>::of(T{}, divisor, flat(), ratio_).divisor) {}

  TESSEL_FUNCTION T divisor() const { return divisor_; }
  TESSEL_FUNCTION bool suits(const T& dividend) const {
    return shared_.suits(terms(dividend).re) && shared_.suits(terms(dividend).im);
  }
  TESSEL_FUNCTION T by_reciprocal(const T& dividend) const {
    return T(shared_.by_reciprocal(terms(dividend).re), shared_.by_reciprocal(terms(dividend).im));
  }

 private:
  TESSEL_FUNCTION SmithTerms<Real> terms(const T& dividend) const {
    return SmithTerms<Real>::of(dividend, T{}, flat(), ratio_);
  }
  TESSEL_FUNCTION bool flat() const { return magnitude_bits(divisor_.real()) >= magnitude_bits(divisor_.imag()); }

  T divisor_ = 1;
  Real ratio_ = 0;
  PreparedDivisor<Real> shared_;
};

}  // namespace tessel::detail
