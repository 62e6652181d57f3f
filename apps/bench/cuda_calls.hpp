// What the baselines on CUDA share.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "bench/baselines.hpp"

namespace tessel::bench {

template <class Status>
void require(Status status) {
  if (status != Status{}) {
    throw std::runtime_error("a CUDA library call failed with status " + std::to_string(status));
  }
}

template <class T>
std::shared_ptr<T> device_array(std::size_t count) {
  void* memory = nullptr;
  require(cudaMalloc(&memory, count * sizeof(T)));
  return {static_cast<T*>(memory), cudaFree};
}

/// CUB's calls give their workspace size when they are passed no workspace.
template <class Call>
ReadyCall with_workspace(const Call& call) {
  std::size_t bytes = 0;
  require(call(nullptr, bytes));
  return [call, bytes, workspace = device_array<char>(bytes)]() mutable { require(call(workspace.get(), bytes)); };
}

}  // namespace tessel::bench
