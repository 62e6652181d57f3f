// Right-looking blocked LU and substitution of one small system, in place, by one warp that has no scratch of its own.
//
//   1. A panel of a few columns is eliminated in registers, with one or two rows to a lane (register_panel.hpp).
//   2. Each other column, and each right-hand side, is read once, takes the panel's swaps and steps, and is written.
//      Lanes lie along the matrix's contiguous lines, so that they meet no bank conflicts.
//   3. Substitution keeps a right-hand side in registers, and passes each unknown by a shuffle.
//
// Panels are narrow, because the user's kernel pays for their registers.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/lu/in_kernel_job.hpp>
#include <tessel/detail/lu/register_panel.hpp>

namespace tessel::detail::lu {

/// A warp takes right-hand sides in turn, so many are better shared among the team.
TESSEL_FUNCTION bool suits_a_warp(int lanes, int rows, int sides) { return rows <= 2 * lanes && sides <= 16; }

inline constexpr int most_lanes = 64;

/// A warp, as RegisterPanel takes it.
template <class Warp>
struct WholeWarp : Warp {
  template <class Magnitude>
  TESSEL_FUNCTION u32 argmax(const Candidate<Magnitude>& own) const {
    return warp_argmax<most_lanes>(*this, own).index;
  }
};

/// One panel, and its effect on the rest. Rows are counted from the panel's top.
template <class T, int Rows, class Warp>
class WarpPanel {
 public:
  /// 16 registers
  static constexpr int width = min<int>(8, 64 / (Rows * sizeof(T)));

  TESSEL_FUNCTION WarpPanel(const Warp& warp, const FactorOne<T>& job, int first)
      : warp_{warp}, job_(job), first_(first), steps_(min(+width, min(job.a.rows, job.a.cols) - first)) {}

  /// Returns the status, counted from the panel's top.
  TESSEL_FUNCTION int run() {
    const Warp& team = warp_;
    const Matrix<T> a = job_.a.block(first_, 0, job_.a.rows - first_, job_.a.cols);
    const int status = eliminate(a.block(0, first_, a.rows, steps_));
    const int end = first_ + steps_;
    if (!a.column_major()) {
      team.sync_lanes();  // all lanes read the multipliers
      for (int j = team.lane(); j < a.cols - steps_; j += team.lanes()) {
        update_alone(a, j < first_ ? j : j + steps_);
      }
    } else {
      update_together<false>(a.block(0, 0, a.rows, swaps_any_ ? first_ : 0));
      update_together<true>(a.block(0, end, a.rows, a.cols - end));
    }
    if (job_.b.cols > 0) {
      update_together<true, 1>(job_.b.block(first_, 0, a.rows, job_.b.cols));
    }
    team.sync_lanes();  // other lanes take these rows next
    return status;
  }

 private:
  using Registers = RegisterPanel<T, Rows, width, most_lanes>;

  TESSEL_FUNCTION int row(int r) const { return r * warp_.lanes() + warp_.lane(); }
  TESSEL_FUNCTION bool has(int r) const { return panel_.position[r] != Registers::absent; }

  TESSEL_FUNCTION int eliminate(const Matrix<T>& a) {
    const Warp& team = warp_;
    unrolled<Rows>([&](int r) {
      panel_.position[r] = row(r) < a.rows ? row(r) : +Registers::absent;
      unrolled<width>([&](int j) { panel_.entries[r][j] = has(r) && j < a.cols ? a(row(r), j) : T{}; });
    });
    const int status = panel_.eliminate(warp_, steps_, job_.pivoting, [&](int k, int pivot, u32 holder) {
      holders_ |= u64{holder} << 8 * k;
      pivots_ |= static_cast<u64>(pivot) << 8 * k;
      swaps_any_ = swaps_any_ || pivot != k;
    });
    for (int k = team.lane(); k < steps_ && job_.pivots.data != nullptr; k += team.lanes()) {
      job_.pivots[first_ + k] = first_ + static_cast<int>(byte_of(pivots_, k));
    }
    team.sync_lanes();  // each row of the panel is read before another takes its place
    unrolled<Rows>([&](int r) {
      unrolled<width>([&](int j) {
        if (has(r) && j < a.cols) {
          a(panel_.position[r], j) = panel_.entries[r][j];
        }
      });
    });
    return status;
  }

  /// With lanes on rows. A few columns at a time hide the latency of each other's shuffles.
  template <bool Subtracts, int Columns = 2>
  TESSEL_FUNCTION void update_together(const Matrix<T>& c) const {
    const Warp& team = warp_;
    TESSEL_UNROLL_BY(1)
    for (int done = 0; done < c.cols; done += Columns) {
      T x[Columns][Rows];
      const auto each_entry = [&](const auto& visit) {
        unrolled<Columns>([&](int j) {
          unrolled<Rows>([&](int r) { visit(x[j][r], r, done + j, has(r) && (j == 0 || done + j < c.cols)); });
        });
      };
      each_entry([&](T& entry, int r, int j, bool there) { entry = there ? c(row(r), j) : T{}; });
      unrolled<Subtracts ? width : 0>([&](int k) {
        if (k < steps_) {
          unrolled<Columns>([&](int j) { panel_.apply_step(team, k, byte_of(holders_, k), x[j][0], x[j][Rows - 1]); });
        }
      });
      team.sync_lanes();  // each entry is read before another takes its place
      each_entry([&](const T& entry, int r, int j, bool there) {
        if (there) {
          c(panel_.position[r], j) = entry;
        }
      });
    }
  }

  /// One lane takes column j.
  TESSEL_FUNCTION void update_alone(const Matrix<T>& a, int j) const {
    TESSEL_UNROLL_BY(1)
    for (int k = 0; k < steps_ && swaps_any_; ++k) {
      detail::swap_values(a(k, j), a(static_cast<int>(byte_of(pivots_, k)), j));
    }
    if (j < first_) {
      return;
    }
    T u[width] = {};
    const auto updated = [&](int i, int steps) {
      T entry = a(i, j);
      unrolled<width>([&](int k) { entry = k < steps ? minus_product(entry, a(i, first_ + k), u[k]) : entry; });
      return entry;
    };
    unrolled<width>([&](int i) {
      if (i < steps_) {
        u[i] = updated(i, i);
        a(i, j) = u[i];
      }
    });
    TESSEL_UNROLL_BY(1)
    for (int i = width; i < a.rows; ++i) {  // a narrower panel has no rows below it, or no columns beyond
      a(i, j) = updated(i, width);
    }
  }

  WholeWarp<Warp> warp_;
  const FactorOne<T>& job_;
  int first_;
  int steps_;
  Registers panel_;
  u64 holders_ = 0;  // a byte for each step
  u64 pivots_ = 0;
  bool swaps_any_ = false;
};

/// Substitution with one triangle of `a`. A lane has the entries of x in rows lane and lanes + lane.
template <bool Upper, class Warp, class T>
TESSEL_FUNCTION void solve_triangle_by_warp(const Warp& warp, const Matrix<const T>& a, T (&x)[2], bool unit) {
  // Takes the unknowns of the lanes' rows r.
  const auto solve_part = [&](int r) {
    const int first = r * warp.lanes();
    const int count = min(warp.lanes(), a.rows - first);
    const int other = (1 - r) * warp.lanes() + warp.lane();
    const bool reaches_other = Upper ? r == 1 : r == 0 && other < a.rows;
    TESSEL_UNROLL_BY(1)
    for (int step = 0; step < count; ++step) {
      const int k = Upper ? count - 1 - step : step;
      const Strided<const T> column = a.column(first + k);
      const bool waits = Upper ? warp.lane() < k : warp.lane() > k && warp.lane() < count;
      const T entry = waits || warp.lane() == k ? column[first + warp.lane()] : T{};
      if (!unit && warp.lane() == k) {
        x[r] = unknown_of(x[r], entry);
      }
      const T unknown = warp.shuffle(x[r], k);
      x[r] = waits ? minus_product(x[r], entry, unknown) : x[r];
      if (reaches_other) {
        x[1 - r] = minus_product(x[1 - r], column[other], unknown);
      }
    }
  };
  solve_part(Upper ? 1 : 0);
  solve_part(Upper ? 0 : 1);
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

template <class Warp, class T>
TESSEL_FUNCTION int run_by_warp(const Warp& warp, const FactorOne<T>& job) {
  const int steps = min(job.a.rows, job.a.cols);
  int status = 0;
  int first = 0;
  const auto take = [&](auto panel) {
    const int within = panel.run();
    status = status == 0 && within != 0 ? first + within : status;
    first += decltype(panel)::width;
  };
  while (first < steps && job.a.rows - first > warp.lanes()) {
    take(WarpPanel<T, 2, Warp>(warp, job, first));
  }
  while (first < steps) {
    take(WarpPanel<T, 1, Warp>(warp, job, first));
  }
  bool finite = true;
  for (int j = 0; j < job.b.cols; ++j) {
    T x[2] = {};
    for_own_rows(warp, steps, [&](int r, int row) { x[r] = job.b(row, j); });
    solve_triangle_by_warp<true>(warp, job.a.read_only(), x, false);
    for_own_rows(warp, steps, [&](int r, int row) {
      job.b(row, j) = x[r];
      finite = finite && all_finite(x[r]);
    });
  }
  return status == 0 && warp.template reduce_max<most_lanes>(finite ? 0 : 1) != 0 ? steps + 1 : status;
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
