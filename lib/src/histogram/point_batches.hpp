// Bins Points on a CPU, a batch at a time. Even bins have loops here that the compiler makes vectors of; they
// give the bins of Points::place, which serves the rest.
#pragma once

#include <algorithm>
#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/histogram/points.hpp>
#include <tessel/detail/histogram/tuning.hpp>

#include "backend/fma_target.hpp"

namespace tessel::detail::histogram {

inline constexpr int points_batch = tuning::cpu::points_batch;

using Batch = double[points_batch];

template <class Real>
void read_whole_batch(const char* first, i64 stride_bytes, Batch& reals) {
  if (stride_bytes == sizeof(Real)) {
    std::copy_n(reinterpret_cast<const Real*>(first), points_batch, reals);
    return;
  }
  for (int i = 0; i < points_batch; ++i) {
    reals[i] = *reinterpret_cast<const Real*>(first + i * stride_bytes);
  }
}

/// AnyNumbers::read, for consecutive rows. They are in `spare` unless they lie as contiguous doubles already.
inline const Batch& read_batch(const AnyNumbers& numbers, const RowBatch& rows, Batch& spare) {
  const char* const first = numbers.data + rows.first * numbers.stride_bytes;
  if (numbers.kind != NumberClass::real || !rows.has(points_batch - 1)) {
    numbers.read(rows, spare);
    return spare;
  }
  if (numbers.stride_bytes == numbers.bytes && rows.has(tuning::cpu::prefetch_samples + points_batch)) {
    for (int byte = 0; byte < points_batch * numbers.bytes; byte += 64) {
      __builtin_prefetch(first + tuning::cpu::prefetch_samples * numbers.bytes + byte);
    }
  }
  if (numbers.bytes == sizeof(float)) {
    read_whole_batch<float>(first, numbers.stride_bytes, spare);
  } else if (numbers.stride_bytes != sizeof(double)) {
    read_whole_batch<double>(first, numbers.stride_bytes, spare);
  } else {
    return *reinterpret_cast<const Batch*>(first);
  }
  return spare;
}

/// UniformRule::index, unless crowded. The library is compiled with contraction off, so the edge's product is rounded.
inline void place_evenly(const UniformRule rule, const double (&x)[points_batch], i64 (&bins)[points_batch]) {
  constexpr double rounder = 0x1.8p52;
  for (int i = 0; i < points_batch; ++i) {
    const double shifted = (x[i] - rule.low) * rule.inverse_step + rounder;
    const double edge = (shifted - rounder) * rule.step + rule.low;
    const auto bin = static_cast<i64>(bit_cast<u64>(shifted) - bit_cast<u64>(rounder) - (x[i] < edge ? 1 : 0));
    const i64 unless_below = x[i] >= rule.low ? 0 : no_bin;
    const i64 unless_above = x[i] <= rule.high ? 0 : no_bin;
    bins[i] = min(bin, rule.count - 1) | unless_below | unless_above;
  }
}

inline void place_on_axis(const Axis& axis, const RowBatch& rows, i64 shift_bytes, i64 (&bins)[points_batch]) {
  if (axis.kind != Axis::Kind::uniform || axis.uniform.crowded) {
    axis.place(rows, shift_bytes, bins);
    return;
  }
  alignas(64) Batch spare;
  place_evenly(axis.uniform, read_batch(axis.samples.shifted(shift_bytes), rows, spare), bins);
}

/// Points::place, but a row in no bin may get any negative number.
inline void place_batch(const Points& points, const RowBatch& rows, i64 channel, i64 (&bins)[points_batch]) {
  if (points.outliers || !rows.has(points_batch - 1)) {
    points.place(rows, channel, bins);
    return;
  }
  const bool starts_with_axis = channel == 0 && points.dimensions > 0;
  starts_with_axis ? place_on_axis(points.axes[0], rows, 0, bins) : void(std::fill_n(bins, points_batch, channel));
  for (int d = starts_with_axis ? 1 : 0; d < points.dimensions; ++d) {
    alignas(64) i64 own[points_batch];
    place_on_axis(points.axes[d], rows, channel * points.channel_bytes, own);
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
