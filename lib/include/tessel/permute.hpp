// What follows a sort: moving the rows of many Views by its permutation, and finding where each key starts.
//
// Indices, keys and offsets are rank-1 Views of any integer type. A row is all the elements with one first index.
#pragma once

#include <tessel/bundle.hpp>
#include <tessel/context.hpp>
#include <tessel/detail/permute/bin_offsets.hpp>
#include <tessel/detail/permute/gather.hpp>
#include <tessel/detail/team/validate.hpp>

namespace tessel {
namespace detail {

template <class Rows>
inline constexpr bool is_bundle = std::is_same_v<Rows, Bundle>;

/// A View as a bundle of one. Bind the result to `const Bundle&`.
template <class Rows>
decltype(auto) bundle_of(const Rows& rows) {
  if constexpr (is_bundle<Rows>) {
    return rows;
  } else {
    return views(rows);
  }
}

/// Throws unless each View can take a row for each index, and shares no memory with another or with the indices.
template <class Indices>
void require_targets(const char* function, const BundledViews& targets, const char* name, const Indices& indices) {
  for (const BundledView& view : targets) {
    if (!view.writable) {
      throw_invalid(function, "the View \"", view.label, "\" is const");
    }
    if (view.array.extents[0] < length(indices)) {
      throw_invalid(function, "the View \"", view.label, "\" has ", view.array.extents[0], " rows but ", name, " has ",
                    length(indices));
    }
    if (view.memory.overlaps(footprint(indices))) {
      throw_invalid(function, name, " and the View \"", view.label, "\" overlap");
    }
    for (const BundledView& other : targets) {
      if (&other < &view && view.memory.overlaps(other.memory)) {
        throw_invalid(function, "the Views \"", other.label, "\" and \"", view.label, "\" overlap");
      }
    }
  }
}

inline void require_matching(const BundledViews& sources, const BundledViews& targets) {
  if (sources.size() != targets.size()) {
    throw_invalid("gather", "source has ", sources.size(), " Views but destination has ", targets.size());
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const RowArray& from = sources[i].array;
    const RowArray& to = targets[i].array;
    if (*sources[i].element != *targets[i].element || from.rank != to.rank ||
        !std::equal(from.extents + 1, from.extents + from.rank, to.extents + 1)) {
      throw_invalid("gather", "the rows of \"", sources[i].label, "\" and of \"", targets[i].label,
                    "\" differ in type or shape");
    }
    for (const BundledView& target : targets) {
      if (sources[i].memory.overlaps(target.memory)) {
        throw_invalid("gather", "the source \"", sources[i].label, "\" and the destination \"", target.label,
                      "\" overlap");
      }
    }
  }
}

template <class View>
inline constexpr bool holds_integers = is_input<View, 1>&& is_integer<ElementOf<View>>;

}  // namespace detail

/// Sets v(i, ...) to the old v(permutation(i), ...) in a View, or in each View of a Bundle. Later rows are left alone.
///
/// Throws std::invalid_argument if a View has fewer rows than the permutation, or overlaps it or another View. An index
/// that is not a row of every View is bad data, and nothing is moved.
template <class On, class Permutation, class Rows>
void permute(On&& on, const Permutation& permutation, const Rows& rows) {
  constexpr bool fit = detail::holds_integers<Permutation>;
  static_assert(fit, "tessel::permute: permutation must be a rank-1 View of integers");
  static_assert(detail::can_reach<detail::SpaceOf<On>, Permutation, Rows>,
                "tessel::permute: the execution space cannot access the Views");
  if constexpr (fit) {
    const Bundle& bundle = detail::bundle_of(rows);
    const detail::BundledViews& views = detail::BundleAccess::views(bundle);
    const detail::i64 fewest_rows = detail::require_reachable<detail::SpaceOf<On>>("permute", views);
    const detail::i64 n = detail::length(permutation);
    detail::require_targets("permute", views, "permutation", permutation);
    if (n == 0 || views.empty()) {
      return;
    }
    auto&& workspace = detail::workspace_of(on);
    for (const detail::BundledView& view : views) {
      workspace.acquire(detail::permute_bytes(view.array, n, INT64_MAX));
    }
    const detail::AnyIntegers indices = detail::any_integers(permutation);
    const int* const error_flag = detail::validate_integers(workspace, indices, n, {0, fewest_rows - 1, false},
                                                            detail::DataFault::bad_permutation);
    for (const detail::BundledView& view : views) {
      detail::permute_rows(workspace, view.array, n, indices, error_flag, INT64_MAX);
    }
    detail::report_faults_unless_context<On>(workspace);
  }
}

/// Sets destination(i, ...) to source(indices(i), ...), for two Views or for each pair in two Bundles. Indices may
/// repeat, and later rows of the destination are left alone.
///
/// Throws std::invalid_argument if a pair's rows differ in type or shape, or if a destination is too short or overlaps
/// another View. An index that is not a row of every source is bad data, and nothing is written.
template <class On, class Indices, class Source, class Destination>
void gather(On&& on, const Indices& indices, const Source& source, const Destination& destination) {
  constexpr bool fit = detail::holds_integers<Indices>;
  static_assert(fit, "tessel::gather: indices must be a rank-1 View of integers");
  static_assert(detail::can_reach<detail::SpaceOf<On>, Indices, Source, Destination>,
                "tessel::gather: the execution space cannot access the Views");
  if constexpr (fit) {
    const Bundle& source_bundle = detail::bundle_of(source);
    const Bundle& target_bundle = detail::bundle_of(destination);
    const detail::BundledViews& sources = detail::BundleAccess::views(source_bundle);
    const detail::BundledViews& targets = detail::BundleAccess::views(target_bundle);
    const detail::i64 fewest_rows = detail::require_reachable<detail::SpaceOf<On>>("gather", sources);
    const detail::i64 n = detail::length(indices);
    detail::require_reachable<detail::SpaceOf<On>>("gather", targets);
    detail::require_matching(sources, targets);
    detail::require_targets("gather", targets, "indices", indices);
    if (n == 0 || sources.empty()) {
      return;
    }
    auto&& workspace = detail::workspace_of(on);
    const detail::AnyIntegers rows = detail::any_integers(indices);
    const int* const error_flag =
        detail::validate_integers(workspace, rows, n, {0, fewest_rows - 1, false}, detail::DataFault::bad_indices);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      detail::gather_rows(workspace, sources[i].array, targets[i].array, n, rows, error_flag);
    }
    detail::report_faults_unless_context<On>(workspace);
  }
}

/// Sets offsets(k) to the number of keys below k, for every k that `offsets` has. With one offset more than there are
/// cells, the keys of cell k are then [offsets(k), offsets(k + 1)).
///
/// Throws std::invalid_argument if the two overlap, or an offset could not hold the number of keys. Keys that are not
/// in ascending order are bad data, and nothing is written.
template <class On, class Keys, class Offsets>
void bin_offsets(On&& on, const Keys& sorted_keys, const Offsets& offsets) {
  constexpr bool keys_fit = detail::holds_integers<Keys>;
  constexpr bool offsets_fit = detail::holds_integers<Offsets> && detail::is_output<Offsets, 1>;
  static_assert(keys_fit, "tessel::bin_offsets: sorted_keys must be a rank-1 View of integers");
  static_assert(offsets_fit, "tessel::bin_offsets: offsets must be a writable rank-1 View of integers");
  static_assert(detail::can_reach<detail::SpaceOf<On>, Keys, Offsets>,
                "tessel::bin_offsets: the execution space cannot access sorted_keys or offsets");
  if constexpr (keys_fit && offsets_fit) {
    const detail::i64 n = detail::length(sorted_keys);
    constexpr auto largest = static_cast<detail::u64>(std::numeric_limits<detail::ElementOf<Offsets>>::max());
    if (static_cast<detail::u64>(n) > largest) {
      detail::throw_invalid("bin_offsets", "sorted_keys has ", n, " elements but the type of offsets counts up to ",
                            largest);
    }
    detail::require_disjoint("bin_offsets", "sorted_keys", sorted_keys, "offsets", offsets);
    auto&& workspace = detail::workspace_of(on);
    const detail::AnyIntegers keys = detail::any_integers(sorted_keys);
    const int* const error_flag =
        detail::validate_integers(workspace, keys, n, {INT64_MIN, INT64_MAX, true}, detail::DataFault::unsorted_keys);
    detail::for_each_index(workspace, "tessel::sort::bin_offsets", detail::length(offsets),
                           detail::FindBinOffset{keys, n, detail::any_integers(offsets), error_flag});
    detail::report_faults_unless_context<On>(workspace);
  }
}

}  // namespace tessel
