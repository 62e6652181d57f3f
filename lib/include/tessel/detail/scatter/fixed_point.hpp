// The definition of a ScatterSums: weights in fixed point, added as integers.
//
// The step is 2^-64 of the largest power of two that the bound reaches. A weight is rounded to the nearest multiple of
// that, with ties to even, and cut into two signed words that overlap, so that adding needs no carry: the sum is
// high * 2^40 + low steps. Adding a far larger number and reading its bits does both without a conversion.
#pragma once

#include <tessel/detail/backend/arithmetic.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/core/real_format.hpp>
#include <tessel/detail/core/wide.hpp>

namespace tessel::detail::scatter {

/// Two's complement. A weight adds at most 2^39 to `low` and 2^25 to `high`.
struct alignas(16) FixedSum {
  static constexpr int low_bits = 40;
  static constexpr u64 half_range = u64{1} << 62;
  u64 low;
  u64 high;

  /// Whether a word has used half its range. For `high` that takes 2^37 weights, and counts as overflow.
  TESSEL_FUNCTION static bool is_full(u64 word) { return static_cast<i64>(word + half_range) < 0; }

  /// The same number as `low`, with most of it in the high word.
  TESSEL_FUNCTION static FixedSum carried(u64 low) {
    return {low & ((u64{1} << low_bits) - 1), static_cast<u64>(static_cast<i64>(low) >> low_bits)};
  }

  /// Of steps that do not overflow.
  TESSEL_FUNCTION static FixedSum of(const Wide& steps) {
    return {steps.low & ((u64{1} << low_bits) - 1), steps.high << (64 - low_bits) | steps.low >> low_bits};
  }

  TESSEL_FUNCTION Wide steps() const {
    return Wide::of(static_cast<i64>(high)).shifted_left(low_bits) + Wide::of(static_cast<i64>(low));
  }
};

/// The words of one weight, or of a warp's. `low` is a whole number, whose sums are exact, and which a GPU adds in
/// one instruction.
struct FixedWeight {
  double low;
  int high;

  TESSEL_FUNCTION u64 low_word() const { return static_cast<u64>(static_cast<i64>(low)); }
};

/// Within these, every number that is formed is a normal double.
inline constexpr double least_bound = 1e-280;
inline constexpr double most_bound = 1e280;

class Scale {
 public:
  Scale() = default;
  explicit Scale(double bound)
      : bound_bits_(magnitude_bits(bound)),
        step_exponent_((bound_bits_ == 0 ? 0 : static_cast<int>(bound_bits_ >> 52) - 1023) - 64),
        high_anchor_(1.5 * power_of_two<double>(step_exponent_ + FixedSum::low_bits + 52)),
        low_anchor_(1.5 * power_of_two<double>(step_exponent_ + 52)),
        steps_in_one_(power_of_two<double>(-step_exponent_)) {}

  [[nodiscard]] u64 bound_bits() const { return bound_bits_; }
  [[nodiscard]] double high_anchor() const { return high_anchor_; }
  [[nodiscard]] double low_anchor() const { return low_anchor_; }

  TESSEL_FUNCTION bool admits(double weight) const {
    return !(assumes_finite_numbers && is_nan(weight)) && __builtin_fabs(weight) <= bit_cast<double>(bound_bits_);
  }

  /// The last 32 bits of an anchor are zeros.
  TESSEL_FUNCTION FixedWeight cut(Rounded<double> weight) const {
    const Rounded<double> high = weight + high_anchor_;
    constexpr double whole_anchor = 0x1.8p52;
    const Rounded<double> low = fused((weight - (high - high_anchor_)).value, steps_in_one_, whole_anchor);
    return {(low - whole_anchor).value, static_cast<int>(bit_cast<u64>(high.value))};
  }

  /// Whether a sum has left the range that every backend holds: 2^32 weights of the largest magnitude.
  TESSEL_FUNCTION static bool overflows(const Wide& steps) { return (steps.high + (u64{1} << 33)) >> 34 != 0; }

  /// The nearest Real, with ties to even.
  template <class Real>
  TESSEL_FUNCTION Real rounded(const Wide& steps) const {
#if TESSEL_HOST_PASS
    // Most sums are two exact doubles, whose sum the processor rounds with no branch to mispredict.
    if (sizeof(Real) == 8 && (steps.high + (u64{1} << 29)) >> 30 == 0) {
      const FixedSum words = FixedSum::of(steps);
      const auto exactly = [](u64 word) { return Rounded<double>(static_cast<double>(static_cast<i64>(word))); };
      return static_cast<Real>(
          ((exactly(words.high) * 0x1p40 + exactly(words.low)) * power_of_two<double>(step_exponent_)).value);
    }
#endif
    const Wide magnitude = steps.is_negative() ? steps.negated() : steps;
    // The leading bits, of which the last also stands for all that follow. A double takes those for a float exactly.
    constexpr int kept_bits = sizeof(Real) == 8 ? 63 : 53;
    const int width = magnitude.high != 0 ? 128 - leading_zeros(magnitude.high) : 64 - leading_zeros(magnitude.low | 1);
    const int dropped = max(0, width - kept_bits);
    const u64 inexact = (magnitude.low & ((u64{1} << dropped) - 1)) != 0 ? 1 : 0;
    const auto kept = static_cast<i64>(magnitude.high << 1 << (63 - dropped) | magnitude.low >> dropped | inexact);
    return static_cast<Real>(rounded_product(static_cast<double>(steps.is_negative() ? -kept : kept),
                                             power_of_two<double>(step_exponent_ + dropped)));
  }

 private:
  u64 bound_bits_ = 0;
  int step_exponent_ = 0;
  double high_anchor_ = 0;
  double low_anchor_ = 0;
  double steps_in_one_ = 0;
};

}  // namespace tessel::detail::scatter
