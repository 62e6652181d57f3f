// Kokkos's nested loops, reductions, scans and `single` for a ReferenceMember.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/reference/joiner.hpp>
#include <tessel/detail/reference/member.hpp>
#include <type_traits>

namespace tessel::detail::reference {

/// Who shares a nested loop: the threads of a team, the lanes of a thread, or all lanes of a team.
enum class Sharers { threads, lanes, all };

struct ReferenceGroup {
  const ReferenceMember& member;
  Sharers sharers;
  int line;

  TESSEL_FUNCTION fibers::Group group() const {
    return sharers == Sharers::lanes ? fibers::Group::lanes : fibers::Group::team;
  }
  /// How many fibers act as one sharer.
  TESSEL_FUNCTION int step() const { return sharers == Sharers::threads ? member.lanes() : 1; }
  TESSEL_FUNCTION int fiber() const {
    return sharers == Sharers::lanes ? member.lane() : member.team_rank() * member.lanes() + member.lane();
  }
  TESSEL_FUNCTION int rank() const { return fiber() / step(); }
  TESSEL_FUNCTION int size() const {
    return (sharers == Sharers::lanes ? 1 : member.team_size()) * member.lanes() / step();
  }

  template <class Join, class T>
  TESSEL_FUNCTION ReferenceMember::Sums<T> scan(const Join& joiner, const T& value) const {
    return ReferenceMember::scan(group(), step(), line, joiner, value);
  }

  /// As on a GPU, lanes meet after a vector loop, but threads do not after a team loop.
  TESSEL_FUNCTION void finish() const {
    if (sharers == Sharers::lanes) {
      member.sync_lanes(line);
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

  template <class Body, class Source, class T>
  TESSEL_FUNCTION T reduce(const Body& body, const Joiner<Source, T>& joiner) const {
    T value{};
    joiner.init(&value);
    run_own_part(body, value);
    value = among.scan(joiner, value).all;
    joiner.final(&value);
    return value;
  }

  /// Takes as many indices at a time as there are sharers. Returns the total.
  TESSEL_MAY_CALL_HOST
  template <class Body, class Source, class T>
  TESSEL_FUNCTION T scan(const Body& body, const Joiner<Source, T>& joiner) const {
    T carry{};
    joiner.init(&carry);
    for (Index first = begin; first < end; first += among.size()) {
      const Index i = first + among.rank();
      T value{};
      joiner.init(&value);
      if (i < end) {
        body(i, value, false);
      }
      const ReferenceMember::Sums<T> sums = among.scan(joiner, value);
      if (i < end) {
        value = carry;
        joiner.join(&value, &sums.before);
        body(i, value, true);
      }
      joiner.join(&carry, &sums.all);
    }
    among.finish();
    return carry;
  }
};

template <class Begin, class End>
TESSEL_FUNCTION auto reference_range(const ReferenceGroup& among, Begin begin, End end) {
  using Index = std::common_type_t<Begin, End>;
  return ReferenceRange<Index>{among, static_cast<Index>(begin), static_cast<Index>(end)};
}

/// Stands between a count and the caller's line, so that (begin, end) cannot be taken for the two.
struct CountOnly {};

}  // namespace tessel::detail::reference

// NOLINTBEGIN(readability-identifier-naming): these overload Kokkos's names
namespace Kokkos {

#define TESSEL_DEFINE_RANGE(Name, sharers)                                                                         \
  template <class Begin, class End>                                                                                \
  TESSEL_FUNCTION auto Name(const tessel::detail::reference::ReferenceMember& member, Begin begin, End end,        \
                            TESSEL_CALLERS_LINE) {                                                                 \
    return tessel::detail::reference::reference_range({member, tessel::detail::reference::Sharers::sharers, line}, \
                                                      begin, end);                                                 \
  }                                                                                                                \
  template <class Count>                                                                                           \
  TESSEL_FUNCTION auto Name(const tessel::detail::reference::ReferenceMember& member, Count count,                 \
                            tessel::detail::reference::CountOnly /*unused*/ = {}, TESSEL_CALLERS_LINE) {           \
    return tessel::detail::reference::reference_range({member, tessel::detail::reference::Sharers::sharers, line}, \
                                                      Count{0}, count);                                            \
  }
TESSEL_DEFINE_RANGE(TeamThreadRange, threads)
TESSEL_DEFINE_RANGE(ThreadVectorRange, lanes)
TESSEL_DEFINE_RANGE(TeamVectorRange, all)
#undef TESSEL_DEFINE_RANGE

TESSEL_FUNCTION tessel::detail::reference::ReferenceGroup PerTeam(
    const tessel::detail::reference::ReferenceMember& member, TESSEL_CALLERS_LINE) {
  return {member, tessel::detail::reference::Sharers::all, line};
}

TESSEL_FUNCTION tessel::detail::reference::ReferenceGroup PerThread(
    const tessel::detail::reference::ReferenceMember& member, TESSEL_CALLERS_LINE) {
  return {member, tessel::detail::reference::Sharers::lanes, line};
}

template <class Index, class Body>
TESSEL_FUNCTION void parallel_for(const tessel::detail::reference::ReferenceRange<Index>& range, const Body& body) {
  range.run_own_part(body);
  range.among.finish();
}

/// `result` is a reducer, or a value for the body's own join, which by default is a sum.
template <class Index, class Body, class Result>
TESSEL_FUNCTION void parallel_reduce(const tessel::detail::reference::ReferenceRange<Index>& range, const Body& body,
                                     Result&& result) {
  using Plain = std::decay_t<Result>;
  if constexpr (is_reducer<Plain>::value) {
    result.reference() =
        range.reduce(body, tessel::detail::reference::Joiner<Plain, typename Plain::value_type>{result});
  } else {
    result = range.reduce(body, tessel::detail::reference::Joiner<Body, Plain>{body});
  }
}

/// `total` is a reducer, or a value that takes the sum.
template <class Index, class Body, class Total>
TESSEL_FUNCTION void parallel_scan(const tessel::detail::reference::ReferenceRange<Index>& range, const Body& body,
                                   Total&& total) {
  using Plain = std::decay_t<Total>;
  if constexpr (is_reducer<Plain>::value) {
    total.reference() = range.scan(body, tessel::detail::reference::Joiner<Plain, typename Plain::value_type>{total});
  } else {
    total = range.scan(body, tessel::detail::reference::Joiner<Body, Plain>{body});
  }
}

template <class Index, class Body>
TESSEL_FUNCTION void parallel_scan(const tessel::detail::reference::ReferenceRange<Index>& range, const Body& body) {
  range.scan(body, tessel::detail::reference::Joiner<Body, tessel::detail::reference::ScanValue<void, Body>>{body});
}

TESSEL_MAY_CALL_HOST
template <class Body>
TESSEL_FUNCTION void single(const tessel::detail::reference::ReferenceGroup& among, const Body& body) {
  if (among.fiber() == 0) {
    body();
  }
  among.finish();
}

TESSEL_MAY_CALL_HOST
template <class Body, class T>
TESSEL_FUNCTION void single(const tessel::detail::reference::ReferenceGroup& among, const Body& body, T& value) {
  if (among.fiber() == 0) {
    body(value);
  }
  value = tessel::detail::reference::ReferenceMember::broadcast(among.group(), among.line, value, 0);
}

}  // namespace Kokkos
// NOLINTEND(readability-identifier-naming)
