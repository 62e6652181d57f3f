// Follows every access of one launch on the simulated GPU, at little cost: it leaves the traces that later work is
// checked against, and hands the monitor what may be a fault.
#pragma once

#include <map>
#include <vector>

#include "check/launch_outputs.hpp"
#include "check/program/monitor.hpp"
#include "reference/launch.hpp"

namespace tessel::detail::check {

/// Memory outside any View that a kernel may touch, by its first address: its size.
using DeviceHeap = std::map<Address, std::size_t>;

class KernelAccesses {
 public:
  /// `plumbing` is the host's memory through which Reference's code reaches the kernel.
  KernelAccesses(Monitor& monitor, DeviceHeap& heap, const Regions& regions, const reference::fibers::Launch& launch,
                 const Operation& operation, std::vector<reference::fibers::Bytes> plumbing);
  KernelAccesses(const KernelAccesses&) = delete;
  KernelAccesses& operator=(const KernelAccesses&) = delete;
  ~KernelAccesses();

  /// Returns whether it has dealt with the access, as it does with most.
  [[gnu::always_inline]] bool try_note(Address address, std::size_t bytes, Use use) {
    Allocation* const found = allocations_.near(address);
    if (found == nullptr) {
      return contains(lately_allowed_[0], address) || contains(lately_allowed_[1], address);
    }
    Trace* const traces = found->open_traces[static_cast<int>(use)];
    const std::size_t offset = address - found->begin;
    if (traces == nullptr || offset + bytes > found->size || offset >= found->size ||
        offset % line_bytes + bytes > line_bytes) {
      return false;
    }
    leave_trace(*found, traces, use, offset / line_bytes, ~u64{0} >> (line_bytes - bytes) << offset % line_bytes);
    return true;
  }

  /// Returns false for an access just outside a View.
  bool note(Address address, std::size_t bytes, Use use, u32 agent, const void* code);
  void add_device_heap(reference::fibers::Bytes block) { heap_[address_of(block.data)] = block.size; }

  /// What the kernel's stores are: its own, those of Kokkos's constructors, or copies of what may be unwritten.
  enum class Stores { values, construction, copies };
  /// Ends the launch. If `outputs` is not null, it gains one for each View written.
  void finish(Stores stores, const std::string& kernel, std::vector<LaunchOutput>* outputs);

 private:
  /// A line that this launch has written, and the bytes that earlier work on the instance had.
  struct WrittenLine {
    Allocation* allocation;
    Trace* trace;
    std::size_t line;
    u64 earlier_bytes;
  };

  [[gnu::always_inline]] void leave_trace(Allocation& allocation, Trace* traces, Use use, std::size_t line, u64 mask) {
    Trace& trace = traces[line];
    if (trace.operation != operation_.number) {
      trace = {trace.operation > fenced_ ? trace.bytes : 0, operation_.number};
      if (use != Use::read) {
        set_aside(allocation, trace, line);
      }
    }
    trace.bytes |= mask;
  }

  void set_aside(Allocation& allocation, Trace& trace, std::size_t line);
  bool is_allowed(Address address);
  [[nodiscard]] bool has_written(const Allocation& allocation, std::size_t offset) const;
  void note_within(const Actor& actor, Allocation& allocation, Address address, std::size_t bytes, Use use);

  const Allocations& allocations_;
  Operation operation_;
  u64 fenced_;
  reference::fibers::Bytes lately_allowed_[2];
  Monitor& monitor_;
  const Regions& regions_;
  DeviceHeap& heap_;
  const reference::fibers::Work& work_;
  std::vector<reference::fibers::Bytes> allowed_;
  std::vector<reference::fibers::Bytes> statics_;
  std::vector<Allocation*> opened_;
  std::vector<WrittenLine> written_;
};

}  // namespace tessel::detail::check
