// The trailing update of the blocked LU, the GEMM c -= l u, with a team for each tile of c (gemm_tile.hpp).
//
// UpdateTiles runs it alone. The cooperative panel kernel, FactorTallPanels, is here too: for look-ahead, its spare
// teams run the deferred part of the previous block's update, which hides the panel's latency.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/lu/gpu/gemm_tile.hpp>
#include <tessel/detail/lu/gpu/panel.hpp>
#include <tessel/detail/lu/gpu/row_swaps.hpp>

namespace tessel::detail::lu {

template <class T>
struct TrailingUpdate {
  i64 count = 0;
  Matrices<T> c = {};
  Matrices<const T> l = {};
  Matrices<const T> u = {};

  template <class Tile>
  [[nodiscard]] i64 tiles() const {
    return count * ceil_div(c.rows, Tile::rows) * ceil_div(c.cols, Tile::cols);
  }

  template <class Tile, class Team>
  TESSEL_FUNCTION void run_tile(const Team& team, typename Tile::Scratch& scratch, int number) const {
    constexpr int swizzle_rows = tuning::swizzle_tile_rows;
    const int tile_rows = (c.rows + Tile::rows - 1) / Tile::rows;
    const int tile_cols = (c.cols + Tile::cols - 1) / Tile::cols;
    const int system = number / (tile_rows * tile_cols);
    const int tile = number % (tile_rows * tile_cols);
    const int first_row = tile / tile_cols / swizzle_rows * swizzle_rows;
    const int within = tile - first_row * tile_cols;
    const int height = min(swizzle_rows, tile_rows - first_row);
    const int i = (first_row + within % height) * Tile::rows;
    const int j = within / height * Tile::cols;
    const int rows = min(int{Tile::rows}, c.rows - i);
    const int cols = min(int{Tile::cols}, c.cols - j);
    Tile::subtract_product(team, scratch, c[system].block(i, j, rows, cols), l[system].block(i, 0, rows, l.cols),
                           u[system].block(0, j, u.rows, cols));
  }
};

/// b[end:bottom, :] -= a[end:bottom, first:end] b[first:end, :]
template <class T>
TrailingUpdate<T> update_below(i64 count, const Matrices<const T>& a, const Matrices<T>& b, int first, int end,
                               int bottom) {
  if (end >= bottom || b.cols == 0) {
    return {};
  }
  const Matrices<T> c = b.block(end, 0, bottom - end, b.cols);
  const Matrices<const T> l = a.block(end, first, bottom - end, end - first);
  const Matrices<const T> u = b.read_only().block(first, 0, end - first, b.cols);
  if (is_real<T> && !c.column_major()) {  // the terms of a complex product would change places
    return {count, c.transposed(), u.transposed(), l.transposed()};
  }
  return {count, c, l, u};
}

template <class T, bool Mma>
struct UpdateTiles {
  using Tile = GemmTile<T, Mma, tuning::SmallTile<T>>;
  static constexpr int threads = Tile::threads;
  static constexpr int teams_per_sm = 4;
  using Scratch = typename Tile::Scratch;

  TrailingUpdate<T> update;
  const int* error_flag;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (error_flag == nullptr || *error_flag == 0) {
      update.template run_tile<Tile>(team, scratch, team.index());
    }
  }
};

template <class Exec, class T>
void launch_update(const Exec& exec, const TrailingUpdate<T>& update, const int* error_flag = nullptr) {
  with_tensor_cores<T>(exec, [&](auto mma) {
    using Kernel = UpdateTiles<T, decltype(mma)::value>;
    launch_gpu(exec, "tessel::lu::update", update.template tiles<typename Kernel::Tile>(), Kernel{update, error_flag});
  });
}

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

/// The first teams share the panels, and need a cooperative launch. The others, and those too when they are done, take
/// items of the deferred update.
template <class T, bool Mma>
struct FactorTallPanels {
  static constexpr int threads = tuning::panel_rows;
  static constexpr int teams_per_sm = 1;
  using Tile = GemmTile<T, Mma, tuning::LargeTile<T, Mma>>;
  static_assert(threads == Tile::threads);
  using Part = PanelPart<T, threads, true>;

  struct Scratch {
    typename Part::Scratch panel;
    typename Tile::Scratch update;
    typename DeferredUpdate<T>::Swapper::Scratch moves;
    u32 ticket;
  };

  Panels<T> panels;
  PivotExchange<T> exchange;  // of the first panel
  DeferredUpdate<T> deferred;
  u64* ticket;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (const int system = team.index() / exchange.teams; system < panels.job.count) {
      const PivotExchange<T> own{exchange.slots + system * exchange.teams * exchange.slots_per_team, exchange.teams,
                                 exchange.rounds_before};
      Part::factor(team, scratch.panel, panels, system, team.index() % exchange.teams, own);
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
        deferred.update.template run_tile<Tile>(team, scratch.update, static_cast<int>(deferred.first_tile + item));
      } else {
        deferred.swapper.run_strip(team, scratch.moves, static_cast<int>(deferred.first_strip + item - deferred.tiles));
      }
    }
  }
};

}  // namespace tessel::detail::lu
