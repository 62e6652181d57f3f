// The cooperative launch of the blocked LU. Its first teams factor tall panels. For look-ahead, the others run the
// deferred part of the previous block's update, which hides the panels' latency.
#pragma once

#include <tessel/detail/lu/gpu/panel.hpp>
#include <tessel/detail/lu/gpu/trailing_update.hpp>
#include <tessel/detail/lu/gpu/trsm.hpp>

namespace tessel::detail::lu {

/// Steps [first, end) of a factorisation, and what follows each of their panels in columns [first, cols_end).
template <class T>
struct BlockOfPanels {
  FactorJob<T> job;
  int first;
  int end;
  int cols_end;

  TESSEL_FUNCTION int after(int top) const { return min(top + tuning::panel<T>, end); }
  TESSEL_FUNCTION Panels<T> panels(int top) const { return {job, top, after(top) - top}; }

  TESSEL_FUNCTION TrsmJob<T> trsm(int top) const {
    const int next = after(top);
    return {job.count,
            job.a.block(0, first, job.a.rows, cols_end - first),
            {job.pivots.read_only(), top, next, false, top - first, next - first},
            {job.a.read_only().block(top, top, next - top, next - top), top, next - first}};
  }

  TESSEL_FUNCTION TrailingUpdate<T> update(int top) const {
    const int next = after(top);
    return update_below(job.count, job.a.read_only(), job.a.block(0, next, job.a.rows, cols_end - next), top, next,
                        job.a.rows);
  }
};

/// The look-ahead update: what one block of columns leaves for the launches of the next block's panels, which do not
/// depend on it: its row swaps in the columns on its left, and its update of those far to the right.
template <class T>
struct DeferredUpdate {
  using Swapper = SwapRows<T, tuning::panel_rows, tuning::panel_rows / 2, tuning::panel<T>>;

  Swapper swapper = {};
  TrailingUpdate<T> update = {};
  /// What one launch takes. Its items are the tiles, and then the strips, which are short and fill the gaps.
  u32 first_tile = 0;
  u32 tiles = 0;
  u32 first_strip = 0;
  u32 strips = 0;

  TESSEL_FUNCTION u32 items() const { return tiles + strips; }

  /// Goes on to the share of the first of `launches` that are left, or to nothing if that is 0. Of its `teams`, `busy`
  /// start with a panel. The tiles are whole waves, so that all end together.
  template <class Tile>
  void take_next(int launches, int teams, int busy) {
    first_tile += tiles;
    first_strip += strips;
    const i64 left = launches == 0 ? 0 : update.template tiles<Tile>() - first_tile;
    const i64 waves_of_panel = ceil_div(tuning::panel_in_tile_columns<T>, max(update.l.cols, 1));
    i64 share = 0;
    for (int wave = 0; share * launches < left; ++wave) {
      share += wave < waves_of_panel ? teams - busy : teams;
    }
    tiles = static_cast<u32>(min(share, left));
    strips = launches == 0 ? 0 : static_cast<u32>(ceil_div(swapper.strips() - first_strip, launches));
  }
};

/// The first teams share the panel at `top`. If the launch takes the `whole_block`, of one matrix, they go on with all
/// its steps. The other teams, and those too when they are done, take items of the deferred update.
template <class T, bool Mma>
struct FactorTallPanels {
  static constexpr int threads = tuning::panel_rows;
  static constexpr int teams_per_sm = 1;
  using Tile = GemmTile<T, Mma, tuning::LargeTile<T, Mma>>;
  static_assert(threads == Tile::threads);
  using Part = PanelPart<T, threads, true>;
  using Trsm = SwapAndTrsm<T, PanelTrsm<T, threads>>;

  struct Scratch {
    union {
      typename Part::Scratch panel;
      typename Trsm::Scratch trsm;
    };
    typename Tile::Scratch update;
    typename DeferredUpdate<T>::Swapper::Scratch moves;
    u32 ticket;
  };

  BlockOfPanels<T> block;
  int top;
  bool whole_block;
  PivotExchange<T> exchange;  // of the first matrix
  DeferredUpdate<T> deferred;
  u64* ticket;  // and then, for a whole block, the word of a Meeting

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (team.index() < block.job.count * exchange.teams) {
      factor(team, scratch);
    }
    while (deferred.items() > 0) {
      if (team.rank() == 0) {
        scratch.ticket = static_cast<u32>(add_relaxed(ticket, u64{1}));
      }
      team.barrier();  // the ticket is drawn before it is read
      const u32 item = scratch.ticket;
      if (item >= deferred.items()) {
        return;
      }
      // Either way the team passes a barrier before the next ticket is drawn.
      if (item < deferred.tiles) {
        deferred.update.template run_tile<Tile>(FreshTeam<Team>(team), scratch.update,
                                                static_cast<int>(deferred.first_tile + item));
      } else {
        deferred.swapper.run_strip(FreshTeam<Team>(team), scratch.moves,
                                   static_cast<int>(deferred.first_strip + item - deferred.tiles));
      }
    }
  }

 private:
  template <class Team>
  TESSEL_FUNCTION void factor(const Team& team, Scratch& scratch) const {
    Meeting meeting{ticket + 1, static_cast<u32>(exchange.teams)};
    TESSEL_UNROLL_BY(1)
    for (int now = top; now < block.end; now += tuning::panel<T>) {
      const int index = team.index();
      const int system = index / exchange.teams;
      const PivotExchange<T> own{exchange.slots + system * exchange.teams * exchange.slots_per_team, exchange.teams,
                                 exchange.rounds_before + (now - top)};
      Part::factor(FreshTeam<Team>(team), scratch.panel, block.panels(now), system, index % exchange.teams, own);
      if (!whole_block) {
        return;
      }
      meeting.attend(team);
      TESSEL_UNROLL_BY(1)
      for (int strip = index; strip < Trsm{block.trsm(now)}.teams(); strip += exchange.teams) {
        Trsm{block.trsm(now)}.run_strip(FreshTeam<Team>(team), scratch.trsm, strip);
      }
      meeting.attend(team);
      TESSEL_UNROLL_BY(1)
      for (int tile = index; tile < block.update(now).template tiles<Tile>(); tile += exchange.teams) {
        block.update(now).template run_tile<Tile>(FreshTeam<Team>(team), scratch.update, tile);
        team.barrier();  // the stages are read before the next tile fills them
      }
      meeting.attend(team);
    }
  }
};

}  // namespace tessel::detail::lu
