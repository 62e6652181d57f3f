// Hands an access to whoever watches it: the launch that is under way on this thread, or a whole program's monitor.
#pragma once

#include <cstddef>

#include "check/program/monitor.hpp"
#include "check/watcher.hpp"
#include "check/watching.hpp"

namespace tessel::detail::check {

[[gnu::always_inline]] inline void on_host(Address address, std::size_t bytes, Use use, const void* code) {
  if (Monitor* const monitor = Monitor::current();
      monitor != nullptr && !monitor->passes_on_host(address, bytes, use)) {
    monitor->host_touches(address, bytes, use, code);
  }
}

[[gnu::noinline]] inline void on_watched_access(Address address, std::size_t bytes, bool write, const void* code) {
  Unwatched()->plain(address, bytes, write, code);
}

[[gnu::always_inline]] inline void on_plain(const volatile void* pointer, std::size_t bytes, bool write,
                                            const void* code) {
  const Address address = address_of(pointer);
  if (watching == nullptr) {
    on_host(address, bytes, write ? Use::write : Use::read, code);
  } else if (!watching->passes(address, bytes, write)) {
    on_watched_access(address, bytes, write, code);
  }
}

/// It is apart, so that the hook for a load saves no register on its quickest path.
template <std::size_t Bytes>
[[gnu::noinline]] void on_new_load(const volatile void* pointer, const void* code) {
  on_plain(pointer, Bytes, false, code);
}

template <std::size_t Bytes>
[[gnu::always_inline]] inline void on_load(const volatile void* pointer, const void* code) {
  if (__builtin_expect(watching == nullptr || !watching->repeats_load(address_of(pointer), Bytes), 0)) {
    on_new_load<Bytes>(pointer, code);
  }
}

/// What a kernel allocates is device memory. Returns the block.
inline void* on_heap_block(void* block, std::size_t bytes) {
  if (watching != nullptr) {
    Unwatched()->own({block, bytes});
  }
  return block;
}

}  // namespace tessel::detail::check
