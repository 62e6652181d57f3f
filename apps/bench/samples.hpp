// The samples of the histograms' rows, and how a user would add to bins without Tessel.
#pragma once

#include <Kokkos_ScatterView.hpp>
#include <cmath>
#include <string>

#include "bench/spaces.hpp"

namespace tessel::bench {

/// Zipf gives bin b a share of about 1 / (b + 1). A picture has rows that are half flat sky, and half waves with noise.
enum class Spread { random, constant, zipf, sorted, picture };

inline std::string name_of(Spread spread) {
  const char* const names[] = {"random", "constant", "Zipf", "sorted", "picture"};
  return names[static_cast<int>(spread)];
}

/// Sample i of n, in [0, 1).
KOKKOS_INLINE_FUNCTION float spread_sample(Spread spread, int bins, std::uint64_t seed, std::int64_t i,
                                           std::int64_t n) {
  double x = Random(seed, spread == Spread::constant ? 0 : i).uniform<float>();
  const std::int64_t row = i / 16384;
  const auto col = static_cast<double>(i % 16384);
  if (spread == Spread::zipf) {
    x = (::pow(bins + 1.0, x) - 1) / bins;
  } else if (spread == Spread::sorted) {
    x = static_cast<double>(i) / static_cast<double>(n);
  } else if (spread == Spread::picture) {
    x = col < 8000 ? 0.8 + x * 2 / bins : 0.3 + 0.2 * sin(col / 500) * cos(static_cast<double>(row) / 1000) + x / 50;
  }
  return static_cast<float>(x < 0.99999994 ? x : 0.99999994);
}

/// No more bins than samples, as a smaller problem would have. They stay a power of two.
inline int bins_for(std::size_t samples, int bins) {
  while (bins > 16 && static_cast<std::size_t>(bins) > samples) {
    bins /= 2;
  }
  return bins;
}

/// A table that is cleared and then added to: by atomics on a GPU, and through a ScatterView on a CPU.
template <class Exec, class T>
class PlainTable {
  using Table = Kokkos::View<T*, Exec>;
  using Scatter = decltype(Kokkos::Experimental::create_scatter_view(std::declval<Table>()));

 public:
  static constexpr const char* name = is_gpu<Exec> ? "atomic_add" : "ScatterView";

  explicit PlainTable(std::size_t size) : table_("table", size), scatter_(table_) {}

  [[nodiscard]] const Table& view() const { return table_; }

  /// Calls row(i, add) for each i below n, which calls add(bin, amount).
  template <class RowOf>
  void fill(std::size_t n, const RowOf& row) {
    Kokkos::deep_copy(Exec(), table_, 0);
    if constexpr (!is_gpu<Exec>) {
      scatter_.reset();
    }
    add_rows(n, row);
    if constexpr (!is_gpu<Exec>) {
      Kokkos::Experimental::contribute(table_, scatter_);
    }
  }

  template <class RowOf>
  void add_rows(std::size_t n, const RowOf& row) const {
    const Scatter scatter = scatter_;
    Kokkos::parallel_for(
        "scatter", Range<Exec>(0, n), KOKKOS_LAMBDA(std::int64_t i) {
          auto access = scatter.access();
          row(i, [&](int bin, T amount) { access(bin) += amount; });
        });
  }

 private:
  Table table_;
  Scatter scatter_;
};

}  // namespace tessel::bench
