// Sizes for the dense LU. None of them changes a result.
#pragma once

namespace tessel::detail::lu_tuning {

/// Columns eliminated together. A warp solves a triangle of this order with a row in each lane, so it is at most 32.
inline constexpr int panel = 32;
/// A matrix with at most this many rows and columns fits a team's scratch as doubles, and takes one launch.
inline constexpr int small_order = 72;
/// With more right-hand sides than this, they get a launch of their own, to spread over the device.
inline constexpr int fused_right_hand_sides = 64;
inline constexpr int small_threads = 256;
/// One team eliminates a whole panel, so it is large.
inline constexpr int panel_threads = 1024;
/// Right-hand sides that a team takes: each entry of the factors that it reads serves all of them.
inline constexpr int sides_per_team = 4;
inline constexpr int substitute_threads = 512;

namespace narrow {

/// Deep enough that the update is bound by arithmetic, not by loading and storing the matrix.
inline constexpr int panel = 64;
/// A team updates this many columns; their rows of U, 32 KiB of doubles, stay near the L1 cache.
inline constexpr int strip = 64;
/// Rows of a strip that are staged in scratch at a time; a multiple of the SIMD kernel's band at every vector width.
inline constexpr int staged_rows = 192;
/// Substitution applies this many columns of a factor in each visit to b.
inline constexpr int substitute_block = 16;

}  // namespace narrow
}  // namespace tessel::detail::lu_tuning
