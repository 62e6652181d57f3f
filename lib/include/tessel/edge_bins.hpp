// Bins between given edges.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <string>
#include <tessel/bins.hpp>
#include <tessel/detail/histogram/edges.hpp>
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
      : rule_(detail::histogram::checked_rule(edges)),
        edges_(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("tessel::bins")), edges.size()),
        extreme_(std::any_of(edges.begin(), edges.end(), detail::is_subnormal<double>)) {
    Kokkos::deep_copy(edges_, Kokkos::View<const double*, Kokkos::HostSpace>(edges.data(), edges.size()));
    rule_.edges = edges_.data();
  }

  /// `edges` is a rank-1 View of numbers. This waits for all queued work.
  template <class Data, class... Properties>
  explicit EdgeBins(const Kokkos::View<Data, Properties...>& edges)
      : EdgeBins(detail::histogram::edges_on_host(edges)) {}

  TESSEL_FUNCTION std::int64_t count() const { return rule_.count; }
  TESSEL_FUNCTION double low() const { return rule_.low; }
  TESSEL_FUNCTION double high() const { return rule_.high; }

  /// For i from 0 to count(). This and `index` work where the memory can be read.
  TESSEL_FUNCTION double edge(std::int64_t i) const { return rule_.edges[i]; }

  /// The sample's bin, or no_bin.
  template <class Sample>
  TESSEL_FUNCTION std::int64_t index(Sample sample) const {
    return detail::histogram::index_in_any_thread(rule_, extreme_, sample);
  }

 private:
  friend struct detail::histogram::BinsAccess;

  detail::histogram::EdgeRule rule_;
  Kokkos::View<double*, memory_space> edges_;
  bool extreme_;
};

template <class Data, class... Properties>
EdgeBins(const Kokkos::View<Data, Properties...>&)
    -> EdgeBins<typename Kokkos::View<Data, Properties...>::memory_space>;

}  // namespace tessel
