// The range of samples on a CPU, and even bins that cover it, as find_bins gives them.
#include <algorithm>
#include <cfloat>
#include <tessel/detail/core/kernel_scope.hpp>
#include <tessel/detail/histogram/sample_range.hpp>

#include "backend/fma_target.hpp"

namespace tessel::detail::histogram {

template <class Sample>
SampleRange range_on_cpu(Strided<const Sample> samples, i64 n) {
  SampleRange range;
  simd::with_widest_vectors([&] {
    SampleRange own;
    for (i64 i = 0; i < n; ++i) {
      own.widen(samples[i]);
    }
    range = own;
  });
  return range;
}

#define TESSEL_INSTANTIATE(Sample) template SampleRange range_on_cpu(Strided<const Sample>, i64)
TESSEL_INSTANTIATE(std::int8_t);
TESSEL_INSTANTIATE(std::int16_t);
TESSEL_INSTANTIATE(std::int32_t);
TESSEL_INSTANTIATE(i64);
TESSEL_INSTANTIATE(u8);
TESSEL_INSTANTIATE(u16);
TESSEL_INSTANTIATE(u32);
TESSEL_INSTANTIATE(u64);
TESSEL_INSTANTIATE(float);
TESSEL_INSTANTIATE(double);
#undef TESSEL_INSTANTIATE

UniformRule bins_around(const SampleRange& range, i64 count) {
  if (range.empty()) {
    return {count, 0, 1};
  }
  return with_subnormals([&] {
    const double least = range.least();
    const double greatest = range.greatest();
    double margin = least == greatest ? 0.5 : 0;
    for (;;) {
      // Adding zero makes -0 into +0.
      const UniformRule bins(count, std::max(least - margin + 0.0, -DBL_MAX), std::min(greatest + margin, DBL_MAX));
      if (bins.usable) {
        return bins;
      }
      margin = std::max(2 * margin, DBL_TRUE_MIN);
    }
  });
}

}  // namespace tessel::detail::histogram
