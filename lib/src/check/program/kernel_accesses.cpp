#include "check/program/kernel_accesses.hpp"

#include <link.h>

#include <algorithm>
#include <utility>

#include "check/memory_check.hpp"

namespace tessel::detail::check {
namespace {

using reference::fibers::Bytes;

/// The segments of the program and its libraries, and this thread's variables. A GPU has its own copy of the constants
/// among them, and its compiler rejects a kernel that names any other.
std::vector<Bytes> static_memory() {
  std::vector<Bytes> ranges;
  const auto add_module = [](dl_phdr_info* module, std::size_t /*size*/, void* list) {
    for (const auto* segment = module->dlpi_phdr; segment != module->dlpi_phdr + module->dlpi_phnum; ++segment) {
      if (segment->p_type == PT_LOAD || (segment->p_type == PT_TLS && module->dlpi_tls_data != nullptr)) {
        const void* const start =
            segment->p_type == PT_LOAD ? bytes_at(module->dlpi_addr + segment->p_vaddr) : module->dlpi_tls_data;
        static_cast<std::vector<Bytes>*>(list)->push_back({start, segment->p_memsz});
      }
    }
    return 0;
  };
  dl_iterate_phdr(add_module, &ranges);
  return ranges;
}

const Bytes* find_holder(const std::vector<Bytes>& ranges, Address address) {
  const auto found = std::find_if(ranges.begin(), ranges.end(), [&](Bytes range) { return contains(range, address); });
  return found != ranges.end() ? &*found : nullptr;
}

}  // namespace

KernelAccesses::KernelAccesses(Monitor& monitor, DeviceHeap& heap, const Regions& regions,
                               const reference::fibers::Launch& launch, const Operation& operation,
                               std::vector<Bytes> plumbing)
    : allocations_(monitor.allocations()),
      operation_(operation),
      fenced_(monitor.queues().fenced(operation.instance)),
      monitor_(monitor),
      regions_(regions),
      heap_(heap),
      work_(launch.work()),
      allowed_(std::move(plumbing)) {
  allowed_.push_back(work_.kernel.accumulators);
  for (int room = 0; room < work_.rooms() && work_.box == nullptr; ++room) {
    for (const int level : {0, 1}) {
      allowed_.push_back({launch.scratch(room, level), work_.shape.scratch_bytes[level]});
    }
  }
}

KernelAccesses::~KernelAccesses() {
  for (Allocation* const allocation : opened_) {
    allocation->open_traces = {};
  }
}

bool KernelAccesses::note(Address address, std::size_t bytes, Use use, u32 agent, const void* code) {
  Allocation* const found = allocations_.holding(address);
  if (found == nullptr && is_allowed(address)) {
    return true;
  }
  const std::pair<const reference::fibers::Work*, u32> thread{&work_, agent};
  const Actor actor{[&thread] { return thread_name(*thread.first, thread.second); }, operation_.instance, code};
  if (found != nullptr && found->memory != Memory::host) {
    const std::size_t inside = min(bytes, found->begin + found->size - address);
    note_within(actor, *found, address, inside, use);
    return inside == bytes;
  }
  if (const auto region = regions_.last_from(address); region != nullptr && address < region->high) {
    return false;
  }
  if (address >= Address{1} << 20) {  // below is a null pointer, which will be reported as that
    monitor_.note_wrong_space(
        actor, address, bytes, use,
        found != nullptr ? "It is host memory, which a GPU cannot touch. Give the kernel a View of the device."
                         : "It is in no View of the device. Suspect a pointer to host memory or to a freed View, a "
                           "capture by reference, or a member that the lambda reaches through `this`.");
  }
  return true;
}

void KernelAccesses::note_within(const Actor& actor, Allocation& allocation, Address address, std::size_t bytes,
                                 Use use) {
  const std::size_t offset = address - allocation.begin;
  const bool contested = monitor_.is_contested(allocation, operation_.instance, use);
  if (contested) {
    monitor_.check_fences(actor, allocation, address, bytes, use);
  }
  const bool may_be_stale =
      use != Use::write && std::any_of(allocation.mirrors.begin(), allocation.mirrors.end(),
                                       [](const Mirror* mirror) { return mirror->may_be_ahead(); });
  // An atomic store may be the first write.
  if (may_be_stale && use != Use::atomic_write && !has_written(allocation, offset)) {
    monitor_.check_device_read(actor, allocation, address, bytes);
  }
  if (use == Use::atomic_read) {
    return;
  }
  Trace* const traces = monitor_.traces_of(allocation, operation_, use);
  for_each_line(offset, bytes, [&](std::size_t line, u64 mask) { leave_trace(allocation, traces, use, line, mask); });
  if (!contested && !may_be_stale && allocation.open_traces[static_cast<int>(use)] == nullptr) {
    allocation.open_traces[static_cast<int>(use)] = traces;
    opened_.push_back(&allocation);
  }
}

void KernelAccesses::set_aside(Allocation& allocation, Trace& trace, std::size_t line) {
  written_.push_back({&allocation, &trace, line, std::exchange(trace.bytes, 0)});
}

bool KernelAccesses::has_written(const Allocation& allocation, std::size_t offset) const {
  return std::any_of(allocation.footprints.begin(), allocation.footprints.end(), [&](const Footprint& footprint) {
    const auto shows_it = [&](Use use) {
      const Trace* const traces = footprint.traces[static_cast<int>(use)].get();
      return traces != nullptr && traces[offset / line_bytes].operation == operation_.number &&
             (traces[offset / line_bytes].bytes >> offset % line_bytes & 1) != 0;
    };
    return shows_it(Use::write) || shows_it(Use::atomic_write);
  });
}

bool KernelAccesses::is_allowed(Address address) {
  const Bytes* range = find_holder(allowed_, address);
  if (const auto after = heap_.upper_bound(address); range == nullptr && after != heap_.begin()) {
    if (address - std::prev(after)->first < std::prev(after)->second) {
      return true;
    }
  }
  if (range == nullptr) {
    if (statics_.empty()) {
      statics_ = static_memory();
    }
    range = find_holder(statics_, address);
  }
  if (range != nullptr) {
    lately_allowed_[1] = std::exchange(lately_allowed_[0], *range);
  }
  return range != nullptr;
}

void KernelAccesses::finish(Stores stores, const std::string& kernel, std::vector<LaunchOutput>* outputs) {
  std::map<u64, std::pair<Allocation*, u64>> views;  // by serial number, with the digest
  auto view = views.end();
  for (const auto& [allocation, trace, line, earlier_bytes] : written_) {
    if (view == views.end() || view->first != allocation->serial) {
      view = views.try_emplace(allocation->serial, allocation, 0).first;
    }
    view->second.second += outputs != nullptr ? digest_of_line(allocation->begin, line, trace->bytes) : 0;
    if (stores == Stores::values && !allocation->region->written.empty()) {
      allocation->region->written[line] |= trace->bytes;
    }
    for (Mirror* const mirror : allocation->mirrors) {
      mirror->device_wrote(line, trace->bytes);
    }
    trace->bytes |= earlier_bytes;
  }
  for (const auto& [serial, entry] : views) {
    const auto [allocation, digest] = entry;
    stores == Stores::construction ? allocation->region->mark_initialised() : void(allocation->was_written = true);
    if (outputs != nullptr && is_compared(kernel, allocation->label)) {
      outputs->push_back({kernel, allocation->label, digest});
    }
  }
}

}  // namespace tessel::detail::check
