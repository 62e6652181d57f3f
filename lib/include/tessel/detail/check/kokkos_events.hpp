// Tells a check of Kokkos's allocations and launches, through the tool interface.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <tessel/detail/check/driver.hpp>
#include <tessel/detail/check/tool_chain.hpp>

namespace tessel::detail::check {

/// Listens for as long as it lives.
class KokkosEvents {
 public:
  KokkosEvents() {
    require_no_check();
    ToolChain<KokkosEvents>::link();
  }
  KokkosEvents(const KokkosEvents&) = delete;
  KokkosEvents& operator=(const KokkosEvents&) = delete;
  ~KokkosEvents() { ToolChain<KokkosEvents>::unlink(); }

  static void allocated(const char* label, const void* block, std::size_t bytes, std::size_t header_bytes) {
    note_allocation(label, block, bytes, header_bytes);
  }
  static void freed(const void* block) { note_deallocation(block); }
  static void kernel_begins(const char* label) { note_kernel_begin(label); }
  static void kernel_ends() {
    if (is_on_real_space()) {
      Kokkos::fence();  // so that a fault or a stall is laid to the kernel that caused it
    }
    note_kernel_end();
  }
};

}  // namespace tessel::detail::check
