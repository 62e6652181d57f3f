// Division by a pivot that is prepared once. QuickDivisor predicts each quotient, and its remainder shows whether that
// is the rounded one. So the bits are those of quotient(), which on a GPU takes twice as long, and far longer for a
// dividend of zero.
#pragma once

#include <tessel/detail/backend/quick_divisor.hpp>

namespace tessel::detail {

/// A quotient is never `proved` if the divisor is zero or not finite.
template <class T>
struct Prediction {
  T value;
  bool proved;
};

template <class T, bool = is_real<T>>
class CheckedDivisor {
 public:
  TESSEL_FUNCTION explicit CheckedDivisor(T divisor) : divisor_(divisor), quick_(divisor) {}

  /// Rounding keeps order, so if the computed remainder is below the computed bound, the exact one is too.
  TESSEL_FUNCTION Prediction<T> divide(T dividend) const {
    const T q = quick_.divide(dividend);
    const T remainder = fused(-divisor_, q, dividend);
    const bool nearest = std::fabs(remainder) < rounded_product(half_gap(q), std::fabs(divisor_));
    return {q, !TESSEL_LOOSE_MATH && (nearest || (dividend == 0 && q == 0))};
  }

 private:
  /// No more than half the distance from x to either of its neighbours.
  TESSEL_FUNCTION static T half_gap(T x) {
    constexpr int low_bits = 8 * sizeof(T) - 32;
    constexpr int one = 1 << (RealFormat<T>::fraction_bits - low_bits);  // of the exponent, in the high word
    const auto high = static_cast<int>(magnitude_bits(x) >> low_bits);
    const int exponent = max(high - 1 - (RealFormat<T>::fraction_bits + 1) * one, 0) & -one;
    return bit_cast<T>(static_cast<BitsOf<T>>(exponent) << low_bits);
  }

  T divisor_;
  QuickDivisor<T> quick_;
};

/// Smith's rule, where it needs no scaling.
template <class T>
class CheckedDivisor<T, false> {
  using Real = RealOf<T>;

 public:
  TESSEL_FUNCTION explicit CheckedDivisor(const T& divisor)
      : divisor_(divisor),
        flat_(magnitude_bits(divisor.real()) >= magnitude_bits(divisor.imag())),
        ratio_(CheckedDivisor<Real>(flat_ ? divisor.real() : divisor.imag())
                   .divide(flat_ ? divisor.imag() : divisor.real())),
        shared_(SmithTerms<Real>::of(T{}, divisor, flat_, ratio_.value).divisor) {}

  TESSEL_FUNCTION Prediction<T> divide(const T& dividend) const {
    const auto terms = SmithTerms<Real>::of(dividend, divisor_, flat_, ratio_.value);
    const Prediction<Real> re = shared_.divide(terms.re);
    const Prediction<Real> im = shared_.divide(terms.im);
    const bool unscaled = is_zero(terms.rescaling()) || is_zero(dividend);
    return {T(re.value, im.value), ratio_.proved && re.proved && im.proved && unscaled};
  }

 private:
  T divisor_;
  bool flat_;
  Prediction<Real> ratio_;
  CheckedDivisor<Real> shared_;
};

}  // namespace tessel::detail
