// Makes a space of fibers run the GPU kernels. Its warp width is that of the instance, so one instantiation serves 32
// and 64 lanes.
#pragma once

#include <tessel/detail/backend/gpu_traits.hpp>
#include <tessel/detail/reference/fiber_space.hpp>
#include <tessel/detail/reference/member.hpp>

// A list has so few teams that, even in a small test, one takes several items and uses its scratch again.
#define TESSEL_DEFINE_GPU_TRAITS(Exec)                                                              \
  template <>                                                                                       \
  inline constexpr tessel::detail::i64 tessel::detail::most_list_teams<Exec> = 2;                   \
  template <>                                                                                       \
  struct tessel::detail::DeviceTraits<Exec> : tessel::detail::FiberDeviceTraits<Exec> {};           \
  template <>                                                                                       \
  struct tessel::detail::CooperativeLaunch<Exec> : tessel::detail::FiberCooperativeLaunch<Exec> {}; \
  template <>                                                                                       \
  struct tessel::detail::Lanes<Exec> : tessel::detail::FiberLanes {}

namespace tessel::detail {

template <class Exec>
struct FiberDeviceTraits {
  static constexpr Device built_for = reference::Machine::built_for;
  static Device of(const Exec& exec) { return reference::FiberSpace<Exec>::machine(exec).device(); }
};

template <class Exec>
struct FiberCooperativeLaunch {
  static int most_teams(const Exec& /*exec*/) { return reference::fibers::resident_teams; }

  template <class Kernel>
  static bool try_launch(const Exec& exec, const char* label, int teams, const Kernel& kernel) {
    const bool fits = teams <= most_teams(exec);
    launch_gpu(exec, label, fits ? teams : 0, kernel);
    return fits;
  }
};

template <class Exec>
struct NestedLoop<reference::TeamMember<Exec>> {
  template <class Visit>
  TESSEL_FUNCTION static void run(const reference::FiberMember& member, int count, const Visit& visit) {
    for (i64 i = member.team_rank() * member.lanes() + member.lane(); i < count;
         i += member.team_size() * member.lanes()) {
      visit(static_cast<int>(i));
    }
  }
};

struct FiberLanes {
  using Member = reference::FiberMember;
  using Mask = u64;
  static constexpr bool gpu = true;

  TESSEL_FUNCTION static int width(const Member& member) { return member.lanes(); }
  TESSEL_FUNCTION static int lane(const Member& member) { return member.lane(); }

  TESSEL_FUNCTION static Mask match_any(const Member& member, u32 byte) {
    sync(member);
    return match_any_by_ballots(byte, ~Mask{0} >> (64 - member.lanes()), [&](bool set) { return ballot(member, set); });
  }

  template <class T>
  TESSEL_FUNCTION static T shuffle(const Member& /*member*/, T value, int from) {
    struct {
      T sent;
      int from;
      T received;
    } slot{value, from, value};
    TESSEL_HOST_ONLY(reference::fibers::exchange_in(reference::fibers::Group::registers, __LINE__, slot,
                                                    [](const auto& at, int count) {
                                                      for (int i = 0; i < count; ++i) {
                                                        at(i).received = at(at(i).from).sent;
                                                      }
                                                    }));
    return slot.received;
  }

  TESSEL_FUNCTION static u32 reduce_max(const Member& /*member*/, u32 word) {
    TESSEL_HOST_ONLY(reference::fibers::exchange_in(reference::fibers::Group::registers, __LINE__, word,
                                                    [](const auto& at, int count) {
                                                      u32 most = 0;
                                                      for (int i = 0; i < count; ++i) {
                                                        most = max(most, at(i));
                                                      }
                                                      for (int i = 0; i < count; ++i) {
                                                        at(i) = most;
                                                      }
                                                    }));
    return word;
  }

  TESSEL_FUNCTION static void sync(const Member& member) { member.sync_lanes(__LINE__); }
  TESSEL_FUNCTION static void barrier(const Member& member) { member.team_barrier(); }
  TESSEL_FUNCTION static void pause(const Member& /*member*/) { TESSEL_HOST_ONLY(reference::fibers::yield()); }

  TESSEL_FUNCTION static Mask ballot(const Member& /*member*/, bool set) {
    Mask slot = set ? 1 : 0;
    TESSEL_HOST_ONLY(reference::fibers::exchange_in(reference::fibers::Group::registers, __LINE__, slot,
                                                    [](const auto& at, int count) {
                                                      Mask lanes = 0;
                                                      for (int i = 0; i < count; ++i) {
                                                        lanes |= at(i) << i;
                                                      }
                                                      for (int i = 0; i < count; ++i) {
                                                        at(i) = lanes;
                                                      }
                                                    }));
    return slot;
  }
};

/// Each thread's vector lanes are a warp.
template <class Exec>
struct UsersWarps<reference::TeamMember<Exec>> {
  static constexpr bool gpu = true;
  static constexpr int items = 1;
  const reference::FiberMember& member;

  TESSEL_FUNCTION int index() const { return member.league_rank(); }
  TESSEL_FUNCTION int lanes() const { return member.lanes(); }
  TESSEL_FUNCTION int lane() const { return member.lane(); }
  TESSEL_FUNCTION int warps() const { return min(member.team_size(), +most_warps); }
  TESSEL_FUNCTION int warp() const { return member.team_rank(); }
  TESSEL_FUNCTION void barrier() const { member.team_barrier(); }

  TESSEL_FUNCTION UsersWarps first_warp() const { return *this; }
  TESSEL_FUNCTION bool has_caller() const { return warp() == 0; }
  TESSEL_FUNCTION bool any(bool flag) const { return FiberLanes::ballot(member, flag) != 0; }
  TESSEL_FUNCTION void sync_lanes() const { FiberLanes::sync(member); }

  template <int Group>
  TESSEL_FUNCTION u32 reduce_max(u32 word) const {
    return FiberLanes::reduce_max(member, word);
  }

  template <class T>
  TESSEL_FUNCTION T shuffle(const T& value, int from) const {
    return FiberLanes::shuffle(member, value, from);
  }

  template <class T, class Use>
  TESSEL_FUNCTION T share(const T& value, const Use& use) const {
    barrier();
    return use([&](int from) {
      T shared = value;
      member.team_broadcast(shared, from);
      return shared;
    });
  }
};

}  // namespace tessel::detail
