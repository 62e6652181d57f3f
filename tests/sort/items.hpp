// Keys and values of many sizes for the comparator and segmented sorts, and the checks that those share.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <tessel/sort.hpp>
#include <vector>

#include "sort/keys.hpp"
#include "support/guarded.hpp"

namespace tessel::test {

/// Sorts by `rank` alone. The rest says which item it was, so a sort that is not stable shows. It has no padding, and
/// no default constructor.
template <int Words>
struct Item {
  std::int32_t rank;
  std::uint32_t origin[Words - 1] = {};

  KOKKOS_INLINE_FUNCTION Item(std::int32_t own_rank, std::size_t place) : rank(own_rank) {
    for (int i = 0; i < Words - 1; ++i) {
      origin[i] = static_cast<std::uint32_t>(place + i);
    }
  }
  bool operator==(const Item& other) const { return std::memcmp(this, &other, sizeof other) == 0; }
};

struct ByRank {
  template <class Ranked>
  KOKKOS_INLINE_FUNCTION bool operator()(const Ranked& a, const Ranked& b) const {
    return a.rank < b.rank;
  }
};

template <int Words>
std::vector<Item<Words>> items_of(const std::vector<int>& ranks) {
  std::vector<Item<Words>> items;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    items.emplace_back(ranks[i], i);
  }
  return items;
}

/// Items on a space, every `stride`-th place, between guards.
template <class T, class Exec>
class GuardedItems {
 public:
  explicit GuardedItems(const std::vector<T>& items, std::size_t stride = 1) : size_(items.size()), stride_(stride) {
    std::vector<char> bytes = guards();
    for (std::size_t i = 0; i < size_; ++i) {
      std::memcpy(&bytes[offset(i)], &items[i], sizeof(T));
    }
    storage_ = upload<Exec>(bytes);
  }

  [[nodiscard]] auto view() const {
    return Kokkos::View<T*, Kokkos::LayoutStride, typename Exec::memory_space>(
        reinterpret_cast<T*>(storage_.data() + offset(0)), Kokkos::LayoutStride(size_, stride_));
  }

  /// Fails the test if anything around or between the items has changed.
  [[nodiscard]] std::vector<T> items() const {
    std::vector<char> bytes = download(storage_);
    std::vector<T> inside;
    for (std::size_t i = 0; i < size_; ++i) {
      inside.push_back(*reinterpret_cast<const T*>(&bytes[offset(i)]));
      std::memset(&bytes[offset(i)], guard, sizeof(T));
    }
    EXPECT_TRUE(bytes == guards()) << "a store outside the View";
    return inside;
  }

 private:
  static constexpr char guard = 0x5A;
  static constexpr std::size_t margin = 65;  // odd, so that items are aligned no more than they must be

  [[nodiscard]] std::size_t offset(std::size_t i) const { return (margin * alignof(T)) + i * stride_ * sizeof(T); }
  [[nodiscard]] std::vector<char> guards() const { return std::vector<char>(offset(size_ + margin), guard); }

  std::size_t size_;
  std::size_t stride_;
  app::Vector<char, Exec> storage_;
};

/// The permutation of std::stable_sort on each segment.
template <class Key>
std::vector<std::size_t> segment_order(const std::vector<Key>& keys, const std::vector<std::size_t>& offsets,
                                       Order order) {
  std::vector<std::size_t> permutation = counting<std::size_t>(keys.size());
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    const auto within = stable_order(std::vector<Key>(keys.begin() + offsets[s], keys.begin() + offsets[s + 1]), order);
    std::transform(within.begin(), within.end(), permutation.begin() + offsets[s],
                   [&](std::size_t i) { return offsets[s] + i; });
  }
  return permutation;
}

/// Names the first place at which the items are not in the given order.
template <class T>
testing::AssertionResult in_order(const std::vector<T>& actual, const std::vector<T>& input,
                                  const std::vector<std::size_t>& permutation) {
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (!(actual[i] == input[permutation[i]])) {
      return testing::AssertionFailure() << "place " << i << " of " << actual.size() << " lacks item "
                                         << permutation[i];
    }
  }
  return testing::AssertionSuccess();
}

/// Comparators that are no strict weak order.
struct Broken {
  enum Kind { at_most, always, cyclic, hashed, fickle, kinds };
  Kind kind;
  /// The fickle one counts its calls here, and answers by that count.
  std::uint32_t* calls;

  template <class Ranked>
  KOKKOS_INLINE_FUNCTION bool operator()(const Ranked& a, const Ranked& b) const {
    const auto x = static_cast<std::uint32_t>(a.rank);
    const auto y = static_cast<std::uint32_t>(b.rank);
    const std::uint32_t mixed = kind == fickle ? Kokkos::atomic_fetch_add(calls, 1U) : x * 31 + y;
    return kind == at_most
               ? x <= y
               : kind == always || (kind == cyclic ? (x + 1) % 3 == y % 3 : mixed * mixed * 2654435761U >> 31 != 0);
  }
};

/// Whether each item is there once, in its own segment, and has its own value.
template <int Words>
testing::AssertionResult nothing_lost(const std::vector<Item<Words>>& actual, const std::vector<std::uint32_t>& values,
                                      const std::vector<Item<Words>>& input, const std::vector<std::size_t>& offsets) {
  std::vector<std::uint32_t> origins = values;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    std::sort(origins.begin() + offsets[s], origins.begin() + offsets[s + 1]);
  }
  if (origins != counting<std::uint32_t>(input.size())) {
    return testing::AssertionFailure() << "a value is lost, or in another segment";
  }
  return in_order(actual, input, {values.begin(), values.end()});
}

}  // namespace tessel::test
