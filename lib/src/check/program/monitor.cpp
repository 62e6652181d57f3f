// The monitor's entry points, and its check of spaces. Fences are in monitor_fences.cpp, and mirrors in
// monitor_mirrors.cpp.
#include "check/program/monitor.hpp"

#include "check/memory_check.hpp"

namespace tessel::detail::check {

Monitor::Monitor(Notebook& notebook, std::function<void()> report) : notebook_(notebook), report_(std::move(report)) {
  standing = this;
}

void Monitor::host_touches(Address address, std::size_t bytes, Use use, const void* code) {
  if (thread_is_inside) {
    return;
  }
  Allocation* const found = allocations_.holding(address);
  if (found == nullptr && !is_loose(address, bytes)) {
    return;
  }
  if (found != nullptr && found->mirror != nullptr && !found->may_be_busy && (writes(use) || constructing_)) {
    if (!constructing_) {
      found->mirror->host_writes(address - found->begin, min(bytes, found->begin + found->size - address));
    }
    return;
  }
  const Inside inside(*this);
  const Actor host{[] { return "the host"; }, no_instance, code};
  if (found != nullptr && found->memory == Memory::device) {
    note_wrong_space(host, address, bytes, use,
                     "It is device memory, which only kernels and deep_copy can touch. Use a mirror, or SharedSpace.");
  } else if (use == Use::read || use == Use::write) {
    touch_at_once(host, address, bytes, use);
  }
  report_();
}

void Monitor::mpi_touches(const char* function, Address address, std::size_t bytes, Use use, bool gpu_aware) {
  const Actor mpi{[function] { return function; }};
  const Allocation* const found = allocations_.holding(address);
  if (found != nullptr && found->memory == Memory::device && !gpu_aware) {
    note_wrong_space(mpi, address, bytes, use, "It is device memory, and this MPI is not GPU-aware. Pass a mirror.");
  } else {
    touch_at_once(mpi, address, bytes, use);
  }
}

void Monitor::touch_at_once(const Actor& actor, Address address, std::size_t bytes, Use use) {
  Allocation* const found = allocations_.holding(address);
  if (found == nullptr) {
    check_loose(actor, address, bytes, use);
    return;
  }
  const std::size_t offset = address - found->begin;
  bytes = min(bytes, found->size - offset);
  check_fences(actor, *found, address, bytes, use);
  if (use == Use::read) {
    found->mirror != nullptr ? check_host_read(actor, *found->mirror, address, bytes)
                             : check_device_read(actor, *found, address, bytes);
  } else if (found->mirror != nullptr) {
    found->mirror->host_writes(offset, bytes);
  } else {
    found->was_written = true;
    for (Mirror* const mirror : found->mirrors) {
      for_each_line(offset, bytes, [&](std::size_t line, u64 mask) { mirror->device_wrote(line, mask); });
    }
  }
}

void Monitor::note_wrong_space(const Actor& actor, Address address, std::size_t bytes, Use use,
                               const char* explanation) {
  const Allocation* const allocation = allocations_.holding(address);
  if (!is_new(Fault::wrong_space, actor, allocation)) {
    return;
  }
  Evidence evidence = evidence_of(Fault::wrong_space, actor, address, bytes, use);
  evidence.explanation = explanation;
  if (allocation != nullptr) {
    evidence.suspects.push_back({"the View", "was allocated", allocation->site});
  }
  notebook_.add(std::move(evidence));
}

bool Monitor::is_new(Fault fault, const Actor& actor, const Allocation* allocation, u32 other_site) {
  // A kernel's launch tells apart the callers of a helper. A copy or a call of MPI has only its stack.
  const u32 own_site = actor.code != nullptr ? notebook_.launch : notebook_.sites.here();
  const u32 made_at = allocation != nullptr ? allocation->site : 0;
  return noted_.emplace(fault, actor.code, own_site, made_at * 65599 + other_site).second;
}

Evidence Monitor::evidence_of(Fault fault, const Actor& actor, Address address, std::size_t bytes, Use use) {
  constexpr Access accesses[] = {Access::read, Access::write, Access::atomic_write, Access::atomic_read};
  const Access access = accesses[static_cast<int>(use)];
  Evidence evidence{
      fault, {{actor.name(), verb(access), notebook_.sites.here(actor.code), access}}, "", address, bytes};
  if (const Allocation* const allocation = allocations_.holding(address)) {
    evidence.region = std::make_shared<Region>();
    evidence.region->label = allocation->label;
    evidence.region->begin = allocation->begin;
    evidence.region->end = allocation->begin + allocation->size;
  }
  return evidence;
}

}  // namespace tessel::detail::check
