// The inner loops of the CPU's histogram. count_uniform_highway.cpp defines them with run-time SIMD dispatch; in a
// build without Highway, count_uniform_portable.cpp does. Both give the bits of count_uniform_scalar.hpp.
#pragma once

#include <tessel/detail/core/strided.hpp>
#include <tessel/detail/histogram/points.hpp>

#include "backend/fma_target.hpp"
#include "histogram/slot_table.hpp"

namespace tessel::detail::histogram {

/// Points of one type and stride, in even bins that are not crowded. A column of samples has one dimension.
template <class Sample>
struct UniformPoints {
  struct Axis {
    const UniformRule* rule;
    const Sample* samples;
  };

  int dimensions;
  i64 stride;
  Axis axes[Points::max_axes];
};

/// Counts each point in a table with two more slots than bins. Slot 0 is no bin, and slot b + 1 is bin b, with the last
/// axis fastest. In one dimension, the last bin's samples may also go to the slot after its own.
void count_uniform(const UniformPoints<float>& points, i64 size, const SlotTable& table);
void count_uniform(const UniformPoints<double>& points, i64 size, const SlotTable& table);

template <class Integer>
void convert_all(Strided<const Integer> integers, i64 size, double* __restrict reals) {
#pragma GCC unroll 4
  for (i64 i = 0; i < size; ++i) {
    reals[i] = static_cast<double>(integers[i]);
  }
}

/// Integers are made doubles first, a batch at a time.
template <class Integer>
void count_uniform(const UniformPoints<Integer>& points, i64 size, const SlotTable& table) {
  alignas(64) double reals[Points::max_axes][tuning::cpu::batch];
  UniformPoints<double> converted{points.dimensions, 1, {}};
  for (i64 done = 0; done < size; done += tuning::cpu::batch) {
    const i64 batch = min<i64>(tuning::cpu::batch, size - done);
    for (int d = 0; d < points.dimensions; ++d) {
      const Strided<const Integer> integers{points.axes[d].samples, points.stride};
      simd::with_widest_vectors([&] { convert_all(integers.from(done), batch, reals[d]); });
      converted.axes[d] = {points.axes[d].rule, reals[d]};
    }
    count_uniform(converted, batch, table);
  }
}

/// Without Highway, the loops of point_batches.hpp are quicker for points.
bool count_uniform_has_vectors();

}  // namespace tessel::detail::histogram
