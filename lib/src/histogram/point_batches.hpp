// Bins Points on a CPU, a batch at a time. Even bins have loops here that the compiler makes vectors of; they
// give the bins of Points::place, which serves the rest.
#pragma once

#include <algorithm>
#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/histogram/points.hpp>

#include "backend/fma_target.hpp"
#include "histogram/batch_reads.hpp"
#include "histogram/integer_offsets.hpp"

namespace tessel::detail::histogram {

/// UniformRule::index, unless crowded. The library is compiled with contraction off, so the edge's product is rounded.
template <class Element>
void place_evenly(const UniformRule rule, const Element element, i64* __restrict bins) {
  constexpr double rounder = 0x1.8p52;
  for (i64 i = 0; i < points_batch; ++i) {
    const double x = element(i);
    const double shifted = (x - rule.low) * rule.inverse_step + rounder;
    const double edge = (shifted - rounder) * rule.step + rule.low;
    const auto bin = static_cast<i64>(bit_cast<u64>(shifted) - bit_cast<u64>(rounder) - (x < edge ? 1 : 0));
    const i64 unless_below = x >= rule.low ? 0 : no_bin;
    const i64 unless_above = x <= rule.high ? 0 : no_bin;
    bins[i] = min(bin, rule.count - 1) | unless_below | unless_above;
  }
}

/// IntegerRule::index, if it has_offsets.
template <class Word>
void place_by_offsets(const IntegerRule rule, const Word word, i64* __restrict bins) {
  for (i64 i = 0; i < points_batch; ++i) {
    const u64 offset = word(i) - rule.first;
    bins[i] = offset < static_cast<u64>(rule.count) ? static_cast<i64>(offset) : no_bin;
  }
}

inline void place_on_axis(const Points& points, int d, const RowBatch& rows, i64 channel, i64 (&bins)[points_batch]) {
  const Axis& axis = points.axes[d];
  const i64 shift_bytes = channel * points.channel_bytes;
  const AnyNumbers samples = axis.samples.shifted(shift_bytes);
  prefetch_ahead(samples, rows, d == 0 && channel == 0);
  if (axis.kind == Axis::Kind::integer && has_offsets(axis.integer, are_u64(samples))) {
    with_words(samples, rows, [&](const auto word) { place_by_offsets(axis.integer, word, bins); });
  } else if (axis.kind != Axis::Kind::uniform || axis.uniform.crowded) {
    axis.place(rows, shift_bytes, bins);
  } else {
    with_reals(samples, rows, [&](const auto element) { place_evenly(axis.uniform, element, bins); });
  }
}

/// Points::place, not for outliers. A row in no bin may get any negative number.
inline void place_batch(const Points& points, const RowBatch& rows, i64 channel, i64 (&bins)[points_batch]) {
  if (!rows.has(points_batch - 1)) {
    points.place(rows, channel, bins);
    return;
  }
  const bool starts_with_axis = channel == 0 && points.dimensions > 0;
  starts_with_axis ? place_on_axis(points, 0, rows, 0, bins) : void(std::fill_n(bins, points_batch, channel));
  for (int d = starts_with_axis ? 1 : 0; d < points.dimensions; ++d) {
    alignas(64) i64 own[points_batch];
    place_on_axis(points, d, rows, channel, own);
    const i64 count = points.axes[d].count;
    for (int i = 0; i < points_batch; ++i) {
      bins[i] = (bins[i] * count + own[i]) | ((bins[i] | own[i]) < 0 ? no_bin : 0);
    }
  }
}

/// Calls visit(rows, bins) for each batch and channel of a share.
template <class Visit>
void for_each_batch(const Points& points, const Share& share, const Visit& visit) {
  simd::with_widest_vectors([&] {
    alignas(64) i64 bins[points_batch];
    for (i64 first = share.begin; first < share.begin + share.size; first += points_batch) {
      const RowBatch rows{first, 1, share.begin + share.size - 1};
      for (i64 channel = 0; channel < points.channels; ++channel) {
        place_batch(points, rows, channel, bins);
        visit(rows, bins);
      }
    }
  });
}

}  // namespace tessel::detail::histogram
