// The kinds of bins that a histogram takes.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <tessel/detail/histogram/bin_rules.hpp>
#include <tessel/detail/histogram/edges.hpp>
#include <vector>

namespace tessel {

/// What `index` gives for a sample that is below the first bin, above the last, or NaN: -1.
inline constexpr std::int64_t no_bin = detail::histogram::no_bin;

/// `count` bins of equal width from `low` to `high`, with the edges of numpy.histogram. Each bin holds its lower edge,
/// and the last holds `high` too. Samples are compared as doubles.
class UniformBins {
 public:
  template <class Count, class Low, class High>
  TESSEL_FUNCTION UniformBins(Count count, Low low, High high)
      : rule_(detail::with_subnormals([&] {
          return detail::histogram::UniformRule(static_cast<std::int64_t>(count), static_cast<double>(low),
                                                static_cast<double>(high));
        })),
        extreme_(detail::histogram::is_extreme(rule_.low) || detail::histogram::is_extreme(rule_.high)) {
    static_assert(detail::is_integer<Count>, "tessel::UniformBins takes {count, low, high}, and count is an integer");
  }

  TESSEL_FUNCTION std::int64_t count() const { return rule_.count; }
  TESSEL_FUNCTION double low() const { return rule_.low; }
  TESSEL_FUNCTION double high() const { return rule_.high; }

  /// The lower edge of bin i; edge(count()) is high().
  TESSEL_FUNCTION double edge(std::int64_t i) const {
    const auto find = [&] { return i == count() ? high() : rule_.any_edge(i); };
    return extreme_ ? detail::with_subnormals(find) : find();
  }

  /// The sample's bin, or no_bin. For bins that `histogram` rejects, it throws std::invalid_argument on a host, and
  /// stops the kernel on a GPU.
  template <class Sample>
  TESSEL_FUNCTION std::int64_t index(Sample sample) const {
    if (!rule_.usable) {
      detail::fail_in_kernel("UniformBins::index",
                             "there are no bins, or their range is empty, too narrow or not finite");
    }
    return detail::histogram::index_in_any_thread(rule_, extreme_, sample);
  }

 private:
  friend struct detail::histogram::BinsAccess;
  detail::histogram::UniformRule rule_;
  bool extreme_;
};

/// One bin for each of the integers first, first + 1, ..., first + count - 1. Exact for all 64-bit values.
class IntegerBins {
 public:
  template <class First, class Count>
  TESSEL_FUNCTION IntegerBins(First first, Count count)
      : rule_{static_cast<std::int64_t>(count), static_cast<std::uint64_t>(first),
              detail::histogram::is_negative(first)} {
    static_assert(detail::is_integer<First> && detail::is_integer<Count>, "tessel::IntegerBins takes two integers");
  }

  TESSEL_FUNCTION std::int64_t count() const { return rule_.count; }

  /// The sample's bin, or no_bin.
  template <class Sample>
  TESSEL_FUNCTION std::int64_t index(Sample sample) const {
    static_assert(detail::is_integer<Sample>, "tessel::IntegerBins takes integer samples");
    if (rule_.count < 1) {
      detail::fail_in_kernel("IntegerBins::index", "there are no bins");
    }
    return rule_.index(sample);
  }

 private:
  friend struct detail::histogram::BinsAccess;
  detail::histogram::IntegerRule rule_;
};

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
