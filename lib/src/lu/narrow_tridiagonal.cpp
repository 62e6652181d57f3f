// The phases of a tridiagonal call on a narrow space.
#include <tessel/tridiagonal/phases.hpp>

#include "lu/each_scalar.hpp"
#include "lu/narrow_in_order.hpp"
#include "lu/share_items.hpp"

namespace tessel::detail {
namespace {

template <class T>
class NarrowPhases {
 public:
  static constexpr bool interleaves = false;

  NarrowPhases(const NarrowTeams& teams, const TridiagonalJob<T>& job)
      : teams_(teams),
        job_(job),
        groups_(is_real<T> && !job.periodic && !is_partitioned(job.n(), false) ? job.items() / Abreast::lanes : 0) {}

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

 private:
  using Abreast = InOrderAbreast<RealOf<T>>;

  /// Real items go in groups that fill a vector, and the rest one by one.
  template <class Step, class Visit>
  void share_groups(const char* label, const Step& step, const Visit& visit_group) const {
    const i64 saved = groups_ * (Abreast::lanes - 1);
    share(label, job_.items() - saved, [&](i64 i, [[maybe_unused]] void* scratch) {
      if (i >= groups_) {
        step(i + saved);
      } else if constexpr (is_real<T>) {
        visit_group(Abreast(job_, i * Abreast::lanes, scratch));
      }
    });
  }

  /// Every launch asks for the same scratch, so that Kokkos allocates it before anything is written.
  template <class Visit>
  void share(const char* label, i64 count, const Visit& visit) const {
    constexpr i64 work_of_a_row = 16;
    share_items(teams_, label, count, ceil_div(job_.items() * job_.n(), larger<i64>(count, 1)) * work_of_a_row,
                groups_ > 0 ? Abreast::scratch_bytes(job_.n()) : 0, visit);
  }

  const NarrowTeams& teams_;
  const TridiagonalJob<T>& job_;
  i64 groups_;
};

}  // namespace

template <class T>
void narrow_tridiagonal(NarrowTeams& teams, const TridiagonalCall<T>& call) {
  call(NarrowPhases<T>(teams, call.job));
}

#define TESSEL_INSTANTIATE(T) template void narrow_tridiagonal(NarrowTeams&, const TridiagonalCall<T>&);
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail
