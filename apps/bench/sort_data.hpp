// The input of the sort rows, and the test of their output.
#pragma once

#include <cstdint>
#include <tessel/detail/core/bits.hpp>
#include <type_traits>
#include <vector>

#include "bench/spaces.hpp"

namespace tessel::bench {

/// `skewed` keys have each bit set with probability 1/16. `clustered` ones are random, but for one in a thousand that
/// share their upper half. Reals are uniform in [0, 1), unless they are `normal`.
enum class Keys { random, sixteen_bits, sorted, skewed, clustered, normal };

/// Keys in segments, with their first positions as values if there are `pairs`.
template <class Exec, class Key>
class SortData {
 public:
  SortData(const std::vector<int>& segment_offsets, bool pairs, Keys pattern)
      : keys("keys", segment_offsets.back()),
        values("values", pairs ? keys.size() : 0),
        offsets(app::upload<Exec>(segment_offsets)),
        pattern_(pattern) {}

  void prepare(std::uint64_t seed) {
    Kokkos::parallel_for("fill", Range<Exec>(0, keys.size()), Fill{keys, values, pattern_, seed});
    checksum_ = inspect(false);
  }

  /// Each segment has the rows that it had, in order. If `stable`, equal keys have ascending values.
  [[nodiscard]] bool verify(bool stable) const { return inspect(true, stable) == checksum_; }

  /// Completes an argsort.
  void put_keys_in_order_of_values() const {
    const Kokkos::View<Key*, Exec> given("given", keys.size());
    Kokkos::deep_copy(given, keys);
    const auto sorted = keys;
    const auto order = values;
    Kokkos::parallel_for(
        "order", Range<Exec>(0, keys.size()), KOKKOS_LAMBDA(std::int64_t i) { sorted(i) = given(order(i)); });
  }

  Kokkos::View<Key*, Exec> keys;
  Kokkos::View<std::uint32_t*, Exec> values;
  app::Vector<int, Exec> offsets;

  struct Fill {
    Kokkos::View<Key*, Exec> keys;
    Kokkos::View<std::uint32_t*, Exec> values;
    Keys pattern;
    std::uint64_t seed;

    KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
      Random random(seed, i);
      std::uint64_t word = pattern == Keys::sorted ? i + seed : random.bits();
      word &= pattern == Keys::sixteen_bits ? 0xffff : ~std::uint64_t{0};
      word &= pattern == Keys::skewed ? random.bits() & random.bits() & random.bits() : ~std::uint64_t{0};
      word >>= pattern == Keys::clustered && random.below(1000) == 0 ? 32 : 0;
      if constexpr (std::is_floating_point_v<Key>) {
        keys(i) = static_cast<Key>(pattern == Keys::normal ? random.normal<double>() : random.uniform<double>());
      } else {
        keys(i) = static_cast<Key>(word);
      }
      if (values.size() > 0) {
        values(i) = static_cast<std::uint32_t>(i);
      }
    }
  };

  /// Adds up a hash of each row and its segment, and spoils the sum for a row that is out of order.
  struct Inspect {
    Kokkos::View<Key*, Exec> keys;
    Kokkos::View<std::uint32_t*, Exec> values;
    app::Vector<int, Exec> offsets;
    bool sorted;
    bool stable;

    KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, std::uint64_t& sum) const {
      std::size_t segment = 0;
      for (std::size_t left = offsets.size() - 2; left > 0; left /= 2) {
        segment += offsets(segment + (left + 1) / 2) <= i ? (left + 1) / 2 : 0;
      }
      const bool pairs = values.size() > 0;
      sum += random_word(detail::bit_cast<detail::BitsOf<Key>>(keys(i)), segment << 32 | (pairs ? values(i) : 0));
      if (sorted && i > offsets(segment) &&
          (keys(i) < keys(i - 1) || (stable && pairs && keys(i) == keys(i - 1) && values(i) < values(i - 1)))) {
        ++sum;
      }
    }
  };

 private:
  [[nodiscard]] std::uint64_t inspect(bool sorted, bool stable = false) const {
    std::uint64_t total = 0;
    Kokkos::parallel_reduce("inspect", Range<Exec>(0, keys.size()), Inspect{keys, values, offsets, sorted, stable},
                            total);
    return total;
  }

  Keys pattern_;
  std::uint64_t checksum_ = 0;
};

}  // namespace tessel::bench
