// Adds a weight to a sum in fixed point, on a GPU.
//
// Particles in cell order give neighbouring lanes the same element, so each such run of lanes is added up
// first. Where most lanes are alone, two neighbours add the two words of an element, which memory serves as one
// request. No lane waits for an atomic's result, but for a rare one that carries the low word and looks for overflow.
#pragma once

#include <tessel/detail/backend/active_lanes.hpp>
#include <tessel/detail/scatter/carry.hpp>

namespace tessel::detail::scatter {

/// Gives each lane the total from itself to the end of its run. `followers` continue the run of the lane before them.
template <class Warp>
TESSEL_FUNCTION FixedWeight total_of_run(const Warp& warp, typename Warp::Mask followers, FixedWeight weight) {
  auto reaching = followers >> 1;  // the lanes whose run has the lane at `distance` from them
  TESSEL_UNROLL_BY(unrolls_despite_break ? 6 : 1)
  for (int distance = 1; distance < warp.lanes() && reaching != 0; reaching &= reaching >> distance, distance *= 2) {
    // A product runs on the multiplier, while the integer unit is busy with all else.
    auto takes = static_cast<u32>(reaching >> warp.lane() & 1);
    optimisation_barrier(takes);
    weight.low += warp.shuffle_down(weight.low, distance) * takes;
    weight.high += warp.shuffle_down(weight.high, distance) * static_cast<int>(takes);
  }
  return weight;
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
  const i64 previous_high = warp.shuffle(weight.high, previous);
  TESSEL_UNROLL
  for (int parity = 0; parity < 2; ++parity) {
    const bool own_turn = lane % 2 == parity;
    if (own_turn ? leads : helps) {
      add_unread_relaxed(own_turn ? &sum->low : &previous_sum->high,
                         own_turn ? weight.low : static_cast<u64>(previous_high));
    }
  }
  if (leads && (warp.active() >> ((lane + 1) & (warp.lanes() - 1)) & 1) == 0) {
    add_unread_relaxed(&sum->high, static_cast<u64>(i64{weight.high}));
  }
}

/// All of `warp`, which is as ActiveLanes, call this together.
template <class Warp>
TESSEL_FUNCTION void add_by_warp(const Warp& warp, FixedSum* sum, FixedWeight weight, u32* bad) {
  const auto address = reinterpret_cast<std::uintptr_t>(sum);
  const auto followers = (warp.ballot(warp.shuffle_down(address, 1) == address) << 1) & warp.active();
  const auto leaders = warp.active() & ~followers;
  weight = total_of_run(warp, followers, weight);
  const bool leads = (leaders >> warp.lane() & 1) != 0;
  if (popcount(followers) < warp.lanes() / 2) {
    add_in_pairs(warp, leaders, sum, weight);
  } else if (leads) {
    add_unread_relaxed(&sum->low, weight.low);
    add_unread_relaxed(&sum->high, static_cast<u64>(i64{weight.high}));
  }
  // About one in a thousand, at random. A word has room for 2^18 of these additions between two.
  if (device_ticks() * 0x9E3779B1U < 1U << 22 && leads) {
    carry(sum, bad);
  }
}

/// It is not inlined, so that a user's loops over the corners of a cell stay short enough to be unrolled. A whole warp
/// has code of its own, in which no shuffle waits for a mask.
TESSEL_OUTLINED void add_on_gpu(FixedSum* sum, u64 low, int high, u32* bad) {
  const ActiveLanes warp = ActiveLanes::here();
  warp.active() == ActiveLanes::whole().active() ? add_by_warp(ActiveLanes::whole(), sum, {low, high}, bad)
                                                 : add_by_warp(warp, sum, {low, high}, bad);
}

}  // namespace tessel::detail::scatter
