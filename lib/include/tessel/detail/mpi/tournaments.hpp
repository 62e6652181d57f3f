// Tournaments whose draws are on other ranks. A batch is played twice by the rules of select/tournament.hpp: once to
// note what it draws, and once, when that fitness has been fetched, to find the winners.
#pragma once

#include <tessel/detail/mpi/device.hpp>
#include <tessel/detail/select/tournament.hpp>
#include <tessel/detail/team/for_each.hpp>

namespace tessel::detail::mpi {

struct Tournaments {
  select::TournamentRule rule;
  bool replacement;
  bool minimize;

  template <class Comparator>
  TESSEL_FUNCTION i64 winner(const Comparator& comparator, i64 i) const {
    return replacement ? select::winner_with_replacement(rule, comparator, i)
                       : select::winner_without_replacement(rule, comparator, i);
  }
};

/// Writes the draws of tournament `first + i` from draws[i * size] on. The places that it leaves get its winner.
struct NoteDraws {
  Tournaments tournaments;
  i64 first;
  i64* draws;

  struct Comparator {
    using Score = u8;
    i64*& next;

    TESSEL_FUNCTION Score score(i64 index) const {
      *next++ = index;
      return 0;
    }
    TESSEL_FUNCTION static bool beats(Score /*challenger*/, Score /*leader*/) { return false; }
  };

  TESSEL_FUNCTION void operator()(i64 i) const {
    i64* next = draws + i * tournaments.rule.size;
    const i64* const end = next + tournaments.rule.size;
    const i64 winner = tournaments.winner(Comparator{next}, first + i);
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

  struct Comparator : select::NumberComparator<Number> {
    i64& next;

    TESSEL_FUNCTION Number score(i64 /*index*/) const { return this->fitness[next++]; }
  };

  TESSEL_FUNCTION void operator()(i64 i) const {
    i64 next = i * tournaments.rule.size;
    winners.set(first + i, tournaments.winner(Comparator{{{scores}, tournaments.minimize}, next}, first + i));
  }
};

template <class Exec, class Number>
class SelectorOn final : public Selector {
 public:
  SelectorOn(Workspace<Exec>& workspace, const Tournaments& tournaments, const AnyIntegers& winners)
      : workspace_(workspace), tournaments_(tournaments), winners_(winners) {}

  [[nodiscard]] int size() const override { return tournaments_.rule.size; }

  void draw(i64 first, i64 count, i64* draws) override {
    for_each_index(workspace_, "tessel::mpi::draw", count, NoteDraws{tournaments_, first, draws});
  }

  void decide(i64 first, i64 count, const void* scores) override {
    for_each_index(workspace_, "tessel::mpi::decide", count,
                   FindWinner<Number>{tournaments_, first, static_cast<const Number*>(scores), winners_});
  }

 private:
  Workspace<Exec>& workspace_;
  Tournaments tournaments_;
  AnyIntegers winners_;
};

}  // namespace tessel::detail::mpi
