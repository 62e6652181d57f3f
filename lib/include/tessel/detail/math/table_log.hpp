// log10, log1p, and the logarithm inside pow. With x = 2^k z, a table gives a factor c for which r = c z - 1 is below
// 0.006, and log x = k log 2 - log c + log(1 + r). The parts are so short that the leading terms add up exactly.
// Results depend on every step here for ever.
#pragma once

#include <tessel/detail/math/tables.hpp>
#include <tessel/detail/math/widths.hpp>

namespace tessel::detail::math {

class LogArgument {
 public:
  /// For a positive x.
  TESSEL_FUNCTION explicit LogArgument(const Scaled& x) {
    using Format = RealFormat<double>;
    const u64 least = bit_cast<u64>(180.5 / 256);  // of z; 1 is then in the middle of a row
    const u64 shifted = bit_cast<u64>(x.value.value) + (bit_cast<u64>(1.0) - least);
    z_bits_ = (shifted & (Format::implied_bit - 1)) + least;
    row_ = shifted >> (Format::fraction_bits - 7) & 127;
    k_ = static_cast<int>(shifted >> Format::fraction_bits) - Format::bias + x.exponent;
  }

  /// The logarithm to base 2, to 34 bits.
  TESSEL_FUNCTION Double binary_for_float() const {
    const Double r = Double(bit_cast<double>(z_bits_)) * LogTable::at(0, row_) - 1;
    return (Double(k_) + LogTable::at(3, row_)) + r * sum_in_pairs<BinaryLogSlope, BinaryLogSlope::terms>(r);
  }

  /// log(x + extra) to 59 bits, for an `extra` within the last place of an x below 2^1000.
  TESSEL_FUNCTION Pair with_extra(Double extra) const {
    const Pair z = parts();
    return to_59_bits({z.head, z.tail + extra * power_of_two<double>(-k_)});
  }

  TESSEL_FUNCTION Pair to_59_bits() const { return to_59_bits(parts()); }

  /// The error of pow is this one's times up to 745.
  TESSEL_FUNCTION Pair to_65_bits() const {
    const Pair r = remainder(parts());
    const Pair known = base();
    const Double whole = r.sum();
    const Double half_head = r.head * 0.5;
    const Pair first = ordered_sum((known.head + r.head) - half_head * r.head, r.tail);
    const Double of_square = r.tail * (half_head + whole * 0.5);
    return {first.head, ((first.tail + known.tail) - of_square) + whole * whole * whole * rest(whole)};
  }

 private:
  /// z, with a head of 14 bits.
  TESSEL_FUNCTION Pair parts() const {
    const Double head = shortened<14>(bit_cast<double>(z_bits_ + (u64{1} << 38)));
    return {head, bit_cast<double>(z_bits_) - head};
  }

  /// r. Its head is a multiple of 2^-21, so that half its square adds exactly to any logarithm.
  TESSEL_FUNCTION Pair remainder(const Pair& z) const {
    const Double factor = LogTable::at(0, row_);
    return {exact_product_plus(z.head, factor.value, Double(-1)), z.tail * factor};
  }

  /// k log 2 - log c. Its head is a multiple of 2^-32.
  TESSEL_FUNCTION Pair base() const {
    const Double k = k_;
    return {exact_product_plus(k, LogOfTwo<double>::head, Double(LogTable::at(1, row_))),
            k * LogOfTwo<double>::tail + LogTable::at(2, row_)};
  }

  TESSEL_FUNCTION static Double rest(Double r) { return sum_in_pairs<LogRest, LogRest::terms>(r); }

  TESSEL_FUNCTION Pair to_59_bits(const Pair& z) const {
    const Pair r = remainder(z);
    const Pair known = base();
    const Double whole = r.sum();
    const Pair first = ordered_sum(known.head + r.head, r.tail);
    return {first.head, (first.tail + known.tail) + whole * whole * (whole * rest(whole) - 0.5)};
  }

  u64 z_bits_;
  u64 row_;
  int k_;
};

template <class Real>
TESSEL_FUNCTION Real portable_log10(Real x) {
  const BitsOf<Real> bits = signed_bits(x);
  if (!is_positive_and_finite(bits)) {
    if (magnitude_bits(x) == 0) {
      return -infinite<Real>();
    }
    return has_minus_sign(x) ? not_a_number<Real>() : x;
  }
  const LogArgument argument(widened<Real>(bits));
  if constexpr (sizeof(Real) == 4) {
    constexpr double log10_of_two = 0x1.34413509f79ffp-2;
    return static_cast<float>((argument.binary_for_float() * log10_of_two).value);
  } else {
    constexpr double log10_of_e = 0x1.bcb7b1526e50ep-2;
    constexpr double head = 0x1.bcb7b18p-2;
    constexpr double tail = -0x1.6c8d78e6acaa4p-29;
    const Pair log = argument.to_59_bits();
    const Pair first = split(log.head);
    return (first.head * head + (first.head * tail + (first.tail + log.tail) * log10_of_e)).value;
  }
}

template <class Real>
TESSEL_FUNCTION Real portable_log1p(Real x) {
  const BitsOf<Real> size = magnitude_bits(x);
  if (size < bits_of<Real>(sizeof(Real) == 4 ? 0x1p-25 : 0x1p-54)) {
    return x;
  }
  if constexpr (sizeof(Real) == 8) {
    if (size < bits_of<double>(0x1p-4)) {
      return (x + Double(x) * x * sum_in_pairs<Log1pRest, Log1pRest::terms>(Double(x))).value;
    }
  }
  if (!is_finite(x)) {
    return has_minus_sign(x) ? not_a_number<Real>() : x;
  }
  if (x <= -1) {
    return x == -1 ? -infinite<Real>() : not_a_number<Real>();
  }
  const Double sum = 1 + Double(x);
  const LogArgument argument({sum, 0});
  if constexpr (sizeof(Real) == 4) {
    return static_cast<float>((argument.binary_for_float() * log_of_two).value);
  } else {
    return (x < 0x1p53 ? argument.with_extra(x - (sum - 1)) : argument.to_59_bits()).sum().value;
  }
}

}  // namespace tessel::detail::math
