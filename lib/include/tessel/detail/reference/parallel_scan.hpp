// Kokkos::parallel_scan on Reference, for range policies.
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
class ReferenceScan {
  using Tag = typename Policy::work_tag;
  using Join = Joiner<Functor, Value, Tag>;

 public:
  ReferenceScan(Functor functor, Policy policy, Value* total = nullptr)
      : functor_(std::move(functor)), policy_(std::move(policy)), total_(total) {}

  void execute() const {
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
  Value* total_;
};

}  // namespace tessel::detail::reference

namespace Kokkos::Impl {

template <class Functor, class Policy>
class ParallelScan<Functor, Policy, tessel::Reference>
    : public tessel::detail::reference::ReferenceScan<Functor, Policy,
                                                      tessel::detail::reference::ScanValue<Policy, Functor>> {
 public:
  ParallelScan(const Functor& functor, const Policy& policy) : ParallelScan::ReferenceScan(functor, policy) {}
};

template <class Functor, class Policy, class Total>
class ParallelScanWithTotal<Functor, Policy, Total, tessel::Reference>
    : public tessel::detail::reference::ReferenceScan<Functor, Policy, Total> {
  using Base = tessel::detail::reference::ReferenceScan<Functor, Policy, Total>;

 public:
  ParallelScanWithTotal(const Functor& functor, const Policy& policy, Total& total) : Base(functor, policy, &total) {}

  template <class View, std::enable_if_t<Kokkos::is_view<View>::value, int> = 0>
  ParallelScanWithTotal(const Functor& functor, const Policy& policy, const View& total)
      : Base(functor, policy, total.data()) {}
};

}  // namespace Kokkos::Impl
