// A sweep of a wide band's solve, by a team for each side, in the blocks of block_row.hpp. The first two warps take the
// blocks' top rows in turn: while one solves its triangle, the other collects the next.
#pragma once

#include <tessel/detail/backend/cache_hints.hpp>
#include <tessel/detail/banded/gpu/block_row.hpp>
#include <tessel/detail/banded/sweep.hpp>
#include <tessel/detail/banded/tuning.hpp>

namespace tessel::detail::banded {

/// L if it is `Lower`, and otherwise U or its transpose.
template <class T, bool Lower>
struct BlockedSweep {
  static constexpr int threads = Lower ? 192 : 320;  // a row for each, if both widths are 128
  static constexpr int teams_per_sm = Lower ? 2 : 1;
  static constexpr int depth = tuning::panel<T>;
  using Scratch = TopRows<T, depth, 1>;
  using Row = BlockRow<T, depth, Lower>;

  Sweep<T> sweep;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& top) const {
    if (sweep.failed()) {
      return;
    }
    const SweepItem<T> item = sweep.item(team.index());
    const int below = team.rank() - 2 * team.lanes();
    Row row;
    int pivot = pivot_of(item, team.warp() == 1 ? depth : 0, team.lane());
    for (int first = -depth; first < item.a.rows; first += depth) {
      const bool solves = team.warp() == (first / depth & 1);
      const StepBlock<T> block = block_at(item, below < 0 ? first + depth : first, pivot);
      T x[1] = {};
      if (solves && first >= 0) {
        x[0] = solve_top(team, top, item.b.from(first), row);
      } else if (!solves && block.steps > 0) {
        pivot = pivot_of(item, first + (below < 0 ? 3 : 1) * depth, team.lane());
        row.trace(team, block, first_row(block, team.lane(), below));
        x[0] = below >= 0 && row.position() >= 0 ? item.b[first + row.position()] : T{};
      }
      if (below >= 0) {
        prefetch_block(block_at(item, first + 2 * depth, 0), below, threads - 2 * team.lanes());
      }
      team.barrier();  // the top rows are solved before they are used, and moved rows read before they are stored

      if (solves && row.position() >= 0) {
        item.finish(first + row.position(), x[0]);
      } else if (below >= 0 && block.steps > 0) {
        update_below(team, top, block, item.b.from(first), row, x);
      }
      team.barrier();  // the rows below are updated before the next block reads them
    }
  }

 private:
  TESSEL_FUNCTION static int among(int row, int rows) { return row < rows ? row : -1; }

  TESSEL_FUNCTION static int first_row(const StepBlock<T>& block, int lane, int below) {
    return below < 0 ? among(lane, block.steps) : among(block.steps + below, block.rows());
  }

  TESSEL_FUNCTION static int pivot_of(const SweepItem<T>& item, int first, int lane) {
    return Lower && lane < item.a.rows - first ? item.pivots[first + lane] : first + lane;
  }

  /// One that lies outside the matrix has no steps.
  TESSEL_FUNCTION StepBlock<T> block_at(const SweepItem<T>& item, int first, int pivot) const {
    const int rest = first < 0 ? 0 : max(0, item.a.rows - first);
    const int corner = rest > 0 ? first : 0;
    return {item.a.block(corner, corner, rest, rest), min(+depth, rest), sweep.width, pivot - first};
  }

  /// Asks for the lines of a block whose columns or rows are contiguous.
  TESSEL_FUNCTION static void prefetch_block(const StepBlock<T>& block, int rank, int ranks) {
    constexpr int line = per_cache_line<T>;
    const bool down = block.l.column_major();
    const int lines = down ? (block.rows() / line + 1) * depth : block.rows() * (depth / line);
    for (int index = rank; index < lines; index += ranks) {
      const int i = down ? index / depth * line : index / (depth / line);
      const int k = down ? index % depth : index % (depth / line) * line;
      if (k < block.steps && i < block.rows() && i >= k && i - k <= block.width) {
        prefetch_line(&block.l(i, k));
      }
    }
  }

  template <class Team>
  TESSEL_FUNCTION static T solve_top(const Team& team, Scratch& top, Strided<T> b, const Row& row) {
    const int i = row.position();
    const T given = i >= 0 ? b[i] : T{};
    const T x = row.solve(team, Lower && i >= 0 ? b[row.source()] : given, ~0U);
    if (i >= 0) {
      top.given[i][0] = given;
      top.solved[i][0] = x;
    }
    return x;
  }

  /// `row` and `x` are the thread's first.
  template <class Team>
  TESSEL_FUNCTION static void update_below(const Team& team, const Scratch& top, const StepBlock<T>& block,
                                           Strided<T> b, Row& row, T (&x)[1]) {
    const int stride = threads - 2 * team.lanes();
    for (int i = block.steps + team.rank() - 2 * team.lanes();;) {
      if (i < block.rows()) {
        row.update(top, {~0U}, x);
        b[i] = x[0];
      }
      i += stride;
      if (i - team.lane() >= block.rows()) {
        return;
      }
      row.trace(team, block, among(i, block.rows()));
      x[0] = i < block.rows() ? b[i] : T{};
    }
  }
};

}  // namespace tessel::detail::banded
