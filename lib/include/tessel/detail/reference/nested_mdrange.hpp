// Kokkos 4's nested loops and sums over several indices, for a FiberMember. The indices are flattened and shared out.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <tessel/detail/reference/nested.hpp>
#include <utility>

#if KOKKOS_VERSION >= 40000

namespace tessel::detail::reference {

template <class Range, class Body, class Dimensions = std::make_integer_sequence<int, Range::total_nest_level>>
struct FlatLoop;

template <class Range, class Body, int... Dimensions>
struct FlatLoop<Range, Body, std::integer_sequence<int, Dimensions...>> {
  const Range& range;
  const Body& body;

  TESSEL_FUNCTION NestedRange<std::int64_t> among(Sharers sharers) const {
    return {{range.team, sharers, __LINE__}, 0, (std::int64_t{1} * ... * max(range.boundaries[Dimensions], 0))};
  }

  TESSEL_MAY_CALL_HOST
  template <class... Values>
  TESSEL_FUNCTION void operator()(std::int64_t flat, Values&... values) const {
    constexpr int rank = sizeof...(Dimensions);
    int indices[rank] = {};
    for (int step = 0; step < rank; ++step) {
      const int dimension = Range::direction == Kokkos::Iterate::Right ? rank - 1 - step : step;
      indices[dimension] = static_cast<int>(flat % range.boundaries[dimension]);
      flat /= range.boundaries[dimension];
    }
    body(indices[Dimensions]..., values...);
  }
};

}  // namespace tessel::detail::reference

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
namespace Kokkos {

#define TESSEL_DEFINE_LOOPS(Range, sharers)                                                                   \
  template <class Rank, class Exec, class Body>                                                               \
  TESSEL_FUNCTION void parallel_for(const Range<Rank, tessel::detail::reference::TeamMember<Exec>>& range,    \
                                    const Body& body) {                                                       \
    const tessel::detail::reference::FlatLoop<std::decay_t<decltype(range)>, Body> loop{range, body};         \
    parallel_for(loop.among(tessel::detail::reference::Sharers::sharers), loop);                              \
  }                                                                                                           \
  template <class Rank, class Exec, class Body, class Total>                                                  \
  TESSEL_FUNCTION void parallel_reduce(const Range<Rank, tessel::detail::reference::TeamMember<Exec>>& range, \
                                       const Body& body, Total& total) {                                      \
    const tessel::detail::reference::FlatLoop<std::decay_t<decltype(range)>, Body> loop{range, body};         \
    parallel_reduce(loop.among(tessel::detail::reference::Sharers::sharers), loop, total);                    \
  }
TESSEL_DEFINE_LOOPS(TeamThreadMDRange, threads)
TESSEL_DEFINE_LOOPS(ThreadVectorMDRange, lanes)
TESSEL_DEFINE_LOOPS(TeamVectorMDRange, all)
#undef TESSEL_DEFINE_LOOPS

}  // namespace Kokkos
// NOLINTEND(bugprone-macro-parentheses)

#endif
