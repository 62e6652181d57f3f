// Left-looking blocked LU of a band. A strip of columns is copied out by rows, each of two vectors. It takes the swaps,
// TRSM and GEMM of each earlier panel that reaches it, and is then eliminated. So threads can work on several strips at
// once, each a panel behind the last.
//
// A row takes part in a step only once the band has reached it, and a column once a pivot's row has. A product with
// zero could change a zero's sign, or give NaN.

/// Complex entries have their real parts first.
template <class T>
struct StripRow {
  using Real = RealOf<T>;
  static constexpr int packs = is_real<T> ? 2 : 1;
  static constexpr int cols = packs * lanes<T>;

  Real parts[2 * lanes<T>];

  [[nodiscard]] TESSEL_INLINE T get(int j) const {
    if constexpr (is_real<T>) {
      return parts[j];
    } else {
      return {parts[j], parts[cols + j]};
    }
  }

  TESSEL_INLINE void set(int j, const T& x) {
    if constexpr (is_real<T>) {
      parts[j] = x;
    } else {
      parts[j] = x.real();
      parts[cols + j] = x.imag();
    }
  }
};

/// The columns of a row that are in a range.
template <class T>
struct RowMask {
  Mask<T> packs[StripRow<T>::packs];

  TESSEL_INLINE RowMask(int begin, int end) {
    TESSEL_UNROLLED
    for (int p = 0; p < StripRow<T>::packs; ++p) {
      const Mask<T> columns = places<RealOf<T>>(EachLane<T>()) + p * lanes<T>;
      packs[p] = (columns >= begin) & (columns < end);
    }
  }
};

/// A row in registers.
template <class T>
struct HeldRow {
  static constexpr int count = StripRow<T>::packs;
  Pack<T> packs[count];

  TESSEL_INLINE static HeldRow of(const StripRow<T>& row) {
    if constexpr (is_real<T>) {
      return {{{load_reals(row.parts), Vector<T>{}}, {load_reals(row.parts, 1), Vector<T>{}}}};
    } else {
      return {{{load_reals(row.parts), load_reals(row.parts, 1)}}};
    }
  }

  TESSEL_INLINE void put(StripRow<T>& row) const {
    store_reals(packs[0].re, row.parts);
    store_reals(is_real<T> ? packs[count - 1].re : packs[0].im, row.parts, 1);
  }

  [[nodiscard]] TESSEL_INLINE HeldRow with(const RowMask<T>& mask, const HeldRow& other) const {
    HeldRow mixed;
    TESSEL_UNROLLED
    for (int p = 0; p < count; ++p) {
      mixed.packs[p] = select(mask.packs[p], other.packs[p], packs[p]);
    }
    return mixed;
  }

  template <bool Masked>
  TESSEL_INLINE void update(const T& l, const HeldRow& u, const RowMask<T>& mask) {
    const Pack<T> factor = broadcast(l);
    TESSEL_UNROLLED
    for (int p = 0; p < count; ++p) {
      Pack<T> after = packs[p];
      subtract(after, factor, u.packs[p]);
      packs[p] = Masked ? select(mask.packs[p], after, packs[p]) : after;
    }
  }
};

template <class T>
TESSEL_INLINE void swap_strip_rows(StripRow<T>& row, StripRow<T>& other) {
  const HeldRow<T> held = HeldRow<T>::of(row);
  HeldRow<T>::of(other).put(row);
  held.put(other);
}

/// A finished strip from its corner down, with the swaps applied to whole rows.
template <class T>
struct BandPanel {
  StripRow<T>* multipliers;
  int* first_steps;  // that each row takes part in
  int* pivots;       // from the corner
  int* cols_ends;
  int rows;

  TESSEL_INLINE BandPanel(const banded::StripJob<T>& job, int strip) {
    const banded::StripLayout<T>& layout = job.layout;
    char* const memory = job.panels + strip % layout.panels * layout.panel.bytes();
    multipliers = reinterpret_cast<StripRow<T>*>(layout.multipliers.in(memory));
    first_steps = layout.first_steps.in(memory);
    pivots = layout.pivots.in(memory);
    cols_ends = layout.cols_ends.in(memory);
    rows = min(layout.cols + job.band.lower, job.a.rows - strip * layout.cols);
  }
};

/// Applies a panel to `rows` of the strip whose first column is `left`, from the panel's corner down.
template <class T>
struct PanelUpdate {
  static constexpr int depth = StripRow<T>::cols;
  static constexpr int tile_rows = vector_registers / 4;

  BandPanel<T> panel;
  StripRow<T>* rows;
  int left;

  TESSEL_INLINE void run(int right) const {
    for (int k = 0; k < depth; ++k) {
      swap_strip_rows(rows[k], rows[panel.pivots[k]]);
    }
    if (panel.cols_ends[0] >= right) {
      take_steps<false>();
    } else {
      take_steps<true>();
    }
  }

 private:
  template <bool Masked>
  __attribute__((noinline)) void take_steps() const {
    for (int top = 0; top < panel.rows; top += tile_rows) {
      take_tile<Masked>(top);
    }
  }

  [[nodiscard]] TESSEL_INLINE RowMask<T> reach(int k) const { return {0, panel.cols_ends[k] - left}; }

  template <bool Masked>
  TESSEL_INLINE void take_tile(int top) const {
    const StripRow<T>* const l = panel.multipliers + top;
    const int* const first_steps = panel.first_steps + top;
    const int end = min(top, +depth);
    HeldRow<T> tile[tile_rows];
    int earliest = depth;
    int latest = 0;
    TESSEL_UNROLLED
    for (int i = 0; i < tile_rows; ++i) {
      tile[i] = HeldRow<T>::of(rows[top + i]);
      earliest = min(earliest, first_steps[i]);
      latest = max(latest, first_steps[i]);
    }
    for (int k = earliest; k < min(latest, end); ++k) {
      const HeldRow<T> u = HeldRow<T>::of(rows[k]);
      TESSEL_UNROLLED
      for (int i = 0; i < tile_rows; ++i) {
        if (k >= first_steps[i]) {
          tile[i].template update<Masked>(l[i].get(k), u, reach(k));
        }
      }
    }
    for (int k = latest; k < end; ++k) {
      const HeldRow<T> u = HeldRow<T>::of(rows[k]);
      TESSEL_UNROLLED
      for (int i = 0; i < tile_rows; ++i) {
        tile[i].template update<Masked>(l[i].get(k), u, reach(k));
      }
    }
    if (top < depth) {
      solve_tile<Masked>(tile, top);
    }
    TESSEL_UNROLLED
    for (int i = 0; i < tile_rows; ++i) {
      tile[i].put(rows[top + i]);
    }
  }

  /// The steps whose own rows are in the tile.
  template <bool Masked>
  TESSEL_INLINE void solve_tile(HeldRow<T> (&tile)[tile_rows], int top) const {
    constexpr int steps = min(+tile_rows, +depth);
    TESSEL_UNROLLED
    for (int k = 0; k < steps; ++k) {
      TESSEL_UNROLLED
      for (int i = k + 1; i < tile_rows; ++i) {
        if (top + k >= panel.first_steps[top + i]) {
          tile[i].template update<Masked>(panel.multipliers[top + i].get(top + k), tile[k], reach(top + k));
        }
      }
    }
  }
};

template <class T>
class BandStrip {
 public:
  static constexpr int cols = StripRow<T>::cols;

  TESSEL_INLINE BandStrip(const banded::StripJob<T>& job, int strip, void* scratch)
      : job_(job),
        a_(job.a),
        strip_(strip),
        left_(strip * cols),
        steps_(min(+cols, a_.cols - left_)),
        above_(min(strip, job.layout.panels) * cols),
        rows_(reinterpret_cast<StripRow<T>*>(job.layout.rows.in(scratch)) + above_),
        column_(job.layout.column.in(scratch)) {}

  TESSEL_INLINE void factor() const {
    const lu::Band band = job_.band;
    constexpr int padding = banded::StripLayout<T>::padding;
    __builtin_memset(static_cast<void*>(rows_ - above_), 0,
                     sizeof(StripRow<T>) * (above_ + cols + band.lower + padding));
    __builtin_memset(static_cast<void*>(column_), 0, sizeof(T) * (band.lower + 1 + padding));
    move_diagonals<true>(-band.upper, band.lower);
    for (int earlier = strip_ - above_ / cols; earlier < strip_; ++earlier) {
      job_.chain.await(earlier + 1);
      const BandPanel<T> panel(job_, earlier);
      if (panel.cols_ends[cols - 1] > left_) {
        PanelUpdate<T>{panel, rows_ - (strip_ - earlier) * cols, left_}.run(left_ + steps_);
      }
    }
    job_.chain.pass(strip_, [this](const banded::Progress& before) { return eliminate(before); });
    unswap_multipliers();
    move_diagonals<false>(-band.lower - band.upper, band.lower);
  }

 private:
  /// In a band, multipliers stay in the row in which they were made.
  TESSEL_INLINE void unswap_multipliers() const {
    for (int k = steps_ - 1; k > 0; --k) {
      StripRow<T>& other = rows_[job_.pivots[left_ + k] - left_];
      const HeldRow<T> held = HeldRow<T>::of(rows_[k]);
      const RowMask<T> earlier(0, k);
      held.with(earlier, HeldRow<T>::of(other)).put(rows_[k]);
      HeldRow<T>::of(other).with(earlier, held).put(other);
    }
  }

  /// Loads or stores the entries with i - j from `first` to `last`, along whichever lines are contiguous.
  template <bool Load>
  TESSEL_INLINE void move_diagonals(int first, int last) const {
    const Matrix<T> a = a_.block(left_, left_, a_.rows - left_, steps_);
    const i64 along = a.row_stride + a.col_stride;
    const int top = -left_;
    if (a.row_stride <= along) {
      for (int j = 0; j < a.cols; ++j) {
        for (int i = max(j + first, top), end = min(j + last + 1, a.rows); i < end; ++i) {
          move<Load>(a(i, j), rows_[i], j);
        }
      }
    } else {
      for (int d = first; d <= last; ++d) {
        for (int j = max(0, top - d), end = min(a.cols, a.rows - d); j < end; ++j) {
          move<Load>(a(j + d, j), rows_[j + d], j);
        }
      }
    }
  }

  template <bool Load>
  TESSEL_INLINE static void move(T& entry, StripRow<T>& row, int j) {
    if constexpr (Load) {
      row.set(j, entry);
    } else {
      entry = row.get(j);
    }
  }

  [[nodiscard]] __attribute__((noinline)) banded::Progress eliminate(banded::Progress progress) const {
    const lu::Band band = job_.band;
    const BandPanel<T> panel(job_, strip_);
    for (int i = 0; i < panel.rows + banded::StripLayout<T>::padding; ++i) {
      panel.first_steps[i] = i < panel.rows ? max(0, i - band.lower) : cols;
    }
    for (int k = 0; k < steps_; ++k) {
      const int below = min(band.lower, panel.rows - 1 - k);
      for (int i = 0; i <= below; ++i) {
        column_[i] = rows_[k + i].get(k);
      }
      const int place = job_.pivoting ? first_pivot<T>(column_, {0, below + 1}) : 0;
      const T pivot = column_[place];
      column_[place] = column_[0];
      swap_strip_rows(rows_[k], rows_[k + place]);
      swap_values(panel.first_steps[k], panel.first_steps[k + place]);
      const int row = left_ + k + place;
      job_.pivots[left_ + k] = row;
      progress = {max(progress.cols_end, row + 1 + min(band.upper, a_.rows - 1 - row)),
                  status_after(progress.status, left_ + k, pivot)};
      panel.pivots[k] = k + place;
      panel.cols_ends[k] = progress.cols_end;
      take_step(k, below, pivot, progress.cols_end - left_);
    }
    __builtin_memcpy(static_cast<void*>(panel.multipliers), rows_, sizeof(StripRow<T>) * panel.rows);
    return progress;
  }

  TESSEL_INLINE void take_step(int k, int below, const T& pivot, int end) const {
    T* const l = column_;
    if (!is_zero(pivot)) {
      const Divisor<T> divisor(broadcast(pivot));
      for (int i = 0; i <= below; i += lanes<T>) {
        const Mask<T> there = places<T>(EachLane<T>()) + i <= below;
        store(divisor.divide(select(there, load(l + i), Pack<T>{})), l + i);
      }
    }
    StripRow<T>* const rows = rows_ + k;
    const HeldRow<T> u = HeldRow<T>::of(rows[0]);
    const RowMask<T> own(k, k + 1);
    const RowMask<T> reached(k + 1, end);
    for (int i = 1; i <= below; ++i) {
      const T multiplier = l[i];
      HeldRow<T> row = HeldRow<T>::of(rows[i]);
      row.template update<true>(multiplier, u, reached);
      TESSEL_UNROLLED
      for (int p = 0; p < HeldRow<T>::count; ++p) {
        row.packs[p] = select(own.packs[p], broadcast(multiplier), row.packs[p]);
      }
      row.put(rows[i]);
    }
  }

  const banded::StripJob<T>& job_;
  Matrix<T> a_;
  int strip_;
  int left_;
  int steps_;
  int above_;
  StripRow<T>* rows_;  // from the strip's corner, with `above_` before it
  T* column_;
};

template <class T>
__attribute__((flatten)) void factor_strip(const banded::StripJob<T>& job, int strip, void* scratch) {
  BandStrip<T>(job, strip, scratch).factor();
}
