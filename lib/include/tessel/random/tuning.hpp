// Sizes for tournament selection. None of them changes a result.
#pragma once

#include <tessel/core/bits.hpp>

namespace tessel::detail::select_tuning {

inline constexpr int threads = 256;
inline constexpr int teams_per_core = 8;
/// A population of at most this many bytes is staged in scratch, where a warp's scattered reads cost less than in the
/// L1 cache. Eight teams' copies still leave the multiprocessor most of that cache.
inline constexpr int staged_bytes = 8192;

namespace narrow {

/// Tournaments that advance together. Their draws are made first, so that the reads of fitness overlap.
inline constexpr int batch = 256;
/// A team is worth waking for this many tournaments.
inline constexpr i64 least_winners_per_team = 1024;

}  // namespace narrow
}  // namespace tessel::detail::select_tuning
