// The wide histogram: a table in each team's scratch where it fits, and atomics on the output where it does not.
#pragma once

#include <tessel/histogram/job.hpp>
#include <tessel/histogram/tuning.hpp>
#include <tessel/tile/copy.hpp>
#include <tessel/tile/launch_wide.hpp>
#include <tessel/tile/sweep.hpp>

namespace tessel::detail {

/// Counts in scratch, in interleaved copies of the table: a lane's copy decides its bank. One-byte samples are counted
/// by value, and the bin rule is applied to the 256 totals.
template <class Sample, class Rule>
struct CountInScratch {
  static constexpr int threads = histogram_tuning::threads;
  static constexpr int teams_per_core = histogram_tuning::teams_per_core;
  static constexpr bool by_value = sizeof(Sample) == 1;

  struct Scratch {
    u32 table[histogram_tuning::table_words];
  };

  HistogramJob<Sample, Rule> job;
  int copies;  // a power of two

  /// Counters in one copy; the last takes the samples that are in no bin.
  TESSEL_FUNCTION static i64 slots(const Rule& rule) { return by_value ? 256 : rule.count + 1; }

  /// How many copies fit, or 0 if this kernel cannot take the rule.
  static int copies_for(const Rule& rule) {
    int fitting = by_value || rule.has_slots() ? histogram_tuning::max_copies : 0;
    while (fitting * slots(rule) > histogram_tuning::table_words) {
      fitting /= 2;
    }
    return fitting;
  }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const int spacing = by_value ? histogram_tuning::max_copies : copies;
    const int words = static_cast<int>(slots(job.rule)) * spacing;
    for (int i = team.rank(); i < words; i += threads) {
      scratch.table[i] = 0;
    }
    team.barrier();  // the table is zero before anything is added

    u32* const own_copy = scratch.table + (team.lane() & (spacing - 1));
    sweep<histogram_tuning::loads_in_flight>(team, job.samples, job.n, [&](Sample sample) {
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

/// Any number of bins.
template <class Sample, class Rule>
struct CountInOutput {
  static constexpr int threads = 256;
  static constexpr int teams_per_core = 4;
  using Scratch = NoScratch;

  HistogramJob<Sample, Rule> job;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    RunCounter counter(job.counts);
    sweep<1>(team, job.samples, job.n, [&](Sample sample) { counter.add(job.rule.index(sample)); });
    counter.flush();
  }
};

template <class Exec, class Kernel>
void launch_count(const Exec& exec, const Kernel& kernel) {
  const i64 teams = larger(striding_teams<Kernel>(exec, kernel.job.n, histogram_tuning::least_samples_per_thread),
                           teams_for_32_bit_counts(kernel.job.n));
  launch_wide(exec, "tessel::histogram::count", teams, kernel);
}

template <class Exec, class Sample, class Rule>
void wide_histogram(const Exec& exec, const HistogramJob<Sample, Rule>& job) {
  if (!job.accumulate) {
    if (job.counts.of_64_bits.data != nullptr) {
      wide_zero(exec, "tessel::histogram::clear", job.counts.of_64_bits, job.rule.count);
    } else {
      wide_zero(exec, "tessel::histogram::clear", job.counts.of_32_bits, job.rule.count);
    }
  }
  using InScratch = CountInScratch<Sample, Rule>;
  if (const int copies = InScratch::copies_for(job.rule); copies > 0) {
    launch_count(exec, InScratch{job, copies});
  } else if constexpr (!InScratch::by_value) {
    launch_count(exec, CountInOutput<Sample, Rule>{job});
  }
}

}  // namespace tessel::detail
