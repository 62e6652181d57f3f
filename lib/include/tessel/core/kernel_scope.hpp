// What a CPU thread sets up around a kernel, so that the user's compiler flags do not reach into it.
#pragma once

#include <cstdint>

namespace tessel::detail {

/// While it lives, the calling thread keeps subnormal numbers, as a GPU does. A program that icpx compiles, or that is
/// linked with -ffast-math, starts with them flushed to zero.
///
/// Both ends are also compiler barriers. Kernels read a View as another type of its size, and lay their own types over
/// workspace and scratch, so type-based alias analysis must not move an access into or out of one.
class KernelScope {
 public:
  KernelScope();
  KernelScope(const KernelScope&) = delete;
  KernelScope& operator=(const KernelScope&) = delete;
  ~KernelScope();

 private:
  std::uint64_t flushing_;  // the bits of the control register to put back
};

}  // namespace tessel::detail
