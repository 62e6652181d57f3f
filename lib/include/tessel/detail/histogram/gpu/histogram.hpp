// Chooses and launches the GPU's histogram kernels. They privatise as many bins in scratch as fit, as CUB's
// DeviceHistogram does, and add them to the output with atomics.
//
//   privatised.hpp  The table fits scratch: several copies of it, against bank conflicts.
//   channels.hpp    The same, for an image's interleaved channels.
//   many_bins.hpp   It does not fit: a slice of it for each team, or a cache of frequent bins before global atomics.
//   weighted.hpp    Exact sums of weights: a window of each superaccumulator.
#pragma once

#include <tessel/detail/histogram/gpu/channels.hpp>
#include <tessel/detail/histogram/gpu/many_bins.hpp>
#include <tessel/detail/histogram/gpu/privatised.hpp>
#include <tessel/detail/histogram/gpu/weighted.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel::detail::histogram {

template <class Kernel, class Exec>
i64 counting_teams(const Exec& exec, i64 rows) {
  return striding_teams<Kernel>(exec, rows, tuning::least_samples_per_thread);
}

/// Chunks of equal size, the same number for each team, and no larger than the tuning allows.
inline i64 chunk_rows_for(i64 rows, i64 teams) {
  constexpr i64 aligned = 64;  // so that all chunks of a column start as its first does
  const i64 turns = ceil_div(rows, teams * tuning::chunk_rows);
  return ceil_div(rows, teams * turns * aligned) * aligned;
}

template <class Exec, class Source>
void count_in_slices(const Exec& exec, const Source& source, const Counts& counts) {
  using Kernel = CountInSlices<Source>;
  const auto slices = static_cast<int>(ceil_div(counts.table.size, Kernel::max_slice_bins));
  const i64 teams_per_slice = max<i64>(1, counting_teams<Kernel>(exec, source.n * slices) / slices);
  launch_gpu(exec, "tessel::histogram::count_slices", teams_per_slice * slices,
             Kernel{source, counts, slices, static_cast<int>(ceil_div(counts.table.size, i64{2} * slices) * 2)});
}

/// An atomic whose result is tested for overflow takes a third longer. For many samples, it pays to see first whether
/// any count is near its limit. Returns CountInOutput::tight.
template <class Exec>
const int* find_tight_counts(Workspace<Exec>& workspace, const Counts& counts, i64 n) {
  if (counts.faults == nullptr || n < max(counts.table.size, tuning::least_samples_to_find_tight_counts)) {
    return nullptr;
  }
  int* const flag = workspace.error_flag();
  for_each_index(workspace, "tessel::histogram::clear", 1, Zero<int>{{flag}});
  for_each_index(workspace, "tessel::histogram::headroom", counts.table.size,
                 FindTightCounts{counts.table, static_cast<u64>(n), flag});
  return flag;
}

template <class Exec, class Source>
void count_many_bins(Workspace<Exec>& workspace, const Source& source, const Counts& counts, int max_slices) {
  const Exec& exec = workspace.exec();
  const i64 slices = ceil_div(counts.table.size, CountInSlices<Source>::max_slice_bins);
  if (slices == 1 || (slices <= max_slices && source.n / tuning::least_samples_per_sliced_bin >= counts.table.size)) {
    count_in_slices(exec, source, counts);
  } else {
    const i64 teams = counting_teams<CountInOutput<Source>>(exec, source.n);
    const int* const tight = find_tight_counts(workspace, counts, source.n);
    launch_gpu(exec, "tessel::histogram::count_output", teams,
               CountInOutput<Source>{source, counts, chunk_rows_for(source.n, teams), tight});
  }
}

/// Returns whether there is anything to count.
template <class Exec>
bool start_counts(Workspace<Exec>& workspace, const Counts& counts, bool accumulate, i64 rows) {
  if (!accumulate) {
    for_each_index(workspace, "tessel::histogram::clear", counts.table.size, ClearCounts{counts.table});
  }
  return rows > 0 && counts.table.size > 0;
}

template <class Exec>
void gpu_histogram(Workspace<Exec>& workspace, const PointsJob& job) {
  if (start_counts(workspace, job.counts, job.accumulate, job.points.n)) {
    count_many_bins(workspace, PointSource{job.points, job.points.n}, job.counts, tuning::max_slices_for_points);
  }
}

/// The rule must have slots, unless the samples are bytes; and ShortRule must serve it, if that applies.
template <class Exec, class Sample, class Rule>
void gpu_histogram(Workspace<Exec>& workspace, const HistogramJob<Sample, Rule>& job) {
  using InScratch = CountInScratch<Sample, Rule>;
  const Exec& exec = workspace.exec();
  if (!start_counts(workspace, job.counts, job.accumulate, job.n)) {
    return;
  }
  if (const int copies = InScratch::copies_for(job.rule); copies > 0) {
    launch_gpu(exec, "tessel::histogram::count",
               max(counting_teams<InScratch>(exec, job.n), teams_for_32_bit_counts(job.n)), InScratch{job, copies});
  } else if constexpr (takes_short_rule<Sample, Rule>) {  // NOLINT(bugprone-branch-clone): both may be discarded
    count_many_bins(workspace, SampleSource<Sample, ShortRule>{job.samples, job.n, {static_cast<int>(job.rule.first)}},
                    job.counts, tuning::max_slices);
  } else if constexpr (!InScratch::by_value) {
    count_many_bins(workspace, SampleSource<Sample, Rule>{job.samples, job.n, job.rule}, job.counts,
                    tuning::max_slices);
  }
}

template <class Exec, class Sample, class Rule>
void gpu_channel_histogram(Workspace<Exec>& workspace, const HistogramJob<Sample, Rule>& job, int channels) {
  using Kernel = CountChannels<Sample, Rule>;
  if (start_counts(workspace, job.counts, job.accumulate, job.n)) {
    const i64 teams = max(counting_teams<Kernel>(workspace.exec(), job.n), teams_for_32_bit_counts(job.n) + channels);
    launch_gpu(workspace.exec(), "tessel::histogram::count_channels", teams / channels * channels,
               Kernel{job, channels});
  }
}

template <class Exec>
void gpu_weighted_histogram(const Exec& exec, const WeightedJob& job) {
  const i64 teams = counting_teams<AddWeights>(exec, job.points.n);
  launch_gpu(exec, "tessel::histogram::add_weights", teams,
             AddWeights{job, WindowLayout::for_sums(job.sums.size), chunk_rows_for(job.points.n, teams)});
}

}  // namespace tessel::detail::histogram
