// Stable sorts of arithmetic keys.
//
// Keys are 8- to 64-bit integers, float or double. -0 ties with +0, NaNs of either sign go last in both orders, and
// every key keeps its bits. Views have rank 1 and any stride. `on` is an execution space instance or a Context.
#pragma once

#include <tessel/context.hpp>
#include <tessel/core/views.hpp>
#include <tessel/sort/job.hpp>
#include <tessel/sort/wide_sort.hpp>
#include <tessel/tile/launch_narrow.hpp>
#include <type_traits>

namespace tessel {

enum class Order { ascending, descending };

struct SortOptions {
  /// Equal keys keep their order in both directions.
  Order order = Order::ascending;
};

namespace detail {

template <class T>
inline constexpr bool is_sort_value = std::is_trivially_copyable_v<T> &&
                                      sizeof(T) <= 8 && std::alignment_of_v<T> == sizeof(T);

template <class Exec, class Order, class Value>
void run_sort(Workspace<Exec>& workspace, const SortJob<Order, Value>& job) {
  if constexpr (is_wide<Exec>) {
    WideSort<Exec, Order, Value>(workspace, job).run();
  } else {
    NarrowTeamsOn<Exec> teams(workspace);
    narrow_sort(teams, job);
  }
}

template <class On, class Keys, class Value>
void sort_rows(On& on, const Keys& keys, Strided<Value> values, bool argsort, const SortOptions& options) {
  using Key = ElementOf<Keys>;
  using Bits = BitsOf<Key>;
  if (length(keys) > (argsort ? 0 : 1)) {
    const auto order = OrderOf<Key>::template of<Key>(options.order == Order::descending);
    const Strided<const Bits> bits = strided<const Bits>(keys);
    const Rows<Bits, Value> rows{{const_cast<Bits*>(bits.data), bits.stride}, values};  // an argsort only reads them
    auto&& workspace = workspace_of(on);
    run_sort(workspace, SortJob<OrderOf<Key>, Value>{order, length(keys), rows, argsort});
  }
}

template <class Keys, class Other>
void require_partner(const char* function, const Keys& keys, const char* name, const Other& other) {
  if (length(other) != length(keys)) {
    refuse(function, name, " has ", length(other), " elements but keys has ", length(keys));
  }
  require_disjoint(function, "keys", keys, name, other);
}

}  // namespace detail

/// Sorts `keys` in place.
template <class On, class Keys>
void sort(On&& on, const Keys& keys, const SortOptions& options = {}) {
  constexpr bool keys_fit = detail::is_output<Keys, 1> && detail::is_number<detail::ElementOf<Keys>>;
  static_assert(keys_fit, "tessel::sort: keys must be a writable rank-1 View of integers, float or double");
  static_assert(detail::can_reach<detail::SpaceOf<On>, Keys>, "tessel::sort: the execution space cannot access keys");
  if constexpr (keys_fit) {
    detail::sort_rows(on, keys, detail::Strided<detail::NoValue>{}, false, options);
  }
}

/// Sorts `keys` in place, and moves each of `values` with its key.
/// Throws std::invalid_argument if the two differ in length or overlap.
template <class On, class Keys, class Values>
void sort_by_key(On&& on, const Keys& keys, const Values& values, const SortOptions& options = {}) {
  using Value = detail::ElementOf<Values>;
  constexpr bool keys_fit = detail::is_output<Keys, 1> && detail::is_number<detail::ElementOf<Keys>>;
  constexpr bool values_fit = detail::is_output<Values, 1> && detail::is_sort_value<Value>;
  static_assert(keys_fit, "tessel::sort_by_key: keys must be a writable rank-1 View of integers, float or double");
  static_assert(values_fit,
                "tessel::sort_by_key: values must be a writable rank-1 View of a trivially copyable type "
                "whose size and alignment are both 1, 2, 4 or 8 bytes");
  static_assert(detail::can_reach<detail::SpaceOf<On>, Keys, Values>,
                "tessel::sort_by_key: the execution space cannot access keys or values");
  if constexpr (keys_fit && values_fit) {
    detail::require_partner("sort_by_key", keys, "values", values);
    detail::sort_rows(on, keys, detail::strided<detail::BitsOf<Value>>(values), false, options);
  }
}

/// Sets permutation(i) to the index of the key that a sort would put at i. `keys` is not changed.
/// Throws std::invalid_argument if the two differ in length or overlap, or if an index would not fit.
template <class On, class Keys, class Permutation>
void argsort(On&& on, const Keys& keys, const Permutation& permutation, const SortOptions& options = {}) {
  using Index = detail::ElementOf<Permutation>;
  constexpr bool keys_fit = detail::is_input<Keys, 1> && detail::is_number<detail::ElementOf<Keys>>;
  constexpr bool indices_fit = detail::is_output<Permutation, 1> && detail::is_integer<Index>;
  static_assert(keys_fit, "tessel::argsort: keys must be a rank-1 View of integers, float or double");
  static_assert(indices_fit, "tessel::argsort: permutation must be a writable rank-1 View of integers");
  static_assert(detail::can_reach<detail::SpaceOf<On>, Keys, Permutation>,
                "tessel::argsort: the execution space cannot access keys or permutation");
  if constexpr (keys_fit && indices_fit) {
    detail::require_partner("argsort", keys, "permutation", permutation);
    detail::require_indexable<Index>("argsort", "permutation", "keys", detail::length(keys));
    detail::sort_rows(on, keys, detail::strided<detail::BitsOf<Index>>(permutation), true, options);
  }
}

}  // namespace tessel
