// Tournaments whose draws are on other ranks. A batch is played twice by the rules of random/tournament.hpp: once to
// note what it draws, and once, when that fitness has been fetched, to find the winners.
#pragma once

#include <tessel/mpi/device.hpp>
#include <tessel/random/tournament.hpp>
#include <tessel/tile/map.hpp>

namespace tessel::detail::ranks {

struct Tournaments {
  TournamentRule rule;
  bool replacement;
  bool minimize;

  template <class Judge>
  TESSEL_FUNCTION i64 winner(const Judge& judge, i64 i) const {
    return replacement ? winner_with_replacement(rule, judge, i) : winner_without_replacement(rule, judge, i);
  }
};

/// Writes the draws of tournament `first + i` from draws[i * size] on. The places that it leaves get its winner.
struct NoteDraws {
  Tournaments tournaments;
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
    i64* next = draws + i * tournaments.rule.size;
    const i64* const end = next + tournaments.rule.size;
    const i64 winner = tournaments.winner(Judge{next}, first + i);
    while (next != end) {
      *next++ = winner;
    }
  }
};

template <class Number>
struct FindWinner {
  Tournaments tournaments;
  i64 first;
  const Number* scores;
  AnyIntegers winners;

  struct Judge : NumberJudge<Number> {
    i64& next;

    TESSEL_FUNCTION Number score(i64 /*index*/) const { return this->fitness[next++]; }
  };

  TESSEL_FUNCTION static int read(i64 /*i*/) { return 0; }
  TESSEL_FUNCTION void write(i64 i, int /*nothing*/) const {
    i64 next = i * tournaments.rule.size;
    winners.set(first + i, tournaments.winner(Judge{{{scores}, tournaments.minimize}, next}, first + i));
  }
};

template <class Exec, class Number>
class RefereeOn final : public Referee {
 public:
  RefereeOn(Workspace<Exec>& workspace, const Tournaments& tournaments, const AnyIntegers& winners)
      : workspace_(workspace), tournaments_(tournaments), winners_(winners) {}

  [[nodiscard]] int size() const override { return tournaments_.rule.size; }

  void draw(i64 first, i64 count, i64* draws) override {
    map_indices(workspace_, "tessel::mpi::draw", count, NoteDraws{tournaments_, first, draws});
  }

  void decide(i64 first, i64 count, const void* scores) override {
    map_indices(workspace_, "tessel::mpi::decide", count,
                FindWinner<Number>{tournaments_, first, static_cast<const Number*>(scores), winners_});
  }

 private:
  Workspace<Exec>& workspace_;
  Tournaments tournaments_;
  AnyIntegers winners_;
};

}  // namespace tessel::detail::ranks
