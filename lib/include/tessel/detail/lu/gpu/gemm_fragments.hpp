// One thread's fragment of a GEMM tile's accumulators, and its products with a stage of l and u in scratch: on the FP64
// tensor cores, or by fma. Either way each entry takes minus_product for k ascending, as in unblocked elimination.
//
// Each 32 threads take a warp tile of c. A fragment gives
//
//   step                         how many values of k it takes at a time
//   place_of_row(i)              where in a stage it wants row i
//   read(stage, k, left)         its Operands for a step; the operands have `left` columns from the stage's first on
//   multiply(operands)
//   hold<Depth>(l)               its share of the warp tile's rows of l, for a product with no stage of l
//   multiply(team, held, u)
//   row(a), col(b), entry(a, b)  its entries of the tile
#pragma once

#include <tessel/detail/backend/cuda/mma.hpp>
#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/backend/scalars.hpp>
#include <tessel/detail/core/strided.hpp>
#include <tessel/detail/lu/gpu/pack.hpp>
#include <type_traits>

namespace tessel::detail::lu {

/// A few columns of a tile's part of l, or of u transposed. Entry (i, k) is at i * row_step + k * stride. With the
/// padding, the accesses of 16 lanes fall in different banks. Tensor cores can take one `ByRows`, as u is in memory.
template <class T, int Size, int Depth, bool ByRows = false>
struct StagedOperand {
  static constexpr int padded_depth = Depth + 32 / sizeof(T);
  static constexpr int row_step = ByRows && compiles_fp64_mma ? padded_depth : 1;
  static constexpr int stride = ByRows && compiles_fp64_mma ? 1 : Size + 4;

  Pack<T> packs[(ByRows ? Size * padded_depth : Depth * (Size + 4)) / Pack<T>::size];

  TESSEL_FUNCTION T* data() { return reinterpret_cast<T*>(packs); }
  TESSEL_FUNCTION const T* data() const { return reinterpret_cast<const T*>(packs); }
};

/// Loads every eighth row, and zeros once `rows_left` are passed.
template <class T, int Rows, int Cols>
TESSEL_FUNCTION void hold_rows(T (&held)[Rows][Cols], const T* first, int rows_left, i64 row_stride, i64 col_step) {
  TESSEL_UNROLL
  for (int a = 0; a < Rows; ++a) {
    const T* entry = first + 8 * a * row_stride;
    TESSEL_UNROLL
    for (int i = 0; i < Cols; ++i, entry += col_step) {
      held[a][i] = 8 * a < rows_left ? *entry : T{};
    }
  }
}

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
    read_u(operands, stage.u, k);
    operands.past_the_end = k >= left;
    return operands;
  }

  /// Lane 4 g + t has columns t + 4 i.
  template <int Depth>
  struct Held {
    T entries[rows][Depth / 4];
  };

  template <int Depth>
  TESSEL_FUNCTION Held<Depth> hold(const Matrix<const T>& l) const {
    Held<Depth> held;
    hold_rows(held.entries, l.data + row(0) * l.row_stride + t_ * l.col_stride, l.rows - row(0), l.row_stride,
              4 * l.col_stride);
    return held;
  }

  template <class Team, int Depth, class Staged>
  TESSEL_FUNCTION void multiply(const Team& team, const Held<Depth>& held, const Staged& u) {
    TESSEL_UNROLL
    for (int i = 0; i < Depth / 4; ++i) {
      TESSEL_UNROLL_BY(1)
      for (int t = 0; t < 4; ++t) {
        Operands operands;
        TESSEL_UNROLL
        for (int a = 0; a < rows; ++a) {
          operands.l[a / packed].entries[a % packed] = team.shuffle(held.entries[a][i], team.lane() - t_ + t);
        }
        read_u(operands, u, 4 * i + t);
        operands.past_the_end = false;
        multiply(operands);
      }
    }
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
        compute_now(sums_[a][b]);
      }
    }
  }

 private:
  template <class Staged>
  TESSEL_FUNCTION void read_u(Operands& operands, const Staged& u, int k) const {
    TESSEL_UNROLL
    for (int j = 0; j < cols / packed; ++j) {
      operands.u[j] = u.packs[k * Staged::stride / packed + 4 * j + (first_ / packed + t_)];
    }
  }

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
    Operands operands;
    TESSEL_UNROLL
    for (int a = 0; a < rows; ++a) {
      operands.l[a] = l[(k * stage.l.stride + 8 * a) * parts];
    }
    read_u(operands, stage.u, k, left);
    return operands;
  }

  template <int Depth>
  struct Held {
    double entries[rows][Depth / step];
  };

  template <int Depth>
  TESSEL_FUNCTION Held<Depth> hold(const Matrix<const T>& l) const {
    const auto* const first =
        reinterpret_cast<const double*>(l.data + row(0) * l.row_stride + t_ / parts * l.col_stride);
    Held<Depth> held;
    hold_rows(held.entries, first + t_ % parts, l.rows - row(0), parts * l.row_stride, 4 * l.col_stride);
    return held;
  }

  template <class Team, int Depth, class Staged>
  TESSEL_FUNCTION void multiply(const Team& /*team*/, const Held<Depth>& held, const Staged& u) {
    TESSEL_UNROLL
    for (int i = 0; i < Depth / step; ++i) {
      Operands operands;
      TESSEL_UNROLL
      for (int a = 0; a < rows; ++a) {
        operands.l[a] = held.entries[a][i];
      }
      read_u(operands, u, i * step, Depth);
      multiply(operands);
    }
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
  template <class Staged>
  TESSEL_FUNCTION void read_u(Operands& operands, const Staged& staged, int k, int left) const {
    const auto* const u = reinterpret_cast<const double*>(staged.data() + (t_ / parts * Staged::stride +
                                                                           (first_ + g_ / parts) * Staged::row_step)) +
                          (t_ ^ g_) % parts;
    // Past the end u stays +0, so that a zero keeps its sign.
    const bool negated = !is_real<T> && t_ % 2 == 1 && g_ % 2 == 0 && k + t_ / 2 < left;
    TESSEL_UNROLL
    for (int b = 0; b < blocks; ++b) {
      operands.u[b] = negated_if(negated, u[k * Staged::stride * parts + 8 * b * Staged::row_step]);
    }
  }

  int top_;
  int first_;
  int g_;
  int t_;
  double sums_[rows][2 * blocks];
};

template <class T, bool Mma, int WarpRows, int WarpCols>
using FragmentOf = std::conditional_t<Mma && compiles_fp64_mma, MmaFragment<T, WarpRows, WarpCols>,
                                      FmaFragment<T, WarpRows, WarpCols>>;

/// Calls visit(there, entry, a, b) for each entry of a fragment, of which some may be past the edge of c.
template <class T, class Fragment, class Visit>
TESSEL_FUNCTION void for_entries(const Matrix<T>& c, const Fragment& fragment, const Visit& visit) {
  const int rows_left = c.rows - fragment.row(0);
  TESSEL_UNROLL
  for (int b = 0; b < Fragment::cols; ++b) {
    T* entry = c.data + fragment.row(0) * c.row_stride + fragment.col(b) * c.col_stride;
    TESSEL_UNROLL
    for (int a = 0; a < Fragment::rows; ++a, entry += 8 * c.row_stride) {
      visit(8 * a < rows_left && fragment.col(b) < c.cols, entry, a, b);
    }
  }
}

template <class T, class Fragment>
TESSEL_FUNCTION void load_fragment(Fragment& fragment, const Matrix<T>& c) {
  for_entries(c, fragment,
              [&](bool there, const T* entry, int a, int b) { fragment.set_entry(a, b, there ? *entry : T{}); });
}

}  // namespace tessel::detail::lu
