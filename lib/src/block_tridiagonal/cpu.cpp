// Block-tridiagonal systems on a CPU. Small blocks have code for each order (small_thomas.hpp), or are interleaved
// (interleaved_thomas.hpp). With larger ones a thread takes a system through the dense kernels, and with the largest
// all threads share each dense call.
#include <new>

#include "block_tridiagonal/dense_by_thread.hpp"
#include "block_tridiagonal/interleaved_thomas.hpp"
#include "block_tridiagonal/small_thomas.hpp"
#include "block_tridiagonal/staged_solve.hpp"
#include "block_tridiagonal/tuning.hpp"
#include "lu/each_scalar.hpp"

namespace tessel::detail::block_tridiagonal {
namespace {

template <class T>
void find_statuses(const Job<T>& job) {
  for (i64 system = 0; system < job.count && job.factors(); ++system) {
    job.status[system] = status_of(SingleThread(), job, system);
  }
}

/// The dense calls of block_thomas.hpp for all systems, by all threads.
template <class T>
struct DenseByTeams {
  CpuTeams& teams;
  i64 count;
  const int* error_flag;

  void subtract_product(const Matrices<T>& c, const Matrices<const T>& l, const Matrices<const T>& u) const {
    constexpr int rows = 96;
    const i64 parts = c.cols == 0 ? 0 : ceil_div(c.rows, rows);
    teams.share("tessel::block_tridiagonal::product", count * parts, sizeof(lu::BlockProduct<T>),
                [&](i64 item, void* scratch) {
                  const i64 system = item / parts;
                  const int top = static_cast<int>(item % parts) * rows;
                  const int height = min(rows, c.rows - top);
                  if (error_flag == nullptr || *error_flag == 0) {
                    static_cast<lu::BlockProduct<T>*>(scratch)->subtract(
                        c[system].block(top, 0, height, c.cols), l[system].block(top, 0, height, l.cols), u[system]);
                  }
                });
  }
  void factor_and_solve(const lu::FactorJob<T>& job, const Matrices<T>& b) const {
    lu::cpu_factor_and_solve(teams, job, b);
  }
  template <class Element>
  static void expect(const Blocks<Element>& /*blocks*/, int /*i*/) {}
  void substitute(const lu::SubstituteJob<T>& job) const { lu::cpu_substitute(teams, job); }
};

template <class T>
void run_by_teams(CpuTeams& teams, const Job<T>& job) {
  const int nothing_yet = 1;  // these two only allocate, so that nothing is changed if that fails
  DenseByTeams<T> dense{teams, job.count, &nothing_yet};
  lu::SubstituteJob<T> rehearsal = solve_for(job, job.factors() ? job.upper : job.b, 0);
  rehearsal.error_flag = &nothing_yet;
  dense.substitute(rehearsal);
  dense.subtract_product(job.diagonal[0], job.lower[0], job.upper[0].read_only());

  dense.error_flag = job.error_flag;
  run_block_thomas(dense, job);
  find_statuses(job);
}

/// Threads that wrote to the same cache lines would take longer than one alone.
template <class T>
i64 systems_per_team(const CpuTeams& teams, const Job<T>& job) {
  const i64 work = job.n * (job.m() * job.m() + tuning::cpu::work_per_block) * (job.factors() ? 4 : 1);
  const i64 share = ceil_div(job.count, teams.teams_for(job.count * work, tuning::cpu::least_work_per_team));
  return job.adjacent() ? max<i64>(share, min<i64>(job.count, 64 / sizeof(T))) : share;
}

/// Calls run(part, scratch) for parts of `size` systems. A call whose error flag is set still launches, so that it
/// allocates all that a real one does.
template <class T, class Run>
void share_systems(const CpuTeams& teams, const Job<T>& job, i64 size, std::size_t scratch_bytes, const Run& run) {
  const i64 grain = lu::tuning::cpu::grain(i64{job.n} * job.m() * job.m() * size);
  const i64 at_a_time = size * min(ceil_div(systems_per_team(teams, job), size), grain);
  teams.share_nearby("tessel::block_tridiagonal::small", ceil_div(job.count, at_a_time), scratch_bytes,
                     [&](i64 share, void* scratch) {
                       const i64 end = job.failed() ? 0 : min(job.count, (share + 1) * at_a_time);
                       for (i64 first = share * at_a_time; first < end; first += size) {
                         run(job.part(first, min(size, end - first)), scratch);
                       }
                     });
}

template <class T>
void run_by_threads(const CpuTeams& teams, const Job<T>& job) {
  const std::size_t dense_bytes = DenseByThread<T>::scratch_bytes(job);
  if (StagedSolve<T>::suits(job) && systems_per_team(teams, job) >= job.count) {
    share_systems(teams, job, job.count, dense_bytes + 64 + StagedSolve<T>::scratch_bytes(job),
                  [&](const Job<T>& all, void* scratch) {
                    StagedSolve<T>(all, *new (scratch) DenseByThread<T>(job.n), lu::after(scratch, dense_bytes)).run();
                  });
    return;
  }
  const std::size_t staged_bytes = StagedThomas<T>::scratch_bytes(job);
  const bool stages = job.adjacent() && (job.count >= tuning::cpu::least_staged_systems ||
                                         (job.factors() && job.m() >= tuning::cpu::least_staged_order));
  const i64 size = stages ? min(systems_per_team(teams, job), lu::staged_systems<T>(staged_bytes)) : 1;
  share_systems(teams, job, size, dense_bytes + (size > 1 ? size * staged_bytes + 64 : 0),
                [&](const Job<T>& part, void* scratch) {
                  DenseByThread<T>& dense = *new (scratch) DenseByThread<T>(job.n);
                  part.count == 1 ? run_block_thomas(dense, part)
                                  : StagedThomas<T>(part, dense, lu::after(scratch, dense_bytes)).run();
                  find_statuses(part);
                });
}

template <class T>
void run_in_lanes(const CpuTeams& teams, const Job<T>& job) {
  constexpr int lanes = 64 / sizeof(T);
  using Several = InterleavedThomas<T, lanes>;
  const std::size_t bytes = Several::scratch_bytes(job);
  const i64 fitting = max<i64>(1, min<i64>(Several::most_groups, tuning::cpu::interleaved_bytes / bytes));
  const i64 groups = job.adjacent() ? min(fitting, ceil_div(job.count, lanes * teams.concurrency())) : 1;
  share_systems(teams, job, groups * lanes, groups * bytes, [](const Job<T>& part, void* scratch) {
    part.count == 1 && part.m() <= lu::tuning::cpu::fixed_order ? run_small_thomas(part) : Several(part, scratch).run();
  });
}

/// It fetches nothing ahead, and where systems are one entry apart it reads a cache line once for each.
template <class T>
bool suits_small_thomas(const Job<T>& job, bool fills_lanes, bool suits_lanes) {
  if (job.m() > lu::tuning::cpu::fixed_order) {
    return false;
  }
  const bool is_cached = job.count * job.n * job.m() * job.m() <= tuning::cpu::most_cached_entries;
  if (!job.adjacent()) {
    return is_cached || job.m() <= tuning::cpu::uncached_small_order<T>;
  }
  return !fills_lanes || (is_cached && sizeof(T) >= 8 && !(suits_lanes && job.factors()));
}

}  // namespace

template <class T>
void cpu_run(CpuTeams& teams, const Job<T>& job) {
  const bool fills_lanes = job.count >= teams.concurrency() * i64{32 / sizeof(T)};
  const bool suits_lanes = fills_lanes && job.m() <= tuning::cpu::interleaved_order<T>(job.factors(), job.adjacent());
  if (suits_small_thomas(job, fills_lanes, suits_lanes)) {
    share_systems(teams, job, 1, 0, [](const Job<T>& one, void* /*scratch*/) { run_small_thomas(one); });
  } else if (suits_lanes) {
    run_in_lanes(teams, job);
  } else if (job.m() <= DenseByThread<T>::order) {
    run_by_threads(teams, job);
  } else {
    run_by_teams(teams, job);
  }
}

#define TESSEL_INSTANTIATE(T) template void cpu_run(CpuTeams&, const Job<T>&);
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::block_tridiagonal
