// Bins between given edges. They are public through tessel/histogram.hpp.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/histogram/bin_rules.hpp>
#include <vector>

namespace tessel {

/// Bin i is [edge i, edge i + 1), and the last also holds its upper edge, as in numpy.histogram. Samples and edges are
/// compared as doubles. It keeps its own copy of the edges in the memory of `Space`, an execution or memory space.
template <class Space = Kokkos::DefaultExecutionSpace>
class EdgeBins {
 public:
  using memory_space = typename Space::memory_space;

  /// Throws std::invalid_argument unless there are two edges or more, all finite, none below the one before, and the
  /// last above the first.
  explicit EdgeBins(const std::vector<double>& edges)
      : rule_(checked(edges)),
        edges_(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("tessel::bins")), edges.size()),
        extreme_(std::any_of(edges.begin(), edges.end(), detail::is_subnormal<double>)) {
    Kokkos::deep_copy(edges_, Kokkos::View<const double*, Kokkos::HostSpace>(edges.data(), edges.size()));
    rule_.edges = edges_.data();
  }

  /// `edges` is a rank-1 View of numbers. This waits for all queued work.
  template <class Data, class... Properties>
  explicit EdgeBins(const Kokkos::View<Data, Properties...>& edges) : EdgeBins(on_host(edges)) {}

  TESSEL_FUNCTION std::int64_t count() const { return rule_.count; }
  TESSEL_FUNCTION double low() const { return rule_.low; }
  TESSEL_FUNCTION double high() const { return rule_.high; }

  /// For i from 0 to count(). This and `index` work where the memory can be read.
  TESSEL_FUNCTION double edge(std::int64_t i) const { return rule_.edges[i]; }

  /// The sample's bin, or no_bin.
  template <class Sample>
  TESSEL_FUNCTION std::int64_t index(Sample sample) const {
    return detail::index_in_any_thread(rule_, extreme_, sample);
  }

 private:
  friend struct detail::BinsAccess;

  template <class View>
  static std::vector<double> on_host(const View& edges) {
    using Edge = detail::ElementOf<View>;
    static_assert(detail::is_input<View, 1> && detail::is_number<Edge>,
                  "tessel::EdgeBins takes a rank-1 View of numbers");
    const auto stride = static_cast<std::size_t>(detail::strided<const Edge>(edges).stride);
    std::vector<Edge> span(edges.size() == 0 ? 0 : (edges.size() - 1) * stride + 1);
    Kokkos::fence();
    Kokkos::deep_copy(Kokkos::View<Edge*, Kokkos::HostSpace>(span.data(), span.size()),
                      Kokkos::View<const Edge*, typename View::memory_space>(edges.data(), span.size()));
    const detail::KernelScope scope;  // an edge may be a subnormal float
    std::vector<double> values(edges.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<double>(span[i * stride]);
    }
    return values;
  }

  static detail::EdgeRule checked(const std::vector<double>& edges) {
    const detail::KernelScope scope;  // edges may be subnormal
    if (edges.size() < 2) {
      detail::throw_invalid("EdgeBins", "there must be at least two edges, not ", edges.size());
    }
    for (std::size_t i = 0; i < edges.size(); ++i) {
      if (!detail::is_finite(edges[i])) {
        detail::throw_invalid("EdgeBins", "edge ", i, " is ", edges[i], ", which is not finite");
      }
      if (i > 0 && edges[i] < edges[i - 1]) {
        detail::throw_invalid("EdgeBins", "edge ", i, " is ", edges[i], ", which is below the one before it");
      }
    }
    if (edges.front() == edges.back()) {
      detail::throw_invalid("EdgeBins", "the range is empty: all edges are ", edges.front());
    }
    return {static_cast<std::int64_t>(edges.size()) - 1, edges.front(), edges.back(), nullptr};
  }

  detail::EdgeRule rule_;
  Kokkos::View<double*, memory_space> edges_;
  bool extreme_;
};

template <class Data, class... Properties>
EdgeBins(const Kokkos::View<Data, Properties...>&)
    -> EdgeBins<typename Kokkos::View<Data, Properties...>::memory_space>;

}  // namespace tessel
