// The groups of several threads. single_thread.hpp says what a group does.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/detail/backend/users_warps.hpp>
#include <tessel/detail/team/argmax.hpp>
#include <tessel/detail/team/single_thread.hpp>

namespace tessel::detail {

/// Shares [0, count) among all lanes of a team. It is a trait so that Reference's can be declared later than this.
template <class Member>
struct NestedLoop {
  TESSEL_MAY_CALL_HOST
  template <class Visit>
  TESSEL_FUNCTION static void run(const Member& member, int count, const Visit& visit) {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(member, count), visit);
  }
};

/// A team of the user's kernel, of any size and vector length. It needs no scratch.
template <class Member>
struct UserTeamGroup {
  const Member& member;

  /// Whether it is one thread of a CPU, which then takes plain loops.
  TESSEL_FUNCTION bool is_alone() const {
    return TESSEL_HOST_PASS && !UsersWarps<Member>::gpu && UsersWarps<Member>{member}.warps() == 1;
  }

  TESSEL_FUNCTION static int index() { return 0; }
  TESSEL_MAY_CALL_HOST
  TESSEL_FUNCTION void barrier() const {
    if (!is_alone()) {
      member.team_barrier();
    }
  }

  template <class Visit>
  TESSEL_FUNCTION void each(int count, const Visit& visit) const {
    is_alone() ? SingleThread::each(count, visit) : NestedLoop<Member>::run(member, count, visit);
  }

  template <class Visit>
  TESSEL_FUNCTION void each(int rows, int cols, bool by_columns, const Visit& visit) const {
    if (is_alone()) {
      SingleThread::each(rows, cols, by_columns, visit);
      return;
    }
    const int line = by_columns ? rows : cols;
    const int lines = line <= 0 ? 0 : by_columns ? cols : rows;
    for (int first = 0, taken = 0; first < lines; first += taken) {
      taken = min(lines - first, (1 << 30) / line);  // so that the index fits an int
      each(taken * line, [&](int index) {
        const int along = index % line;
        const int across = first + index / line;
        visit(by_columns ? along : across, by_columns ? across : along);
      });
    }
  }

  /// Each thread looks for itself, which for a team's matrices is quicker than two reductions.
  template <class Magnitude>
  TESSEL_FUNCTION static int argmax(int begin, int end, const Magnitude& magnitude) {
    return SingleThread::argmax(begin, end, magnitude);
  }
};

template <class Team>
struct GpuTeamGroup {
  const Team& team;
  TeamArgmax<u64, Team::threads>& search;

  TESSEL_FUNCTION int index() const { return team.index(); }
  TESSEL_FUNCTION void barrier() const { (team.barrier)(); }

  template <class Visit>
  TESSEL_FUNCTION void each(int count, const Visit& visit) const {
    for (int i = team.rank(); i < count; i += Team::threads) {
      visit(i);
    }
  }

  template <class Visit>
  TESSEL_FUNCTION void each(int rows, int cols, bool by_columns, const Visit& visit) const {
    const int line = by_columns ? rows : cols;
    const int lines = by_columns ? cols : rows;
    const int threads_per_line = min(Team::threads, max(line, 1));
    const int at_once = Team::threads / threads_per_line;
    for (int across = team.rank() / threads_per_line; across < lines && team.rank() < at_once * threads_per_line;
         across += at_once) {
      for (int along = team.rank() % threads_per_line; along < line; along += threads_per_line) {
        visit(by_columns ? along : across, by_columns ? across : along);
      }
    }
  }

  template <class Magnitude>
  TESSEL_FUNCTION int argmax(int begin, int end, const Magnitude& magnitude) const {
    Candidate<u64> own;
    each(end - begin, [&](int i) { own.take_if_better({magnitude(begin + i), static_cast<u32>(begin + i)}); });
    return static_cast<int>(search.find(team, own).index);
  }
};

}  // namespace tessel::detail
