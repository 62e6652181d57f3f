// Records what Kokkos's tool interface sees.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <new>
#include <set>
#include <string>
#include <vector>

namespace tessel::test {

struct Events {
  std::vector<std::string> kernels;
  /// Kokkos's numbers for the instances that the kernels were launched on.
  std::set<std::uint32_t> instances;
  std::vector<std::string> allocations;
  std::vector<std::string> fences;
  /// The profiling regions that were opened, how many are still open, and the kernels that were launched in none.
  std::vector<std::string> regions;
  int open_regions = 0;
  std::vector<std::string> kernels_outside_regions;
};

/// Removes the callbacks however a call ends.
struct Listening {
  Listening() = default;
  Listening(const Listening&) = delete;
  Listening& operator=(const Listening&) = delete;
  ~Listening() {
    namespace tools = Kokkos::Tools::Experimental;
    tools::set_begin_parallel_for_callback(nullptr);
    tools::set_begin_parallel_reduce_callback(nullptr);
    tools::set_begin_parallel_scan_callback(nullptr);
    tools::set_begin_fence_callback(nullptr);
    tools::set_allocate_data_callback(nullptr);
    tools::set_push_region_callback(nullptr);
    tools::set_pop_region_callback(nullptr);
  }
};

template <class Call>
Events events_of(const Call& call) {
  namespace tools = Kokkos::Tools::Experimental;
  static Events seen;
  seen = {};
  const Listening listening;
  const auto launched = [](const char* label, std::uint32_t instance, std::uint64_t*) {
    seen.kernels.emplace_back(label);
    seen.instances.insert(instance);
    if (seen.open_regions == 0) {
      seen.kernels_outside_regions.emplace_back(label);
    }
  };
  tools::set_push_region_callback([](const char* name) {
    seen.regions.emplace_back(name);
    ++seen.open_regions;
  });
  tools::set_pop_region_callback([] { --seen.open_regions; });
  tools::set_begin_parallel_for_callback(launched);
  tools::set_begin_parallel_reduce_callback(launched);
  tools::set_begin_parallel_scan_callback(launched);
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
  return seen;
}

/// Lets `allowed` of the call's allocations through Kokkos succeed, and fails the next. Returns whether it came to
/// that.
template <class Call>
bool fails_after_allocations(int allowed, const Call& call) {
  static int left = 0;
  // Kokkos reports memory that it has got already. The leak checker should not count it.
  static auto* const abandoned = new std::vector<const void*>;
  left = allowed;
  const Listening listening;
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char*, const void* memory, std::uint64_t bytes) {
        if (bytes > 0 && left-- == 0) {
          abandoned->push_back(memory);
          throw std::bad_alloc();
        }
      });
  try {
    call();
  } catch (const std::bad_alloc&) {
    return true;
  }
  return false;
}

}  // namespace tessel::test
