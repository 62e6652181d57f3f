#pragma once

#include <string>
#include <tessel/sort.hpp>

#include "golden/case_list.hpp"

namespace tessel::app {

struct ByLastDigits {
  KOKKOS_FUNCTION bool operator()(int a, int b) const { return a % 1000 < b % 1000; }
};

template <class Exec>
void add_sort_cases(CaseList<Exec>& list) {
  constexpr std::size_t n = case_size;
  Context<Exec>* const on = &list.context();
  {
    const auto keys = list.template integers<int>(n, 1U << 31);
    list.add("sort", [=] { sort(*on, keys); });
  }
  {
    const auto keys = list.template integers<int>(3001, 1U << 31);
    list.add("sort.small", [=] { sort(*on, keys, {Order::descending}); });
  }
  {
    const auto keys = list.template reals<double>(n);
    const auto values = list.template integers<int>(n, 1U << 31);
    list.add("sort_by_key", [=] { sort_by_key(*on, keys, values); });
  }
  {
    const auto keys = list.template integers<int>(n, 5000);
    const auto permutation = list.template blank<int>(n);
    list.add("argsort", [=] { argsort(*on, keys, permutation); });
  }
  {
    const auto keys = list.template integers<int>(n, 1U << 31);
    list.add("sort.comparator", [=] { sort(*on, keys, ByLastDigits()); });
  }
  {
    const auto keys = list.template integers<int>(n, 1U << 31);
    const auto offsets = list.array(std::vector<int>{5, 5, 6, 40, 41, 1000, 4000, 9000, 90000, 90017});
    list.add("segmented_sort", [=] { segmented_sort(*on, offsets, keys, ByLastDigits()); });
  }
  {
    const auto keys = list.template integers<int>(n, 5000);
    const auto values = list.template integers<int>(n, 1U << 31);
    const auto offsets = list.array(std::vector<int>{0, 7, 7, 300, 2500, 60000, 99000});
    list.add("segmented_sort_by_key", [=] { segmented_sort_by_key(*on, offsets, keys, values); });
  }
  {
    const auto indices = list.template integers<int>(n, n);
    const auto reals = list.template reals<double>(n);
    const auto bundle = views(reals, list.template integers<std::uint8_t>(n, 256));
    list.add("permute", [=] { permute(*on, indices, bundle); });
  }
  {
    const auto indices = list.template integers<int>(n, 1000);
    const auto source = list.template reals<double>(1000);
    const auto destination = list.template blank<double>(n);
    list.add("gather", [=] { gather(*on, indices, source, destination); });
  }
  {
    const auto keys = list.template integers<int>(n, 20000);
    const auto offsets = list.template blank<int>(20001);
    list.add(
        "bin_offsets", [=] { bin_offsets(*on, keys, offsets); }, [=] { sort(*on, keys); });
  }
}

/// What sort_by_key does with rows enough to take tiles of this size. That is millions, and depends on the device.
template <detail::sort::tuning::Tiles Size, class Exec, class Key, class Value>
void sort_in_tiles(Context<Exec>& context, const Vector<Key, Exec>& keys, Value* values) {
  using KeyOrder = detail::sort::OrderOf<Key>;
  const detail::sort::SortJob<KeyOrder, Value> job{
      KeyOrder::template of<Key>(false), detail::length(keys), {detail::strided<detail::BitsOf<Key>>(keys), {values}}};
  const detail::ProfilingRegion region("tessel::sort_by_key");
  auto workspace = detail::ContextAccess::workspace(context);
  if constexpr (detail::is_gpu<Exec>) {
    detail::sort::GpuRadixSort<Exec, KeyOrder, Value, Size>(workspace, job, /*may_skip_low_digits=*/true).run();
  } else {
    detail::sort::run_sort<false>(workspace, job);
  }
}

/// One team, short tiles and long tiles. A Value of NoValue stands for keys alone.
template <class Key, class Value, class Exec>
void add_radix_shapes(CaseList<Exec>& list, const std::string& name) {
  using detail::sort::tuning::Tiles;
  Context<Exec>* const on = &list.context();
  const auto add = [&](const char* shape, std::size_t n, const auto& call) {
    const auto keys = list.template integers<Key>(n, std::uint64_t{1} << (8 * sizeof(Key) - 1));
    const auto values = list.template integers<std::uint32_t>(detail::sort::has_values<Value> ? n : 0, 1U << 31);
    list.add(name + shape, [=] { call(keys, values); });
  };
  add(".one_team", 2003, [on](const auto& keys, [[maybe_unused]] const auto& values) {
    if constexpr (detail::sort::has_values<Value>) {
      sort_by_key(*on, keys, values);
    } else {
      sort(*on, keys);
    }
  });
  constexpr std::size_t n = 16001;  // more than the longest tile
  add(".short_tiles", n, [on](const auto& keys, const auto& values) {
    sort_in_tiles<Tiles::short_tiles>(*on, keys, reinterpret_cast<Value*>(values.data()));
  });
  add(".long_tiles", n, [on](const auto& keys, const auto& values) {
    sort_in_tiles<Tiles::long_tiles>(*on, keys, reinterpret_cast<Value*>(values.data()));
  });
}

/// The radix sort's teams have a shape for each of these widths.
template <class Exec>
void add_radix_shape_cases(CaseList<Exec>& list) {
  add_radix_shapes<int, detail::sort::NoValue>(list, "sort.i32");
  add_radix_shapes<std::int64_t, detail::sort::NoValue>(list, "sort.i64");
  add_radix_shapes<int, std::uint32_t>(list, "sort_by_key.i32");
  add_radix_shapes<double, std::uint32_t>(list, "sort_by_key.f64");
}

}  // namespace tessel::app
