// The GEMM's micro-kernels on Highway, which compiles this file once for each instruction set and picks one at run
// time.
#include "lu/cpu/gemm.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lu/cpu/gemm_highway.cpp"
// clang-format off
#include "backend/highway_targets.hpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tessel::detail::lu::gemm::HWY_NAMESPACE {

// Without a fused instruction Highway's NegMulAdd rounds twice. Vectors of unknown size cannot form an array.
#if HWY_NATIVE_FMA && HWY_HAVE_FLOAT64 && !HWY_HAVE_SCALABLE

namespace hn = hwy::HWY_NAMESPACE;

// The accumulators of a register tile take 12 of AVX2's 16 registers.
constexpr int patch_vectors = 3;
constexpr int patch_cols = 4;

template <class T>
constexpr int lanes_of = static_cast<int>(hn::MaxLanes(hn::ScalableTag<T>()));

/// Updates `Vectors` vectors of each of `Cols` columns, holding them in registers over all k. The strides are from one
/// column to the next, and for u also from one row to the next.
template <int Vectors, int Cols, class T>
HWY_INLINE void subtract_patch(T* c, i64 c_stride, const T* l, i64 l_stride, const T* u, i64 u_row_stride, i64 u_stride,
                               int depth) {
  const hn::ScalableTag<T> d;
  hn::Vec<decltype(d)> sums[Cols][Vectors];
  for (int j = 0; j < Cols; ++j) {
    for (int v = 0; v < Vectors; ++v) {
      sums[j][v] = hn::LoadU(d, c + j * c_stride + v * lanes_of<T>);
    }
  }
  for (int k = 0; k < depth; ++k, l += l_stride, u += u_row_stride) {
    for (int j = 0; j < Cols; ++j) {
      const auto factor = hn::Set(d, u[j * u_stride]);
      for (int v = 0; v < Vectors; ++v) {
        sums[j][v] = hn::NegMulAdd(hn::LoadU(d, l + v * lanes_of<T>), factor, sums[j][v]);
      }
    }
  }
  for (int j = 0; j < Cols; ++j) {
    for (int v = 0; v < Vectors; ++v) {
      hn::StoreU(sums[j][v], d, c + j * c_stride + v * lanes_of<T>);
    }
  }
}

/// Updates as many bands of `Vectors` vectors of rows as remain from `row` on, and returns the first row left.
template <int Vectors, class T>
int subtract_bands(const Matrix<T> c, const Matrix<const T> l, const Matrix<const T> u, int row) {
  for (; c.rows - row >= Vectors * lanes_of<T>; row += Vectors * lanes_of<T>) {
    int col = 0;
    for (; c.cols - col >= patch_cols; col += patch_cols) {
      subtract_patch<Vectors, patch_cols>(&c(row, col), c.col_stride, &l(row, 0), l.col_stride, &u(0, col),
                                          u.row_stride, u.col_stride, l.cols);
    }
    for (; col < c.cols; ++col) {
      subtract_patch<Vectors, 1>(&c(row, col), 0, &l(row, 0), l.col_stride, &u(0, col), u.row_stride, 0, l.cols);
    }
  }
  return row;
}

template <class T>
void subtract_by_columns(const Matrix<T>& c, const Matrix<const T>& l, const Matrix<const T>& u) {
  // Inlined here, the fused steps are single instructions.
  for (int row = subtract_bands<1>(c, l, u, subtract_bands<patch_vectors>(c, l, u, 0)); row < c.rows; ++row) {
    for (int k = 0; k < l.cols; ++k) {
      for (int j = 0; j < c.cols; ++j) {
        c(row, j) = minus_product(c(row, j), l(row, k), u(k, j));
      }
    }
  }
}

template <class T>
void vector_subtract_product(const Matrix<T>& c, const Matrix<const T>& l, const Matrix<const T>& u) {
  if (c.row_stride == 1) {
    subtract_by_columns(c, l, u);
  } else {
    subtract_by_columns(c.transposed(), u.transposed(), l.transposed());  // a real product commutes exactly
  }
}

/// Walks down a few columns at a time, whose part of u stays in the L1 cache.
template <class T>
void vector_subtract_packed(const Matrix<T>& c, const T* bands, const Matrix<const T>& u) {
  constexpr int band = patch_vectors * lanes_of<T>;
  const int depth = u.rows;
  const int whole_rows = c.rows / band * band;
  const int whole_cols = c.cols / patch_cols * patch_cols;
  for (int col = 0; col < whole_cols; col += patch_cols) {
    for (int row = 0; row < whole_rows; row += band) {
      // The sums start from c, so it must be there in time.
      const T* const later = &c(row, min(col + patch_cols, whole_cols - patch_cols));
      for (int j = 0; j < patch_cols; ++j) {
        for (int i = 0; i < band; i += 64 / sizeof(T)) {
          __builtin_prefetch(later + j * c.col_stride + i, 1, 2);
        }
      }
      subtract_patch<patch_vectors, patch_cols>(&c(row, col), c.col_stride, bands + i64{row} * depth, band, &u(0, col),
                                                u.row_stride, 1, depth);
    }
  }
  for (int row = 0; row < c.rows; row += band) {
    const int rows = min(band, c.rows - row);
    if (const int col = row < whole_rows ? whole_cols : 0; col < c.cols) {
      subtract_by_columns(c.block(row, col, rows, c.cols - col),
                          column_major_matrix(bands + i64{row} * depth, rows, depth, band),
                          u.block(0, col, depth, c.cols - col));
    }
  }
}

template <class T>
constexpr Products<T> own_products{patch_vectors * lanes_of<T>, vector_subtract_product<T>, vector_subtract_packed<T>};

#else

template <class T>
constexpr Products<T> own_products = plain_products<T>;

#endif

// Highway dispatches to functions, not to templates.
Products<float> products_of_floats() { return own_products<float>; }
Products<double> products_of_doubles() { return own_products<double>; }

}  // namespace tessel::detail::lu::gemm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessel::detail::lu::gemm {

HWY_EXPORT(products_of_floats);
HWY_EXPORT(products_of_doubles);

Products<float> best_products(float /*tag*/) { return HWY_DYNAMIC_DISPATCH(products_of_floats)(); }
Products<double> best_products(double /*tag*/) { return HWY_DYNAMIC_DISPATCH(products_of_doubles)(); }

}  // namespace tessel::detail::lu::gemm
#endif
