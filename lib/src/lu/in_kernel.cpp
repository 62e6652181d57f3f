// The dense calls within a user's kernel on a CPU: right-looking blocked LU and substitution by the calling thread. It
// works in place, by panels of four columns, with vectors along whichever lines are contiguous.
#include <tessel/detail/core/kernel_scope.hpp>
#include <tessel/detail/lu/in_kernel_job.hpp>

#include "backend/fma_target.hpp"
#include "backend/vector_loop.hpp"
#include "lu/each_scalar.hpp"

namespace tessel::detail::lu {

#ifdef __ELF__
/// What instrumented code calls before a store. Its address is null in a program that has none.
__attribute__((weak)) void before_store(void* address) __asm__("__tsan_write8");
bool accesses_are_watched() { return before_store != nullptr; }
#else
bool accesses_are_watched() { return false; }
#endif

namespace {

constexpr int depth = 4;

/// c -= l u in `Width` contiguous columns at a time, from `first` on. Returns the first that is left. If `Transposed`,
/// all three are transposes and l and u have changed places, which a complex product must know.
template <int Width, bool Transposed, class T>
int subtract_in_strips(const Matrix<T> c, const Matrix<const T> l, const Matrix<const T> u, int first) {
  for (; first + Width <= c.cols; first += Width) {
    T held[depth][Width];
    for (int k = 0; k < depth; ++k) {
      __builtin_memcpy(static_cast<void*>(held[k]), &u(k, first), sizeof held[k]);
    }
    for (int i = 0; i < c.rows; ++i) {
      T* const __restrict line = &c(i, first);
      const T factors[depth] = {l(i, 0), l(i, 1), l(i, 2), l(i, 3)};
      TESSEL_VECTOR_LOOP
      for (int j = 0; j < Width; ++j) {
        T entry = line[j];
        for (int k = 0; k < depth; ++k) {
          entry = Transposed ? minus_product(entry, held[k][j], factors[k]) : minus_product(entry, factors[k], held[k][j]);
        }
        line[j] = entry;
      }
    }
  }
  return first;
}

/// c -= l u, where l has `depth` columns.
template <class T>
void subtract_product(const Matrix<T>& c, const Matrix<const T>& l, const Matrix<const T>& u) {
  constexpr int lanes = 32 / sizeof(RealOf<T>);
  int rows_done = 0;
  int cols_done = 0;
  if (c.col_stride == 1 && u.col_stride == 1 && c.cols >= lanes) {
    cols_done = subtract_in_strips<lanes, false>(c, l, u, 0);
  } else if (c.row_stride == 1 && l.row_stride == 1) {
    rows_done = subtract_in_strips<lanes, true>(c.transposed(), u.transposed(), l.transposed(), 0);
  }
  if (rows_done == 0) {
    subtract_in_strips<1, false>(c, l, u, cols_done);
  } else {
    subtract_in_strips<1, true>(c.transposed(), u.transposed(), l.transposed(), rows_done);
  }
}

/// Solves with the lower triangle of l's first `Steps` rows.
template <int Steps, class T>
void solve_top_rows(const Matrix<const T> l, const Matrix<T> b, bool unit) {
  for (int j = 0; j < b.cols; ++j) {
    T x[Steps];
    for (int i = 0; i < Steps; ++i) {
      x[i] = b(i, j);
      for (int k = 0; k < i; ++k) {
        x[i] = minus_product(x[i], l(i, k), x[k]);
      }
      x[i] = unit ? x[i] : unknown_of(x[i], l(i, i));
      b(i, j) = x[i];
    }
  }
}

/// Applies the steps of the panel `l` to `b`. A panel that is narrower than `depth` is square.
template <class T>
void apply_panel(const Matrix<const T>& l, const Matrix<T>& b, bool unit) {
  static_assert(depth == 4);
  if (l.cols == 1) {
    solve_top_rows<1>(l, b, unit);
  } else if (l.cols == 2) {
    solve_top_rows<2>(l, b, unit);
  } else if (l.cols == 3) {
    solve_top_rows<3>(l, b, unit);
  } else {
    solve_top_rows<depth>(l, b, unit);
  }
  if (l.rows > depth) {
    subtract_product(b.block(depth, 0, b.rows - depth, b.cols), l.block(depth, 0, l.rows - depth, depth), b.read_only());
  }
}

template <class T>
void solve_by_panels(const Matrix<const T>& a, const Matrix<T>& b, bool transposed) {
  Matrix<const T> triangle = a;
  Matrix<T> sides = b;
  for (const bool unit : {!transposed, transposed}) {
    for (int k = 0; k < a.rows; k += depth) {
      const int rows = a.rows - k;
      apply_panel(triangle.block(k, k, rows, min(depth, rows)), sides.block(k, 0, rows, b.cols), unit);
    }
    triangle = a.rotated();
    sides = b.upside_down();
  }
}

/// Divides the first column of `a` by the pivot at its top, and updates the `Rest` that follow.
template <int Rest, class T>
void eliminate_column(const Matrix<T> a) {
  T u[Rest + 1];
  for (int j = 0; j <= Rest; ++j) {
    u[j] = a(0, j);
  }
  for (int i = 1; i < a.rows; ++i) {
    const T l = multiplier(a(i, 0), u[0]);
    a(i, 0) = l;
    for (int j = 1; j <= Rest; ++j) {
      a(i, j) = minus_product(a(i, j), l, u[j]);
    }
  }
}

/// Step k, within a panel that ends before column `end`. Rows are swapped whole.
template <class T>
void take_step(const FactorOne<T>& job, int k, int end) {
  const Matrix<T> a = job.a;
  const int row = job.pivoting ? SingleThread::argmax(k, a.rows, [&](int i) { return pivot_magnitude(a(i, k)); }) : k;
  if (job.pivots.data != nullptr) {
    job.pivots[k] = row;
  }
  swap_rows(SingleThread(), a, k, row, 0, a.cols);
  swap_rows(SingleThread(), job.b, k, row, 0, job.b.cols);
  const Matrix<T> rest = a.block(k, k, a.rows - k, end - k);
  if (rest.cols == 1) {
    eliminate_column<0>(rest);
  } else if (rest.cols == 2) {
    eliminate_column<1>(rest);
  } else if (rest.cols == 3) {
    eliminate_column<2>(rest);
  } else {
    eliminate_column<3>(rest);
  }
}

template <class T>
int eliminate_by_panels(const FactorOne<T>& job) {
  const Matrix<T> a = job.a;
  const int steps = min(a.rows, a.cols);
  int status = 0;
  for (int first = 0; first < steps; first += depth) {
    const int end = min(first + depth, steps);
    for (int k = first; k < end; ++k) {
      take_step(job, k, end);
      status = status_after(status, k, a(k, k));
    }
    if (end < a.cols) {
      const int rows = a.rows - first;
      apply_panel(a.read_only().block(first, first, rows, end - first), a.block(first, end, rows, a.cols - end), true);
    }
  }
  return status;
}

}  // namespace

template <class T>
int cpu_run(const FactorOne<T>& job) {
  const KernelScope scope;
  int status = 0;
  simd::with_fma([&] {
    status = eliminate_by_panels(job);
    if (job.b.cols > 0) {
      solve_by_panels(job.a.read_only(), job.b, false);
      status = status == 0 && !all_finite_in(job.b) ? job.a.rows + 1 : status;
    }
  });
  return status;
}

template <class T>
int cpu_run(const SubstituteOne<T>& job) {
  const KernelScope scope;
  simd::with_fma([&] {
    conjugate_if(SingleThread(), job.how.conjugated, job.b);
    if (!job.how.transposed) {
      permute_rows(SingleThread(), job.pivots, job.b, false);
    }
    if (job.b.cols > 0) {
      solve_by_panels(job.a, job.b, job.how.transposed);
    }
    if (job.how.transposed) {
      permute_rows(SingleThread(), job.pivots, job.b, true);
    }
    conjugate_if(SingleThread(), job.how.conjugated, job.b);
  });
  return 0;
}

#define TESSEL_INSTANTIATE(T)                \
  template int cpu_run(const FactorOne<T>&); \
  template int cpu_run(const SubstituteOne<T>&);
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::lu
