// A thread's handle on its team, on a space of fibers.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/reference/fibers.hpp>
#include <tessel/detail/reference/joiner.hpp>

namespace tessel::detail::reference {

/// All but the scratch, whose type names the space.
class FiberMember {
 public:
  FiberMember(const fibers::Shape& shape, const fibers::Place& place)
      : teams_(shape.teams),
        threads_(shape.threads),
        lanes_(shape.lanes),
        team_(static_cast<int>(place.team)),
        thread_(place.thread),
        lane_(place.lane),
        joins_in_pairs_(shape.joins_in_pairs) {}

  TESSEL_FUNCTION int league_rank() const { return team_; }
  TESSEL_FUNCTION int league_size() const { return teams_; }
  TESSEL_FUNCTION int team_rank() const { return thread_; }
  TESSEL_FUNCTION int team_size() const { return threads_; }
  TESSEL_FUNCTION int lane() const { return lane_; }
  TESSEL_FUNCTION int lanes() const { return lanes_; }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): Kokkos's interface
  TESSEL_FUNCTION void team_barrier([[maybe_unused]] TESSEL_CALLERS_LINE) const {
    TESSEL_HOST_ONLY(fibers::meet(fibers::Group::team, line));
  }

  template <class T>
  TESSEL_FUNCTION void team_broadcast(T& value, int thread, TESSEL_CALLERS_LINE) const {
    value = broadcast(fibers::Group::team, line, value, thread * lanes());
  }

  /// Calls change(value) on `thread`, and broadcasts the outcome.
  TESSEL_MAY_CALL_HOST
  template <class Change, class T>
  TESSEL_FUNCTION auto team_broadcast(const Change& change, T& value, int thread, TESSEL_CALLERS_LINE) const
      -> decltype(void(change(value))) {
    if (team_rank() == thread) {
      change(value);
    }
    team_broadcast(value, thread, line);
  }

  template <class Reducer>
  TESSEL_FUNCTION void team_reduce(const Reducer& reducer) const {
    team_reduce(reducer, reducer.reference());
  }

  template <class Reducer, class T>
  TESSEL_FUNCTION void team_reduce(const Reducer& reducer, T& value) const {
    value = reduce(fibers::Group::team, lanes(), __LINE__, Joiner<Reducer, T>{reducer}, value);
    reducer.reference() = value;
  }

  template <class Reducer>
  TESSEL_FUNCTION void vector_reduce(const Reducer& reducer) const {
    using T = typename Reducer::value_type;
    reducer.reference() = reduce(fibers::Group::lanes, 1, __LINE__, Joiner<Reducer, T>{reducer}, reducer.reference());
  }

  /// The sum of `value` over the threads of lower rank. If `total` is given, the team's sum is added to it atomically,
  /// and what it held before is added to the result.
  template <class T>
  TESSEL_FUNCTION T team_scan(const T& value, T* total = nullptr, TESSEL_CALLERS_LINE) const {
    const Sums<T> sums = scan(fibers::Group::team, lanes(), line, Joiner<NoOperations, T>{{}}, value);
    if (total == nullptr) {
      return sums.before;
    }
    const T base = team_rank() == 0 && lane() == 0 ? Kokkos::atomic_fetch_add(total, sums.all) : T{};
    return broadcast(fibers::Group::team, line, base, 0) + sums.before;
  }

  /// Waits for the other lanes of this thread.
  TESSEL_FUNCTION void sync_lanes([[maybe_unused]] int line) const {
    if (lanes() > 1) {
      TESSEL_HOST_ONLY(fibers::meet(fibers::Group::lanes, line));
    }
  }

  /// The value of the group's fiber number `from`.
  template <class T>
  TESSEL_FUNCTION static T broadcast([[maybe_unused]] fibers::Group group, [[maybe_unused]] int line, T value,
                                     [[maybe_unused]] int from) {
    TESSEL_HOST_ONLY(fibers::exchange_in(group, line, value, [from](const auto& at, int count) {
      const T chosen = at(from);
      for (int i = 0; i < count; ++i) {
        at(i) = chosen;
      }
    }));
    return value;
  }

  /// Joins the values of every `step`-th fiber of the group.
  template <class Join, class T>
  TESSEL_FUNCTION T reduce([[maybe_unused]] fibers::Group group, [[maybe_unused]] int step, [[maybe_unused]] int line,
                           [[maybe_unused]] const Join& joiner, T value) const {
    TESSEL_HOST_ONLY(fibers::exchange_in(group, line, value, [&](const auto& at, int count) {
      for (int gap = step; gap < count; gap += joins_in_pairs_ ? gap : step) {
        for (int i = 0; i + gap < count; i += joins_in_pairs_ ? 2 * gap : count) {
          joiner.join(&at(i), &at(i + gap));
        }
      }
      for (int i = 1; i < count; ++i) {
        at(i) = at(0);
      }
    }));
    return value;
  }

  template <class T>
  struct Sums {
    T before;
    T all;
  };

  /// Joins the values of every `step`-th fiber of the group, in order. The fibers between share that one's result.
  template <class Join, class T>
  TESSEL_FUNCTION static Sums<T> scan([[maybe_unused]] fibers::Group group, [[maybe_unused]] int step,
                                      [[maybe_unused]] int line, [[maybe_unused]] const Join& joiner, const T& value) {
    Sums<T> sums{value, value};
    TESSEL_HOST_ONLY(fibers::exchange_in(group, line, sums, [&](const auto& at, int count) {
      T total = at(0).all;
      joiner.init(&at(0).before);
      for (int i = step; i < count; i += step) {
        at(i).before = total;
        joiner.join(&total, &at(i).all);
      }
      for (int i = 0; i < count; ++i) {
        at(i) = {at(i - i % step).before, total};
      }
    }));
    return sums;
  }

 private:
  int teams_;
  int threads_;
  int lanes_;
  int team_;
  int thread_;
  int lane_;
  bool joins_in_pairs_;
};

template <class Exec>
class TeamMember : public FiberMember {
 public:
  using execution_space = Exec;
  using scratch_memory_space = typename Exec::scratch_memory_space;
  using team_handle = TeamMember;

  TeamMember(const fibers::Shape& shape, const fibers::Place& place)
      : FiberMember(shape, place),
        scratch_(place.scratch[0], shape.scratch_bytes[0], place.scratch[1], shape.scratch_bytes[1]) {}

  TESSEL_FUNCTION const scratch_memory_space& team_shmem() const { return team_scratch(0); }
  TESSEL_FUNCTION const scratch_memory_space& team_scratch(int level) const {
    return scratch_.set_team_thread_mode(level, 1, 0);
  }
  TESSEL_FUNCTION const scratch_memory_space& thread_scratch(int level) const {
    return scratch_.set_team_thread_mode(level, team_size(), team_rank());
  }

 private:
  scratch_memory_space scratch_;
};

}  // namespace tessel::detail::reference
