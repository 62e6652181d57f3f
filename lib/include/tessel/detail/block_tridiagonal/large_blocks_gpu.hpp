// Block-tridiagonal systems with large blocks on a GPU. Each step of block_thomas.hpp is a batched dense call.
#pragma once

#include <tessel/detail/block_tridiagonal/block_thomas.hpp>
#include <tessel/detail/block_tridiagonal/tuning.hpp>
#include <tessel/detail/lu/dispatch.hpp>
#include <tessel/detail/team/group.hpp>

namespace tessel::detail::block_tridiagonal {

template <class T>
struct FindStatus {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 4;
  using Scratch = TeamArgmax<u64, threads>;

  Job<T> job;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const int status = status_of(GpuTeamGroup<Team>{team, scratch}, job, team.index());
    if (team.rank() == 0) {
      job.status[team.index()] = status;
    }
  }
};

/// c -= l u with a thread for each entry of c, where that has too few columns to fill the GEMM's tiles.
template <class T>
struct SubtractThinProduct {
  static constexpr int threads = 128;
  static constexpr int teams_per_sm = 4;
  using Scratch = NoScratch;

  lu::TrailingUpdate<T> update;
  const int* error_flag;

  [[nodiscard]] TESSEL_FUNCTION i64 entries() const { return update.count * update.c.rows * update.c.cols; }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    const i64 index = team.launch_rank();
    if (index >= entries() || (error_flag != nullptr && *error_flag != 0)) {
      return;
    }
    const i64 size = entries() / update.count;
    const i64 system = update.l.interleaved() ? index % update.count : index / size;
    const i64 place = update.l.interleaved() ? index / update.count : index % size;
    const auto i = static_cast<int>(place % update.c.rows);
    const auto j = static_cast<int>(place / update.c.rows);
    T entry = update.c[system](i, j);
    TESSEL_UNROLL_BY(16)
    for (int k = 0; k < update.l.cols; ++k) {
      entry = minus_product(entry, update.l[system](i, k), update.u[system](k, j));
    }
    update.c[system](i, j) = entry;
  }
};

template <class Exec, class T>
struct DenseOnGpu {
  Workspace<Exec>& workspace;
  i64 count;
  const int* error_flag;

  void subtract_product(const Matrices<T>& c, const Matrices<const T>& l, const Matrices<const T>& u) const {
    if (c.cols <= tuning::thin_columns) {
      const SubtractThinProduct<T> kernel{{count, c, l, u}, error_flag};
      launch_gpu(workspace.exec(), "tessel::block_tridiagonal::product", ceil_div(kernel.entries(), kernel.threads),
                 kernel);
    } else {
      lu::launch_update(workspace.exec(), lu::TrailingUpdate<T>{count, c, l, u}, error_flag);
    }
  }
  void factor_and_solve(const lu::FactorJob<T>& job, const Matrices<T>& b) const {
    lu::run_factor_and_solve(workspace, job, b);
  }
  template <class Element>
  static void expect(const Blocks<Element>& /*blocks*/, int /*i*/) {}
  /// For as many sides as rows, the blocked solve is quickest at any order, and needs no workspace.
  void substitute(const lu::SubstituteJob<T>& job) const {
    job.b.cols >= job.b.rows ? lu::blocked_substitute(workspace.exec(), job) : lu::run_substitute(workspace, job);
  }
};

template <class Exec, class T>
void run_large_blocks(Workspace<Exec>& workspace, const Job<T>& job) {
  const DenseOnGpu<Exec, T> dense{workspace, job.count, job.error_flag};
  run_block_thomas(dense, job);
  launch_gpu(workspace.exec(), "tessel::block_tridiagonal::status", job.factors() ? job.count : 0, FindStatus<T>{job});
}

}  // namespace tessel::detail::block_tridiagonal
