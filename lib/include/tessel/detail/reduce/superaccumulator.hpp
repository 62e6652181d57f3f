// Exact sums of doubles in a superaccumulator, Kulisch's long fixed-point number. Integer addition does not depend on
// its order, so neither does the sum. A weight is split over two limbs and added; rounding propagates the carries once.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/core/wide.hpp>

namespace tessel::detail::reduce {

/// A finite double is `digits` times 2^(position - 1074), with its sign.
struct SplitDouble {
  u64 digits;
  int position;
  bool negative;

  TESSEL_FUNCTION explicit SplitDouble(double x) {
    const u64 bits = bit_cast<u64>(x);
    const auto exponent = static_cast<int>(bits >> 52 & 0x7ff);
    digits = (bits & ((u64{1} << 52) - 1)) | (exponent != 0 ? u64{1} << 52 : 0);
    position = max(exponent, 1) - 1;
    negative = bits >> 63 != 0;
  }
};

/// One sum: signed 64-bit limbs that are 52 bits apart, and a word that says which non-finite weights it has had. Limbs
/// overlap, so a carry is needed only when one overflows. All words are zero for an empty sum.
template <bool Atomic>
class ExactSum {
  /// Doubles span 2,098 bits, which leaves the last limbs for 2^64 of them.
  static constexpr int limbs = 43;
  static constexpr u64 had_plus_infinity = 1;
  static constexpr u64 had_minus_infinity = 2;  // a NaN counts as both

 public:
  static constexpr int spacing = 52;
  static constexpr u64 digit_mask = (u64{1} << spacing) - 1;
  static constexpr int words = limbs + 1;

  TESSEL_FUNCTION explicit ExactSum(u64* own_words) : words_(own_words) {}

  TESSEL_FUNCTION void add(double weight) const {
    if (is_finite(weight)) {
      const SplitDouble parts(weight);
      add_digits(parts.digits, parts.position, parts.negative);
    } else if (is_nan(weight)) {
      add_word(limbs, had_plus_infinity | had_minus_infinity);
    } else {
      add_word(limbs, bit_cast<i64>(weight) < 0 ? +had_minus_infinity : +had_plus_infinity);
    }
  }

  /// For fewer than 2^63 `digits`.
  TESSEL_FUNCTION void add_digits(u64 digits, int position, bool negative) const {
    const int limb = position / spacing;
    const int shift = position - limb * spacing;
    const u64 low = digits << shift & digit_mask;
    const u64 high = digits >> (spacing - shift);
    add_word(limb, negative ? 0 - low : low);
    add_word(limb + 1, negative ? 0 - high : high);
  }

  /// Adds word `index` of another sum.
  TESSEL_FUNCTION void add_word(int index, u64 word) const {
    if (index == limbs && word != 0) {
      Atomic ? or_relaxed(words_ + limbs, word) : void(words_[limbs] |= word);
    }
    for (; word != 0 && index < limbs; ++index) {
      const u64 before = Atomic ? add_relaxed(words_ + index, word) : (words_[index] += word) - word;
      const u64 after = before + word;
      const bool overflowed = static_cast<i64>((before ^ after) & (word ^ after)) < 0;
      constexpr u64 carry = u64{1} << (64 - spacing);
      const u64 signed_carry = static_cast<i64>(word) < 0 ? 0 - carry : carry;
      word = overflowed ? signed_carry : 0;
    }
  }

  /// An integer is kept in the lowest limbs, as if its unit were a double's least.
  TESSEL_FUNCTION void add_integer(const Wide& value) const {
    add_word(0, value.low & digit_mask);
    add_word(1, (value.low >> spacing | value.high << (64 - spacing)) & digit_mask);
    add_word(2, static_cast<u64>(static_cast<i64>(value.high) >> (2 * spacing - 64)));
  }

  /// Of a sum of integers alone.
  TESSEL_FUNCTION Wide integer() const {
    const auto limb = [&](int index) { return Wide::of(static_cast<i64>(words_[index])); };
    return limb(0) + limb(1).shifted_left(spacing) + limb(2).shifted_left(2 * spacing);
  }

  /// Adds word `index` of `count` other sums, which are `stride` words apart, in at most two additions.
  TESSEL_FUNCTION void add_words(int index, const u64* others, int count, int stride) const {
    u64 any = 0;
    u64 digits = 0;
    i64 carries = 0;
    for (int other = 0; other < count; ++other) {
      const u64 word = others[other * stride + index];
      any |= word;
      digits += word & digit_mask;
      carries += static_cast<i64>(word) >> spacing;
    }
    add_word(index, index == limbs ? any : digits);
    if (index + 1 < limbs) {
      add_word(index + 1, static_cast<u64>(carries));
    }
  }

  /// The nearest float or double, with ties to even. Nothing may add to the sum meanwhile.
  template <class Real>
  TESSEL_FUNCTION Real rounded() const {
    using Bits = BitsOf<Real>;
    using Format = FloatFormat<Bits>;
    if (const u64 had = words_[limbs]; had != 0) {
      constexpr Bits quiet = Bits{1} << (sizeof(Real) == 4 ? 22 : 51);
      const Bits sign = had == had_minus_infinity ? +Format::sign : 0;
      return bit_cast<Real>(static_cast<Bits>(Format::infinity | (had > had_minus_infinity ? quiet : sign)));
    }
    Leading top = leading_digits(1);
    const bool negative = top.borrowed;
    if (negative) {
      top = leading_digits(-1);
    }
    const u64 magnitude = top.limb < 0 ? 0 : top.template nearest<Real>();
    return bit_cast<Real>(static_cast<Bits>(magnitude | (negative ? Format::sign : 0)));
  }

 private:
  /// The three highest digits from the first that is not zero, and whether any below is not.
  struct Leading {
    int limb = -1;
    u64 digits[3] = {};
    bool more = false;
    /// Whether the number was negative, in which case the rest means nothing.
    bool borrowed = false;

    /// The bits of the nearest Real.
    template <class Real>
    TESSEL_FUNCTION u64 nearest() const {
      constexpr int precision = sizeof(Real) == 4 ? 24 : 53;
      constexpr int least_exponent = sizeof(Real) == 4 ? -126 : -1022;
      // The leading 64 bits, with the last also standing for all that follow.
      const int width = 64 - leading_zeros(digits[0]);
      const u64 next = digits[1] << (64 - spacing) | digits[2] >> (2 * spacing - 64);
      const bool inexact = more || next << (64 - width) != 0 || digits[2] << (128 - 2 * spacing) != 0;
      const u64 leading = digits[0] << (64 - width) | next >> width | (inexact ? 1 : 0);

      const int exponent = limb * spacing + width - 1 - 1074;
      const int dropped = 64 - precision + max(0, least_exponent - exponent);
      if (dropped > 64) {
        return 0;
      }
      const u64 kept = leading >> 1 >> (dropped - 1);
      const u64 rest = leading << (64 - dropped);
      constexpr u64 half_unit = u64{1} << 63;
      const u64 up = rest > half_unit || (rest == half_unit && kept % 2 == 1) ? 1 : 0;
      // The leading bit of `kept` adds one to the exponent's field, and so may a carry out of it.
      const auto field = static_cast<u64>(min(max(0, exponent - least_exponent), 2047));
      return min<u64>((field << (precision - 1)) + kept + up, FloatFormat<BitsOf<Real>>::infinity);
    }
  };

  /// Of the sum times `sign`.
  TESSEL_FUNCTION Leading leading_digits(i64 sign) const {
    Leading top;
    u64 below[2] = {};
    bool more = false;
    i64 carry = 0;
    for (int limb = 0; limb < limbs; ++limb) {
      const u64 word = words_[limb];
      const i64 low = sign * static_cast<i64>(word & digit_mask) + carry;
      const u64 digit = static_cast<u64>(low) & digit_mask;
      carry = sign * (static_cast<i64>(word) >> spacing) + (low >> spacing);
      if (digit != 0) {
        top = {limb, {digit, below[0], below[1]}, more};
      }
      more = more || below[1] != 0;
      below[1] = below[0];
      below[0] = digit;
    }
    top.borrowed = carry < 0;
    return top;
  }

  u64* words_;
};

/// The sums of one call, on the host.
struct ExactWords {
  static constexpr int most_sums = 8;
  u64 words[most_sums * ExactSum<false>::words] = {};

  [[nodiscard]] ExactSum<false> operator[](int k) { return ExactSum<false>(words + k * ExactSum<false>::words); }
};

}  // namespace tessel::detail::reduce
