// The monitor's check for stale_copy.
//
// create_mirror_view, and so a DualView, gives the View itself in a build with no GPU. A read that would there see
// another value is a fault, on either side. create_mirror gives a second array in every build, which may serve any
// purpose, so it is at fault only if it is filled and never copied, while kernels read a View that nothing has written.
#include <algorithm>

#include "check/findings.hpp"
#include "check/program/monitor.hpp"

namespace tessel::detail::check {
namespace {

constexpr const char* both_ways =
    "Copy it with deep_copy, or in a DualView call modify on the side written and then sync.";

}  // namespace

void Monitor::pair(Allocation& host, Allocation& device) {
  newest_mirror_ = host.mirror = &mirrors_.emplace_back(host, device);
  device.mirrors.push_back(host.mirror);
}

void Monitor::unpair(Allocation& allocation) {
  for (Mirror* const mirror : allocation.mirror != nullptr ? std::vector{allocation.mirror} : allocation.mirrors) {
    if (mirror->suspicion && !mirror->was_copied) {
      notebook_.evidence.push_back(*mirror->suspicion);
    }
    std::vector<Mirror*>& others = mirror->device.mirrors;
    others.erase(std::find(others.begin(), others.end(), mirror));
    mirror->host.mirror = newest_mirror_ = nullptr;
    mirrors_.remove_if([&](const Mirror& one) { return &one == mirror; });
  }
}

void Monitor::unpair_all() {
  while (!mirrors_.empty()) {
    unpair(mirrors_.front().host);
  }
}

void Monitor::pair_last_copy() {
  Allocation* host = allocations_.holding(last_copy_[0]);
  Allocation* device = allocations_.holding(last_copy_[1]);
  if (host == nullptr || device == nullptr) {
    return;
  }
  if (host->memory == Memory::device) {
    std::swap(host, device);
  }
  if (host->memory == Memory::device || device->memory != Memory::device || host->size != device->size) {
    return;
  }
  if (host->mirror == nullptr) {
    pair(*host, *device);
    host->mirror->settle(0, host->size);
  }
  host->mirror->is_alias = true;
}

void Monitor::end_construction() {
  if (newest_mirror_ != nullptr && !newest_mirror_->may_be_ahead()) {
    newest_mirror_->take_as_initial();
  }
  newest_mirror_ = nullptr;
  constructing_ = false;
}

bool Monitor::is_alias(Mirror& mirror) const {
  if (!mirror.is_alias) {
    mirror.is_alias = is_within(notebook_.sites, mirror.host.site, "create_mirror_view");
  }
  return *mirror.is_alias;
}

void Monitor::check_host_read(const Actor& actor, Mirror& mirror, Address address, std::size_t bytes) {
  const std::size_t offset = address - mirror.host.begin;
  if (constructing_ || !mirror.is_stale_on_host(offset, bytes)) {
    return;
  }
  if (!is_alias(mirror)) {
    mirror.forget_device_writes();
  } else if (is_new(Fault::stale_copy, actor, &mirror.host)) {
    Evidence evidence = evidence_of(Fault::stale_copy, actor, address, bytes, Use::read);
    evidence.suspects.push_back({"the mirror", "was made", mirror.host.site});
    evidence.explanation = "On the device, " + mirror.device.label + " has a later value there. " + both_ways;
    notebook_.add(std::move(evidence));
  }
}

void Monitor::check_device_read(const Actor& actor, Allocation& allocation, Address address, std::size_t bytes) {
  for (Mirror* const mirror : allocation.mirrors) {
    if (!mirror->may_be_ahead() || !mirror->is_stale_on_device(address - allocation.begin, bytes)) {
      continue;
    }
    const bool at_once = is_alias(*mirror);
    if (!at_once && (allocation.was_written || mirror->was_copied || mirror->suspicion || actor.code == nullptr)) {
      continue;
    }
    if (is_new(Fault::stale_copy, actor, &mirror->host)) {
      Evidence evidence = evidence_of(Fault::stale_copy, actor, address, bytes, Use::read);
      evidence.suspects.push_back({"the mirror", "was made", mirror->host.site});
      evidence.explanation = "The host has written a later value to " + mirror->host.label + ". " + both_ways;
      at_once ? notebook_.add(std::move(evidence)) : void(mirror->suspicion = notebook_.in_kernel(std::move(evidence)));
    }
  }
}

void Monitor::transfers(const Operation& operation, Address to, Address from, std::size_t bytes) {
  trace(operation, to, bytes, Use::write);
  if (from == 0) {
    return;
  }
  trace(operation, from, bytes, Use::read);
  last_copy_ = {to, from};
  // Between a View and its own mirror, a copy may carry stale bytes that nothing uses.
  const Actor actor{[&] { return *operation.name; }, operation.instance};
  Allocation* const source = allocations_.holding(from);
  const Allocation* const target = allocations_.holding(to);
  if (source == nullptr || from + bytes > source->begin + source->size) {
    return;
  }
  if (source->mirror != nullptr && &source->mirror->device != target) {
    check_host_read(actor, *source->mirror, from, bytes);
  } else if (target == nullptr || target->mirror == nullptr || &target->mirror->device != source) {
    check_device_read(actor, *source, from, bytes);
  }
}

void Monitor::transferred(Address to, Address from, std::size_t bytes) {
  newest_mirror_ = nullptr;
  Allocation* const source = allocations_.holding(from);
  if (source != nullptr && source->mirror != nullptr) {
    source->mirror->spend_host_writes(from - source->begin, min(bytes, source->begin + source->size - from));
    source->mirror->was_copied = true;
  }
  Allocation* const target = allocations_.holding(to);
  if (target == nullptr) {
    return;
  }
  const std::size_t offset = to - target->begin;
  bytes = min(bytes, target->size - offset);
  if (target->mirror != nullptr) {
    target->mirror->settle(offset, bytes);
    target->mirror->was_copied = true;
  }
  target->was_written = target->was_written || !constructing_;
  for (Mirror* const mirror : target->mirrors) {
    if (&mirror->host == source && from - source->begin == offset) {
      mirror->settle(offset, bytes);
    } else {
      for_each_line(offset, bytes, [&](std::size_t line, u64 mask) { mirror->device_wrote(line, mask); });
    }
  }
}

}  // namespace tessel::detail::check
