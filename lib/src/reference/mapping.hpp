// Addresses apart from the heap, which take memory only where they are touched.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>

namespace tessel::detail::reference::fibers {

struct Unmap {
  std::size_t bytes = 0;
  void operator()(void* start) const { munmap(start, bytes); }
};

using Mapping = std::unique_ptr<void, Unmap>;

inline Mapping map_pages(std::size_t bytes) {
  void* const start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {  // NOLINT(performance-no-int-to-ptr)
    throw std::bad_alloc();
  }
  return {start, Unmap{bytes}};
}

}  // namespace tessel::detail::reference::fibers
