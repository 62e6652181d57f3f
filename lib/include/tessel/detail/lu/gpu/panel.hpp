// The panel factorisation of the blocked LU (LAPACK's getf2), with a row in each thread's registers.
//
// For each column, an argmax across the team finds the pivot, its thread copies the pivot row to scratch, and all rows
// subtract their multiple of it. A panel with more rows than a team has threads takes several teams of a cooperative
// launch. Each then publishes its best candidate and that row in global memory, reads the other teams' candidates, and
// fetches the winner's row. That takes the place of a grid-wide barrier. Most of a step's update is done while the next
// candidates are on their way.
#pragma once

#include <tessel/detail/lu/gpu/register_row.hpp>
#include <tessel/detail/lu/gpu/row_transfer.hpp>
#include <tessel/detail/lu/tuning.hpp>
#include <tessel/detail/lu/unblocked.hpp>
#include <tessel/detail/team/exchange.hpp>
#include <tessel/detail/team/group.hpp>

namespace tessel::detail::lu {

/// Columns [first, first + width) of each matrix, from row `first` down.
template <class T>
struct Panels {
  FactorJob<T> job;
  int first;
  int width;

  TESSEL_FUNCTION int rows() const { return job.a.rows - first; }
  TESSEL_FUNCTION Matrix<T> of(i64 system) const { return job.a[system].block(first, first, rows(), width); }

  /// Takes a status that counts from the panel's first column.
  TESSEL_FUNCTION void report(i64 system, int status) const {
    if (first == 0 || job.status[system] == 0) {
      job.status[system] = status == 0 ? 0 : first + status;
    }
  }
};

/// Where the teams of one panel publish their candidates: slots for each team and parity of the round. No team can be
/// two rounds ahead of another, since it needs that one's candidate for the round between.
template <class T>
struct PivotExchange {
  static constexpr int most_teams = 1024;
  static constexpr int header_slots = 4;  // magnitude and index
  static constexpr int row_slots = tuning::panel<T> * sizeof(T) / 4;
  static constexpr int slots_per_team = 2 * (header_slots + row_slots);

  u64* slots = nullptr;
  int teams = 1;
  u32 rounds_before = 0;

  /// Its slots are `teams` apart, so that a warp polls few lines.
  TESSEL_FUNCTION u64* header(int team, u32 round) const { return slots + round % 2 * teams * header_slots + team; }
  TESSEL_FUNCTION u64* row(int team, u32 round) const {
    return slots + 2 * teams * header_slots + (round % 2 * teams + team) * row_slots;
  }
};

/// One team's rows of a panel.
template <class T, int Threads, bool Cooperative>
struct PanelPart {
  static constexpr int width = tuning::panel<T>;
  using Magnitude = BitsOf<RealOf<T>>;
  using Word __attribute__((may_alias)) = u32;

  struct Scratch {
    Pack<T> u[width][width / Pack<T>::size];  // each pivot's row, from the pivot on
    Pack<T> offered[width / Pack<T>::size];
    TeamElection<Magnitude, Threads> election;
    int pivots[width];
  };

  /// `part` says which rows this team has.
  template <class Team>
  TESSEL_FUNCTION static void factor(const Team& team, Scratch& scratch, const Panels<T>& panels, i64 system, int part,
                                     const PivotExchange<T>& exchange) {
    const Matrix<T> a = panels.of(system);
    const int origin = part * Threads + team.rank();
    RegisterRow<T, width> row;
    row.position = origin < a.rows ? origin : row.absent;
    load_row(team, row.entries, a, origin);
    T multipliers[width];
    row.eliminate(Rows<Team>{team, scratch, multipliers, exchange, part}, a.cols, a.cols, panels.job.pivoting);

    store_row(team, a, row.position, [&](int j) {
      return j < row.position ? multipliers[j] : reinterpret_cast<const T*>(scratch.u[row.position])[j - row.position];
    });
    if (origin < a.cols) {
      panels.job.pivots[system](panels.first + origin, 0) = panels.first + scratch.pivots[origin];
    }
    if (part == 0 && team.warp() == 0) {
      const auto unusable = team.ballot(origin < a.cols && !is_usable_pivot(scratch.u[origin][0].entries[0]));
      if (origin == 0) {
        panels.report(system, unusable == 0 ? 0 : trailing_zeros(unusable) + 1);
      }
    }
  }

 private:
  /// As RegisterRow::eliminate needs them. A candidate's index has its row's position and its team.
  template <class Team>
  struct Rows {
    const Team& team;
    Scratch& scratch;
    T* multipliers;
    const PivotExchange<T>& exchange;
    int part;

    static constexpr u32 parts = Cooperative ? PivotExchange<T>::most_teams : 1;

    static constexpr bool overlaps = Cooperative;
    static constexpr int granule = 8;
    static constexpr int words_per_lane = PivotExchange<T>::row_slots / min_lanes;

    TESSEL_FUNCTION u32 rank() const { return team.rank(); }
    TESSEL_FUNCTION u32 index_of(int position) const { return position * parts + part; }
    TESSEL_FUNCTION const Pack<T>* pivot_row(int k) const { return scratch.u[k]; }
    TESSEL_FUNCTION void keep(int k, const T& l) const { multipliers[k] = l; }

    template <class Whole>
    TESSEL_FUNCTION bool nominate(int k, const Ballot<Whole>& own) const {
      const bool nominated = scratch.election.wins(team, own);
      if (Cooperative && nominated) {
        publish_candidate(k, own.candidate());
      }
      return nominated;
    }

    template <class Offer>
    TESSEL_FUNCTION int select_pivot(int k, bool nominated, int position, int packs, const Offer& offer) const {
      if constexpr (Cooperative) {
        const bool has_words = team.lane() * words_per_lane < packs * static_cast<int>(sizeof(Pack<T>) / 4);
        if (team.ballot(nominated) != 0) {
          if (nominated) {
            offer(scratch.offered);
          }
          team.sync_lanes();  // the row is offered before it is published
          for_words(has_words, [&](int i, int /*turn*/) {
            publish(exchange.row(part, round(k)) + i, round(k), reinterpret_cast<const Word*>(scratch.offered)[i]);
          });
        }
        if (team.warp() < (asks_all() ? exchange.teams : 1)) {
          fetch_winner(k, has_words);
        }
      } else if (nominated) {
        offer(scratch.u[k]);
        scratch.pivots[k] = position;
      }
      team.barrier();  // the winner's row is here before it is read
      return scratch.pivots[k];
    }

    TESSEL_FUNCTION u32 round(int k) const { return exchange.rounds_before + k + 1; }

    template <class Visit>
    TESSEL_FUNCTION void for_words(bool has_words, const Visit& visit) const {
      TESSEL_UNROLL
      for (int turn = 0; turn < (has_words ? words_per_lane : 0); ++turn) {
        visit(team.lane() * words_per_lane + turn, turn);
      }
    }

    TESSEL_FUNCTION void publish_candidate(int k, const PivotCandidate<T>& best) const {
      if (k == 0) {
        Kokkos::memory_fence();  // this team has read its rows before another, at the end, overwrites one
      }
      u64* const header = exchange.header(part, round(k));
      publish(header, round(k), static_cast<u32>(best.magnitude));
      publish(header + exchange.teams, round(k), static_cast<u32>(u64{best.magnitude} >> 32));
      publish(header + 2 * exchange.teams, round(k), best.index);
    }

    /// Whether a warp for each team asks for its row while the winner is found, which often saves a second trip.
    TESSEL_FUNCTION bool asks_all() const {
      return exchange.teams <= min(int{tuning::most_rows_asked_for}, team.warps());
    }

    TESSEL_FUNCTION void fetch_winner(int k, bool has_words) const {
      const auto row_of = [&](u32 sender) {
        return exchange.row(sender, round(k)) + team.lane() % min_lanes * words_per_lane;
      };
      u32 words[words_per_lane] = {};
      bool arrived = false;
      PivotCandidate<T> best;
      for (int first = 0; first < exchange.teams; first += team.lanes()) {
        u32 header[3];
        for (bool complete = false; !complete; team.pause()) {
          arrived = asks_all() && try_receive(row_of(team.warp()), round(k), words);
          complete = try_receive(exchange.header(min(first + team.lane(), exchange.teams - 1), round(k)), round(k),
                                 header, exchange.teams);
        }
        best.take_if_better({static_cast<Magnitude>(u64{header[1]} << 32 | header[0]), header[2]});
      }
      if (k == 0) {
        Kokkos::memory_fence();  // the other half of publish_candidate's
      }
      const u32 winner = warp_argmax<64>(team, best).index;
      const u32 sender = winner % parts;
      if (asks_all() && sender != static_cast<u32>(team.warp())) {
        return;
      }
      if (has_words && !arrived) {
        receive(team, row_of(sender), round(k), words);
      }
      for_words(has_words, [&](int i, int turn) { reinterpret_cast<Word*>(scratch.u[k])[i] = words[turn]; });
      if (team.lane() == 0) {
        scratch.pivots[k] = static_cast<int>(winner / parts);
      }
    }
  };
};

/// A team for each panel of at most `Threads` rows.
template <class T, int Threads>
struct FactorPanels {
  using Part = PanelPart<T, Threads, false>;
  static constexpr int threads = Threads;
  static constexpr int teams_per_sm = tuning::panel_rows / Threads;
  using Scratch = typename Part::Scratch;

  Panels<T> panels;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    Part::factor(team, scratch, panels, team.index(), 0, {});
  }
};

/// A team for each panel that is too tall for a cooperative launch, or where there is none. It stays in global memory.
template <class T>
struct FactorPanelsInPlace {
  static constexpr int threads = tuning::panel_rows;
  static constexpr int teams_per_sm = 1;
  using Scratch = TeamArgmax<u64, threads>;

  Panels<T> panels;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const Strided<int> pivots = panels.job.pivots[team.index()].column(0).from(panels.first);
    const int status =
        eliminate(GpuTeamGroup<Team>{team, scratch}, panels.of(team.index()), pivots, panels.job.pivoting);
    if (team.rank() < panels.width) {
      pivots[team.rank()] += panels.first;
    }
    if (team.rank() == 0) {
      panels.report(team.index(), status);
    }
  }
};

}  // namespace tessel::detail::lu
