// Copies from global memory to scratch that a thread starts, and awaits later. A GPU that has no such instruction holds
// the elements in registers meanwhile.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

/// One thread's batches of up to `Count` copies. A batch is made by start(i, ...) for each i, then finish(i, ...) with
/// the same places, then end_copy_batch. Other threads may read it after await_copy_batches and a barrier.
template <class T, int Count>
class AsyncCopies {
 public:
  /// Copies zeros, and does not read `from`, unless it is `there`.
  TESSEL_FUNCTION void start([[maybe_unused]] int i, [[maybe_unused]] T* to, const T* from, bool there) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    constexpr int piece = alignof(T);
    TESSEL_UNROLL
    for (int done = 0; done < static_cast<int>(sizeof(T)); done += piece) {
      asm volatile("{\n.reg .pred skip;\nsetp.eq.u32 skip, %3, 0;\ncp.async.ca.shared.global [%0], [%1], %2, skip;\n}"
                   :
                   : "r"(static_cast<u32>(__cvta_generic_to_shared(to)) + done),
                     "l"(__cvta_generic_to_global(from) + done), "n"(piece), "r"(there ? 1 : 0));
    }
#else
    held_[i] = there ? *from : T{};
#endif
  }

  TESSEL_FUNCTION void finish([[maybe_unused]] int i, [[maybe_unused]] T* to) const {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 800
    *to = held_[i];
#endif
  }

 private:
  [[maybe_unused]] T held_[Count];
};

TESSEL_FUNCTION void end_copy_batch() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

/// Waits for all the thread's batches but the last `Pending`.
template <int Pending>
TESSEL_FUNCTION void await_copy_batches() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" : : "n"(Pending) : "memory");
#endif
}

}  // namespace tessel::detail
