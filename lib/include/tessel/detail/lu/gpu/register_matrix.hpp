// Unblocked elimination and substitution of a tiny matrix, all in one thread's registers.
#pragma once

#include <tessel/detail/lu/job.hpp>

namespace tessel::detail::lu {

/// Every loop runs to `Order` and tests its index, since registers cannot be indexed at run time.
template <class T, int Order>
class RegisterMatrix {
 public:
  TESSEL_FUNCTION explicit RegisterMatrix(const Matrix<T>& from) : rows_(from.rows), cols_(from.cols) {
    each(0, Order,
         [&](int i) { each(0, Order, [&](int j) { a_[i][j] = i < rows_ && j < cols_ ? from(i, j) : T{}; }); });
  }

  TESSEL_FUNCTION void take_pivots(Strided<int> pivots) {
    each(0, rows_, [&](int k) { pivots_[k] = pivots[k]; });
  }

  TESSEL_FUNCTION void store(const Matrix<T>& to, u8* pivots) const {
    each(0, Order, [&](int i) {
      pivots[i] = static_cast<u8>(pivots_[i]);
      each(0, Order, [&](int j) { to(i, j) = a_[i][j]; });
    });
  }

  /// Returns the status.
  TESSEL_FUNCTION int eliminate(bool pivoting) {
    int status = 0;
    each(0, min(rows_, cols_), [&](int k) {
      auto best = pivot_magnitude(a_[k][k]);
      pivots_[k] = k;
      each(k + 1, pivoting ? rows_ : 0, [&](int i) {
        pivots_[k] = pivot_magnitude(a_[i][k]) > best ? i : pivots_[k];
        best = max(best, pivot_magnitude(a_[i][k]));
      });
      each(k + 1, Order, [&](int i) { each(0, Order, [&](int j) { swap_if(pivots_[k] == i, a_[k][j], a_[i][j]); }); });
      status = status_after(status, k, a_[k][k]);
      each(k + 1, rows_, [&](int i) {
        a_[i][k] = multiplier(a_[i][k], a_[k][k]);
        const int next = max(k, 0) + 1;  // or GCC warns of a k of -1
        each(next, Order, [&](int j) { a_[i][j] = minus_product(a_[i][j], a_[i][k], a_[k][j]); });
      });
    });
    return status;
  }

  /// Returns whether the solution is finite. See SubstituteJob::transposed.
  TESSEL_FUNCTION bool solve(Strided<T> b, bool transposed) const {
    T x[Order] = {};
    const auto swap_row = [&](int k) { each(0, Order, [&](int i) { swap_if(pivots_[k] == i, x[k], x[i]); }); };
    each(0, rows_, [&](int i) { x[i] = b[i]; });
    each(0, transposed ? 0 : rows_, swap_row);
    each(0, rows_, [&](int k) {
      x[k] = transposed ? unknown_of(x[k], a_[k][k]) : x[k];
      each(k + 1, Order, [&](int i) { x[i] = minus_product(x[i], a_[i][k], x[k]); });
    });
    each_backward(rows_, [&](int k) {
      x[k] = transposed ? x[k] : unknown_of(x[k], a_[k][k]);
      each(0, k, [&](int i) { x[i] = minus_product(x[i], a_[i][k], x[k]); });
    });
    each_backward(transposed ? rows_ : 0, swap_row);
    bool finite = true;
    each(0, rows_, [&](int i) {
      b[i] = x[i];
      finite = finite && all_finite(x[i]);
    });
    return finite;
  }

 private:
  template <class Visit>
  TESSEL_FUNCTION static void each(int begin, int end, const Visit& visit) {
    TESSEL_UNROLL
    for (int i = 0; i < Order; ++i) {
      if (i >= begin && i < end) {
        visit(i);
      }
    }
  }

  template <class Visit>
  TESSEL_FUNCTION static void each_backward(int end, const Visit& visit) {
    each(Order - end, Order, [&](int step) { visit(Order - 1 - step); });
  }

  TESSEL_FUNCTION static void swap_if(bool wanted, T& a, T& b) {
    const T kept = a;
    a = wanted ? b : a;
    b = wanted ? kept : b;
  }

  T a_[Order][Order];
  int pivots_[Order] = {};
  int rows_;
  int cols_;
};

}  // namespace tessel::detail::lu
