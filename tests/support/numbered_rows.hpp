// A bundle of many types, ranks and layouts, in which each element says which row it came from.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <numeric>
#include <tessel/bundle.hpp>
#include <vector>

#include "support/guarded.hpp"

namespace tessel::test {

template <class Exec>
class NumberedRows {
 public:
  /// Row i has the number `first` + i. Beside Views of each kind, there are `more` of one.
  explicit NumberedRows(std::size_t n, int first = 0, int more = 0) : n_(n), first_(first) {
    add<double, Kokkos::LayoutLeft>(2);
    add<float, Kokkos::LayoutRight>(3);
    add<std::uint8_t, Kokkos::LayoutLeft>(1);
    add<Kokkos::complex<double>, Kokkos::LayoutLeft>(1);
    add<std::int64_t, Kokkos::LayoutRight>(5);
    for (int view = 0; view < more; ++view) {
      add<int, Kokkos::LayoutLeft>(1);
    }
  }

  [[nodiscard]] const Bundle& bundle() const { return bundle_; }

  /// Whether the first rows have these numbers, and the others their own.
  [[nodiscard]] testing::AssertionResult starts_with(std::vector<int> numbers) const {
    while (numbers.size() < n_) {
      numbers.push_back(first_ + static_cast<int>(numbers.size()));
    }
    for (std::size_t view = 0; view < checks_.size(); ++view) {
      if (!checks_[view](numbers)) {
        return testing::AssertionFailure() << "View " << view << " of " << n_ << " rows is wrong";
      }
    }
    return testing::AssertionSuccess();
  }

 private:
  template <class T, class Layout>
  void add(std::size_t columns) {
    const auto elements = [n = n_, columns, view = checks_.size()](const std::vector<int>& numbers) {
      std::vector<T> all(n * columns);
      for (std::size_t place = 0; place < all.size(); ++place) {
        const bool by_rows = std::is_same_v<Layout, Kokkos::LayoutRight>;
        const std::size_t column = by_rows ? place % columns : place / n;
        all[place] =
            static_cast<T>(static_cast<int>(numbers[by_rows ? place / columns : place % n] * 7 + column + view));
      }
      return all;
    };
    std::vector<int> numbers(n_);
    std::iota(numbers.begin(), numbers.end(), first_);
    const auto storage = upload<Exec>(elements(numbers));
    bundle_.add(app::as_grid<Layout>(storage, n_, columns));
    checks_.emplace_back(
        [storage, elements](const std::vector<int>& now) { return download(storage) == elements(now); });
  }

  std::size_t n_;
  int first_;
  Bundle bundle_;
  std::vector<std::function<bool(const std::vector<int>&)>> checks_;
};

}  // namespace tessel::test
