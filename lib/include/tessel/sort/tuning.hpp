// Sizes for the sorts. None of them changes a result. The wide ones were measured on an H100, the narrow on Zen 3.
#pragma once

#include <cstddef>
#include <tessel/core/bits.hpp>

namespace tessel::detail::sort_tuning {

/// The wide sort takes a byte a pass.
inline constexpr int radix = 256;

struct PassShape {
  /// Keys that a thread holds in registers. Larger tiles write longer runs, so fewer partial lines.
  int items;
  /// The tile passes through scratch in this many parts, which lets it be larger than scratch.
  int slices;
  /// Sets the register limit: 64 a thread with four teams, 128 with two.
  int teams_per_core;
};

/// `value_bytes` is 0 for keys alone.
constexpr PassShape pass_shape(std::size_t key_bytes, std::size_t value_bytes) {
  if (key_bytes == 8 || value_bytes == 8) {
    return {value_bytes > 0 ? 36 : 40, 2, 2};
  }
  // One-byte keys take the larger tile to keep the look-back table small beside them.
  if (value_bytes > 0 || key_bytes == 1) {
    return {60, 2, 2};
  }
  return {40, 1, 4};
}

/// A longer run of one digit is written by the whole team, so that skewed keys do not leave it to one warp.
inline constexpr int long_run = 256;
/// Runs that a warp has under way at once.
inline constexpr int runs_in_flight = 4;
/// Earlier tiles whose counts are fetched together.
inline constexpr int look_back_window = 2;

/// The counting pass fills a multiprocessor with two teams, and so adds few tables to the totals.
inline constexpr int count_threads = 1024;
inline constexpr int count_teams_per_core = 2;
inline constexpr int count_loads_in_flight = 2;
/// Below this, clearing and summing a team's table costs more than the keys it would count.
inline constexpr int count_least_keys_per_thread = 16;

namespace narrow {

/// Up to this many rows, insertion beats clearing a table of counts.
inline constexpr int insertion_rows = 32;
/// A piece is finished in scratch if it has at most this many bytes: two copies of it fit a 512 KiB L2 cache.
inline constexpr int cached_bytes = 192 * 1024;
/// A split aims at pieces of this size, which leaves room for uneven ones.
inline constexpr int piece_bytes = 64 * 1024;
/// More buckets than 2^11 overflow the TLB in a split, and the L1 cache in a pass through scratch.
inline constexpr int max_digit_bits = 11;
/// A split takes at least this many bits, so that keys spread over many magnitudes need few levels.
inline constexpr int min_split_bits = 4;
/// A split gathers this many bytes of a bucket's keys before it writes them out.
inline constexpr int burst_bytes = 512;
/// Output larger than this would not stay in a last-level cache, and is written past it.
inline constexpr i64 streamed_above_bytes = i64{16} << 20;
/// Keys read to guess which bits vary.
inline constexpr int sample_size = 64;
/// A team is worth waking for this many rows.
inline constexpr i64 least_rows_per_team = 16384;
/// A share of a split ends by writing a partial burst to every bucket, which is negligible at this size.
inline constexpr i64 rows_per_extra_share = i64{1} << 20;
inline constexpr int max_shares_per_team = 8;
/// All teams split a piece together if it is more than this fraction of one team's share, so none is left to finish
/// last.
inline constexpr int pieces_per_team = 4;

}  // namespace narrow
}  // namespace tessel::detail::sort_tuning
