// A domain of 1 to 3 dimensions, cut into tiles. Public through tessel/queue.hpp.
#pragma once

#include <cstdint>
#include <tessel/detail/core/views.hpp>
#include <type_traits>

namespace tessel {

/// Which index changes fastest along a walk: the last, as in Kokkos::LayoutRight, or the first, as in LayoutLeft.
enum class Walk { last_fastest, first_fastest };

/// Rows [row_begin, row_end) of columns [col_begin, col_end) of layers [layer_begin, layer_end): a View's first, second
/// and third index. A dimension that the domain lacks is [0, 1).
struct Tile {
  /// The tile's number, counted with the last dimension fastest, whatever the walk.
  std::int64_t index;
  std::int64_t row_begin;
  std::int64_t row_end;
  std::int64_t col_begin;
  std::int64_t col_end;
  std::int64_t layer_begin = 0;
  std::int64_t layer_end = 1;
  Walk walk = Walk::last_fastest;

  TESSEL_FUNCTION std::int64_t rows() const { return row_end - row_begin; }
  TESSEL_FUNCTION std::int64_t cols() const { return col_end - col_begin; }
  TESSEL_FUNCTION std::int64_t layers() const { return layer_end - layer_begin; }
  TESSEL_FUNCTION std::int64_t cells() const { return rows() * cols() * layers(); }
};

namespace detail {

/// A place in three dimensions, or their extents.
struct Place3 {
  i64 row;
  i64 col;
  i64 layer;

  /// With the slowest dimension of the walk first; and back again.
  TESSEL_FUNCTION Place3 along(Walk walk) const { return walk == Walk::last_fastest ? *this : Place3{layer, col, row}; }

  /// The place that a walk over these extents reaches after `step` steps. Index holds their product.
  template <class Index>
  TESSEL_FUNCTION Place3 reached(Index step, Walk walk) const {
    const Place3 extents = along(walk);
    const auto fast = static_cast<Index>(extents.layer);
    const auto middle = static_cast<Index>(extents.col);
    // In fewer than three dimensions, one division or both are needless.
    const Index line = fast == 1 ? step : step / fast;
    const Index plane = line < middle ? 0 : line / middle;
    return Place3{plane, line - plane * middle, step - line * fast}.along(walk);
  }
};

template <class... Types>
using IfIntegers = std::enable_if_t<(is_integer<Types> && ...)>;

}  // namespace detail

/// A domain in tiles of one shape. The tiles on its far edges are clipped.
///
/// The constructors take any integer types, so that a View's extents need no cast: first the domain's extents, then as
/// many of a tile's.
struct Tiling {
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t tile_rows;
  std::int64_t tile_cols;
  std::int64_t layers;
  std::int64_t tile_layers;
  /// The order in which tiles are handed out, and in which for_each_cell goes through one.
  Walk walk = Walk::last_fastest;

  template <class A, class B, class = detail::IfIntegers<A, B>>
  TESSEL_FUNCTION Tiling(A domain_rows, B rows_in_tile) : Tiling(domain_rows, 1, 1, rows_in_tile, 1, 1) {}

  template <class A, class B, class C, class D>
  TESSEL_FUNCTION Tiling(A domain_rows, B domain_cols, C rows_in_tile, D cols_in_tile)
      : Tiling(domain_rows, domain_cols, 1, rows_in_tile, cols_in_tile, 1) {}

  template <class A, class B, class C, class D, class E, class F>
  TESSEL_FUNCTION Tiling(A domain_rows, B domain_cols, C domain_layers, D rows_in_tile, E cols_in_tile,
                         F layers_in_tile)
      : rows(static_cast<std::int64_t>(domain_rows)),
        cols(static_cast<std::int64_t>(domain_cols)),
        tile_rows(static_cast<std::int64_t>(rows_in_tile)),
        tile_cols(static_cast<std::int64_t>(cols_in_tile)),
        layers(static_cast<std::int64_t>(domain_layers)),
        tile_layers(static_cast<std::int64_t>(layers_in_tile)) {
    static_assert(detail::is_integer<A> && detail::is_integer<B> && detail::is_integer<C> && detail::is_integer<D> &&
                      detail::is_integer<E> && detail::is_integer<F>,
                  "tessel::Tiling takes integers");
  }

  TESSEL_FUNCTION std::int64_t count() const;

  /// The tile that the walk reaches after `step` others. `step` is below count().
  TESSEL_FUNCTION Tile tile(std::int64_t step) const;
};

namespace detail {

/// A Tiling with the number of its tiles in each dimension, which take a division each.
struct TileGrid {
  Tiling tiling;
  Place3 tiles;

  TESSEL_FUNCTION explicit TileGrid(const Tiling& of)
      : tiling(of),
        tiles{ceil_div(of.rows, of.tile_rows), ceil_div(of.cols, of.tile_cols), ceil_div(of.layers, of.tile_layers)} {}

  TESSEL_FUNCTION i64 count() const { return tiles.layer == 0 ? 0 : tiles.row * tiles.col * tiles.layer; }

  TESSEL_FUNCTION Tile tile(i64 step) const {
    const Place3 at = tiles.reached(step, tiling.walk);
    const Place3 corner{at.row * tiling.tile_rows, at.col * tiling.tile_cols, at.layer * tiling.tile_layers};
    return {(at.row * tiles.col + at.col) * tiles.layer + at.layer,
            corner.row,
            corner.row + min(tiling.tile_rows, tiling.rows - corner.row),
            corner.col,
            corner.col + min(tiling.tile_cols, tiling.cols - corner.col),
            corner.layer,
            corner.layer + min(tiling.tile_layers, tiling.layers - corner.layer),
            tiling.walk};
  }
};

}  // namespace detail

TESSEL_FUNCTION std::int64_t Tiling::count() const { return detail::TileGrid(*this).count(); }
TESSEL_FUNCTION Tile Tiling::tile(std::int64_t step) const { return detail::TileGrid(*this).tile(step); }

/// The extents of a View of rank 1 to 3, in tiles of the given extents, walked in the order of its memory.
template <class View, class... Extents>
Tiling tiling_of(const View& view, Extents... tile_extents) {
  constexpr int rank = detail::ViewTraits<View>::rank;
  constexpr bool fits = rank >= 1 && rank <= 3 && rank == static_cast<int>(sizeof...(Extents));
  static_assert(fits, "tessel::tiling_of takes a View of rank 1 to 3, and a tile extent for each of its dimensions");
  Tiling tiling{0, 1};
  if constexpr (fits) {
    if constexpr (rank == 1) {
      tiling = {view.extent(0), tile_extents...};
    } else if constexpr (rank == 2) {
      tiling = {view.extent(0), view.extent(1), tile_extents...};
    } else {
      tiling = {view.extent(0), view.extent(1), view.extent(2), tile_extents...};
    }
    tiling.walk = view.stride(0) < view.stride(rank - 1) ? Walk::first_fastest : Walk::last_fastest;
  }
  return tiling;
}

/// The threads of a team share a tile's cells, and call visit(row), visit(row, col) or visit(row, col, layer) once for
/// each. Neighbouring threads take neighbours along the walk. There is no barrier at the end.
template <class Member, class Visit>
TESSEL_FUNCTION void for_each_cell(const Member& member, const Tile& tile, const Visit& visit) {
  const detail::Place3 extents{tile.rows(), tile.cols(), tile.layers()};
  const auto visit_at = [&](const detail::Place3& at) {
    if constexpr (std::is_invocable_v<const Visit&, std::int64_t, std::int64_t, std::int64_t>) {
      visit(tile.row_begin + at.row, tile.col_begin + at.col, tile.layer_begin + at.layer);
    } else if constexpr (std::is_invocable_v<const Visit&, std::int64_t, std::int64_t>) {
      visit(tile.row_begin + at.row, tile.col_begin + at.col);
    } else {
      visit(tile.row_begin + at.row);
    }
  };
  if (TESSEL_DEVICE_PASS || member.team_size() > 1) {
    const std::int64_t cells = tile.cells();
    for (std::int64_t i = member.team_rank(); i < cells; i += member.team_size()) {
      visit_at(cells <= UINT32_MAX ? extents.reached(static_cast<std::uint32_t>(i), tile.walk)
                                   : extents.reached(i, tile.walk));
    }
    return;
  }
  const detail::Place3 ends = extents.along(tile.walk);  // a lone thread needs no division
  for (std::int64_t slow = 0; slow < ends.row; ++slow) {
    for (std::int64_t middle = 0; middle < ends.col; ++middle) {
      for (std::int64_t fast = 0; fast < ends.layer; ++fast) {
        visit_at(detail::Place3{slow, middle, fast}.along(tile.walk));
      }
    }
  }
}

}  // namespace tessel
