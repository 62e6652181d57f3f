// The panel factorisation of the blocked LU (LAPACK's getf2), with a row in each thread's registers.
//
// For each column, an argmax across the team finds the pivot, its thread copies the pivot row to scratch, and all rows
// subtract their multiple of it. A panel with more rows than a team has threads takes several teams of a cooperative
// launch. Each then publishes its best candidate and that row in global memory, reads the other teams' candidates, and
// fetches the winner's row. That takes the place of a grid-wide barrier.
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

  TESSEL_FUNCTION u64* header(int team, u32 round) const { return slots + (round % 2 * teams + team) * header_slots; }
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
    TeamArgmax<Magnitude, Threads> search;
    u32 winners[width];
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
    const int status = row.eliminate(Rows<Team>{team, scratch, multipliers, exchange, part}, a.cols, a.cols,
                                     panels.job.pivoting);

    store_row(team, a, row.position, [&](int j) {
      return j < row.position ? multipliers[j] : reinterpret_cast<const T*>(scratch.u[row.position])[j - row.position];
    });
    if (origin < a.cols) {
      panels.job.pivots[system](panels.first + origin, 0) = panels.first + Rows<Team>::position_of(scratch.winners[origin]);
    }
    if (row.position == a.cols - 1) {
      panels.report(system, status);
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

    TESSEL_FUNCTION u32 index_of(int position) const { return position * parts + part; }
    TESSEL_FUNCTION static int position_of(u32 index) { return static_cast<int>(index / parts); }
    TESSEL_FUNCTION const Pack<T>* pivot_row(int k) const { return scratch.u[k]; }
    TESSEL_FUNCTION void keep(int k, const T& l) const { multipliers[k] = l; }

    TESSEL_FUNCTION u32 nominate(int k, const PivotCandidate<T>& own) const {
      const PivotCandidate<T> best = scratch.search.find(team, own);
      if (Cooperative) {
        publish_candidate(k, best);
      }
      return best.index;
    }

    template <class Offer>
    TESSEL_FUNCTION u32 select_pivot(int k, u32 nominee, bool is_own, int packs, const Offer& offer) const {
      if (is_own) {
        offer(Cooperative ? scratch.offered : scratch.u[k]);
        if (!Cooperative) {
          scratch.winners[k] = nominee;
        }
      }
      team.barrier();  // the nominee's row is written before it is read
      if constexpr (Cooperative) {
        const int words = packs * static_cast<int>(sizeof(Pack<T>) / 4);
        if (team.warp() == 0) {
          fetch_winner(k, words);
        } else if (const int i = team.rank() - team.lanes(); nominee != PivotCandidate<T>().index && i < words) {
          publish(exchange.row(part, round(k)) + i, round(k), reinterpret_cast<const Word*>(scratch.offered)[i]);
        }
        team.barrier();  // the row of the winner of all teams is here before it is read
        return scratch.winners[k];
      } else {
        return nominee;
      }
    }

    TESSEL_FUNCTION u32 round(int k) const { return exchange.rounds_before + k + 1; }

    TESSEL_FUNCTION void publish_candidate(int k, const PivotCandidate<T>& best) const {
      if (const int i = team.rank(); i < 3) {
        if (k == 0) {
          Kokkos::memory_fence();  // this team has read its rows before another, at the end, overwrites one
        }
        const u64 magnitude = best.magnitude;
        publish(exchange.header(part, round(k)) + i, round(k),
                i == 2 ? best.index : static_cast<u32>(magnitude >> (32 * i)));
      }
    }

    /// By one warp.
    TESSEL_FUNCTION void fetch_winner(int k, int words) const {
      PivotCandidate<T> best;
      for (int other = team.lane(); other < exchange.teams; other += team.lanes()) {
        u32 header[3];
        receive(team, exchange.header(other, round(k)), round(k), header);
        best.take_if_better({static_cast<Magnitude>(u64{header[1]} << 32 | header[0]), header[2]});
      }
      if (k == 0) {
        Kokkos::memory_fence();  // the other half of publish_candidate's
      }
      const u32 winner = warp_argmax<64>(team, best).index;
      constexpr int at_once = sizeof(T) > 4 ? 2 : 1;
      if (const int first = team.lane() * at_once; first < words) {
        u32 got[at_once];
        receive(team, exchange.row(winner % parts, round(k)) + first, round(k), got);
        TESSEL_UNROLL
        for (int i = 0; i < at_once; ++i) {
          reinterpret_cast<Word*>(scratch.u[k])[first + i] = got[i];
        }
      }
      if (team.lane() == 0) {
        scratch.winners[k] = winner;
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
