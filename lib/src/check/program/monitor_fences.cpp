// The monitor's check for missing_fence.
#include <algorithm>
#include <cstdlib>
#include <new>

#include "check/program/monitor.hpp"

namespace tessel::detail::check {
namespace {

constexpr Use traced[] = {Use::write, Use::atomic_write, Use::read};

/// A queued read may be the load that opens an atomic, so it does not clash with one.
bool clash(Use use, Use queued) {
  return use == Use::write || queued == Use::write || (use == Use::read && queued == Use::atomic_write);
}

}  // namespace

void Monitor::fence(int instance) {
  queues_.fence(instance);
  auto* const end = std::remove_if(loose_.begin(), loose_.begin() + loose_count_,
                                   [&](const Loose& loose) { return loose.writer.instance == instance; });
  loose_count_ = static_cast<int>(end - loose_.begin());
}

bool Monitor::is_contested(const Allocation& allocation, int instance, Use use) const {
  return std::any_of(allocation.footprints.begin(), allocation.footprints.end(), [&](const Footprint& footprint) {
    return footprint.instance != instance && std::any_of(std::begin(traced), std::end(traced), [&](Use queued) {
             return clash(use, queued) &&
                    footprint.last_operation[static_cast<int>(queued)] > queues_.fenced(footprint.instance);
           });
  });
}

void Monitor::check_fences(const Actor& actor, Allocation& allocation, Address address, std::size_t bytes, Use use) {
  allocation.may_be_busy = is_contested(allocation, no_instance, Use::write);
  for (const Footprint& footprint : allocation.footprints) {
    const u64 fenced = queues_.fenced(footprint.instance);
    for (const Use queued : traced) {
      if (footprint.instance == actor.instance || !clash(use, queued) ||
          footprint.last_operation[static_cast<int>(queued)] <= fenced) {
        continue;
      }
      bool noted = false;
      for_each_line(address - allocation.begin, bytes, [&](std::size_t line, u64 mask) {
        const Trace& trace = footprint.traces[static_cast<int>(queued)][line];
        if (!noted && trace.operation > fenced && (trace.bytes & mask) != 0) {
          const Address first = allocation.begin + line * line_bytes + __builtin_ctzll(trace.bytes & mask);
          note_missing_fence(actor, bytes > 16 ? first : address, bytes, use,
                             queues_.find(footprint.instance, trace.operation), queued);
          noted = true;
        }
      });
    }
  }
}

bool Monitor::is_loose(Address address, std::size_t bytes) const {
  return std::any_of(loose_.begin(), loose_.begin() + loose_count_, [&](const Loose& loose) {
    return address < loose.begin + loose.bytes && loose.begin < address + bytes;
  });
}

void Monitor::check_loose(const Actor& actor, Address address, std::size_t bytes, Use use) {
  for (int i = 0; i < loose_count_; ++i) {
    const Loose& loose = loose_[i];
    if (loose.writer.instance != actor.instance && address < loose.begin + loose.bytes &&
        loose.begin < address + bytes) {
      note_missing_fence(actor, max(address, loose.begin), bytes, use, loose.writer, Use::write);
    }
  }
}

void Monitor::note_missing_fence(const Actor& actor, Address address, std::size_t bytes, Use use,
                                 const Operation& queued, Use queued_use) {
  if (!is_new(Fault::missing_fence, actor, allocations_.holding(address), queued.site)) {
    return;
  }
  Evidence evidence = evidence_of(Fault::missing_fence, actor, address, bytes, use);
  evidence.suspects.push_back(
      {*queued.name, writes(queued_use) ? "may still be writing it, queued" : "may still be reading it, queued",
       queued.site});
  evidence.explanation = actor.instance == no_instance
                             ? "Queued work runs behind the host. Fence its instance first."
                             : "Two instances run in any order, and at once. Fence the first, or use one for both.";
  notebook_.add(std::move(evidence));
}

Trace* Monitor::traces_of(Allocation& allocation, const Operation& operation, Use use) {
  std::vector<Footprint>& footprints = allocation.footprints;
  auto own = std::find_if(footprints.begin(), footprints.end(),
                          [&](const Footprint& footprint) { return footprint.instance == operation.instance; });
  if (own == footprints.end()) {
    const auto has_ended = [&](const Footprint& footprint) {
      return *std::max_element(footprint.last_operation.begin(), footprint.last_operation.end()) <=
             queues_.fenced(footprint.instance);
    };
    footprints.erase(std::remove_if(footprints.begin(), footprints.end(), has_ended), footprints.end());
    footprints.emplace_back().instance = operation.instance;
    own = footprints.end() - 1;
  }
  auto& traces = own->traces[static_cast<int>(use)];
  if (traces == nullptr) {
    traces.reset(static_cast<Trace*>(std::calloc(allocation.lines(), sizeof(Trace))));
    if (traces == nullptr) {
      throw std::bad_alloc();
    }
  }
  own->last_operation[static_cast<int>(use)] = operation.number;
  allocation.may_be_busy = true;
  return traces.get();
}

/// A copy out of host memory that is no View's is taken to be staged at once, as Kokkos itself assumes of its stack.
void Monitor::trace(const Operation& operation, Address address, std::size_t bytes, Use use) {
  const Actor actor{[&] { return *operation.name; }, operation.instance};
  Allocation* const allocation = allocations_.holding(address);
  if (allocation == nullptr) {
    check_loose(actor, address, bytes, use);
    if (use == Use::write && operation.instance != no_instance) {
      const int slot =
          min(loose_count_.load(), static_cast<int>(loose_.size()) - 1);  // when all are taken, the newest is forgotten
      loose_[slot] = {address, bytes, operation};
      loose_count_ = slot + 1;
    }
    return;
  }
  bytes = min(bytes, allocation->begin + allocation->size - address);
  check_fences(actor, *allocation, address, bytes, use);
  if (operation.instance != no_instance) {
    Trace* const traces = traces_of(*allocation, operation, use);
    const u64 fenced = queues_.fenced(operation.instance);
    for_each_line(address - allocation->begin, bytes, [&](std::size_t line, u64 mask) {
      traces[line] = {(traces[line].operation > fenced ? traces[line].bytes : 0) | mask, operation.number};
    });
  }
}

}  // namespace tessel::detail::check
