// expm1, tanh, and the exponential inside pow. With x = (k + row / 128) log 2 + r, e^x is 2^k times an entry of a table
// times e^r, where |r| is below 0.0028. Results depend on every step here for ever.
#pragma once

#include <tessel/detail/math/tables.hpp>
#include <tessel/detail/math/widths.hpp>

namespace tessel::detail::math {

inline constexpr double binary_log_of_e = 0x1.71547652b82fep0;

/// (2^r - 1) / r.
struct BinaryExpSeries {
  TESSEL_FUNCTION static constexpr double coefficient(int k) {
    double power = 1;
    for (int j = 0; j <= k; ++j) {
      power *= log_of_two;
    }
    return power / factorial(k + 1);
  }
};

/// For a float's result, which needs no pairs. In base 2, the remainder takes one exact step.
class BinaryExpArgument {
 public:
  /// For |t| up to 1,000.
  TESSEL_FUNCTION explicit BinaryExpArgument(Double t) : t_(t), turns_(nearest_multiple<128>(t)) {}

  /// 2^t to 28 bits.
  TESSEL_FUNCTION Double power() const { return entry() + rest<2>(); }

  /// 2^t - 1 to 30 bits.
  TESSEL_FUNCTION Double less_one() const { return (entry() - 1) + rest<3>(); }

 private:
  TESSEL_FUNCTION Double entry() const {
    const u64 exponent = static_cast<u64>(turns_.count >> 7) << RealFormat<double>::fraction_bits;
    return bit_cast<double>(bit_cast<u64>(ExpTable::at(2, static_cast<u32>(turns_.count) & 127)) + exponent);
  }

  template <int Terms>
  TESSEL_FUNCTION Double rest() const {
    const Double r = t_ - turns_.value;
    return entry() * r * sum_series<BinaryExpSeries, Terms>(r);
  }

  Double t_;
  Multiple turns_;
};

class ExpArgument {
 public:
  /// For |x| up to 800.
  TESSEL_FUNCTION explicit ExpArgument(Double x) : x_(x), turns_(nearest_multiple<128>(x * binary_log_of_e)) {}

  /// e^(x + extra), for an `extra` below 2^-14. It has 59 bits before its last rounding.
  TESSEL_FUNCTION Scaled with_extra(Double extra) const {
    const Pair parts = remainder();
    const Double r = parts.head + (parts.tail + extra);
    const Pair power = entry();
    return {power.head + (power.tail + power.sum() * (r + r * r * sum_in_pairs<ExpSeries, 4>(r))), k()};
  }

  /// (e^x - 1) / 2 to 59 bits, for x from -40 to 710. Only the half is sure to be finite.
  template <bool IsPositive = false>
  TESSEL_FUNCTION Pair half_less_one() const {
    const Pair parts = remainder();
    const Double r = parts.sum();
    const Pair first = split(parts.head);
    const Double rest = (first.tail + parts.tail) + r * r * sum_in_pairs<ExpSeries, 5>(r);
    const Double scale = power_of_two<double>(k() - 1);
    const Pair power{entry().head * scale, entry().tail * scale};
    const Pair constant = IsPositive ? ordered_sum(power.head, -0.5) : exact_sum(power.head, -0.5);
    const Pair linear = ordered_sum(constant.head, power.head, first.head);
    return {linear.head, ((constant.tail + linear.tail) + (power.tail + power.tail * first.head)) + power.sum() * rest};
  }

 private:
  TESSEL_FUNCTION int k() const { return turns_.count >> 7; }

  TESSEL_FUNCTION Pair entry() const {
    const u64 row = static_cast<u32>(turns_.count) & 127;
    return {ExpTable::at(0, row), ExpTable::at(1, row)};
  }

  /// r. Its head is exact.
  TESSEL_FUNCTION Pair remainder() const {
    return {exact_product_plus(turns_.value, -LogOfTwo<double>::head, x_), turns_.value * -LogOfTwo<double>::tail};
  }

  Double x_;
  Multiple turns_;
};

template <class Real>
TESSEL_FUNCTION Real portable_expm1(Real x) {
  const BitsOf<Real> size = magnitude_bits(x);
  if (!lies_between<Real>(size, 0x1p-54, 40)) {
    if (size < bits_of<Real>(1) || is_nan(x)) {
      return x;
    }
    if (has_minus_sign(x)) {
      return -1;
    }
    if (size > bits_of<Real>(sizeof(Real) == 4 ? 89 : 710)) {
      return infinite<Real>();
    }
  }
  if constexpr (sizeof(Real) == 4) {
    return static_cast<float>(BinaryExpArgument(Double(x) * binary_log_of_e).less_one().value);
  } else {
    if (size < bits_of<double>(0x1p-4)) {
      return (x + Double(x) * x * sum_in_pairs<ExpSeries, 8>(Double(x))).value;
    }
    return (ExpArgument(x).half_less_one().sum() * 2).value;
  }
}

/// tanh x = (e^2x - 1) / (e^2x + 1).
template <class Real>
TESSEL_FUNCTION Real portable_tanh(Real x) {
  const BitsOf<Real> size = magnitude_bits(x);
  if (size < bits_of<Real>(0x1p-28) || is_nan(x)) {
    return x;
  }
  const Double within = as_double<Real>(min(size, bits_of<Real>(20)));
  if constexpr (sizeof(Real) == 4) {
    const Double above = BinaryExpArgument(within * (2 * binary_log_of_e)).less_one();
    return negated_if(has_minus_sign(x), static_cast<float>((above / (above + 2)).value));
  } else {
    const Pair above = ExpArgument(within * 2).half_less_one<true>();
    const Pair sum = exact_sum(above.head, 1);
    const Pair below = split(Pair{sum.head, sum.tail + above.tail});
    return negated_if(has_minus_sign(x), quotient(above, below).sum().value);
  }
}

}  // namespace tessel::detail::math
