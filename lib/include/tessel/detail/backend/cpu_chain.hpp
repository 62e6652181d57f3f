// Passes a prefix from each chunk of a CPU kernel to the next, so that a scan reads its input from memory once.
#pragma once

#include <atomic>
#include <tessel/detail/core/bits.hpp>
#include <thread>

namespace tessel::detail {

/// Chunks must be taken in order, as CpuTeams::share gives them.
template <class T>
class CpuChain {
 public:
  explicit CpuChain(const T& first) : value_(first) {}

  /// Whether all chunks before this one have passed.
  [[nodiscard]] bool has_reached(i64 chunk) const { return turn_.load(std::memory_order_acquire) >= chunk; }

  /// Waits until all chunks before this one have passed.
  void await(i64 chunk) const {
    for (int polls = 0; !has_reached(chunk); polls += polls < patience ? 1 : 0) {
      if (polls == patience) {
        std::this_thread::yield();  // there may be more threads than cores
      }
    }
  }

  /// Waits for the earlier chunks, and returns their prefix. The next chunk gets advance(prefix).
  template <class Advance>
  T pass(i64 chunk, const Advance& advance) {
    await(chunk);
    const T before = value_;
    value_ = advance(before);
    turn_.store(chunk + 1, std::memory_order_release);
    return before;
  }

  /// After the launch.
  [[nodiscard]] const T& total() const { return value_; }

 private:
  static constexpr int patience = 16384;

  alignas(64) std::atomic<i64> turn_{0};
  T value_;
};

}  // namespace tessel::detail
