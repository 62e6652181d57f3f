// Substitution for a few sides, which reads the triangle where it lies, along whichever lines are contiguous. A vector
// holds several rows, so that each still takes its updates one by one.

/// Columns that are taken in one pass down the rows.
template <class T>
constexpr int pass_cols = is_real<T> ? 8 : 4;
/// Packs that are taken in one pass across the columns. They hide each other's latency, but each row is a stream.
template <class T>
constexpr int pass_packs = is_real<T>&& lanes<T> < 8 ? 4 : 2;
template <class T>
constexpr int pass_rows = pass_packs<T>* lanes<T>;

/// The sums of `Rows` rows, in scalar registers. This serves any strides, and the triangles that are smaller than a
/// pack.
template <class T, int Rows>
struct ScalarTile {
  const T* l;
  i64 row_stride;
  i64 col_stride;
  T sums[Rows];

  TESSEL_INLINE ScalarTile(const Matrix<const T>& all, Strided<T> x, int top, Range steps)
      : l(&all(top, 0)), row_stride(all.row_stride), col_stride(all.col_stride) {
    TESSEL_UNROLLED
    for (int i = 0; i < Rows; ++i) {
      sums[i] = x[top + i];
    }
    for (int k = steps.begin; k < steps.end; ++k) {
      update(0, k, x[k]);
    }
  }

  TESSEL_INLINE void update(int first_row, int k, const T unknown) {
    TESSEL_UNROLLED
    for (int i = first_row; i < Rows; ++i) {
      sums[i] = minus_product(sums[i], l[i * row_stride + k * col_stride], unknown);
    }
  }

  TESSEL_INLINE void solve(Strided<T> x, int top, bool unit) {
    TESSEL_UNROLLED
    for (int i = 0; i < Rows; ++i) {
      const T unknown = unit ? sums[i] : unknown_of(sums[i], l[i * row_stride + (top + i) * col_stride]);
      x[top + i] = unknown;
      update(i + 1, top + i, unknown);
    }
  }
};

template <class T, int Rows = pass_cols<T>>
__attribute__((flatten)) void update_entries(const Matrix<const T>& l, Strided<T> x, Range rows, Range steps) {
  for (; rows.size() >= Rows; rows.begin += Rows) {
    const ScalarTile<T, Rows> tile(l, x, rows.begin, steps);
    TESSEL_UNROLLED
    for (int i = 0; i < Rows; ++i) {
      x[rows.begin + i] = tile.sums[i];
    }
  }
  if constexpr (Rows > 1) {
    update_entries<T, 1>(l, x, rows, steps);
  }
}

/// Left-looking, for rows that have had all earlier steps.
template <class T>
__attribute__((flatten)) void solve_entries(const Matrix<const T>& l, Strided<T> x, Range rows, bool unit) {
  int top = rows.begin;
  for (const int odd_end = top + rows.size() % pass_cols<T>; top < odd_end; ++top) {
    ScalarTile<T, 1>(l, x, top, {rows.begin, top}).solve(x, top, unit);
  }
  for (; top < rows.end; top += pass_cols<T>) {
    ScalarTile<T, pass_cols<T>>(l, x, top, {rows.begin, top}).solve(x, top, unit);
  }
}

template <class T>
TESSEL_INLINE Pack<T> updated(const T* y, const T* l, i64 stride, const Pack<T> (&unknowns)[pass_cols<T>]) {
  Pack<T> sum = load(y);
  TESSEL_UNROLLED
  for (int k = 0; k < pass_cols<T>; ++k) {
    subtract(sum, load(l + k * stride), unknowns[k]);
  }
  return sum;
}

/// The steps of one pass from `first` on, where columns are contiguous.
template <class T>
TESSEL_INLINE void update_down(const Matrix<const T>& l, Strided<T> x, Range rows, int first) {
  if (rows.size() < lanes<T>) {
    update_entries(l, x, rows, {first, first + pass_cols<T>});
    return;
  }
  Pack<T> unknowns[pass_cols<T>];
  TESSEL_UNROLLED
  for (int k = 0; k < pass_cols<T>; ++k) {
    unknowns[k] = broadcast(x[first + k]);
  }
  const int lowest = x.stride > 0 ? rows.begin : rows.end - 1;
  T* const y = &x[lowest];
  const T* const from = &l(lowest, first);
  const i64 stride = l.col_stride;
  // The last pack may overlap the one before, so it is read first.
  const int last = rows.size() - lanes<T>;
  const Pack<T> tail = updated(y + last, from + last, stride, unknowns);
  for (int i = 0; i < last; i += lanes<T>) {
    store(updated(y + i, from + i, stride, unknowns), y + i);
  }
  store(tail, y + last);
}

/// The entries of l for a pack of rows and a vector's worth of steps, where rows are contiguous in this `Direction`.
template <int Direction, class T>
class Square {
 public:
  static constexpr int steps = entries_in_vector<T>;

  /// Which row of the pack from `top` on comes first in x's memory.
  static constexpr i64 lowest(int top) { return Direction > 0 ? top : top + lanes<T> - 1; }

  TESSEL_INLINE Square(const Matrix<const T>& l, int top, int first)
      : columns_(l.data + lowest(top) * l.row_stride + (Direction > 0 ? first : 1 - steps - first),
                 Direction * l.row_stride),
        first_(first) {}

  /// By the first `most` steps.
  TESSEL_INLINE void update(Pack<T>& sum, const T* side, int most = steps) const {
    const T* const unknowns = pinned(side + Direction * first_);
    TESSEL_UNROLLED
    for (int c = 0; c < steps; ++c) {
      if (c < most) {
        subtract(sum, columns_[Direction > 0 ? c : steps - 1 - c], broadcast(unknowns[Direction * c]));
      }
    }
  }

  TESSEL_INLINE void update(const Matrix<T>& x, int top, int most = steps) const {
    T* side = x.data;
    for (int j = 0; j < x.cols; ++j, side += x.col_stride) {
      Pack<T> sum = load(side + Direction * lowest(top));
      update(sum, side, most);
      store(sum, side + Direction * lowest(top));
    }
  }

 private:
  Columns<T, steps> columns_;
  int first_;
};

/// A whole pass for one side, which is bound by latency unless the sums stay in registers.
template <int Direction, class T>
TESSEL_INLINE void update_side_across(const Matrix<const T>& l, T* side, int top, Range steps) {
  using Entries = Square<Direction, T>;
  Pack<T> sums[pass_packs<T>];
  TESSEL_UNROLLED
  for (int p = 0; p < pass_packs<T>; ++p) {
    sums[p] = load(side + Direction * Entries::lowest(top + p * lanes<T>));
  }
  for (int k = steps.begin; k < steps.end; k += Entries::steps) {
    TESSEL_UNROLLED
    for (int p = 0; p < pass_packs<T>; ++p) {
      Entries(l, top + p * lanes<T>, k).update(sums[p], side);
    }
  }
  TESSEL_UNROLLED
  for (int p = 0; p < pass_packs<T>; ++p) {
    store(sums[p], side + Direction * Entries::lowest(top + p * lanes<T>));
  }
}

/// For whole packs of rows.
template <int Direction, class T>
__attribute__((noinline)) void update_across(const Matrix<const T>& triangle, const Matrix<T>& sides, Range rows,
                                             Range steps) {
  using Entries = Square<Direction, T>;
  const Matrix<const T> l = triangle;
  const Matrix<T> x = sides;
  const int odd = steps.size() % Entries::steps;
  for (; rows.size() > 0; rows.begin += pass_rows<T>) {
    const int end = min(rows.begin + pass_rows<T>, rows.end);
    for (int top = rows.begin; top < end && odd > 0; top += lanes<T>) {
      Entries(l, top, steps.begin).update(x, top, odd);
    }
    if (x.cols == 1 && end - rows.begin == pass_rows<T>) {
      update_side_across<Direction>(l, x.data, rows.begin, {steps.begin + odd, steps.end});
      continue;
    }
    for (int k = steps.begin + odd; k < steps.end; k += Entries::steps) {
      for (int top = rows.begin; top < end; top += lanes<T>) {
        Entries(l, top, k).update(x, top);
      }
    }
  }
}

template <class T>
void update_columns(const Matrix<const T>& l, const Matrix<T>& x, Range rows, Range steps) {
  if (l.row_stride == x.row_stride) {
    for (int k = steps.begin; k < steps.end; k += pass_cols<T>) {
      for (int side = 0; side < x.cols; ++side) {
        update_down(l, x.column(side), rows, k);
      }
    }
    return;
  }
  if (l.col_stride == x.row_stride) {
    const Range packs{rows.begin, rows.end - rows.size() % lanes<T>};
    l.col_stride > 0 ? update_across<1>(l, x, packs, steps) : update_across<-1>(l, x, packs, steps);
    rows.begin = packs.end;
  }
  for (int side = 0; side < x.cols && rows.size() > 0; ++side) {
    update_entries(l, x.column(side), rows, steps);
  }
}

/// Right-looking down contiguous columns. Otherwise it is left-looking, and the rows that fill no pass come first.
template <class T>
void solve_columns(const Matrix<const T>& l, const Matrix<T>& x, bool unit, Lines later) {
  if (l.rows <= tuning::cpu::scalar_solve_order<T>) {
    later.prefetch(later.count);
    for (int side = 0; side < x.cols; ++side) {
      solve_entries(l, x.column(side), {0, l.rows}, unit);
    }
    return;
  }
  const bool down = l.row_stride == x.row_stride;
  const int block = down ? pass_cols<T> : lanes<T>;
  const int lines_a_block = later.count > 0 ? later.count * block / l.rows + 1 : 0;
  const int odd = down ? 0 : l.rows % lanes<T>;
  Range pass{0, odd};
  for (Range rows{0, odd > 0 ? odd : min(block, l.rows)}; rows.size() > 0;
       rows = {rows.end, min(rows.end + block, l.rows)}) {
    later.prefetch(lines_a_block);
    if (!down && rows.begin == pass.end) {
      pass = {rows.begin, rows.begin + (l.rows - rows.begin - 1) % pass_rows<T> + 1};
      if (rows.begin > 0) {
        update_columns(l, x, pass, {0, rows.begin});
      }
    }
    for (int side = 0; side < x.cols; ++side) {
      solve_entries(l, x.column(side), rows, unit);
    }
    if (const int end = down ? l.rows : pass.end; rows.end < end) {
      update_columns(l, x, {rows.end, end}, rows);
    }
  }
}
