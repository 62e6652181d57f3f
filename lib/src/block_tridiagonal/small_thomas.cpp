// The order of the blocks is a constant here, so a block row takes little more than its arithmetic.
#include "block_tridiagonal/small_thomas.hpp"

#include "lu/cpu/fixed_block.hpp"
#include "lu/each_scalar.hpp"

namespace tessel::detail::block_tridiagonal {
namespace {

template <class T, int Order>
class SmallThomas {
  using Block = lu::FixedBlock<T, Order, Order>;
  using Side = lu::FixedBlock<T, Order, 1>;

 public:
  /// The job has one system.
  explicit SmallThomas(const Job<T>& job) : job_(job) {}

  void run() {
    for (int i = 0; i < job_.n; ++i) {
      if (job_.factors()) {
        factor(i);
      }
      for (int j = 0; j < job_.sides(); ++j) {
        Side x = i > 0 ? less_product(i, j, job_.lower[i], i - 1) : side(i, j);
        x.solve_with(job_.diagonal[i].read_only(), job_.pivots[i].column(0).read_only());
        put(x, i, j);
      }
    }
    for (int i = job_.n - 2; i >= 0; --i) {
      for (int j = 0; j < job_.sides(); ++j) {
        put(less_product(i, j, job_.upper[i].read_only(), i + 1), i, j);
      }
    }
    if (job_.factors()) {
      job_.status[0] = job_.final_status(status_, finite_);
    }
  }

 private:
  void factor(int i) {
    Block diagonal;
    diagonal.load(job_.diagonal[i].read_only());
    if (i > 0) {
      diagonal.subtract_product(job_.lower[i], upper_);
    }
    const Strided<int> pivots = job_.pivots[i].column(0);
    status_ = job_.status_after(status_, i, diagonal.factor(pivots, job_.pivoting));
    diagonal.store(job_.diagonal[i]);
    if (i + 1 < job_.n) {
      upper_.load(job_.upper[i].read_only());
      upper_.solve_with(diagonal, pivots.read_only());
      upper_.store(job_.upper[i]);
    }
  }

  [[nodiscard]] Side side(int i, int j) const {
    Side x;
    x.load(job_.b[i].read_only().block(0, j, Order, 1));
    return x;
  }

  [[nodiscard]] Side less_product(int i, int j, const Matrix<const T>& block, int other) const {
    Side x = side(i, j);
    x.subtract_product(block, side(other, j));
    return x;
  }

  /// An entry that is not finite at any step stays so.
  void put(const Side& x, int i, int j) {
    x.store(job_.b[i].block(0, j, Order, 1));
    for (int k = 0; job_.factors() && k < Order; ++k) {
      finite_ &= all_finite(x(k, 0));
    }
  }

  const Job<T> job_;
  Block upper_;  // of the block row before
  int status_ = 0;
  bool finite_ = true;
};

}  // namespace

template <class T>
void run_small_thomas(const Job<T>& job) {
  lu::with_order(job.m(), [&](auto order) { SmallThomas<T, order()>(job).run(); });
}

#define TESSEL_INSTANTIATE(T) template void run_small_thomas(const Job<T>&);
TESSEL_FOR_EACH_SCALAR(TESSEL_INSTANTIATE)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::block_tridiagonal
