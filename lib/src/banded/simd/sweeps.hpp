// The sweeps of a banded solve, which read the factors once for a few sides.

/// y[i] -= l[i] x. The last pack may overlap the one before, so it is read first.
template <class T>
TESSEL_INLINE void subtract_multiple(T* y, const T* l, int size, const T x) {
  if (size < lanes<T>) {
    for (int i = 0; i < size; ++i) {
      y[i] = minus_product(y[i], l[i], x);
    }
    return;
  }
  const Pack<T> factor = broadcast(x);
  const int last = size - lanes<T>;
  Pack<T> tail = load(y + last);
  subtract(tail, load(l + last), factor);
  for (int i = 0; i < last; i += lanes<T>) {
    Pack<T> sum = load(y + i);
    subtract(sum, load(l + i), factor);
    store(sum, y + i);
  }
  store(tail, y + last);
}

/// Asks for the entries that a later step will read, since a sweep skips too much for the processor to foresee them.
template <class T>
TESSEL_INLINE void prefetch_column(const T* column, int size) {
  for (int i = 0; i < size + entries_in_line<T> - 1; i += entries_in_line<T>) {
    __builtin_prefetch(column + min(i, size - 1));
  }
}

constexpr int columns_ahead = 12;

template <class T>
__attribute__((flatten)) void solve_band_lower(const banded::SweepSteps<T>& given) {
  const banded::SweepSteps<T> steps = given;
  const i64 along = steps.a.col_stride + 1;
  for (int k = steps.begin; k < steps.end; ++k) {
    const T* const l = steps.a.data + (k - steps.begin) * along + 1;
    const int below = min(steps.width, steps.b.rows - 1 - k);
    const int row = steps.pivots[k];
    prefetch_column(l + min(columns_ahead, steps.end - 1 - k) * along, below);
    for (int side = 0; side < steps.b.cols; ++side) {
      T* const b = steps.b.data + side * steps.b.col_stride;
      swap_values(b[k], b[row]);
      subtract_multiple(b + k + 1, l, below, b[k]);
    }
  }
}

template <class T>
__attribute__((flatten)) void solve_band_upper(const banded::SweepSteps<T>& given) {
  const banded::SweepSteps<T> steps = given;
  const i64 along = steps.a.col_stride + 1;
  for (int k = steps.end - 1; k >= steps.begin; --k) {
    const int above = min(steps.width, k);
    const T* const u = steps.a.data + (k - steps.begin) * along - above;
    prefetch_column(u - min(columns_ahead, k - steps.begin) * along, above + 1);
    for (int side = 0; side < steps.b.cols; ++side) {
      T* const b = steps.b.data + side * steps.b.col_stride;
      b[k] = unknown_of(b[k], u[above]);
      subtract_multiple(b + k - above, u, above, b[k]);
    }
  }
}

/// The unknowns of a pack, each of which is a sum down a column. `u` has that of the first, from row 0 on. The rows
/// that all have are transposed in registers.
template <class T>
TESSEL_INLINE void solve_band_pack(const T* u, i64 stride, T* b, Range unknowns, int width) {
  constexpr int count = entries_in_block<T>;
  const int first = unknowns.begin;
  const int shared = unknowns.size() == lanes<T> ? max(0, min(first, width + 1 - lanes<T>)) / count * count : 0;
  for (int j = first; j < unknowns.end; ++j) {
    T sum = b[j];
    for (int k = max(0, j - width); k < first - shared; ++k) {
      sum = minus_product(sum, u[(j - first) * stride + k], b[k]);
    }
    b[j] = sum;
  }
  if (shared > 0) {
    Pack<T> sums = load(b + first);
    for (int k = first - shared; k < first; k += count) {
      const Columns<T, count> rows(u + k, stride);
      TESSEL_UNROLLED
      for (int i = 0; i < count; ++i) {
        subtract(sums, rows[i], broadcast(b[k + i]));
      }
    }
    store(sums, b + first);
  }
  for (int j = first; j < unknowns.end; ++j) {
    T sum = b[j];
    for (int k = max(first, j - width); k < j; ++k) {
      sum = minus_product(sum, u[(j - first) * stride + k], b[k]);
    }
    b[j] = unknown_of(sum, u[(j - first) * stride + j]);
  }
}

template <class T>
__attribute__((flatten)) void solve_band_upper_transposed(const banded::SweepSteps<T>& given) {
  const banded::SweepSteps<T> steps = given;
  const i64 stride = steps.a.col_stride;
  for (int first = steps.begin; first < steps.end; first += lanes<T>) {
    const T* const u = steps.a.data + (first - steps.begin) * stride - steps.begin;
    for (int j = first + lanes<T>; j < min(first + 2 * lanes<T>, steps.end); ++j) {
      prefetch_column(u + (j - first) * stride + j - min(steps.width, j), min(steps.width, j) + 1);
    }
    for (int side = 0; side < steps.b.cols; ++side) {
      solve_band_pack(u, stride, steps.b.data + side * steps.b.col_stride, {first, min(first + lanes<T>, steps.end)},
                      steps.width);
    }
  }
}
