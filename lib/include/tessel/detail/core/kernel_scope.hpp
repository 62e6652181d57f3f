// What a CPU thread sets up around a kernel, so that the user's compiler flags do not reach into it.
#pragma once

#include <cstdint>
#include <tessel/detail/core/bits.hpp>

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

/// Calls call(closure) within a KernelScope.
void call_with_subnormals(void (*call)(const void* closure), const void* closure);

/// Returns compute(), which is trivially copyable, with subnormal numbers kept. A scope in the caller would not do:
/// a compiler may move arithmetic on registers across it. `compute` should capture by reference, and must not be hot.
TESSEL_MAY_CALL_HOST
template <class Compute>
TESSEL_FUNCTION auto with_subnormals(const Compute& compute) {
#if TESSEL_HOST_PASS
  Blank<decltype(compute())> result;
  const auto store = [&] { result.value = compute(); };
  call_with_subnormals([](const void* closure) { (*static_cast<decltype(&store)>(closure))(); }, &store);
  return result.value;
#else
  return compute();
#endif
}

}  // namespace tessel::detail
