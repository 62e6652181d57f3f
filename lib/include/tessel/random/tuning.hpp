// Sizes for tournament selection and the fills. None of them changes a result.
#pragma once

#include <tessel/core/bits.hpp>

namespace tessel::detail::random_tuning {

inline constexpr int threads = 256;
inline constexpr int teams_per_sm = 8;
/// For kernels that need more registers: the fills, and tournaments with a comparator or no replacement.
inline constexpr int roomy_teams = 4;
/// A population of at most this many bytes is staged in scratch, where a warp's scattered reads cost less than in the
/// L1 cache. Eight teams' copies still leave the multiprocessor most of that cache.
inline constexpr int staged_bytes = 8192;

namespace narrow {

/// Tournaments that advance together. Their draws are made first, so that the reads of fitness overlap.
inline constexpr int batch = 128;
/// A team is worth waking for this many draws.
inline constexpr i64 least_draws_per_team = 4096;

}  // namespace narrow
}  // namespace tessel::detail::random_tuning
