// Tells a check of Kokkos's allocations and launches, through the tool interface.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>
#include <tessel/detail/check/driver.hpp>

namespace tessel::detail::check {

/// Listens for as long as it lives. A tool that was loaded before goes on getting its calls.
class KokkosEvents {
  using EventSet = Kokkos::Tools::Experimental::EventSet;

 public:
  KokkosEvents() {
    require_no_check();
    EventSet events = earlier() = Kokkos::Tools::Experimental::get_callbacks();
    events.allocate_data = allocated;
    events.deallocate_data = freed;
    events.begin_parallel_for = begins<&EventSet::begin_parallel_for>;
    events.begin_parallel_reduce = begins<&EventSet::begin_parallel_reduce>;
    events.begin_parallel_scan = begins<&EventSet::begin_parallel_scan>;
    events.end_parallel_for = ends<&EventSet::end_parallel_for>;
    events.end_parallel_reduce = ends<&EventSet::end_parallel_reduce>;
    events.end_parallel_scan = ends<&EventSet::end_parallel_scan>;
    Kokkos::Tools::Experimental::set_callbacks(events);
  }
  KokkosEvents(const KokkosEvents&) = delete;
  KokkosEvents& operator=(const KokkosEvents&) = delete;
  ~KokkosEvents() { Kokkos::Tools::Experimental::set_callbacks(earlier()); }

 private:
  static EventSet& earlier() {
    static EventSet events;
    return events;
  }

  template <class Callback, class... Arguments>
  static void pass_on(Callback callback, Arguments... arguments) {
    if (callback != nullptr) {
      callback(arguments...);
    }
  }

  static void allocated(Kokkos::Tools::SpaceHandle space, const char* label, const void* block, std::uint64_t bytes) {
    if (std::strcmp(space.name, Kokkos::HostSpace::name()) == 0) {
      note_allocation(label, block, bytes, sizeof(Kokkos::Impl::SharedAllocationHeader));
    }
    pass_on(earlier().allocate_data, space, label, block, bytes);
  }

  static void freed(Kokkos::Tools::SpaceHandle space, const char* label, const void* block, std::uint64_t bytes) {
    note_deallocation(block);
    pass_on(earlier().deallocate_data, space, label, block, bytes);
  }

  template <auto Event>
  static void begins(const char* label, std::uint32_t device, std::uint64_t* id) {
    note_kernel_begin(label);
    pass_on(earlier().*Event, label, device, id);
  }

  template <auto Event>
  static void ends(std::uint64_t id) {
    if (is_on_real_space()) {
      Kokkos::fence();  // so that a fault or a stall is laid to the kernel that caused it
    }
    note_kernel_end();
    pass_on(earlier().*Event, id);
  }
};

/// Why the compiler cannot instrument this Kokkos's atomics, or null if it can.
constexpr const char* atomics_blind_spot() {
#if KOKKOS_VERSION < 30700 && defined(KOKKOS_ENABLE_ASM) && defined(KOKKOS_ENABLE_ISA_X86_64) && \
    !defined(KOKKOS_ENABLE_IMPL_DESUL_ATOMICS)
  return "This Kokkos was built for a named x86 architecture, and has its atomics in assembly. Check with one built "
         "with no Kokkos_ARCH for the CPU, or with Kokkos 4.";
#elif defined(KOKKOS_ENABLE_SERIAL_ATOMICS) || defined(KOKKOS_ENABLE_ATOMICS_BYPASS)
  return "This Kokkos has plain loads and stores for atomics. Check with one built with OpenMP, and without "
         "Kokkos_ENABLE_ATOMICS_BYPASS.";
#else
  return nullptr;
#endif
}

}  // namespace tessel::detail::check
