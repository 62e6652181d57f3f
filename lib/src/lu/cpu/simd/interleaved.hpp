// The steps of lu/unblocked.hpp on matrices that are one entry apart, with a system in each lane.

template <class T>
constexpr int group_packs = group_systems<T> / lanes<T>;

/// Step k's pivots, of the systems in one pack.
template <class T>
TESSEL_INLINE void choose_pivots(const Matrix<T>& a, int k, int end, int* pivots) {
  Vector<T> sum = {};
  Vector<T> best = filled<T>(-1);
  Mask<T> rows = {};
  for (int i = k; i < end; ++i) {
    const Vector<T> size = sum_of_parts(load(&a(i, k)));
    sum += size;
    rows = size > best ? Mask<T>{} + i : rows;
    best = size > best ? size : best;
  }
  TESSEL_UNROLLED
  for (int lane = 0; lane < lanes<T>; ++lane) {
    pivots[place_of<T>(lane)] = static_cast<int>(rows[lane]);
  }
  if (!in_all_lanes<T>(sum <= std::numeric_limits<RealOf<T>>::max())) {
    for (int system = 0; system < lanes<T>; ++system) {
      pivots[system] = plain_pivot<T>({&a(0, k) + system, a.row_stride}, {k, end});
    }
  }
}

template <class T>
TESSEL_INLINE void swap_interleaved(const Matrix<T>& a, int k, const int* pivots) {
  i64 others[lanes<T>];
  TESSEL_UNROLLED
  for (int system = 0; system < lanes<T>; ++system) {
    others[system] = pivots[system] * a.row_stride + system;
  }
  for (int j = 0; j < a.cols; ++j) {
    // The top row is written whole, since a vector load waits long for narrower stores.
    T* const column = &a(0, j);
    T* const top = &a(k, j);
    T moved[lanes<T>];
    TESSEL_UNROLLED
    for (int system = 0; system < lanes<T>; ++system) {
      moved[system] = column[others[system]];
      column[others[system]] = top[system];
    }
    __builtin_memcpy(static_cast<void*>(top), moved, sizeof moved);
  }
}

template <class T>
TESSEL_INLINE void eliminate_interleaved(const Matrix<T>& a, int k) {
  const Pack<T> pivot = load(&a(k, k));
  const Mask<T> is_zero = (pivot.re == 0) & (pivot.im == 0);
  const Divisor<T> divisor(select(is_zero, broadcast(T{1}), pivot));
  for (int i = k + 1; i < a.rows; ++i) {
    const Pack<T> entry = load(&a(i, k));
    const Pack<T> l = select(is_zero, entry, divisor.divide(entry));
    store(l, &a(i, k));
    for (int j = k + 1; j < a.cols; ++j) {
      Pack<T> sum = load(&a(i, j));
      subtract(sum, l, load(&a(k, j)));
      store(sum, &a(i, j));
    }
  }
}

/// The packs take each phase in turn, and so hide each other's latency.
template <class T>
void factor_interleaved(const Matrix<T>& first, int* pivots, bool pivoting, Lines later) {
  const Matrix<T> a = first;
  const auto of_pack = [&](int p) {
    return Matrix<T>{a.data + p * lanes<T>, a.rows, a.cols, a.row_stride, a.col_stride};
  };
  const int steps = min(a.rows, a.cols);
  const int lines_a_step = later.count / steps + 1;
  for (int k = 0; k < steps; ++k, pivots += group_systems<T>) {
    for (int p = 0; p < group_packs<T>; ++p) {
      choose_pivots(of_pack(p), k, pivoting ? a.rows : k + 1, pivots + p * lanes<T>);
    }
    for (int p = 0; p < group_packs<T> && k + 1 < a.rows; ++p) {
      swap_interleaved(of_pack(p), k, pivots + p * lanes<T>);
    }
    later.prefetch(lines_a_step);
    for (int p = 0; p < group_packs<T> && k + 1 < a.rows; ++p) {
      eliminate_interleaved(of_pack(p), k);
    }
  }
}

template <class T>
void solve_interleaved(const Matrix<const T>& first_l, const Matrix<T>& sides, bool unit) {
  const Matrix<const T> l = first_l;
  const Matrix<T> x = sides;
  for (int i = 0; i < l.rows; ++i) {
    T* const sums = &x(0, i);
    for (int k = 0; k < i; ++k) {
      const T* const entries = &l(i, k);
      const T* const later = &l(min(i + 1, l.rows - 1), k);
      const T* const unknowns = &x(0, k);
      for (int system = 0; system < x.rows; system += lanes<T>) {
        __builtin_prefetch(later + system, 0, 2);
        Pack<T> sum = load(sums + system);
        subtract(sum, load(entries + system), load(unknowns + system));
        store(sum, sums + system);
      }
    }
    for (int system = 0; system < x.rows && !unit; system += lanes<T>) {
      store(pivot_divisor(load(&l(i, i) + system)).divide(load(sums + system)), sums + system);
    }
  }
}
