// Chooses and launches the GPU's histogram kernels. They privatise as many bins in scratch as fit, as CUB's
// DeviceHistogram does, and add them to the output with atomics.
//
//   privatised.hpp  The table fits scratch: several copies of it, against bank conflicts, if they fit too.
//   channels.hpp    The same, for interleaved channels.
//   many_bins.hpp   It does not fit: a slice of it for each team, or a cache of frequent bins before global atomics.
//   weighted.hpp    Exact sums of weights, through the windows of windows.hpp.
#pragma once

#include <tessel/detail/histogram/gpu/channels.hpp>
#include <tessel/detail/histogram/gpu/few_weights.hpp>
#include <tessel/detail/histogram/gpu/many_bins.hpp>
#include <tessel/detail/histogram/gpu/privatised.hpp>
#include <tessel/detail/histogram/gpu/weighted.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel::detail::histogram {

/// For a kernel in which a team has so many counters.
template <class Exec>
i64 counting_teams(const Exec& exec, i64 rows, i64 counters = 0, int rows_per_load = tuning::least_samples_per_thread) {
  const i64 least_rows = max(i64{tuning::threads} * rows_per_load, counters / tuning::most_counters_per_sample);
  return max<i64>(1, min<i64>(device_of(exec).sms, ceil_div(rows, least_rows)));
}

/// Chunks of equal size, the same number for each team, and no larger than `most_rows`.
inline i64 chunk_rows_for(i64 rows, i64 teams, i64 most_rows = tuning::chunk_rows) {
  constexpr i64 aligned = 64;  // so that all chunks of a column start as its first does
  const i64 turns = max<i64>(1, ceil_div(rows, teams * most_rows));
  return max<i64>(1, ceil_div(rows, teams * turns * aligned)) * aligned;
}

/// Whether a table of so many counters is worth a team's scratch, if it fits.
inline bool is_worth_scratch(i64 counters, i64 rows) {
  return counters <= tuning::table_words || rows / tuning::least_samples_per_large_bin >= counters;
}

template <class Exec, class Source>
void count_in_slices(const Exec& exec, const Source& source, const Counts& counts, int slices) {
  const auto words = static_cast<int>(ceil_div(counts.table.size, i64{2} * slices));
  const i64 teams_per_slice = max<i64>(1, counting_teams(exec, source.n * slices, i64{2} * words) / slices);
  launch_roomy(exec, "tessel::histogram::count_slices", teams_per_slice * slices,
               CountInSlices<Source>{source, counts, slices, 2 * words}, words);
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
void count_many_bins(Workspace<Exec>& workspace, Source source, const Counts& counts, int max_slices) {
  const Exec& exec = workspace.exec();
  const i64 slices = ceil_div(counts.table.size, i64{2} * most_scratch_words(exec));
  if (slices <= max_slices && is_worth_scratch(counts.table.size, source.n)) {
    count_in_slices(exec, source, counts, static_cast<int>(slices));
    return;
  }
  const i64 teams = counting_teams(exec, source.n, 0, 1);
  const i64 chunk_rows = chunk_rows_for(source.n, teams);
  const u32 slots = BinCache::slots_for(chunk_rows, 1);
  if constexpr (!std::is_same_v<Source, PointSource>) {
    source.singly = chunk_rows <= tuning::most_rows_read_singly;
  }
  const int* const tight = find_tight_counts(workspace, counts, source.n);
  launch_roomy(exec, "tessel::histogram::count_output", teams,
               CountInOutput<Source>{source, counts, chunk_rows, slots, tight}, (BinCache::words_per_slot + 1) * slots);
}

/// Returns whether there is anything to count.
template <class Exec>
bool start_counts(Workspace<Exec>& workspace, const Counts& counts, bool accumulate, i64 rows) {
  const Table& table = counts.table;
  if (!accumulate && table.is_contiguous()) {
    for_each_index(workspace, "tessel::histogram::clear", table.size * table.element_bytes / 4,
                   Zero<u32>{{static_cast<u32*>(table.data)}});
  } else if (!accumulate) {
    for_each_index(workspace, "tessel::histogram::clear", table.size, ClearCounts{table});
  }
  return rows > 0 && counts.table.size > 0;
}

/// start_counts for a kernel that can clear the output, and launch(whether it must).
template <class Exec, class Job, class Launch>
void start_and_count(Workspace<Exec>& workspace, const Job& job, i64 teams, const Launch& launch) {
  const bool clears = !job.accumulate && teams == 1 && job.n > 0 && job.counts.table.size <= tuning::table_words;
  if (start_counts(workspace, job.counts, job.accumulate || clears, job.n)) {
    launch(clears);
  }
}

template <class Exec>
void gpu_histogram(Workspace<Exec>& workspace, const PointsJob& job) {
  if (start_counts(workspace, job.counts, job.accumulate, job.points.n)) {
    count_many_bins(workspace, PointSource{job.points}, job.counts, tuning::max_slices_for_points);
  }
}

/// Returns false, having done nothing, if a column's table does not suit scratch. The job's samples are the first
/// channel's.
template <class Exec, class Sample, class Rule>
bool count_columns(Workspace<Exec>& workspace, const HistogramJob<Sample, Rule>& job, int channels = 1,
                   i64 channel_stride = 0) {
  const Exec& exec = workspace.exec();
  const i64 slots = Slots<Sample, Rule>{job.rule}.size();
  if (slots > most_scratch_words(exec) || !is_worth_scratch(slots, job.n)) {
    return false;
  }
  const i64 teams_per_channel = max(counting_teams(exec, job.n * channels, slots, Packet<Sample>::size) / channels,
                                    teams_for_32_bit_counts(max<i64>(1, job.n)));
  const i64 teams = teams_per_channel * channels;
  const int copies = copies_for(slots, job.n / teams_per_channel);
  start_and_count(workspace, job, teams, [&](bool clears) {
    launch_roomy(exec, "tessel::histogram::count", teams,
                 CountInScratch<Sample, Rule>{job, copies, clears, channels, channel_stride}, slots * copies);
  });
  return true;
}

/// The rule must have slots, unless the samples are bytes; and ShortRule must serve it, if that applies.
template <class Exec, class Sample, class Rule>
void gpu_histogram(Workspace<Exec>& workspace, const HistogramJob<Sample, Rule>& job) {
  if (count_columns(workspace, job) || !start_counts(workspace, job.counts, job.accumulate, job.n)) {
    return;
  }
  if constexpr (takes_short_rule<Sample, Rule>) {  // NOLINT(bugprone-branch-clone): both may be discarded
    count_many_bins(workspace, SampleSource<Sample, ShortRule>{job.samples, job.n, {static_cast<int>(job.rule.first)}},
                    job.counts, tuning::max_slices);
  } else if constexpr (!Slots<Sample, Rule>::by_value) {
    count_many_bins(workspace, SampleSource<Sample, Rule>{job.samples, job.n, job.rule}, job.counts,
                    tuning::max_slices);
  }
}

/// As count_columns, but a team counts all channels if they are interleaved and their tables fit together.
template <class Exec, class Sample, class Rule>
bool gpu_channel_histogram(Workspace<Exec>& workspace, HistogramJob<Sample, Rule> job, int channels,
                           i64 channel_stride) {
  using Kernel = CountChannels<Sample, Rule>;
  const Exec& exec = workspace.exec();
  const i64 slots = channels * Slots<Sample, Rule>{job.rule}.size();
  if (channel_stride != 1 || job.samples.stride != channels ||
      reinterpret_cast<std::uintptr_t>(job.samples.data) % sizeof(Packet<Sample>) != 0 ||
      slots > most_scratch_words(exec) || !is_worth_scratch(slots, job.n * channels)) {
    return count_columns(workspace, job, channels, channel_stride);
  }
  job.samples.stride = 1;
  job.n *= channels;
  const i64 wanted = counting_teams(exec, job.n, slots, Kernel::packet);
  const i64 teams = job.n <= Kernel::threads * Kernel::packet
                        ? 1
                        : max(wanted, teams_for_32_bit_counts(job.n) + channels) / channels * channels;
  const int copies = copies_for(slots, job.n / teams);
  start_and_count(workspace, job, teams, [&](bool clears) {
    launch_roomy(exec, "tessel::histogram::count_channels", teams, Kernel{job, channels, copies, clears},
                 slots * copies);
  });
  return true;
}

/// Returns false, having done nothing, if the edges do not fit scratch.
template <class Exec, class Sample>
bool gpu_edge_histogram(Workspace<Exec>& workspace, const HistogramJob<Sample, EdgeRule>& job) {
  const Exec& exec = workspace.exec();
  const i64 padded = i64{1} << ceil_log2(job.rule.count);
  const i64 least_words = 2 * padded + job.rule.count + 1;
  if (least_words > most_scratch_words(exec) || !is_worth_scratch(least_words, job.n)) {
    return false;
  }
  const i64 teams = max(counting_teams(exec, job.n, least_words, Packet<Sample>::size), teams_for_32_bit_counts(job.n));
  const int copies = copies_for(least_words, job.n / teams, tuning::max_edge_copies);
  start_and_count(workspace, job, teams, [&](bool clears) {
    const CountByEdges<Sample> kernel{job, copies, static_cast<int>(padded), clears};
    launch_roomy(exec, "tessel::histogram::count_edges", teams, kernel, kernel.words());
  });
  return true;
}

template <class Exec>
void launch_weighing(const Exec& exec, AddWeights kernel) {
  const WeightedJob& job = kernel.job;
  const i64 rounded = kernel.state != nullptr ? job.sums.size : 0;
  const i64 teams = counting_teams(exec, max(job.points.n, rounded), 0, 1);
  kernel.layout =
      WindowLayout::for_sums(job.sums.size, max<i64>(1, job.points.n / teams) * job.columns, most_scratch_words(exec));
  const i64 windows = kernel.layout.cached ? 0 : job.sums.size;
  kernel.chunk_rows =
      chunk_rows_for(job.points.n, teams, max<i64>(tuning::chunk_rows, windows * tuning::least_rows_per_window));
  launch_roomy(exec, "tessel::histogram::add_weights", teams, kernel, kernel.layout.all_words());
}

template <class Exec>
void gpu_weighted_histogram(const Exec& exec, const WeightedJob& job) {
  launch_weighing(exec, {job, {}, 0});
}

/// The words that a sum seems to need. It waits, so only a call that must grow the workspace asks.
template <class Exec>
int words_for_sampled_weights(Workspace<Exec>& workspace, const WeightedJob& job, int usual_words) {
  launch_gpu(workspace.exec(), "tessel::histogram::sample_weights", 1,
             SampleWeights{job, workspace.result_slots()->words});
  const u64 word = workspace.peek_at_results().words[0];
  const WeightRange sampled{static_cast<u32>(word), static_cast<u32>(word >> 32)};
  if (sampled.bottom() >= LimbSpan::guessed(sampled, usual_words).base) {
    return usual_words;
  }
  return min(LimbSpan::holding(sampled, 0).words() + tuning::spare_sum_words, +ExactTable::sum_words);
}

template <class Exec>
void gpu_weighted_histogram(Workspace<Exec>& workspace, WeightedJob job, const RoundedOutput& output) {
  if (add_few_weights(workspace.exec(), job, output)) {
    return;
  }
  const int words_per_sum = tuning::words_per_sum(job.sums.size);
  const i64 words = i64{sizeof(WeighingState) / sizeof(u64)} + job.sums.size * words_per_sum;
  if (workspace.available() < words * sizeof(u64) && words_per_sum < ExactTable::sum_words && job.points.n > 0) {
    const int more = words_for_sampled_weights(workspace, job, words_per_sum) - words_per_sum;
    workspace.acquire((words + min(job.sums.size * more, tuning::most_further_words)) * sizeof(u64));
  }
  auto* const state = static_cast<WeighingState*>(workspace.acquire(words * sizeof(u64)));
  job.sums.words = reinterpret_cast<u64*>(state + 1);
  for_each_index(workspace, "tessel::sums::clear", words, Zero<u64>{{reinterpret_cast<u64*>(state)}});
  const auto room = static_cast<i64>((workspace.available() - sizeof(WeighingState)) / sizeof(u64));
  launch_weighing(
      workspace.exec(),
      {job, {}, 0, state, words_per_sum, room, output, device_of(workspace.exec()).sms * tuning::cached_words_per_sm});
}

}  // namespace tessel::detail::histogram
