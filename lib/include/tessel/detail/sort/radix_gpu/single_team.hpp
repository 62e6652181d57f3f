// A whole least-significant-digit radix sort in one launch of one team, as CUB's BlockRadixSort, for rows that fit its
// registers. For each digit on which keys differ, it ranks them (team/rank.hpp) and exchanges them through scratch.
#pragma once

#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/sort/job.hpp>
#include <tessel/detail/sort/tuning.hpp>
#include <tessel/detail/team/rank.hpp>

namespace tessel::detail::sort {

/// One that is for `Few` rows has fewer warps, which share the work of each digit, and moves more bits at a time.
template <class Order, class Value, bool Few = false>
struct SingleTeamSort {
  using Key = typename Order::Bits;
  using Piece = std::conditional_t<Few, u32, u16>;
  static constexpr int threads = Few ? tuning::few_threads : tuning::small_threads;
  static constexpr int teams_per_sm = 1;
  static constexpr int digits = sizeof(Key);
  static constexpr int items =
      Few ? tuning::few_items : tuning::small_items((sizeof(Key) + 3) / 4 + (value_bytes<Value> + 3) / 4);
  static constexpr int capacity = threads * items;

  struct Scratch {
    union {
      TileRanks<threads> ranks;
      Piece pieces[capacity];
    };
    u32 varies[digits];
  };

  Order order;
  Rows<Key, Value> rows;
  int n;
  bool argsort;

  /// Item i of a thread is row offset + i * lanes. Rows from n on are padding, which sorts last.
  struct Own {
    int offset;
    int lanes;
    int count;  // the same for all threads

    template <class Visit>
    TESSEL_FUNCTION void each(const Visit& visit) const {
      TESSEL_UNROLL
      for (int i = 0; i < items; ++i) {
        if (unrolls_despite_break && i == count) {
          break;
        }
        if (unrolls_despite_break || i < count) {
          visit(i, offset + i * lanes);
        }
      }
    }
  };

  /// Two to a register.
  struct Positions {
    u32 pairs[(items + 1) / 2];
    TESSEL_FUNCTION void add(int i, u32 amount) { pairs[i / 2] += amount << (i % 2 * 16); }
    TESSEL_FUNCTION u32 get(int i) const { return i % 2 == 0 ? pairs[i / 2] & 0xffff : pairs[i / 2] >> 16; }
  };

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const int count = (n + threads - 1) / threads;
    Own own{team.warp() * team.lanes() * count + team.lane(), team.lanes(), count};
    Key keys[items] = {};
    Value values[items] = {};
    own.each([&](int i, int row) {
      keys[i] = row < n ? rows.keys[row] : order.last_key();
      if (has_values<Value> && row < n) {
        values[i] = argsort ? static_cast<Value>(row) : rows.values[row];
      }
    });
    find_varying(team, scratch, own, keys);

    TESSEL_UNROLL_BY(1)
    for (int digit = 0; digit < digits; ++digit) {
      if (scratch.varies[digit] != 0) {
        const Positions positions = rank(team, scratch, own, keys, digit);
        move(team, scratch, own, positions, keys);
        if constexpr (has_values<Value>) {
          move(team, scratch, own, positions, values);
        }
      }
    }
    optimisation_barrier(own.offset);  // or the rows' addresses are kept from the loads
    own.each([&](int i, int row) {
      if (row < n && !argsort) {
        rows.keys[row] = keys[i];
      }
      if (has_values<Value> && row < n) {
        rows.values[row] = values[i];
      }
    });
  }

  template <class Team>
  TESSEL_FUNCTION void find_varying(const Team& team, Scratch& scratch, const Own& own,
                                    const Key (&keys)[items]) const {
    const Key first = order.ordinal(rows.keys[0]);
    Key differing = 0;
    own.each([&](int i, int row) { differing |= row < n ? order.ordinal(keys[i]) ^ first : 0; });
    if (team.rank() < digits) {
      scratch.varies[team.rank()] = 0;
    }
    team.barrier();  // the flags are zero before they are set
    for (int digit = 0; digit < digits; ++digit) {
      if (byte_of(differing, digit) != 0) {
        store_relaxed(&scratch.varies[digit], 1U);
      }
    }
    team.barrier();  // all flags are set before they are read
  }

  template <class Team>
  TESSEL_FUNCTION Positions rank(const Team& team, Scratch& scratch, const Own& own, Key (&keys)[items],
                                 int digit) const {
    const auto bin = [&](int i) {
      optimisation_barrier(keys[i]);  // or each digit is kept in a register
      return order.bucket(keys[i], digit) ^ order.bucket_flip(digit);
    };
    Positions positions{};
    scratch.ranks.clear(team);
    own.each([&](int i, int /*row*/) { positions.add(i, scratch.ranks.rank(team, bin(i))); });
    scratch.ranks.sum(team);
    own.each([&](int i, int /*row*/) { positions.add(i, scratch.ranks.start(team, bin(i))); });
    team.barrier();  // the ranks are read before rows overwrite them
    return positions;
  }

  /// Rows go through scratch a piece at a time, so that all fit it at once and need no second set of registers.
  template <class Team, class T>
  TESSEL_FUNCTION static void move(const Team& team, Scratch& scratch, const Own& own, Positions positions,
                                   T (&elements)[items]) {
    constexpr int pieces = (sizeof(T) + sizeof(Piece) - 1) / sizeof(Piece);
    constexpr int bits = 8 * sizeof(Piece);
    TESSEL_UNROLL_BY(1)
    for (int part = 0; part < pieces; ++part) {
      TESSEL_UNROLL
      for (u32& pair : positions.pairs) {
        optimisation_barrier(pair);  // or each address is kept in a register
      }
      own.each([&](int i, int /*row*/) { scratch.pieces[positions.get(i)] = static_cast<Piece>(elements[i]); });
      team.barrier();  // all have written before any reads
      own.each([&](int i, int row) {
        // The old piece leaves at the bottom, and the new one comes in at the top.
        elements[i] = static_cast<T>(u64{elements[i]} >> bits | u64{scratch.pieces[row]} << (bits * (pieces - 1)));
      });
      team.barrier();  // all have read before scratch is used again
    }
  }
};

}  // namespace tessel::detail::sort
