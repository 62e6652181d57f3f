// The stable sort of the rows of all ranks. It is public through tessel/mpi.hpp.
#pragma once

#include <tessel/detail/mpi/arguments.hpp>
#include <tessel/detail/mpi/device_on.hpp>
#include <tessel/sort.hpp>

namespace tessel {
namespace detail::ranks {

template <class On, class Keys, class Values, class SortedKeys, class SortedValues>
mpi::Share sort_ranks(Collective call, On& on, const Keys& keys, const Values& values, const SortedKeys& sorted_keys,
                      const SortedValues& sorted_values, const SortOptions& options) {
  using Exec = SpaceOf<On>;
  using Key = ElementOf<Keys>;
  constexpr bool with_values = !std::is_same_v<Values, Absent>;
  constexpr bool keys_good = is_input<Keys, 1> && is_number<Key>;
  constexpr bool output_good = is_output<SortedKeys, 1> && std::is_same_v<ElementOf<SortedKeys>, Key>;
  constexpr bool values_good = !with_values || (is_rows<Values> && is_rows<SortedValues>);
  static_assert(keys_good, "tessel::mpi::sort: keys must be a rank-1 View of integers, float or double");
  static_assert(output_good || !keys_good,
                "tessel::mpi::sort: sorted_keys must be a writable rank-1 View of the type of keys");
  static_assert(values_good, "tessel::mpi::sort_by_key: values must be Bundles, or Views of rank 1 or more");
  static_assert(can_reach<Exec, Keys, Values, SortedKeys, SortedValues>,
                "tessel::mpi::sort: the execution space cannot access the Views");
  if constexpr (keys_good && output_good && values_good) {
    Payload key_payload;
    Payload value_payload;
    call.attempt([&] {
      const Bundle key_target = views(sorted_keys);
      key_payload = payload_of<Exec>(call, "the type of keys", views(keys), key_target);
      call.require_same("the order", Digest().add(options.order));
      if constexpr (with_values) {
        const Bundle& value_target = bundle_of(sorted_values);
        value_payload = payload_of<Exec>(call, "the type or shape of the values", bundle_of(values), value_target);
        require_none_shared(call.function(), BundleAccess::views(key_target), BundleAccess::views(value_target));
        if constexpr (!is_bundle<Values>) {
          if (length(values) != length(keys)) {
            throw_invalid(call.function(), "values has ", length(values), " rows but keys has ", length(keys));
          }
        }
      }
    });
    auto&& workspace = workspace_of(on);
    call.take_faults(workspace);
    DeviceOn<Exec> device(workspace);
    SorterOn<Exec, OrderOf<Key>, with_values> sorter(
        workspace, OrderOf<Key>::template of<Key>(options.order == Order::descending));
    return sort_across(call, device, sorter, key_payload, value_payload);
  } else {
    return {};
  }
}

}  // namespace detail::ranks

namespace mpi {

/// Sorts the keys of all ranks, taken in order of rank, as tessel::sort would on one. Each rank gets its even_share at
/// the start of `sorted_keys`, whatever the keys are, and returns that share. Later elements are left alone.
///
/// `sorted_keys` may overlap `keys`. Throws std::invalid_argument if it is too short, or ranks differ in type or order.
template <class On, class Keys, class SortedKeys>
Share sort(On&& on, Communicator& comm, const Keys& keys, const SortedKeys& sorted_keys,
           const SortOptions& options = {}) {
  return detail::ranks::sort_ranks({comm, "mpi::sort"}, on, keys, detail::Absent{}, sorted_keys, detail::Absent{},
                                   options);
}

/// The same, and row i of `values`, a View of any rank or a Bundle, goes with key i. A View has a row for each key; the
/// Views of a Bundle may have more, which are not read. Outputs may overlap inputs, but not each other.
template <class On, class Keys, class Values, class SortedKeys, class SortedValues>
Share sort_by_key(On&& on, Communicator& comm, const Keys& keys, const Values& values, const SortedKeys& sorted_keys,
                  const SortedValues& sorted_values, const SortOptions& options = {}) {
  return detail::ranks::sort_ranks({comm, "mpi::sort_by_key"}, on, keys, values, sorted_keys, sorted_values, options);
}

}  // namespace mpi
}  // namespace tessel
