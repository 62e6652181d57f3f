// Even bins that cover a range, as find_bins gives them.
#include <algorithm>
#include <cfloat>
#include <tessel/detail/core/kernel_scope.hpp>
#include <tessel/detail/histogram/sample_range.hpp>

namespace tessel::detail::histogram {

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
