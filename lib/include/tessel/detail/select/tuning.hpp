// Sizes for tournament selection. None of them changes a result.
#pragma once

#include <tessel/detail/random/tuning.hpp>

namespace tessel::detail::select::tuning {

inline constexpr int threads = 256;
inline constexpr int teams_per_sm = 8;
/// A user's comparator may need more registers.
inline constexpr int teams_per_sm_with_comparator = 4;
/// A population of at most this many bytes is staged in scratch, where a warp's scattered reads cost less than in the
/// L1 cache. Eight teams' copies still leave the SM most of that cache.
inline constexpr int staged_bytes = 8192;

namespace cpu {

/// Tournaments that advance together. Their draws are made first, so that the reads of fitness overlap.
inline constexpr int batch = 128;

/// How many tournaments of this size a team is worth waking for.
constexpr i64 grain(int size) { return ceil_div(random::tuning::cpu::least_draws_per_team, size); }

}  // namespace cpu

}  // namespace tessel::detail::select::tuning
