// The loops of count_uniform.hpp, one element at a time.
#pragma once

#include <tessel/detail/backend/arithmetic.hpp>

#include "histogram/count_uniform.hpp"

namespace tessel::detail::histogram {

template <int Dimensions, class Real>
void count_singly(const UniformPoints<Real>& points, i64 first, i64 end, const SlotTable& table) {
  struct {
    UniformRule rule;
    const Real* samples;
  } axes[Dimensions];
  for (int d = 0; d < Dimensions; ++d) {
    axes[d] = {*points.axes[d].rule, points.axes[d].samples + first * points.stride};
  }
  table.add_each(end - first, [axes, stride = points.stride](i64 i) {
    u32 cell = 0;
    bool inside = true;
    for (const auto& [rule, samples] : axes) {
      const u32 bin = rule.slot(samples[i * stride]);
      inside &= bin != rule.count;
      cell = cell * static_cast<u32>(rule.count) + bin;
    }
    return inside ? cell + 1 : 0;
  });
}

/// Counts the points from `first` up to `end`.
template <class Real>
void plain_count_uniform(const UniformPoints<Real>& points, i64 first, i64 end, const SlotTable& table) {
  constexpr decltype(&count_singly<1, Real>) loops[] = {count_singly<1, Real>, count_singly<2, Real>,
                                                        count_singly<3, Real>};
  loops[points.dimensions - 1](points, first, end, table);
}

}  // namespace tessel::detail::histogram
