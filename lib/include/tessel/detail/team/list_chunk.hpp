// Lists the rows of a CPU thread's chunk that pass a test.
#pragma once

#include <cstring>
#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

/// Returns how many pass. It has no branch on the test, whose outcome is often random.
template <class Test>
int list_chunk(i64 begin, i64 end, const Test& test, i64* list) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): no store can alias a copy
  const Test own = test;
  i64 count = 0;
  for (i64 i = begin; i < end; ++i) {
    list[count] = i;
    count += own(i) ? 1 : 0;
  }
  return static_cast<int>(count);
}

inline constexpr int mask_rows = 64;

/// The same for the `mask_rows` from `first` on, where test(0) is that of the first. It is quicker if the compiler can
/// make the tests in vectors, and most of all if few pass.
template <class Test>
int list_by_mask(i64 first, const Test& test, i64* list) {
  u8 flags[mask_rows];
  for (int i = 0; i < mask_rows; ++i) {
    flags[i] = test(i) ? 1 : 0;
  }
  u64 mask = 0;
  for (int i = 0; i < mask_rows; i += 8) {
    u64 bytes = 0;
    std::memcpy(&bytes, flags + i, sizeof(bytes));
    mask |= (bytes * 0x0102040810204080 >> 56) << i;  // the product has each byte's flag in its top byte
  }
  int count = 0;
  for (; mask != 0; mask &= mask - 1) {
    list[count++] = first + __builtin_ctzll(mask);
  }
  return count;
}

}  // namespace tessel::detail
