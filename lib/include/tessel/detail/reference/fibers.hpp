// The scheduler behind Reference: runs GPU-shaped teams as fibers on the calling thread. Compiled in lib/src.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tessel/detail/core/compiler.hpp>

// Kernels are also compiled for the device in a GPU build. Reference never runs there, and the scheduler is not there.
#if TESSEL_DEVICE_PASS
#define TESSEL_HOST_ONLY(...)
#else
#define TESSEL_HOST_ONLY(...) __VA_ARGS__
#endif

// Ends the parameters of a function at which threads meet. The line tells one barrier from another, and keeps the
// compiler from merging two of them.
#define TESSEL_CALLERS_LINE int line = __builtin_LINE()

namespace tessel::detail::reference::fibers {

/// Threads times vector lanes.
inline constexpr int max_team_fibers = 1024;
inline constexpr int resident_teams = 4;
inline constexpr int resident_iterations = 32;

/// In Kokkos's terms: a league of teams of threads, each with vector lanes. Every lane is a fiber.
struct Shape {
  int teams;
  int threads;
  int lanes;
  std::size_t scratch_bytes[2];  // for each team, by level
  /// Whether a team's reduction joins values in a tree, as a GPU does, and not from left to right.
  bool joins_in_pairs = false;
};

/// The iterations of a range or MDRange loop, numbered from 0 with the last dimension fastest.
struct Box {
  static constexpr int max_rank = 8;
  int rank;
  std::int64_t lower[max_rank];
  std::int64_t extent[max_rank];

  [[nodiscard]] std::int64_t count() const {
    std::int64_t product = 1;
    for (int dimension = 0; dimension < rank; ++dimension) {
      product *= extent[dimension] > 0 ? extent[dimension] : 0;
    }
    return product;
  }

  [[nodiscard]] std::int64_t index(std::int64_t iteration, int dimension) const {
    for (int later = rank - 1; later > dimension; --later) {
      iteration /= extent[later];
    }
    return lower[dimension] + (dimension == 0 ? iteration : iteration % extent[dimension]);
  }
};

struct Place {
  std::int64_t team;  // in a loop, the iteration
  int thread;
  int lane;
  /// No two fibers that are under way have the same slot.
  int slot;
  char* scratch[2];
};

struct Bytes {
  const void* data = nullptr;
  std::size_t size = 0;
};

struct Kernel {
  void (*body)(const void* argument, const Place& place);
  const void* argument;
  /// The user's functor, which every thread reads.
  Bytes closure;
  /// Memory that the launch itself shares out among threads. A check does not watch it.
  Bytes accumulators;
};

/// Runs the body on every lane of every team. Whenever a fiber waits, `seed` picks the next to run. Rethrows a body's
/// exception; throws std::runtime_error on a deadlock.
void run(const Shape& shape, std::uint64_t seed, const Kernel& kernel);

/// Runs the body for every iteration: last first, or within a check in an order that `seed` picks.
void run(const Box& box, std::uint64_t seed, const Kernel& kernel);

/// Shows a check the total of the reduction or scan that has just ended.
void note_result(Bytes result);

/// The caller's Place::slot, or 0 if it is no fiber.
int own_slot();

/// `registers` are those of a thread's lanes, between which a shuffle or a vote passes values but orders no memory.
enum class Group { team, lanes, registers };

using Combine = void (*)(const void* argument, void* const* values, int count);

/// Waits for all fibers of the caller's team, or of its thread. The last to arrive calls `combine`, if that is not
/// null, with everyone's `value` in order of thread and lane.
void meet(Group group, int line, void* value = nullptr, Combine combine = nullptr, const void* argument = nullptr);

/// The caller enters (1) or leaves (-1) code in which the lanes of its thread each do their own work.
void count_vector_loops(int change);

/// Lets other fibers run while the caller polls.
void yield();

/// `meet` with typed values: calls combine(at, count), where at(i) is a reference to the i-th fiber's value.
template <class Value, class Function>
void exchange_in(Group group, int line, Value& value, const Function& combine) {
  const Combine call = [](const void* function, void* const* values, int count) {
    (*static_cast<const Function*>(function))([values](int i) -> Value& { return *static_cast<Value*>(values[i]); },
                                              count);
  };
  meet(group, line, &value, call, &combine);
}

}  // namespace tessel::detail::reference::fibers
