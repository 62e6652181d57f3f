// IntegerRule as one subtraction and one comparison, which is all that it takes away from the ends of 64 bits.
#pragma once

#include <cstdint>
#include <tessel/detail/core/strided.hpp>
#include <tessel/detail/histogram/bin_rules.hpp>

#include "histogram/slot_table.hpp"

namespace tessel::detail::histogram {

/// Counts points whose rules have offsets, and whose columns have one stride. The slot after the bins is for no bin.
template <int Dimensions, class Integer>
void count_offsets(const IntegerRule (&rules)[Dimensions], const Strided<const Integer> (&columns)[Dimensions],
                   i64 size, const SlotTable& table) {
  struct {
    const Integer* samples;
    u64 first;
    u64 count;
  } axes[Dimensions];
  u64 bins = 1;
  for (int d = 0; d < Dimensions; ++d) {
    axes[d] = {columns[d].data, rules[d].first, static_cast<u64>(rules[d].count)};
    bins *= axes[d].count;
  }
  table.add_each(size, [axes, bins, stride = columns[0].stride](i64 i) {
    u64 bin = 0;
    for (const auto& axis : axes) {
      const u64 offset = static_cast<u64>(+axis.samples[i * stride]) - axis.first;
      if (Dimensions > 1 && __builtin_expect(offset >= axis.count, 0)) {
        return bins;  // a branch for each axis takes a fifth less than selecting
      }
      bin = bin * axis.count + offset;
    }
    return Dimensions > 1 ? bin : min(bin, bins);
  });
}

}  // namespace tessel::detail::histogram
