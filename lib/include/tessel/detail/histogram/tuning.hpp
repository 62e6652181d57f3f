// Sizes for the histogram. None of them changes a result. They were measured on an H100, and those in `cpu` on Zen 3.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::histogram::tuning {

/// One large team on each SM: there are few tables to clear and to add to the output.
inline constexpr int threads = 1024;
inline constexpr int teams_per_sm = 1;
/// 16-byte loads that a thread keeps under way, in half of its 64 registers. With fewer, memory is not kept busy.
inline constexpr int loads_in_flight = 8;
/// Counters in a team's scratch: nearly all of the 48 KiB that Kokkos gives.
inline constexpr int table_words = 12160;
/// With a copy of the table for each bank of scratch, no two lanes can conflict.
inline constexpr int max_copies = 32;
/// Below this, clearing and summing a team's table costs more than the samples it would count.
inline constexpr int least_samples_per_thread = 16;
/// Rows of Points that a thread bins together.
inline constexpr int points_in_flight = 4;
/// A larger table is cut into slices, each of which reads all samples. Beyond so many, atomics on the output are
/// faster.
inline constexpr int max_slices = 6;
inline constexpr int max_slices_for_points = 2;
/// Slices pay only if there are this many samples for each bin.
inline constexpr int least_samples_per_sliced_bin = 4;
/// Below this, two more launches cost more than testing each atomic for overflow.
inline constexpr i64 least_samples_to_find_tight_counts = 1 << 20;
/// A team empties its cache of bins, or of exact sums, after this many rows, and so follows input that changes.
inline constexpr int chunk_rows = 1 << 17;

/// An exact sum in scratch has at least this many 32-bit words: 39 binades of doubles, and one word for carries.
inline constexpr int least_window_words = 4;
/// With this many, it covers every double.
inline constexpr int max_window_words = 67;
/// The window reaches this many binades above the largest weight that a team has sampled.
inline constexpr int window_margin = 4;
/// A window is widened only while there is room for this many copies of it.
inline constexpr int wanted_window_copies = 8;

namespace cpu {

/// Samples that are converted together for the SIMD loop, if they are strided or integers; they stay in the L1 cache.
inline constexpr int batch = 1024;
/// How far ahead the SIMD loop asks for its input. The hardware stops at each page, and this loop is too busy to run
/// ahead.
inline constexpr int prefetch_samples = 512;
/// A table is replicated only while the copies about fit the L1 cache.
inline constexpr i64 max_copied_words = 8256;
/// The largest table that a team keeps in scratch: 16 MiB.
inline constexpr i64 max_private_bins = i64{1} << 22;
/// A private table pays only if a team has a sample for every few of its bins.
inline constexpr i64 max_bins_per_sample = 8;
/// A team is worth waking for this many samples.
inline constexpr i64 least_samples_per_team = 16384;
/// Rows of Points that are binned together.
inline constexpr int points_batch = 64;
/// A team that adds to the output keeps this many of its latest bins back, so that frequent ones are not fought over.
inline constexpr int cached_bins = 2048;
/// The most exact sums that a team keeps in scratch: 16 MiB. Each costs as much to clear and merge as 8 samples to add.
inline constexpr i64 max_private_sums = 47000;
inline constexpr i64 least_samples_per_private_sum = 8;

}  // namespace cpu
}  // namespace tessel::detail::histogram::tuning
