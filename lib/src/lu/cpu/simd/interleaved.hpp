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

/// A block of the triangles of one pack of systems, which stays in registers for all sides.
template <class T, int Rows, int Steps>
class InterleavedTile {
 public:
  /// Also asks for the entries that are `ahead`.
  TESSEL_INLINE InterleavedTile(const T* corner, const Matrix<const T>& l, int systems, i64 ahead) {
    systems >= lanes<T> ? read<true>(corner, l, systems, ahead) : read<false>(corner, l, systems, ahead);
  }

  TESSEL_INLINE void update(T* rows, const T* unknowns, i64 stride) const {
    Pack<T> sums[Rows];
    TESSEL_UNROLLED
    for (int i = 0; i < Rows; ++i) {
      sums[i] = load(rows + i * stride);
    }
    TESSEL_UNROLLED
    for (int step = 0; step < Steps; ++step) {
      const Pack<T> unknown = load(unknowns + step * stride);
      TESSEL_UNROLLED
      for (int i = 0; i < Rows; ++i) {
        subtract(sums[i], entries_[step][i], unknown);
      }
    }
    TESSEL_UNROLLED
    for (int i = 0; i < Rows; ++i) {
      store(sums[i], rows + i * stride);
    }
  }

 private:
  template <bool Whole>
  TESSEL_INLINE void read(const T* corner, const Matrix<const T>& l, int systems, i64 ahead) {
    TESSEL_UNROLLED
    for (int step = 0; step < Steps; ++step, corner += l.col_stride) {
      const T* from = corner;
      TESSEL_UNROLLED
      for (int i = 0; i < Rows; ++i, from += l.row_stride) {
        from = pinned(from);
        entries_[step][i] = Whole ? load(from) : load_first(from, systems);
        TESSEL_UNROLLED
        for (int line = 0; line < lanes<T>; line += entries_in_line<T>) {
          __builtin_prefetch(from + ahead + line, 0, 2);
        }
      }
    }
  }

  Pack<T> entries_[Steps][Rows];
};

/// Some rows take some steps, by whole tiles. Those that are `ahead` will be wanted next.
template <int Rows, int Steps, class T>
__attribute__((noinline)) void update_interleaved(const Matrix<const T>& triangles, const Matrix<T>& sides, int count,
                                                  Range rows, Range steps, i64 ahead) {
  const Matrix<const T> l = triangles;
  const Matrix<T> x = sides;
  for (int top = rows.begin; top < rows.end; top += Rows) {
    for (int k = steps.begin; k < steps.end; k += Steps) {
      for (int system = 0; system < count; system += lanes<T>) {
        const InterleavedTile<T, Rows, Steps> tile(&l(top, k) + system, l, count - system, ahead);
        for (int side = 0; side < x.cols; ++side) {
          tile.update(pinned(&x(top, side) + system), pinned(&x(k, side) + system), x.row_stride);
        }
      }
    }
  }
}

template <class T>
TESSEL_INLINE void divide_interleaved(const Matrix<const T>& l, const Matrix<T>& x, int count, int i) {
  for (int system = 0; system < count; system += lanes<T>) {
    const int systems = min(lanes<T>, count - system);
    const Divisor<T> pivot = pivot_divisor(
        select(places<T>(EachLane<T>()) < systems, load_first(&l(i, i) + system, systems), broadcast(T{1})));
    for (int side = 0; side < x.cols; ++side) {
      store(pivot.divide(load(&x(i, side) + system)), &x(i, side) + system);
    }
  }
}

/// By blocks, of which the first may be smaller. It is left-looking, which writes less, unless the runs are so short
/// that only a walk down the columns finds them in time.
template <class T>
void solve_interleaved(const Matrix<const T>& l, const Matrix<T>& x, int count, bool unit) {
  constexpr int block = 4;
  // A tile takes half of the registers.
  constexpr auto update = update_interleaved < vector_registers / 8, is_real<T> ? block : block / 2, T > ;
  const int run_bytes = count * static_cast<int>(sizeof(T));
  const bool down = l.column_major() && run_bytes <= 128;
  const i64 ahead = (down ? l.row_stride : l.col_stride) * block * max(1, 256 / run_bytes);
  const int odd = l.rows % block;
  for (Range rows{0, odd}; rows.end <= l.rows; rows = {rows.end, rows.end + block}) {
    if (!down && rows.begin > odd) {
      update(l, x, count, rows, {odd, rows.begin}, ahead);
    }
    for (int k = rows.begin; k < rows.end; ++k) {
      if (!unit) {
        divide_interleaved(l, x, count, k);
      }
      update_interleaved<1, 1>(l, x, count, {k + 1, k < odd ? l.rows : rows.end}, {k, k + 1}, block * l.row_stride);
    }
    if (down && rows.size() == block) {
      update(l, x, count, {rows.end, l.rows}, rows, ahead);
    }
  }
}
