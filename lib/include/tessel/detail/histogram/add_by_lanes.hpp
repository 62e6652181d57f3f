// ExactSums::add, in the table itself. If a whole warp makes the call, two neighbours add the two limbs of each one's
// weight, which memory serves as one request.
#pragma once

#include <tessel/detail/backend/active_lanes.hpp>
#include <tessel/detail/histogram/exact_table.hpp>

namespace tessel::detail::histogram {

/// A table starts so far into its memory, which puts the limbs of all weights from 2^-86 to 2^70 in one sector.
inline constexpr int skipped_words = 2;

TESSEL_OUTLINED void add_alone(ExactSum<true> sum, double weight) { sum.add(weight); }
/// The limbs after any that a weight reaches have room for all carries.
TESSEL_OUTLINED void carry_from(u64* limb, u64 carry) { ExactSum<true>(limb).add_to_limb(1, carry); }

/// `warp` is the ActiveLanes that make the call.
template <class Warp>
TESSEL_FUNCTION void add_by_lanes(const Warp& warp, const ExactSum<true>& sum, double weight) {
  if (warp.ballot(is_finite(weight)) != Warp::whole().active()) {
    add_alone(sum, weight);
    return;
  }
  const SplitDouble parts(weight);
  const reduce::LimbParts own(parts.digits, parts.position, parts.negative);
  const int odd = Warp::lane() % 2;
  const auto address = reinterpret_cast<std::uintptr_t>(sum.limb(own.limb));
  const std::uintptr_t others_address = warp.shuffle(address, Warp::lane() ^ 1);
  const u64 others_part = warp.shuffle(odd != 0 ? own.low : own.high, Warp::lane() ^ 1);
  u64* limbs[2];
  u64 amounts[2];
  u64 befores[2];
  TESSEL_UNROLL
  for (int turn = 0; turn < 2; ++turn) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): another lane's
    limbs[turn] = reinterpret_cast<u64*>(turn == odd ? address : others_address) + odd;
    amounts[turn] = turn != odd ? others_part : odd != 0 ? own.high : own.low;
    befores[turn] = add_relaxed(limbs[turn], amounts[turn]);
  }
  TESSEL_UNROLL
  for (int turn = 0; turn < 2; ++turn) {
    if (const u64 carry = reduce::carry_of(befores[turn], amounts[turn]); carry != 0) {
      carry_from(limbs[turn], carry);
    }
  }
}

}  // namespace tessel::detail::histogram
