// Substitution for a few sides, which reads the triangle where it lies, along whichever lines are contiguous. A vector
// holds several rows, so that each still takes its updates one by one.

/// Columns that are taken in one pass down the rows.
template <class T>
constexpr int pass_cols = is_real<T> ? 8 : 4;
/// Rows that are taken in one pass across the columns. Two packs hide some of each other's latency.
template <class T>
constexpr int pass_rows = 2 * lanes<T>;

template <class T>
__attribute__((flatten)) void update_entries(const Matrix<const T>& l, Strided<T> x, Range rows, Range steps) {
  for (int i = rows.begin; i < rows.end; ++i) {
    T sum = x[i];
    for (int k = steps.begin; k < steps.end; ++k) {
      sum = minus_product(sum, l(i, k), x[k]);
    }
    x[i] = sum;
  }
}

template <class T>
__attribute__((flatten)) void solve_entries(const Matrix<const T>& l, Strided<T> x, Range rows, bool unit) {
  T last{};
  for (int i = rows.begin; i < rows.end; ++i) {
    T sum = x[i];
    for (int k = rows.begin; k < i - 1; ++k) {
      sum = minus_product(sum, l(i, k), x[k]);
    }
    sum = i > rows.begin ? minus_product(sum, l(i, i - 1), last) : sum;
    x[i] = last = unit ? sum : unknown_of(sum, l(i, i));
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

/// The rows of one pass, where rows are contiguous in this `Direction`. If they are too few, earlier ones fill the
/// packs.
template <int Direction, class T>
void update_across(const Matrix<const T>& l, Strided<T> x, Range rows, Range steps) {
  constexpr int count = ColumnsOfRows<T>::count;
  // A pack uses up its lines at once, since at a stride of a power of two the other's would evict them.
  constexpr int run = min(entries_in_line<T>, pass_rows<T>);
  const int top = rows.end - pass_rows<T>;
  T held[pass_rows<T>] = {};
  for (int i = rows.begin; i < rows.end; ++i) {
    held[i - top] = x[i];
  }
  Pack<T> sums[2] = {load(held), load(held + lanes<T>)};
  const i64 stride = l.row_stride;
  const T* const from = &l(top, Direction > 0 ? 0 : count - 1);
  for (int k = steps.begin; k < steps.end; k += run) {
    TESSEL_UNROLLED
    for (int p = 0; p < 2; ++p) {
      TESSEL_UNROLLED
      for (int j = 0; j < run; j += count) {
        const ColumnsOfRows<T> columns = load_columns(from + Direction * (k + j) + p * lanes<T> * stride, stride);
        TESSEL_UNROLLED
        for (int c = 0; c < count; ++c) {
          subtract(sums[p], columns.column[Direction > 0 ? c : count - 1 - c],
                   broadcast(x.data[Direction * (k + j + c)]));
        }
      }
    }
  }
  store(sums[0], held);
  store(sums[1], held + lanes<T>);
  for (int i = rows.begin; i < rows.end; ++i) {
    x[i] = held[i - top];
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
  const auto update = l.col_stride != x.row_stride ? update_entries<T>
                      : l.col_stride > 0           ? update_across<1, T>
                                                   : update_across<-1, T>;
  for (int top = rows.begin; top < rows.end; top += pass_rows<T>) {
    for (int side = 0; side < x.cols; ++side) {
      update(l, x.column(side), {top, min(top + pass_rows<T>, rows.end)}, steps);
    }
  }
}

/// Right-looking down contiguous columns, and otherwise left-looking.
template <class T>
void solve_columns(const Matrix<const T>& l, const Matrix<T>& x, bool unit, Lines later) {
  const bool down = l.row_stride == x.row_stride;
  const int block = down ? pass_cols<T> : pass_rows<T>;
  const int lines_a_block = later.count > 0 ? later.count * block / l.rows + 1 : 0;
  for (int begin = 0; begin < l.rows; begin += block) {
    later.prefetch(lines_a_block);
    const Range rows{begin, min(begin + block, l.rows)};
    if (!down && begin > 0) {
      update_columns(l, x, rows, {0, begin});
    }
    for (int side = 0; side < x.cols; ++side) {
      solve_entries(l, x.column(side), rows, unit);
    }
    if (down && rows.end < l.rows) {
      update_columns(l, x, {rows.end, l.rows}, rows);
    }
  }
}
