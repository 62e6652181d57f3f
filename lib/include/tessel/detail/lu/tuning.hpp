// Sizes for the dense LU. None of them changes a result. They were measured on an H100, and those in `cpu` on Zen 3.
#pragma once

#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/team/loop_shape.hpp>
#include <type_traits>

namespace tessel::detail::lu::tuning {

/// A matrix of at most this order is factored in one launch, with a row in each thread's registers.
template <class T>
inline constexpr int small_order = sizeof(T) <= 8 ? 64 : 32;
/// One thread holds the whole of a matrix of this order, and needs no shuffles.
inline constexpr int tiny_order = 4;
/// The small kernel takes right-hand sides in turn. More than this, on few systems, are better spread over the device.
inline constexpr int small_right_hand_sides = 16;
/// So are fewer, once the order keeps a team of the blocked TRSM busy.
constexpr i64 most_small_sides(int order, i64 count) {
  return order > 32 ? 4 : order > 16 ? small_right_hand_sides : max<i64>(count, small_right_hand_sides);
}

/// Systems with many sides get a thread for each. A team has so many, and takes more systems up to so much scratch.
inline constexpr int most_sides_in_a_team = 128;
inline constexpr int words_for_many_sides = 11 << 10;
/// One thread's solve takes time with the square of the order, so larger systems must be more, and share their scratch
/// among more sides. The small kernel reads tiny `interleaved` ones at full speed.
template <class T>
constexpr bool are_many_sides(i64 count, int order, int sides, bool interleaved) {
  if (order <= tiny_order) {
    return sides > small_right_hand_sides && (!interleaved || count < 16384);
  }
  if (order <= 32) {
    return sides > 1 && (order <= 16 || count * sides >= 2048);
  }
  if (order <= (sizeof(T) <= 8 ? 64 : 45)) {
    return sides >= 4 && count * sides >= 4000;
  }
  return order <= 100 && 2 * sides >= order && count * sides >= 8000;
}
/// Whether that gains enough to give up the fused solve, which needs no workspace for its pivots.
constexpr bool repay_two_launches(i64 count, int sides) { return sides > 8 || (sides >= 4 && count * sides >= 32768); }

/// Columns that are eliminated together: a row of them takes half of a thread's 128 registers.
template <class T>
inline constexpr int panel = sizeof(T) <= 8 ? 32 : 16;
/// A panel has a thread for each row. Short ones, as in a batch, take small teams so that several share an SM.
inline constexpr int short_panel_rows = 128;
inline constexpr int panel_rows = 512;
/// If more of a panel's teams than this asked for all the others' candidate rows, their polls would queue at the cache.
inline constexpr int most_rows_asked_for = 8;

/// The largest triangle of one launch of TRSM.
template <class T>
inline constexpr int trsm_rows = 8 * panel<T>;
/// A solve by look-back reads the factors for each side. It takes this many sides, or more while all have this many
/// rows.
inline constexpr int look_back_sides = 4;
inline constexpr i64 look_back_rows = i64{1} << 17;

struct Blocking {
  /// Columns far to the right are updated once for this many, which makes arithmetic the bound, not memory.
  int block = 256;
  /// Entries that stay in the cache from one panel to the next. So few are simply updated after each.
  i64 cached_entries = i64{1} << 22;
  /// While so much is left, reading and writing the rest less often is worth longer launches between the panels.
  /// At twice the order, blocks are twice as deep again.
  int deep_block = 512;
  int least_order_for_deep_blocks = 10240;
  /// A deferred update of so many real entries hides a whole block, and not only its panels.
  i64 least_entries_to_hide_a_block = i64{7168} * 7168;
  /// From this order on, a square column-major matrix is transposed while it is factored, so that row swaps move whole
  /// lines.
  int least_order_to_transpose = 6144;
  /// An interleaved batch is factored in a contiguous copy of so much of it at a time.
  i64 bytes_of_copies = i64{1} << 28;
};
inline constexpr int least_matrices_to_copy = 4;

/// A team's tile of a GEMM, each 32 threads' part of it, and the pipeline: stages of `Depth` columns each.
template <int Rows, int Cols, int WarpRows, int WarpCols, int Depth, int Stages>
struct TileShape {
  static constexpr int rows = Rows;
  static constexpr int cols = Cols;
  static constexpr int warp_rows = WarpRows;
  static constexpr int warp_cols = WarpCols;
  static constexpr int depth = Depth;
  static constexpr int stages = Stages;
};
/// For a launch that only updates. Four such teams share an SM.
template <class T>
using SmallTile = TileShape<64, sizeof(T) <= 8 ? 64 : 32, 32, sizeof(T) <= 8 ? 32 : 16, sizeof(T) == 4 ? 16 : 8, 3>;
/// For the teams of a tall panel's launch. Every GPU with fast tensor cores has room for the deeper pipeline.
template <class T, bool Mma>
using LargeTile = std::conditional_t<
    sizeof(T) == 4, TileShape<256, 128, 64, 32, 8, 3>,
    std::conditional_t<
        Mma, TileShape<128, sizeof(T) == 8 ? 128 : 64, 32, sizeof(T) == 8 ? 32 : 16, sizeof(T) == 8 ? 16 : 8, 3>,
        std::conditional_t<sizeof(T) == 8, TileShape<128, 128, 32, 32, 8, 2>, TileShape<64, 64, 16, 16, 8, 2>>>>;
/// A tall panel takes as long as a large tile whose operands have this many columns.
template <class T>
inline constexpr int panel_in_tile_columns = sizeof(T) <= 8 ? 768 : 256;
/// Tiles of an update are taken across this many rows of tiles at a time, whose part of L then stays in the cache.
inline constexpr int swizzle_tile_rows = 16;

/// An interleaved batch of this many fills the device with a thread for each matrix's norm.
inline constexpr i64 matrices_for_a_norm_each = 1 << 17;

/// A kernel with a thread for each system or part, whose rows take up to 168 registers.
template <int TeamsPerSm = 3>
using ItemLoop = LoopShape<128, TeamsPerSm, false>;

namespace cpu {

/// From this order on, the panels are wider.
inline constexpr int least_order_for_deep_panels = 1536;
/// How many small items, of about `work` multiplications each, a team takes at a time.
constexpr i64 grain(i64 work) { return ceil_div(i64{1} << 16, max<i64>(work, 1)); }
/// The same for items that read about so many entries, and do little else.
constexpr i64 light_grain(i64 entries) { return grain(32 * entries); }
/// For a norm: enough to use a whole cache line of each row, and few enough for one set of the cache to hold them.
inline constexpr int columns_summed_together = 8;

}  // namespace cpu
}  // namespace tessel::detail::lu::tuning
