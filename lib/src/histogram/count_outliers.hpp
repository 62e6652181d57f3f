// Counts, on a CPU, the Points that are in no bin. Only each axis's ends matter, so no bin is found.
#pragma once

#include <tessel/detail/histogram/job.hpp>

namespace tessel::detail::histogram {

/// Sets the three counts, in the order of Points::outliers.
void count_outliers(const PointsJob& job, const Share& share, u32* counts);

}  // namespace tessel::detail::histogram
