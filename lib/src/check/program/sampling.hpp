// Chooses the launches in which races and unwritten memory are sought, which takes several times as long.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::check {

/// One for each kernel's code.
class Sampling {
 public:
  /// Counts a launch. The first two are watched in full, and all while the kernel has cost little; after that the 32nd,
  /// the 64th, the 128th and so on.
  bool takes_next() {
    ++launches_;
    return launches_ <= 2 || steps_ < cheap_steps || (launches_ >= 32 && (launches_ & (launches_ - 1)) == 0);
  }

  /// A step is a load, a store or a barrier.
  void spent(u64 steps) { steps_ += steps; }

 private:
  static constexpr u64 cheap_steps = u64{1} << 24;  // a fraction of a second

  u64 launches_ = 0;
  u64 steps_ = 0;
};

}  // namespace tessel::detail::check
