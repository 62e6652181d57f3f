// The calls of tessel/sort.hpp: each checks its arguments, and hands them to dispatch.hpp.
#pragma once

#include <tessel/detail/core/bundled_views.hpp>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/sort/dispatch.hpp>
#include <tessel/detail/team/validate.hpp>
#include <type_traits>

namespace tessel {
struct SortOptions;
}

namespace tessel::detail::sort {

/// A function becomes a pointer to it. Options are no comparator.
template <class Compare>
using AsComparator = std::enable_if_t<!std::is_convertible_v<Compare, SortOptions>, std::decay_t<Compare>>;

/// Asserts what all sorts ask of their keys and comparator, and returns whether it holds.
template <class On, class Keys, class Compare, bool Written = true>
constexpr bool keys_fit() {
  using Key = ElementOf<Keys>;
  constexpr bool is_view = Written ? is_output<Keys, 1> : is_input<Keys, 1>;
  constexpr bool no_comparator = std::is_same_v<Compare, Absent>;
  constexpr bool has_order = no_comparator
                                 ? is_number<NumberOf<Key>>
                                 : moves_as_bytes<Key> && std::is_invocable_v<const Compare&, const Key&, const Key&>;
  static_assert(is_view || !Written, "tessel::sort: keys must be a writable rank-1 View");
  static_assert(is_view || Written, "tessel::argsort: keys must be a rank-1 View");
  static_assert(!is_view || has_order || !no_comparator,
                "tessel::sort: keys must be integers, enums, float or double, unless a comparator is given");
  static_assert(!is_view || has_order || no_comparator,
                "tessel::sort: the comparator must take two keys as a const call, and keys must be trivially copyable "
                "or specialise tessel::copy_as_bytes");
  static_assert(can_reach<SpaceOf<On>, Keys>, "tessel::sort: the execution space cannot access keys");
  return is_view && has_order;
}

template <class On, class Values>
constexpr bool values_fit() {
  using Traits = ViewTraits<Values>;
  constexpr bool fit = std::is_same_v<Values, Absent> || is_bundle<Values> ||
                       (Traits::rank >= 1 && Traits::writable && moves_as_bytes<ElementOf<Values>>);
  static_assert(fit,
                "tessel::sort_by_key: values must be a Bundle, or a writable View of rank 1 or more whose elements are "
                "trivially copyable or specialise tessel::copy_as_bytes");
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

/// Whether a View of a bundle is `keys` itself.
template <class Keys>
bool is_keys(const BundledView& view, const Keys& keys) {
  const RowArray array = row_array(keys);
  return view.array.data == array.data && view.array.row_bytes() == array.element_bytes &&
         view.array.element_bytes == array.element_bytes && view.array.strides[0] == array.strides[0];
}

/// Checks the values, which must also keep clear of `offsets`, and gives them in the form that SortCall takes.
template <class Exec, class Keys, class Values, class Offsets>
decltype(auto) checked_values(const char* function, const Keys& keys, const Values& values, const Offsets& offsets) {
  if constexpr (is_bundle<Values> || ViewTraits<Values>::rank > 1) {
    const BundledViews& views = views_of(values);
    require_reachable<Exec>(function, views);
    require_writable(function, views);
    require_rows(function, views, "keys", length(keys), true);
    require_apart(function, views, "offsets", footprint(offsets));
    std::vector<RowArray> arrays;
    for (const BundledView& view : views) {
      if (!is_keys(view, keys)) {
        require_apart(function, view, "keys", footprint(keys));
        arrays.push_back(view.array);
      }
    }
    return arrays;
  } else {
    require_partner(function, keys, "values", values);
    require_disjoint(function, "offsets", offsets, "values", values);
    return (values);
  }
}

template <class On, class Keys, class Values, class Compare>
void sort_whole(On& on, const Keys& keys, const Values& values, const Compare& compare, bool descending) {
  if constexpr (keys_fit<On, Keys, Compare>() && values_fit<On, Values>()) {
    const Absent offsets{};
    const auto& rows = checked_values<SpaceOf<On>>("sort_by_key", keys, values, offsets);
    if (length(keys) > 1) {
      auto&& workspace = workspace_of(on);
      SortCall<SpaceOf<On>, Compare, false>(workspace, compare, length(keys), descending).sort(keys, rows);
    }
  }
}

template <class On, class Offsets, class Keys, class Values, class Compare>
void sort_segments(const char* function, On& on, const Offsets& offsets, const Keys& keys, const Values& values,
                   const Compare& compare, bool descending) {
  constexpr bool offsets_fit = is_input<Offsets, 1> && is_integer<ElementOf<Offsets>>;
  static_assert(offsets_fit, "tessel::segmented_sort: offsets must be a rank-1 View of integers");
  static_assert(can_reach<SpaceOf<On>, Offsets>, "tessel::segmented_sort: the execution space cannot access offsets");
  if constexpr (offsets_fit && keys_fit<On, Keys, Compare>() && values_fit<On, Values>()) {
    const auto& rows = checked_values<SpaceOf<On>>(function, keys, values, offsets);
    require_disjoint(function, "offsets", offsets, "keys", keys);
    if (length(offsets) == 0) {
      return;
    }
    auto&& workspace = workspace_of(on);
    Segments segments{any_integers(offsets), length(offsets) - 1};
    const IntegerLimits limits{0, length(keys), true};
    if (segments.count > 0 && length(keys) > 1) {
      segments.test = test_integers(workspace, segments.offsets, length(offsets), limits, DataFault::bad_offsets);
      SortCall<SpaceOf<On>, Compare, true>(workspace, compare, length(keys), descending, segments).sort(keys, rows);
    } else {
      validate_integers(workspace, segments.offsets, length(offsets), limits, DataFault::bad_offsets);
    }
    report_faults_unless_context<On>(workspace);
  }
}

template <class On, class Keys, class Permutation, class Compare>
void find_order(On& on, const Keys& keys, const Permutation& permutation, const Compare& compare, bool descending) {
  using Index = ElementOf<Permutation>;
  constexpr bool indices_fit = is_output<Permutation, 1> && is_integer<Index>;
  static_assert(indices_fit, "tessel::argsort: permutation must be a writable rank-1 View of integers");
  static_assert(can_reach<SpaceOf<On>, Permutation>, "tessel::argsort: the execution space cannot access permutation");
  if constexpr (keys_fit<On, Keys, Compare, false>() && indices_fit) {
    require_partner("argsort", keys, "permutation", permutation);
    require_indexable<Index>("argsort", "permutation", "keys", length(keys));
    if (length(keys) > 0) {
      auto&& workspace = workspace_of(on);
      SortCall<SpaceOf<On>, Compare, false>(workspace, compare, length(keys), descending).argsort(keys, permutation);
    }
  }
}

}  // namespace tessel::detail::sort
