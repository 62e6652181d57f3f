// A View of the device and its mirror: which of the two was written later, byte by byte.
#pragma once

#include <optional>
#include <vector>

#include "check/evidence.hpp"
#include "check/program/allocation.hpp"

namespace tessel::detail::check {

/// Offsets count from the first byte of either. Host threads call the inline functions while they hold no lock.
class Mirror {
 public:
  Mirror(Allocation& host, Allocation& device);

  Allocation& host;
  Allocation& device;
  /// Whether a build with no GPU has one View for the two, as in a DualView. Unknown until it matters.
  std::optional<bool> is_alias;
  bool was_copied = false;
  /// Of a mirror that is no alias: a fault, if it is never copied.
  std::optional<Evidence> suspicion;

  [[nodiscard]] bool may_be_ahead() const { return may_be_ahead_; }

  /// Returns whether an access of the host to these bytes of a line needs nothing more.
  [[nodiscard, gnu::always_inline]] bool passes(std::size_t line, u64 mask, bool write) const {
    return write ? (lines_[line].host_later & mask) == mask : (lines_[line].device_later & mask) != mask;
  }

  void host_writes(std::size_t offset, std::size_t bytes);
  void device_wrote(std::size_t line, u64 mask);
  /// Neither is later: one was copied to the other, or the mirror serves another View.
  void settle(std::size_t offset, std::size_t bytes);
  /// The host's writes have been copied elsewhere, and so were not meant for this View.
  void spend_host_writes(std::size_t offset, std::size_t bytes);
  void forget_device_writes();
  /// What the mirror holds now was not written by the user.
  void take_as_initial();

  /// Whether all these bytes were written later on the other side, and the two differ. A struct's padding may differ
  /// alone.
  bool is_stale_on_host(std::size_t offset, std::size_t bytes);
  [[nodiscard]] bool is_stale_on_device(std::size_t offset, std::size_t bytes) const;

 private:
  struct State {
    u64 host_later = 0;
    u64 device_later = ~u64{0};
    /// Of the mirror's line, or 0 if the host has been seen to write it since. It reveals a write that was not seen,
    /// such as fread's.
    u64 digest = 0;
  };

  [[nodiscard]] u64 digest_now(std::size_t line) const;
  [[nodiscard]] bool all_later(u64 State::*side, std::size_t offset, std::size_t bytes) const;

  std::vector<State> states_;
  State* lines_;
  bool may_be_ahead_ = false;
};

}  // namespace tessel::detail::check
