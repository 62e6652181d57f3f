// The CPU's histogram of Points.
#include <algorithm>
#include <iterator>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/histogram/job.hpp>
#include <tessel/detail/histogram/tuning.hpp>
#include <tessel/detail/team/vector_load.hpp>

#include "histogram/add_totals.hpp"
#include "histogram/clear_counts.hpp"
#include "histogram/count_outliers.hpp"
#include "histogram/even_points.hpp"
#include "histogram/point_batches.hpp"

namespace tessel::detail::histogram {
namespace {

void count_points_in_scratch(const PointsJob& job, const Share& share, u32* table) {
  const i64 size = job.counts.table.size;
  std::fill_n(table, size + 1, 0);
  for_each_batch(job.points, share, [&](const RowBatch& /*rows*/, const i64(&bins)[points_batch]) {
    alignas(64) u32 slots[points_batch];
    const auto outside = static_cast<u64>(size);
    for (int i = 0; i < points_batch; ++i) {
      slots[i] = static_cast<u32>(min(static_cast<u64>(bins[i]), outside));
    }
    compiler_barrier();  // or GCC takes each slot out of a vector
    u32* const own = table;
#pragma GCC unroll 16
    for (const u32 slot : slots) {
      ++own[slot];
    }
  });
}

/// A bin goes to the output only when another takes its place in a small cache. Its line has been fetched by then.
void count_points_in_output(const PointsJob& job, const Share& share) {
  struct Entry {
    i64 bin = no_bin;
    i64 amount = 0;
  };
  Entry cache[tuning::cpu::cached_bins];
  const Counts counts = job.counts;
  for_each_batch(job.points, share, [&](const RowBatch& /*rows*/, const i64(&bins)[points_batch]) {
    for (const i64 bin : bins) {
      if (bin >= 0) {
        __builtin_prefetch(counts.table.element_bytes == 8 ? static_cast<void*>(&counts.table.at<u64>(bin))
                                                           : &counts.table.at<u32>(bin));
      }
    }
    for (const i64 bin : bins) {
      if (bin < 0) {
        continue;
      }
      Entry& entry = cache[multiply_high(bin * 0x9E3779B97F4A7C15U, std::size(cache))];
      if (entry.bin != bin) {
        counts.add(entry.bin, entry.amount);
        entry = {bin, 0};
      }
      ++entry.amount;
    }
  });
  for (const Entry& entry : cache) {
    counts.add(entry.bin, entry.amount);
  }
}

}  // namespace

void cpu_histogram(CpuTeams& teams, const PointsJob& job) {
  const i64 n = job.points.n;
  const i64 samples = n * job.points.channels;
  const auto sharing = static_cast<int>(
      max<i64>(teams.teams_for(samples, tuning::cpu::least_samples_per_team), teams_for_32_bit_counts(samples)));
  const i64 bins = job.counts.table.size;
  const bool in_scratch = job.points.outliers || (bins <= tuning::cpu::max_private_bins &&
                                                  bins / tuning::cpu::max_bins_per_sample <= samples / sharing);
  const bool even = are_even_points(job.points);
  const auto count = job.points.outliers ? count_outliers : (even ? count_even_points : count_points_in_scratch);
  const i64 words = even ? even_points_scratch_words(job) : bins + 1;
  const std::size_t scratch_bytes = in_scratch ? words * sizeof(u32) : 0;
  if (!job.accumulate) {
    clear_counts(teams, job.counts, scratch_bytes);
  }
  Stripes stripes(bins, sharing);
  teams.run("tessel::histogram::count", sharing, scratch_bytes, [&](int team, void* scratch) {
    if (in_scratch) {
      count(job, Share(n, team, sharing), static_cast<u32*>(scratch));
      add_totals(job.counts, stripes, team, [table = static_cast<const u32*>(scratch)](i64 bin) { return table[bin]; });
    } else {
      count_points_in_output(job, Share(n, team, sharing));
    }
  });
}

}  // namespace tessel::detail::histogram
