// Division with no branch, and with most of the work done before the dividend is known. Away from the ends of the range
// it nearly always gives the bits of quotient(), and a rounding test tells when it is certain to have.
#pragma once

#include <tessel/detail/backend/moderate_steps.hpp>
#include <tessel/detail/backend/scalars.hpp>

namespace tessel::detail {

/// Orders finite numbers of moderate size as pivot_magnitude does.
template <class T>
TESSEL_FUNCTION RealOf<T> quick_magnitude(const T& x) {
  if constexpr (is_real<T>) {
    return std::fabs(x);
  } else {
    return rounded_sum(std::fabs(x.real()), std::fabs(x.imag()));
  }
}

/// Multiplies by the reciprocal, and corrects that once by the remainder (Markstein, 1990).
template <class T, bool = is_real<T>>
class QuickDivisor {
 public:
  QuickDivisor() = default;
  TESSEL_FUNCTION explicit QuickDivisor(T divisor) : divisor_(divisor) {
    const T rough = rough_reciprocal(divisor);
    const T error = fused(-divisor, rough, T{1});
    reciprocal_ = fused(rough, sizeof(T) == 4 ? error : fused(error, error, error), rough);
  }

  /// The correction is made with magnitudes, which keeps the sign of a quotient that is zero.
  TESSEL_FUNCTION T divide(T dividend) const {
    const T first = rounded_product(dividend, reciprocal_);
    return fused(-std::fabs(reciprocal_), excess(first, dividend), first);
  }

  /// Clears `certain` unless the result is the correctly rounded one. It is if one more correction, made a little too
  /// large, would not change it (Ziv, 1991); provided that neither the reciprocal nor the remainder has underflowed.
  TESSEL_FUNCTION T divide(T dividend, bool& certain) const {
    constexpr int top = RealFormat<T>::bias;
    const T result = divide(dividend);
    const T ample = rounded_product(std::fabs(reciprocal_), T{1 + 0x1p-20});
    const bool settled = fused(-ample, excess(result, dividend), result) == result;
    const bool has_remainder = has_exponent(dividend, RealFormat<T>::fraction_bits + 4 - top, top);
    const bool in_range = all_hold(has_exponent(divisor_, 4 - top, top - 4), has_exponent(result, -top, top),
                                   !all_hold(!has_remainder, !is_zero(dividend)));
    certain = all_hold(certain, settled, in_range);
    return result;
  }

  /// divide() by a divisor that is used once. Two steps fewer depend on each other, and it is right as nearly always.
  TESSEL_FUNCTION static T predicted_quotient(T dividend, T divisor) {
    QuickDivisor quick;
    quick.divisor_ = divisor;
    T reciprocal = rough_reciprocal(divisor);
    T first = rounded_product(dividend, reciprocal);
    if constexpr (sizeof(T) == 8) {
      const T refinement = fused(-divisor, reciprocal, T{2});
      first = rounded_product(first, refinement);
      reciprocal = rounded_product(reciprocal, refinement);
    }
    return fused(-std::fabs(reciprocal), quick.excess(first, dividend), first);
  }

 private:
  TESSEL_FUNCTION T excess(T estimate, T dividend) const {
    return fused(std::fabs(divisor_), estimate, negated_if(!has_minus_sign(divisor_), dividend));
  }

  /// Zero and the subnormal numbers have minus the bias.
  TESSEL_FUNCTION static bool has_exponent(T x, int least, int most) {
    constexpr int shift = RealFormat<T>::fraction_bits % 32;
    const auto word = static_cast<u32>(magnitude_bits(x) >> (8 * sizeof(T) - 32));
    return word - (static_cast<u32>(least + RealFormat<T>::bias) << shift) < static_cast<u32>(most + 1 - least)
                                                                                 << shift;
  }

  T divisor_ = 1;
  T reciprocal_ = 1;
};

/// Smith's rule, whose two last divisions share their reciprocal. Terms whose quotients are certain need no rescaling.
template <class T>
class QuickDivisor<T, false> {
  using Real = RealOf<T>;

 public:
  QuickDivisor() = default;
  TESSEL_FUNCTION explicit QuickDivisor(const T& divisor)
      : flat_(magnitude_bits(divisor.real()) >= magnitude_bits(divisor.imag())),
        ratio_(QuickDivisor<Real>(flat_ ? divisor.real() : divisor.imag())
                   .divide(flat_ ? divisor.imag() : divisor.real(), certain_)),
        shared_(SmithTerms<Real>::of(T{}, divisor, flat_, ratio_).divisor) {}

  TESSEL_FUNCTION T divide(const T& dividend) const {
    const auto terms = SmithTerms<Real>::of(dividend, T{}, flat_, ratio_);
    return T(shared_.divide(terms.re), shared_.divide(terms.im));
  }

  TESSEL_FUNCTION T divide(const T& dividend, bool& certain) const {
    const auto terms = SmithTerms<Real>::of(dividend, T{}, flat_, ratio_);
    certain = all_hold(certain, certain_);
    const Real re = shared_.divide(terms.re, certain);
    return T(re, shared_.divide(terms.im, certain));
  }

  TESSEL_FUNCTION static T predicted_quotient(const T& dividend, const T& divisor) {
    using Parts = QuickDivisor<Real>;
    const bool flat = magnitude_bits(divisor.real()) >= magnitude_bits(divisor.imag());
    const Real ratio =
        Parts::predicted_quotient(flat ? divisor.imag() : divisor.real(), flat ? divisor.real() : divisor.imag());
    const auto terms = SmithTerms<Real>::of(dividend, divisor, flat, ratio);
    return T(Parts::predicted_quotient(terms.re, terms.divisor), Parts::predicted_quotient(terms.im, terms.divisor));
  }

 private:
  bool certain_ = true;  // the ratio
  bool flat_ = true;
  Real ratio_ = 0;
  QuickDivisor<Real> shared_;
};

}  // namespace tessel::detail
