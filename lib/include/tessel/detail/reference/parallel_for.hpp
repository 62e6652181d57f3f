// Kokkos::parallel_for on Reference, for team, range and MDRange policies.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/reference/work_items.hpp>
#include <utility>

namespace Kokkos::Impl {

template <class Functor, class Policy>
class ParallelFor<Functor, Policy, tessel::Reference> {
 public:
  ParallelFor(Functor functor, Policy policy) : functor_(std::move(functor)), policy_(std::move(policy)) {}

  void execute() const {
    tessel::detail::reference::run_work_items(policy_, functor_, {}, [this](const auto& /*place*/, auto&... item) {
      tessel::detail::reference::call_with_tag<typename Policy::work_tag>(functor_, item...);
    });
  }

 private:
  Functor functor_;
  Policy policy_;
};

}  // namespace Kokkos::Impl
