// Sizes for the kernels that draw random numbers. None of them changes a result.
#pragma once

#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/team/loop_shape.hpp>

namespace tessel::detail::random::tuning {

/// Philox and what is made of its words need 64 registers a thread.
using DrawLoop = LoopShape<256, 4, true>;

namespace cpu {

/// A team is worth waking for this many draws.
inline constexpr i64 least_draws_per_team = 4096;

}  // namespace cpu

}  // namespace tessel::detail::random::tuning
