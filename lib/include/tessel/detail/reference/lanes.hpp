// Makes Reference run the GPU kernels. Its warp width is that of the instance, so one instantiation serves 32 and 64
// lanes.
#pragma once

#include <tessel/detail/backend/lanes.hpp>
#include <tessel/detail/backend/launch_cooperative.hpp>
#include <tessel/detail/backend/users_warps.hpp>
#include <tessel/detail/reference/member.hpp>
#include <tessel/detail/team/group.hpp>

namespace tessel::detail {

/// So few that, even in a small test, a team takes several items and uses its scratch again.
template <>
inline constexpr i64 most_list_teams<Reference> = 2;

template <>
struct CooperativeLaunch<Reference> {
  static int most_teams(const Reference& /*exec*/) { return Reference::resident_teams; }

  template <class Kernel>
  static bool try_launch(const Reference& exec, const char* label, int teams, const Kernel& kernel) {
    const bool fits = teams <= Reference::resident_teams;
    launch_gpu(exec, label, fits ? teams : 0, kernel);
    return fits;
  }
};

template <>
struct NestedLoop<reference::ReferenceMember> {
  template <class Visit>
  TESSEL_FUNCTION static void run(const reference::ReferenceMember& member, int count, const Visit& visit) {
    for (i64 i = member.team_rank() * member.lanes() + member.lane(); i < count;
         i += member.team_size() * member.lanes()) {
      visit(static_cast<int>(i));
    }
  }
};

template <>
struct Lanes<Reference> {
  using Member = reference::ReferenceMember;
  using Mask = u64;
  static constexpr bool gpu = true;

  TESSEL_FUNCTION static int width(const Member& member) { return member.lanes(); }
  TESSEL_FUNCTION static int lane(const Member& member) { return member.lane(); }

  TESSEL_FUNCTION static Mask match_any(const Member& member, u32 byte) {
    return match_any_by_ballots(byte, ~Mask{0} >> (64 - member.lanes()), [&](bool set) { return ballot(member, set); });
  }

  template <class T>
  TESSEL_FUNCTION static T shuffle(const Member& /*member*/, T value, int from) {
    struct {
      T sent;
      int from;
      T received;
    } slot{value, from, value};
    TESSEL_HOST_ONLY(
        reference::fibers::exchange_in(reference::fibers::Group::lanes, __LINE__, slot, [](const auto& at, int count) {
          for (int i = 0; i < count; ++i) {
            at(i).received = at(at(i).from).sent;
          }
        }));
    return slot.received;
  }

  TESSEL_FUNCTION static u32 reduce_max(const Member& /*member*/, u32 word) {
    TESSEL_HOST_ONLY(
        reference::fibers::exchange_in(reference::fibers::Group::lanes, __LINE__, word, [](const auto& at, int count) {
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
    TESSEL_HOST_ONLY(
        reference::fibers::exchange_in(reference::fibers::Group::lanes, __LINE__, slot, [](const auto& at, int count) {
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
template <>
struct UsersWarps<reference::ReferenceMember> {
  static constexpr int items = 1;
  const reference::ReferenceMember& member;

  TESSEL_FUNCTION int index() const { return member.league_rank(); }
  TESSEL_FUNCTION int lanes() const { return member.lanes(); }
  TESSEL_FUNCTION int lane() const { return member.lane(); }
  TESSEL_FUNCTION int warps() const { return min(member.team_size(), +most_warps); }
  TESSEL_FUNCTION int warp() const { return member.team_rank(); }
  TESSEL_FUNCTION void barrier() const { member.team_barrier(); }

  template <class T>
  TESSEL_FUNCTION T shuffle(const T& value, int from) const {
    return Lanes<Reference>::shuffle(member, value, from);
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
