// Sizes for the CPU's dense LU that only compiled code needs. None of them changes a result. They were measured on
// Zen 3. Multiples of 24 fill the GEMM's tiles for every type and instruction set.
#pragma once

#include <cstdlib>
#include <tessel/detail/backend/scalars.hpp>
#include <tessel/detail/lu/tuning.hpp>

namespace tessel::detail::lu::tuning::cpu {

/// One thread factors a matrix of at most this order in scratch, as a single panel.
inline constexpr int small_order = 128;
/// Up to this order, a batch is factored with one in each lane.
template <class T>
inline constexpr int interleaved_order = 20;
/// Columns that are eliminated without a GEMM.
template <class T>
inline constexpr int leaf = is_real<T> ? 8 : 6;
/// Columns that are eliminated together. Deeper updates run nearer the peak, but leave more work to one thread.
inline constexpr int panel = 48;
template <class T>
inline constexpr int deep_panel = is_real<T> ? 144 : 96;
/// A team updates this many columns at a time, and reads the whole panel for them.
inline constexpr int strip = 192;
/// Rows of the panel that stay in the L2 cache meanwhile.
template <class T>
inline constexpr int cached_rows = 1536 / sizeof(T);

/// With fewer right-hand sides than this, vectors lie along the factors, which are read where they are.
template <class T>
int least_sides_to_pack(int order) {
  static const int k = getenv("K") ? atoi(getenv("K")) : 0;
  if (k) return k;
  return order <= small_order ? 3 : 10;
}
/// A thread solves with a system in each lane up to this order, or for this many sides if the matrices lie so already.
inline const int interleaved_solve_order = getenv("IO") ? atoi(getenv("IO")) : 8;
inline const int interleaved_sides = getenv("IS") ? atoi(getenv("IS")) : 8;
/// A team packs the factors once for this many sides at most.
inline constexpr int sides_packed_for = 576;
/// Less work is not worth another team.
inline constexpr i64 least_products_per_team = i64{1} << 16;
/// Teams share the solve of a few sides if each gets this much of the factors, and meet after this many steps.
inline constexpr i64 least_bytes_per_team = i64{1} << 20;
inline constexpr int shared_steps = 128;

/// Where a batch's matrices are one entry apart, each entry is read in runs of this many bytes.
inline const int interleaved_run_bytes = getenv("IR") ? atoi(getenv("IR")) : 1024;
/// Or some are copied apart, to about this much scratch. They are left alone if runs of 128 bytes would take the most.
inline constexpr i64 staged_bytes = i64{1} << 18;
inline constexpr i64 most_staged_bytes = i64{1} << 24;

}  // namespace tessel::detail::lu::tuning::cpu
