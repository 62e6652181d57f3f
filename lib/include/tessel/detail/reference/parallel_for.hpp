// Kokkos::parallel_for on a space of fibers, for team, range and MDRange policies.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/reference/work_items.hpp>
#include <utility>

namespace tessel::detail::reference {

template <class Functor, class Policy>
class Loop {
 public:
  // NOLINTNEXTLINE(modernize-pass-by-value): a functor need not be movable
  Loop(const Functor& functor, Policy policy) : functor_(functor), policy_(std::move(policy)) {}

  void execute() const { dispatch(policy_.space(), *this); }

  void run() const {
    run_work_items(policy_, functor_, {}, [this](const auto& /*place*/, auto&... item) {
      call_with_tag<typename Policy::work_tag>(functor_, item...);
    });
  }

 private:
  Functor functor_;
  Policy policy_;
};

}  // namespace tessel::detail::reference

#define TESSEL_DEFINE_PARALLEL_FOR(Exec)                                                                             \
  template <class Functor, class Policy>                                                                             \
  class Kokkos::Impl::ParallelFor<Functor, Policy, Exec> : public tessel::detail::reference::Loop<Functor, Policy> { \
   public:                                                                                                           \
    using tessel::detail::reference::Loop<Functor, Policy>::Loop;                                                    \
  }
