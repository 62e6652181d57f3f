// The steps of unblocked.hpp on a matrix whose order is a constant, which leaves little but their arithmetic.
#pragma once

#include <tessel/detail/lu/job.hpp>
#include <tessel/detail/team/single_thread.hpp>

#include "backend/fma_target.hpp"
#include "lu/cpu/tuning.hpp"

namespace tessel::detail::lu {

/// A copy of a matrix, or of a side. A row's real and imaginary parts lie apart.
template <class T, int Rows, int Cols>
class FixedBlock {
 public:
  [[nodiscard]] T operator()(int i, int j) const {
    if constexpr (is_real<T>) {
      return parts_[i][j];
    } else {
      return {parts_[i][j], parts_[i][Cols + j]};
    }
  }

  void load(const Matrix<const T> from) {
    SingleThread::each(Rows, Cols, false, [&](int i, int j) { set(i, j, from(i, j)); });
  }

  void store(const Matrix<T> to) const {
    SingleThread::each(Rows, Cols, false, [&](int i, int j) { to(i, j) = (*this)(i, j); });
  }

  void subtract_product(const Matrix<const T> l, const FixedBlock& u) {
    for (int i = 0; i < Rows; ++i) {
      subtract_rows(i, l, u, 0, Rows, 1);
    }
  }

  /// Becomes the solution for which it is the right-hand side.
  template <class Factors>
  void solve_with(const Factors& factors, const Strided<const int> pivots) {
    for (int k = 0; k < Rows; ++k) {
      swap_rows(k, pivots[k]);
    }
#pragma GCC unroll 8
    for (int i = 1; i < Rows; ++i) {
      subtract_rows(i, factors, *this, 0, i, 1);
    }
#pragma GCC unroll 8
    for (int i = Rows - 1; i >= 0; --i) {
      subtract_rows(i, factors, *this, Rows - 1, Rows - 1 - i, -1);
      const T pivot = divisor_of(factors(i, i));
      for (int j = 0; j < Cols; ++j) {
        set(i, j, quotient((*this)(i, j), pivot));
      }
    }
  }

  /// From step K on. Returns the status.
  template <int K = 0>
  int factor(const Strided<int> pivots, bool pivoting, int status = 0) {
    pivots[K] = pivoting ? SingleThread::argmax(K, Rows, [&](int i) { return pivot_magnitude((*this)(i, K)); }) : K;
    swap_rows(K, pivots[K]);
    const T pivot = (*this)(K, K);
    status = status_after(status, K, pivot);
    if constexpr (K + 1 < Rows) {
#pragma GCC unroll 1
      for (int i = K + 1; i < Rows; ++i) {
        const T l = multiplier((*this)(i, K), pivot);
        set(i, K, l);
        for (int j = K + 1; j < Cols; ++j) {
          set(i, j, minus_product((*this)(i, j), l, (*this)(K, j)));
        }
      }
      return factor<K + 1>(pivots, pivoting, status);
    } else {
      return status;
    }
  }

 private:
  static constexpr int row_parts = is_real<T> ? Cols : 2 * Cols;

  void set(int i, int j, const T& x) {
    if constexpr (is_real<T>) {
      parts_[i][j] = x;
    } else {
      parts_[i][j] = x.real();
      parts_[i][Cols + j] = x.imag();
    }
  }

  void swap_rows(int k, int other) {
    for (int j = 0; j < row_parts; ++j) {
      swap_values(parts_[k][j], parts_[other][j]);
    }
  }

  /// Subtracts l(i, k) times row k of u from row i, for `terms` values of k from `first` on.
  template <class Multipliers>
  [[gnu::always_inline]] void subtract_rows(int i, const Multipliers& l, const FixedBlock& u, int first, int terms,
                                            int step) {
    for (int j = 0; j < Cols; ++j) {
      T entry = (*this)(i, j);
#pragma GCC unroll 8
      for (int term = 0; term < terms; ++term) {
        entry = minus_product(entry, l(i, first + term * step), u(first + term * step, j));
      }
      set(i, j, entry);
    }
  }

  RealOf<T> parts_[Rows][row_parts];
};

/// Calls run(order) with an integral_constant, for an order from 1 to fixed_order.
template <int Most = tuning::cpu::fixed_order, class Run>
void with_order(int order, const Run& run) {
  if constexpr (Most > 1) {
    if (order < Most) {
      with_order<Most - 1>(order, run);
      return;
    }
  }
  simd::with_fma([&] { run(std::integral_constant<int, Most>()); });
}

}  // namespace tessel::detail::lu
