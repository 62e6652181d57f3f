// The inner loops of the CPU's dense solvers, each for one thread. kernels.cpp compiles them for every instruction set.
//
// An entry takes its updates as c(i, j) = minus_product(c(i, j), l(i, k), u(k, j)), for k ascending.
#pragma once

#include <tessel/detail/lu/job.hpp>

namespace tessel::detail::lu {

/// The operand of a GEMM that is read by vectors: bands of `Kernels::band_rows` rows, each with contiguous columns. The
/// last band can be read to the end of a vector.
template <class T>
struct Bands {
  const T* data;
  i64 col_stride;
  i64 band_stride;
};

/// [begin, end)
struct Range {
  int begin;
  int end;

  [[nodiscard]] int size() const { return end - begin; }
};

/// Memory that will be wanted next, which a kernel brings into the cache a little at a time.
struct Lines {
  const char* first = nullptr;
  int count = 0;

  [[nodiscard]] Lines half(int which) const { return {first + i64{which} * (count / 2) * 64, count / 2}; }

  /// Unless it is inlined, GCC drops a prefetch as having no effect.
  [[gnu::always_inline]] void prefetch(int lines) {
    for (lines = min(lines, count), count -= lines; lines > 0; --lines, first += 64) {
      __builtin_prefetch(first, 0, 2);
    }
  }
};

/// How many systems of an interleaved batch are factored together: the lanes of the widest vector.
template <class T>
inline constexpr int group_systems = 64 / sizeof(RealOf<T>);

template <class T>
struct Kernels {
  /// How many entries a vector takes. A complex number has its parts in two.
  int lanes;
  int band_rows;

  /// For any layouts.
  void (*copy)(Matrix<const T> from, Matrix<T> to);
  /// Lays bands one after another, and fills the last with zeros.
  void (*pack)(const Matrix<const T>& from, T* bands);

  /// c -= l u, where c's columns are contiguous.
  void (*subtract_product)(const Matrix<T>& c, const Bands<T>& l, const Matrix<const T>& u);
  /// The same, given the transposes of all three. A complex product does not commute in its rounding.
  void (*subtract_transposed)(const Matrix<T>& c, const Bands<T>& u, const Matrix<const T>& l);
  /// Solves with the lower triangle of l, for at most `band_rows` rows of b's transpose, padded to whole vectors.
  void (*solve_band)(const Matrix<const T>& l, const Matrix<T>& band, bool unit, Lines later);

  /// Eliminates a few columns of a padded panel (see panel.hpp), which have had the updates of all earlier ones, and
  /// swaps its whole rows.
  void (*eliminate)(const Matrix<T>& panel, Range columns, Strided<int> pivots, bool pivoting);

  /// Solves with the lower triangle of l, which is read where it lies. The row stride of x is 1 or -1, and has the sign
  /// of l's strides.
  void (*solve_columns)(const Matrix<const T>& l, const Matrix<T>& x, bool unit, Lines later);
  /// Of that solve, the updates that some rows take from earlier steps. The ends of `steps` are multiples of 32.
  void (*update_columns)(const Matrix<const T>& l, const Matrix<T>& x, Range rows, Range steps);

  /// Factors `group_systems` matrices that are one entry apart, as their pivots will be.
  void (*factor_interleaved)(const Matrix<T>& first, int* pivots, bool pivoting, Lines later);
  /// Solves with the lower triangles of `count` matrices that are one entry apart, as their sides are. Those are padded
  /// to whole vectors.
  void (*solve_interleaved)(const Matrix<const T>& first_l, const Matrix<T>& first_x, int count, bool unit);
  /// solve_columns and update_columns for all of `count` such matrices and sides, whose row strides are `count` or its
  /// negative.
  void (*solve_alternating)(const Matrix<const T>& first_l, const Matrix<T>& first_x, int count, bool unit);
  void (*update_alternating)(const Matrix<const T>& first_l, const Matrix<T>& first_x, int count, Range rows,
                             Range steps);

  [[nodiscard]] int padded(int entries) const { return (entries + lanes - 1) & -lanes; }
};

/// The widest vectors that this processor runs, within limit_cpu_vectors.
int cpu_vector_bytes();

/// The best that this processor runs.
template <class T>
const Kernels<T>& kernels();

template <class T>
void copy_block(const Matrix<const T>& from, const Matrix<T>& to) {
  kernels<T>().copy(from, to);
}

}  // namespace tessel::detail::lu
