// The privatised histogram of one column whose table fits scratch: clear, count with scratch atomics, add to the
// output.
#pragma once

#include <tessel/detail/histogram/job.hpp>
#include <tessel/detail/histogram/tuning.hpp>
#include <tessel/detail/team/vector_load.hpp>

namespace tessel::detail::histogram {

/// Counts in scratch, in interleaved copies of the table: a lane's copy decides its bank. One-byte samples are counted
/// by value, and the bin rule is applied to the 256 totals.
template <class Sample, class Rule>
struct CountInScratch {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_sm = tuning::teams_per_sm;
  static constexpr bool by_value = sizeof(Sample) == 1;

  struct Scratch {
    u32 table[tuning::table_words];
  };

  HistogramJob<Sample, Rule> job;
  int copies;  // a power of two

  /// Counters in one copy; the last takes the samples that are in no bin.
  TESSEL_FUNCTION static i64 slots(const Rule& rule) { return by_value ? 256 : rule.count + 1; }

  /// How many copies fit, or 0 if the table is too large.
  static int copies_for(const Rule& rule) {
    int fitting = tuning::max_copies;
    while (fitting * slots(rule) > tuning::table_words) {
      fitting /= 2;
    }
    return fitting;
  }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const int spacing = by_value ? tuning::max_copies : copies;
    const int words = static_cast<int>(slots(job.rule)) * spacing;
    for (int i = team.rank(); i < words; i += threads) {
      scratch.table[i] = 0;
    }
    team.barrier();  // the table is zero before anything is added

    u32* const own_copy = scratch.table + (team.lane() & (spacing - 1));
    for_each_vectorised<tuning::loads_in_flight>(team, job.samples, job.n, [&](Sample sample) {
      if constexpr (by_value) {
        add_relaxed(own_copy + static_cast<u8>(sample) * spacing, 1U);
      } else {
        add_relaxed(own_copy + job.rule.slot(sample) * spacing, 1U);
      }
    });
    team.barrier();  // the table is complete before it is summed

    const int counted = by_value ? 256 : static_cast<int>(job.rule.count);
    for (int slot = team.rank(); slot < counted; slot += threads) {
      u32 count = 0;
      for (int copy = 0; copy < spacing; ++copy) {
        count += scratch.table[slot * spacing + ((copy + slot) & (spacing - 1))];  // rotated, to spread over the banks
      }
      job.counts.add(by_value ? job.rule.index(static_cast<Sample>(slot)) : slot, count);
    }
  }
};

}  // namespace tessel::detail::histogram
