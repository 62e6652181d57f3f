// Brings blocks to the cache before their block row is reached.
#pragma once

#include "lu/cpu/kernels.hpp"

namespace tessel::detail::block_tridiagonal {

/// None, if the block has gaps.
template <class T>
lu::Lines lines_of(const Matrix<const T>& a) {
  const i64 size = i64{a.rows} * a.cols;
  const auto lines = static_cast<int>(ceil_div(size * sizeof(T), 64)) + 1;
  return {reinterpret_cast<const char*>(a.data), &a(a.rows - 1, a.cols - 1) - a.data < size ? lines : 0};
}

}  // namespace tessel::detail::block_tridiagonal
