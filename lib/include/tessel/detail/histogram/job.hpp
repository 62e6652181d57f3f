// A histogram, reduced to what its kernels take. One column in even bins has kernels for its type and rule; all others
// go as Points.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/core/error.hpp>
#include <tessel/detail/core/strided.hpp>
#include <tessel/detail/histogram/bin_rules.hpp>
#include <tessel/detail/histogram/points.hpp>
#include <tessel/detail/histogram/round_sum.hpp>

namespace tessel::detail::histogram {

/// The output. Its width is a run-time value, which halves the number of kernels.
struct Counts {
  Table table;
  /// Null if the counts start from zero, when the number of samples shows that they fit.
  FaultRecord* faults = nullptr;

  /// Atomic, because all teams add to one table. Integer sums do not depend on their order, and they wrap, so an amount
  /// may be negative.
  TESSEL_FUNCTION void add(i64 bin, i64 amount) const {
    if (amount != 0 && bin != no_bin) {
      void* const count = table.address(bin);
      table.element_bytes == 8 ? add_to(*static_cast<u64*>(count), amount) : add_to(*static_cast<u32*>(count), amount);
    }
  }

  template <class Word>
  TESSEL_FUNCTION void add_to(Word& count, i64 amount) const {
    if (faults == nullptr) {
      add_unread_relaxed(&count, static_cast<Word>(amount));
      return;
    }
    const Word before = table.above_least(add_relaxed(&count, static_cast<Word>(amount)));
    if (const Word after = before + static_cast<Word>(amount); (amount > 0) != (after > before)) {
      add_relaxed(&faults->count_wraps, amount > 0 ? 1U : ~0U);
    }
  }
};

struct ClearCounts {
  Table table;

  TESSEL_FUNCTION void operator()(i64 bin) const {
    if (table.element_bytes == 8) {
      table.at<u64>(bin) = 0;
    } else {
      table.at<u32>(bin) = 0;
    }
  }
};

template <class Sample, class Rule>
struct HistogramJob {
  Strided<const Sample> samples;
  i64 n;
  Rule rule;
  Counts counts;
  bool accumulate;
};

struct PointsJob {
  Points points;
  Counts counts;
  bool accumulate;
};

/// Row i adds weights(i, c) to accumulator bin * columns + c.
struct WeightedJob {
  Points points;
  AnyNumbers weights;
  i64 columns;
  i64 column_bytes;
  ExactTable sums;
};

/// Compiled in lib/src for every canonical Sample with UniformRule, and for the integers with IntegerRule.
template <class Sample, class Rule>
void cpu_histogram(CpuTeams& teams, const HistogramJob<Sample, Rule>& job);
void cpu_histogram(CpuTeams& teams, const PointsJob& job);
/// For up to four interleaved channels of bytes.
void cpu_channel_histogram(CpuTeams& teams, const PointsJob& job, const i64 (&bin_of_byte)[256]);
void cpu_weighted_histogram(CpuTeams& teams, const WeightedJob& job);
/// The job's sums have only a size. It sums in the workspace, and rounds to the output.
void cpu_weighted_histogram(CpuTeams& teams, const WeightedJob& job, const RoundedOutput& output);

}  // namespace tessel::detail::histogram
