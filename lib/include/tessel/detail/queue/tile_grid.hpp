// The index arithmetic of tiles and their cells. `Tiling`, `Tile` and `Walk` are those of tessel/tiling.hpp.
#pragma once

#include <cstdint>
#include <tessel/detail/core/bits.hpp>
#include <type_traits>
#include <utility>

namespace tessel::detail::queue {

/// A place in three dimensions, or their extents.
struct Place3 {
  i64 row;
  i64 col;
  i64 layer;

  /// With the slowest dimension of the walk first; and back again.
  template <class Walk>
  TESSEL_FUNCTION Place3 along(Walk walk) const {
    return walk == Walk::last_fastest ? *this : Place3{layer, col, row};
  }

  /// The place that a walk over these extents reaches after `step` steps. Index holds their product.
  template <class Index, class Walk>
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

/// A Tiling with the number of its tiles in each dimension, which take a division each.
template <class Tiling>
struct TileGrid {
  using Tile = decltype(std::declval<Tiling>().tile(0));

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

template <class Member, class Tile, class Visit>
TESSEL_FUNCTION void visit_cells(const Member& member, const Tile& tile, const Visit& visit) {
  const Place3 extents{tile.rows(), tile.cols(), tile.layers()};
  const auto visit_at = [&](const Place3& at) {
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
  const Place3 ends = extents.along(tile.walk);  // a lone thread needs no division
  for (std::int64_t slow = 0; slow < ends.row; ++slow) {
    for (std::int64_t middle = 0; middle < ends.col; ++middle) {
      for (std::int64_t fast = 0; fast < ends.layer; ++fast) {
        visit_at(Place3{slow, middle, fast}.along(tile.walk));
      }
    }
  }
}

}  // namespace tessel::detail::queue
