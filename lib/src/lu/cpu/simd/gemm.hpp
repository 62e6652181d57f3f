// The GEMM and the TRSM, on a tile of sums that stays in registers over all k.

// The sums take three quarters of the registers.
template <class T>
constexpr int tile_packs = is_real<T> ? 3 : vector_registers / 16;
template <class T>
constexpr int tile_cols = is_real<T> ? vector_registers / 4 : 6;
template <class T>
constexpr int band_rows = tile_packs<T>* lanes<T>;

template <class T>
void pack(const Matrix<const T>& given, T* bands) {
  constexpr int band = band_rows<T>;
  const Matrix<const T> from = given;
  int top = 0;
  if (from.row_stride == 1) {
    top = from.rows / band * band;
    for (int k = 0; k < from.cols; ++k) {
      for (int i = 0; i < top; i += band) {
        copy_run(from.data + k * from.col_stride + i, bands + i64{i} * from.cols + k * band, band);
      }
    }
  }
  for (; top < from.rows; top += band) {
    const Matrix<T> to = column_major_matrix(bands + i64{top} * from.cols, min(band, from.rows - top), from.cols, band);
    if (to.rows < band) {
      __builtin_memset(static_cast<void*>(to.data), 0, sizeof(T) * band * to.cols);
    }
    copy(from.block(top, 0, to.rows, to.cols), to);
  }
}

/// The columns of the operand that is read an entry at a time. Where too few are left, the last stands in for the rest.
template <class T>
struct Sliver {
  const T* data;
  i64 step;
  int cols;
  i64 offsets[tile_cols<T>];

  TESSEL_INLINE Sliver(const Matrix<const T>& all, int first)
      : data(all.data + first * all.col_stride), step(all.row_stride), cols(min(tile_cols<T>, all.cols - first)) {
    TESSEL_UNROLLED
    for (int j = 0; j < tile_cols<T>; ++j) {
      offsets[j] = min(j, cols - 1) * all.col_stride;
    }
  }
};

/// If `Transposed`, the vectors are rows of u, and the sliver is of l.
template <class T, int Packs, bool Transposed>
struct Tile {
  Pack<T> sums[tile_cols<T>][Packs];

  TESSEL_INLINE Tile(const T* c, i64 stride, int cols) {
    TESSEL_UNROLLED
    for (int j = 0; j < tile_cols<T>; ++j) {
      TESSEL_UNROLLED
      for (int p = 0; p < Packs; ++p) {
        sums[j][p] = load(c + p * lanes<T>);
      }
      c += j + 1 < cols ? stride : 0;
    }
  }

  TESSEL_INLINE void store_column(int j, T* to) const {
    TESSEL_UNROLLED
    for (int p = 0; p < Packs; ++p) {
      store(sums[j][p], to + p * lanes<T>);
    }
  }

  TESSEL_INLINE void divide_column(int j, const T& pivot) {
    const Divisor<T> divisor = pivot_divisor(broadcast(pivot));
    TESSEL_UNROLLED
    for (int p = 0; p < Packs; ++p) {
      sums[j][p] = divisor.divide(sums[j][p]);
    }
  }

  TESSEL_INLINE void update_column(int j, const Pack<T> (&vectors)[Packs], const T& entry) {
    const Pack<T> factor = broadcast(entry);
    TESSEL_UNROLLED
    for (int p = 0; p < Packs; ++p) {
      subtract(sums[j][p], Transposed ? factor : vectors[p], Transposed ? vectors[p] : factor);
    }
  }

  TESSEL_INLINE void update(const T* band, i64 band_step, const Sliver<T>& sliver, int depth) {
    const T* entries = sliver.data;
    for (int k = 0; k < depth; ++k, band += band_step, entries += sliver.step) {
      Pack<T> vectors[Packs];
      TESSEL_UNROLLED
      for (int p = 0; p < Packs; ++p) {
        vectors[p] = load(band + p * lanes<T>);
      }
      TESSEL_UNROLLED
      for (int j = 0; j < tile_cols<T>; ++j) {
        update_column(j, vectors, entries[sliver.offsets[j]]);
      }
    }
  }
};

/// Walks down `tiles` tiles of c, while the sliver stays in the L1 cache. The sums start from c, so it must be there in
/// time: the entries that are `ahead` of each tile are asked for.
template <class T, int Packs, bool Transposed>
__attribute__((noinline)) void subtract_tiles(T* c, i64 stride, int tiles, Bands<T> bands, const Sliver<T>& given,
                                              int depth, i64 ahead) {
  const Sliver<T> sliver = given;
  for (; tiles > 0; --tiles, c += band_rows<T>, bands.data += bands.band_stride) {
    Tile<T, Packs, Transposed> tile(c, stride, sliver.cols);
    for (int j = 0; j < tile_cols<T> && ahead != 0; ++j) {
      TESSEL_UNROLLED
      for (int i = 0; i < band_rows<T>; i += entries_in_line<T>) {
        __builtin_prefetch(c + ahead + j * stride + i, 1, 2);
      }
    }
    tile.update(bands.data, bands.col_stride, sliver, depth);
    TESSEL_UNROLLED
    for (int j = 0; j < tile_cols<T>; ++j) {
      if (j < sliver.cols) {
        tile.store_column(j, c + j * stride);
      }
    }
  }
}

/// One tile of fewer rows than a band's.
template <class T, bool Transposed, int Packs = tile_packs<T>>
TESSEL_INLINE void subtract_edge(const Matrix<T>& c, const Bands<T>& bands, const Sliver<T>& sliver, int depth) {
  constexpr int rows = Packs * lanes<T>;
  if constexpr (Packs > 1) {
    if (c.rows <= rows - lanes<T>) {
      subtract_edge<T, Transposed, Packs - 1>(c, bands, sliver, depth);
      return;
    }
  }
  if (c.rows == rows) {
    subtract_tiles<T, Packs, Transposed>(c.data, c.col_stride, 1, bands, sliver, depth, 0);
    return;
  }
  T padded[rows * tile_cols<T>] = {};
  const Matrix<T> staged = column_major_matrix(padded, c.rows, c.cols, rows);
  copy(c.read_only(), staged);
  subtract_tiles<T, Packs, Transposed>(padded, rows, 1, bands, sliver, depth, 0);
  copy(staged.read_only(), c);
}

template <class T, bool Transposed>
void subtract_product(const Matrix<T>& c, const Bands<T>& bands, const Matrix<const T>& u) {
  constexpr int band = band_rows<T>;
  constexpr int cached_rows = tuning::cpu::cached_rows<T>;
  static_assert(cached_rows % band == 0);
  const auto bands_from = [&](int row) {
    return Bands<T>{bands.data + row / band * bands.band_stride, bands.col_stride, bands.band_stride};
  };
  for (int top = 0; top < c.rows; top += cached_rows) {
    const int rows = min(cached_rows, c.rows - top);
    const int edge = top + rows / band * band;
    for (int col = 0; col < c.cols; col += tile_cols<T>) {
      const Sliver<T> sliver(u, col);
      const i64 ahead = col + 2 * tile_cols<T> <= c.cols ? tile_cols<T> * c.col_stride : 0;
      subtract_tiles<T, tile_packs<T>, Transposed>(&c(top, col), c.col_stride, rows / band, bands_from(top), sliver,
                                                   u.rows, ahead);
      if (edge < top + rows) {
        subtract_edge<T, Transposed>(c.block(edge, col, c.rows - edge, sliver.cols), bands_from(edge), sliver, u.rows);
      }
    }
  }
}

/// Left-looking: a tile takes the updates of all rows above it, and is then solved in its registers.
template <class T, int Packs = tile_packs<T>>
void solve_band(const Matrix<const T>& l, const Matrix<T>& sides, bool unit, Lines later) {
  if constexpr (Packs > 1) {
    if (sides.rows <= (Packs - 1) * lanes<T>) {
      solve_band<T, Packs - 1>(l, sides, unit, later);
      return;
    }
  }
  T* const band = sides.data;
  const i64 stride = sides.col_stride;
  const int lines_a_tile = later.count > 0 ? later.count * tile_cols<T> / l.rows + 1 : 0;
  for (int top = 0; top < l.rows; top += tile_cols<T>) {
    later.prefetch(lines_a_tile);
    const Sliver<T> sliver(l.transposed(), top);
    Tile<T, Packs, true> tile(band + top * stride, stride, sliver.cols);
    tile.update(band, stride, sliver, top);
    TESSEL_UNROLLED
    for (int k = 0; k < tile_cols<T>; ++k) {
      if (k == sliver.cols) {
        break;
      }
      const T* const column = sliver.data + (top + k) * sliver.step;
      if (!unit) {
        tile.divide_column(k, column[sliver.offsets[k]]);
      }
      tile.store_column(k, band + (top + k) * stride);
      TESSEL_UNROLLED
      for (int i = k + 1; i < tile_cols<T>; ++i) {
        tile.update_column(i, tile.sums[k], column[sliver.offsets[i]]);
      }
    }
  }
}
