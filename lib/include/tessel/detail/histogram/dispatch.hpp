// Sends a histogram's job to the GPU's or the CPU's kernels.
#pragma once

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

/// On a GPU, interleaved one-byte channels, as in an image, have a kernel of their own too.
template <class Exec, class Sample, class Rule>
void run_channel_histogram(Workspace<Exec>& workspace, const PointsJob& job, [[maybe_unused]] const Sample* samples,
                           [[maybe_unused]] const Rule& rule) {
  if constexpr (is_gpu<Exec> && sizeof(Sample) == 1) {
    const Points& points = job.points;
    if (points.channels >= 1 && points.channels <= CountChannels<Sample, Rule>::max_channels &&
        points.channel_bytes == 1 && points.axes[0].samples.stride_bytes == points.channels &&
        reinterpret_cast<std::uintptr_t>(samples) % sizeof(Packet<Sample>) == 0) {
      gpu_channel_histogram(
          workspace,
          HistogramJob<Sample, Rule>{{samples}, points.n * points.channels, rule, job.counts, job.accumulate},
          static_cast<int>(points.channels));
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
void add_weights_and_round(Workspace<Exec>& workspace, WeightedJob job, const Table& output, bool accumulate) {
  const auto bytes = static_cast<std::size_t>(output.size) * ExactTable::sum_words * sizeof(u64);
  job.sums = {static_cast<u64*>(workspace.acquire(bytes)), output.size};
  clear_sums(workspace, job.sums);
  add_weights(workspace, job);
  round_sums(workspace, job.sums, output, accumulate);
}

}  // namespace tessel::detail::histogram
