// The default execution space of a program that tessel-check-c++ has built. It runs teams as Reference does.
#pragma once

#include <Kokkos_Layout.hpp>
#include <Kokkos_ScratchSpace.hpp>
#include <cstdint>
#include <ostream>
#include <string>
#include <tessel/detail/check/driver.hpp>
#include <tessel/detail/check/simulated_gpu/events.hpp>
#include <tessel/detail/check/simulated_gpu/memory.hpp>

namespace tessel::detail::check {

class SimulatedGpu {
 public:
  using execution_space = SimulatedGpu;
  using memory_space = DeviceSpace;
  using device_type = Kokkos::Device<SimulatedGpu, memory_space>;
  using array_layout = Kokkos::LayoutLeft;
  using size_type = memory_space::size_type;
  using index_type = std::make_signed_t<size_type>;
  using scratch_memory_space = Kokkos::ScratchMemorySpace<SimulatedGpu>;

  SimulatedGpu() {
    static bool listens = false;
    if (!listens && !is_under_way()) {  // a check has the callbacks until it ends
      listens = true;
      listen_to_program();
    }
  }

  /// One that runs independently of all others.
  static SimulatedGpu another() {
    SimulatedGpu exec;
    exec.instance_ = program::new_instance();
    return exec;
  }

  [[nodiscard]] int instance() const { return instance_; }

  static const char* name() { return "SimulatedGpu"; }
  static int concurrency() { return reference::fibers::resident_teams * reference::fibers::max_team_fibers; }
  void fence(const std::string& /*label*/ = {}) const { program::fence(instance_); }
  static void print_configuration(std::ostream& out, bool /*verbose*/ = false) {
    const reference::Machine machine = program::machine();
    out << "SimulatedGpu: " << machine.lanes << " lanes, seed " << machine.seed << '\n';
  }

  friend bool operator==(const SimulatedGpu& a, const SimulatedGpu& b) { return a.instance_ == b.instance_; }
  friend bool operator!=(const SimulatedGpu& a, const SimulatedGpu& b) { return !(a == b); }

  // Kokkos calls these.
  static bool in_parallel() { return false; }
  static bool impl_is_initialized() { return true; }
  [[nodiscard]] std::uint32_t impl_instance_id() const { return instance_ + 1; }
  static int impl_max_hardware_threads() { return concurrency(); }
  static int impl_hardware_thread_id() { return reference::fibers::own_slot(); }

 private:
  int instance_ = default_instance;
};

}  // namespace tessel::detail::check

template <tessel::detail::check::Memory Kind>
struct Kokkos::Impl::MemorySpaceAccess<tessel::detail::check::SimulatedSpace<Kind>,
                                       tessel::detail::check::SimulatedGpu::scratch_memory_space>
    : tessel::detail::check::SpaceAccess<false, true> {};

template <>
struct Kokkos::Impl::MemorySpaceAccess<Kokkos::HostSpace, tessel::detail::check::SimulatedGpu::scratch_memory_space>
    : tessel::detail::check::SpaceAccess<false, true> {};
