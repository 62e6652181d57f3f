#include "histogram/count_outliers.hpp"

#include <algorithm>

#include "backend/fma_target.hpp"
#include "histogram/batch_reads.hpp"
#include "histogram/integer_offsets.hpp"

namespace tessel::detail::histogram {
namespace {

// A row's reason is the lowest that an axis has given, as in Points::place, or 0 while it is inside.

template <class Element>
void compare_reals(double low, double high, const Element element, i64* __restrict reasons) {
  for (i64 i = 0; i < points_batch; ++i) {
    const double x = element(i);
    const i64 from_above = x <= high ? 0 : is_above;
    const i64 from_below = x >= low ? 0 : is_below;
    static_assert(is_above + is_below == is_not_a_number);
    reasons[i] = min(reasons[i], from_above + from_below);
  }
}

/// For a rule that has_offsets. Flipping the top bit puts signed words in the order of unsigned ones.
template <class Word>
void compare_words(const IntegerRule rule, bool of_u64, const Word word, i64* __restrict reasons) {
  const u64 flip = of_u64 ? 0 : u64{1} << 63;
  for (i64 i = 0; i < points_batch; ++i) {
    const i64 side = (word(i) ^ flip) < (rule.first ^ flip) ? is_below : is_above;
    reasons[i] = min(reasons[i], word(i) - rule.first < static_cast<u64>(rule.count) ? 0 : side);
  }
}

void compare_on_axis(const Points& points, int d, const RowBatch& rows, i64 channel, i64 (&reasons)[points_batch]) {
  const Axis& axis = points.axes[d];
  const i64 shift_bytes = channel * points.channel_bytes;
  const AnyNumbers samples = axis.samples.shifted(shift_bytes);
  prefetch_ahead(samples, rows, d == 0 && channel == 0);
  const bool whole = rows.has(points_batch - 1);
  if (whole && axis.kind != Axis::Kind::integer) {
    const bool edges = axis.kind == Axis::Kind::edges;
    with_reals(samples, rows, [&](const auto element) {
      compare_reals(edges ? axis.edges.low : axis.uniform.low, edges ? axis.edges.high : axis.uniform.high, element,
                    reasons);
    });
  } else if (whole && has_offsets(axis.integer, are_u64(samples))) {
    with_words(samples, rows, [&](const auto word) { compare_words(axis.integer, are_u64(samples), word, reasons); });
  } else {
    i64 bins[points_batch];
    axis.place(rows, shift_bytes, bins);
    for (int i = 0; i < points_batch && rows.has(i); ++i) {
      reasons[i] = min(reasons[i], bins[i]);
    }
  }
}

}  // namespace

void count_outliers(const PointsJob& job, const Share& share, u32* counts) {
  const Points& points = job.points;
  simd::with_widest_vectors([&] {
    i64 below = 0;
    i64 above = 0;
    i64 nans = 0;
    for (i64 first = share.begin; first < share.begin + share.size; first += points_batch) {
      const RowBatch rows{first, 1, share.begin + share.size - 1};
      for (i64 channel = 0; channel < points.channels; ++channel) {
        alignas(64) i64 reasons[points_batch] = {};
        for (int d = 0; d < points.dimensions; ++d) {
          compare_on_axis(points, d, rows, channel, reasons);
        }
        i64 any = 0;
        for (const i64 reason : reasons) {
          any |= reason;
        }
        if (any != 0) {
          below += std::count(reasons, reasons + points_batch, is_below);
          above += std::count(reasons, reasons + points_batch, is_above);
          nans += std::count(reasons, reasons + points_batch, is_not_a_number);
        }
      }
    }
    counts[0] = static_cast<u32>(below);
    counts[1] = static_cast<u32>(above);
    counts[2] = static_cast<u32>(nans);
  });
}

}  // namespace tessel::detail::histogram
