// Finds the allocation at an address in two loads, with no lock.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "check/program/allocation.hpp"

namespace tessel::detail::check {

class Allocations {
 public:
  /// The allocation whose data is at the address or close by, or null.
  [[nodiscard, gnu::always_inline]] Allocation* near(Address address) const {
    Allocation* const* const leaf = leaves_[address >> leaf_shift & (leaf_count - 1)];
    return leaf != nullptr ? leaf[address >> granule_shift & (leaf_granules - 1)] : nullptr;
  }

  [[nodiscard]] Allocation* holding(Address address) const {
    Allocation* const found = near(address);
    return found != nullptr && found->holds(address) ? found : nullptr;
  }

  /// `block` is the address by which Kokkos knows it.
  Allocation& add(Address block, Address begin, std::size_t size);
  /// Null if there is none.
  [[nodiscard]] Allocation* of_block(Address block) const;
  void remove(Address block);

 private:
  /// Kokkos puts a header of 128 bytes before each View, so no granule has the data of two.
  static constexpr int granule_shift = 7;
  static constexpr int leaf_shift = 30;
  static constexpr std::size_t leaf_granules = std::size_t{1} << (leaf_shift - granule_shift);
  static constexpr std::size_t leaf_count = std::size_t{1} << (48 - leaf_shift);

  template <class Visit>
  void for_each_entry(const Allocation& allocation, const Visit& visit);

  /// Each is mapped on first use, and takes memory only where it is written.
  Allocation** leaves_[leaf_count] = {};
  /// Records are used again but never freed, since a thread may be reading one for a neighbour of its data.
  std::deque<Allocation> records_;
  std::vector<Allocation*> spare_;
  std::unordered_map<Address, Allocation*> by_block_;
  u64 made_ = 0;
};

}  // namespace tessel::detail::check
