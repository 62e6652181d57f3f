// Reads and checks the edges that an EdgeBins is given.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/histogram/bin_rules.hpp>
#include <vector>

namespace tessel::detail::histogram {

template <class View>
std::vector<double> edges_on_host(const View& edges) {
  using Edge = ElementOf<View>;
  static_assert(is_input<View, 1> && is_number<Edge>, "tessel::EdgeBins takes a rank-1 View of numbers");
  const auto stride = static_cast<std::size_t>(strided<const Edge>(edges).stride);
  std::vector<Edge> span(edges.size() == 0 ? 0 : (edges.size() - 1) * stride + 1);
  Kokkos::fence();
  Kokkos::deep_copy(Kokkos::View<Edge*, Kokkos::HostSpace>(span.data(), span.size()),
                    Kokkos::View<const Edge*, typename View::memory_space>(edges.data(), span.size()));
  const KernelScope scope;  // an edge may be a subnormal float
  std::vector<double> values(edges.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<double>(span[i * stride]);
  }
  return values;
}

inline EdgeRule checked_rule(const std::vector<double>& edges) {
  const KernelScope scope;  // edges may be subnormal
  if (edges.size() < 2) {
    throw_invalid("EdgeBins", "there must be at least two edges, not ", edges.size());
  }
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (!is_finite(edges[i])) {
      throw_invalid("EdgeBins", "edge ", i, " is ", edges[i], ", which is not finite");
    }
    if (i > 0 && edges[i] < edges[i - 1]) {
      throw_invalid("EdgeBins", "edge ", i, " is ", edges[i], ", which is below the one before it");
    }
  }
  if (edges.front() == edges.back()) {
    throw_invalid("EdgeBins", "the range is empty: all edges are ", edges.front());
  }
  return {static_cast<std::int64_t>(edges.size()) - 1, edges.front(), edges.back(), nullptr};
}

}  // namespace tessel::detail::histogram
