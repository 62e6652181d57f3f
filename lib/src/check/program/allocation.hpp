// The allocations of a whole program, and what queued work has done to each of their bytes.
#pragma once

#include <array>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <string>
#include <tessel/detail/check/program.hpp>
#include <vector>

#include "check/regions.hpp"

namespace tessel::detail::check {

/// Instances may share a word through atomics alone, so an atomic load leaves no trace.
enum class Use { read, write, atomic_write, atomic_read };
inline constexpr int traced_uses = 3;

inline bool writes(Use use) { return use == Use::write || use == Use::atomic_write; }

/// Calls visit(line, mask) for each line that has some of these bytes, counted from an allocation's first.
template <class Visit>
void for_each_line(std::size_t offset, std::size_t bytes, const Visit& visit) {
  for (std::size_t line = offset / line_bytes; line * line_bytes < offset + bytes; ++line) {
    visit(line, bytes_within(line * line_bytes, offset, offset + bytes));
  }
}

/// The bytes of a line that an instance has used, and the last of its operations to do so. Once that is fenced the
/// trace means nothing, so a fence need not clear it.
struct Trace {
  u64 bytes;
  u64 operation;
};

struct FreeMemory {
  void operator()(void* block) const { std::free(block); }
};

/// What one instance has done to one allocation, by Use.
struct Footprint {
  int instance = default_instance;
  std::array<u64, traced_uses> last_operation{};
  std::array<std::unique_ptr<Trace[], FreeMemory>, traced_uses> traces;
};

class Mirror;

struct Allocation {
  /// The data. Other host threads read these, and `mirror`, while they hold no lock.
  Address begin = 0;
  std::size_t size = 0;
  Memory memory = Memory::host;
  /// Whether some footprint may be of work that has not been fenced.
  bool may_be_busy = false;
  /// If it mirrors a View of the device.
  Mirror* mirror = nullptr;

  /// For the running operation, by Use: its traces, if it can add to them with no further check.
  std::array<Trace*, traced_uses + 1> open_traces{};

  std::string label;
  u32 site = 0;
  /// Counts allocations in the order of their making.
  u64 serial = 0;
  std::vector<Footprint> footprints;
  /// For memory that kernels may touch.
  std::shared_ptr<Region> region;
  std::unique_ptr<void, FreeMemory> storage;
  /// For device memory: its mirrors, and whether anything but its initialisation has written it.
  std::vector<Mirror*> mirrors;
  bool was_written = false;

  [[nodiscard]] bool holds(Address address) const { return address - begin < size; }
  [[nodiscard]] std::size_t lines() const { return ceil_div(size, line_bytes); }
};

}  // namespace tessel::detail::check
