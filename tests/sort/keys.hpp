// Inputs for the sort tests, and the order that the sorts must give.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <random>
#include <tessel/sort.hpp>
#include <vector>

namespace tessel::test {

enum class Pattern { random, few_distinct, sparse_bits, ascending, descending, constant, one_outlier, extremes };

inline const std::vector<Pattern> patterns{Pattern::random,      Pattern::few_distinct, Pattern::sparse_bits,
                                           Pattern::ascending,   Pattern::descending,   Pattern::constant,
                                           Pattern::one_outlier, Pattern::extremes};

template <class Key>
std::vector<Key> extreme_keys() {
  using Limits = std::numeric_limits<Key>;
  std::vector<Key> keys{Limits::lowest(), Limits::max(), Limits::min(), 0, 1, static_cast<Key>(-1)};
  if constexpr (std::is_floating_point_v<Key>) {
    const auto all_ones = detail::bit_cast<Key>(~detail::BitsOf<Key>{0});
    keys.insert(keys.end(), {-Key{0}, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(),
                             -Limits::quiet_NaN(), all_ones, Limits::denorm_min(), -Limits::denorm_min()});
  }
  return keys;
}

template <class Key>
std::vector<Key> make_keys(std::size_t n, Pattern pattern, std::uint64_t seed = 1) {
  std::mt19937_64 random(seed);
  const auto from_bits = [](std::uint64_t bits) {
    return detail::bit_cast<Key>(static_cast<detail::BitsOf<Key>>(bits));
  };
  const std::vector<Key> extremes = extreme_keys<Key>();
  const auto key = [&](std::size_t i) {
    const std::uint64_t word = random();
    switch (pattern) {
      case Pattern::random:
        return from_bits(word);
      case Pattern::few_distinct:
        return from_bits(word % 5 * 0x9E3779B97F4A7C15);
      case Pattern::sparse_bits:
        return from_bits(word & random() & random() & random());
      case Pattern::ascending:
        return static_cast<Key>(i);
      case Pattern::descending:
        return static_cast<Key>(n - i);
      case Pattern::one_outlier:
        return i == n / 3 ? std::numeric_limits<Key>::max() : from_bits(999 - i % 1000);
      case Pattern::extremes:
        return extremes[word % extremes.size()];
      case Pattern::constant:
        break;
    }
    return Key{9};
  };
  std::vector<Key> keys(n);
  for (std::size_t i = 0; i < n; ++i) {
    keys[i] = key(i);
  }
  return keys;
}

/// The permutation of std::stable_sort, with NaNs last.
template <class Key>
std::vector<std::size_t> stable_order(const std::vector<Key>& keys, Order order) {
  std::vector<std::size_t> permutation(keys.size());
  std::iota(permutation.begin(), permutation.end(), 0);
  std::stable_sort(permutation.begin(), permutation.end(), [&](std::size_t i, std::size_t j) {
    if (std::isnan(keys[i]) || std::isnan(keys[j])) {
      return !std::isnan(keys[i]);
    }
    return order == Order::ascending ? keys[i] < keys[j] : keys[j] < keys[i];
  });
  return permutation;
}

template <class T>
std::vector<T> permuted(const std::vector<T>& values, const std::vector<std::size_t>& permutation) {
  std::vector<T> result(values.size());
  std::transform(permutation.begin(), permutation.end(), result.begin(), [&](std::size_t i) { return values[i]; });
  return result;
}

template <class T>
std::vector<T> counting(std::size_t n) {
  std::vector<T> values(n);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

}  // namespace tessel::test
