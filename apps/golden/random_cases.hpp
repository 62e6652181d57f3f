#pragma once

#include <tessel/fill.hpp>
#include <tessel/math.hpp>
#include <tessel/select.hpp>
#include <tessel/shuffle.hpp>

#include "golden/case_list.hpp"
#include "golden/sort_cases.hpp"

namespace tessel::app {

template <class Exec>
struct ApplyFunctions {
  Vector<double, Exec> values;
  KOKKOS_FUNCTION void operator()(int i) const {
    const auto both = tessel::sincos(tessel::exp(rounded_product(values(i), 40.0)));
    values(i) = tessel::log(both.sin + 2) / (both.cos + 2);
  }
};

template <class Exec>
void add_random_cases(CaseList<Exec>& list) {
  constexpr std::size_t n = case_size;
  Context<Exec>* const on = &list.context();
  {
    const auto fitness = list.template reals<double>(1000);
    const auto winners = list.template blank<int>(n);
    list.add("tournament_select", [=] { tournament_select(*on, fitness, winners, {5, 0.8, 1}); });
  }
  {
    const auto fitness = list.template integers<int>(1000, 1U << 31);
    const auto winners = list.template blank<int>(n);
    const TournamentOptions options{3, 1, 2, 3, Goal::minimize, /*replacement=*/false};
    list.add("tournament_select.comparator",
             [=] { tournament_select(*on, fitness, winners, ByLastDigits(), options); });
  }
  {
    const auto fitness = list.template integers<int>(1000, 1U << 31);
    const auto winners = list.template blank<int>(n);
    list.add("tournament_select.replacing", [=] { tournament_select(*on, fitness, winners, ByLastDigits(), {3}); });
  }
  {
    const auto values = list.template blank<float>(n);
    list.add("fill_uniform", [=] { fill_uniform(*on, values, -3, 7, {1}); });
  }
  {
    const auto values = list.template blank<double>(n);
    list.add("fill_normal", [=] { fill_normal(*on, values, 0.1, 3, {2}); });
  }
  {
    const auto values = list.template blank<int>(n);
    list.add("fill_integers", [=] { fill_integers(*on, values, -5, 1000, {3}); });
  }
  {
    const auto values = list.template reals<double>(n);
    list.add("shuffle", [=] { shuffle(*on, values, {4}); });
  }
  {
    const auto permutation = list.template blank<int>(n);
    list.add("random_permutation", [=] { random_permutation(*on, permutation, {5}); });
  }
  const ApplyFunctions<Exec> apply{list.template reals<double>(n)};
  list.add("log.exp.sincos", [=] {
    Kokkos::parallel_for("tessel::golden::functions", Kokkos::RangePolicy<Exec>(on->space(), 0, n), apply);
  });
}

}  // namespace tessel::app
