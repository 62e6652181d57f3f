// Decoupled look-back (Merrill and Garland, 2016): a prefix sum across the teams of one launch, in a single pass.
//
// A tile publishes its aggregate, sums those of the tiles before it until it finds an inclusive prefix, and publishes
// its own. Unlike in the paper, one thread looks back for each column, a few tiles at a time, and tags alternate
// between rounds so that the table needs no clearing.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

/// One column of a table with a row of `Columns` words for each tile. Tile numbers must come from a ticket, so that a
/// tile waits only for tiles that have started.
///
/// A word holds a 2-bit tag and a 30-bit count, so it needs no fence. A launch leaves every word tagged as a prefix of
/// its own `round`, which the next round reads as empty: the table is zeroed once for all rounds over the same tiles.
template <int Columns, int Window>
class LookBack {
 public:
  static constexpr u32 max_total = (1U << 30) - 1;

  /// The table starts with rows that are never written, which a window may read past tile 0.
  static constexpr i64 table_words(i64 tiles) { return (tiles + Window - 1) * Columns; }

  TESSEL_FUNCTION LookBack(u32* table, u32 tile, int column, int round)
      : word_(table + (tile + Window - 1) * Columns + column), prefix_tag_(2U | (round & 1)), first_(tile == 0) {}

  /// Publishes this tile's count. Call it early: later tiles wait for it.
  TESSEL_FUNCTION void publish_aggregate(u32 count) const {
    store_relaxed(word_, (first_ ? prefix_tag_ : aggregate_tag) << 30 | count);
  }

  /// Returns the sum of the counts of all earlier tiles, and publishes it with this tile's added.
  template <class Team>
  TESSEL_FUNCTION u32 exclusive_prefix(const Team& team, u32 count) const {
    if (first_) {
      return 0;
    }
    const u32 before = sum_before(team);
    store_relaxed(word_, prefix_tag_ << 30 | (before + count));
    return before;
  }

 private:
  static constexpr u32 aggregate_tag = 1;

  template <class Team>
  TESSEL_FUNCTION u32 sum_before(const Team& team) const {
    u32 sum = 0;  // tags pile up above bit 30, and are masked off at the end
    for (const u32* row = word_ - Columns;; row -= Window * Columns) {
      u32 words[Window];
      TESSEL_UNROLL
      for (int i = 0; i < Window; ++i) {
        words[i] = load_relaxed(row - i * Columns);
      }
      TESSEL_UNROLL
      for (int i = 0; i < Window; ++i) {
        u32 word = words[i];
        while (word >> 30 != aggregate_tag && word >> 30 != prefix_tag_) {
          team.pause();
          word = load_relaxed(row - i * Columns);
        }
        sum += word;
        if (word >> 30 != aggregate_tag) {
          return sum & max_total;
        }
      }
    }
  }

  u32* word_;
  u32 prefix_tag_;
  bool first_;
};

}  // namespace tessel::detail
