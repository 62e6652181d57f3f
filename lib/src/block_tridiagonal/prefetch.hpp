// Brings blocks to the cache before their block row is reached.
#pragma once

#include <tessel/detail/core/strided.hpp>

namespace tessel::detail::block_tridiagonal {

/// The first `count` of `a`, if each has no gaps. Unless it is inlined, GCC drops a prefetch as having no effect.
template <class T>
[[gnu::always_inline]] inline void prefetch_blocks(const Matrices<const T>& a, int count) {
  const i64 size = i64{a.rows} * a.cols;
  for (int system = 0; system < count && &a(a.rows - 1, a.cols - 1) - a.data < size; ++system) {
    for (i64 entry = size - 1; entry >= 0; entry -= 64 / sizeof(T)) {
      __builtin_prefetch(a[system].data + entry);
    }
  }
}

}  // namespace tessel::detail::block_tridiagonal
