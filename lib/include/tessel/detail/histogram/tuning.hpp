// Sizes for the histogram. None of them changes a result. They were measured on an H100, and those in `cpu` on Zen 3.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::histogram::tuning {

/// One large team on each SM: there are few tables to clear and to add to the output.
inline constexpr int threads = 1024;
inline constexpr int teams_per_sm = 1;
/// 16-byte loads that a thread keeps under way, in half of its 64 registers. With fewer, memory is not kept busy.
inline constexpr int loads_in_flight = 8;
/// Samples that a thread seeks among edges together, and the copies of the edges with which no two lanes meet in a
/// bank.
inline constexpr int searches_in_flight = 8;
inline constexpr int max_edge_copies = 16;
/// The scratch that any GPU gives a team. Copies of a table and caches of bins stay within it, since more would be
/// taken from the cache through which the samples come.
inline constexpr int table_words = 12160;
/// With a copy of the table for each bank of scratch, no two lanes can conflict.
inline constexpr int max_copies = 32;
/// A team starts for one load by each thread, and for a sample to every few of the counters that it must clear and add.
inline constexpr int least_samples_per_thread = 4;
inline constexpr int most_counters_per_sample = 2;
/// A cache of bins has a slot for this many of a team's samples, up to what fits.
inline constexpr int samples_per_cached_bin = 4;
/// A team with no more rows than this reads them singly, so that all its threads have some.
inline constexpr int most_rows_read_singly = 2048;
/// The teams are a multiple of the channels, so more of those would leave many SMs idle.
inline constexpr int max_channels = 64;
/// Rows of Points that a thread bins together.
inline constexpr int points_in_flight = 4;
/// A larger table is cut into slices, each of which reads all samples. Beyond so many, atomics on the output are
/// faster.
inline constexpr int max_slices = 6;
inline constexpr int max_slices_for_points = 3;
/// A table beyond the usual scratch pays only if there are this many samples for each bin.
inline constexpr int least_samples_per_large_bin = 32;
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
/// A chunk has at least this many rows for each window, which takes several atomics to empty.
inline constexpr int least_rows_per_window = 256;
/// If a team has fewer weights than this for each sum, only frequent sums get windows.
inline constexpr int least_weights_per_window = 2;
/// Limbs that a thread adds to at once, when it empties the windows.
inline constexpr int limbs_in_flight = 4;
/// Sums that are only to be rounded have this many 64-bit words each: 152 binades below the largest sampled weight, and
/// 60 above it. A few have more, up to so many bytes in all.
inline constexpr int least_sum_words = 6;
inline constexpr i64 whole_sums_bytes = 128 << 10;
/// If a sample needs more, the weights that it has missed get this many beside.
inline constexpr int spare_sum_words = 2;
/// Further words only save time, so in all they take at most 256 MiB.
inline constexpr i64 most_further_words = i64{1} << 25;
/// A table with this many for each SM stays in the cache while the rows pass through.
inline constexpr i64 cached_words_per_sm = 16 << 10;
/// A window is widened only while there is room for this many copies of it.
inline constexpr int wanted_window_copies = 8;
/// Every team reads all of so few weights. If they are all for one sum, the lanes that share a copy of it take turns.
inline constexpr i64 most_few_weights = 24576;
inline constexpr i64 most_few_weights_with_idle_sms = 8192;
inline constexpr i64 few_weights_per_copy = 6144;
inline constexpr int most_copies_of_few_weights = 8;

inline int words_per_sum(i64 sums) {
  return static_cast<int>(max<i64>(least_sum_words, min<i64>(44, whole_sums_bytes / 16 / sums * 2)));
}

namespace cpu {

/// Samples that are converted together for the SIMD loop, if they are integers; they stay in the L1 cache.
inline constexpr int batch = 1024;
/// How far ahead the SIMD loop asks for its input. The hardware stops at each page, and this loop is too busy to run
/// ahead.
inline constexpr int prefetch_samples = 512;
/// That loop prefetches every row that is wider than this. Of narrower ones it takes one in a vector for each axis.
inline constexpr i64 most_narrow_row_bytes = 32;
/// A table is replicated only while the copies about fit the L1 cache.
inline constexpr i64 max_copied_words = 8256;
/// The largest table that a team keeps in scratch: 16 MiB.
inline constexpr i64 max_private_bins = i64{1} << 22;
/// A private table pays only if a team has a sample for every few of its bins.
inline constexpr i64 max_bins_per_sample = 8;
/// A team is worth waking for this many samples.
inline constexpr i64 least_samples_per_team = 16384;
/// And to clear this many words.
inline constexpr i64 least_cleared_per_team = 65536;
/// Rows of Points that are binned together.
inline constexpr int points_batch = 64;
/// Each channel of so many rows is counted in turn, while they stay in the L2 cache.
inline constexpr i64 rows_for_all_channels = 4096;
/// So many interleaved channels of bytes are counted by value.
inline constexpr int max_byte_channels = 4;
/// A team that adds to the output keeps this many of its latest bins back, so that frequent ones are not fought over.
inline constexpr int cached_bins = 2048;
/// The most bytes of exact sums that a team keeps in scratch. They pay if it has a weight for every few.
inline constexpr i64 max_private_sum_bytes = i64{32} << 20;
inline constexpr i64 max_sums_per_weight = 2;
/// Weights read to guess their range.
inline constexpr int sampled_weights = 64;
/// A team is worth waking to round this many sums.
inline constexpr i64 least_rounded_per_team = 1024;
inline constexpr i64 least_whole_sums_per_team = 256;
/// Threads seldom meet in an ExactSums that is larger, so they keep no limbs of their own.
inline constexpr i64 most_sums_for_threads = 1 << 18;
/// Those of all threads take at most 64 MiB.
inline constexpr i64 most_thread_sums = 1 << 22;

}  // namespace cpu
}  // namespace tessel::detail::histogram::tuning
