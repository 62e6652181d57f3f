// Stable selection: the rows for which predicate(i) holds, in their order.
//
// The predicate takes a row's index, is called once for each in any order, and sees the rows as they were. `count` is a
// rank-0 View of integers; without it, a call waits and returns the count. An output that is too short is bad data: it
// gets the first rows, and the count is its length. Rows of an output past the count are left alone.
#pragma once

#include <cstdint>
#include <tessel/bundle.hpp>
#include <tessel/context.hpp>
#include <tessel/detail/scan/compact_calls.hpp>

namespace tessel {

/// Writes each i in [0, n) for which predicate(i) holds to `indices`, a rank-1 View of integers, in ascending order.
/// Throws std::invalid_argument if n is negative, or an index or the count would not fit its type.
template <class On, class Predicate, class Indices, class Count>
void find_all(On&& on, std::int64_t n, const Predicate& predicate, const Indices& indices, const Count& count) {
  const detail::ProfilingRegion region("tessel::find_all");
  detail::scan::find_indices(on, n, predicate, indices, count);
}

template <class On, class Predicate, class Indices>
[[nodiscard]] std::int64_t find_all(On&& on, std::int64_t n, const Predicate& predicate, const Indices& indices) {
  const detail::ProfilingRegion region("tessel::find_all");
  return detail::scan::find_indices(on, n, predicate, indices, detail::Returned{});
}

/// Copies those rows of `source`, a View or a Bundle, to the front of `destination`, which the predicate must not read.
/// Throws std::invalid_argument if the sources differ in their number of rows, or as gather does.
template <class On, class Predicate, class Source, class Destination, class Count>
void copy_if(On&& on, const Predicate& predicate, const Source& source, const Destination& destination,
             const Count& count) {
  const detail::ProfilingRegion region("tessel::copy_if");
  detail::scan::copy_rows(on, predicate, source, destination, count);
}

template <class On, class Predicate, class Source, class Destination>
[[nodiscard]] std::int64_t copy_if(On&& on, const Predicate& predicate, const Source& source,
                                   const Destination& destination) {
  const detail::ProfilingRegion region("tessel::copy_if");
  return detail::scan::copy_rows(on, predicate, source, destination, detail::Returned{});
}

/// Moves the other rows of a View or a Bundle to its front. `count` is how many remain.
/// Throws std::invalid_argument if the Views differ in their number of rows, or overlap.
template <class On, class Predicate, class Rows, class Count>
void remove_if(On&& on, const Predicate& predicate, const Rows& rows, const Count& count) {
  const detail::ProfilingRegion region("tessel::remove_if");
  detail::scan::remove_rows(on, predicate, rows, count);
}

template <class On, class Predicate, class Rows>
[[nodiscard]] std::int64_t remove_if(On&& on, const Predicate& predicate, const Rows& rows) {
  const detail::ProfilingRegion region("tessel::remove_if");
  return detail::scan::remove_rows(on, predicate, rows, detail::Returned{});
}

}  // namespace tessel
