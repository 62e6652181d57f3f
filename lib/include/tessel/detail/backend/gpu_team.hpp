// What a thread of a GPU kernel knows about its team.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/backend/gpu_traits.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/backend/lanes.hpp>

namespace tessel::detail {

/// `Threads` threads in warps of 32 or 64 lanes. On a GPU the width is a constant, and everything derived from it
/// folds.
template <class Exec, int Threads>
class GpuTeam {
  using Hardware = Lanes<Exec>;

 public:
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;
  using Mask = typename Hardware::Mask;
  static constexpr int threads = Threads;

  TESSEL_FUNCTION explicit GpuTeam(const Member& member) : member_(member) {}

  /// This team's number in the launch, and how many there are. Teams may start in any order.
  TESSEL_FUNCTION int index() const { return member_.league_rank(); }
  TESSEL_FUNCTION int count() const { return member_.league_size(); }

  TESSEL_FUNCTION int lanes() const { return Hardware::width(member_); }
  TESSEL_FUNCTION int warps() const { return Threads / lanes(); }
  TESSEL_FUNCTION int lane() const { return Hardware::lane(member_); }
  TESSEL_FUNCTION int warp() const { return member_.team_rank(); }
  TESSEL_FUNCTION int rank() const { return warp() * lanes() + lane(); }

  /// This thread's number among all threads of the launch, and how many there are.
  TESSEL_FUNCTION i64 launch_rank() const { return i64{index()} * Threads + rank(); }
  TESSEL_FUNCTION i64 launch_size() const { return i64{count()} * Threads; }

  TESSEL_FUNCTION void barrier() const { Hardware::barrier(member_); }
  TESSEL_FUNCTION void sync_lanes() const { Hardware::sync(member_); }
  /// For speed alone: after a loop with atomics, a GPU may otherwise run the lanes apart for good. All lanes call it.
  TESSEL_FUNCTION void reconverge() const {
    if (TESSEL_DEVICE_PASS) {
      Hardware::sync(member_);
    }
  }
  TESSEL_FUNCTION void pause() const { Hardware::pause(member_); }

  template <class T>
  TESSEL_FUNCTION T shuffle(T value, int from_lane) const {
    return Hardware::shuffle(member_, value, from_lane);
  }

  /// The lanes of this warp whose flag is set.
  TESSEL_FUNCTION Mask ballot(bool flag) const { return Hardware::ballot(member_, flag); }

  /// The largest word among the caller's aligned group of `Group` lanes, or in its warp if that is narrower.
  template <int Group>
  TESSEL_FUNCTION u32 reduce_max(u32 word) const {
    if (Group >= lanes()) {
      return Hardware::reduce_max(member_, word);
    }
    TESSEL_UNROLL
    for (int distance = 1; distance < Group; distance *= 2) {
      word = max(word, shuffle(word, lane() ^ distance));
    }
    return word;
  }

  /// The lanes of this warp that pass the same byte. Orders their accesses, as sync_lanes does.
  TESSEL_FUNCTION Mask match_any(u32 byte) const { return Hardware::match_any(member_, byte); }

  /// This lane and those below it.
  TESSEL_FUNCTION Mask lanemask_le() const { return (Mask{2} << lane()) - 1; }

 private:
  const Member& member_;
};

/// A team for one step of a loop. What the step derives from the rank is then not kept through all others, where it
/// would spill.
template <class Team>
class FreshTeam : public Team {
 public:
  TESSEL_FUNCTION explicit FreshTeam(const Team& team) : Team(team), rank_(team.rank()) { optimisation_barrier(rank_); }

  TESSEL_FUNCTION int rank() const { return static_cast<int>(rank_ % Team::threads); }
  TESSEL_FUNCTION int lane() const { return static_cast<int>(rank_ % this->lanes()); }
  TESSEL_FUNCTION int warp() const { return rank() / this->lanes(); }

 private:
  u32 rank_;
};

/// A team that does the work of another of its launch.
template <class Team>
class TeamAt : public FreshTeam<Team> {
 public:
  TESSEL_FUNCTION TeamAt(const Team& team, int index) : FreshTeam<Team>(team), index_(index) {}

  TESSEL_FUNCTION int index() const { return index_; }

  /// In a loop. Eight ballots at once take all of NVIDIA's predicates, and within phases ptxas then fails for want of
  /// one.
  TESSEL_FUNCTION typename Team::Mask match_any(u32 byte) const {
    (this->sync_lanes)();
    auto same = this->ballot(true);
    TESSEL_UNROLL_BY(1)
    for (int turn = 0; turn < 2; ++turn, byte >>= 4) {
      same = match_any_by_ballots<4>(byte, same, [&](bool flag) { return this->ballot(flag); });
    }
    return same;
  }

 private:
  int index_;
};

/// A team as one of a smaller launch, for steps that share their work among all teams of one.
template <class Team>
struct TeamAmong {
  static constexpr int threads = Team::threads;
  int own_rank;
  int own_index;
  int teams;

  TESSEL_FUNCTION int rank() const { return own_rank; }
  TESSEL_FUNCTION int index() const { return own_index; }
  TESSEL_FUNCTION int count() const { return teams; }
  TESSEL_FUNCTION i64 launch_rank() const { return i64{own_index} * threads + own_rank; }
  TESSEL_FUNCTION i64 launch_size() const { return i64{teams} * threads; }
};

}  // namespace tessel::detail
