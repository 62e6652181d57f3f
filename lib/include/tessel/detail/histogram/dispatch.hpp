// Sends a histogram's job to the GPU's or the CPU's kernels.
#pragma once

#include <algorithm>
#include <tessel/detail/backend/launch_cpu.hpp>
#include <tessel/detail/histogram/gpu/histogram.hpp>
#include <tessel/detail/histogram/table_steps.hpp>

namespace tessel::detail::histogram {

template <class Exec, class Job>
void run_histogram(Workspace<Exec>& workspace, const Job& job) {
  if constexpr (is_gpu<Exec>) {
    gpu_histogram(workspace, job);
  } else {
    CpuTeamsOn<Exec> teams(workspace);
    cpu_histogram(teams, job);
  }
}

/// One column in even bins has kernels of its own, unless its bins are too narrow or too many for 32-bit slots.
template <class Exec, class Sample, class Rule>
void run_column_histogram(Workspace<Exec>& workspace, const PointsJob& job, Strided<const Sample> samples,
                          const Rule& rule) {
  constexpr i64 most_bins = is_gpu<Exec> ? i64{UINT32_MAX} - 1 : tuning::cpu::max_private_bins;
  bool fits = rule.has_slots() && rule.count <= most_bins &&
              (is_gpu<Exec> || rule.count / tuning::cpu::max_bins_per_sample <= job.points.n);
  if constexpr (takes_short_rule<Sample, Rule>) {
    fits = fits && ShortRule::serves(rule);
  }
  if (sizeof(Sample) == 1 || fits) {
    run_histogram(workspace, HistogramJob<Sample, Rule>{samples, job.points.n, rule, job.counts, job.accumulate});
  } else {
    run_histogram(workspace, job);
  }
}

/// So has, on a GPU, one column of reals between edges that fit scratch.
template <class Exec, class Sample>
void run_edge_histogram(Workspace<Exec>& workspace, const PointsJob& job,
                        [[maybe_unused]] Strided<const Sample> samples) {
  if constexpr (is_gpu<Exec> && is_real<Sample>) {
    if (gpu_edge_histogram(workspace, HistogramJob<Sample, EdgeRule>{samples, job.points.n, job.points.axes[0].edges,
                                                                     job.counts, job.accumulate})) {
      return;
    }
  }
  run_histogram(workspace, job);
}

/// A table whose first index is fastest in memory is taken with its axes in reverse, so that a bin's number is its
/// place.
inline PointsJob in_order_of_memory(PointsJob job) {
  Points& points = job.points;
  const Table& given = job.counts.table;
  if (points.dimensions > 1 && given.rank == points.dimensions && given.strides[0] > given.strides[given.rank - 1]) {
    Table table{given.data, given.element_bytes};
    table.is_signed = given.is_signed;
    for (int d = given.rank - 1; d >= 0; --d) {
      table.prepend(given.extents[d], given.strides[d]);
    }
    std::reverse(points.axes, points.axes + points.dimensions);
    job.counts.table = table;
  }
  return job;
}

/// Channels in even bins have kernels of their own on a GPU, and a few interleaved ones of bytes on a CPU.
template <class Exec, class Sample, class Rule>
void run_channel_histogram(Workspace<Exec>& workspace, const PointsJob& job, [[maybe_unused]] const Sample* samples,
                           [[maybe_unused]] const Rule& rule) {
  [[maybe_unused]] const Points& points = job.points;
  if constexpr (is_gpu<Exec> && (sizeof(Sample) == 1 || !std::is_same_v<Rule, EdgeRule>)) {
    constexpr i64 bytes = sizeof(Sample);
    const HistogramJob<Sample, Rule> first{
        {samples, points.axes[0].samples.stride_bytes / bytes}, points.n, rule, job.counts, job.accumulate};
    if (points.channels >= 1 && points.channels <= tuning::max_channels && Slots<Sample, Rule>{rule}.exist() &&
        gpu_channel_histogram(workspace, first, static_cast<int>(points.channels), points.channel_bytes / bytes)) {
      return;
    }
  } else if constexpr (!is_gpu<Exec> && sizeof(Sample) == 1) {
    if (points.channels >= 1 && points.channels <= tuning::cpu::max_byte_channels && points.channel_bytes == 1 &&
        points.axes[0].samples.stride_bytes == points.channels) {
      CpuTeamsOn<Exec> teams(workspace);
      i64 bin_of_byte[256];
      for (int byte = 0; byte < 256; ++byte) {
        bin_of_byte[byte] = rule.index(static_cast<Sample>(byte));
      }
      cpu_channel_histogram(teams, job, bin_of_byte);
      return;
    }
  }
  run_histogram(workspace, job);
}

template <class Exec>
void add_weights(Workspace<Exec>& workspace, const WeightedJob& job) {
  if (job.points.n == 0 || job.sums.size == 0) {
    return;
  }
  if constexpr (is_gpu<Exec>) {
    gpu_weighted_histogram(workspace.exec(), job);
  } else {
    CpuTeamsOn<Exec> teams(workspace);
    cpu_weighted_histogram(teams, job);
  }
}

/// Sums in the workspace, and rounds to the output.
template <class Exec>
void add_weights_and_round(Workspace<Exec>& workspace, WeightedJob job, const RoundedOutput& output) {
  job.sums = {nullptr, output.table.size};
  if (job.sums.size == 0) {
    return;
  }
  if constexpr (is_gpu<Exec>) {
    gpu_weighted_histogram(workspace, job, output);
  } else {
    CpuTeamsOn<Exec> teams(workspace);
    cpu_weighted_histogram(teams, job, output);
  }
}

}  // namespace tessel::detail::histogram
