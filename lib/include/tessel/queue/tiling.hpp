// A rectangle cut into tiles. Public through tessel/queue.hpp.
#pragma once

#include <cstdint>
#include <tessel/core/bits.hpp>

namespace tessel {

/// Rows [row_begin, row_end) of columns [col_begin, col_end).
struct Tile {
  /// The tile's number, counted along each row of tiles in turn.
  std::int64_t index;
  std::int64_t row_begin;
  std::int64_t row_end;
  std::int64_t col_begin;
  std::int64_t col_end;

  TESSEL_FUNCTION std::int64_t rows() const { return row_end - row_begin; }
  TESSEL_FUNCTION std::int64_t cols() const { return col_end - col_begin; }
};

/// A domain of rows x cols in tiles of tile_rows x tile_cols. The tiles on its far edges are clipped.
struct Tiling {
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t tile_rows;
  std::int64_t tile_cols;

  /// Takes any integer types, so that a View's extents need no cast.
  template <class Rows, class Cols, class TileRows, class TileCols>
  TESSEL_FUNCTION Tiling(Rows domain_rows, Cols domain_cols, TileRows rows_in_tile, TileCols cols_in_tile)
      : rows(static_cast<std::int64_t>(domain_rows)),
        cols(static_cast<std::int64_t>(domain_cols)),
        tile_rows(static_cast<std::int64_t>(rows_in_tile)),
        tile_cols(static_cast<std::int64_t>(cols_in_tile)) {
    static_assert(detail::is_integer<Rows> && detail::is_integer<Cols> && detail::is_integer<TileRows> &&
                      detail::is_integer<TileCols>,
                  "tessel::Tiling takes four integers");
  }

  TESSEL_FUNCTION std::int64_t count() const {
    return detail::ceil_div(rows, tile_rows) * detail::ceil_div(cols, tile_cols);
  }

  /// Tile number `index`, which is below count().
  TESSEL_FUNCTION Tile tile(std::int64_t index) const {
    const std::int64_t across = detail::ceil_div(cols, tile_cols);
    const std::int64_t row = index / across * tile_rows;
    const std::int64_t col = index % across * tile_cols;
    return {index, row, row + detail::smaller(tile_rows, rows - row), col,
            col + detail::smaller(tile_cols, cols - col)};
  }
};

}  // namespace tessel
