// A 128-bit integer, in which no sum of 64-bit integers overflows.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

/// Two's complement.
struct Wide {
  u64 low;
  u64 high;

  template <class Integer>
  TESSEL_FUNCTION static Wide of(Integer value) {
    if constexpr (std::is_signed_v<Integer>) {
      return {static_cast<u64>(i64{value}), static_cast<u64>(i64{value} >> 63)};
    } else {
      return {value, 0};
    }
  }

  friend TESSEL_FUNCTION Wide operator+(const Wide& a, const Wide& b) {
    const u64 sum = a.low + b.low;
    return {sum, a.high + b.high + (sum < a.low ? 1 : 0)};
  }

  TESSEL_FUNCTION Wide negated() const { return Wide{~low, ~high} + Wide{1, 0}; }
  TESSEL_FUNCTION bool is_negative() const { return static_cast<i64>(high) < 0; }

  /// For 1 to 127 bits.
  TESSEL_FUNCTION Wide shifted_left(int bits) const {
    return bits < 64 ? Wide{low << bits, high << bits | low >> (64 - bits)} : Wide{0, low << (bits - 64)};
  }

  /// Whether an integer type of up to 8 bytes holds it.
  TESSEL_FUNCTION bool fits(int bytes, bool is_signed) const {
    const Wide above_least = *this + Wide{is_signed ? u64{1} << (8 * bytes - 1) : 0, 0};
    return above_least.high == 0 && above_least.low >> 1 >> (8 * bytes - 1) == 0;
  }
};

template <class Integer>
TESSEL_FUNCTION Wide widened(Integer value) {
  return Wide::of(value);
}
TESSEL_FUNCTION Wide widened(const Wide& value) { return value; }

}  // namespace tessel::detail
