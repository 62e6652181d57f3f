// One thread eliminates a small matrix in scratch, by whole vectors of each row.
#pragma once

#include <tessel/detail/lu/job.hpp>

#include "lu/cpu/tuning.hpp"

namespace tessel::detail::lu {

/// Rows stay where they are loaded. A vector may reach into columns that are finished, so the factors are gathered
/// apart.
template <class T>
class SmallEliminator {
 public:
  static constexpr int order = tuning::cpu::small_order;

  /// Returns the status.
  int factor(const Matrix<T>& a, Strided<int> pivots, bool pivoting) {
    const int padded = (a.cols + lanes - 1) / lanes * lanes;
    for (int i = 0; i < a.rows; ++i) {
      origin_[i] = i;
      T* const row = working_ + i * padded;
      for (int j = padded - lanes; j < padded; ++j) {
        row[j] = T{};
      }
      for (int j = 0; j < a.cols; ++j) {
        row[j] = a(i, j);
      }
    }
    int status = 0;
    int place = 0;
    for (int i = 1; i < a.rows && pivoting; ++i) {
      place = pivot_magnitude(working_[i * padded]) > pivot_magnitude(working_[place * padded]) ? i : place;
    }
    for (int k = 0; k < min(a.rows, a.cols); ++k) {
      pivots[k] = place;
      detail::swap_values(origin_[k], origin_[place]);
      status = status_after(status, k, working_[origin_[k] * padded + k]);
      const int best = eliminate_column(k, a.rows, padded);
      place = pivoting ? best : k + 1;
    }
    for (int i = 0; i < a.rows; ++i) {
      const int start = origin_[i] * padded;
      for (int j = 0; j < a.cols; ++j) {
        a(i, j) = (j < i ? multipliers_ : working_)[start + j];
      }
    }
    return status;
  }

 private:
  static constexpr int lanes = 32 / sizeof(T);

  /// Returns the position of the next column's pivot.
  int eliminate_column(int k, int rows, int padded) {
    const T* const __restrict u = working_ + origin_[k] * padded;
    const T pivot = u[k];
    const int start = (k + 1) / lanes * lanes;
    const int next = min(k + 1, padded - 1);
    BitsOf<RealOf<T>> best = 0;
    int place = k + 1;
    for (int i = k + 1; i < rows; ++i) {
      T* const __restrict row = working_ + origin_[i] * padded;
      const T l = multiplier(row[k], pivot);
      multipliers_[origin_[i] * padded + k] = l;
      const auto magnitude = pivot_magnitude(minus_product(row[next], l, u[next]));
      place = magnitude > best ? i : place;
      best = max(best, magnitude);
      for (int j = start; j < padded; j += lanes) {
        T updated[lanes];
        for (int lane = 0; lane < lanes; ++lane) {
          updated[lane] = minus_product(row[j + lane], l, u[j + lane]);
        }
        __builtin_memcpy(static_cast<void*>(row + j), updated, sizeof updated);
      }
    }
    return place;
  }

  alignas(64) T working_[order * order];
  T multipliers_[order * order];
  int origin_[order];
};

}  // namespace tessel::detail::lu
