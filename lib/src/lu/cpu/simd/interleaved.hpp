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

/// Row i takes `Steps` steps from k on, while the next row's entries are asked for.
template <int Steps, class T>
TESSEL_INLINE void update_interleaved(const Matrix<const T>& l, const Matrix<T>& x, int count, int i, int k) {
  const i64 ahead = i + 1 < l.rows ? l.row_stride : 0;
  for (int system = 0; system < count; system += lanes<T>) {
    Pack<T> entries[Steps];
    TESSEL_UNROLLED
    for (int step = 0; step < Steps; ++step) {
      const T* const from = &l(i, k + step) + system;
      entries[step] = load(from);
      TESSEL_UNROLLED
      for (int line = 0; line < lanes<T>; line += entries_in_line<T>) {
        __builtin_prefetch(from + ahead + line, 0, 2);
      }
    }
    for (int side = 0; side < x.cols; ++side) {
      Pack<T> sum = load(&x(i, side) + system);
      TESSEL_UNROLLED
      for (int step = 0; step < Steps; ++step) {
        subtract(sum, entries[step], load(&x(k + step, side) + system));
      }
      store(sum, &x(i, side) + system);
    }
  }
}

template <class T>
void solve_interleaved(const Matrix<const T>& first_l, const Matrix<T>& first_x, int count, bool unit) {
  constexpr int together = 4;
  const Matrix<const T> l = first_l;
  const Matrix<T> x = first_x;
  for (int i = 0; i < l.rows; ++i) {
    int k = 0;
    for (; k + together <= i; k += together) {
      update_interleaved<together>(l, x, count, i, k);
    }
    for (; k < i; ++k) {
      update_interleaved<1>(l, x, count, i, k);
    }
    for (int system = 0; system < count && !unit; system += lanes<T>) {
      const Divisor<T> pivot = pivot_divisor(load(&l(i, i) + system));
      for (int side = 0; side < x.cols; ++side) {
        store(pivot.divide(load(&x(i, side) + system)), &x(i, side) + system);
      }
    }
  }
}
