// The threads that a relay can run through: those of a warp, or of a whole team. All of a crew make each call together.
//
//   size(), rank(), index()   how many it has, the caller's place among them, and its own among the launch's crews
//   fetch(words, source)      replaces the words by those of the thread of that rank
//   any(flag)
//   team, is_team             the caller's team, and whether the crew is all of it
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/tridiagonal/tuning.hpp>

namespace tessel::detail::tridiagonal {

struct WarpCrews {
  static constexpr int threads = tuning::team_threads;
  using Scratch = NoScratch;

  template <class Team>
  struct Crew {
    static constexpr bool is_team = false;
    const Team& team;

    TESSEL_FUNCTION explicit Crew(const Team& own_team, const Scratch& /*scratch*/ = {}) : team(own_team) {}

    TESSEL_FUNCTION int size() const { return team.lanes(); }
    TESSEL_FUNCTION int rank() const { return team.lane(); }
    TESSEL_FUNCTION i64 index() const { return i64{team.index()} * team.warps() + team.warp(); }
    TESSEL_FUNCTION bool any(bool flag) const { return team.ballot(flag) != 0; }

    template <class Word, int Words>
    TESSEL_FUNCTION void fetch(Word (&words)[Words], int source) const {
      TESSEL_UNROLL
      for (int j = 0; j < Words; ++j) {
        words[j] = team.shuffle(words[j], source);
      }
    }
  };
};

/// A team has a thread for each chunk of the longest system. Calls use two places in turn, and so need one barrier
/// each.
template <class T>
struct TeamCrews {
  static constexpr int threads = tuning::longest_in_order / tuning::chunk_rows<T>;

  struct Scratch {
    T numbers[2][3][threads];
    int integers[2][1][threads];
  };

  template <class Team>
  class Crew {
   public:
    static constexpr bool is_team = true;
    const Team& team;

    TESSEL_FUNCTION Crew(const Team& own_team, Scratch& scratch) : team(own_team), scratch_(scratch) {}

    TESSEL_FUNCTION static int size() { return threads; }
    TESSEL_FUNCTION int rank() const { return team.rank(); }
    TESSEL_FUNCTION i64 index() const { return team.index(); }

    TESSEL_FUNCTION bool any(bool flag) const {
      int* const of_warps = scratch_.integers[turn_][0];
      if (const bool in_warp = team.ballot(flag) != 0; team.lane() == 0) {
        of_warps[team.warp()] = in_warp ? 1 : 0;
      }
      meet();
      int found = 0;
      for (int warp = 0; warp < team.warps(); ++warp) {
        found |= of_warps[warp];
      }
      return found != 0;
    }

    template <int Words>
    TESSEL_FUNCTION void fetch(T (&words)[Words], int source) const {
      fetch_through(scratch_.numbers[turn_], words, source);
    }
    TESSEL_FUNCTION void fetch(int (&words)[1], int source) const {
      fetch_through(scratch_.integers[turn_], words, source);
    }

   private:
    TESSEL_FUNCTION void meet() const {
      team.barrier();  // all have written before any reads
      turn_ ^= 1;
    }

    template <class Word, int Words>
    TESSEL_FUNCTION void fetch_through(Word (*places)[threads], Word (&words)[Words], int source) const {
      TESSEL_UNROLL
      for (int j = 0; j < Words; ++j) {
        places[j][rank()] = words[j];
      }
      meet();
      TESSEL_UNROLL
      for (int j = 0; j < Words; ++j) {
        words[j] = places[j][source];
      }
    }

    Scratch& scratch_;
    mutable int turn_ = 0;
  };
};

}  // namespace tessel::detail::tridiagonal
