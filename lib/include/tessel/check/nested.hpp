// Kokkos's nested loops, reductions and `single` for a ReferenceMember.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/check/member.hpp>
#include <type_traits>

namespace tessel::detail {

/// The threads of a team, or the lanes of a thread.
struct ReferenceGroup {
  const ReferenceMember& member;
  fibers::Group group;

  TESSEL_FUNCTION bool is_team() const { return group == fibers::Group::team; }
  TESSEL_FUNCTION int rank() const { return is_team() ? member.team_rank() : member.lane(); }
  TESSEL_FUNCTION int size() const { return is_team() ? member.team_size() : member.lanes(); }
  TESSEL_FUNCTION bool is_leader() const { return rank() == 0 && member.lane() == 0; }

  /// As on a GPU, lanes meet after a vector loop, but threads do not after a team loop.
  TESSEL_FUNCTION void finish() const {
    if (!is_team()) {
      member.sync_lanes();
    }
  }
};

template <class Index>
struct ReferenceRange {
  ReferenceGroup among;
  Index begin;
  Index end;

  TESSEL_MAY_CALL_HOST
  template <class Body, class... Arguments>
  TESSEL_FUNCTION void run_own_part(const Body& body, Arguments&... arguments) const {
    for (Index i = begin + among.rank(); i < end; i += among.size()) {
      body(i, arguments...);
    }
  }
};

template <class Begin, class End>
TESSEL_FUNCTION auto reference_range(const ReferenceMember& member, fibers::Group group, Begin begin, End end) {
  using Index = std::common_type_t<Begin, End>;
  return ReferenceRange<Index>{{member, group}, static_cast<Index>(begin), static_cast<Index>(end)};
}

}  // namespace tessel::detail

// NOLINTBEGIN(readability-identifier-naming): these overload Kokkos's names
namespace Kokkos {

template <class Begin, class End>
TESSEL_FUNCTION auto TeamThreadRange(const tessel::detail::ReferenceMember& member, Begin begin, End end) {
  return tessel::detail::reference_range(member, tessel::detail::fibers::Group::team, begin, end);
}

template <class Count>
TESSEL_FUNCTION auto TeamThreadRange(const tessel::detail::ReferenceMember& member, Count count) {
  return TeamThreadRange(member, Count{0}, count);
}

template <class Begin, class End>
TESSEL_FUNCTION auto ThreadVectorRange(const tessel::detail::ReferenceMember& member, Begin begin, End end) {
  return tessel::detail::reference_range(member, tessel::detail::fibers::Group::lanes, begin, end);
}

template <class Count>
TESSEL_FUNCTION auto ThreadVectorRange(const tessel::detail::ReferenceMember& member, Count count) {
  return ThreadVectorRange(member, Count{0}, count);
}

TESSEL_FUNCTION tessel::detail::ReferenceGroup PerTeam(const tessel::detail::ReferenceMember& member) {
  return {member, tessel::detail::fibers::Group::team};
}

TESSEL_FUNCTION tessel::detail::ReferenceGroup PerThread(const tessel::detail::ReferenceMember& member) {
  return {member, tessel::detail::fibers::Group::lanes};
}

template <class Index, class Body>
TESSEL_FUNCTION void parallel_for(const tessel::detail::ReferenceRange<Index>& range, const Body& body) {
  range.run_own_part(body);
  range.among.finish();
}

/// `result` is a reducer, or a value to sum into.
template <class Index, class Body, class Result>
TESSEL_FUNCTION void parallel_reduce(const tessel::detail::ReferenceRange<Index>& range, const Body& body,
                                     Result&& result) {
  using Plain = std::decay_t<Result>;
  if constexpr (is_reducer<Plain>::value) {
    typename Plain::value_type value;
    result.init(value);
    range.run_own_part(body, value);
    range.among.member.reduce(range.among.group, result, value);
    result.reference() = value;
  } else {
    parallel_reduce(range, body, Sum<Plain, HostSpace>(result));
  }
}

TESSEL_MAY_CALL_HOST
template <class Body>
TESSEL_FUNCTION void single(const tessel::detail::ReferenceGroup& among, const Body& body) {
  if (among.is_leader()) {
    body();
  }
  among.finish();
}

TESSEL_MAY_CALL_HOST
template <class Body, class T>
TESSEL_FUNCTION void single(const tessel::detail::ReferenceGroup& among, const Body& body, T& value) {
  if (among.is_leader()) {
    body(value);
  }
  tessel::detail::ReferenceMember::broadcast(among.group, value, 0);
}

}  // namespace Kokkos
// NOLINTEND(readability-identifier-naming)
