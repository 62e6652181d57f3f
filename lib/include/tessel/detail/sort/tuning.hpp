// Sizes for the sorts. None of them changes a result. They were measured on an H100, and those in `cpu` on Zen 3.
#pragma once

#include <cstddef>
#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::sort::tuning {

/// The bins of a Onesweep pass, whose digit is a byte.
inline constexpr int radix = 256;

struct PassShape {
  /// Keys that a thread holds in registers. Larger tiles write longer runs, so fewer partial lines.
  int items;
  /// The tile passes through scratch in this many parts, which lets it be larger than scratch.
  int slices;
  /// Sets the register limit: 64 a thread with four teams, 128 with two.
  int teams_per_sm;
  /// Earlier tiles whose counts are fetched together.
  int look_back_window;
};

/// Long tiles move many rows fastest. Too few of them would leave most of the device idle. Tiny ones are for
/// the few runs of bin_by_key, whose time is that of one tile. Roomy ones are long ones of 4-byte keys that pass
/// through scratch whole, where a device has that much.
enum class Tiles { tiny_tiles, short_tiles, long_tiles, roomy_tiles };

/// `value_bytes` is 0 for keys alone.
constexpr PassShape pass_shape(std::size_t key_bytes, std::size_t value_bytes, Tiles tiles) {
  if (tiles == Tiles::tiny_tiles) {
    return {6, 1, 4, 8};
  }
  if (tiles == Tiles::short_tiles) {
    return {value_bytes > 0 && key_bytes < 8 && value_bytes < 8 ? 20 : 12, 1, 4, 8};
  }
  if (tiles == Tiles::roomy_tiles) {
    return value_bytes > 0 ? PassShape{60, 1, 2, 2} : PassShape{56, 1, 3, 2};
  }
  if (key_bytes == 8 || value_bytes == 8) {
    return {value_bytes > 0 ? 36 : 40, 2, 2, 2};
  }
  // One-byte keys take the larger tile to keep the look-back table small beside them.
  if (value_bytes > 0 || key_bytes == 1) {
    return {60, 2, 2, 2};
  }
  return {40, 1, 4, 2};
}

/// If a digit's fullest bin has more than this share of the keys, most runs are long, and the cache need keep few
/// partial lines. A team then has it fetch the keys so many tiles after its own.
inline constexpr float skewed_share = 1.0F / 16;
inline constexpr int skewed_tiles_ahead = 24;

/// A longer run of one bin is written by the whole team, so that skewed keys do not leave it to one warp.
inline constexpr int long_run = 256;
/// Runs that a warp has under way at once.
inline constexpr int runs_in_flight = 4;

/// The counting pass fills an SM with two teams, and so adds few tables to the totals.
inline constexpr int count_threads = 1024;
inline constexpr int count_teams_per_sm = 2;
inline constexpr int count_loads_in_flight = 2;
/// Below this, clearing and summing a team's table costs more than the keys it would count.
inline constexpr int count_least_keys_per_thread = 16;

/// One team sorts few rows in one launch, holding them all in its registers.
inline constexpr int small_threads = 1024;
/// Scratch takes 16 bits of 23 rows for each thread; wider rows are limited by a thread's 64 registers.
constexpr int small_items(std::size_t row_words) { return row_words == 1 ? 23 : static_cast<int>(30 / row_words); }
/// The same for fewer rows.
inline constexpr int few_threads = 512;
inline constexpr int few_items = 12;

/// Short tiles are taken if the device holds them all at once; for keys of up to 4 bytes with no values, if it holds
/// twice as many.
constexpr int short_tiles_headroom(std::size_t row_bytes) { return row_bytes <= 4 ? 2 : 1; }

/// With fewer rows than this for each SM, looking for digits to leave out costs more than their passes.
inline constexpr int least_rows_per_sm_for_ties = 6144;
/// 64-bit keys are sorted by their leading digits alone if a key should then tie with few others, and a sample shows no
/// great many. Beyond the first number, the tie fix-up costs more than another pass.
inline constexpr float max_expected_ties = 2;
inline constexpr int max_sampled_ties = 64;
/// A range of the tie fix-up leaves this much of a tile for its last run of ties.
inline constexpr int tie_slack = 128;
/// In a run of ties up to this long, each key counts those that it must pass. Longer runs are merged.
inline constexpr int max_counted_ties = 32;

/// 32-bit integers may be sorted by two digits and then finished in scratch, from so many rows for each SM. A team
/// holds the second and third numbers' product of them, and gives up a range that has a bin of more than the fourth.
inline constexpr int least_rows_per_sm_for_buckets = 1 << 17;
inline constexpr int bucket_threads = 512;
inline constexpr int bucket_items = 12;
inline constexpr int most_keys_in_bin = 128;
/// A value's place in a range takes so many bits of a word, which leaves those of 8 buckets for its key.
inline constexpr int bucket_place_bits = 13;
/// The probe of their spread takes this many times the root of the rows, so that a key's every mate shows as 128 pairs.
/// It allows a key so many mates in its cell, and buckets this much fuller than the counts of the digits imply.
inline constexpr int probes_per_root = 16;
inline constexpr int most_counted_meetings = 1024;
inline constexpr float max_cell_mates = 1.5F;
inline constexpr float max_bucket_excess = 1.1F;

/// The merge sort of a tile. A thread has an odd number of items, so that threads start in different banks.
inline constexpr int merge_threads = 256;
constexpr int merge_items(std::size_t item_bytes) {
  if (item_bytes <= 12) {
    return item_bytes <= 8 ? 15 : 11;
  }
  return item_bytes <= 20 ? 7 : 5;
}
/// Wider keys spill from the 64 registers that four teams leave a thread.
constexpr int merge_teams_per_sm(std::size_t key_bytes) { return key_bytes <= 4 ? 4 : 3; }

/// A sort of several Views takes up to this much workspace to move more of them in one launch.
inline constexpr i64 spare_bytes = i64{8} << 20;
/// Larger keys stay in place while their positions are sorted.
inline constexpr std::size_t max_moved_key_bytes = 32;
/// A sample sort splits a bucket into 2^depth buckets. With fewer than 8, a frequent key might not get one of its own.
inline constexpr int min_split_depth = 3;
inline constexpr int max_split_depth = 8;
/// Keys drawn for each bucket: this many, or as many as a tile holds, but at least the second number.
inline constexpr int samples_per_bucket = 15;
inline constexpr int least_samples_per_bucket = 10;
/// A split aims at this many buckets to a tile, so that few turn out larger than one.
inline constexpr int buckets_per_tile = 3;
/// A split cuts all rows into about this many shares for each resident team, which is few enough to sum quickly.
inline constexpr int split_shares_per_team = 2;
/// Rows that a thread moves at a time in a split. Their tile takes 30 KiB of scratch at most.
constexpr int split_items(std::size_t widest_bytes) {
  return static_cast<int>(min<std::size_t>(120 / widest_bytes, 15));
}
/// A team takes short segments until it has up to this many tiles of them. Its last tile is half empty.
inline constexpr int segment_tiles_per_team = 16;
/// Few segments are spread over teams with this many rows each, whose tiles take fewer merges than a full one.
inline constexpr int least_segment_work = 1024;
/// A lane holds this many keys of a short segment. Lanes take segments whose rows fill at least this share of them.
inline constexpr int lane_sort_items = 8;
inline constexpr int lane_sort_fraction = 4;
/// Up to this many rows, a segmented sort takes its long segments in one launch, which does the work a seventh slower.
inline constexpr i64 most_phased_rows = i64{1} << 25;
/// If all rows fit this many tiles, one team merges a long segment with a comparator, and no split is launched in vain.
inline constexpr int most_merged_tiles = 4;
/// Up to this many 64-bit keys take less time to merge than their eight passes would.
inline constexpr int most_merged_wide_keys = 2048;
/// One team takes all eight passes of more doubles slower than many teams do. Integers often skip most passes.
inline constexpr int most_doubles_in_one_team = 11264;

/// bin_by_key cuts runs of equal keys at 2^this many rows, so that the warps that expand them have even work.
inline constexpr int run_length_bits = 6;
/// One team bins the rows that it can sort, unless one thread might have to write more offsets than this.
inline constexpr u32 most_cells_in_one_team = 8192;
/// A thread expands up to this many runs, if the rows would otherwise fill the device many times over.
inline constexpr int most_runs_per_thread = 16;
/// A lane writes the offsets of this many cells itself. The warp fills a longer gap.
inline constexpr int lane_gap = 4;
/// Tiles are sized for a run in this many rows.
inline constexpr int rows_per_run = 4;
/// Two neighbours are far apart if more than this fraction of the cells lies between them. Rows go through records if
/// more than the second fraction are so, and they take more bytes than the L2 cache, which has the third for each SM.
inline constexpr int far_fraction = 16;
inline constexpr int far_rows_fraction = 3;
inline constexpr i64 cache_bytes_per_sm = 384 << 10;
/// Neighbours that a call looks at before it grows the workspace for records.
inline constexpr int far_samples = 1024;

namespace cpu {

/// Teams scan the tables of a counting sort this many cells at a time.
inline constexpr i64 chunk_bins = 16384;
/// Up to this many rows, comparing them beats clearing a table of counts. From the second number on, all pairs are.
inline constexpr int insertion_rows = 32;
inline constexpr int least_ranked_rows = 10;
/// A bucket is finished in scratch if it has at most this many bytes: two copies of it fit a 512 KiB L2 cache.
inline constexpr int cached_bytes = 192 * 1024;
/// A split aims at buckets of this size, which leaves room for uneven ones.
inline constexpr int bucket_bytes = 64 * 1024;
/// More bins than 2^11 overflow the TLB in a split, and the L1 cache in a pass through scratch.
inline constexpr int max_digit_bits = 11;
/// A split takes at least this many bits, so that keys spread over many magnitudes need few levels.
inline constexpr int min_split_bits = 4;
/// A split gathers this many bytes of a bin's rows before it writes them out. Twice as many take twice as long.
inline constexpr int burst_bytes = 512;
/// Output larger than this would not stay in a last-level cache, and is written past it.
inline constexpr i64 streamed_above_bytes = i64{16} << 20;
/// Keys read to guess which bits vary.
inline constexpr int sample_size = 64;
/// A split of floating-point keys draws this many for each bin. Its table has a cell for at least the second number of
/// rows, and up to 2^the third.
inline constexpr int samples_per_bin = 4;
inline constexpr int rows_per_cell = 32;
inline constexpr int max_cell_bits = 19;
/// A team is worth waking for this many rows, or for fewer in segments.
inline constexpr i64 least_rows_per_team = 16384;
inline constexpr i64 least_segment_rows_per_team = 1024;
/// A share of a split ends by writing a partial burst to every bin, which is negligible at this size.
inline constexpr i64 rows_per_extra_share = i64{1} << 20;
inline constexpr int max_shares_per_team = 8;
/// All teams split a bucket together if it is more than this fraction of one team's share, so none is left to finish
/// last.
inline constexpr int buckets_per_team = 4;
/// Segments are cut into this many shares for each team, since their costs differ.
inline constexpr int segment_shares_per_team = 16;

/// The sample sort merges a bucket in scratch if it has at most this many bytes, and a split aims at a quarter of that.
inline constexpr int merged_bytes = 128 * 1024;
/// The merge sort ends its recursion at this many rows.
inline constexpr int merge_leaf_rows = 5;
/// Keys drawn for each bucket. They must fit the scratch of the merge sort.
inline constexpr int samples_per_bucket = 8;
/// Keys that go down the tree of splitters together, so that their loads overlap.
inline constexpr int keys_in_flight = 8;
/// A bucket that is still large after so many splits is merged instead, which bounds the work on any input.
inline constexpr int max_splits = 8;

}  // namespace cpu
}  // namespace tessel::detail::sort::tuning
