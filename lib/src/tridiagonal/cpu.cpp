// The phases of a tridiagonal call on a CPU.
#include <tessel/detail/tridiagonal/phases.hpp>

#include "lu/each_scalar.hpp"
#include "lu/share_items.hpp"
#include "tridiagonal/interleaved_batch.hpp"

namespace tessel::detail::tridiagonal {
namespace {

template <class T>
class CpuPhases {
 public:
  static constexpr bool interleaves = false;

  CpuPhases(const CpuTeams& teams, const TridiagonalJob<T>& job)
      : teams_(teams),
        job_(job),
        groups_(is_real<T> && !job.options.periodic && !job.partitioned() ? job.items() / Interleaved::lanes : 0) {}

  template <class Step>
  void operator()(const char* label, i64 count, const Step& step) const {
    share(label, count, [&](i64 i, void* /*scratch*/) { step(i); });
  }

  void operator()(const char* label, i64 /*count*/, const SolveInOrder<T>& step) const {
    share_groups(label, step, [](auto&& group) { group.solve(); });
  }
  void operator()(const char* label, i64 /*count*/, const FactorInOrder<T>& step) const {
    share_groups(label, step, [&](auto&& group) { group.factor(step.factors); });
  }
  void operator()(const char* label, i64 /*count*/, const SolveWithFactors<T>& step) const {
    share_groups(label, step, [&](auto&& group) { group.substitute(step.factors); });
  }

  static bool solve_at_once(const TridiagonalJob<T>& /*job*/) { return false; }

 private:
  using Interleaved = InterleavedSystems<RealOf<T>>;

  /// Real items go in groups that fill a vector, and the rest one by one.
  template <class Step, class Visit>
  void share_groups(const char* label, const Step& step, const Visit& visit_group) const {
    const i64 saved = groups_ * (Interleaved::lanes - 1);
    share(label, job_.items() - saved, [&](i64 i, [[maybe_unused]] void* scratch) {
      if (i >= groups_) {
        step(i + saved);
      } else if constexpr (is_real<T>) {
        visit_group(Interleaved(job_, i * Interleaved::lanes, scratch));
      }
    });
  }

  /// Every launch asks for the same scratch, so that it is allocated before anything is written.
  template <class Visit>
  void share(const char* label, i64 count, const Visit& visit) const {
    constexpr i64 work_of_a_row = 16;
    lu::share_items(teams_, label, count, ceil_div(job_.items() * job_.n(), max<i64>(count, 1)) * work_of_a_row,
                    groups_ > 0 ? Interleaved::scratch_bytes(job_.n()) : 0, visit);
  }

  const CpuTeams& teams_;
  const TridiagonalJob<T>& job_;
  i64 groups_;
};

}  // namespace

template <class T>
void cpu_tridiagonal(CpuTeams& teams, const TridiagonalCall<T>& call) {
  call(CpuPhases<T>(teams, call.job));
}

#define TESSEL_INSTANTIATE(T) template void cpu_tridiagonal(CpuTeams&, const TridiagonalCall<T>&);
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::tridiagonal
