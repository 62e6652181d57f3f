// Adds a batch of weights to exact sums on a CPU. They are cut into limbs first, in a loop without branches
// that the compiler makes vectors of.
#pragma once

#include <tessel/detail/histogram/exact_table.hpp>

namespace tessel::detail::histogram {

/// Weight i adds low[i] to the table's word first[i], and high[i] to the next. A row in no bin adds zeros.
template <int N>
struct LimbBatch {
  using Sum = ExactSum<false>;
  u64 first[N];
  u64 low[N];
  u64 high[N];

  /// As SplitDouble and ExactSum::add_digits do. Returns whether all weights are finite; if not, the limbs are void.
  bool cut(i64 columns, i64 column, const i64 (&bins)[N], const double (&weights)[N]) {
    u64 past_finite = 0;
    for (int i = 0; i < N; ++i) {
      const u64 bits = bit_cast<u64>(weights[i]);
      const u64 binned = bins[i] < 0 ? 0 : ~u64{0};
      const u64 negative = 0 - (bits >> 63);
      const u64 exponent = bits >> 52 & 0x7ff;
      const u64 normal = (exponent + 0x7ff) >> 11;
      const u64 digits = ((bits & ((u64{1} << 52) - 1)) | normal << 52) & binned;
      const u64 position = exponent - normal;
      const u64 limb = position * reciprocal >> reciprocal_bits;
      const u64 shift = position - limb * Sum::spacing;
      first[i] = ((static_cast<u64>(bins[i]) & binned) * columns + column) * Sum::words + limb;
      low[i] = ((digits << shift & Sum::digit_mask) ^ negative) - negative;
      high[i] = (digits >> (Sum::spacing - shift) ^ negative) - negative;
      past_finite |= (exponent + 1) >> 11;
    }
    return past_finite == 0;
  }

 private:
  /// Vectors have no integer division. This product is exact for every position.
  static constexpr int reciprocal_bits = 20;
  static constexpr u64 reciprocal = (u64{1} << reciprocal_bits) / Sum::spacing + 1;
  static_assert((reciprocal * Sum::spacing - (u64{1} << reciprocal_bits)) * 0x7ff < u64{1} << reciprocal_bits);
};

template <bool Atomic>
void add_to_word(const ExactTable& sums, u64 word, u64 amount) {
  if constexpr (!Atomic) {
    i64 total = 0;
    if (!__builtin_add_overflow(static_cast<i64>(sums.words[word]), static_cast<i64>(amount), &total)) {
      sums.words[word] = static_cast<u64>(total);
      return;
    }
  }
  sums.at<Atomic>(static_cast<i64>(word / ExactTable::sum_words))
      .add_word(static_cast<int>(word % ExactTable::sum_words), amount);
}

/// Adds weights[i] to sum bins[i] * columns + column, unless bins[i] is negative.
template <bool Atomic, int N>
void add_batch(const ExactTable sums, i64 columns, i64 column, const i64 (&bins)[N], const double (&weights)[N]) {
  LimbBatch<N> limbs;
  if (!limbs.cut(columns, column, bins, weights)) {
    for (int i = 0; i < N; ++i) {
      if (bins[i] >= 0) {
        sums.at<Atomic>(bins[i] * columns + column).add(weights[i]);
      }
    }
    return;
  }
  if constexpr (Atomic) {  // the table is large, and an atomic addition holds up the next one's load
    for (const u64 word : limbs.first) {
      __builtin_prefetch(sums.words + word);
    }
  }
  for (int i = 0; i < N; ++i) {
    add_to_word<Atomic>(sums, limbs.first[i], limbs.low[i]);
    add_to_word<Atomic>(sums, limbs.first[i] + 1, limbs.high[i]);
  }
}

}  // namespace tessel::detail::histogram
