// The reciprocal condition number in the 1-norm, by Hager's estimate of |A^-1| as Higham refined it. LAPACK's gecon and
// lacn2 use the same method. This file needs no Kokkos, and serves any matrix that its caller can solve with.
//
//   1. A vector of alternating signs gives one lower bound on |A^-1|, for the matrices that defeat the search.
//   2. A constant vector gives another, and starts the search.
//   3. A solve with the transpose gives the gradient of the bound, whose largest entry names a column of A^-1.
//   4. That column's norm is a new bound. While it grows, 3 and 4 are repeated, for four columns at most.
//
// Unlike lacn2, step 1 comes first, so that all systems of a batch ask for the same kind of solve in each round; and
// the largest bound is kept, not the last. The solves are plain ones: the vectors are scaled once, by about the root of
// |A|, and a solve that still overflows gives 0.
#pragma once

#include <cmath>
#include <tessel/detail/backend/scalars.hpp>
#include <tessel/detail/core/strided.hpp>

namespace tessel::detail::lu {

/// Works by reverse communication; estimate_condition shows how. Sums are in double precision, in the order of x.
template <class T>
class ConditionEstimator {
 public:
  static constexpr int most_solves = 10;

  /// Whether solve number `round`, counted from 0, is with the transpose. That is never conjugated.
  TESSEL_FUNCTION static constexpr bool is_transposed(int round) { return round > 0 && round % 2 == 0; }

  /// `norm` is the 1-norm of the n x n matrix. It is `singular` if a pivot is zero or not finite.
  TESSEL_FUNCTION ConditionEstimator(int n, double norm, bool singular) : norm_(norm), n_(n) {
    if (n > 0 && !singular && is_finite(norm) && norm > 0) {
      int exponent = 0;
      ::frexp(norm, &exponent);
      scale_ = ::ldexp(1.0, exponent / 2);
      round_ = 0;
    }
  }

  /// Returns whether the caller is to overwrite x, which has n elements, with the next solve's solution and call again.
  TESSEL_FUNCTION bool advance(Strided<T> x) {
    if (round_ != finished) {
      const bool goes_on = round_ == 0 || (is_transposed(round_ - 1) ? take_gradient(x) : take_bound(x));
      round_ = goes_on && round_ < most_solves ? prepare(x) : finished;
    }
    return round_ != finished;
  }

  /// Once `advance` has returned false: 1 if n is 0, NaN if the norm is NaN or negative, and 0 if the matrix is
  /// singular or too nearly so for the type's range.
  TESSEL_FUNCTION RealOf<T> reciprocal_condition() const {
    if (is_nan(norm_) || (has_minus_sign(norm_) && !is_zero(norm_))) {
      return not_a_number<Real>();
    }
    if (n_ == 0 || is_zero(bound_)) {
      return n_ == 0 ? 1 : 0;
    }
    return static_cast<Real>(min(1.0, rounded_quotient(rounded_quotient(scale_, norm_), bound_)));
  }

 private:
  using Real = RealOf<T>;
  static constexpr int finished = -1;

  /// Writes the right-hand side of this round, and returns the next round's number.
  TESSEL_FUNCTION int prepare(Strided<T> x) const {
    for (int i = 0; i < n_; ++i) {
      x[i] = is_transposed(round_) ? conjugate_sign(x[i]) : T(static_cast<Real>(rounded_product(scale_, probe(i))));
    }
    return round_ + 1;
  }

  /// Entry i of this round's vector, whose 1-norm is 1.
  TESSEL_FUNCTION double probe(int i) const {
    const Rounded<double> n = n_;
    if (round_ == 0 && n_ > 1) {
      const double size = ((Rounded<double>(i) / (n - 1.0) + 1.0) / (n * 1.5)).value;
      return i % 2 == 0 ? size : -size;
    }
    return round_ <= 1 ? (1.0 / n).value : i == column_ ? 1 : 0;
  }

  /// Scaled. With these, a solve with the transpose gives the magnitudes that one with the conjugate transpose would.
  TESSEL_FUNCTION T conjugate_sign(const T& y) const {
    if constexpr (is_real<T>) {
      return static_cast<T>(has_minus_sign(y) && !is_zero(y) ? -scale_ : scale_);
    } else {
      const double size = modulus(y);
      const auto part = [&](double value) { return static_cast<Real>((Rounded(value) / size * scale_).value); };
      return is_zero(size) ? T(static_cast<Real>(scale_)) : T(part(y.real()), part(-y.imag()));
    }
  }

  /// Returns whether the search goes on.
  TESSEL_FUNCTION bool take_bound(Strided<T> y) {
    double sum = 0;
    for (int i = 0; i < n_; ++i) {
      sum = rounded_sum(sum, modulus(y[i]));
    }
    if (!is_finite(sum)) {
      return give_up();
    }
    const bool grew = round_ <= 2 || sum > latest_;
    latest_ = sum;
    bound_ = max(bound_, sum);
    return grew && n_ > 1;
  }

  /// Returns whether another column promises a larger bound.
  TESSEL_FUNCTION bool take_gradient(Strided<T> z) {
    u64 steepest = 0;
    const int last = column_;
    for (int i = 0; i < n_; ++i) {
      const u64 slope = magnitude_bits(modulus(z[i]));
      column_ = i == 0 || slope > steepest ? i : column_;
      steepest = max(steepest, slope);
    }
    if (steepest >= FloatFormat<u64>::infinity) {
      return give_up();
    }
    return last < 0 || magnitude_bits(modulus(z[last])) != steepest;
  }

  TESSEL_FUNCTION bool give_up() {
    bound_ = 0;
    return false;
  }

  double norm_;
  double scale_ = 1;   // of every right-hand side; a power of two
  double bound_ = 0;   // the largest so far, of scale_ |A^-1|; 0 if there is none
  double latest_ = 0;  // the search's
  int n_;
  int round_ = finished;  // how many solves have been asked for
  int column_ = -1;
};

/// Runs an estimate on the host. solve(transposed) overwrites x, which has n elements, with the solution of A y = x, or
/// of A^T y = x. T may be a std::complex.
template <class T, class Solve>
RealOf<T> estimate_condition(int n, double norm, bool singular, T* x, const Solve& solve) {
  ConditionEstimator<T> estimator(n, norm, singular);
  for (int round = 0; estimator.advance({x}); ++round) {
    solve(estimator.is_transposed(round));
  }
  return estimator.reciprocal_condition();
}

}  // namespace tessel::detail::lu
