// Decoupled look-back (Merrill and Garland, 2016) for one value of any type, with bits that do not depend on timing.
//
// A tile's prefix is defined as the earlier tiles' aggregates, joined from left to right. So it can be taken up from
// any earlier prefix. Unlike in the paper, a tile does not search for the nearest: a thread waits for each aggregate in
// a window of fixed length, and one for the prefix at its far end. look_back.hpp is the version for many counters.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/team/for_each.hpp>
#include <tessel/detail/team/scan.hpp>

namespace tessel::detail {

/// For teams of 256 threads. If the operation's order cannot show, as in a count, `AnyOrder` lets warps join the
/// window.
template <class T, bool AnyOrder>
class TileChain {
 public:
  static constexpr int threads = 256;
  /// A window's worth of tiles end in the time that one prefix takes to pass through memory, or the chain would be
  /// slower than they are. A window that one thread must join is shorter.
  static constexpr int window = AnyOrder ? threads : sizeof(T) <= 16 ? 128 : 32;

  struct Scratch {
    T earlier[AnyOrder ? threads / min_lanes : window];
    T prefix;
    u32 ticket;
  };

  /// The workspace for `chains` chains over the same tiles.
  static i64 words(i64 tiles, i64 chains = 1) { return tiles > 1 ? 1 + 2 * pieces * tiles * chains : 0; }

  /// Clears the words of one chain. One tile needs none.
  template <class Exec>
  TileChain(const Exec& exec, u64* memory, i64 tiles) : TileChain(memory, tiles) {
    gpu_for_each(exec, "tessel::chain::clear", words(tiles), Zero<u64>{{memory}});
  }

  /// For words that the caller clears.
  TileChain(u64* memory, i64 tiles)
      : ticket_(tiles > 1 ? memory : nullptr), table_(tiles > 1 ? memory + 1 : nullptr), tiles_(tiles) {}

  TESSEL_FUNCTION TileChain of_chain(i64 chain) const {
    TileChain other = *this;
    other.table_ += table_ != nullptr ? 2 * pieces * tiles_ * chain : 0;
    return other;
  }

  /// The next ticket, for the whole team. Tiles must be taken in that order, so that one waits only for tiles that have
  /// started. With one tile, it is the team's index.
  template <class Team>
  TESSEL_FUNCTION u32 take_ticket(const Team& team, Scratch& scratch) const {
    if (team.rank() == 0) {
      scratch.ticket = ticket_ != nullptr ? static_cast<u32>(add_relaxed(ticket_, u64{1})) : team.index();
    }
    team.barrier();  // all see the ticket
    return scratch.ticket;
  }

  /// Thread 0 calls this, as early as it can.
  TESSEL_FUNCTION void publish(i64 tile, const T& aggregate) const {
    if (tile + 1 < tiles_) {
      store(table_ + tile * pieces, aggregate);
    }
  }

  /// `first`, joined with the aggregates of all earlier tiles. With AnyOrder, `first` must change nothing. Only thread
  /// 0 need give the tile's own aggregate. It has a barrier.
  template <class Team, class Op>
  TESSEL_FUNCTION T prefix(const Team& team, Scratch& scratch, i64 tile, const T& first, const T& aggregate,
                           const Op& op) const {
    static_assert(Team::threads == threads);
    const bool from_prefix = tile > window;
    const int count = static_cast<int>(min<i64>(tile, window));
    const int slot = threads - 1 - team.rank();  // the first warp is the last to be free
    T own = first;
    const i64 entry = tile - count + slot + (from_prefix && slot == 0 ? tiles_ : 0);
    wait_for(team, slot < count ? table_ + entry * pieces : nullptr, own);
    if constexpr (AnyOrder) {
      own = warp_total(team, own, op);
      if (team.lane() == 0) {
        scratch.earlier[team.warp()] = own;
      }
    } else if (slot < count) {
      scratch.earlier[slot] = own;
    }
    team.barrier();  // the window is complete before it is joined
    if constexpr (AnyOrder) {
      const T before = joined(scratch.earlier[0], scratch, 1, team.warps(), op);
      pass_on(team, tile, before, aggregate, op);
      return before;
    } else {
      if (team.rank() == 0) {
        scratch.prefix = joined(from_prefix ? scratch.earlier[0] : first, scratch, from_prefix ? 1 : 0, count, op);
        pass_on(team, tile, scratch.prefix, aggregate, op);
      }
      team.barrier();  // all see the prefix
      return scratch.prefix;
    }
  }

 private:
  /// A word holds 32 bits of a value, and a bit that says it is there, so it needs no fence.
  static constexpr int pieces = (sizeof(T) + 3) / 4;

  template <class Op>
  TESSEL_FUNCTION static T joined(T sum, const Scratch& scratch, int begin, int end, const Op& op) {
    TESSEL_UNROLL_BY(8)
    for (int i = begin; i < end; ++i) {
      sum = op(sum, scratch.earlier[i]);
    }
    return sum;
  }

  template <class Team, class Op>
  TESSEL_FUNCTION void pass_on(const Team& team, i64 tile, const T& before, const T& aggregate, const Op& op) const {
    if (team.rank() == 0 && tile + window < tiles_) {
      store(table_ + (tiles_ + tile) * pieces, op(before, aggregate));
    }
  }

  TESSEL_FUNCTION static void store(u64* entry, const T& value) {
    u32 parts[pieces] = {};
    __builtin_memcpy(parts, &value, sizeof(T));
    TESSEL_UNROLL
    for (int i = 0; i < pieces; ++i) {
      store_relaxed(entry + i, u64{1} << 32 | parts[i]);
    }
  }

  /// A lane with no entry keeps its value. The lanes poll together, or a GPU would run them apart from here on.
  template <class Team>
  TESSEL_FUNCTION static void wait_for(const Team& team, const u64* entry, T& value) {
    for (;; team.pause()) {
      if (entry != nullptr) {
        u32 parts[pieces];
        u32 present = 1;
        TESSEL_UNROLL
        for (int i = 0; i < pieces; ++i) {
          const u64 word = load_relaxed(entry + i);
          parts[i] = static_cast<u32>(word);
          present &= static_cast<u32>(word >> 32);
        }
        __builtin_memcpy(static_cast<void*>(&value), parts, sizeof(T));
        entry = present != 0 ? nullptr : entry;
      }
      if (team.ballot(entry != nullptr) == 0) {
        return;
      }
      doze();
    }
  }

  u64* ticket_;
  u64* table_;  // the aggregates, and then the inclusive prefixes
  i64 tiles_;
};

}  // namespace tessel::detail
