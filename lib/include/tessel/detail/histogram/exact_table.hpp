// Tables of exact sums: whole ones, and ones with only the limbs that some range of weights needs.
#pragma once

#include <tessel/detail/histogram/thread_sums.hpp>

namespace tessel::detail::histogram {

using reduce::ExactSum;
using reduce::SplitDouble;

/// The positions of the last bits of some weights, as integers that atomics can widen. Zeros are the empty range.
struct WeightRange {
  static constexpr int beyond = 2048;
  u32 above_top = 0;
  u32 below_beyond = 0;

  /// It leaves out a weight that needs no limb.
  TESSEL_FUNCTION void widen(double weight) {
    if (const SplitDouble parts(weight); is_finite(weight) && parts.digits != 0) {
      above_top = max<u32>(above_top, parts.position + 1);
      below_beyond = max<u32>(below_beyond, beyond - parts.position);
    }
  }

  /// From any number of threads at once.
  TESSEL_FUNCTION void merge_into(WeightRange& shared) const {
    if (above_top != 0) {
      max_relaxed(&shared.above_top, above_top);
      max_relaxed(&shared.below_beyond, below_beyond);
    }
  }

  /// An empty range is taken for that of the number 1.
  TESSEL_FUNCTION int top() const { return above_top != 0 ? static_cast<int>(above_top) - 1 : 1022; }
  TESSEL_FUNCTION int bottom() const { return above_top != 0 ? beyond - static_cast<int>(below_beyond) : top(); }
};

/// Which limbs a sum has. With the word for non-finite weights, they make whole pairs.
struct LimbSpan {
  static constexpr int spacing = ExactSum<true>::spacing;
  /// A guess leaves this many binades above the largest sampled weight in the usual pair of limbs.
  static constexpr int margin = 8;
  int base = 0;
  int count = reduce::AllLimbs::count;

  TESSEL_FUNCTION int words() const { return count + 1; }

  /// The lowest position of a limb that takes the last bits of most weights, with the others in the next.
  TESSEL_FUNCTION static int usual_position(const WeightRange& sampled) { return sampled.top() + margin + 1 - spacing; }

  /// So many words, in which those two limbs are a pair, with one more above them.
  TESSEL_FUNCTION static LimbSpan guessed(const WeightRange& sampled, int words) {
    if (words >= LimbSpan().words()) {
      return {};
    }
    return {max(0, usual_position(sampled) - (words - 4) * spacing), words - 1};
  }

  /// Holds any sum of such weights, in parts whose last bits are up to `least_bits` above the lowest.
  TESSEL_FUNCTION static LimbSpan holding(const WeightRange& range, int least_bits) {
    return {range.bottom(), (max(range.top() - range.bottom() + 64, least_bits) / spacing + 2) | 1};
  }
};

/// `size` sums, whose words lie in pairs.
struct SpanTable {
  u64* words;
  i64 size;
  LimbSpan span;
  i64 sum_stride;
  i64 pair_stride;

  /// All sums' first pairs, then their second, and so on. Those that most weights go to are then together in a cache.
  TESSEL_FUNCTION static SpanTable by_pairs(u64* words, i64 size, LimbSpan span) {
    return {words, size, span, 2, 2 * size};
  }

  template <bool Atomic = true>
  TESSEL_FUNCTION ExactSum<Atomic, reduce::SomeLimbs> at(i64 i) const {
    return ExactSum<Atomic, reduce::SomeLimbs>({words + i * sum_stride, pair_stride, span.base, span.count});
  }
};

/// `size` whole sums, one after another.
struct ExactTable {
  static constexpr int sum_words = ExactSum<true>::words;
  u64* words;
  i64 size;
  /// Whether a word follows the sums that is set when a weight was given for a bin that the table lacks.
  bool has_stray_word = false;
  /// A sum is its words here, and what these hold. Their claims follow that word.
  ThreadTables threads = {};

  /// Those that are zero in an empty table.
  TESSEL_FUNCTION i64 cleared_words() const { return size * sum_words + (has_stray_word ? 1 : 0) + threads.count; }

  /// Returns read(sum i), which must not change it. Nothing may add to the table meanwhile.
  template <class Read>
  TESSEL_FUNCTION auto with_sum(i64 i, const Read& read) const {
#if TESSEL_HOST_PASS
    if (threads.hold_any()) {
      u64 whole[sum_words];
      __builtin_memcpy(whole, words + i * sum_words, sizeof whole);
      threads.add_to(ExactSum<false>(whole), i);
      return read(ExactSum<false>(whole));
    }
#endif
    return read(at<false>(i));
  }

  TESSEL_FUNCTION u64* stray_word() const { return has_stray_word ? words + size * sum_words : nullptr; }

  template <bool Atomic = true>
  TESSEL_FUNCTION ExactSum<Atomic> at(i64 i) const {
    return ExactSum<Atomic>(words + i * sum_words);
  }

  TESSEL_FUNCTION SpanTable as_span() const { return {words, size, {}, sum_words, 2}; }
};

/// Moves what the threads hold to the table's words. Nothing else may use it meanwhile. Compiled in lib/src.
void settle(const ExactTable& table);

}  // namespace tessel::detail::histogram
