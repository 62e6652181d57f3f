// Makes Reference a wide space. Its warp width is that of the instance, so one instantiation serves 32 and 64 lanes.
#pragma once

#include <tessel/check/member.hpp>
#include <tessel/tile/lanes.hpp>

namespace tessel::detail {

/// So few that, even in a small test, a team takes several items and uses its scratch again.
template <>
inline constexpr i64 most_list_teams<Reference> = 2;

template <>
struct Lanes<Reference> {
  using Member = ReferenceMember;
  using Mask = u64;
  static constexpr bool wide = true;

  static int width_on(const Reference& exec) { return exec.options().lanes; }
  TESSEL_FUNCTION static int width(const Member& member) { return member.lanes(); }
  TESSEL_FUNCTION static int lane(const Member& member) { return member.lane(); }

  TESSEL_FUNCTION static Mask same_byte(const Member& member, u32 byte) {
    return same_byte_by_ballots(byte, ~Mask{0} >> (64 - member.lanes()), [](bool set) { return ballot(set); });
  }

  template <class T>
  TESSEL_FUNCTION static T shuffle(const Member& /*member*/, T value, int from) {
    struct {
      T sent;
      int from;
      T received;
    } slot{value, from, value};
    TESSEL_HOST_ONLY(fibers::exchange_in(fibers::Group::lanes, __LINE__, slot, [](const auto& at, int count) {
      for (int i = 0; i < count; ++i) {
        at(i).received = at(at(i).from).sent;
      }
    }));
    return slot.received;
  }

  TESSEL_FUNCTION static void sync(const Member& member) { member.sync_lanes(__LINE__); }
  TESSEL_FUNCTION static void barrier(const Member& member) { member.team_barrier(); }
  TESSEL_FUNCTION static void pause(const Member& /*member*/) { TESSEL_HOST_ONLY(fibers::yield()); }

 private:
  TESSEL_FUNCTION static Mask ballot(bool set) {
    Mask slot = set ? 1 : 0;
    TESSEL_HOST_ONLY(fibers::exchange_in(fibers::Group::lanes, __LINE__, slot, [](const auto& at, int count) {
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

}  // namespace tessel::detail
