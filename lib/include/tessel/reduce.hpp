// Reductions of segments, and sums and scans within a team. All join their terms in one tree, which depends on a term's
// place in its segment alone: neighbours in pairs, then the pairs in pairs, and so on.
//
// `values` is a View of n, or of n x k, and `results` has a row for each segment. Sums are taken in the type of
// `results`: integers for integers or bool, and for real or complex numbers their own type or a wider one. A sum of
// integers that overflows is bad data. With an `op`, which must be associative, elements are of any type of up to 64
// bytes that is copied as bytes, and `identity` is joined once, before a segment's total.
#pragma once

#include <cstdint>
#include <tessel/context.hpp>
#include <tessel/detail/reduce/in_kernel.hpp>
#include <tessel/detail/reduce/segment_calls.hpp>

namespace tessel {

/// Sets results(s) to the sum of the rows [offsets(s), offsets(s + 1)) of `values`. Offsets are of any integer type.
///
/// Throws std::invalid_argument if `results` has other extents, or overlaps an input. A segment that ends before it
/// starts, or passes the ends of `values`, is bad data, and its result is left alone.
template <class On, class Offsets, class Values, class Results>
void segmented_reduce(On&& on, const Offsets& offsets, const Values& values, const Results& results) {
  const detail::ProfilingRegion region("tessel::segmented_reduce");
  detail::reduce::reduce_segments(on, offsets, values, results, {}, detail::Plus());
}

template <class On, class Offsets, class Values, class Results, class Op>
void segmented_reduce(On&& on, const Offsets& offsets, const Values& values, const Results& results,
                      const detail::ElementOf<Results>& identity, const Op& op) {
  const detail::ProfilingRegion region("tessel::segmented_reduce");
  detail::reduce::reduce_segments(on, offsets, values, results, identity, op);
}

/// For each run of equal keys, writes its first key to `unique_keys` and its sum to `results`. `count`, a rank-0 View
/// of integers, gets how many there are. Keys are compared by ==, but all NaNs are equal.
///
/// Throws std::invalid_argument if the inputs, or the outputs, differ in length, or an output overlaps another View.
/// Outputs that are too short are bad data: they get the first runs, and the count is their length.
template <class On, class Keys, class Values, class UniqueKeys, class Results, class Count>
void reduce_by_key(On&& on, const Keys& keys, const Values& values, const UniqueKeys& unique_keys,
                   const Results& results, const Count& count) {
  const detail::ProfilingRegion region("tessel::reduce_by_key");
  detail::reduce::reduce_runs(on, keys, values, unique_keys, results, count, {}, detail::Plus());
}

template <class On, class Keys, class Values, class UniqueKeys, class Results, class Count, class Op>
void reduce_by_key(On&& on, const Keys& keys, const Values& values, const UniqueKeys& unique_keys,
                   const Results& results, const Count& count, const detail::ElementOf<Results>& identity,
                   const Op& op) {
  const detail::ProfilingRegion region("tessel::reduce_by_key");
  detail::reduce::reduce_runs(on, keys, values, unique_keys, results, count, identity, op);
}

/// These wait, and return the count.
template <class On, class Keys, class Values, class UniqueKeys, class Results>
[[nodiscard]] std::int64_t reduce_by_key(On&& on, const Keys& keys, const Values& values, const UniqueKeys& unique_keys,
                                         const Results& results) {
  const detail::ProfilingRegion region("tessel::reduce_by_key");
  return detail::reduce::reduce_runs(on, keys, values, unique_keys, results, detail::Returned{}, {}, detail::Plus());
}

template <class On, class Keys, class Values, class UniqueKeys, class Results, class Op>
[[nodiscard]] std::int64_t reduce_by_key(On&& on, const Keys& keys, const Values& values, const UniqueKeys& unique_keys,
                                         const Results& results, const detail::ElementOf<Results>& identity,
                                         const Op& op) {
  const detail::ProfilingRegion region("tessel::reduce_by_key");
  return detail::reduce::reduce_runs(on, keys, values, unique_keys, results, detail::Returned{}, identity, op);
}

/// For a team of your own kernel. Every thread and vector lane calls these together, outside any nested range. As in a
/// TeamVectorRange, one of them calls term(i) for each i in [0, n). Integers wrap. Each ends with a barrier.
namespace team {

/// Gives every thread the sum of the terms, with segmented_reduce's bits.
template <class Member, class Term>
TESSEL_FUNCTION detail::reduce::TermOf<Term> sum(const Member& member, std::int64_t n, const Term& term) {
  return detail::reduce::team_sum(member, n, term);
}

/// Sets out(i) to that sum of the terms 0 to i, and gives every thread the total. `out` is a rank-1 View of at least n
/// elements, in any memory, and term(i) may read out(i).
template <class Member, class Term, class Out>
TESSEL_FUNCTION detail::ElementOf<Out> inclusive_scan(const Member& member, std::int64_t n, const Term& term,
                                                      const Out& out) {
  return detail::reduce::team_scan(member, n, term, out);
}

}  // namespace team
}  // namespace tessel
