// The rules that put a sample in a bin, behind the classes of tessel/bins.hpp and edge_bins.hpp. They need no Kokkos.
#pragma once

#include <cfloat>
#include <cstdint>
#include <tessel/detail/backend/arithmetic.hpp>
#include <tessel/detail/backend/report_fault.hpp>
#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/core/error.hpp>
#include <tessel/detail/core/kernel_scope.hpp>
#include <type_traits>

namespace tessel::detail::histogram {

/// tessel::no_bin
inline constexpr i64 no_bin = -1;

/// NumPy's evenly spaced edges, and the search for a sample among them.
struct UniformRule {
  i64 count;
  double low;
  double high;
  double step;
  double inverse_step;
  /// Whether bins are so few ulps wide that rounding moves an edge by a good part of a bin, or are `halved`.
  bool crowded;
  /// Whether high - low overflows. The step is then that of half the range, and edges are doubled.
  bool halved;
  /// Whether there are bins, with finite edges that ascend. A subnormal step may round to zero, or too far up.
  bool usable;

  TESSEL_FUNCTION UniformRule() : UniformRule(1, 0, 1) {}
  TESSEL_FUNCTION UniformRule(i64 bin_count, double first_edge, double last_edge)
      : count(bin_count), low(first_edge), high(last_edge), halved(!is_finite(rounded_difference(high, low))) {
    const Rounded<double> scale = halved ? 0.5 : 1;
    step = ((scale * high - scale * low) / static_cast<double>(max<i64>(count, 1))).value;
    inverse_step = rounded_quotient(1.0, max(step, DBL_MIN));
    crowded = halved || step < max(DBL_MIN, max(-low, high) * 0x1p-40);
    usable = count >= 1 && is_finite(low) && is_finite(high) && step > 0 && any_edge(count - 1) <= high;
  }

  /// Edge i, for whole i below count, unless halved.
  TESSEL_FUNCTION double edge(double i) const { return (Rounded<double>(i) * step + low).value; }

  TESSEL_FUNCTION double any_edge(i64 i) const {
    const Rounded<double> place = static_cast<double>(i);
    return halved ? ((place * step + Rounded<double>(low) * 0.5) * 2.0).value : edge(place.value);
  }

  TESSEL_FUNCTION bool covers(double x) const { return is_within(x, low, high); }

  /// The bin of a covered sample, unless crowded. An estimate finds the nearest edge, and one exact comparison with
  /// that edge settles the side, so a sample on an edge costs what any other does. Index is u32 or u64.
  template <class Index>
  TESSEL_FUNCTION Index beside_nearest_edge(double x) const {
    TESSEL_STRICT_MATH
    constexpr double rounder = 0x1.8p52;  // adding it leaves the nearest integer in the low bits
    const double shifted = rounded_sum(rounded_difference(x, low) * inverse_step, rounder);  // may be fused
    const auto nearest = static_cast<Index>(bit_cast<u64>(shifted) - bit_cast<u64>(rounder));
    const Index bin = nearest - (x < edge(rounded_difference(shifted, rounder)) ? 1 : 0);
    return min(bin, static_cast<Index>(count - 1));  // the last bin is closed
  }

  TESSEL_FUNCTION i64 by_bisection(double x) const {
    i64 bin = 0;
    for (i64 end = count; end - bin > 1;) {
      const i64 middle = bin + (end - bin) / 2;
      (x < any_edge(middle) ? end : bin) = middle;
    }
    return bin;
  }

  template <class Sample>
  TESSEL_FUNCTION i64 index(Sample sample) const {
    const auto x = static_cast<double>(sample);
    if (is_nan(sample) || !covers(x)) {
      return no_bin;
    }
    return crowded ? by_bisection(x) : static_cast<i64>(beside_nearest_edge<u64>(x));
  }

  /// Whether `slot` may be used, for a count below 2^32.
  [[nodiscard]] bool has_slots() const { return !crowded; }

  /// `index` without branches, and with `count` for no bin.
  template <class Sample>
  TESSEL_FUNCTION u32 slot(Sample sample) const {
    const auto x = static_cast<double>(sample);
    const u32 bin = beside_nearest_edge<u32>(x);
    return covers(x) ? bin : static_cast<u32>(count);
  }
};

template <class Integer>
TESSEL_FUNCTION constexpr bool is_negative([[maybe_unused]] Integer x) {
  if constexpr (std::is_signed_v<Integer>) {
    return x < 0;
  } else {
    return false;
  }
}

/// A bin for each of `count` integers. Signed and unsigned 64-bit values together need 65 bits: a sign and a word.
struct IntegerRule {
  i64 count;
  u64 first;
  bool first_negative;

  template <class Sample>
  TESSEL_FUNCTION i64 index(Sample sample) const {
    return index_of_word(static_cast<u64>(+sample), is_negative(sample));  // the sign extends
  }

  TESSEL_FUNCTION i64 index_of_word(u64 word, bool negative) const {
    // The difference is exact when its borrow is what the two signs call for.
    const int borrow = word < first ? 1 : 0;
    const bool exact = borrow == (first_negative ? 1 : 0) - (negative ? 1 : 0);
    return exact && word - first < static_cast<u64>(count) ? static_cast<i64>(word - first) : no_bin;
  }

  [[nodiscard]] static bool has_slots() { return true; }

  template <class Sample>
  TESSEL_FUNCTION u32 slot(Sample sample) const {
    return min(static_cast<u32>(index(sample)), static_cast<u32>(count));
  }
};

/// Whether a sample is in a bin just if its extended word less rule.first, modulo 2^64, is below rule.count. Samples
/// of any type but u64 extend to an i64.
inline bool has_offsets(const IntegerRule& rule, bool of_u64) {
  const u64 most = of_u64 ? UINT64_MAX : INT64_MAX;
  return rule.first_negative ? !of_u64 : rule.first <= most - static_cast<u64>(rule.count - 1);
}

/// Bins between ascending edges, of which there are count + 1.
struct EdgeRule {
  i64 count;
  double low;
  double high;
  const double* edges;

  TESSEL_FUNCTION bool covers(double x) const { return is_within(x, low, high); }

  /// For each covered sample, the last bin that starts at or below it. The searches go in step, so their loads overlap.
  template <int N>
  TESSEL_FUNCTION void search(const double (&x)[N], i64 (&bins)[N]) const {
    TESSEL_UNROLL
    for (i64& bin : bins) {
      bin = 0;
    }
    for (i64 left = count - 1; left > 0; left /= 2) {
      const i64 step = (left + 1) / 2;
      TESSEL_UNROLL
      for (int i = 0; i < N; ++i) {
        bins[i] += edges[bins[i] + step] <= x[i] ? step : 0;
      }
    }
  }

  template <class Sample>
  TESSEL_FUNCTION i64 index(Sample sample) const {
    const double x[1] = {static_cast<double>(sample)};
    i64 bin[1];
    search(x, bin);
    return is_nan(sample) || !covers(x[0]) ? no_bin : bin[0];
  }
};

/// Whether the steps and edges that follow from this end of a range could be subnormal, or have such a reciprocal.
TESSEL_FUNCTION bool is_extreme(double end) {
  const u64 exponent = magnitude_bits(end) >> 52;
  return magnitude_bits(end) != 0 && (exponent < 200 || exponent > 2000);
}

/// rule.index(sample) in a user's thread, which may flush subnormal numbers to zero. `extreme` edges could meet them.
template <class Rule, class Sample>
TESSEL_FUNCTION i64 index_in_any_thread(const Rule& rule, [[maybe_unused]] bool extreme, Sample sample) {
#if TESSEL_HOST_PASS
  if (__builtin_expect(extreme || is_subnormal(sample), 0)) {
    const Rule own_rule = rule;  // copies, so that the usual path can keep these in registers
    const Sample own_sample = sample;
    return with_subnormals([&] { return own_rule.index(own_sample); });
  }
#endif
  return rule.index(sample);
}

struct BinsAccess {
  template <class Bins>
  static auto rule(const Bins& bins) {
    return bins.rule_;
  }
};

}  // namespace tessel::detail::histogram
