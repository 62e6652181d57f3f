// Tells Kokkos, and so Tessel, that the CUDA device is another. Kokkos then rejects what it would reject there.
#pragma once

#include <Kokkos_Core.hpp>
#include <map>
#include <string>
#include <tessel/detail/backend/device.hpp>

#ifdef KOKKOS_ENABLE_CUDA

namespace tessel::test {

/// Puts the properties back when it ends.
class ToldDevice {
 public:
  ToldDevice() = default;
  ToldDevice(const ToldDevice&) = delete;
  ToldDevice& operator=(const ToldDevice&) = delete;
  ~ToldDevice() { properties = before_; }

  /// For one of NVIDIA's, which must have no more room in an SM than the real one.
  void take_limits(const detail::Device& device) {
    const std::map<std::string, int> capabilities{{"V100", 70}, {"T4", 75}, {"A100", 80}, {"L40S", 89}, {"H100", 90}};
    properties.major = capabilities.at(device.name) / 10;
    properties.minor = capabilities.at(device.name) % 10;
    properties.multiProcessorCount = device.sms;
    properties.maxThreadsPerMultiProcessor = device.threads_per_sm;
    properties.maxBlocksPerMultiProcessor = device.teams_per_sm;
    properties.sharedMemPerMultiprocessor = device.scratch_per_sm;
  }

  cudaDeviceProp& properties = const_cast<cudaDeviceProp&>(Kokkos::Cuda().cuda_device_prop());

 private:
  cudaDeviceProp before_ = properties;
};

}  // namespace tessel::test

#endif
