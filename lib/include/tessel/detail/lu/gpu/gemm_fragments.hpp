// One thread's fragment of a GEMM tile's accumulators, and its products with a stage of l and u in scratch: on the FP64
// tensor cores, or by fma. Either way each entry takes minus_product for k ascending, as in unblocked elimination.
//
// Each 32 threads take a warp tile of c. A fragment gives
//
//   step                         how many values of k it takes at a time
//   place_of_row(i)              where in a stage it wants row i
//   read(stage, k, left)         its Operands for a step; the operands have `left` columns from the stage's first on
//   multiply(operands)
//   row(a), col(b), entry(a, b)  its entries of the tile
#pragma once

#include <tessel/detail/backend/cuda/mma.hpp>
#include <tessel/detail/backend/scalars.hpp>

namespace tessel::detail::lu {

/// Neighbouring entries of scratch, which one instruction reads.
template <class T>
struct alignas(16) Pack {
  static constexpr int size = 16 / sizeof(T);
  T entries[size];
};

/// A few columns of a tile's part of l, or of u transposed.
template <class T, int Size, int Depth>
struct StagedOperand {
  static constexpr int stride = Size + 4;  // with this padding, the reads of 16 lanes fall in different banks

  Pack<T> packs[Depth * stride / Pack<T>::size];

  TESSEL_FUNCTION T* data() { return reinterpret_cast<T*>(packs); }
  TESSEL_FUNCTION const T* data() const { return reinterpret_cast<const T*>(packs); }
};

/// Lane 4 g + t has rows g + 8 a. Its columns are neighbours in a Pack, and so are its rows once they are staged.
template <class T, int WarpRows, int WarpCols>
class FmaFragment {
  static constexpr int packed = Pack<T>::size;

 public:
  static constexpr int rows = WarpRows / 8;
  static constexpr int cols = WarpCols / 4;
  static constexpr int step = 1;

  struct Operands {
    Pack<T> l[rows / packed];
    Pack<T> u[cols / packed];
    bool past_the_end;
  };

  TESSEL_FUNCTION FmaFragment(int top, int first, int lane) : top_(top), first_(first), g_(lane / 4), t_(lane % 4) {}

  TESSEL_FUNCTION static int place_of_row(int i) {
    return i / 8 / packed * 8 * packed + i % 8 * packed + i / 8 % packed;
  }
  TESSEL_FUNCTION int row(int a) const { return top_ + g_ + 8 * a; }
  TESSEL_FUNCTION int col(int b) const { return first_ + t_ * packed + b / packed * 4 * packed + b % packed; }
  TESSEL_FUNCTION T entry(int a, int b) const { return sums_[a][b]; }
  TESSEL_FUNCTION void set_entry(int a, int b, const T& value) { sums_[a][b] = value; }

  template <class Stage>
  TESSEL_FUNCTION Operands read(const Stage& stage, int k, int left) const {
    Operands operands;
    TESSEL_UNROLL
    for (int i = 0; i < rows / packed; ++i) {
      operands.l[i] = stage.l.packs[k * stage.l.stride / packed + 8 * i + (top_ / packed + g_)];
    }
    TESSEL_UNROLL
    for (int j = 0; j < cols / packed; ++j) {
      operands.u[j] = stage.u.packs[k * stage.u.stride / packed + 4 * j + (first_ / packed + t_)];
    }
    operands.past_the_end = k >= left;
    return operands;
  }

  TESSEL_FUNCTION void multiply(const Operands& operands) {
    if (!is_real<T> && operands.past_the_end) {
      return;  // a complex product of zeros would change a zero's sign
    }
    TESSEL_UNROLL
    for (int b = 0; b < cols; ++b) {
      TESSEL_UNROLL
      for (int a = 0; a < rows; ++a) {
        sums_[a][b] = minus_product(sums_[a][b], operands.l[a / packed].entries[a % packed],
                                    operands.u[b / packed].entries[b % packed]);
      }
    }
  }

 private:
  int top_;
  int first_;
  int g_;
  int t_;
  T sums_[rows][cols];
};

/// For doubles, lane 4 g + t has rows g + 8 a, and columns 8 b + 2 t and the next.
///
/// A complex product is a real one of twice the depth and width: l's parts are neighbouring columns, and an entry of u
/// becomes the block [re, im; -im, re]. The terms then come in minus_product's order.
template <class T, int WarpRows, int WarpCols>
class MmaFragment {
  static constexpr int parts = is_real<T> ? 1 : 2;
  static constexpr int blocks = WarpCols * parts / 8;

 public:
  static constexpr int rows = WarpRows / 8;
  static constexpr int cols = WarpCols / 4;
  static constexpr int step = 4 / parts;

  struct Operands {
    double l[rows];
    double u[blocks];
  };

  TESSEL_FUNCTION MmaFragment(int top, int first, int lane) : top_(top), first_(first), g_(lane / 4), t_(lane % 4) {}

  TESSEL_FUNCTION static int place_of_row(int i) { return i; }
  TESSEL_FUNCTION int row(int a) const { return top_ + g_ + 8 * a; }
  TESSEL_FUNCTION int col(int b) const { return first_ + (is_real<T> ? 2 * t_ + b / 2 * 8 + b % 2 : t_ + 4 * b); }

  TESSEL_FUNCTION T entry(int a, int b) const {
    if constexpr (is_real<T>) {
      return sums_[a][b];
    } else {
      return T(sums_[a][2 * b], sums_[a][2 * b + 1]);
    }
  }

  TESSEL_FUNCTION void set_entry(int a, int b, const T& value) {
    if constexpr (is_real<T>) {
      sums_[a][b] = value;
    } else {
      sums_[a][2 * b] = value.real();
      sums_[a][2 * b + 1] = value.imag();
    }
  }

  template <class Stage>
  TESSEL_FUNCTION Operands read(const Stage& stage, int k, int left) const {
    const auto* const l =
        reinterpret_cast<const double*>(stage.l.data() + (t_ / parts * stage.l.stride + top_ + g_)) + t_ % parts;
    const auto* const u =
        reinterpret_cast<const double*>(stage.u.data() + (t_ / parts * stage.u.stride + first_ + g_ / parts)) +
        (t_ ^ g_) % parts;
    // Past the end u stays +0, so that a zero keeps its sign.
    const bool negated = !is_real<T> && t_ % 2 == 1 && g_ % 2 == 0 && k + t_ / 2 < left;
    Operands operands;
    TESSEL_UNROLL
    for (int a = 0; a < rows; ++a) {
      operands.l[a] = l[(k * stage.l.stride + 8 * a) * parts];
    }
    TESSEL_UNROLL
    for (int b = 0; b < blocks; ++b) {
      operands.u[b] = negated_if(negated, u[k * stage.u.stride * parts + 8 * b]);
    }
    return operands;
  }

  TESSEL_FUNCTION void multiply(const Operands& operands) {
    TESSEL_UNROLL
    for (int b = 0; b < blocks; ++b) {
      TESSEL_UNROLL
      for (int a = 0; a < rows; a += 2) {
        subtract_mma_16x8x4(&sums_[a][2 * b], &sums_[a + 1][2 * b], &operands.l[a], operands.u[b]);
      }
    }
  }

 private:
  int top_;
  int first_;
  int g_;
  int t_;
  double sums_[rows][2 * blocks];
};

}  // namespace tessel::detail::lu
