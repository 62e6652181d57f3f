// Stable sorts: of numbers by their values, and of anything by a comparator; whole, or in segments.
//
// Numbers are 8- to 64-bit integers, float or double. -0 ties with +0, NaNs of either sign go last in both orders, and
// every key keeps its bits. Views have rank 1 and any stride. `on` is an execution space instance or a Context.
//
// With a comparator, keys are of any trivially copyable type, and compare(a, b) says whether a goes before b. If it is
// no strict weak order, the rows end in some order, and none is lost.
#pragma once

#include <tessel/context.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/sort/dispatch.hpp>
#include <tessel/detail/team/validate.hpp>
#include <tessel/permute.hpp>
#include <type_traits>

namespace tessel {

enum class Order { ascending, descending };

struct SortOptions {
  /// Equal keys keep their order in both directions.
  Order order = Order::ascending;
};

namespace detail {

/// A function becomes a pointer to it. Options are no comparator.
template <class Compare>
using AsComparator = std::enable_if_t<!std::is_convertible_v<Compare, SortOptions>, std::decay_t<Compare>>;

/// Asserts what all sorts ask of their keys and comparator, and returns whether it holds.
template <class On, class Keys, class Compare, bool Written = true>
constexpr bool keys_fit() {
  using Key = ElementOf<Keys>;
  constexpr bool is_view = Written ? is_output<Keys, 1> : is_input<Keys, 1>;
  constexpr bool by_value = std::is_same_v<Compare, Absent>;
  constexpr bool has_order =
      by_value ? is_number<Key>
               : std::is_trivially_copyable_v<Key> && std::is_invocable_v<const Compare&, const Key&, const Key&>;
  static_assert(is_view || !Written, "tessel::sort: keys must be a writable rank-1 View");
  static_assert(is_view || Written, "tessel::argsort: keys must be a rank-1 View");
  static_assert(!is_view || has_order || !by_value,
                "tessel::sort: keys must be integers, float or double, unless a comparator is given");
  static_assert(!is_view || has_order || by_value,
                "tessel::sort: the comparator must take two keys as a const call, and keys must be trivially copyable");
  static_assert(can_reach<SpaceOf<On>, Keys>, "tessel::sort: the execution space cannot access keys");
  return is_view && has_order;
}

template <class On, class Values>
constexpr bool values_fit() {
  constexpr bool fit =
      std::is_same_v<Values, Absent> || (is_output<Values, 1> && std::is_trivially_copyable_v<ElementOf<Values>>);
  static_assert(fit, "tessel::sort_by_key: values must be a writable rank-1 View of a trivially copyable type");
  static_assert(can_reach<SpaceOf<On>, Values>, "tessel::sort_by_key: the execution space cannot access values");
  return fit;
}

template <class Keys, class Other>
void require_partner([[maybe_unused]] const char* function, [[maybe_unused]] const Keys& keys,
                     [[maybe_unused]] const char* name, [[maybe_unused]] const Other& other) {
  if constexpr (!std::is_same_v<Other, Absent>) {
    if (length(other) != length(keys)) {
      throw_invalid(function, name, " has ", length(other), " elements but keys has ", length(keys));
    }
    require_disjoint(function, "keys", keys, name, other);
  }
}

template <class On, class Keys, class Values, class Compare>
void sort_whole(On& on, const Keys& keys, const Values& values, const Compare& compare, const SortOptions& options) {
  if constexpr (keys_fit<On, Keys, Compare>() && values_fit<On, Values>()) {
    require_partner("sort_by_key", keys, "values", values);
    if (length(keys) > 1) {
      auto&& workspace = workspace_of(on);
      SortCall<SpaceOf<On>, Compare, false>(workspace, compare, length(keys), options.order == Order::descending)
          .sort(keys, values);
    }
  }
}

template <class On, class Offsets, class Keys, class Values, class Compare>
void sort_segments(const char* function, On& on, const Offsets& offsets, const Keys& keys, const Values& values,
                   const Compare& compare, const SortOptions& options) {
  constexpr bool offsets_fit = is_input<Offsets, 1> && is_integer<ElementOf<Offsets>>;
  static_assert(offsets_fit, "tessel::segmented_sort: offsets must be a rank-1 View of integers");
  static_assert(can_reach<SpaceOf<On>, Offsets>, "tessel::segmented_sort: the execution space cannot access offsets");
  if constexpr (offsets_fit && keys_fit<On, Keys, Compare>() && values_fit<On, Values>()) {
    require_partner(function, keys, "values", values);
    require_disjoint(function, "offsets", offsets, "keys", keys);
    if constexpr (!std::is_same_v<Values, Absent>) {
      require_disjoint(function, "offsets", offsets, "values", values);
    }
    if (length(offsets) == 0) {
      return;
    }
    auto&& workspace = workspace_of(on);
    Segments segments{any_integers(offsets), length(offsets) - 1};
    segments.error_flag = validate_integers(workspace, segments.offsets, length(offsets), {0, length(keys), true},
                                            DataFault::bad_offsets);
    if (segments.count > 0 && length(keys) > 1) {
      SortCall<SpaceOf<On>, Compare, true>(workspace, compare, length(keys), options.order == Order::descending,
                                           segments)
          .sort(keys, values);
    }
    report_faults_unless_context<On>(workspace);
  }
}

template <class On, class Keys, class Permutation, class Compare>
void find_order(On& on, const Keys& keys, const Permutation& permutation, const Compare& compare,
                const SortOptions& options) {
  using Index = ElementOf<Permutation>;
  constexpr bool indices_fit = is_output<Permutation, 1> && is_integer<Index>;
  static_assert(indices_fit, "tessel::argsort: permutation must be a writable rank-1 View of integers");
  static_assert(can_reach<SpaceOf<On>, Permutation>, "tessel::argsort: the execution space cannot access permutation");
  if constexpr (keys_fit<On, Keys, Compare, false>() && indices_fit) {
    require_partner("argsort", keys, "permutation", permutation);
    require_indexable<Index>("argsort", "permutation", "keys", length(keys));
    if (length(keys) > 0) {
      auto&& workspace = workspace_of(on);
      SortCall<SpaceOf<On>, Compare, false>(workspace, compare, length(keys), options.order == Order::descending)
          .argsort(keys, permutation);
    }
  }
}

}  // namespace detail

/// Sorts `keys` in place.
template <class On, class Keys>
void sort(On&& on, const Keys& keys, const SortOptions& options = {}) {
  detail::sort_whole(on, keys, detail::Absent{}, detail::Absent{}, options);
}

template <class On, class Keys, class Compare, class Comparator = detail::AsComparator<Compare>>
void sort(On&& on, const Keys& keys, const Compare& compare, const SortOptions& options = {}) {
  detail::sort_whole(on, keys, detail::Absent{}, Comparator(compare), options);
}

/// Sorts `keys` in place, and moves each of `values`, which are of any trivially copyable type, with its key.
/// Throws std::invalid_argument if the two differ in length or overlap.
template <class On, class Keys, class Values>
void sort_by_key(On&& on, const Keys& keys, const Values& values, const SortOptions& options = {}) {
  detail::sort_whole(on, keys, values, detail::Absent{}, options);
}

template <class On, class Keys, class Values, class Compare, class Comparator = detail::AsComparator<Compare>>
void sort_by_key(On&& on, const Keys& keys, const Values& values, const Compare& compare,
                 const SortOptions& options = {}) {
  detail::sort_whole(on, keys, values, Comparator(compare), options);
}

/// Sets permutation(i) to the index of the key that a sort would put at i. `keys` is not changed.
/// Throws std::invalid_argument if the two differ in length or overlap, or if an index would not fit.
template <class On, class Keys, class Permutation>
void argsort(On&& on, const Keys& keys, const Permutation& permutation, const SortOptions& options = {}) {
  detail::find_order(on, keys, permutation, detail::Absent{}, options);
}

template <class On, class Keys, class Permutation, class Compare, class Comparator = detail::AsComparator<Compare>>
void argsort(On&& on, const Keys& keys, const Permutation& permutation, const Compare& compare,
             const SortOptions& options = {}) {
  detail::find_order(on, keys, permutation, Comparator(compare), options);
}

/// Sorts each segment [offsets(s), offsets(s + 1)) of `keys` in place, and leaves other keys alone. Offsets are of any
/// integer type. If they descend or pass the ends of `keys`, that is bad data, and nothing is sorted.
template <class On, class Offsets, class Keys>
void segmented_sort(On&& on, const Offsets& offsets, const Keys& keys, const SortOptions& options = {}) {
  detail::sort_segments("segmented_sort", on, offsets, keys, detail::Absent{}, detail::Absent{}, options);
}

template <class On, class Offsets, class Keys, class Compare, class Comparator = detail::AsComparator<Compare>>
void segmented_sort(On&& on, const Offsets& offsets, const Keys& keys, const Compare& compare,
                    const SortOptions& options = {}) {
  detail::sort_segments("segmented_sort", on, offsets, keys, detail::Absent{}, Comparator(compare), options);
}

/// segmented_sort, with values as in sort_by_key.
template <class On, class Offsets, class Keys, class Values>
void segmented_sort_by_key(On&& on, const Offsets& offsets, const Keys& keys, const Values& values,
                           const SortOptions& options = {}) {
  detail::sort_segments("segmented_sort_by_key", on, offsets, keys, values, detail::Absent{}, options);
}

template <class On, class Offsets, class Keys, class Values, class Compare,
          class Comparator = detail::AsComparator<Compare>>
void segmented_sort_by_key(On&& on, const Offsets& offsets, const Keys& keys, const Values& values,
                           const Compare& compare, const SortOptions& options = {}) {
  detail::sort_segments("segmented_sort_by_key", on, offsets, keys, values, Comparator(compare), options);
}

}  // namespace tessel
