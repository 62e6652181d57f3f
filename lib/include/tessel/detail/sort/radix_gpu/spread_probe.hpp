// Measures how evenly 32-bit keys are spread, by how often sampled keys meet in two tables.
#pragma once

#include <cmath>
#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/core/strided.hpp>
#include <tessel/detail/sort/sampling.hpp>
#include <tessel/detail/team/plus.hpp>
#include <tessel/detail/team/scan.hpp>

namespace tessel::detail::sort {

struct SpreadProbe {
  static constexpr int buckets = 1 << 16;
  /// None if the sort may not leave digits out.
  i64 samples = 0;
  /// The pairs that met in a bucket and in a narrow cell; each bucket's samples; and the last cell that was seen in
  /// each slot. All start as zeros.
  u32* words = nullptr;

  /// In whole warps.
  static i64 samples_for(i64 n) { return min(n, static_cast<i64>(tuning::probes_per_root * std::sqrt(n))) / 64 * 64; }
  static i64 words_for(i64 samples) { return samples > 0 ? 2 + buckets + 2 * samples : 0; }

  /// Each sample has a stretch of the keys to itself.
  template <class Team, class Order>
  TESSEL_FUNCTION void take(const Team& team, const Order& order, Strided<const u32> keys, i64 n) const {
    const int cell_bits = max(0, 32 - ceil_log2(n) - 3);  // evenly spread keys leave most cells empty
    u32 in_bucket = 0;
    u32 in_cell = 0;
    for (i64 i = team.launch_rank(); i - team.lane() < samples; i += team.launch_size()) {
      const u32 ordinal = order.ordinal(keys[i * (n / samples) + drawn_position(i, n / samples)]);
      const u32 cell = (ordinal >> cell_bits) + 1;
      // Where neighbours meet, the answer is plain, and the atomics would queue.
      if (popcount(team.ballot(team.shuffle(ordinal, team.lane() ^ 1) >> 16 == ordinal >> 16)) > team.lanes() / 8) {
        in_bucket += tuning::most_counted_meetings;
        continue;
      }
      in_bucket += min(add_relaxed(words + 2 + (ordinal >> 16), 1U), u32{tuning::most_counted_meetings});
      in_cell += exchange_relaxed(words + 2 + buckets + drawn_position(cell, 2 * samples), cell) == cell ? 1 : 0;
    }
    in_bucket = warp_total(team, in_bucket, Plus());
    in_cell = warp_total(team, in_cell, Plus());
    if (team.lane() == 0 && in_bucket != 0) {
      add_relaxed(words, in_bucket);
      add_relaxed(words + 1, in_cell);
    }
  }

  /// How many others a key of n has, on average, in its bucket and in its cell.
  TESSEL_FUNCTION float bucket_mates(i64 n) const { return mates(words[0], n); }
  TESSEL_FUNCTION float cell_mates(i64 n) const { return mates(words[1], n); }

 private:
  TESSEL_FUNCTION float mates(u32 pairs, i64 n) const {
    return 2 * static_cast<float>(pairs) * static_cast<float>(n) / static_cast<float>(samples * samples);
  }
};

}  // namespace tessel::detail::sort
