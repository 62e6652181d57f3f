// A thread's handle on its team, on Reference.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/check/fibers.hpp>
#include <tessel/check/space.hpp>

namespace tessel::detail {

class ReferenceMember {
 public:
  using execution_space = Reference;
  using scratch_memory_space = Reference::scratch_memory_space;
  using team_handle = ReferenceMember;

  ReferenceMember(const fibers::Shape& shape, const fibers::Place& place)
      : shape_(shape),
        place_(place),
        scratch_(place.scratch[0], shape.scratch_bytes[0], place.scratch[1], shape.scratch_bytes[1]) {}

  TESSEL_FUNCTION int league_rank() const { return place_.team; }
  TESSEL_FUNCTION int league_size() const { return shape_.teams; }
  TESSEL_FUNCTION int team_rank() const { return place_.thread; }
  TESSEL_FUNCTION int team_size() const { return shape_.threads; }
  TESSEL_FUNCTION int lane() const { return place_.lane; }
  TESSEL_FUNCTION int lanes() const { return shape_.lanes; }

  TESSEL_FUNCTION const scratch_memory_space& team_shmem() const { return team_scratch(0); }
  TESSEL_FUNCTION const scratch_memory_space& team_scratch(int level) const {
    return scratch_.set_team_thread_mode(level, 1, 0);
  }
  TESSEL_FUNCTION const scratch_memory_space& thread_scratch(int level) const {
    return scratch_.set_team_thread_mode(level, team_size(), team_rank());
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): Kokkos's interface
  TESSEL_FUNCTION void team_barrier() const { TESSEL_HOST_ONLY(fibers::meet(fibers::Group::team)); }

  template <class T>
  TESSEL_FUNCTION void team_broadcast(T& value, int thread) const {
    broadcast(fibers::Group::team, value, thread * lanes());
  }

  template <class Reducer>
  TESSEL_FUNCTION void team_reduce(const Reducer& reducer) const {
    reduce(fibers::Group::team, reducer, reducer.reference());
  }

  /// Waits for the other lanes of this thread.
  TESSEL_FUNCTION void sync_lanes() const {
    if (lanes() > 1) {
      TESSEL_HOST_ONLY(fibers::meet(fibers::Group::lanes));
    }
  }

  /// Gives the group the value of its fiber number `from`.
  template <class T>
  TESSEL_FUNCTION static void broadcast([[maybe_unused]] fibers::Group group, [[maybe_unused]] T& value,
                                        [[maybe_unused]] int from) {
    TESSEL_HOST_ONLY(fibers::exchange_in(group, value, [from](const auto& at, int count) {
      const T chosen = at(from);
      for (int i = 0; i < count; ++i) {
        at(i) = chosen;
      }
    }));
  }

  /// Gives the group the join of its values: of every lane of a thread, or of the first lane of each thread of a team.
  template <class Reducer, class T>
  TESSEL_FUNCTION void reduce(fibers::Group group, [[maybe_unused]] const Reducer& reducer,
                              [[maybe_unused]] T& value) const {
    [[maybe_unused]] const int step = group == fibers::Group::team ? lanes() : 1;
    TESSEL_HOST_ONLY(fibers::exchange_in(group, value, [&](const auto& at, int count) {
      T total = at(0);
      for (int i = step; i < count; i += step) {
        reducer.join(total, at(i));
      }
      for (int i = 0; i < count; ++i) {
        at(i) = total;
      }
    }));
  }

 private:
  fibers::Shape shape_;
  fibers::Place place_;
  scratch_memory_space scratch_;
};

}  // namespace tessel::detail
