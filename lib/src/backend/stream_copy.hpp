// A copy that bypasses the cache. An ordinary store first reads its line from memory, which doubles the traffic of
// output that is too large to stay cached.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace tessel::detail::simd {

/// Like memcpy. Call finish_streaming before another thread reads the result.
inline void stream_copy(void* to, const void* from, std::size_t bytes) {
#ifdef __SSE2__
  constexpr std::size_t line = 64;  // only whole lines gain
  auto* const target = static_cast<char*>(to);
  const auto* const source = static_cast<const char*>(from);
  const std::size_t head = std::min(bytes, (0 - reinterpret_cast<std::uintptr_t>(to)) % line);
  const std::size_t tail = bytes - (bytes - head) % line;
  if (head > 0) {
    std::memcpy(target, source, head);
  }
  for (std::size_t i = head; i < tail; i += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(target + i),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + i)));
  }
  if (tail < bytes) {
    std::memcpy(target + tail, source + tail, bytes - tail);
  }
#else
  std::memcpy(to, from, bytes);
#endif
}

inline void finish_streaming() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

}  // namespace tessel::detail::simd
