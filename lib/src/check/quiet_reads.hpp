// The loads that a launch may repeat with nothing to record, as most of a large kernel's are.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>

#include "check/regions.hpp"

namespace tessel::detail::check {

/// A direct-mapped cache, by address and size. A hook knows its size, so a look-up takes five instructions.
class QuietReads {
 public:
  [[nodiscard, gnu::always_inline]] bool have(Address address, std::size_t bytes) const {
    return is_kept(bytes) && keys_[index_of(address, bytes)] == key_of(address, bytes);
  }

  [[gnu::always_inline]] void add(Address address, std::size_t bytes) {
    if (is_kept(bytes)) {
      keys_[index_of(address, bytes)] = key_of(address, bytes);
    }
  }

  void remove_line(Address line) {
    for (std::size_t bytes = 1; bytes <= widest; bytes *= 2) {
      for (Address address = line; address < line + line_bytes; address += bytes) {
        keys_[index_of(address, bytes)] = 0;
      }
    }
  }

  void clear() { std::fill(std::begin(keys_), std::end(keys_), 0); }

 private:
  static constexpr std::size_t widest = 16;
  static constexpr std::size_t count = 65536;

  static constexpr bool is_kept(std::size_t bytes) { return bytes - 1 < widest && (bytes & (bytes - 1)) == 0; }
  static constexpr std::size_t index_of(Address address, std::size_t bytes) {
    return (address >> __builtin_ctzll(bytes)) % count;
  }
  static constexpr u64 key_of(Address address, std::size_t bytes) { return address * 8 + __builtin_ctzll(bytes); }

  u64 keys_[count] = {};
};

}  // namespace tessel::detail::check
