// Launches a kernel that sizes its scratch at run time, up to all that the device allows a team. On CUDA that is more
// than Kokkos gives.
//
// Such a kernel's Scratch is a header, which `words_after` then follows; or on CUDA, as large as it needs.
#pragma once

#include <tessel/detail/backend/launch_direct.hpp>
#include <tessel/detail/backend/launch_gpu.hpp>

namespace tessel::detail {

/// The header of a kernel that needs none.
struct alignas(16) OnlyWords {};

template <class Scratch>
TESSEL_FUNCTION u32* words_after(Scratch& header) {
  static_assert(sizeof(Scratch) % 16 == 0 && sizeof(Scratch) <= 128);
  return reinterpret_cast<u32*>(&header + 1);
}

/// Whether the device that the program is built for holds so many teams with this much scratch in an SM.
template <class Exec>
constexpr bool is_built_with_room([[maybe_unused]] int teams, [[maybe_unused]] std::size_t scratch_bytes) {
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (std::is_same_v<Exec, Gpu>) {
    return teams * (scratch_bytes + devices::kib) <= DeviceTraits<Gpu>::built_for.scratch_per_sm;
  }
#endif
  return false;
}

/// The most words that can follow a header.
template <class Exec>
int most_scratch_words(const Exec& exec) {
  constexpr int kept_bytes = 512;  // for the header, and Kokkos's collectives
  int bytes = device_of(exec).scratch_per_team;
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (std::is_same_v<Exec, Gpu>) {
    bytes = most_scratch_bytes(exec);
  }
#endif
  return (bytes - kept_bytes) / static_cast<int>(sizeof(u32));
}

template <class Exec, class Kernel>
void launch_roomy(const Exec& exec, const char* label, i64 teams, const Kernel& kernel, i64 words = 0) {
  const auto bytes = static_cast<std::size_t>(words) * sizeof(u32);
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (std::is_same_v<Exec, Gpu>) {
    launch_directly(exec, label, kernel, [&](const void* function, dim3 shape, void** arguments) {
      launch_with_scratch(exec, label, function, static_cast<int>(teams), shape,
                          static_cast<int>(sizeof(typename Kernel::Scratch) + bytes), arguments);
      return true;
    });
  } else  // NOLINT(readability-braces-around-statements): the braces follow
#endif
  {
    constexpr LaunchBounds bounds = launch_bounds(DeviceTraits<Exec>::built_for, GpuLaunch<Exec, Kernel>::footprint, 1);
    launch_with_bounds<bounds.most_threads, bounds.least_resident>(exec, label, static_cast<int>(teams),
                                                                   device_of(exec).lanes, kernel, bytes);
  }
}

}  // namespace tessel::detail
