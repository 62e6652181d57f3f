// Division by a number that a kernel does not know in advance, as a multiplication (Granlund and Montgomery, 1994).
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>

namespace tessel::detail {

class Divider {
 public:
  Divider() = default;
  /// For a positive divisor.
  explicit Divider(i64 divisor)
      : shift_(ceil_log2(divisor)),
        multiplier_(static_cast<u64>((__uint128_t{1} << (63 + shift_)) / static_cast<u64>(divisor)) + 1) {}

  /// For n >= 0.
  TESSEL_FUNCTION i64 quotient(i64 n) const {
    return static_cast<i64>(multiply_high(2 * static_cast<u64>(n), multiplier_) >> shift_);
  }

 private:
  int shift_ = 0;
  u64 multiplier_ = (u64{1} << 63) + 1;
};

}  // namespace tessel::detail
