// Division with no branch, and with most of the work done before the dividend is known. Away from the ends of the range
// it nearly always gives the bits of quotient(). That is no promise, so it serves only to predict a result.
#pragma once

#include <tessel/detail/backend/scalars.hpp>

namespace tessel::detail {

/// 1 / x, to 20 bits at least.
template <class Real>
TESSEL_FUNCTION Real rough_reciprocal(Real x) {
#ifdef __CUDA_ARCH__
  Real rough;
  if constexpr (sizeof(Real) == 4) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(x));
  } else {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(x));
  }
  return rough;
#else
  return rounded_quotient(Real{1}, x);
#endif
}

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
    const T excess = fused(std::fabs(divisor_), first, negated_if(!has_minus_sign(divisor_), dividend));
    return fused(-std::fabs(reciprocal_), excess, first);
  }

 private:
  T divisor_ = 1;
  T reciprocal_ = 1;
};

/// Smith's rule, whose two last divisions share their reciprocal.
template <class T>
class QuickDivisor<T, false> {
  using Real = RealOf<T>;

 public:
  QuickDivisor() = default;
  TESSEL_FUNCTION explicit QuickDivisor(const T& divisor)
      : flat_(magnitude_bits(divisor.real()) >= magnitude_bits(divisor.imag())),
        ratio_(QuickDivisor<Real>(flat_ ? divisor.real() : divisor.imag())
                   .divide(flat_ ? divisor.imag() : divisor.real())),
        shared_(SmithTerms<Real>::of(T{}, divisor, flat_, ratio_).divisor) {}

  TESSEL_FUNCTION T divide(const T& dividend) const {
    const auto terms = SmithTerms<Real>::of(dividend, T{}, flat_, ratio_);
    return T(shared_.divide(terms.re), shared_.divide(terms.im));
  }

 private:
  bool flat_ = true;
  Real ratio_ = 0;
  QuickDivisor<Real> shared_;
};

}  // namespace tessel::detail
