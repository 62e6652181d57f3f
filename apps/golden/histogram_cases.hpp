#pragma once

#include <tessel/histogram.hpp>
#include <tessel/sums.hpp>
#include <tuple>

#include "golden/case_list.hpp"

namespace tessel::app {

template <class Exec>
struct AddToSums {
  ExactSums<Exec> sums;
  Vector<double, Exec> weights;

  KOKKOS_FUNCTION void operator()(int i) const { sums.add(i % 50, weights(i)); }
};

template <class Exec>
void add_histogram_cases(CaseList<Exec>& list) {
  constexpr std::size_t n = case_size;
  Context<Exec>* const on = &list.context();
  // These take a table in scratch, and atomic additions to the output.
  for (const int bins : {1000, 20000, 40000, 200000}) {
    const auto samples = list.template reals<double>(n);
    const auto counts = list.template blank<int>(bins);
    list.add("histogram." + std::to_string(bins), [=] {
      histogram(*on, samples, UniformBins{bins, -0.9, 0.8}, counts);
    });
  }
  {
    const auto samples = list.template integers<std::uint8_t>(n, 256);
    const auto counts = list.template blank<int>(200);
    list.add("histogram.bytes", [=] { histogram(*on, samples, IntegerBins{7, 200}, counts); });
  }
  {
    const auto samples = list.template integers<std::uint16_t>(n, 65536);
    const auto counts = list.template blank<int>(65536);
    list.add("histogram.u16", [=] { histogram(*on, samples, IntegerBins{0, 65536}, counts); });
  }
  {
    const auto pixels = as_grid<Kokkos::LayoutRight>(list.template integers<std::uint8_t>(3 * n, 256), n, 3);
    const auto counts = as_grid(list.template blank<int>(3 * 256), 3, 256);
    list.add("histogram.channels", [=] { histogram(*on, pixels, IntegerBins{0, 256}, counts); });
  }
  {
    const auto points = as_grid(list.template reals<double>(2 * n), n, 2);
    const auto counts = as_grid(list.template blank<int>(4 * 30), 4, 30);
    const std::tuple bins{EdgeBins<Exec>(std::vector{-1.0, -0.1, 0.0, 0.01, 0.7}), UniformBins{30, -1, 1}};
    list.add("histogram.points", [=] { histogram(*on, points, bins, counts); });
  }
  {
    const auto samples = list.template reals<double>(n);
    const auto weights = list.template reals<double>(n);
    const auto sums = list.template blank<double>(100);
    list.add("weighted_histogram", [=] { weighted_histogram(*on, samples, weights, UniformBins{100, -1, 1}, sums); });
  }
  {
    const auto values = list.template reals<double>(n);
    const auto total = as_scalar(list.template blank<double>(1));
    list.add("sum", [=] { sum(*on, values, total); });
  }
  {
    const auto samples = list.template reals<float>(n);
    const auto counts = list.template blank<int>(5);
    const EdgeBins<Exec> bins(std::vector{-0.9, -0.1, 0.0, 0.01, 0.3, 0.7});
    list.add("histogram.edges", [=] { histogram(*on, samples, bins, counts); });
  }
  for (const int bins : {2000, 30000}) {
    const auto samples = list.template reals<double>(n);
    const auto weights = list.template reals<double>(n);
    const auto sums = list.template blank<double>(bins);
    list.add("weighted_histogram." + std::to_string(bins), [=] {
      weighted_histogram(*on, samples, weights, UniformBins{bins, -1, 1}, sums);
    });
  }
  const AddToSums<Exec> add{{*on, 50}, list.template reals<double>(n / 10)};
  const auto rounded = list.template blank<double>(50);
  list.add("ExactSums", [=] {
    add.sums.clear(*on);
    Kokkos::parallel_for("tessel::golden::own_kernel", Kokkos::RangePolicy<Exec>(on->space(), 0, n / 10), add);
    add.sums.round(*on, rounded);
  });
}

}  // namespace tessel::app
