// Sizes for the CPU's dense LU that only compiled code needs. None of them changes a result. They were measured on
// Zen 3.
#pragma once

#include <tessel/detail/lu/tuning.hpp>

namespace tessel::detail::lu::tuning::cpu {

/// A matrix of at most this order is eliminated by rows in scratch, with no blocking.
inline constexpr int small_order = 48;
/// Columns that are eliminated together. Deeper updates run nearer the peak, but leave more work to one thread.
inline constexpr int panel = 64;
inline constexpr int deep_panel = 128;
/// A team updates this many columns at a time, and reads the whole panel for them.
inline constexpr int strip = 128;
/// Rows of the panel that stay in the L2 cache meanwhile; a multiple of the SIMD kernel's band at every vector width.
inline constexpr int cached_rows = 192;
/// With fewer right-hand sides than this, packing the factors does not pay.
inline constexpr int least_rhs_to_pack = 4;

}  // namespace tessel::detail::lu::tuning::cpu
