// Stable sorts: of numbers by their values, and of anything by a comparator; whole, or in segments.
//
// Numbers are 8- to 64-bit integers, enums, float or double. -0 ties with +0, NaNs of either sign go last in both
// orders, and every key keeps its bits. Keys have rank 1 and any stride. `on` is an execution space instance or a
// Context.
//
// With a comparator, keys are of any trivially copyable type, and compare(a, b) says whether a goes before b. If it is
// no strict weak order, the rows end in some order, and none is lost.
#pragma once

#include <tessel/bins.hpp>
#include <tessel/context.hpp>
#include <tessel/detail/sort/bin/calls.hpp>
#include <tessel/detail/sort/calls.hpp>
#include <tessel/permute.hpp>

namespace tessel {

enum class Order { ascending, descending };

struct SortOptions {
  /// Equal keys keep their order in both directions.
  Order order = Order::ascending;
};

/// Sorts `keys` in place.
template <class On, class Keys>
void sort(On&& on, const Keys& keys, const SortOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::sort");
  detail::sort::sort_whole(on, keys, detail::sort::Absent{}, detail::sort::Absent{},
                           options.order == Order::descending);
}

template <class On, class Keys, class Compare, class Comparator = detail::sort::AsComparator<Compare>>
void sort(On&& on, const Keys& keys, const Compare& compare, const SortOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::sort");
  detail::sort::sort_whole(on, keys, detail::sort::Absent{}, Comparator(compare), options.order == Order::descending);
}

/// Sorts `keys` in place, and moves each row of `values`, a View of any rank or a Bundle, with its key. `keys` may be
/// one of the Bundle's Views. Throws std::invalid_argument if they differ in length, or overlap otherwise.
template <class On, class Keys, class Values>
void sort_by_key(On&& on, const Keys& keys, const Values& values, const SortOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::sort_by_key");
  detail::sort::sort_whole(on, keys, values, detail::sort::Absent{}, options.order == Order::descending);
}

template <class On, class Keys, class Values, class Compare, class Comparator = detail::sort::AsComparator<Compare>>
void sort_by_key(On&& on, const Keys& keys, const Values& values, const Compare& compare,
                 const SortOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::sort_by_key");
  detail::sort::sort_whole(on, keys, values, Comparator(compare), options.order == Order::descending);
}

/// Sets permutation(i) to the index of the key that a sort would put at i. `keys` is not changed.
/// Throws std::invalid_argument if the two differ in length or overlap, or if an index would not fit.
template <class On, class Keys, class Permutation>
void argsort(On&& on, const Keys& keys, const Permutation& permutation, const SortOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::argsort");
  detail::sort::find_order(on, keys, permutation, detail::sort::Absent{}, options.order == Order::descending);
}

template <class On, class Keys, class Permutation, class Compare,
          class Comparator = detail::sort::AsComparator<Compare>>
void argsort(On&& on, const Keys& keys, const Permutation& permutation, const Compare& compare,
             const SortOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::argsort");
  detail::sort::find_order(on, keys, permutation, Comparator(compare), options.order == Order::descending);
}

/// Sorts each segment [offsets(s), offsets(s + 1)) of `keys` in place, and leaves other keys alone. Offsets are of any
/// integer type. If they descend or pass the ends of `keys`, that is bad data, and nothing is sorted.
template <class On, class Offsets, class Keys>
void segmented_sort(On&& on, const Offsets& offsets, const Keys& keys, const SortOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::segmented_sort");
  detail::sort::sort_segments("segmented_sort", on, offsets, keys, detail::sort::Absent{}, detail::sort::Absent{},
                              options.order == Order::descending);
}

template <class On, class Offsets, class Keys, class Compare, class Comparator = detail::sort::AsComparator<Compare>>
void segmented_sort(On&& on, const Offsets& offsets, const Keys& keys, const Compare& compare,
                    const SortOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::segmented_sort");
  detail::sort::sort_segments("segmented_sort", on, offsets, keys, detail::sort::Absent{}, Comparator(compare),
                              options.order == Order::descending);
}

/// segmented_sort, with values as in sort_by_key.
template <class On, class Offsets, class Keys, class Values>
void segmented_sort_by_key(On&& on, const Offsets& offsets, const Keys& keys, const Values& values,
                           const SortOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::segmented_sort_by_key");
  detail::sort::sort_segments("segmented_sort_by_key", on, offsets, keys, values, detail::sort::Absent{},
                              options.order == Order::descending);
}

template <class On, class Offsets, class Keys, class Values, class Compare,
          class Comparator = detail::sort::AsComparator<Compare>>
void segmented_sort_by_key(On&& on, const Offsets& offsets, const Keys& keys, const Values& values,
                           const Compare& compare, const SortOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::segmented_sort_by_key");
  detail::sort::sort_segments("segmented_sort_by_key", on, offsets, keys, values, Comparator(compare),
                              options.order == Order::descending);
}

/// Copies the rows of `source`, a View or a Bundle, to `destination` in the order of their `cell`, stably. `offsets`
/// has one element more than there are cells, and cell c gets the rows [offsets(c), offsets(c + 1)). Rows whose key is
/// no_bin follow the last offset. `cell` may be one of the Views. It is fastest when most rows are in order already.
///
/// Throws std::invalid_argument if a source has other than one row for each key, a destination has fewer, or as gather
/// does. Any other key that is not a cell is bad data, and nothing is written.
template <class On, class Keys, class Offsets, class Source, class Destination>
void bin_by_key(On&& on, const Keys& cell, const Offsets& offsets, const Source& source,
                const Destination& destination) {
  const detail::ProfilingRegion region("tessel::bin_by_key");
  detail::sort::bin_rows(on, cell, offsets, source, destination, false);
}

/// The same in place. `cell` moves only if it is one of the Views.
template <class On, class Keys, class Offsets, class Rows>
void bin_by_key(On&& on, const Keys& cell, const Offsets& offsets, const Rows& rows) {
  const detail::ProfilingRegion region("tessel::bin_by_key");
  detail::sort::bin_rows(on, cell, offsets, rows, rows, true);
}

}  // namespace tessel
