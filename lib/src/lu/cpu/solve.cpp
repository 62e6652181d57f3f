// The dense calls on a CPU. If there are enough systems, or they are not large, each thread takes whole ones; otherwise
// all share each.
#include <stdexcept>
#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/lu/condition_estimator.hpp>

#include "lu/cpu/alternating_batch.hpp"
#include "lu/cpu/blocked_lu.hpp"
#include "lu/cpu/columns_apart.hpp"
#include "lu/cpu/small_batch.hpp"
#include "lu/each_scalar.hpp"
#include "lu/share_items.hpp"

namespace tessel::detail::lu {
namespace {

/// A team that is already running, for code that would otherwise launch several.
class OneTeam final : public CpuTeams {
 public:
  explicit OneTeam(void* scratch) : scratch_(scratch) {}

  [[nodiscard]] int concurrency() const override { return 1; }
  void* workspace(std::size_t /*bytes*/) override { throw std::logic_error("tessel: a team cannot allocate"); }

 private:
  void launch(const char* /*label*/, int /*teams*/, std::size_t /*scratch_bytes*/, CpuBody body) const override {
    body.call(body.object, 0, scratch_);
  }

  void* scratch_;
};

bool are_enough(const CpuTeams& teams, i64 systems) { return systems >= 2 * teams.concurrency(); }

/// Whether each thread takes its own systems, however few they are.
template <class T>
bool go_alone(const FactorJob<T>& job, const Matrices<T>& b) {
  return max(max(job.a.rows, job.a.cols), b.cols) <= tuning::cpu::most_order_alone;
}

/// Allocates what a substitution's launch would, and does nothing.
void launch_idle(const CpuTeams& teams, std::size_t scratch_bytes) {
  teams.run(substitute_label, 1, scratch_bytes, [](int /*team*/, void* /*scratch*/) {});
}

/// Systems that are factored by panels.
template <class T>
class LargeSystems {
 public:
  /// Acquires the workspace.
  LargeSystems(CpuTeams& teams, const FactorJob<T>& job, const Matrices<T>& b)
      : teams_(teams),
        job_(job),
        b_(b),
        at_once_(are_enough(teams, job.count) || go_alone(job, b) ? teams.teams_for(job.count, 1) : 1),
        staging_(job.a.read_only(), b, are_enough(teams, job.count) ? job.count / at_once_ : 1,
                 !are_enough(teams, job.count) && at_once_ > 1),
        own_bytes_(
            max(sizeof(typename CpuBlockedLu<T>::Scratch), Substitution<T>::scratch_bytes(job.a.read_only(), b.cols))),
        panels_(layout_.add<T>(max(CpuBlockedLu<T>::elements(job.a), Substitution<T>::elements(job.a.read_only(), b)))),
        pivots_(layout_.add<int>(job.steps())),
        workspace_(static_cast<char*>(teams.workspace(layout_.bytes() * at_once_))) {}

  [[nodiscard]] std::size_t scratch_bytes() const { return own_bytes_ + staging_.bytes(); }

  void solve() const {
    if (at_once_ == 1 && staging_.systems() == 1 && gains_by_sharing()) {
      solve_each(teams_, workspace_, job_, b_);
      return;
    }
    u64 ticket = 0;
    teams_.run("tessel::lu::batch", at_once_, scratch_bytes(), [&](int team, void* scratch) {
      const i64 group = staging_.systems();
      for (i64 first = 0; (first = static_cast<i64>(add_relaxed(&ticket, u64{1})) * group) < job_.count;) {
        staging_.factor(job_, b_, first, group, after(scratch, own_bytes_),
                        [&](const FactorJob<T>& part, const Matrices<T>& sides) {
                          solve_each(OneTeam(scratch), workspace_ + team * layout_.bytes(), part, sides);
                        });
      }
    });
  }

 private:
  [[nodiscard]] bool gains_by_sharing() const {
    const i64 entries = i64{job_.a.rows} * (i64{job_.a.cols} + b_.cols);
    return !goes_by_rows(job_.a[0]) || entries > tuning::cpu::most_unshared_bytes / i64{sizeof(T)};
  }

  void solve_each(const CpuTeams& sharing, char* memory, const FactorJob<T>& part, const Matrices<T>& sides) const {
    for (i64 system = 0; system < part.count; ++system) {
      const Matrix<T> a = part.a[system];
      const Strided<int> pivots =
          job_.pivots.data != nullptr ? part.pivots[system].column(0) : Strided<int>{pivots_.in(memory)};
      const int status = CpuBlockedLu<T>(sharing, panels_.in(memory), a, pivots, part.pivoting).factor(own_bytes_);
      Substitution<T>(a.read_only(), pivots.read_only(), false)
          .solve_together(sharing, sides[system], panels_.in(memory));
      part.status[system] = status_with_solution(status, sides[system]);
    }
  }

  const CpuTeams& teams_;
  FactorJob<T> job_;
  Matrices<T> b_;
  int at_once_;
  Staging<T> staging_;
  std::size_t own_bytes_;
  BlockLayout layout_;
  BlockLayout::Slot<T> panels_;
  BlockLayout::Slot<int> pivots_;
  char* workspace_;
};

/// The same for those that a thread factors in scratch.
template <class T>
struct SmallSystems {
  const CpuTeams& teams;
  FactorJob<T> job;
  Matrices<T> b;

  /// If they lie apart, and so are not staged.
  [[nodiscard]] static std::size_t scratch_bytes() { return small_scratch_bytes<T>; }
  void solve() const { solve_small(teams, job, b); }
};

/// Whether a thread's systems would fill no more than a cache line, if they were one entry apart. Threads would then
/// write to the same lines.
template <class T>
bool share_lines(const CpuTeams& teams, const FactorJob<T>& job) {
  return teams.concurrency() > 1 && job.count <= teams.concurrency() * i64{64 / sizeof(T)};
}

/// Whether large matrices that are one entry apart have their columns moved apart, where threads would otherwise copy
/// them.
template <class T>
bool moves_in_place(const CpuTeams& teams, const FactorJob<T>& job, const Matrices<T>& b) {
  if (are_enough(teams, job.count)) {
    return job.steps() >= tuning::cpu::least_order_in_place<T>;
  }
  return job.count != 2 || i64{job.a.rows} * job.a.cols > tuning::cpu::most_paired_bytes / i64{sizeof(T)} ||
         !go_alone(job, b);
}

/// Matrices that are one entry apart may have their columns moved apart `in_place` meanwhile.
template <class Systems, class T>
void solve_systems(CpuTeams& teams, FactorJob<T> job, const Matrices<T>& b, bool in_place) {
  const ColumnsApart<T> a_apart(job.a, job.count, in_place);
  const ColumnsApart<T> b_apart(b, job.count, a_apart.moves());
  job.a = a_apart.matrices();
  const Systems systems{teams, job, b_apart.matrices()};
  a_apart.separate(teams, systems.scratch_bytes());
  b_apart.separate(teams, 0);
  systems.solve();
  a_apart.restore(teams);
  b_apart.restore(teams);
}

}  // namespace

/// A call whose error flag is set still allocates all that a real one does.
template <class T>
void cpu_substitute(CpuTeams& teams, const SubstituteJob<T>& job) {
  if (suits_alternating(job)) {
    job.failed() ? launch_idle(teams, 0) : substitute_alternating(teams, job);
    return;
  }
  if (are_enough(teams, job.count) || are_interleaved(job) ||
      Substitution<T>::teams_for(teams, job.a, job.b.cols) <= job.count) {
    substitute_batch(teams, job);
    return;
  }
  const i64 elements = Substitution<T>::elements(job.a, job.b);
  T* const workspace = elements > 0 ? static_cast<T*>(teams.workspace(elements * sizeof(T))) : nullptr;
  if (job.failed()) {
    launch_idle(teams, Substitution<T>::scratch_bytes(job.a, job.b.cols));
    return;
  }
  for (i64 system = 0; system < job.count; ++system) {
    Substitution<T>(job, system).solve_together(teams, job.b[system], workspace);
  }
}

template <class T>
void cpu_factor_and_solve(CpuTeams& teams, const FactorJob<T>& job, const Matrices<T>& b) {
  if (max(job.a.rows, job.a.cols) > tuning::cpu::small_order) {
    solve_systems<LargeSystems<T>>(teams, job, b, moves_in_place(teams, job, b));
  } else if (job.steps() >= tuning::cpu::least_shared_order_in_place && job.count > 2 && share_lines(teams, job)) {
    solve_systems<SmallSystems<T>>(teams, job, b, true);
  } else {
    solve_small(teams, job, b);
  }
}

/// A thread takes a system through all its rounds, while its factors are in the cache.
template <class T>
void cpu_condition(CpuTeams& teams, const ConditionJob<T>& job) {
  const int n = job.a.rows;
  share_items(teams, "tessel::lu::condition", job.count, 5 * i64{n} * n, n * sizeof(T), [&](i64 system, void* scratch) {
    const Matrix<T> x = column_major_matrix(static_cast<T*>(scratch), n, 1, n);
    job.results[system] =
        estimate_condition(n, job.norm_of(system), job.is_singular(system), x.data, [&](bool transposed) {
          const Matrix<const T> a = transposed ? job.a[system].transposed() : job.a[system];
          kernels<T>().solve_columns(a, x, !transposed, {});
          kernels<T>().solve_columns(a.rotated(), x.upside_down(), transposed, {});
        });
  });
}

#define TESSEL_INSTANTIATE(T)                                       \
  template void cpu_condition(CpuTeams&, const ConditionJob<T>&);   \
  template void cpu_substitute(CpuTeams&, const SubstituteJob<T>&); \
  template void cpu_factor_and_solve(CpuTeams&, const FactorJob<T>&, const Matrices<T>&);
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::lu
