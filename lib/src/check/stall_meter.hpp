// Tells a launch that is stuck from one that is only slow, by counting steps and not seconds, so that a seed replays
// it.
#pragma once

#include <cstddef>
#include <cstring>

#include "check/regions.hpp"

namespace tessel::detail::check {

/// A store is announced before it is made, so whether it changed anything shows only later.
class PendingStore {
 public:
  PendingStore() = default;
  PendingStore(Address address, std::size_t bytes) : address_(address), bytes_(min(bytes, sizeof before_)) {
    std::memcpy(before_, bytes_at(address_), bytes_);
  }

  [[nodiscard]] bool has_changed() const {
    return bytes_ != 0 && std::memcmp(bytes_at(address_), before_, bytes_) != 0;
  }

 private:
  Address address_ = 0;
  std::size_t bytes_ = 0;
  char before_[16] = {};
};

/// Progress is a change to memory, a first touch of a line, or the end of a thread.
class StallMeter {
 public:
  /// A poll that finds nothing new says more of a hang than a load does.
  enum Cost : u32 { access = 1, meeting = 8, poll = 64 };

  /// Returns whether the launch is stuck.
  bool spend(u32 cost) { return (idle_ += cost) > budget; }
  void progress() {
    idle_ = 0;
    store_ = {};
  }

  /// In a long lull, threads are no longer interrupted: one that only computes then gets to its end.
  [[nodiscard]] bool may_interrupt() const { return idle_ < budget / 2; }

  void will_store(Address address, std::size_t bytes) {
    if (idle_ < budget / 256) {
      return;
    }
    if (store_.has_changed()) {
      progress();
    } else {
      store_ = PendingStore(address, bytes);
    }
  }

 private:
  static constexpr u32 budget = 1U << 28;

  u32 idle_ = 0;
  PendingStore store_;
};

}  // namespace tessel::detail::check
