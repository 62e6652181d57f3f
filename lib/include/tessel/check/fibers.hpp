// The scheduler behind Reference: runs GPU-shaped teams as fibers on the calling thread. Compiled in lib/src.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tessel/core/compiler.hpp>

// Kernels are also compiled for the device in a GPU build. Reference never runs there, and the scheduler is not there.
#if TESSEL_DEVICE_PASS
#define TESSEL_HOST_ONLY(...)
#else
#define TESSEL_HOST_ONLY(...) __VA_ARGS__
#endif

// Goes before a template that is given the user's code, which on Reference may be for the host alone.
#ifdef __NVCC__
#define TESSEL_MAY_CALL_HOST _Pragma("nv_exec_check_disable")
#else
#define TESSEL_MAY_CALL_HOST
#endif

namespace tessel::detail::fibers {

/// In Kokkos's terms: a league of teams of threads, each with vector lanes. Every lane is a fiber.
struct Shape {
  int teams;
  int threads;
  int lanes;
  std::size_t scratch_bytes[2];  // for each team, by level
};

struct Place {
  int team;
  int thread;
  int lane;
  char* scratch[2];
};

using Body = void (*)(const void* argument, const Place& place);

/// Runs body(argument, place) on every lane of every team, with `resident_teams` under way at once. Whenever a fiber
/// waits, `seed` picks the next to run. Rethrows a body's exception; throws std::runtime_error on a deadlock.
void run(const Shape& shape, int resident_teams, std::uint64_t seed, Body body, const void* argument);

enum class Group { team, lanes };

using Combine = void (*)(const void* argument, void* const* slots, int count);

/// Waits for all fibers of the caller's team, or of its thread. The last to arrive calls `combine`, if that is not
/// null, with everyone's `slot` in order of thread and lane.
void meet(Group group, void* slot = nullptr, Combine combine = nullptr, const void* argument = nullptr);

/// Lets other fibers run.
void yield();

/// `meet` with typed slots: calls combine(at, count), where at(i) is a reference to the i-th fiber's slot.
template <class Slot, class Function>
void exchange_in(Group group, Slot& slot, const Function& combine) {
  const Combine call = [](const void* function, void* const* slots, int count) {
    (*static_cast<const Function*>(function))([slots](int i) -> Slot& { return *static_cast<Slot*>(slots[i]); }, count);
  };
  meet(group, &slot, call, &combine);
}

}  // namespace tessel::detail::fibers
