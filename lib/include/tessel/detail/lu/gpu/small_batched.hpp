// Batched getrf, getrs and gesv for small matrices, in one launch with several matrices to a team.
//
//   1. The team stages its matrices in scratch, with coalesced loads in any layout (small_staging.hpp).
//   2. A group of threads factors each, with a row in each thread's registers (register_row.hpp). One thread takes the
//      whole of a tiny matrix (register_matrix.hpp).
//   3. The group solves for each right-hand side, and the team stores the rows in their pivoted order.
//
// Unlike in LAPACK's getf2, pivoting is implicit: no row moves before the last step.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/lu/gpu/register_matrix.hpp>
#include <tessel/detail/lu/gpu/register_row.hpp>
#include <tessel/detail/lu/gpu/small_staging.hpp>

namespace tessel::detail::lu {

/// What one launch does with its matrices. It solves only if b has columns.
template <class T>
struct SmallJob {
  FactorJob<T> systems;  // if `factored`, its matrices and pivots are only read, and its status is not used
  Matrices<T> b = {};
  bool factored = false;
  bool transposed = false;
  const int* error_flag = nullptr;
};

/// `Order` threads take a matrix of at most that many rows and columns. At the least order, one thread does.
template <class T, int Order>
struct SmallSystems {
  using Shape = SmallShape<T, Order>;
  using Lines = SmallLines<T, Order>;
  static constexpr int threads = Shape::threads;
  static constexpr bool single_thread = Shape::single_thread;
  static constexpr int groups = Shape::groups;
  static constexpr int matrices = Shape::matrices;
  static constexpr int row_registers = Order * sizeof(T) / 4;
  static constexpr int teams_per_sm = single_thread         ? (sizeof(T) > 8 ? 4 : 6)
                                      : row_registers <= 32 ? 8
                                      : threads == 64       ? 6
                                                            : 5;

  struct Scratch {
    T a[matrices * Shape::matrix_stride];                                    // rows stay where they were loaded
    Pack<T> lines[2][single_thread ? 1 : matrices * Order / Pack<T>::size];  // the pivot rows, and then the unknowns
    TeamElection<BitsOf<RealOf<T>>, threads> election;
    u8 origin[matrices * Order];  // of the row at each position
    u8 pivots[matrices * Order];
  };

  SmallJob<T> job;
  /// Too few systems to fill the device take fewer rounds; and from factors, several teams share their sides.
  int per_team = matrices;
  u32 side_parts = 1;

  SmallSystems(const SmallJob<T>& work, i64 resident) : job(work) {
    const i64 columns = job.factored ? job.b.cols : 1;
    per_team =
        groups * static_cast<int>(min<i64>(+Shape::rounds, ceil_div(job.systems.count * columns, groups * resident)));
    side_parts = static_cast<u32>(max<i64>(1, min(columns, resident / teams())));
  }

  [[nodiscard]] i64 teams() const { return ceil_div(job.systems.count, per_team) * side_parts; }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (job.error_flag != nullptr && *job.error_flag != 0) {
      return;
    }
    const u32 batch = side_parts == 1 ? team.index() : team.index() / side_parts;
    const i64 first = i64{batch} * per_team;
    const int present = static_cast<int>(min<i64>(per_team, job.systems.count - first));
    Lines(job.systems.a.from(first), present, team.rank()).load(scratch.a);
    team.barrier();  // the matrices are staged before their rows are taken

    if constexpr (single_thread) {
      TESSEL_UNROLL_BY(1)
      for (int slot = team.rank(); slot < present; slot += threads) {
        solve_by_one_thread(scratch, first + slot, slot, first_side(team));
      }
    } else {
      TESSEL_UNROLL_BY(1)
      for (int round = 0; round < Shape::rounds && round * groups < present; ++round) {
        const u32 rank = team.rank();
        const int slot = round * groups + rank / Order;
        const Group<Team> group(team, scratch, slot, rank % Order);
        const bool has_row = slot < present && group.row < job.systems.a.rows;
        int position = has_row ? group.row : RegisterRow<T, Order>::absent;
        if (!job.factored) {
          position = factor(group, first + slot, position);
        }
        if (job.b.cols > 0) {
          substitute(group, first + slot, position);
        }
      }
    }
    if (!job.factored) {
      team.barrier();  // all rows, their origins and the pivots are final before they are stored
      u32 rank = team.rank();
      optimisation_barrier(rank);  // or the addresses are kept from the loads, and spill
      Lines(job.systems.a.from(first), present, rank).store(scratch.a, scratch.origin);
      store_pivots(scratch, first, present, rank);
    }
  }

 private:
  template <class Team>
  TESSEL_FUNCTION int first_side(const Team& team) const {
    return side_parts == 1 ? 0 : static_cast<int>(team.index() % side_parts);
  }

  TESSEL_FUNCTION void store_pivots(const Scratch& scratch, i64 first, int present, u32 rank) const {
    const Matrices<int>& pivots = job.systems.pivots;
    const int k = pivots.interleaved() ? rank / groups : rank % Order;
    if (pivots.data != nullptr && k < pivots.rows) {
      for (int slot = pivots.interleaved() ? rank % groups : rank / Order; slot < present; slot += groups) {
        pivots[first + slot](k, 0) = scratch.pivots[slot * Order + k];
      }
    }
  }

  TESSEL_FUNCTION void solve_by_one_thread(Scratch& scratch, i64 system, int slot, int side) const {
    const FactorJob<T>& systems = job.systems;
    const Matrix<T> staged{scratch.a + slot * Shape::matrix_stride, systems.a.rows, systems.a.cols, Shape::row_stride,
                           1};
    RegisterMatrix<T, Order> matrix(staged);
    int status = 0;
    if (job.factored) {
      matrix.take_pivots(systems.pivots[system].column(0));
    } else {
      status = matrix.eliminate(systems.pivoting);
      matrix.store(staged, scratch.pivots + slot * Order);
    }
    TESSEL_UNROLL_BY(1)
    for (int j = side; j < job.b.cols; j += side_parts) {
      const bool finite = matrix.solve(job.b[system].column(j), job.transposed);
      status = status == 0 && !finite ? staged.rows + 1 : status;
    }
    if (!job.factored) {
      systems.status[system] = status;
    }
  }

  /// The threads of one matrix, as RegisterRow::eliminate needs them.
  template <class Team>
  struct Group {
    static constexpr bool overlaps = false;
    static constexpr int granule = Order > 32 ? 8 : 4;

    const Team& team;
    Scratch& scratch;
    int row;
    u32 first_row;    // of the matrix, among the team's
    u32 own_entries;  // where this thread's row is staged

    TESSEL_FUNCTION Group(const Team& of, Scratch& in, int slot, int own_row)
        : team(of),
          scratch(in),
          row(own_row),
          first_row(slot * Order),
          own_entries(slot * Shape::matrix_stride + row * Shape::row_stride) {
      optimisation_barrier(row);
      optimisation_barrier(first_row);
      optimisation_barrier(own_entries);
    }

    TESSEL_FUNCTION T* staged() const { return scratch.a + own_entries; }
    TESSEL_FUNCTION T* line(int turn) const { return reinterpret_cast<T*>(scratch.lines[turn & 1]) + first_row; }
    TESSEL_FUNCTION u32 rank() const { return row; }
    TESSEL_FUNCTION static u32 index_of(int position) { return position; }
    TESSEL_FUNCTION Pack<T>* pivot_row(int k) const { return reinterpret_cast<Pack<T>*>(line(k)); }
    TESSEL_FUNCTION void keep(int k, const T& l) const { staged()[k] = l; }

    template <class Whole>
    TESSEL_FUNCTION bool nominate(int /*k*/, const Ballot<Whole>& own) const {
      return Order > team.lanes() ? scratch.election.wins(team, own) : wins_among_lanes<Order>(team, own);
    }

    template <class Offer>
    TESSEL_FUNCTION int select_pivot(int k, bool nominated, int position, int /*packs*/, const Offer& offer) const {
      if (nominated) {
        offer(pivot_row(k));
        scratch.pivots[first_row + k] = static_cast<u8>(position);
      }
      sync();
      return scratch.pivots[first_row + k];
    }

    /// What one thread has written, the rest of its group may then read.
    TESSEL_FUNCTION void sync() const {
      if (Order > team.lanes()) {
        team.barrier();
      } else {
        team.sync_lanes();
      }
    }
  };

  /// Returns where the thread's row ends.
  template <class Team>
  TESSEL_FUNCTION int factor(const Group<Team>& group, i64 system, int position) const {
    const FactorJob<T>& systems = job.systems;
    RegisterRow<T, Order> row;
    row.position = position;
    const int cols = position >= 0 ? systems.a.cols : 0;
    TESSEL_UNROLL
    for (int j = 0; j < Order; ++j) {
      row.entries[j] = j < cols ? group.staged()[j] : T{};
    }
    row.eliminate(group, systems.steps(), systems.a.cols, systems.pivoting);
    const bool has_pivot = row.position >= 0 && row.position < systems.steps();
    if (position >= 0) {
      TESSEL_UNROLL
      for (int j = 0; j < Order; ++j) {
        if (j < cols - row.position) {
          group.staged()[row.position + j] = row.entries[j];
        }
      }
      group.scratch.origin[group.first_row + row.position] = static_cast<u8>(group.row);
    }
    const bool unusable = has_pivot && !is_usable_pivot(row.entries[0]);
    const u32 urgency = 2 * (Order - row.position + (unusable ? Order : 0));
    const auto whole = [&] { return PivotCandidate<T>{urgency, static_cast<u32>(group.row)}; };
    if (group.nominate(0, Ballot<decltype(whole)>{has_pivot, urgency, group.rank(), whole}) && has_pivot) {
      systems.status[system] = unusable ? row.position + 1 : 0;
    }
    return row.position;
  }

  /// Each thread carries the entry of b that goes with its row of the factors, forward and then backward.
  template <class Team>
  TESSEL_FUNCTION T solve_entry(const Group<Team>& group, int position, T x) const {
    const int n = job.systems.a.rows;
    TESSEL_UNROLL_BY(1)
    for (int step = 0; step < 2 * n; ++step) {
      const bool backward = step >= n;
      const int k = backward ? 2 * n - 1 - step : step;
      // The last pivot row is in the line that is taken second.
      T& unknown = group.line(n + (backward ? 1 : 0))[k];
      if (position == k) {
        x = backward != job.transposed ? unknown_of(x, group.staged()[k]) : x;
        unknown = x;
      }
      group.sync();
      if (position >= 0 && (backward ? position < k : position > k)) {
        x = minus_product(x, group.staged()[k], unknown);
      }
    }
    return x;
  }

  template <class Team>
  TESSEL_FUNCTION void substitute(const Group<Team>& group, i64 system, int position) const {
    const int n = job.systems.a.rows;
    const bool has_row = position >= 0;
    const int unpermuted = job.factored && has_row
                               ? source_of(position, job.systems.pivots[system].column(0).read_only(), 0, n)
                               : group.row;
    const int given_row = job.transposed ? position : unpermuted;
    TESSEL_UNROLL_BY(1)
    for (int j = first_side(group.team); j < job.b.cols; j += side_parts) {
      const T x = solve_entry(group, position, has_row ? job.b[system](given_row, j) : T{});
      if (has_row) {
        job.b[system](job.transposed ? unpermuted : position, j) = x;
        if (!job.factored && !all_finite(x)) {
          report_not_finite(&job.systems.status[system], n);
        }
      }
    }
  }
};

template <int Order = tuning::tiny_order, class Exec, class T>
void launch_small(const Exec& exec, const SmallJob<T>& job) {
  if constexpr (Order < tuning::small_order<T>) {
    if (max(job.systems.a.rows, job.systems.a.cols) > Order) {
      launch_small<2 * Order>(exec, job);
      return;
    }
  }
  const SmallSystems<T, Order> kernel(job, resident_teams<SmallSystems<T, Order>>(exec));
  launch_gpu(exec, "tessel::lu::small", kernel.teams(), kernel);
}

}  // namespace tessel::detail::lu
