// Sizes for the kernels that draw random numbers. None of them changes a result.
#pragma once

#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/team/loop_shape.hpp>

namespace tessel::detail::random::tuning {

/// Philox and what is made of its words need 64 registers a thread.
using DrawLoop = LoopShape<256, 4, true>;

/// A thread of a fill takes up to so many elements, which share the work of finding their places, but only once each SM
/// has the second number of threads.
using FillLoop = LoopShape<256, 4, false>;
inline constexpr int most_draws_per_thread = 64;
inline constexpr int busy_threads_per_sm = 4096;
/// Brief draws that it makes in one turn of its loop.
inline constexpr int draws_together = 8;

namespace cpu {

/// Blocks that are made together, in vectors.
inline constexpr int batch_blocks = 256;

/// A permutation of up to this many has tables of its rounds, which then take half a MiB.
inline constexpr i64 most_tabled_indices = i64{1} << 30;
/// A team is worth waking for this many draws.
inline constexpr i64 least_draws_per_team = 4096;

}  // namespace cpu

}  // namespace tessel::detail::random::tuning
