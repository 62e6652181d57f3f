// Right-looking blocked LU and substitution of one small system, in place, by one warp that has no scratch of its own.
//
//   1. A panel of a few columns is eliminated in registers, with one or two rows to a lane (register_panel.hpp).
//   2. Each other column, and each right-hand side, is read once, takes the panel's swaps and steps, and is written.
//   3. Substitution keeps a right-hand side in registers, and passes each unknown by a shuffle.
//
// Panels are narrow, because the user's kernel pays for their registers. Lanes lie down the columns, so a square matrix
// whose rows are contiguous is transposed meanwhile, which saves many more bank conflicts than it costs.
#pragma once

#include <tessel/detail/backend/prepared_divisor.hpp>
#include <tessel/detail/lu/in_kernel_job.hpp>
#include <tessel/detail/lu/register_panel.hpp>

namespace tessel::detail::lu {

/// A warp takes right-hand sides in turn, so many are better shared among the team.
TESSEL_FUNCTION bool suits_a_warp(int lanes, int rows, int sides) { return rows <= 2 * lanes && sides <= 16; }

inline constexpr int most_lanes = 64;

/// A warp as RegisterPanel takes it, or each half of one if both have the same panel.
template <class Warp>
struct PanelLanes : Warp {
  int first_lane = 0;

  TESSEL_FUNCTION int lane() const { return Warp::lane() - first_lane; }
  template <class T>
  TESSEL_FUNCTION T shuffle(const T& value, int from) const {
    return Warp::shuffle(value, first_lane + from);
  }

  /// The upper halves of 64-bit magnitudes nearly always decide.
  template <class Panel>
  TESSEL_FUNCTION u32 find_pivot(const Panel& panel, int k) const {
    if constexpr (Panel::has_leading_word) {
      const Candidate<u32> own = panel.leading_candidate(*this, k);
      const bool leads = own.magnitude == this->template reduce_max<most_lanes>(own.magnitude);
      const u32 winner = this->template reduce_max<most_lanes>(leads ? own.index : 0);
      if (!this->any(leads && own.index != winner)) {
        return winner;
      }
    }
    return warp_argmax<most_lanes>(*this, panel.candidate(*this, k)).index;
  }
};

/// One panel, and its effect on the rest. Rows are counted from the panel's top. If they fit half the warp, both halves
/// eliminate the panel, and each updates every other column.
template <class T, int Rows, class Warp>
class WarpPanel {
 public:
  /// With 8 registers for these a plain kernel needs 64, which a team of 1,024 may have. Complex doubles need more
  /// anyway.
  static constexpr int width = (sizeof(T) == 16 ? 64 : 32) / (Rows * sizeof(T));

  TESSEL_FUNCTION WarpPanel(const Warp& warp, const FactorOne<T>& job, int first)
      : warp_{warp}, job_(job), first_(first), steps_(min(+width, min(job.a.rows, job.a.cols) - first)) {
    warp_.first_lane = halves() == 2 && warp.lane() >= warp.lanes() / 2 ? warp.lanes() / 2 : 0;
  }

  TESSEL_FUNCTION void run() {
    const Warp& team = warp_;
    const Matrix<T> a = job_.a.block(first_, 0, job_.a.rows - first_, job_.a.cols);
    const int end = first_ + steps_;
    eliminate(a.block(0, first_, a.rows, steps_));
    update<true, 2>(a.block(0, end, a.rows, a.cols - end));
    update<true, 1>(job_.b.block(first_, 0, a.rows, job_.b.cols));
    update<false, (sizeof(T) == 8 ? 2 : 4)>(a.block(0, 0, a.rows, job_.pivoting ? first_ : 0));
    team.sync_lanes();  // other lanes take these rows next
  }

 private:
  using Registers = RegisterPanel<T, Rows, width, most_lanes>;

  TESSEL_FUNCTION int halves() const { return Rows == 1 && job_.a.rows - first_ <= warp_.lanes() / 2 ? 2 : 1; }
  TESSEL_FUNCTION int half() const { return warp_.first_lane == 0 ? 0 : 1; }
  TESSEL_FUNCTION int row(int r) const { return r * warp_.lanes() + warp_.lane(); }
  TESSEL_FUNCTION bool has(int r) const { return panel_.position[r] != Registers::absent; }

  TESSEL_FUNCTION void eliminate(const Matrix<T>& a) {
    unrolled<Rows>([&](int r) { panel_.position[r] = row(r) < a.rows ? row(r) : +Registers::absent; });
    move_columns<width>(a, 0, 1, half() == 0, panel_.entries, [&] {
      panel_.eliminate(warp_, steps_, job_.pivoting, [&](int k, int pivot, u32 holder) {
        holders_[k / 4] |= holder << k % 4 * 8;
        if (job_.pivots.data != nullptr && warp_.lane() == 0 && half() == 0) {
          job_.pivots[first_ + k] = first_ + pivot;
        }
      });
    });
  }

  /// A panel that has fewer steps than its width, and columns to update, has no rows below it: the rest do nothing.
  /// Columns that are taken together hide each other's latency.
  template <bool Subtracts, int Columns>
  TESSEL_FUNCTION void update(const Matrix<T>& c) const {
    TESSEL_UNROLL_BY(1)
    for (int done = 0; done < c.cols; done += Columns * halves()) {
      T x[Rows][Columns];
      move_columns<Columns>(c, done + half(), halves(), true, x, [&] {
        unrolled<Subtracts ? width : 0>([&](int k) {
          unrolled<Columns>([&](int j) {
            panel_.apply_step(warp_, k, holders_[k / 4] >> k % 4 * 8 & 0xff, x[0][j], x[Rows - 1][j]);
          });
        });
      });
    }
  }

  /// Reads columns `apart` from `left` on into x, calls change(), and if it `writes` puts each row at its position.
  template <int Columns, class Change>
  TESSEL_FUNCTION void move_columns(const Matrix<T>& c, int left, int apart, bool writes, T (&x)[Rows][Columns],
                                    const Change& change) const {
    const Warp& team = warp_;
    const auto is_there = [&](int r, int j) { return has(r) && left + j * apart < c.cols; };
    const auto place = [&](int i, int j) {
      return i * c.row_stride + left * c.col_stride + j * (apart * c.col_stride);
    };
    unrolled<Rows>(
        [&](int r) { unrolled<Columns>([&](int j) { x[r][j] = is_there(r, j) ? c.data[place(row(r), j)] : T{}; }); });
    change();
    team.sync_lanes();  // each entry is read before another takes its place
    unrolled<Rows>([&](int r) {
      unrolled<Columns>([&](int j) {
        if (writes && is_there(r, j)) {
          c.data[place(panel_.position[r], j)] = x[r][j];
        }
      });
    });
  }

  PanelLanes<Warp> warp_;
  const FactorOne<T>& job_;
  int first_;
  int steps_;
  Registers panel_;
  u32 holders_[(width + 3) / 4] = {};  // a byte for each step
};

/// Substitutes the unknowns of the lanes' rows r, which are unknown_from(x[r]), and leaves x[r] so.
template <bool Upper, class Warp, class T, class Unknown>
TESSEL_FUNCTION void sweep_by_warp(const Warp& warp, const Matrix<const T>& a, T (&x)[2], int r,
                                   const Unknown& unknown_from) {
  const int first = r * warp.lanes();
  const int count = min(warp.lanes(), a.rows - first);
  const int own = warp.lane() < count ? warp.lane() : Upper ? count : -1;  // a lane with no row never waits
  const int other = (1 - r) * warp.lanes() + warp.lane();
  const bool reaches_other = Upper ? r == 1 : r == 0 && other < a.rows;
  TESSEL_UNROLL_BY(1)
  for (int k = Upper ? count - 1 : 0; Upper ? k >= 0 : k < count; k += Upper ? -1 : 1) {
    const Strided<const T> column = a.column(first + k);
    const bool waits = Upper ? own < k : own > k;
    const T entry = waits ? column[first + own] : T{};
    const T further = reaches_other ? column[other] : T{};
    const T unknown = warp.shuffle(unknown_from(x[r]), k);
    x[r] = waits ? minus_product(x[r], entry, unknown) : x[r];
    x[1 - r] = reaches_other ? minus_product(x[1 - r], further, unknown) : x[1 - r];
  }
}

/// Substitution with one triangle of `a`. A lane has the entries of x in rows lane and lanes + lane.
template <bool Upper, class Warp, class T>
TESSEL_FUNCTION void solve_triangle_by_warp(const Warp& warp, const Matrix<const T>& a, T (&x)[2], bool unit) {
  unrolled<2>([&](int part) {
    const int r = Upper ? 1 - part : part;
    const int row = r * warp.lanes() + warp.lane();
    if (r * warp.lanes() >= a.rows) {
      return;
    }
    if (unit) {
      sweep_by_warp<Upper>(warp, a, x, r, [](const T& side) { return side; });
      return;
    }
    const PreparedDivisor<T> pivot(row < a.rows ? divisor_of(a(row, row)) : T{1});
    T quick[2] = {x[0], x[1]};
    sweep_by_warp<Upper>(warp, a, quick, r, [&](const T& side) { return pivot.by_reciprocal(side); });
    if (warp.any(!pivot.suits(quick[r]))) {
      sweep_by_warp<Upper>(warp, a, x, r, [&](const T& side) { return quotient(side, pivot.divisor()); });
      x[r] = quotient(x[r], pivot.divisor());
    } else {
      x[r] = pivot.by_reciprocal(quick[r]);
      x[1 - r] = quick[1 - r];
    }
  });
}

/// Calls visit(r, row) for those of a lane's two rows that exist.
template <class Warp, class Visit>
TESSEL_FUNCTION void for_own_rows(const Warp& warp, int rows, const Visit& visit) {
  unrolled<2>([&](int r) {
    if (const int row = r * warp.lanes() + warp.lane(); row < rows) {
      visit(r, row);
    }
  });
}

/// Lanes lie along a diagonal where the stride is even, and otherwise down a column. Either way they are an odd number
/// of entries apart, and meet no bank conflicts.
template <class Warp, class T>
TESSEL_FUNCTION void transpose_by_warp(const Warp& team, const Matrix<T>& a) {
  const int n = a.rows;
  const bool skewed = a.row_stride % 2 == 0;
  TESSEL_UNROLL_BY(1)
  for (int i = team.lane(); i < n; i += team.lanes()) {
    const int pairs = skewed ? (n - (2 * i < n ? 0 : 1)) / 2 : i;
    TESSEL_UNROLL_BY(1)
    for (int step = 0, j = skewed ? i : -1; step < pairs; ++step) {
      j = j + 1 < n ? j + 1 : 0;
      detail::swap_values(a(i, j), a(j, i));
    }
  }
}

/// Returns the status.
template <class Warp, class T>
TESSEL_FUNCTION int eliminate_by_warp(const Warp& warp, const FactorOne<T>& job) {
  const int steps = min(job.a.rows, job.a.cols);
  int first = 0;
  for (; first < steps && job.a.rows - first > warp.lanes(); first += WarpPanel<T, 2, Warp>::width) {
    WarpPanel<T, 2, Warp>(warp, job, first).run();
  }
  for (; first < steps; first += WarpPanel<T, 1, Warp>::width) {
    WarpPanel<T, 1, Warp>(warp, job, first).run();
  }
  u32 fault = 0;  // the complement of a status, so that the least is the largest
  for (int j = 0; j < job.b.cols; ++j) {
    T x[2] = {};
    for_own_rows(warp, steps, [&](int r, int row) { x[r] = job.b(row, j); });
    solve_triangle_by_warp<true>(warp, job.a.read_only(), x, false);
    for_own_rows(warp, steps, [&](int r, int row) {
      job.b(row, j) = x[r];
      fault = all_finite(x[r]) ? fault : ~static_cast<u32>(steps + 1);
    });
  }
  for_own_rows(warp, steps, [&](int /*r*/, int row) {
    fault = is_usable_pivot(job.a(row, row)) ? fault : max(fault, ~static_cast<u32>(row + 1));
  });
  fault = warp.template reduce_max<most_lanes>(fault);
  return static_cast<int>(fault == 0 ? 0 : ~fault);
}

template <class Warp, class T>
TESSEL_FUNCTION int run_by_warp(const Warp& team, FactorOne<T> job) {
  const Matrix<T> given = job.a;
  // With the unit strides tested first, a compiler that knows the layout knows that the solve's columns are contiguous.
  const bool by_rows = given.col_stride == 1 || (given.row_stride != 1 && !given.column_major());
  const bool transposes = given.rows == given.cols && by_rows;
  if (transposes) {
    transpose_by_warp(team, given);
    team.sync_lanes();  // the entries are in place before their rows are taken
    job.a = given.transposed();
  }
  const int status = eliminate_by_warp(team, job);
  if (transposes) {
    team.sync_lanes();  // substitution has read the factors before they move
    transpose_by_warp(team, given);
  }
  return status;
}

template <class Warp, class T>
TESSEL_FUNCTION int run_by_warp(const Warp& team, const SubstituteOne<T>& job) {
  const int n = job.a.rows;
  const bool transposed = job.how.transposed;
  const auto conjugated = [&](const T& x) { return job.how.conjugated ? conjugate(x) : x; };
  int source[2] = {};
  for_own_rows(team, n, [&](int r, int row) { source[r] = source_of(row, job.pivots, 0, n); });
  for (int j = 0; j < job.b.cols; ++j) {
    T x[2] = {};
    for_own_rows(team, n, [&](int r, int row) { x[r] = conjugated(job.b(transposed ? row : source[r], j)); });
    solve_triangle_by_warp<false>(team, job.a, x, !transposed);
    solve_triangle_by_warp<true>(team, job.a, x, transposed);
    team.sync_lanes();  // the side is read before the solution takes its place
    for_own_rows(team, n, [&](int r, int row) { job.b(transposed ? source[r] : row, j) = conjugated(x[r]); });
  }
  return 0;
}

}  // namespace tessel::detail::lu
