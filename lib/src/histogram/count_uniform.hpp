// The inner loops of the CPU's histogram. count_uniform_highway.cpp defines them with run-time SIMD dispatch; in a
// build without Highway, count_uniform_portable.cpp does. Both give the bits of count_uniform_scalar.hpp.
#pragma once

#include <tessel/detail/histogram/bin_rules.hpp>

#include "histogram/slot_table.hpp"

namespace tessel::detail::histogram {

/// Counts each sample in a table of rule.count + 2 slots. Slot 0 is no bin, and slot b + 1 is bin b. The last bin's
/// samples may also go to the slot after its own.
void count_uniform(const UniformRule& rule, const float* samples, i64 size, const SlotTable& table);
void count_uniform(const UniformRule& rule, const double* samples, i64 size, const SlotTable& table);

}  // namespace tessel::detail::histogram
