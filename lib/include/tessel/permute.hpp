// What follows a sort: moving the rows of many Views by its permutation, and finding where each key starts.
//
// Indices, keys and offsets are rank-1 Views of any integer type. A row is all the elements with one first index.
#pragma once

#include <tessel/bundle.hpp>
#include <tessel/context.hpp>
#include <tessel/detail/permute/calls.hpp>

namespace tessel {

/// Sets v(i, ...) to the old v(permutation(i), ...) in a View, or in each View of a Bundle. Later rows are left alone.
///
/// Throws std::invalid_argument if a View has fewer rows than the permutation, or overlaps it or another View. An index
/// that is not a row of every View is bad data, and nothing is moved.
template <class On, class Permutation, class Rows>
void permute(On&& on, const Permutation& permutation, const Rows& rows) {
  const detail::ProfilingRegion region("tessel::permute");
  detail::permute::in_place(on, permutation, rows);
}

/// Sets destination(i, ...) to source(indices(i), ...), for two Views or for each pair in two Bundles. Indices may
/// repeat, and later rows of the destination are left alone.
///
/// Throws std::invalid_argument if a pair's rows differ in type or shape, or if a destination is too short or overlaps
/// another View. An index that is not a row of every source is bad data, and nothing is written.
template <class On, class Indices, class Source, class Destination>
void gather(On&& on, const Indices& indices, const Source& source, const Destination& destination) {
  const detail::ProfilingRegion region("tessel::gather");
  detail::permute::gather_views(on, indices, source, destination);
}

/// Sets offsets(k) to the number of keys below k, for every k that `offsets` has. With one offset more than there are
/// cells, the keys of cell k are then [offsets(k), offsets(k + 1)).
///
/// Throws std::invalid_argument if the two overlap, or an offset could not hold the number of keys. Keys that are not
/// in ascending order are bad data, and nothing is written.
template <class On, class Keys, class Offsets>
void bin_offsets(On&& on, const Keys& sorted_keys, const Offsets& offsets) {
  const detail::ProfilingRegion region("tessel::bin_offsets");
  detail::permute::find_bin_offsets(on, sorted_keys, offsets);
}

}  // namespace tessel
