// The dense calls within a user's kernel on a CPU: right-looking blocked LU and substitution by the calling thread,
// with the kernels of the batched calls. Its scratch is on the stack, and a panel is as wide as fits that.
#include <tessel/detail/core/kernel_scope.hpp>
#include <tessel/detail/lu/in_kernel_job.hpp>

#include "backend/fma_target.hpp"
#include "lu/block_product.hpp"
#include "lu/cpu/fixed_order.hpp"
#include "lu/cpu/substitution.hpp"
#include "lu/each_scalar.hpp"

namespace tessel::detail::lu {

namespace {

/// A matrix of at most this order is not worth a copy. One with more than `most_rows` would not fit the stack.
template <class T>
constexpr int unblocked_order = is_real<T> ? 13 : 9;
constexpr int most_rows = 1024;
/// All scratch together takes under 100 KiB.
constexpr int widest_panel = 64;
constexpr std::size_t panel_bytes = 48 << 10;

template <class T>
union StackScratch {
  StackScratch() {}  // NOLINT(modernize-use-equals-default): nothing is cleared

  struct {
    alignas(64) T panel[panel_bytes / sizeof(T)];
    BandScratch<T> band;
  } factor;
  BlockProduct<T> product;
};

/// Eliminates some columns, and applies their steps to the others. Returns the status, counted from the first.
template <class T>
int take_panel(const Matrix<T>& whole, Range columns, Strided<int> pivots, bool pivoting, StackScratch<T>& scratch) {
  const int width = columns.size();
  const Matrix<T> a = whole.block(columns.begin, 0, whole.rows - columns.begin, whole.cols);
  const Matrix<T> l = a.block(0, columns.begin, a.rows, width);
  const Panel<T> panel(l.read_only(), scratch.factor.panel);
  const int status = panel.factor(pivots, pivoting, scratch.factor.band);
  copy_block(panel.factors(), l);
  swap_in_block(a.block(0, 0, a.rows, columns.begin), pivots.read_only(), {0, width});
  if (columns.end < a.cols) {
    const Matrix<T> right = a.block(0, columns.end, a.rows, a.cols - columns.end);
    const Matrix<T> u = right.block(0, 0, width, right.cols);
    swap_in_block(right, pivots.read_only(), {0, width});
    each_band(u, scratch.factor.band, [&](const Matrix<T>& band) {
      kernels<T>().solve_band(panel.factors().block(0, 0, width, width), band, true, {});
    });
    scratch.product.subtract(right.block(width, 0, a.rows - width, right.cols),
                             l.read_only().block(width, 0, a.rows - width, width), u.read_only());
  }
  return status;
}

template <class T>
void substitute_on_stack(const SubstituteOne<T>& job, StackScratch<T>& scratch) {
  const Substitution<T> substitution(job.a, job.pivots, job.how.transposed);
  const int together = Substitution<T>::scratch_bytes(job.a, job.b.cols) <= sizeof scratch ? job.b.cols : 1;
  conjugate_if(SingleThread(), job.how.conjugated, job.b);
  for (int j = 0; j < job.b.cols; j += together) {
    substitution.solve(job.b.block(0, j, job.b.rows, together), &scratch);
  }
  conjugate_if(SingleThread(), job.how.conjugated, job.b);
}

template <class Job>
int run_unblocked_with_fma(const Job& job) {
  int status = 0;
  simd::with_fma([&] { status = run_unblocked(SingleThread(), job); });
  return status;
}

}  // namespace

template <class T>
int cpu_run(const FactorOne<T>& job) {
  const KernelScope scope;
  const Matrix<T> a = job.a;
  if (a.rows <= unblocked_order<T> || a.rows > most_rows) {
    return run_unblocked_with_fma(job);
  }
  StackScratch<T> scratch;
  int own_pivots[most_rows];
  const Strided<int> pivots = job.pivots.data != nullptr ? job.pivots : Strided<int>{own_pivots};
  const auto widest = static_cast<int>(min<i64>(widest_panel, panel_bytes / sizeof(T) / Panel<T>::elements(a.rows, 1)));
  const int steps = min(a.rows, a.cols);
  int status = 0;
  for (int first = 0; first < steps; first += widest) {
    const int end = min(first + widest, steps);
    const int within = take_panel(a, {first, end}, pivots.from(first), job.pivoting, scratch);
    status = status == 0 && within != 0 ? first + within : status;
    for (int k = first; k < end; ++k) {
      pivots[k] += first;
    }
  }
  if (job.b.cols == 0) {
    return status;
  }
  substitute_on_stack<T>({a.read_only(), pivots.read_only(), job.b, {}}, scratch);
  return status == 0 && !all_finite_in(job.b) ? a.rows + 1 : status;
}

template <class T>
int cpu_run(const SubstituteOne<T>& job) {
  const KernelScope scope;
  if (has_fixed_order(job.a) && !job.how.transposed) {
    substitute_fixed_order<T>({1, {job.a}, {{job.pivots.data, job.a.rows, 1, job.pivots.stride}}, {job.b}});
    return 0;
  }
  if (job.a.rows <= unblocked_order<T> || job.a.rows > most_rows) {
    return run_unblocked_with_fma(job);
  }
  StackScratch<T> scratch;
  substitute_on_stack(job, scratch);
  return 0;
}

#define TESSEL_INSTANTIATE(T)                \
  template int cpu_run(const FactorOne<T>&); \
  template int cpu_run(const SubstituteOne<T>&);
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::lu
