// The calls of tessel/mpi/sort.hpp, whose Share is the `Result` here.
#pragma once

#include <tessel/detail/mpi/arguments.hpp>
#include <tessel/detail/mpi/device_on.hpp>

namespace tessel::detail::mpi {

template <class Result, class On, class Keys, class Values, class SortedKeys, class SortedValues>
Result sort_ranks(Collective call, On& on, const Keys& keys, const Values& values, const SortedKeys& sorted_keys,
                  const SortedValues& sorted_values, bool descending) {
  using Exec = SpaceOf<On>;
  using Key = ElementOf<Keys>;
  constexpr bool with_values = !std::is_same_v<Values, sort::Absent>;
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
      const BundledViews key_target = views_of(sorted_keys);
      key_payload = payload_of<Exec>(call, "the type of keys", views_of(keys), key_target);
      call.require_same("the order", Digest().add(descending));
      if constexpr (with_values) {
        const BundledViews& value_target = views_of(sorted_values);
        value_payload = payload_of<Exec>(call, "the type or shape of the values", views_of(values), value_target);
        require_none_shared(call.function(), key_target, value_target);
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
    SorterOn<Exec, sort::OrderOf<Key>, with_values> sorter(workspace, sort::OrderOf<Key>::template of<Key>(descending));
    return sort_across(call, device, sorter, key_payload, value_payload);
  } else {
    return {};
  }
}

}  // namespace tessel::detail::mpi
