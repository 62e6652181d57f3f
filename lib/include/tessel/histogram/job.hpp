// A histogram, reduced to its sample type and bin rule.
#pragma once

#include <tessel/core/strided.hpp>
#include <tessel/histogram/bins.hpp>
#include <tessel/tile/atomics.hpp>
#include <tessel/tile/narrow_teams.hpp>

namespace tessel::detail {

/// The output. Its width is a run-time value, which halves the number of kernels: exactly one member is not null.
struct Counts {
  Strided<u32> of_32_bits;
  Strided<u64> of_64_bits;

  /// Atomic, because all teams add to one table. Integer sums do not depend on their order.
  TESSEL_FUNCTION void add(i64 bin, u32 amount) const {
    if (amount == 0 || bin == no_bin) {
      return;
    }
    if (of_64_bits.data != nullptr) {
      add_relaxed(&of_64_bits[bin], u64{amount});
    } else {
      add_relaxed(&of_32_bits[bin], amount);
    }
  }
};

/// Adds one thread's samples straight to the output, a run of equal bins at a time, so that constant input does not
/// queue on one word. For fewer than 2^32 samples.
class RunCounter {
 public:
  TESSEL_FUNCTION explicit RunCounter(const Counts& counts) : counts_(counts) {}

  TESSEL_FUNCTION void add(i64 bin) {
    if (bin != bin_) {
      flush();
      bin_ = bin;
    }
    ++length_;
  }

  TESSEL_FUNCTION void flush() {
    counts_.add(bin_, length_);
    length_ = 0;
  }

 private:
  const Counts& counts_;
  i64 bin_ = no_bin;
  u32 length_ = 0;
};

template <class Sample, class Rule>
struct HistogramJob {
  Strided<const Sample> samples;
  i64 n;
  Rule rule;
  Counts counts;
  bool accumulate;
};

/// Compiled in lib/src for every canonical Sample with UniformRule, and for the integers with IntegerRule.
template <class Sample, class Rule>
void narrow_histogram(NarrowTeams& teams, const HistogramJob<Sample, Rule>& job);

}  // namespace tessel::detail
