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

// These two are apart, so that a hook saves no register on its quickest paths.
[[gnu::noinline]] inline void on_plain_on_host(Address address, std::size_t bytes, bool write, const void* code) {
  on_host(address, bytes, write ? Use::write : Use::read, code);
}

[[gnu::noinline]] inline void on_plain_in_kernel(Address address, std::size_t bytes, bool write, const void* code) {
  if (!watching->passes(address, bytes, write)) {
    Unwatched()->plain(address, bytes, write, code);
  }
}

[[gnu::always_inline]] inline void on_plain(const volatile void* address, std::size_t bytes, bool write,
                                            const void* code) {
  if (watching == nullptr) {
    if (Monitor::current() != nullptr) {
      on_plain_on_host(address_of(address), bytes, write, code);
    }
  } else if (write || !watching->passes_load(address_of(address), bytes)) {
    on_plain_in_kernel(address_of(address), bytes, write, code);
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
