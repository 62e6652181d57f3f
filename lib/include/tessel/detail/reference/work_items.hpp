// Runs a functor's work items on a space of fibers: the members of a team policy, or the indices of a loop.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <tessel/detail/reference/fibers.hpp>
#include <tessel/detail/reference/team_policy.hpp>
#include <type_traits>
#include <utility>

namespace tessel::detail::reference {

/// How a policy's work is laid out: `layout` gives its fibers::Shape or fibers::Box, and `with_item` calls `visit` with
/// the arguments that a functor takes at one place.
template <class Policy>
struct WorkItems;

template <class... Properties>
struct WorkItems<Kokkos::TeamPolicy<Properties...>> {
  template <class Functor>
  static fibers::Shape layout(const Kokkos::TeamPolicy<Properties...>& policy, const Functor& functor) {
    return policy.request().shape(functor);
  }
  static int slots(const fibers::Shape& shape) { return fibers::resident_teams * shape.threads * shape.lanes; }
  /// Of a thread's lanes, only the first counts towards a reduction.
  static int counted_slot_step(const fibers::Shape& shape) { return shape.lanes; }

  template <class Visit>
  static void with_item(const fibers::Shape& shape, const fibers::Place& place, const Visit& visit) {
    typename Kokkos::TeamPolicy<Properties...>::member_type member(shape, place);
    visit(member);
  }
};

template <class Index, int... Dimensions>
struct LoopItems {
  static int slots(const fibers::Box& /*box*/) { return fibers::resident_iterations; }
  static int counted_slot_step(const fibers::Box& /*box*/) { return 1; }

  template <class Visit>
  static void with_item(const fibers::Box& box, const fibers::Place& place, const Visit& visit) {
    visit(static_cast<Index>(box.index(place.team, Dimensions))...);
  }
};

template <class... Properties>
struct WorkItems<Kokkos::RangePolicy<Properties...>>
    : LoopItems<typename Kokkos::RangePolicy<Properties...>::member_type, 0> {
  template <class Functor>
  static fibers::Box layout(const Kokkos::RangePolicy<Properties...>& policy, const Functor& /*functor*/) {
    const auto lower = static_cast<std::int64_t>(policy.begin());
    return {1, {lower}, {static_cast<std::int64_t>(policy.end()) - lower}};
  }
};

template <class Index, int... Dimensions>
LoopItems<Index, Dimensions...> loop_items_for(std::integer_sequence<int, Dimensions...>);

template <class... Properties>
struct WorkItems<Kokkos::MDRangePolicy<Properties...>>
    : decltype(loop_items_for<typename Kokkos::MDRangePolicy<Properties...>::index_type>(
          std::make_integer_sequence<int, static_cast<int>(Kokkos::MDRangePolicy<Properties...>::rank)>())) {
  template <class Functor>
  static fibers::Box layout(const Kokkos::MDRangePolicy<Properties...>& policy, const Functor& /*functor*/) {
    fibers::Box box{static_cast<int>(Kokkos::MDRangePolicy<Properties...>::rank), {}, {}};
    for (int dimension = 0; dimension < box.rank; ++dimension) {
      box.lower[dimension] = policy.m_lower[dimension];
      box.extent[dimension] = policy.m_upper[dimension] - policy.m_lower[dimension];
    }
    return box;
  }
};

template <class Tag, class Functor, class... Arguments>
void call_with_tag(const Functor& functor, Arguments&&... arguments) {
  if constexpr (std::is_void_v<Tag>) {
    functor(std::forward<Arguments>(arguments)...);
  } else {
    functor(Tag{}, std::forward<Arguments>(arguments)...);
  }
}

/// Calls visit(place, item...) for each work item of `functor`.
template <class Policy, class Functor, class Visit>
void run_work_items(const Policy& policy, const Functor& functor, fibers::Bytes accumulators, const Visit& visit) {
  const auto layout = WorkItems<Policy>::layout(policy, functor);
  const auto at_place = [layout, visit](const fibers::Place& place) {
    WorkItems<Policy>::with_item(layout, place, [&](auto&&... item) { visit(place, item...); });
  };
  const auto body = [](const void* function, const fibers::Place& place) {
    (*static_cast<decltype(&at_place)>(function))(place);
  };
  const std::uint64_t seed = FiberSpace<typename Policy::execution_space>::machine(policy.space()).seed;
  fibers::run(layout, seed, {body, &at_place, {&functor, sizeof functor}, accumulators});
}

}  // namespace tessel::detail::reference
