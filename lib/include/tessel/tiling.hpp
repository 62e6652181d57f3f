// A domain of 1 to 3 dimensions, cut into tiles.
#pragma once

#include <cstdint>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/queue/tile_grid.hpp>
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

  template <class A, class B, class = detail::queue::IfIntegers<A, B>>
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

TESSEL_FUNCTION std::int64_t Tiling::count() const { return detail::queue::TileGrid<Tiling>(*this).count(); }
TESSEL_FUNCTION Tile Tiling::tile(std::int64_t step) const { return detail::queue::TileGrid<Tiling>(*this).tile(step); }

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
  detail::queue::visit_cells(member, tile, visit);
}

}  // namespace tessel
