// What Tessel's launches and Kokkos need to know about Reference, a space from outside Kokkos's tree.
#pragma once

#include <cstddef>
#include <cstring>
#include <tessel/check/reference.hpp>

namespace tessel::detail {

/// Reference is launched as a program built for an H100 would be, whose bounds ask the most of any other device.
template <>
struct DeviceTraits<Reference> {
  static constexpr Device built_for = [] {
    Device device = devices::h100;
    device.fp64_mma = false;
    return device;
  }();

  /// With so few SMs, a short input reaches the shapes that a GPU takes for a long one.
  static Device of(const Reference& exec) {
    Device device = exec.named_ != nullptr ? *exec.named_ : built_for;
    device.sms = 2;
    device.lanes = exec.options_.lanes;
    return device;
  }
};

}  // namespace tessel::detail

template <>
struct Kokkos::Tools::Experimental::DeviceTypeTraits<tessel::Reference> {
  static constexpr DeviceType id = DeviceType::Unknown;
  static int device_id(const tessel::Reference& /*exec*/) { return 0; }
};

template <>
struct Kokkos::Impl::MemorySpaceAccess<Kokkos::HostSpace, tessel::Reference::scratch_memory_space> {
  enum : bool { assignable = false, accessible = true, deepcopy = false };
};

// Kokkos compiles its own host copy for its own spaces only.
template <>
struct Kokkos::Impl::DeepCopy<Kokkos::HostSpace, Kokkos::HostSpace, tessel::Reference> {
  DeepCopy(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }
  DeepCopy(const tessel::Reference& /*exec*/, void* to, const void* from, std::size_t bytes)
      : DeepCopy(to, from, bytes) {}
};
