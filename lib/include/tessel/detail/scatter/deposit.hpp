// Adds weights to sums in fixed point, on a GPU.
//
// Particles in cell order give neighbouring lanes the same element, so each such run of lanes is added up first. Two
// neighbours then add the two words of an element, which memory serves as one request. No lane waits for an atomic's
// result, but for a rare one that carries the low word and looks for overflow.
#pragma once

#include <tessel/detail/backend/active_lanes.hpp>
#include <tessel/detail/scatter/carry.hpp>

namespace tessel::detail::scatter {

inline constexpr u32 no_place = UINT32_MAX;

struct Deposit {
  u32 place;
  FixedWeight weight;
};

/// Those that a lane adds in one call. They share the work of finding the runs, and hide each other's latency.
template <int Count>
struct Deposits {
  Deposit each[Count];
};

/// The active lanes that have the same elements as the lane before them.
template <class Warp, int Count>
TESSEL_FUNCTION typename Warp::Mask followers_of(const Warp& warp, FixedSum* sums, const Deposits<Count>& deposits) {
  const auto address = reinterpret_cast<std::uintptr_t>(sums + deposits.each[0].place);
  bool is_followed = warp.shuffle_down(address, 1) == address;
  TESSEL_UNROLL
  for (int k = 1; k < Count; ++k) {
    is_followed &= warp.shuffle_down(deposits.each[k].place, 1) == deposits.each[k].place;
  }
  return warp.ballot(is_followed) << 1 & warp.active();
}

/// Gives each lane the totals from itself to the end of its run.
template <class Warp, int Count>
TESSEL_FUNCTION void total_runs(const Warp& warp, typename Warp::Mask followers, Deposits<Count>& deposits) {
  const auto own = typename Warp::Mask{1} << warp.lane();
  auto reaching = followers >> 1;  // the lanes whose run has the lane at `distance` from them
  TESSEL_UNROLL_BY(unrolls_despite_break ? 6 : 1)
  for (int distance = 1; distance < warp.lanes() && reaching != 0; reaching &= reaching >> distance, distance *= 2) {
    const bool takes = (reaching & own) != 0;
    TESSEL_UNROLL
    for (Deposit& deposit : deposits.each) {
      FixedWeight& weight = deposit.weight;
      const u64 bits = bit_cast<u64>(weight.low);
      const u32 upper = warp.shuffle_down(static_cast<u32>(bits >> 32), distance);
      const u32 lower = warp.shuffle_down(static_cast<u32>(bits), distance);
      const int high = warp.shuffle_down(weight.high, distance);
      // With no upper half a double is subnormal, and changes no whole number. That saves a selection.
      weight.low += bit_cast<double>(u64{takes ? upper : 0} << 32 | lower);
      weight.high += takes ? high : 0;
    }
  }
}

/// Each lane that `leads` adds its low word, and has the next lane add its high one in the same instruction.
template <class Warp>
TESSEL_FUNCTION void add_in_pairs(const Warp& warp, typename Warp::Mask leaders, FixedSum* sum,
                                  const FixedWeight& weight) {
  const int lane = warp.lane();
  const int previous = (lane - 1) & (warp.lanes() - 1);
  const bool leads = (leaders >> lane & 1) != 0;
  const bool helps = (leaders >> previous & warp.active() >> lane & 1) != 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a shuffle moves integers
  auto* const previous_sum = reinterpret_cast<FixedSum*>(warp.shuffle(reinterpret_cast<std::uintptr_t>(sum), previous));
  const u64 low = weight.low_word();
  const i64 previous_high = warp.shuffle(weight.high, previous);
  TESSEL_UNROLL
  for (int parity = 0; parity < 2; ++parity) {
    const bool own_turn = lane % 2 == parity;
    if (own_turn ? leads : helps) {
      add_unread_relaxed(own_turn ? &sum->low : &previous_sum->high, own_turn ? low : static_cast<u64>(previous_high));
    }
  }
  if (leads && (warp.active() >> ((lane + 1) & (warp.lanes() - 1)) & 1) == 0) {
    add_unread_relaxed(&sum->high, static_cast<u64>(i64{weight.high}));
  }
}

/// As add_in_pairs, where few lanes are alone. A run's second lane has the address already.
template <class Warp, int Count>
TESSEL_FUNCTION void add_for_long_runs(const Warp& warp, typename Warp::Mask followers, FixedSum* sums,
                                       const Deposits<Count>& deposits) {
  const auto own = typename Warp::Mask{1} << warp.lane();
  const auto leaders = warp.active() & ~followers;
  const bool leads = (leaders & own) != 0;
  int previous_highs[Count];
  TESSEL_UNROLL
  for (int k = 0; k < Count; ++k) {
    previous_highs[k] = warp.shuffle(deposits.each[k].weight.high, (warp.lane() - 1) & (warp.lanes() - 1));
  }
  if (leads || (leaders << 1 & followers & own) != 0) {
    TESSEL_UNROLL
    for (int k = 0; k < Count; ++k) {
      const Deposit& deposit = deposits.each[k];
      add_unread_relaxed(leads ? &sums[deposit.place].low : &sums[deposit.place].high,
                         leads ? deposit.weight.low_word() : static_cast<u64>(i64{previous_highs[k]}));
    }
  }
  if (leads && (followers >> 1 & own) == 0) {
    TESSEL_UNROLL
    for (const Deposit& deposit : deposits.each) {
      add_unread_relaxed(&sums[deposit.place].high, static_cast<u64>(i64{deposit.weight.high}));
    }
  }
}

/// All of `warp`, which is as ActiveLanes, call this together. Returns whether this lane has added for its run.
template <class Warp, int Count>
TESSEL_FUNCTION bool add_by_warp(const Warp& warp, FixedSum* sums, Deposits<Count> deposits) {
  const auto followers = followers_of(warp, sums, deposits);
  const auto leaders = warp.active() & ~followers;
  total_runs(warp, followers, deposits);
  if (popcount(followers) < warp.lanes() / 2) {
    TESSEL_UNROLL
    for (const Deposit& deposit : deposits.each) {
      add_in_pairs(warp, leaders, sums + deposit.place, deposit.weight);
    }
  } else {
    add_for_long_runs(warp, followers, sums, deposits);
  }
  return (leaders >> warp.lane() & 1) != 0;
}

/// A whole warp has code of its own, in which no shuffle waits for a mask.
template <int Count>
TESSEL_FUNCTION void add_to_memory(FixedSum* sums, const Deposits<Count>& deposits) {
  const ActiveLanes warp = ActiveLanes::here();
  const bool carries = is_time_to_carry();
  if (warp.active() == ActiveLanes::whole().active() && !carries) {
    add_by_warp(ActiveLanes::whole(), sums, deposits);
  } else if (add_by_warp(warp, sums, deposits) && carries) {
    TESSEL_UNROLL
    for (const Deposit& deposit : deposits.each) {
      carry(sums + deposit.place);
    }
  }
}

/// It is not inlined, so that a user's loops over the corners of a cell stay short enough to be unrolled.
template <int Count>
TESSEL_OUTLINED void add_on_gpu(FixedSum* sums, Deposits<Count> deposits) {
  add_to_memory(sums, deposits);
}

}  // namespace tessel::detail::scatter
