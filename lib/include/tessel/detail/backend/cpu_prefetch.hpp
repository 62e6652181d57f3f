// A hint for a CPU's cache.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

/// Asks for the `Count` elements that start `ahead` after `here`, and does not wait. They need not exist.
template <int Count, class T>
void prefetch_ahead(const T* here, i64 ahead) {
  constexpr std::size_t line = 64;
  const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(here) + ahead * sizeof(T);
  for (std::size_t byte = 0; byte < Count * sizeof(T); byte += line) {
    __builtin_prefetch(reinterpret_cast<const void*>(first + byte));  // NOLINT(performance-no-int-to-ptr)
  }
}

}  // namespace tessel::detail
