// Counts the usual Points on a CPU, as one column is counted: those of one type and stride, with UniformBins on all
// axes or IntegerBins on all.
#pragma once

#include <tessel/detail/histogram/job.hpp>

namespace tessel::detail::histogram {

bool are_even_points(const Points& points);

i64 even_points_scratch_words(const PointsJob& job);

/// Leaves each bin's count at the start of `scratch`.
void count_even_points(const PointsJob& job, const Share& share, u32* scratch);

}  // namespace tessel::detail::histogram
