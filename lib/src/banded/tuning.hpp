// Sizes for the CPU's banded LU, measured on Zen 5. None of them changes a result.
#pragma once

#include <tessel/detail/backend/scalars.hpp>

namespace tessel::detail::banded::tuning::cpu {

/// Narrow systems that lie side by side are taken in runs of this many.
inline constexpr int narrow_run = 128;
/// Threads with shorter runs would spend their time on the cache lines that they share.
inline constexpr int least_run_bytes = 512;
/// Complex ones are copied apart instead, if each thread gets this many.
inline constexpr i64 least_staged_narrow = 24;
/// Threads that share a solve of at most so many take them one by one, since even the lines between two runs cost more.
inline constexpr i64 most_solved_singly = 224;
/// Complex steps are slow enough for threads to share more systems than this, though they fill no run.
inline constexpr i64 most_unshared_complex = 15;
/// A narrow system is prefetched if its diagonals are contiguous, and no longer than this.
inline constexpr int short_diagonal = 2048;
/// If a step has no more products than this, plain elimination is the quickest.
template <class T>
inline constexpr i64 plain_products = is_real<T> ? 150 : 90;
/// And so is plain substitution, if U has no more diagonals than this above the main one.
inline constexpr int plain_reach = 6;
/// With this many products, threads gain by sharing one system.
inline constexpr i64 shared_products = 4096;
/// With fewer diagonals below the main one, the sweep with the transpose of L gains nothing from vectors.
inline constexpr int least_transposed_width = 32;
/// Sides that are solved in one pass over the factors.
inline constexpr int sides_together = 8;
/// Where a column of the band is not contiguous, this many are copied at a time.
inline constexpr int staged_columns = 128;

}  // namespace tessel::detail::banded::tuning::cpu
