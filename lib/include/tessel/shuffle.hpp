// Random orders. One depends on the options and the length alone, so it is the same on every space.
#pragma once

#include <cstdint>
#include <tessel/context.hpp>
#include <tessel/detail/random/fill_steps.hpp>
#include <tessel/detail/random/tuning.hpp>
#include <tessel/detail/team/for_each.hpp>
#include <tessel/permute.hpp>

namespace tessel {

struct ShuffleOptions {
  std::uint64_t seed = 0;
  /// Give each shuffle its own number, to get a fresh order from one seed.
  std::uint32_t step = 0;
};

namespace detail {

template <class Exec>
void write_permutation(Workspace<Exec>& workspace, const AnyIntegers& indices, i64 n, const ShuffleOptions& options) {
  if (n > 0) {
    const PhiloxBlock key = philox_block(options.seed ^ key_purpose::shuffle, static_cast<u64>(n), options.step, 0);
    for_each_index<random_tuning::DrawLoop>(workspace, "tessel::random::permutation", n,
                                            FillPermutation{indices, KeyedPermutation(n, key)},
                                            random_tuning::cpu::least_draws_per_team);
  }
}

/// Throws unless the Views can be written, have equally many rows, and share no memory.
inline void require_shuffleable(const BundledViews& views) {
  for (const BundledView& view : views) {
    if (!view.writable) {
      throw_invalid("shuffle", "the View \"", view.label, "\" is const");
    }
    if (view.array.extents[0] != views[0].array.extents[0]) {
      throw_invalid("shuffle", "the View \"", view.label, "\" has ", view.array.extents[0], " rows but \"",
                    views[0].label, "\" has ", views[0].array.extents[0]);
    }
    for (const BundledView& other : views) {
      if (&other < &view && view.memory.overlaps(other.memory)) {
        throw_invalid("shuffle", "the Views \"", other.label, "\" and \"", view.label, "\" overlap");
      }
    }
  }
}

}  // namespace detail

/// Fills a rank-1 View of n integers with 0 to n - 1 in a random order. It needs no workspace and never waits. Throws
/// std::invalid_argument if n - 1 would not fit the View's type.
template <class On, class Permutation>
void random_permutation(On&& on, const Permutation& permutation, const ShuffleOptions& options = {}) {
  using Index = detail::ElementOf<Permutation>;
  constexpr bool fits = detail::is_output<Permutation, 1> && detail::is_integer<Index>;
  static_assert(fits, "tessel::random_permutation takes a writable rank-1 View of integers");
  static_assert(detail::can_reach<detail::SpaceOf<On>, Permutation>,
                "tessel::random_permutation: the execution space cannot access the View");
  if constexpr (fits) {
    const detail::i64 n = detail::length(permutation);
    detail::require_indexable<Index>("random_permutation", "permutation", "permutation", n);
    auto&& workspace = detail::workspace_of(on);
    detail::write_permutation(workspace, detail::any_integers(permutation), n, options);
  }
}

/// Puts the rows of a View, or of all Views of a Bundle alike, in a random order: the one that `permute` would give
/// them from random_permutation.
///
/// Throws std::invalid_argument if a View is const, or if two differ in their number of rows or overlap.
template <class On, class Rows>
void shuffle(On&& on, const Rows& rows, const ShuffleOptions& options = {}) {
  using Exec = detail::SpaceOf<On>;
  static_assert(detail::can_reach<Exec, Rows>, "tessel::shuffle: the execution space cannot access the View");
  const Bundle& bundle = detail::bundle_of(rows);
  const detail::BundledViews& views = detail::BundleAccess::views(bundle);
  const detail::i64 n = detail::require_reachable<Exec>("shuffle", views);
  detail::require_shuffleable(views);
  if (views.empty() || n < 2) {
    return;
  }
  auto&& workspace = detail::workspace_of(on);
  const int index_bytes = n <= INT32_MAX ? 4 : 8;
  const typename detail::Workspace<Exec>::Hold held(workspace, static_cast<std::size_t>(n) * index_bytes);
  for (const detail::BundledView& view : views) {
    workspace.acquire(detail::permute_bytes(view.array, n, INT64_MAX));
  }
  const detail::AnyIntegers indices{held.data(), 1, index_bytes};
  detail::write_permutation(workspace, indices, n, options);
  for (const detail::BundledView& view : views) {
    detail::permute_rows(workspace, view.array, n, indices, nullptr, INT64_MAX);
  }
}

}  // namespace tessel
