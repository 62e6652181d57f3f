// A histogram, reduced to what its kernels take. One column in even bins has kernels for its type and rule; all others
// go as Points.
#pragma once

#include <tessel/core/error.hpp>
#include <tessel/core/strided.hpp>
#include <tessel/histogram/bins.hpp>
#include <tessel/histogram/exact.hpp>
#include <tessel/histogram/points.hpp>
#include <tessel/histogram/table.hpp>
#include <tessel/tile/atomics.hpp>
#include <tessel/tile/narrow_teams.hpp>

namespace tessel::detail {

/// The output. Its width is a run-time value, which halves the number of kernels.
struct Counts {
  Table table;
  /// Null if the counts start from zero, when the number of samples shows that they fit.
  FaultRecord* faults = nullptr;

  /// Atomic, because all teams add to one table. Integer sums do not depend on their order, and they wrap, so an amount
  /// may be negative.
  TESSEL_FUNCTION void add(i64 bin, i64 amount) const {
    if (amount != 0 && bin != no_bin) {
      table.element_bytes == 8 ? add_to(table.at<u64>(bin), amount) : add_to(table.at<u32>(bin), amount);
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

  // As a step of a map, it clears them.
  TESSEL_FUNCTION static u32 read(i64 /*bin*/) { return 0; }
  TESSEL_FUNCTION void write(i64 bin, u32 count) const {
    if (table.element_bytes == 8) {
      table.at<u64>(bin) = count;
    } else {
      table.at<u32>(bin) = count;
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
void narrow_histogram(NarrowTeams& teams, const HistogramJob<Sample, Rule>& job);
void narrow_histogram(NarrowTeams& teams, const PointsJob& job);
void narrow_weighted_histogram(NarrowTeams& teams, const WeightedJob& job);

}  // namespace tessel::detail
