// Kokkos::parallel_scan on a space of fibers, for range policies.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <tessel/detail/reference/accumulators.hpp>
#include <tessel/detail/reference/joiner.hpp>
#include <tessel/detail/reference/work_items.hpp>
#include <utility>

namespace tessel::detail::reference {

/// As on a GPU, one launch asks each iteration for its part, and a second gives each the sum of those before it.
template <class Functor, class Policy, class Value>
class Scan {
  using Tag = typename Policy::work_tag;
  using Join = Joiner<Functor, Value, Tag>;

 public:
  Scan(Functor functor, Policy policy) : functor_(std::move(functor)), policy_(std::move(policy)) {}
  Scan(Functor functor, Policy policy, Value& total)
      : functor_(std::move(functor)), policy_(std::move(policy)), total_(&total) {}

  template <class View, std::enable_if_t<Kokkos::is_view<View>::value, int> = 0>
  Scan(Functor functor, Policy policy, const View& total)
      : functor_(std::move(functor)), policy_(std::move(policy)), total_(total.data()) {}

  void execute() const { dispatch(policy_.space(), *this, bytes_of_result(Join{functor_}, total_)); }

  void run() const {
    const Join joiner{functor_};
    const std::int64_t count = WorkItems<Policy>::layout(policy_, functor_).count();
    const Accumulators<Join> sums(joiner, count + 2);  // the last is room for one step
    pass(sums, false);
    for (std::int64_t i = 1; i <= count; ++i) {
      sums.copy(i - 1, sums.at(count + 1));
      joiner.join(sums.at(count + 1), sums.at(i));
      sums.copy(count + 1, sums.at(i));
    }
    pass(sums, true);
    if (total_ != nullptr) {
      sums.copy(count, total_);
    }
  }

 private:
  /// Iteration i leaves its part in sums[i + 1], and later finds its prefix in sums[i].
  void pass(const Accumulators<Join>& sums, bool last) const {
    run_work_items(policy_, functor_, sums.bytes(), [&, last](const fibers::Place& place, auto i) {
      call_with_tag<Tag>(functor_, i, Join::reference(sums.at(place.team + (last ? 0 : 1))), last);
    });
  }

  Functor functor_;
  Policy policy_;
  Value* total_ = nullptr;
};

}  // namespace tessel::detail::reference

#define TESSEL_DEFINE_PARALLEL_SCAN(Exec)                                                               \
  template <class Functor, class Policy>                                                                \
  class Kokkos::Impl::ParallelScan<Functor, Policy, Exec>                                               \
      : public tessel::detail::reference::Scan<Functor, Policy,                                         \
                                               tessel::detail::reference::ScanValue<Policy, Functor>> { \
   public:                                                                                              \
    ParallelScan(const Functor& functor, const Policy& policy) : ParallelScan::Scan(functor, policy) {} \
  };                                                                                                    \
  template <class Functor, class Policy, class Total>                                                   \
  class Kokkos::Impl::ParallelScanWithTotal<Functor, Policy, Total, Exec>                               \
      : public tessel::detail::reference::Scan<Functor, Policy, Total> {                                \
   public:                                                                                              \
    using tessel::detail::reference::Scan<Functor, Policy, Total>::Scan;                                \
  }
