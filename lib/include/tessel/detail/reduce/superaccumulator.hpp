// Exact sums of doubles in a superaccumulator, Kulisch's long fixed-point number. Integer addition does not depend on
// its order, so neither does the sum. A weight is split over two limbs and added; rounding propagates the carries once.
#pragma once

#include <tessel/detail/backend/arithmetic.hpp>
#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/core/real_format.hpp>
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

inline constexpr int limb_spacing = 52;

/// Fewer than 2^63 `digits` at a place above the lowest limb's, as amounts for a limb and the next.
struct LimbParts {
  int limb;
  u64 low;
  u64 high;

  TESSEL_FUNCTION LimbParts(u64 digits, int place, bool negative)
      : limb(static_cast<int>(static_cast<u32>(place) / limb_spacing)) {
    const int shift = place - limb * limb_spacing;
    low = digits << shift & ((u64{1} << limb_spacing) - 1);
    high = digits >> (limb_spacing - shift);
    low = negative ? 0 - low : low;
    high = negative ? 0 - high : high;
  }
};

/// What the next limb must get, if a limb overflows when it gets `amount`.
TESSEL_FUNCTION u64 carry_of(u64 before, u64 amount) {
  const u64 after = before + amount;
  constexpr u64 carry = u64{1} << (64 - limb_spacing);
  const u64 signed_carry = static_cast<i64>(amount) < 0 ? 0 - carry : carry;
  return static_cast<i64>((before ^ after) & (amount ^ after)) < 0 ? signed_carry : 0;
}

/// Doubles span 2,098 bits, which leaves the last limbs for 2^64 of them.
struct AllLimbs {
  static constexpr int base = 0;
  static constexpr int count = 43;
  u64* words;

  TESSEL_FUNCTION u64& operator[](int i) const { return words[i]; }
};

/// Limbs from the position `base` on, in pairs.
struct SomeLimbs {
  u64* words;
  i64 pair_stride;
  int base;
  int count;

  TESSEL_FUNCTION u64& operator[](int i) const { return words[(i >> 1) * pair_stride + (i & 1)]; }
};

/// One sum: signed 64-bit limbs that are 52 bits apart, and a word that says which non-finite weights it has had. Limbs
/// overlap, so a carry is needed only when one overflows. All words are zero for an empty sum.
///
/// An addition returns whether the limbs could hold it, as AllLimbs always can. If not, the sum is spoilt.
template <bool Atomic, class Limbs = AllLimbs>
class ExactSum {
  static constexpr u64 had_plus_infinity = 1;
  static constexpr u64 had_minus_infinity = 2;  // a NaN counts as both

 public:
  static constexpr int spacing = limb_spacing;
  static constexpr u64 digit_mask = (u64{1} << spacing) - 1;
  /// Of a whole sum.
  static constexpr int words = AllLimbs::count + 1;

  TESSEL_FUNCTION explicit ExactSum(u64* whole_sum) : words_{whole_sum} {}
  TESSEL_FUNCTION explicit ExactSum(Limbs limbs) : words_(limbs) {}

  TESSEL_FUNCTION u64* limb(i64 index) const { return &words_[static_cast<int>(index)]; }

  TESSEL_FUNCTION bool add(double weight) const {
    if (is_finite(weight)) {
      const SplitDouble parts(weight);
      return add_digits(parts.digits, parts.position, parts.negative);
    }
    const u64 infinity = bit_cast<i64>(weight) < 0 ? +had_minus_infinity : +had_plus_infinity;
    add_word(words_.count, is_nan(weight) ? had_plus_infinity | had_minus_infinity : infinity);
    return true;
  }

  /// Whether `add` would surely return true. Nothing may add to the sum meanwhile.
  TESSEL_FUNCTION bool has_room_for(double weight) const {
    const SplitDouble parts(weight);
    const int place = parts.position - words_.base;
    return std::is_same_v<Limbs, AllLimbs> || !is_finite(weight) || parts.digits == 0 ||
           (place >= 0 && place < (words_.count - 1) * spacing &&
            (words_[words_.count - 1] + (u64{1} << 62)) >> 63 == 0);
  }

  /// For fewer than 2^63 `digits`.
  TESSEL_FUNCTION bool add_digits(u64 digits, int position, bool negative) const {
    int place = position - words_.base;
    if (!std::is_same_v<Limbs, AllLimbs> && place < 0) {
      const int dropped = min(-place, 63);
      if (digits << (64 - dropped) != 0) {
        return false;
      }
      digits >>= dropped;
      place = 0;
    }
    const LimbParts parts(digits, place, negative);
    const bool low_is_held = add_to_limb(parts.limb, parts.low);
    return add_to_limb(parts.limb + 1, parts.high) && low_is_held;
  }

  TESSEL_FUNCTION bool add_to_limb(int index, u64 amount) const {
    for (; amount != 0 && index < words_.count; ++index) {
      amount = carry_of(Atomic ? add_relaxed(&words_[index], amount) : (words_[index] += amount) - amount, amount);
    }
    return amount == 0;
  }

  /// Adds word `index` of another sum.
  TESSEL_FUNCTION void add_word(int index, u64 word) const {
    if (index == words_.count && word != 0) {
      Atomic ? or_relaxed(&words_[index], word) : void(words_[index] |= word);
    }
    add_to_limb(index, word);
  }

  /// Both must be whole sums, and nothing may add to the other meanwhile.
  TESSEL_FUNCTION void add_whole(const ExactSum<false>& other) const {
    for (u64 used = other.used_limbs(); used != 0; used &= used - 1) {
      add_to_limb(trailing_zeros(used), *other.limb(trailing_zeros(used)));
    }
    add_word(words_.count, *other.limb(words_.count));
  }

  /// Nothing may add to this sum meanwhile.
  TESSEL_FUNCTION void add_to(const ExactSum<false>& whole) const {
    for (int index = 0; index < words_.count; ++index) {
      const int position = words_.base + index * spacing;
      const auto carries = static_cast<i64>(words_[index]) >> spacing;
      whole.add_digits(words_[index] & digit_mask, position, false);
      whole.add_digits(static_cast<u64>(carries < 0 ? -carries : carries), position + spacing, carries < 0);
    }
    whole.add_word(AllLimbs::count, words_[words_.count]);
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
    add_word(index, index == words_.count ? any : digits);
    if (index + 1 < words_.count) {
      add_word(index + 1, static_cast<u64>(carries));
    }
  }

  /// The nearest float or double, with ties to even. Nothing may add to the sum meanwhile.
  template <class Real>
  TESSEL_FUNCTION Real rounded() const {
    return bit_cast<Real>(static_cast<BitsOf<Real>>(rounded_bits(sizeof(Real) == 4)));
  }

  /// The same, for a caller that learns the type only at run time.
  TESSEL_FUNCTION void round_to(void* target, bool is_float) const {
    const u64 bits = rounded_bits(is_float);
    is_float ? void(*static_cast<float*>(target) = bit_cast<float>(static_cast<u32>(bits)))
             : void(*static_cast<double*>(target) = bit_cast<double>(bits));
  }

 private:
  template <bool, class>
  friend class ExactSum;

  TESSEL_FUNCTION static u64 infinity_of(bool is_float) {
    return is_float ? u64{FloatFormat<u32>::infinity} : +FloatFormat<u64>::infinity;
  }

  /// A bit for each that is not zero. A GPU has a batch of loads under way at once, and a CPU skips a batch of zeros.
  TESSEL_FUNCTION u64 used_limbs() const {
    constexpr int batch = TESSEL_DEVICE_PASS ? 12 : std::is_same_v<Limbs, AllLimbs> ? 4 : 1;
    u64 used = 0;
    TESSEL_UNROLL_BY(1)
    for (int first = 0; first < words_.count; first += batch) {
      u64 loaded[batch];
      u64 any = 0;
      TESSEL_UNROLL
      for (int i = 0; i < batch; ++i) {
        any |= loaded[i] = first + i < words_.count ? words_[first + i] : 0;
      }
      u32 own = 0;
      TESSEL_UNROLL
      for (int i = 0; i < batch && (TESSEL_DEVICE_PASS || batch == 1 || any != 0); ++i) {
        own |= loaded[i] != 0 ? 1U << i : 0;
      }
      used |= u64{own} << first;
    }
    return used;
  }

  TESSEL_FUNCTION u64 rounded_bits(bool is_float) const {
    const u64 sign = u64{1} << (is_float ? 31 : 63);
    if (const u64 had = words_[words_.count]; had != 0) {
      const u64 quiet = u64{1} << (is_float ? 22 : 51);
      return infinity_of(is_float) | (had > had_minus_infinity ? quiet : (had == had_minus_infinity ? sign : 0));
    }
    const u64 used = used_limbs();
    if (used == 0) {
      return 0;
    }
    const int first = trailing_zeros(used);
    const int end = 64 - leading_zeros(used);
    if (u64 bits = 0; !is_float && end - first >= 2 && round_top_limbs(first, end, bits)) {
      return bits;
    }
    const bool negative = is_negative(first, end);
    const Leading top = leading_digits(negative ? -1 : 1, first, end);
    return (top.limb < 0 ? 0 : top.nearest(words_.base, is_float)) | (negative ? sign : 0);
  }

  /// The three highest digits from the first that is not zero, and whether any below is not.
  struct Leading {
    int limb = -1;
    u64 digits[3] = {};
    bool more = false;

    /// The bits of the nearest float or double.
    TESSEL_FUNCTION u64 nearest(int base, bool is_float) const {
      const int precision = is_float ? 24 : 53;
      const int least_exponent = is_float ? -126 : -1022;
      // The leading 64 bits, with the last also standing for all that follow.
      const int width = 64 - leading_zeros(digits[0]);
      const u64 next = digits[1] << (64 - spacing) | digits[2] >> (2 * spacing - 64);
      const bool inexact = more || next << (64 - width) != 0 || digits[2] << (128 - 2 * spacing) != 0;
      const u64 leading = digits[0] << (64 - width) | next >> width | (inexact ? 1 : 0);

      const int exponent = base + limb * spacing + width - 1 - 1074;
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
      return min<u64>((field << (precision - 1)) + kept + up, infinity_of(is_float));
    }
  };

  /// The two highest limbs are usually two exact doubles, whose sum the processor rounds. Returns whether they were. If
  /// the last bit of the lower is well below the result's, it can stand for all further limbs.
  TESSEL_FUNCTION bool round_top_limbs(int first, int end, u64& bits) const {
    u64 digit = 0;
    u64 below = 0;
    i64 carry = 0;
    TESSEL_UNROLL_BY(1)
    for (int index = first; index < end - 1; ++index) {
      const u64 word = words_[index];
      const i64 low = static_cast<i64>(word & digit_mask) + carry;
      below |= digit;
      digit = static_cast<u64>(low) & digit_mask;
      carry = (static_cast<i64>(word) >> spacing) + (low >> spacing);
    }
    const u64 high = words_[end - 1] + static_cast<u64>(carry);
    const int exponent = words_.base + (end - 2) * spacing - 1074;
    if ((high + (u64{1} << 53)) >> 54 != 0 || (below != 0 && high + 8 < 16) || exponent < -1022 || exponent > 900) {
      return false;
    }
    const Rounded<double> low = static_cast<double>(static_cast<i64>(digit | (below != 0 ? 1 : 0)));
    const Rounded<double> whole = Rounded<double>(static_cast<double>(static_cast<i64>(high))) * 0x1p52 + low;
    bits = bit_cast<u64>((whole * power_of_two<double>(exponent)).value);
    return true;
  }

  /// Only the limbs from `first` up to `end` are not zero.
  TESSEL_FUNCTION bool is_negative(int first, int end) const {
    i64 carry = 0;
    TESSEL_UNROLL_BY(1)
    for (int index = first; index < end; ++index) {
      const u64 word = words_[index];
      carry = (static_cast<i64>(word) >> spacing) + ((static_cast<i64>(word & digit_mask) + carry) >> spacing);
    }
    return carry < 0;
  }

  /// Of the sum times `sign`, which is not negative.
  TESSEL_FUNCTION Leading leading_digits(i64 sign, int first, int end) const {
    Leading top;
    u64 below[2] = {};
    bool more = false;
    i64 carry = 0;
    TESSEL_UNROLL_BY(1)
    for (int limb = first; limb <= end; ++limb) {
      const u64 word = limb < end ? words_[limb] : 0;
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
    return top;
  }

  Limbs words_;
};

/// The sums of one call, on the host.
struct ExactWords {
  static constexpr int most_sums = 8;
  u64 words[most_sums * ExactSum<false>::words] = {};

  [[nodiscard]] ExactSum<false> operator[](int k) { return ExactSum<false>(words + k * ExactSum<false>::words); }
};

}  // namespace tessel::detail::reduce
