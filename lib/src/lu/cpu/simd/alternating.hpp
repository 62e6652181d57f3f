// The substitution of trsv.hpp for a few systems whose entries alternate, so that a column of all is one run. A vector
// lies along that, and so holds several rows of each system.

/// The steps of one pass from `first` on, for one side.
template <class T>
TESSEL_INLINE void update_alternating_pass(const Matrix<const T>& l, Strided<T> x, int count, Range rows, int first) {
  // Each step's unknowns, repeated so that a vector may start at any system.
  T unknowns[pass_cols<T>][tuning::cpu::most_alternating<T> + lanes<T>];
  for (int i = 0, system = 0; i < count + lanes<T>; ++i, system = system + 1 < count ? system + 1 : 0) {
    TESSEL_UNROLLED
    for (int k = 0; k < pass_cols<T>; ++k) {
      unknowns[k][i] = (&x[first + k])[system];
    }
  }
  const int lowest = x.stride > 0 ? rows.begin : rows.end - 1;
  T* const y = &x[lowest];
  const T* const from = &l(lowest, first);
  const auto updated_at = [&, stride = l.col_stride ](i64 i, int system) __attribute__((always_inline)) {
    Pack<T> sum = load(y + i);
    TESSEL_UNROLLED
    for (int k = 0; k < pass_cols<T>; ++k) {
      subtract(sum, load(from + i + k * stride), load(unknowns[k] + system));
    }
    return sum;
  };
  // The last pack may overlap the one before, so it is read first.
  const i64 last = i64{rows.size()} * count - lanes<T>;
  const Pack<T> tail = updated_at(last, static_cast<int>(last % count));
  const int turn = lanes<T> % count;
  int system = 0;
  for (i64 i = 0; i < last; i += lanes<T>) {
    store(updated_at(i, system), y + i);
    system += system + turn < count ? turn : turn - count;
  }
  store(tail, y + last);
}

template <class T>
void update_alternating(const Matrix<const T>& l, const Matrix<T>& x, int count, Range rows, Range steps) {
  for (int k = steps.begin; k < steps.end; k += pass_cols<T>) {
    for (int side = 0; side < x.cols; ++side) {
      if (i64{rows.size()} * count >= lanes<T>) {
        update_alternating_pass(l, x.column(side), count, rows, k);
        continue;
      }
      for (int system = 0; system < count; ++system) {
        update_entries(Matrices<const T>{l, 1}[system], Matrices<T>{x, 1}[system].column(side), rows,
                       {k, k + pass_cols<T>});
      }
    }
  }
}

template <class T>
void solve_alternating(const Matrix<const T>& l, const Matrix<T>& x, int count, bool unit) {
  for (int top = 0; top < l.rows; top += pass_cols<T>) {
    const Range rows{top, min(top + pass_cols<T>, l.rows)};
    for (int side = 0; side < x.cols; ++side) {
      for (int system = 0; system < count; ++system) {
        solve_entries(Matrices<const T>{l, 1}[system], Matrices<T>{x, 1}[system].column(side), rows, unit);
      }
    }
    if (rows.end < l.rows) {
      update_alternating(l, x, count, {rows.end, l.rows}, rows);
    }
  }
}
