// Sizes for scans and selection. None of them changes a result. They were measured on an H100, and those in `cpu` on
// Zen 3.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::scan::tuning {

/// Selected words that a thread loads before it stages any.
inline constexpr int staged_in_flight = 8;

namespace cpu {

/// A thread totals this many tiles, and then scans them while they are in its L2 cache.
inline constexpr int chunk_tiles = 4;
/// Rows that a thread tests, and then copies while they are in its L2 cache.
inline constexpr int chunk_rows = 8192;
/// remove_if passes a chunk through this much scratch.
inline constexpr i64 staged_bytes = 128 << 10;

}  // namespace cpu
}  // namespace tessel::detail::scan::tuning
