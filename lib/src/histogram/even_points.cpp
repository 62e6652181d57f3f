#include "histogram/even_points.hpp"

#include <algorithm>
#include <tessel/detail/histogram/tuning.hpp>

#include "histogram/batch_reads.hpp"
#include "histogram/count_uniform.hpp"
#include "histogram/integer_offsets.hpp"

namespace tessel::detail::histogram {
namespace {

/// One channel of consecutive rows.
struct Block {
  const Points& points;
  i64 channel;
  i64 first;
  i64 size;

  template <class Sample>
  [[nodiscard]] Strided<const Sample> column(int axis) const {
    const AnyNumbers samples = points.axes[axis].samples.shifted(channel * points.channel_bytes);
    const Strided<const Sample> all{reinterpret_cast<const Sample*>(samples.data),
                                    points.axes[0].samples.stride_bytes / i64{sizeof(Sample)}};
    return all.from(first);
  }
};

template <class Sample>
void count_in_uniform_bins(const Block& block, const SlotTable& table) {
  UniformPoints<Sample> points{block.points.dimensions, block.column<Sample>(0).stride, {}};
  for (int axis = 0; axis < points.dimensions; ++axis) {
    points.axes[axis] = {&block.points.axes[axis].uniform, block.column<Sample>(axis).data};
  }
  count_uniform(points, block.size, table);
}

template <int Dimensions, class Integer>
void count_in_integer_bins(const Block& block, const SlotTable& table) {
  IntegerRule rules[Dimensions];
  Strided<const Integer> columns[Dimensions];
  for (int axis = 0; axis < Dimensions; ++axis) {
    rules[axis] = block.points.axes[axis].integer;
    columns[axis] = block.column<Integer>(axis);
  }
  count_offsets(rules, columns, block.size, table.from(1));
}

template <class Integer>
void count_integers(const Block& block, const SlotTable& table) {
  constexpr decltype(&count_in_integer_bins<1, Integer>) loops[] = {
      count_in_integer_bins<1, Integer>, count_in_integer_bins<2, Integer>, count_in_integer_bins<3, Integer>};
  (block.points.axes[0].kind == Axis::Kind::uniform ? count_in_uniform_bins<Integer>
                                                    : loops[block.points.dimensions - 1])(block, table);
}

void count_block(const Block& block, const SlotTable& table) {
  const AnyNumbers& samples = block.points.axes[0].samples;
  const bool is_signed = samples.kind == NumberClass::signed_integer;
  if (samples.kind == NumberClass::real) {
    samples.bytes == 8 ? count_in_uniform_bins<double>(block, table) : count_in_uniform_bins<float>(block, table);
  } else if (samples.bytes == 8) {
    is_signed ? count_integers<i64>(block, table) : count_integers<u64>(block, table);
  } else if (samples.bytes == 4) {
    is_signed ? count_integers<std::int32_t>(block, table) : count_integers<u32>(block, table);
  } else if (samples.bytes == 2) {
    is_signed ? count_integers<std::int16_t>(block, table) : count_integers<u16>(block, table);
  } else {
    is_signed ? count_integers<std::int8_t>(block, table) : count_integers<u8>(block, table);
  }
}

/// Each channel has a slot before its bins and one after.
i64 slots_of(const PointsJob& job) { return job.counts.table.size + 2 * job.points.channels; }

}  // namespace

bool are_even_points(const Points& points) {
  const AnyNumbers& first = points.axes[0].samples;
  const auto is_even = [&](const Axis& axis) {
    const AnyNumbers& own = axis.samples;
    if (axis.kind != points.axes[0].kind || own.kind != first.kind || own.bytes != first.bytes ||
        own.stride_bytes != first.stride_bytes) {
      return false;
    }
    return axis.kind == Axis::Kind::uniform
               ? !axis.uniform.crowded && count_uniform_has_vectors()
               : axis.kind == Axis::Kind::integer && has_offsets(axis.integer, are_u64(own));
  };
  return !points.outliers && points.dimensions > 0 && points.channels > 0 &&
         std::all_of(points.axes, points.axes + points.dimensions, is_even);
}

i64 even_points_scratch_words(const PointsJob& job) { return SlotTable::words(slots_of(job)); }

void count_even_points(const PointsJob& job, const Share& share, u32* scratch) {
  const Points& points = job.points;
  const SlotTable table(scratch, slots_of(job));
  const i64 bins = job.counts.table.size / points.channels;
  const i64 rows = points.channels > 1 ? tuning::cpu::rows_for_all_channels : share.size;
  for (i64 done = 0; done < share.size; done += rows) {
    for (i64 channel = 0; channel < points.channels; ++channel) {
      count_block({points, channel, share.begin + done, min(rows, share.size - done)},
                  table.from(channel * (bins + 2)));
    }
  }
  u32* const totals = table.join(slots_of(job));
  for (i64 channel = 0; channel < points.channels; ++channel) {
    u32* const slots = totals + channel * (bins + 2);
    if (points.axes[0].kind == Axis::Kind::uniform) {
      slots[bins] += slots[bins + 1];  // those on the upper edge
    }
    std::copy(slots + 1, slots + 1 + bins, scratch + channel * bins);
  }
}

}  // namespace tessel::detail::histogram
