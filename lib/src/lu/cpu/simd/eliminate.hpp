// Right-looking elimination of a few columns. One pass down the rows divides a column, updates the others, and finds
// the next pivot.

/// For a column whose magnitudes are not all finite, which vectors would not order as pivot_magnitude does.
template <class T>
__attribute__((cold, noinline)) int plain_pivot(Strided<const T> column, Range rows) {
  int best = rows.begin;
  for (int i = best + 1; i < rows.end; ++i) {
    best = pivot_magnitude(column[i]) > pivot_magnitude(column[best]) ? i : best;
  }
  return best;
}

/// The first of the largest entries, among those rows of the packs shown to it that are in a range.
template <class T>
class PivotSearch {
 public:
  TESSEL_INLINE explicit PivotSearch(Range rows) : rows_(rows) {}

  TESSEL_INLINE void take(const Pack<T>& entries, int top) {
    const Mask<T> rows = places<T>(EachLane<T>()) + top;
    Vector<T> size = sum_of_parts(entries);
    if (top < rows_.begin || rows_.end < top + lanes<T>) {
      size = ((rows >= rows_.begin) & (rows < rows_.end)) != 0 ? size : filled<T>(-1);
    }
    sum_ += size;
    best_rows_ = size > best_ ? rows : best_rows_;
    best_ = size > best_ ? size : best_;
  }

  [[nodiscard]] TESSEL_INLINE int row(const T* column) const {
    if (in_all_lanes<T>(sum_ <= std::numeric_limits<RealOf<T>>::max())) {
      return static_cast<int>(
          -largest_lane<T>(best_ == largest_lane<T>(best_) ? -best_rows_ : Mask<T>{} - rows_.end)[0]);
    }
    return plain_pivot<T>({column}, rows_);
  }

 private:
  Range rows_;
  Vector<T> sum_ = {};
  Vector<T> best_ = filled<T>(-1);
  Mask<T> best_rows_ = {};
};

/// Step k, for the rows below k and the `later` columns on its right.
template <class T>
class EliminationStep {
 public:
  TESSEL_INLINE EliminationStep(const Matrix<T>& a, int k, int later, const T* pivot_row)
      : divisor_(broadcast(pivot_row[0])),
        search_({k + 1, a.rows}),
        column_(&a(0, k)),
        stride_(a.col_stride),
        pivot_row_(pivot_row),
        k_(k),
        later_(later),
        divides_(!is_zero(pivot_row[0])) {}

  /// The first pack may hold finished rows, which it keeps.
  template <bool First>
  TESSEL_INLINE void take_pack(int top) {
    const Mask<T> below = First ? places<T>(EachLane<T>()) + top > k_ : ~Mask<T>{};
    T* at = column_ + top;
    Pack<T> l = load(at);
    if (divides_) {
      l = select(below, divisor_.divide(l), l);
      store(l, at);
    }
    for (int j = 1; j <= later_; ++j) {
      at += stride_;
      const Pack<T> before = load(at);
      Pack<T> after = before;
      subtract(after, l, broadcast(pivot_row_[j]));
      store(select(below, after, before), at);
      if (j == 1) {
        search_.take(after, top);
      }
    }
  }

  [[nodiscard]] TESSEL_INLINE int next_pivot() const { return search_.row(column_ + stride_); }

 private:
  Divisor<T> divisor_;
  PivotSearch<T> search_;
  T* column_;
  i64 stride_;
  const T* pivot_row_;
  int k_;
  int later_;
  bool divides_;
};

template <class T>
TESSEL_INLINE int first_pivot(const T* column, Range rows) {
  PivotSearch<T> search(rows);
  for (int top = rows.begin / lanes<T> * lanes<T>; top < rows.end; top += lanes<T>) {
    search.take(load(column + top), top);
  }
  return search.row(column);
}

template <class T>
void eliminate(const Matrix<T>& panel, Range columns, Strided<int> pivots, bool pivoting) {
  const Matrix<T> a = column_major_matrix(panel.data, panel.rows, panel.cols, panel.col_stride);
  int row = pivoting ? first_pivot(&a(0, columns.begin), {columns.begin, a.rows}) : columns.begin;
  for (int k = columns.begin; k < columns.end; ++k) {
    pivots[k] = row;
    RealOf<T> parts[2 * tuning::cpu::leaf<T>];  // which, unlike complex numbers, need not be zeroed
    T* const pivot_row = reinterpret_cast<T*>(parts);
    for (int j = k; j < columns.end; ++j) {
      pivot_row[j - k] = a(row, j);
    }
#pragma GCC unroll 4
    for (int j = 0; j < a.cols; ++j) {
      detail::swap_values(a(k, j), a(row, j));
    }
    if (k + 1 == a.rows) {
      return;
    }
    EliminationStep<T> step(a, k, columns.end - k - 1, pivot_row);
    int top = (k + 1) / lanes<T> * lanes<T>;
    step.template take_pack<true>(top);
    while ((top += lanes<T>) < a.rows) {
      step.template take_pack<false>(top);
    }
    row = pivoting && k + 1 < columns.end ? step.next_pivot() : k + 1;
  }
}
