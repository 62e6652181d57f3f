// Puts a listener before whatever has Kokkos's tool callbacks, which goes on getting its calls.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>

namespace tessel::detail::check {

/// A Listener has the static functions allocated and freed, for HostSpace alone, and kernel_begins and kernel_ends.
template <class Listener>
class ToolChain {
  using EventSet = Kokkos::Tools::Experimental::EventSet;

 public:
  static void link() {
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
  static void unlink() { Kokkos::Tools::Experimental::set_callbacks(earlier()); }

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

  static bool is_host(const Kokkos::Tools::SpaceHandle& space) {
    return std::strcmp(space.name, Kokkos::HostSpace::name()) == 0;
  }

  static void allocated(Kokkos::Tools::SpaceHandle space, const char* label, const void* block, std::uint64_t bytes) {
    if (is_host(space)) {
      Listener::allocated(label, block, bytes, sizeof(Kokkos::Impl::SharedAllocationHeader));
    }
    pass_on(earlier().allocate_data, space, label, block, bytes);
  }

  static void freed(Kokkos::Tools::SpaceHandle space, const char* label, const void* block, std::uint64_t bytes) {
    if (is_host(space)) {
      Listener::freed(block);
    }
    pass_on(earlier().deallocate_data, space, label, block, bytes);
  }

  template <auto Event>
  static void begins(const char* label, std::uint32_t device, std::uint64_t* id) {
    Listener::kernel_begins(label);
    pass_on(earlier().*Event, label, device, id);
  }

  template <auto Event>
  static void ends(std::uint64_t id) {
    Listener::kernel_ends();
    pass_on(earlier().*Event, id);
  }
};

}  // namespace tessel::detail::check
