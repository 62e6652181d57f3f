// Kokkos's nested loops, reductions, scans and `single` for a FiberMember.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/reference/joiner.hpp>
#include <tessel/detail/reference/member.hpp>
#include <type_traits>

namespace tessel::detail::reference {

/// Who shares a nested loop: the threads of a team, the lanes of a thread, or all lanes of a team.
enum class Sharers { threads, lanes, all };

struct Sharing {
  FiberMember member;  // a copy, since the range may outlive the one that it was made from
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
  TESSEL_FUNCTION FiberMember::Sums<T> scan(const Join& joiner, const T& value) const {
    return FiberMember::scan(group(), step(), line, joiner, value);
  }

  template <class Join, class T>
  TESSEL_FUNCTION T reduce(const Join& joiner, const T& value) const {
    return member.reduce(group(), step(), line, joiner, value);
  }

  /// As on a GPU, lanes meet after a vector loop, but threads do not after a team loop.
  TESSEL_FUNCTION void finish() const {
    if (sharers == Sharers::lanes) {
      member.sync_lanes(line);
    }
  }
};

/// Lives while a fiber does its own part of what lanes share.
class OwnPart {
 public:
  TESSEL_FUNCTION explicit OwnPart(const Sharing& among)
      : lanes_part_(among.sharers != Sharers::threads && among.member.lanes() > 1) {
    count(1);
  }
  OwnPart(const OwnPart&) = delete;
  OwnPart& operator=(const OwnPart&) = delete;
  TESSEL_FUNCTION ~OwnPart() { count(-1); }

 private:
  TESSEL_FUNCTION void count([[maybe_unused]] int change) const {
    if (lanes_part_) {
      TESSEL_HOST_ONLY(fibers::count_vector_loops(change));
    }
  }

  bool lanes_part_;
};

template <class Index>
struct NestedRange {
  Sharing among;
  Index begin;
  Index end;

  TESSEL_MAY_CALL_HOST
  template <class Body, class... Arguments>
  TESSEL_FUNCTION void run_own_part(const Body& body, Arguments&... arguments) const {
    const OwnPart part(among);
    for (Index i = begin + among.rank(); i < end; i += among.size()) {
      body(i, arguments...);
    }
  }

  template <class Body, class Source, class T>
  TESSEL_FUNCTION T reduce(const Body& body, const Joiner<Source, T>& joiner) const {
    T value{};
    joiner.init(&value);
    run_own_part(body, value);
    value = among.reduce(joiner, value);
    joiner.final(&value);
    return value;
  }

  /// Takes as many indices at a time as there are sharers. Returns the total.
  TESSEL_MAY_CALL_HOST
  template <class Body, class Source, class T>
  TESSEL_FUNCTION T scan(const Body& body, const Joiner<Source, T>& joiner) const {
    const OwnPart part(among);
    T carry{};
    joiner.init(&carry);
    for (Index first = begin; first < end; first += among.size()) {
      const Index i = first + among.rank();
      T value{};
      joiner.init(&value);
      if (i < end) {
        body(i, value, false);
      }
      const FiberMember::Sums<T> sums = among.scan(joiner, value);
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
TESSEL_FUNCTION auto nested_range(const Sharing& among, Begin begin, End end) {
  using Index = std::common_type_t<Begin, End>;
  return NestedRange<Index>{among, static_cast<Index>(begin), static_cast<Index>(end)};
}

/// Calls use(joiner, target) for one result of a nested reduction or scan: a reducer, a View of rank 0, or a value. The
/// last two are joined as `source` says, and by default summed.
TESSEL_MAY_CALL_HOST
template <class Source, class Result, class Use>
TESSEL_FUNCTION void with_joiner(const Source& source, Result& result, const Use& use) {
  using Plain = std::remove_const_t<Result>;
  if constexpr (Kokkos::is_reducer<Plain>::value) {
    use(Joiner<Plain, typename Plain::value_type>{result}, result.reference());
  } else if constexpr (Kokkos::is_view<Plain>::value) {
    use(Joiner<Source, typename Plain::value_type>{source}, result());
  } else {
    use(Joiner<Source, Plain>{source}, result);
  }
}

TESSEL_MAY_CALL_HOST
template <class Index, class Body>
TESSEL_FUNCTION void reduce_each(const NestedRange<Index>& range, const Body& body) {
  range.run_own_part(body);
}

/// Runs the loop once, with a value for each result, and then joins them one by one.
TESSEL_MAY_CALL_HOST
template <class Index, class Body, class First, class... Rest>
TESSEL_FUNCTION void reduce_each(const NestedRange<Index>& range, const Body& body, First& first, Rest&... rest) {
  with_joiner(NoOperations{}, first, [&](const auto& joiner, auto& target) {
    typename std::decay_t<decltype(joiner)>::value_type value{};
    joiner.init(&value);
    const auto with_value = [&](Index i, auto&... others) { body(i, value, others...); };
    reduce_each(range, with_value, rest...);
    target = range.among.reduce(joiner, value);
  });
}

/// Stands between a count and the caller's line, so that (begin, end) cannot be taken for the two.
struct CountOnly {};

}  // namespace tessel::detail::reference

// NOLINTBEGIN(readability-identifier-naming): these overload Kokkos's names
namespace Kokkos {

#define TESSEL_DEFINE_RANGE(Name, sharers)                                                                             \
  template <class Begin, class End>                                                                                    \
  TESSEL_FUNCTION auto Name(const tessel::detail::reference::FiberMember& member, Begin begin, End end,                \
                            TESSEL_CALLERS_LINE) {                                                                     \
    return tessel::detail::reference::nested_range({member, tessel::detail::reference::Sharers::sharers, line}, begin, \
                                                   end);                                                               \
  }                                                                                                                    \
  template <class Count>                                                                                               \
  TESSEL_FUNCTION auto Name(const tessel::detail::reference::FiberMember& member, Count count,                         \
                            tessel::detail::reference::CountOnly /*unused*/ = {}, TESSEL_CALLERS_LINE) {               \
    return tessel::detail::reference::nested_range({member, tessel::detail::reference::Sharers::sharers, line},        \
                                                   Count{0}, count);                                                   \
  }
TESSEL_DEFINE_RANGE(TeamThreadRange, threads)
TESSEL_DEFINE_RANGE(ThreadVectorRange, lanes)
TESSEL_DEFINE_RANGE(TeamVectorRange, all)
#undef TESSEL_DEFINE_RANGE

TESSEL_FUNCTION tessel::detail::reference::Sharing PerTeam(const tessel::detail::reference::FiberMember& member,
                                                           TESSEL_CALLERS_LINE) {
  return {member, tessel::detail::reference::Sharers::all, line};
}

TESSEL_FUNCTION tessel::detail::reference::Sharing PerThread(const tessel::detail::reference::FiberMember& member,
                                                             TESSEL_CALLERS_LINE) {
  return {member, tessel::detail::reference::Sharers::lanes, line};
}

template <class Index, class Body>
TESSEL_FUNCTION void parallel_for(const tessel::detail::reference::NestedRange<Index>& range, const Body& body) {
  range.run_own_part(body);
  range.among.finish();
}

/// `result` is a reducer, or a value for the body's own join, which by default is a sum.
template <class Index, class Body, class Result>
TESSEL_FUNCTION void parallel_reduce(const tessel::detail::reference::NestedRange<Index>& range, const Body& body,
                                     Result&& result) {
  tessel::detail::reference::with_joiner(
      body, result, [&](const auto& joiner, auto& target) { target = range.reduce(body, joiner); });
}

template <class Index, class Body, class First, class Second, class... Rest>
TESSEL_FUNCTION void parallel_reduce(const tessel::detail::reference::NestedRange<Index>& range, const Body& body,
                                     First&& first, Second&& second, Rest&&... rest) {
  tessel::detail::reference::reduce_each(range, body, first, second, rest...);
}

/// `total` is a reducer, or a value that takes the sum.
template <class Index, class Body, class Total>
TESSEL_FUNCTION void parallel_scan(const tessel::detail::reference::NestedRange<Index>& range, const Body& body,
                                   Total&& total) {
  tessel::detail::reference::with_joiner(body, total,
                                         [&](const auto& joiner, auto& target) { target = range.scan(body, joiner); });
}

template <class Index, class Body>
TESSEL_FUNCTION void parallel_scan(const tessel::detail::reference::NestedRange<Index>& range, const Body& body) {
  range.scan(body, tessel::detail::reference::Joiner<Body, tessel::detail::reference::ScanValue<void, Body>>{body});
}

TESSEL_MAY_CALL_HOST
template <class Body>
TESSEL_FUNCTION void single(const tessel::detail::reference::Sharing& among, const Body& body) {
  if (among.fiber() == 0) {
    const tessel::detail::reference::OwnPart part(among);
    body();
  }
  among.finish();
}

TESSEL_MAY_CALL_HOST
template <class Body, class T>
TESSEL_FUNCTION void single(const tessel::detail::reference::Sharing& among, const Body& body, T& value) {
  if (among.fiber() == 0) {
    const tessel::detail::reference::OwnPart part(among);
    body(value);
  }
  value = tessel::detail::reference::FiberMember::broadcast(among.group(), among.line, value, 0);
}

}  // namespace Kokkos
// NOLINTEND(readability-identifier-naming)
