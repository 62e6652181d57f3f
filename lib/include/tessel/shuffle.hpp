// Random orders. One depends on the options and the length alone, so it is the same on every space.
#pragma once

#include <cstdint>
#include <tessel/context.hpp>
#include <tessel/detail/random/shuffle_calls.hpp>
#include <tessel/permute.hpp>

namespace tessel {

struct ShuffleOptions {
  std::uint64_t seed = 0;
  /// Give each shuffle its own number, to get a fresh order from one seed.
  std::uint32_t step = 0;
};

/// Fills a rank-1 View of n integers with 0 to n - 1 in a random order. It needs no workspace and never waits. Throws
/// std::invalid_argument if n - 1 would not fit the View's type.
template <class On, class Permutation>
void random_permutation(On&& on, const Permutation& permutation, const ShuffleOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::random_permutation");
  detail::random::fill_permutation(on, permutation, options);
}

/// Puts the rows of a View, or of all Views of a Bundle alike, in a random order: the one that `permute` would give
/// them from random_permutation.
///
/// Throws std::invalid_argument if a View is const, or if two differ in their number of rows or overlap.
template <class On, class Rows>
void shuffle(On&& on, const Rows& rows, const ShuffleOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::shuffle");
  detail::random::shuffle_rows(on, rows, options);
}

}  // namespace tessel
