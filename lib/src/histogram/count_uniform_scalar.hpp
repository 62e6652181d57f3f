// The loops of count_uniform.hpp, one element at a time.
#pragma once

#include <tessel/detail/backend/arithmetic.hpp>

#include "histogram/count_uniform.hpp"

namespace tessel::detail::histogram {

template <class Real>
void plain_count_uniform(const UniformRule rule, const Real* samples, i64 size, const SlotTable table) {
  const auto slot = [&](Real sample) -> u32 {
    const u32 bin = rule.slot(sample);
    return bin == rule.count ? 0 : bin + 1;
  };
  i64 i = 0;
  for (; i + SlotTable::group <= size; i += SlotTable::group) {
    const u32 slots[] = {slot(samples[i]), slot(samples[i + 1]), slot(samples[i + 2]), slot(samples[i + 3])};
    table.add_group(slots);
  }
  for (; i < size; ++i) {
    table.add(slot(samples[i]));
  }
}

}  // namespace tessel::detail::histogram
