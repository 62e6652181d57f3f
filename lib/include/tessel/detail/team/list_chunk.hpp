// Lists the rows of a CPU thread's chunk that pass a test.
#pragma once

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

}  // namespace tessel::detail
