// Kokkos::parallel_for on Reference, for team, range and MDRange policies.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/check/fibers.hpp>
#include <tessel/check/team_policy.hpp>
#include <type_traits>
#include <utility>

namespace tessel::detail {

/// Calls visit(member) on every fiber.
template <class Visit, class... Properties>
void for_each_work_item(const Kokkos::TeamPolicy<Properties...>& policy, const Visit& visit) {
  const fibers::Shape shape = policy.checked_shape();
  const auto on_fiber = [&](const fibers::Place& place) { visit(ReferenceMember(shape, place)); };
  const fibers::Body body = [](const void* function, const fibers::Place& place) {
    (*static_cast<decltype(&on_fiber)>(function))(place);
  };
  fibers::run(shape, Reference::resident_teams, policy.space().options().seed, body, &on_fiber);
}

/// Calls visit(i) for each index, last first: a loop that relies on Serial's order should fail here.
template <class Visit, class... Properties>
void for_each_work_item(const Kokkos::RangePolicy<Properties...>& policy, const Visit& visit) {
  for (auto i = policy.end(); i > policy.begin(); --i) {
    visit(static_cast<decltype(i)>(i - 1));
  }
}

/// Calls visit(i, j, ...) for each point; `outer` holds the indices chosen so far.
template <class Visit, class... Properties, class... Indices>
void for_each_work_item(const Kokkos::MDRangePolicy<Properties...>& policy, const Visit& visit, Indices... outer) {
  using Policy = Kokkos::MDRangePolicy<Properties...>;
  constexpr int dimension = sizeof...(Indices);
  if constexpr (dimension == static_cast<int>(Policy::rank)) {
    visit(outer...);
  } else {
    for (auto i = policy.m_upper[dimension]; i > policy.m_lower[dimension]; --i) {
      for_each_work_item(policy, visit, outer..., static_cast<typename Policy::index_type>(i - 1));
    }
  }
}

}  // namespace tessel::detail

namespace Kokkos::Impl {

template <class Functor, class Policy>
class ParallelFor<Functor, Policy, tessel::Reference> {
 public:
  ParallelFor(Functor functor, Policy policy) : functor_(std::move(functor)), policy_(std::move(policy)) {}

  void execute() const {
    tessel::detail::for_each_work_item(policy_, [this](const auto&... item) {
      if constexpr (std::is_void_v<typename Policy::work_tag>) {
        functor_(item...);
      } else {
        functor_(typename Policy::work_tag{}, item...);
      }
    });
  }

 private:
  Functor functor_;
  Policy policy_;
};

}  // namespace Kokkos::Impl
