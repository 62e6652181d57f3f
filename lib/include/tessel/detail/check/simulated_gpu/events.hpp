// Tells a whole program's checker of host Views, kernels' labels and DualViews, through Kokkos's tool interface.
#pragma once

#include <Kokkos_HostSpace.hpp>
#include <cstdint>
#include <impl/Kokkos_Profiling.hpp>
#include <tessel/detail/check/program.hpp>
#include <tessel/detail/check/tool_chain.hpp>

namespace tessel::detail::check {

struct ProgramListener {
  static void allocated(const char* label, const void* block, std::size_t bytes, std::size_t header_bytes) {
    program::host_view_allocated(label, block, header_bytes, bytes);
  }
  static void freed(const void* block) { program::host_view_freed(block); }
  static void kernel_begins(const char* label) { program::kernel_begins(label); }
  static void kernel_ends() { program::kernel_ends(); }
};

/// Kokkos overwrites the callbacks if it loads a tool, so this is called before and after it is initialised.
inline void listen_to_program() {
  namespace tools = Kokkos::Tools::Experimental;
  const auto first_callback = [] { return reinterpret_cast<std::uintptr_t>(tools::get_callbacks().allocate_data); };
  if (program::listener() != 0 && program::listener() == first_callback()) {
    return;
  }
  ToolChain<ProgramListener>::link();
  program::listener() = first_callback();
  if (tools::get_callbacks().sync_dual_view == nullptr) {
    tools::set_dual_view_sync_callback([](const char*, const void*, bool) { program::dual_view_synced(); });
  }
  // Otherwise Kokkos fences around every kernel for a tool's sake, which hides a missing fence.
  auto events = tools::get_callbacks();
  events.request_tool_settings = [](std::uint32_t /*count*/, tools::ToolSettings* settings) {
    settings->requires_global_fencing = false;
  };
  tools::set_callbacks(events);
}

}  // namespace tessel::detail::check
