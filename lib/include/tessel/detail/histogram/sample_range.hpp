// The range of some samples, as integers that atomics can widen, and the bins that cover it.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/core/strided.hpp>
#include <tessel/detail/histogram/bin_rules.hpp>

namespace tessel::detail::histogram {

struct SampleRange {
  static constexpr u64 sign = u64{1} << 63;

  /// The ordinal of the greatest sample, and the complement of that of the least. Zeros are the empty range.
  u64 ends[2] = {};

  /// It leaves out a sample that is not finite.
  template <class Sample>
  TESSEL_FUNCTION void widen(Sample sample) {
    const u64 bits = bit_cast<u64>(static_cast<double>(sample));
    const u64 ordinal = bits ^ ((0 - (bits >> 63)) | sign);
    const u64 counts = (bits & ~sign) < FloatFormat<u64>::infinity ? ~u64{0} : 0;
    ends[0] = max(ends[0], ordinal & counts);
    ends[1] = max(ends[1], ~ordinal & counts);
  }

  /// From any number of threads at once.
  TESSEL_FUNCTION void merge_into(SampleRange& shared) const {
    TESSEL_UNROLL
    for (int end = 0; end < 2; ++end) {
      if (ends[end] > load_relaxed(&shared.ends[end])) {
        max_relaxed(&shared.ends[end], ends[end]);
      }
    }
  }

  [[nodiscard]] bool empty() const { return ends[0] == 0; }
  [[nodiscard]] double greatest() const { return value_of(ends[0]); }
  [[nodiscard]] double least() const { return value_of(~ends[1]); }

 private:
  static double value_of(u64 ordinal) { return bit_cast<double>(ordinal >= sign ? ordinal ^ sign : ~ordinal); }
};

/// Compiled in lib/src for every canonical Sample.
template <class Sample>
SampleRange range_on_cpu(Strided<const Sample> samples, i64 n);

/// What find_bins gives. Compiled in lib/src.
UniformRule bins_around(const SampleRange& range, i64 count);

}  // namespace tessel::detail::histogram
