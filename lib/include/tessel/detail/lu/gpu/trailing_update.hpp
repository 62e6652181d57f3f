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
  using Tile = GemmTile<T>;

  i64 count = 0;
  Matrices<T> c = {};
  Matrices<const T> l = {};
  Matrices<const T> u = {};

  TESSEL_FUNCTION int tile_rows() const { return (c.rows + Tile::rows - 1) / Tile::rows; }
  TESSEL_FUNCTION int tile_cols() const { return (c.cols + Tile::cols - 1) / Tile::cols; }
  [[nodiscard]] i64 tiles() const { return count * tile_rows() * tile_cols(); }

  template <bool Mma, class Team>
  TESSEL_FUNCTION void run_tile(const Team& team, typename Tile::Scratch& scratch, int number) const {
    constexpr int swizzle_rows = tuning::swizzle_tile_rows;
    const int system = number % static_cast<int>(count);
    const int tile = number / static_cast<int>(count);
    const int first_row = tile / tile_cols() / swizzle_rows * swizzle_rows;
    const int within = tile - first_row * tile_cols();
    const int height = min(swizzle_rows, tile_rows() - first_row);
    const int i = (first_row + within % height) * Tile::rows;
    const int j = within / height * Tile::cols;
    const int rows = min(int{Tile::rows}, c.rows - i);
    const int cols = min(int{Tile::cols}, c.cols - j);
    Tile::template subtract_product<Mma>(team, scratch, c[system].block(i, j, rows, cols),
                                         l[system].block(i, 0, rows, l.cols), u[system].block(0, j, u.rows, cols));
  }
};

/// b[end:bottom, :] -= a[end:bottom, first:end] b[first:end, :]
template <class T>
TrailingUpdate<T> update_below(i64 count, const Matrices<const T>& a, const Matrices<T>& b, int first, int end,
                               int bottom) {
  if (end >= bottom || b.cols == 0) {
    return {};
  }
  return {count, b.block(end, 0, bottom - end, b.cols), a.block(end, first, bottom - end, end - first),
          b.read_only().block(first, 0, end - first, b.cols)};
}

template <class T, bool Mma>
struct UpdateTiles {
  static constexpr int threads = GemmTile<T>::threads;
  static constexpr int teams_per_sm = 1;
  using Scratch = typename GemmTile<T>::Scratch;

  TrailingUpdate<T> update;
  const int* error_flag;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (error_flag == nullptr || *error_flag == 0) {
      update.template run_tile<Mma>(team, scratch, team.index());
    }
  }
};

template <class Exec, class T>
void launch_update(const Exec& exec, const TrailingUpdate<T>& update, const int* error_flag = nullptr) {
  with_tensor_cores<T>(exec, [&](auto mma) {
    launch_gpu(exec, "tessel::lu::update", update.tiles(), UpdateTiles<T, decltype(mma)::value>{update, error_flag});
  });
}

/// Numbers [begin, begin + count) of some work.
struct Portion {
  u32 begin = 0;
  u32 count = 0;

  /// Part `part` of `parts` nearly equal ones.
  static Portion of(i64 items, int part, int parts) {
    const i64 begin = items * part / parts;
    return {static_cast<u32>(begin), static_cast<u32>(items * (part + 1) / parts - begin)};
  }
};

/// The look-ahead update: what one block of columns leaves for the launches of the next block's panels, which do not
/// depend on it: its row swaps in the columns on its left, and its update of those far to the right.
template <class T>
struct DeferredUpdate {
  using Swapper = SwapRows<T, tuning::panel_rows>;

  Swapper swapper = {};
  TrailingUpdate<T> update = {};
  Portion strips = {};
  Portion tiles = {};

  /// The same, for one of several launches.
  [[nodiscard]] DeferredUpdate portion(int part, int parts) const {
    return {swapper, update, Portion::of(swapper.strips(), part, parts), Portion::of(update.tiles(), part, parts)};
  }
  TESSEL_FUNCTION u32 items() const { return strips.count + tiles.count; }
};

/// The first teams share the panels, and need a cooperative launch. The others, and those too when they are done, take
/// items of the deferred update.
template <class T, bool Mma>
struct FactorTallPanels {
  static constexpr int threads = tuning::panel_rows;
  static constexpr int teams_per_sm = 1;
  static_assert(threads == GemmTile<T>::threads);
  using Part = PanelPart<T, threads, true>;

  struct Scratch {
    typename Part::Scratch panel;
    typename GemmTile<T>::Scratch update;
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
      if (item < deferred.strips.count) {
        deferred.swapper.run_strip(team, scratch.moves, static_cast<int>(deferred.strips.begin + item));
      } else {
        deferred.update.template run_tile<Mma>(team, scratch.update,
                                               static_cast<int>(deferred.tiles.begin + item - deferred.strips.count));
      }
    }
  }
};

}  // namespace tessel::detail::lu
