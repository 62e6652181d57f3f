#pragma once

#include <tessel/sort.hpp>

#include "trials/trial_list.hpp"

namespace tessel::app {

struct ByLastDigits {
  KOKKOS_FUNCTION bool operator()(int a, int b) const { return a % 1000 < b % 1000; }
};

template <class Exec>
void add_sort_trials(TrialList<Exec>& list) {
  constexpr std::size_t n = trial_size;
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

}  // namespace tessel::app
