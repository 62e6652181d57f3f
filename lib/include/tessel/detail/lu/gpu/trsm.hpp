// TRSM, fused with the row swaps that come before it. A team takes a strip of columns. A triangle of one panel's order
// is staged in scratch, and a few lanes share each column. A larger one is taken a panel at a time.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/lu/gpu/gemm_tile.hpp>
#include <tessel/detail/lu/gpu/lane_triangle.hpp>
#include <tessel/detail/lu/gpu/row_swaps.hpp>

namespace tessel::detail::lu {

/// Solves with the lower triangle `l` in rows [top, top + l.rows) of the columns from `first_col` on.
template <class T>
struct Triangle {
  Matrices<const T> l = {};
  int top = 0;
  int first_col = 0;
  bool unit = true;
  /// If not null, a result that is not finite is reported here, for a system of this order.
  Strided<int> status = {};
  int order = 0;
};

template <class T>
struct TrsmJob {
  i64 count;
  Matrices<T> b;
  RowSwaps swaps;
  Triangle<T> triangle = {};
  const int* error_flag = nullptr;
};

/// A triangle of one panel's order, for a team in which `Group` neighbouring lanes share each column of a strip.
template <class T, int Threads, int Group>
struct StagedTriangle {
  static constexpr int order = tuning::panel<T>;
  static constexpr int slots = order / Group;
  using Copies = AsyncCopies<T, max(1, order* order / Threads)>;

  T l[order][order + 1];  // by columns

  /// Calls visit(slot, i, j) for a thread's entries of the strip.
  template <class Visit>
  TESSEL_FUNCTION static void for_slots(u32 rank, const Visit& visit) {
    TESSEL_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      visit(slot, static_cast<int>(rank % Group) + slot * Group, static_cast<int>(rank / Group));
    }
  }

  TESSEL_FUNCTION void start(Copies& copies, u32 rank, const Matrix<const T>& from) {
    for_share<Threads, order, order>(rank, from.column_major(), [&](int turn, int i, int j) {
      copies.start(turn, &l[j][i], from.data + i * from.row_stride + j * from.col_stride, i < from.rows && j <= i);
    });
    end_copy_batch();
  }

  /// The team must then pass a barrier.
  TESSEL_FUNCTION void finish(const Copies& copies, u32 rank, bool column_major) {
    for_share<Threads, order, order>(rank, column_major,
                                     [&](int turn, int i, int j) { copies.finish(turn, &l[j][i]); });
    await_copy_batches<0>();
  }

  template <class Team>
  TESSEL_FUNCTION void solve(const Team& team, T (&x)[slots], int rows, bool unit) const {
    const auto entry = [this](int i, int j) { return l[j][i]; };
    const LaneTriangle<T, Group, slots, decltype(entry)> triangle{entry, rows, unit};
    TESSEL_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      triangle.solve_slot(team, x, slot, triangle.divisor(team, slot));
    }
  }
};

/// For the unit triangle of one panel.
template <class T, int Threads = 128>
struct PanelTrsm {
  static constexpr int threads = Threads;
  static constexpr int teams_per_sm = 8;
  static constexpr int strip = 32;
  using Swapper = SwapRows<T, threads, tuning::panel<T>, strip>;
  using Staged = StagedTriangle<T, threads, threads / strip>;

  template <class Team>
  TESSEL_FUNCTION static void solve(const Team& team, Staged& staged, const Triangle<T>& triangle, int system,
                                    const Matrix<T>& x) {
    typename Staged::Copies copies;
    staged.start(copies, team.rank(), triangle.l[system]);
    T own[Staged::slots];
    Staged::for_slots(team.rank(),
                      [&](int slot, int i, int j) { own[slot] = i < x.rows && j < x.cols ? x(i, j) : T{}; });
    staged.finish(copies, team.rank(), triangle.l.column_major());
    team.barrier();  // the triangle is staged before it is read
    staged.solve(team, own, x.rows, true);
    Staged::for_slots(team.rank(), [&](int slot, int i, int j) {
      if (i < x.rows && j < x.cols) {
        x(i, j) = own[slot];
      }
    });
  }
};

/// For a triangle of several panels. Each 32 threads keep one panel's rows of the strip as a GEMM's accumulators, until
/// that panel is solved.
template <class T, bool Mma>
struct BlockTrsm {
  static constexpr int order = tuning::panel<T>;
  static constexpr int threads = tuning::trsm_rows<T> / order * 32;
  static constexpr int teams_per_sm = 2;
  static constexpr int strip = 16;
  using Swapper = SwapRows<T, threads, threads / 2, strip>;
  using Diagonal = StagedTriangle<T, threads, threads / strip>;
  using Unknowns = StagedOperand<T, strip, order>;

  /// Panels take turns at the two of each.
  struct Staged {
    Diagonal diagonals[2];
    Unknowns unknowns[2];
  };

  template <class Team>
  TESSEL_FUNCTION static void solve(const Team& team, Staged& staged, const Triangle<T>& triangle, int system,
                                    const Matrix<T>& x) {
    const Matrix<const T> l = triangle.l[system];
    const int own_top = team.rank() / 32 * order;
    typename Diagonal::Copies copies;
    staged.diagonals[0].start(copies, team.rank(), l);
    FragmentOf<T, Mma, order, strip> fragment(0, 0, team.rank() % 32);
    load_fragment(fragment, x.block(own_top, 0, x.rows - own_top, x.cols));
    TESSEL_UNROLL_BY(1)
    for (int top = 0, turn = 0; top < l.rows; top += order, turn ^= 1) {
      Unknowns& unknowns = staged.unknowns[turn];
      if (own_top == top) {
        for_entries(Matrix<T>{unknowns.data(), order, strip, Unknowns::stride, 1}, fragment,
                    [&](bool /*there*/, T* entry, int a, int b) { *entry = fragment.entry(a, b); });
      }
      staged.diagonals[turn].finish(copies, team.rank(), l.column_major());
      const auto held =
          fragment.template hold<order>(l.block(own_top, top, own_top > top ? l.rows - own_top : 0, order));
      team.barrier();  // the panel is staged before it is solved
      const int below = l.rows - top - order;
      if (below > 0) {
        staged.diagonals[turn ^ 1].start(copies, team.rank(), l.block(top + order, top + order, below, below));
      }
      if (!solve_panel(team, staged.diagonals[turn], unknowns, x.block(top, 0, min(int{order}, x.rows - top), x.cols),
                       triangle.unit) &&
          triangle.status.data != nullptr) {
        report_not_finite(&triangle.status[system], triangle.order);
      }
      team.barrier();  // its unknowns are complete before they are used
      if (team.ballot(own_top > top && own_top < l.rows) != 0) {
        fragment.multiply(team, held, unknowns);
      }
    }
  }

 private:
  /// Returns whether this thread's unknowns are finite.
  template <class Team>
  TESSEL_FUNCTION static bool solve_panel(const Team& team, const Diagonal& diagonal, Unknowns& unknowns,
                                          const Matrix<T>& x, bool unit) {
    T own[Diagonal::slots];
    Diagonal::for_slots(team.rank(),
                        [&](int slot, int i, int j) { own[slot] = unknowns.data()[i * Unknowns::stride + j]; });
    diagonal.solve(team, own, x.rows, unit);
    bool finite = true;
    Diagonal::for_slots(team.rank(), [&](int slot, int i, int j) {
      unknowns.data()[i * Unknowns::stride + j] = own[slot];
      if (i < x.rows && j < x.cols) {
        x(i, j) = own[slot];
        finite = finite && all_finite(own[slot]);
      }
    });
    return finite;
  }
};

/// `Solver` is one of the two above.
template <class T, class Solver>
struct SwapAndTrsm {
  static constexpr int threads = Solver::threads;
  static constexpr int teams_per_sm = Solver::teams_per_sm;
  using Swapper = typename Solver::Swapper;

  struct Scratch {
    typename Solver::Staged staged;
    typename Swapper::Scratch moves;
  };

  TrsmJob<T> job;

  TESSEL_FUNCTION i64 teams() const { return Swapper{job.count, job.b}.strips(); }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (job.error_flag != nullptr && *job.error_flag != 0) {
      return;
    }
    run_strip(team, scratch, team.index());
  }

  template <class Team>
  TESSEL_FUNCTION void run_strip(const Team& team, Scratch& scratch, int number) const {
    const Triangle<T>& triangle = job.triangle;
    const Swapper swapper{job.count, job.b, job.swaps};
    if (swapper.run_strip(team, scratch.moves, number) && triangle.l.rows > 0) {
      team.barrier();  // rows are in place before they are solved
    }
    const int system = swapper.system_of(number);
    const int begin = swapper.first_col_of(number);
    const int end = min(begin + Swapper::strip, job.b.cols);
    if (const int from = max(begin, triangle.first_col); triangle.l.rows > 0 && from < end) {
      Solver::solve(team, scratch.staged, triangle, system,
                    job.b[system].block(triangle.top, from, triangle.l.rows, end - from));
    }
  }
};

template <class Solver, class Exec, class T>
void launch_trsm(const Exec& exec, const TrsmJob<T>& job) {
  const SwapAndTrsm<T, Solver> kernel{job};
  launch_gpu(exec, "tessel::lu::trsm", kernel.teams(), kernel);
}

template <class Exec, class T>
void launch_block_trsm(const Exec& exec, const TrsmJob<T>& job) {
  with_tensor_cores<T>(exec, [&](auto mma) { launch_trsm<BlockTrsm<T, decltype(mma)::value>>(exec, job); });
}

}  // namespace tessel::detail::lu
