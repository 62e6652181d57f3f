// The phases of each tridiagonal call, for whoever runs them: a GPU, a CPU, or a group in a user's kernel.
//
// run(label, count, step) calls step(i) for each i in [0, count), and is done before the next phase starts.
#pragma once

#include <tessel/detail/tridiagonal/in_order.hpp>
#include <tessel/detail/tridiagonal/partitioned.hpp>

namespace tessel::detail::tridiagonal {

template <class T>
struct ClearStatus {
  TridiagonalJob<T> job;

  TESSEL_FUNCTION void operator()(i64 system) const { job.status_of(system) = 0; }
};

/// In elements.
template <class T, bool Checked = true>
TESSEL_FUNCTION constexpr i64 tridiagonal_workspace_of_item(i64 n, Options options) {
  return is_partitioned(n, options) ? PartitionedJob<T, Checked>::workspace_of_item(n)
                                    : SolveInOrder<T>::workspace_of_item(n);
}

/// Joins links from the `lowest` level up to one that has `most_links` at most, and returns that.
TESSEL_MAY_CALL_HOST
template <class Run, class T, bool Checked, class Level>
TESSEL_FUNCTION Level join_upwards(const Run& run, const PartitionedJob<T, Checked>& all, Level lowest,
                                   int most_links) {
  for (; lowest.links > most_links; lowest = lowest.above()) {
    run("tessel::tridiagonal::join", all.job.items() * lowest.above().links, JoinLinks<T, false, Checked>{all, lowest});
  }
  return lowest;
}

/// Given the pairs at the edges of the `top` level's links, finds those of the `lowest` level's, if the job has a b.
TESSEL_MAY_CALL_HOST
template <class Run, class T, bool Checked, class Level>
TESSEL_FUNCTION void find_pairs_downwards(const Run& run, const PartitionedJob<T, Checked>& all, const Level& lowest,
                                          Level top) {
  while (all.job.b.cols > 0 && top.links < lowest.links) {
    Level below = lowest;
    while (below.above().links > top.links) {
      below = below.above();
    }
    run("tessel::tridiagonal::pairs", all.job.items() * top.links, JoinLinks<T, true, Checked>{all, below});
    top = below;
  }
}

/// Given the links of a level, finds the pairs at their edges.
TESSEL_MAY_CALL_HOST
template <class Run, class T, bool Checked, class Level>
TESSEL_FUNCTION void run_joins(const Run& run, const PartitionedJob<T, Checked>& all, const Level& lowest) {
  const Level top = join_upwards(run, all, lowest, 1);
  run("tessel::tridiagonal::join", all.job.items(), CloseRing<T, Checked>{all, top});
  find_pairs_downwards(run, all, lowest, top);
}

TESSEL_MAY_CALL_HOST
template <class Run, class T, bool Checked>
TESSEL_FUNCTION void run_partitioned(const Run& run, const PartitionedJob<T, Checked>& all) {
  const auto bottom = all.bottom(all.job.n());
  run("tessel::tridiagonal::parts", all.job.items() * bottom.links, EliminateParts<T, false, Checked>{all});
  run_joins(run, all, bottom);
  if (all.job.b.cols > 0) {
    run("tessel::tridiagonal::unknowns", all.job.items() * bottom.links, EliminateParts<T, true, Checked>{all});
  }
}

/// Does so unless each system has one item, which sets the status whatever it finds.
TESSEL_MAY_CALL_HOST
template <class Run, class T>
TESSEL_FUNCTION void clear_shared_status(const Run& run, const TridiagonalJob<T>& job) {
  if (job.status.data != nullptr && (job.sides() > 1 || job.n() == 0)) {
    run("tessel::tridiagonal::status", job.count, ClearStatus<T>{job});
  }
}

/// For a system that is not partitioned. `workspace` has tridiagonal_workspace_of_item for each item.
TESSEL_MAY_CALL_HOST
template <class Run, class T>
TESSEL_FUNCTION void run_in_order(const Run& run, const TridiagonalJob<T>& job, T* workspace) {
  clear_shared_status(run, job);
  if (job.n() > 0) {
    run("tessel::tridiagonal::solve", job.items(), SolveInOrder<T>{job, workspace, Run::interleaves});
  }
}

/// Keeps a partitioned matrix as it is: its factors would take twice the memory, and longer to read than to make. One
/// whose status is not 0 is kept as NaN, since its pivots may be finite and would give what looks like a solution.
template <class T>
struct KeepDiagonals {
  TridiagonalJob<T> job;
  Matrices<T> kept;

  TESSEL_FUNCTION void operator()(i64 number) const {
    const i64 system = kept.interleaved() ? number % job.count : number / kept.rows;
    const auto i = static_cast<int>(kept.interleaved() ? number / job.count : number % kept.rows);
    T row[4];
    job[system].load(i, row);
    const bool usable = job.status_of(system) == 0;
    for (int j = 0; j < 3; ++j) {
      kept[system](i, j) = usable ? row[j] : nan_of<T>();
    }
  }
};

/// Everything that a tridiagonal call can ask of a space. With factors, it makes them if the job has no b.
/// run.partitioned(all) does the phases of a partitioned job.
template <class T>
struct TridiagonalCall {
  TridiagonalJob<T> job;
  T* workspace;
  StoredFactors<T> factors = {};

  template <class Run>
  void operator()(const Run& run) const {
    if (job.partitioned()) {
      run.partitioned(PartitionedJob<T, true>{job, workspace});
      if (factors.entries.data != nullptr && job.b.cols == 0) {
        run("tessel::tridiagonal::keep", job.count * job.n(), KeepDiagonals<T>{job, factors.entries});
      }
    } else if (factors.entries.data == nullptr) {
      run_in_order(run, job, workspace);
    } else if (job.b.cols == 0) {
      run("tessel::tridiagonal::factor", job.count, FactorInOrder<T>{job, factors});
    } else {
      run("tessel::tridiagonal::substitute", job.items(), SolveWithFactors<T>{job, factors});
    }
  }
};

// Compiled in lib/src for float, double and their std::complex.
template <class T>
void cpu_tridiagonal(CpuTeams& teams, const TridiagonalCall<T>& call);
/// SolveInOrder for one item, by the calling thread and with no workspace.
template <class T>
void cpu_solve_in_order(const TridiagonalJob<T>& job, i64 item);

}  // namespace tessel::detail::tridiagonal
