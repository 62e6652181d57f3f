// Records what Kokkos's tool interface sees.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <vector>

namespace tessel::test {

struct Events {
  std::vector<std::string> kernels;
  std::vector<std::string> allocations;
  std::vector<std::string> fences;
};

template <class Call>
Events events_of(const Call& call) {
  namespace tools = Kokkos::Tools::Experimental;
  static Events seen;
  seen = {};
  tools::set_begin_parallel_for_callback(
      [](const char* label, std::uint32_t, std::uint64_t*) { seen.kernels.emplace_back(label); });
  tools::set_begin_fence_callback([](const char* label, std::uint32_t, std::uint64_t*) {
    // Kokkos itself fences around each event while a tool is loaded.
    if (std::string(label).find("Tools::") == std::string::npos) {
      seen.fences.emplace_back(label);
    }
  });
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
        // On CUDA, Kokkos reports an allocation of no bytes for every team launch that has no level-1 scratch.
        if (bytes > 0) {
          seen.allocations.emplace_back(label);
        }
      });
  call();
  tools::set_begin_parallel_for_callback(nullptr);
  tools::set_begin_fence_callback(nullptr);
  tools::set_allocate_data_callback(nullptr);
  return seen;
}

}  // namespace tessel::test
