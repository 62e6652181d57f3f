// Rows of up to three coordinates, each with its own type and kind of bins. All of that is known only at run time, so
// one kernel serves every mix.
#pragma once

#include <tessel/detail/core/any_numbers.hpp>
#include <tessel/detail/histogram/bin_rules.hpp>

namespace tessel::detail::histogram {

/// Why a sample is in no bin. Of a point's coordinates, the lowest of these counts.
inline constexpr i64 is_above = -1;
inline constexpr i64 is_below = -2;
inline constexpr i64 is_not_a_number = -3;

struct Axis {
  enum class Kind { uniform, integer, edges };

  AnyNumbers samples;
  Kind kind = Kind::uniform;
  i64 count = 1;
  UniformRule uniform;
  IntegerRule integer = {};
  EdgeRule edges = {};

  template <class Rule>
  void set(const Rule& rule) {
    count = rule.count;
    if constexpr (std::is_same_v<Rule, UniformRule>) {
      uniform = rule;
    } else if constexpr (std::is_same_v<Rule, IntegerRule>) {
      kind = Kind::integer;
      integer = rule;
    } else {
      kind = Kind::edges;
      edges = rule;
    }
  }

  /// Each sample's bin, or why it has none.
  template <int N>
  TESSEL_FUNCTION void place(const RowBatch& batch, i64 shift_bytes, i64 (&bins)[N]) const {
    if (kind == Kind::integer) {
      place_integers(batch, shift_bytes, bins);
      return;
    }
    double x[N];
    samples.shifted(shift_bytes).read(batch, x);
    const double low = kind == Kind::edges ? edges.low : uniform.low;
    const double high = kind == Kind::edges ? edges.high : uniform.high;
    if (kind == Kind::edges) {
      edges.search(x, bins);
    } else if (uniform.crowded) {
      TESSEL_UNROLL
      for (int i = 0; i < N; ++i) {
        bins[i] = uniform.by_bisection(x[i]);
      }
    } else {
      TESSEL_UNROLL
      for (int i = 0; i < N; ++i) {
        bins[i] = static_cast<i64>(uniform.beside_nearest_edge<u64>(x[i]));
      }
    }
    TESSEL_UNROLL
    for (int i = 0; i < N; ++i) {
      if (!is_within(x[i], low, high)) {
        const i64 side = x[i] < low ? is_below : is_above;
        bins[i] = is_nan(x[i]) ? is_not_a_number : side;
      }
    }
  }

  /// Whether refine_evenly may be used.
  [[nodiscard]] bool is_even() const {
    return kind == Kind::integer ? samples.bytes >= 4 && has_offsets(integer, are_u64(samples))
                                 : kind == Kind::uniform && !uniform.crowded && samples.kind == NumberClass::real;
  }

  /// Takes the bins of the earlier axes, and what AnyNumbers::read_near gave.
  template <int N>
  TESSEL_FUNCTION void refine_evenly(u64 (&words)[N], int (&bins)[N]) const {
    if (kind == Kind::integer) {
      refine_by_offsets(words, bins);
      return;
    }
    if (samples.bytes == sizeof(float)) {
      TESSEL_UNROLL
      for (u64& word : words) {
        word = bit_cast<u64>(double{bit_cast<float>(static_cast<u32>(word))});
      }
    }
    TESSEL_UNROLL
    for (int i = 0; i < N; ++i) {
      const auto x = bit_cast<double>(words[i]);
      const u32 bin = static_cast<u32>(bins[i]) * static_cast<u32>(count) + uniform.beside_nearest_edge<u32>(x);
      bins[i] = all_hold(uniform.covers(x), bins[i] >= 0) ? static_cast<int>(bin) : no_bin;
    }
  }

 private:
  template <int N>
  TESSEL_FUNCTION void refine_by_offsets(const u64 (&words)[N], int (&bins)[N]) const {
    const u32 sign = samples.bytes == 4 && samples.kind == NumberClass::signed_integer ? 1U << 31 : 0;
    TESSEL_UNROLL
    for (int i = 0; i < N; ++i) {
      const u64 offset = (words[i] ^ sign) - (integer.first + sign);
      const u32 bin = static_cast<u32>(bins[i]) * static_cast<u32>(count) + static_cast<u32>(offset);
      bins[i] = all_hold(offset < static_cast<u64>(count), bins[i] >= 0) ? static_cast<int>(bin) : no_bin;
    }
  }

  template <int N>
  TESSEL_FUNCTION void place_integers(const RowBatch& batch, i64 shift_bytes, i64 (&bins)[N]) const {
    u64 words[N];
    samples.shifted(shift_bytes).read(batch, words);
    TESSEL_UNROLL
    for (int i = 0; i < N; ++i) {
      const bool negative = samples.kind == NumberClass::signed_integer && static_cast<i64>(words[i]) < 0;
      const bool below = negative == integer.first_negative ? words[i] < integer.first : negative;
      const i64 bin = integer.index_of_word(words[i], negative);
      const i64 side = below ? is_below : is_above;
      bins[i] = bin != no_bin ? bin : side;
    }
  }
};

struct Points {
  static constexpr int max_axes = 3;
  i64 n = 0;
  /// With none, every row is in bin 0.
  int dimensions = 0;
  Axis axes[max_axes];
  /// Each channel of a row is a sample of its own, for a table of its own.
  i64 channels = 1;
  i64 channel_bytes = 0;
  /// The bins are then those of the outliers: 0 below, 1 above, 2 NaN.
  bool outliers = false;

  /// Whether place_evenly may be used: reals in even bins or integers in their own, with 32-bit numbers throughout.
  [[nodiscard]] bool are_even() const {
    bool even = !outliers && channels == 1;
    i64 bins = 1;
    for (int d = 0; d < dimensions && even; ++d) {
      const Axis& axis = axes[d];
      even =
          axis.is_even() && static_cast<u64>(axis.samples.stride_bytes) <= UINT32_MAX && axis.count < INT32_MAX / bins;
      bins *= even ? axis.count : 1;
    }
    return even;
  }

  /// `place` in a third of the instructions, for a batch that spans under 2^15 rows. All loads start before any is
  /// used.
  template <int N>
  TESSEL_FUNCTION void place_evenly(const RowBatch& batch, int (&bins)[N]) const {
    const i64 first = min(batch.first, batch.last);
    const auto reach = static_cast<int>(min<i64>(batch.last - batch.first, INT16_MAX));
    u64 words[max_axes][N] = {};
    TESSEL_UNROLL
    for (int d = 0; d < max_axes; ++d) {
      if (d < dimensions) {
        axes[d].samples.read_near(first, static_cast<int>(batch.step), max(reach, 0), words[d]);
      }
    }
    TESSEL_UNROLL
    for (int i = 0; i < N; ++i) {
      bins[i] = i * static_cast<int>(batch.step) <= reach ? 0 : no_bin;
    }
    TESSEL_UNROLL
    for (int d = 0; d < max_axes; ++d) {
      if (d < dimensions) {
        axes[d].refine_evenly(words[d], bins);
      }
    }
  }

  /// The bins of one channel of a batch of rows, with the last axis fastest. A row that has none, or is past the end,
  /// gets a negative number.
  template <int N>
  TESSEL_FUNCTION void place(const RowBatch& batch, i64 channel, i64 (&bins)[N]) const {
    TESSEL_UNROLL
    for (i64& bin : bins) {
      bin = channel;
    }
    TESSEL_UNROLL
    for (int d = 0; d < max_axes; ++d) {
      if (d < dimensions) {
        i64 own[N];
        axes[d].place(batch, channel * channel_bytes, own);
        TESSEL_UNROLL
        for (int i = 0; i < N; ++i) {
          bins[i] = (bins[i] | own[i]) < 0 ? min(bins[i], own[i]) : bins[i] * axes[d].count + own[i];
        }
      }
    }
    TESSEL_UNROLL
    for (int i = 0; i < N; ++i) {
      if (outliers) {
        const i64 number = bins[i] == is_not_a_number ? 2 : bins[i] - is_below;
        bins[i] = bins[i] < 0 ? number : no_bin;
      }
      bins[i] = batch.has(i) ? bins[i] : no_bin;
    }
  }
};

}  // namespace tessel::detail::histogram
