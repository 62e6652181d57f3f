// Tournaments whose draws are on other ranks. A batch is played twice by the rules of random/tournament.hpp: once to
// note what it draws, and once, when that fitness has been fetched, to find the winners.
#pragma once

#include <tessel/mpi/device.hpp>
#include <tessel/random/tournament.hpp>
#include <tessel/tile/map.hpp>

namespace tessel::detail {

template <class Judge>
TESSEL_FUNCTION i64 play_tournament(const TournamentRule& rule, const Judge& judge, i64 i) {
  return rule.replacement ? winner_with_replacement(rule, judge, i) : winner_without_replacement(rule, judge, i);
}

/// Writes the draws of tournament `first + i` from draws[i * size] on. The places that it leaves get its winner.
struct NoteDraws {
  TournamentRule rule;
  i64 first;
  i64* draws;

  struct Judge {
    using Score = u8;
    i64*& next;

    TESSEL_FUNCTION Score score(i64 index) const {
      *next++ = index;
      return 0;
    }
    TESSEL_FUNCTION static bool beats(Score /*challenger*/, Score /*leader*/) { return false; }
  };

  TESSEL_FUNCTION static int read(i64 /*i*/) { return 0; }
  TESSEL_FUNCTION void write(i64 i, int /*nothing*/) const {
    i64* next = draws + i * rule.size;
    const i64* const end = next + rule.size;
    const i64 winner = play_tournament(rule, Judge{next}, first + i);
    while (next != end) {
      *next++ = winner;
    }
  }
};

template <class Number>
struct FindWinner {
  TournamentRule rule;
  bool minimize;
  i64 first;
  const Number* scores;
  AnyIntegers winners;

  struct Judge : NumberJudge<Number> {
    i64& next;

    TESSEL_FUNCTION Number score(i64 /*index*/) const { return this->fitness[next++]; }
  };

  TESSEL_FUNCTION static int read(i64 /*i*/) { return 0; }
  TESSEL_FUNCTION void write(i64 i, int /*nothing*/) const {
    i64 next = i * rule.size;
    winners.set(first + i, play_tournament(rule, Judge{{{scores}, minimize}, next}, first + i));
  }
};

template <class Exec, class Number>
class RefereeOn final : public Referee {
 public:
  RefereeOn(Workspace<Exec>& workspace, const TournamentRule& rule, bool minimize, const AnyIntegers& winners)
      : workspace_(workspace), rule_(rule), minimize_(minimize), winners_(winners) {}

  [[nodiscard]] int size() const override { return rule_.size; }

  void draw(i64 first, i64 count, i64* draws) override {
    map_indices(workspace_, "tessel::mpi::draw", count, NoteDraws{rule_, first, draws});
  }

  void decide(i64 first, i64 count, const void* scores) override {
    map_indices(workspace_, "tessel::mpi::decide", count,
                FindWinner<Number>{rule_, minimize_, first, static_cast<const Number*>(scores), winners_});
  }

 private:
  Workspace<Exec>& workspace_;
  TournamentRule rule_;
  bool minimize_;
  AnyIntegers winners_;
};

}  // namespace tessel::detail
