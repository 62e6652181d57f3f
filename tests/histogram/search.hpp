// The plain search of NumPy's edges that the histogram tests hold their results against.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <tessel/histogram.hpp>
#include <vector>

#include "support/guarded.hpp"

namespace tessel::test {

using Counts = std::vector<std::int64_t>;
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinite = std::numeric_limits<double>::infinity();

/// numpy.linspace(low, high, count + 1).
inline std::vector<double> numpy_edges(std::int64_t count, double low, double high) {
  const double step = (high - low) / static_cast<double>(count);
  std::vector<double> edges(count + 1, high);
  for (std::int64_t i = 0; i < count; ++i) {
    const volatile double product = static_cast<double>(i) * step;
    edges[i] = product + low;
  }
  return edges;
}

template <class Count = std::int64_t, class Exec, class Sample, class Bins>
Counts counted(const Exec& exec, const std::vector<Sample>& input, const Bins& bins, Placement placement = {}) {
  const Guarded<Sample, Exec> samples(input, placement);
  const Guarded<Count, Exec> counts(std::vector<Count>(bins.count(), 12345), placement);
  histogram(exec, samples.view(), bins, counts.view());
  const std::vector<Count> result = counts.values();
  return {result.begin(), result.end()};
}

/// Samples on edges, on either side of them, between them, and outside.
template <class Sample>
std::vector<Sample> samples_around(const std::vector<double>& edges, std::size_t n) {
  std::mt19937_64 random(n);
  std::vector<Sample> samples;
  while (samples.size() < n) {
    const auto edge = static_cast<Sample>(edges[random() % edges.size()]);
    const double fraction = static_cast<double>(random() % 1200) / 1000 - 0.1;
    samples.insert(samples.end(), {edge, std::nextafter(edge, static_cast<Sample>(infinite)),
                                   std::nextafter(edge, static_cast<Sample>(-infinite)),
                                   static_cast<Sample>(edges.front() + fraction * (edges.back() - edges.front()))});
  }
  for (const double special : {not_a_number, infinite, -infinite, 0.0, -0.0, edges.front(), edges.back()}) {
    samples.push_back(static_cast<Sample>(special));
  }
  return samples;
}

/// The sample's bin, or no_bin.
inline std::int64_t bin_among(const std::vector<double>& edges, double x) {
  return x >= edges.front() && x <= edges.back()
             ? std::upper_bound(edges.begin(), edges.end() - 1, x) - edges.begin() - 1
             : no_bin;
}

template <class Sample>
Counts search_edges(const std::vector<Sample>& samples, const std::vector<double>& edges) {
  Counts counts(edges.size() - 1);
  for (const Sample sample : samples) {
    if (const std::int64_t bin = bin_among(edges, static_cast<double>(sample)); bin != no_bin) {
      ++counts[bin];
    }
  }
  return counts;
}

}  // namespace tessel::test
