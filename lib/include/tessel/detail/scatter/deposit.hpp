// Adds a weight to a sum in fixed point: plainly to a CPU thread's own copy, or atomically on a GPU.
//
// On a GPU, particles in cell order give neighbouring lanes the same element, so each such run of lanes is added up
// first. Then two neighbouring lanes add the two words of an element, which memory serves as one request. No lane waits
// for an atomic's result, but for a rare one that carries the low word and looks for overflow.
#pragma once

#include <tessel/detail/backend/active_lanes.hpp>
#include <tessel/detail/backend/atomics.hpp>
#include <tessel/detail/scatter/fixed_point.hpp>

namespace tessel::detail::scatter {

/// `bad` is the table's word for it.
TESSEL_OUTLINED void note_bad_data(u32* bad) { store_relaxed(bad, 1U); }

TESSEL_OUTLINED void carry(FixedSum* sum, u32* bad) {
  const FixedSum parts = FixedSum::carried(exchange_relaxed(&sum->low, 0));
  add_relaxed(&sum->low, parts.low);
  if (FixedSum::is_full(add_relaxed(&sum->high, parts.high) + parts.high)) {
    note_bad_data(bad);
  }
}

/// A CPU has a flag for overflow, so its words use their whole range. One that has wrapped is 2^64 short or over.
TESSEL_OUTLINED void mend_low_word(FixedSum* sum, u32* bad) {
  constexpr u64 lost = u64{1} << (64 - FixedSum::low_bits);
  if (add_overflows(sum->high, static_cast<i64>(sum->low) < 0 ? lost : 0 - lost)) {
    note_bad_data(bad);
  }
}

TESSEL_FUNCTION void add_alone(FixedSum* sum, const FixedSum& weight, u32* bad) {
  if (__builtin_expect(add_overflows(sum->high, weight.high), 0)) {
    note_bad_data(bad);
  }
  if (__builtin_expect(add_overflows(sum->low, weight.low), 0)) {
    mend_low_word(sum, bad);
  }
}

/// All of `warp`, which is as ActiveLanes, call this together. One with a null `sum` adds nothing.
template <class Warp>
TESSEL_FUNCTION void add_by_warp(const Warp& warp, FixedSum* sum, FixedSum weight, u32* bad) {
  using Mask = typename Warp::Mask;
  const int lane = warp.lane();
  const int last = warp.lanes() - 1;
  const int previous = (lane - 1) & last;
  const auto has = [](Mask lanes, int one) { return (lanes >> one & 1) != 0; };
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a shuffle moves integers
  auto* const previous_sum = reinterpret_cast<FixedSum*>(warp.shuffle(reinterpret_cast<std::uintptr_t>(sum), previous));
  const bool follows = lane > 0 && has(warp.active(), previous) && previous_sum == sum;

  // Bit l is set while lane l + distance is in lane l's run.
  Mask reaching = warp.ballot(follows) >> 1;
  for (int distance = 1; reaching != 0; reaching &= reaching >> distance, distance *= 2) {
    const int from = (lane + distance) & last;
    const FixedSum more{warp.shuffle(weight.low, from), warp.shuffle(weight.high, from)};
    if (has(reaching, lane)) {
      weight = {weight.low + more.low, weight.high + more.high};
    }
  }

  const bool leads = !follows && sum != nullptr;
  const bool helps = has(warp.ballot(leads), previous) && has(warp.active(), lane);
  const u64 previous_high = warp.shuffle(weight.high, previous);
  TESSEL_UNROLL
  for (int parity = 0; parity < 2; ++parity) {
    const bool own_turn = lane % 2 == parity;
    if (own_turn ? leads : helps) {
      add_unread_relaxed(own_turn ? &sum->low : &previous_sum->high, own_turn ? weight.low : previous_high);
    }
  }
  if (leads && !has(warp.active(), (lane + 1) & last)) {
    add_unread_relaxed(&sum->high, weight.high);
  }
  // About one in a thousand, at random. A word has room for 2^22 of these additions between two.
  if (leads && device_ticks() * 0x9E3779B1U >> 22 == 0) {
    carry(sum, bad);
  }
}

/// It is not inlined, so that a user's loops over the corners of a cell stay short enough to be unrolled.
TESSEL_OUTLINED void add_on_gpu(FixedSum* sum, u64 low, u64 high, u32* bad) {
  add_by_warp(ActiveLanes(), sum, {low, high}, bad);
}

}  // namespace tessel::detail::scatter
