#include "lu/cpu/fixed_order.hpp"

#include <tessel/detail/lu/unblocked.hpp>

#include "lu/cpu/fixed_block.hpp"
#include "lu/each_scalar.hpp"

namespace tessel::detail::lu {

template <class T>
void substitute_fixed_order(const SubstituteJob<T>& job) {
  with_order(job.a.rows, [&job](auto order) {
    const SubstituteJob<T> own = job;  // which no store can alias
    for (i64 system = 0; system < own.count; ++system) {
      for (int j = 0; j < own.b.cols; ++j) {
        const Matrix<T> side = own.b[system].block(0, j, order(), 1);
        FixedBlock<T, order(), 1> x;
        x.load(side.read_only());
        x.solve_with(own.a[system], own.pivots[system].column(0));
        x.store(side);
      }
    }
  });
}

template <class T>
void solve_fixed_order(const FactorJob<T>& job, const Matrices<T>& b) {
  for (i64 system = 0; system < job.count; ++system) {
    int own_pivots[tuning::cpu::fixed_order];
    const Matrix<T> a = job.a[system];
    const Matrix<int> pivots = job.pivots.data != nullptr ? job.pivots[system] : Matrix<int>{own_pivots, a.rows, 1};
    int status = 0;
    with_order(a.rows, [&](auto order) {
      FixedBlock<T, order(), order()> block;
      block.load(a.read_only());
      status = block.factor(pivots.column(0), job.pivoting);
      block.store(a);
    });
    if (b.cols > 0) {
      substitute_fixed_order<T>({1, {a.read_only()}, {pivots.read_only()}, b.from(system)});
      status = status == 0 && !all_finite_in(b[system]) ? a.rows + 1 : status;
    }
    job.status[system] = status;
  }
}

#define TESSEL_INSTANTIATE(T)                                    \
  template void substitute_fixed_order(const SubstituteJob<T>&); \
  template void solve_fixed_order(const FactorJob<T>&, const Matrices<T>&);
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::lu
