// Registers the simulated GPU with Kokkos, so that Kokkos::initialize and Kokkos::fence reach it.
#pragma once

#include <memory>
#include <ostream>
#include <string>
#include <tessel/detail/check/blind_spot.hpp>
#include <tessel/detail/check/simulated_gpu/space.hpp>

namespace tessel::detail::check {

static_assert(atomics_blind_spot() == nullptr,
              "tessel-check-c++ cannot see this Kokkos's atomics. Use Kokkos 4 or later without "
              "Kokkos_ENABLE_ATOMICS_BYPASS, or a Kokkos 3 with OpenMP and no named x86 architecture");

#if KOKKOS_VERSION >= 30700
struct Registration final : Kokkos::Impl::ExecSpaceBase {
  void initialize(const Kokkos::InitializationSettings& /*settings*/) override { program::stand_guard(); }
  void finalize() override { program::fence_all(); }
  void static_fence(const std::string& label) override {
    if (label.rfind("Kokkos::Tools::", 0) != 0) {  // a loaded tool's fences are not the program's
      program::fence_all();
    }
  }
#else
struct Registration final : Kokkos::Impl::ExecSpaceInitializerBase {
  void initialize(const Kokkos::InitArguments& /*arguments*/) override { program::stand_guard(); }
  void finalize(bool /*all_spaces*/) override { program::fence_all(); }
  void fence() override { program::fence_all(); }
#if KOKKOS_VERSION >= 30500
  void fence(const std::string& /*label*/) override { program::fence_all(); }
#endif
#endif
  void print_configuration(std::ostream& out, bool verbose) override {
    SimulatedGpu::print_configuration(out, verbose);
  }
};

inline const bool is_registered = [] {
  program::start();
  listen_to_program();
  Kokkos::Impl::ExecSpaceManager::get_instance().register_space_factory("190_SimulatedGpu",
                                                                        std::make_unique<Registration>());
  return true;
}();

}  // namespace tessel::detail::check
