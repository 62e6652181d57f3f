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
  const auto own = typename Warp::Mask{1} << warp.lane();
  auto reaching = followers >> 1;  // the lanes whose run has the lane at `distance` from them
  TESSEL_UNROLL_BY(unrolls_despite_break ? 6 : 1)
  for (int distance = 1; distance < warp.lanes() && reaching != 0; reaching &= reaching >> distance, distance *= 2) {
    const bool takes = (reaching & own) != 0;
    const u64 bits = bit_cast<u64>(weight.low);
    const u32 upper = warp.shuffle_down(static_cast<u32>(bits >> 32), distance);
    const u32 lower = warp.shuffle_down(static_cast<u32>(bits), distance);
    const int high = warp.shuffle_down(weight.high, distance);
    // With no upper half a double is subnormal, and changes no whole number. That saves a selection.
    weight = {weight.low + bit_cast<double>(u64{takes ? upper : 0} << 32 | lower), weight.high + (takes ? high : 0)};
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

/// All of `warp`, which is as ActiveLanes, call this together. Returns whether this lane has added for its run.
template <class Warp>
TESSEL_FUNCTION bool add_by_warp(const Warp& warp, FixedSum* sum, FixedWeight weight) {
  const auto address = reinterpret_cast<std::uintptr_t>(sum);
  const auto followers = (warp.ballot(warp.shuffle_down(address, 1) == address) << 1) & warp.active();
  const auto leaders = warp.active() & ~followers;
  weight = total_of_run(warp, followers, weight);
  const bool leads = (leaders & typename Warp::Mask{1} << warp.lane()) != 0;
  if (popcount(followers) < warp.lanes() / 2) {
    add_in_pairs(warp, leaders, sum, weight);
  } else if (leads) {
    add_unread_relaxed(&sum->low, weight.low_word());
    add_unread_relaxed(&sum->high, static_cast<u64>(i64{weight.high}));
  }
  return leads;
}

/// It is not inlined, so that a user's loops over the corners of a cell stay short enough to be unrolled. A whole warp
/// has code of its own, in which no shuffle waits for a mask.
TESSEL_OUTLINED void add_on_gpu(FixedSum* sum, double low, int high) {
  const ActiveLanes warp = ActiveLanes::here();
  // One time in a thousand, at random, and for all these lanes alike. A low word has room for 2^18 such times.
  const bool carries = device_ticks() * 0x9E3779B1U < 1U << 22;
  if (warp.active() == ActiveLanes::whole().active() && !carries) {
    add_by_warp(ActiveLanes::whole(), sum, {low, high});
  } else if (add_by_warp(warp, sum, {low, high}) && carries) {
    carry(sum);
  }
}

}  // namespace tessel::detail::scatter
