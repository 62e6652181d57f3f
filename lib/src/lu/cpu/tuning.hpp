// Sizes for the CPU's dense LU that only compiled code needs. None of them changes a result. They were measured on
// Zen 3 and Zen 5. Multiples of 24 fill the GEMM's tiles for every type and instruction set.
#pragma once

#include <tessel/detail/backend/scalars.hpp>
#include <tessel/detail/lu/tuning.hpp>

namespace tessel::detail::lu::tuning::cpu {

/// One thread factors a matrix of at most this order in scratch, as a single panel.
inline constexpr int small_order = 128;
/// Up to this many rows, columns and sides, threads gain little by sharing a system, so each takes its own.
inline constexpr int most_order_alone = 320;
/// One thread takes a row-major system of at most this size. Strips would share the lines that each row swap writes.
inline constexpr i64 most_unshared_bytes = i64{200} * 1024;
/// There is code for each order up to this, which takes so many sides.
inline constexpr int fixed_order = 8;
inline constexpr int fixed_order_sides = 2;
/// Up to this order, a side is solved sooner entry by entry than in vectors.
template <class T>
inline constexpr int scalar_solve_order = sizeof(T) <= 8 ? 24 : 12;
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
constexpr int least_sides_to_pack(int order) {
  return order <= 24 ? 2 : order <= small_order ? (is_real<T> ? 2 : 3) + order / 64 : is_real<T> ? 11 : 9;
}
/// A team packs the factors once for this many sides at most.
inline constexpr int sides_packed_for = 576;
/// Less work is not worth another team.
inline constexpr i64 least_products_per_team = i64{1} << 16;
/// Teams share the rows of a few sides if each gets this much of the factors for each side, and meet after this many
/// steps.
inline constexpr i64 least_bytes_per_team = i64{1} << 21;
inline constexpr int shared_steps = 256;

/// A batch is solved with a system in each lane for so many sides: if its matrices are one entry apart, or up to this
/// order.
constexpr int interleaved_sides(int order, bool fills_lanes) { return !fills_lanes ? 2 : order <= 16 ? 32 : 5; }
template <class T>
inline constexpr int interleaved_solve_order = sizeof(RealOf<T>) == 4 ? 16 : 7;

/// A whole batch in LayoutLeft of at most so many systems and sides, and from this order on, has vectors along its
/// columns. Each team gets this much of the factors, and they meet after this many steps.
template <class T>
inline constexpr int most_alternating = 128 / sizeof(T);
inline constexpr int alternating_sides = 5;
inline constexpr int least_alternating_order = 32;
inline constexpr i64 least_alternating_bytes = i64{1} << 19;
inline constexpr int alternating_steps = 128;

/// Where a batch's matrices are one entry apart, each entry is read in runs of up to this many bytes.
inline constexpr int interleaved_run_bytes = 1024;
/// The runs are shortened to keep a thread's scratch within this, but below 128 bytes only for the second limit.
inline constexpr i64 staged_bytes = i64{1} << 18;
inline constexpr i64 most_staged_bytes = i64{1} << 24;
/// So many runs are asked for at a time.
inline constexpr int prefetched_runs = 32;
/// From this order on, the factorisation moves their columns apart in place. So it does for small ones from the second
/// on, if threads would write to the same lines.
template <class T>
inline constexpr int least_order_in_place = sizeof(T) == 4 ? 400 : 240;
inline constexpr int least_shared_order_in_place = 64;
/// Two threads with a matrix each copy theirs instead, if it is no larger than this.
inline constexpr i64 most_paired_bytes = i64{1} << 19;
/// A solve copies them apart in tiles of this order, for this many sides at a time.
inline constexpr int staged_tile = 48;
inline constexpr int staged_sides = 96;

}  // namespace tessel::detail::lu::tuning::cpu
