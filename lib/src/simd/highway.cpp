// kernels.hpp on Highway, which compiles this file once for each instruction set and picks one at run time.
#include "simd/kernels.hpp"
#include "simd/plain.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/highway.cpp"
// clang-format off
#include <hwy/foreach_target.h>  // must come first
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tessel::detail::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_HAVE_FLOAT64

/// UniformRule::beside_nearest_edge, a vector at a time, in the fewest operations that count_uniform's slots allow. The
/// file is compiled with contraction off, so the edge's product is rounded.
template <class Tag, class Real>
HWY_INLINE void find_slots(Tag d, const UniformRule& rule, const Real* samples, u64* slots) {
  const hn::RebindToUnsigned<Tag> words;
  hn::Vec<Tag> x;
  if constexpr (sizeof(Real) == 4) {
    x = hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, Tag>(), samples));
  } else {
    x = hn::LoadU(d, samples);
  }
  const auto low = hn::Set(d, rule.low);
  const auto rounder = hn::Set(d, 0x1.8p52 + 1);  // leaves the nearest edge's number, plus 1, in the low 32 bits
  const auto shifted = hn::Max(hn::MulAdd(hn::Sub(x, low), hn::Set(d, rule.inverse_step), rounder), rounder);
  const auto edge = hn::Add(hn::Mul(hn::Sub(shifted, rounder), hn::Set(d, rule.step)), low);
  const auto minus_one_if_below = hn::BitCast(words, hn::VecFromMask(d, hn::Lt(x, edge)));
  const auto slot = hn::Add(hn::BitCast(words, shifted), minus_one_if_below);
  hn::StoreU(hn::IfThenElseZero(hn::RebindMask(words, hn::Le(x, hn::Set(d, rule.high))), slot), words, slots);
}

/// Finds the slots of one stretch while it counts those of the stretch before. The two use different execution units,
/// so together they take little longer than either.
template <class Real>
void vector_count_uniform(const UniformRule rule, const Real* samples, i64 size, const SlotTable table) {
  constexpr int stretch = 64;
  constexpr int step = 8;
  const hn::CappedTag<double, step> d;
  const auto find_step = [&](i64 first, u64* slots) HWY_ATTR {
    for (std::size_t lane = 0; lane < step; lane += hn::Lanes(d)) {
      find_slots(d, rule, samples + first + lane, slots + lane);
    }
  };
  const i64 whole = size < stretch ? 0 : size / step * step;
  if (whole > 0) {
    HWY_ALIGN u64 ring[stretch];
    for (int i = 0; i < stretch; i += step) {
      find_step(i, ring + i);
    }
    for (i64 i = stretch; i < whole; i += step) {
      u64* const slots = ring + static_cast<u64>(i) % stretch;
      __builtin_prefetch(samples + smaller(i + histogram_tuning::narrow::prefetch_samples, size));
      table.add_group(slots);
      table.add_group(slots + SlotTable::group);
      find_step(i, slots);
    }
    table.add_all(ring, stretch);
  }
  plain_count_uniform(rule, samples + whole, size - whole, table);
}

#else

template <class Real>
void vector_count_uniform(const UniformRule& rule, const Real* samples, i64 size, const SlotTable& table) {
  plain_count_uniform(rule, samples, size, table);
}

#endif

// Without a fused instruction Highway's NegMulAdd rounds twice. Vectors of unknown size cannot form an array.
#if HWY_NATIVE_FMA && HWY_HAVE_FLOAT64 && !HWY_HAVE_SCALABLE

/// Updates `Vectors` vectors of each of `Cols` columns of c from (row, col) on, holding them in registers over all k.
template <int Vectors, int Cols, class Tag, class T>
HWY_INLINE void subtract_patch(Tag d, const Matrix<T>& c, const Matrix<const T>& l, const Matrix<const T>& u, int row,
                               int col) {
  constexpr auto lanes = static_cast<i64>(hn::MaxLanes(Tag()));
  hn::Vec<Tag> sums[Cols][Vectors];
  T* const corner = c.data + row + col * c.col_stride;
  for (int j = 0; j < Cols; ++j) {
    for (int v = 0; v < Vectors; ++v) {
      sums[j][v] = hn::LoadU(d, corner + j * c.col_stride + v * lanes);
    }
  }
  for (int k = 0; k < l.cols; ++k) {
    const T* const multipliers = l.data + row + k * l.col_stride;
    for (int j = 0; j < Cols; ++j) {
      const auto factor = hn::Set(d, u(k, col + j));
      for (int v = 0; v < Vectors; ++v) {
        sums[j][v] = hn::NegMulAdd(hn::LoadU(d, multipliers + v * lanes), factor, sums[j][v]);
      }
    }
  }
  for (int j = 0; j < Cols; ++j) {
    for (int v = 0; v < Vectors; ++v) {
      hn::StoreU(sums[j][v], d, corner + j * c.col_stride + v * lanes);
    }
  }
}

/// Updates as many bands of `Vectors` vectors of rows as remain from `row` on, and returns the first row left.
template <int Vectors, class Tag, class T>
int subtract_bands(Tag d, const Matrix<T> c, const Matrix<const T> l, const Matrix<const T> u, int row) {
  constexpr int cols = 4;  // with three vectors a column, the sums take 12 of AVX2's 16 registers
  constexpr auto band = static_cast<int>(Vectors * hn::MaxLanes(Tag()));
  for (; c.rows - row >= band; row += band) {
    int col = 0;
    for (; c.cols - col >= cols; col += cols) {
      subtract_patch<Vectors, cols>(d, c, l, u, row, col);
    }
    for (; col < c.cols; ++col) {
      subtract_patch<Vectors, 1>(d, c, l, u, row, col);
    }
  }
  return row;
}

template <class T>
void vector_subtract_product(const Matrix<T>& c, const Matrix<const T>& l, const Matrix<const T>& u) {
  int row = subtract_bands<3>(hn::ScalableTag<T>(), c, l, u, 0);
  row = subtract_bands<1>(hn::ScalableTag<T>(), c, l, u, row);
  // Inlined here, these fused() calls are single instructions.
  for (; row < c.rows; ++row) {
    for (int j = 0; j < c.cols; ++j) {
      T sum = c(row, j);
      for (int k = 0; k < l.cols; ++k) {
        sum = fused(-l(row, k), u(k, j), sum);
      }
      c(row, j) = sum;
    }
  }
}

#else

template <class T>
void vector_subtract_product(const Matrix<T>& c, const Matrix<const T>& l, const Matrix<const T>& u) {
  plain_subtract_product(c, l, u);
}

#endif

// Highway dispatches to functions, not to templates.
void count_floats(const UniformRule& rule, const float* samples, i64 size, const SlotTable& table) {
  vector_count_uniform(rule, samples, size, table);
}

void count_doubles(const UniformRule& rule, const double* samples, i64 size, const SlotTable& table) {
  vector_count_uniform(rule, samples, size, table);
}

void subtract_floats(const Matrix<float>& c, const Matrix<const float>& l, const Matrix<const float>& u) {
  vector_subtract_product(c, l, u);
}

void subtract_doubles(const Matrix<double>& c, const Matrix<const double>& l, const Matrix<const double>& u) {
  vector_subtract_product(c, l, u);
}

}  // namespace tessel::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessel::detail::simd {

HWY_EXPORT(count_floats);
HWY_EXPORT(count_doubles);
HWY_EXPORT(subtract_floats);
HWY_EXPORT(subtract_doubles);

void count_uniform(const UniformRule& rule, const float* samples, i64 size, const SlotTable& table) {
  HWY_DYNAMIC_DISPATCH(count_floats)(rule, samples, size, table);
}

void count_uniform(const UniformRule& rule, const double* samples, i64 size, const SlotTable& table) {
  HWY_DYNAMIC_DISPATCH(count_doubles)(rule, samples, size, table);
}

void subtract_product(const Matrix<float>& c, const Matrix<const float>& l, const Matrix<const float>& u) {
  HWY_DYNAMIC_DISPATCH(subtract_floats)(c, l, u);
}

void subtract_product(const Matrix<double>& c, const Matrix<const double>& l, const Matrix<const double>& u) {
  HWY_DYNAMIC_DISPATCH(subtract_doubles)(c, l, u);
}

}  // namespace tessel::detail::simd
#endif
