// Steps for for_each_index that read dense factors, or prepare a solve with them.
#pragma once

#include <cmath>
#include <tessel/detail/lu/arguments.hpp>
#include <tessel/detail/math/log_exp.hpp>

namespace tessel::detail::lu {

template <class T>
struct Unpack {
  i64 count;
  Matrices<const T> a;
  Matrices<T> l;
  Matrices<T> u;

  TESSEL_FUNCTION T read(i64 number) const {
    return visit_entry(a, count, number, [&](i64 system, int i, int j) { return a[system](i, j); });
  }

  TESSEL_FUNCTION void write(i64 number, const T& entry) const {
    visit_entry(a, count, number, [&](i64 system, int i, int j) {
      if (j < l.cols) {
        l[system](i, j) = i > j ? entry : T(i == j ? 1 : 0);
      }
      if (i < u.rows) {
        u[system](i, j) = i <= j ? entry : T{};
      }
    });
  }
};

/// The same on a CPU, for a line of entries that lie together: a row if `by_rows`, or else a column.
template <class T>
struct UnpackLine {
  Unpack<T> all;
  bool by_rows;

  [[nodiscard]] int lines() const { return by_rows ? all.a.rows : all.a.cols; }
  [[nodiscard]] int length() const { return by_rows ? all.a.cols : all.a.rows; }

  void operator()(i64 number) const {
    const i64 system = number / lines();
    const auto line = static_cast<int>(number % lines());
    const auto line_of = [&](const auto& matrix) {
      using Entry = std::remove_reference_t<decltype(matrix(0, 0))>;
      return by_rows ? Strided<Entry>{matrix.data + line * matrix.row_stride, matrix.col_stride}
                     : Strided<Entry>{matrix.data + line * matrix.col_stride, matrix.row_stride};
    };
    const Strided<const T> from = line_of(all.a[system]);
    const int steps = all.l.cols;
    // One factor has the entries before the diagonal, and the other those after it.
    const Strided<T> early = line_of(by_rows ? all.l[system] : all.u[system]);
    const Strided<T> late = line_of(by_rows ? all.u[system] : all.l[system]);
    for (int k = 0; k < steps; ++k) {
      early[k] = k < line ? from[k] : T{};
    }
    if (line < steps) {
      for (int k = 0, end = length(); k < end; ++k) {
        late[k] = k > line ? from[k] : T{};
      }
      (by_rows ? early : late)[line] = T(1);
      (by_rows ? late : early)[line] = from[line];
    }
  }
};

template <class T>
struct Conjugate {
  i64 count;
  Matrices<T> b;
  const int* error_flag;

  TESSEL_FUNCTION bool read(i64 /*number*/) const { return *error_flag == 0; }
  TESSEL_FUNCTION void write(i64 number, bool wanted) const {
    if (wanted) {
      visit_entry(b, count, number, [&](i64 system, int i, int j) { b[system](i, j) = conjugate(b[system](i, j)); });
    }
  }
};

/// Multiplies the diagonal in order, in double precision, with the powers of two kept apart.
template <class T>
struct LogDeterminant {
  Matrices<const T> a;
  Matrices<const int> pivots;
  Strided<T> sign;
  Strided<RealOf<T>> log_magnitude;

  /// (re + i im) 2^exponent
  struct Scaled {
    double re;
    double im;
    i64 exponent;

    /// Brings the larger part into [1, 2).
    TESSEL_FUNCTION Scaled normalised() const {
      if (const auto field = static_cast<int>(magnitude_bits(re) >> 52); is_real<T> && field != 0 && field != 0x7ff) {
        return {bit_cast<double>(bit_cast<u64>(re) - (static_cast<u64>(field - 1023) << 52)), im,
                exponent + field - 1023};
      }
      int shift = 1;
      if (is_finite(re) && is_finite(im)) {
        ::frexp(magnitude_bits(re) > magnitude_bits(im) ? re : im, &shift);
      }
      return {::ldexp(re, 1 - shift), ::ldexp(im, 1 - shift), exponent + shift - 1};
    }
  };

  TESSEL_FUNCTION void operator()(i64 system) const {
    Scaled product{1, 0, 0};
    for (int first = 0; first < a.rows; first += batch) {
      T factors[batch];
      TESSEL_UNROLL
      for (int i = 0; i < batch; ++i) {
        factors[i] = signed_pivot(system, min(first + i, a.rows - 1));
      }
      const int count = min(+batch, a.rows - first);
      if (!multiply_batch(product, factors, count)) {
        TESSEL_UNROLL_BY(1)
        for (int k = first; k < first + count; ++k) {
          product = times(product, signed_pivot(system, k));
        }
      }
    }
    write(system, product);
  }

  /// Pivots that are loaded together.
  static constexpr int batch = 8;

  TESSEL_FUNCTION T signed_pivot(i64 system, int k) const {
    const int row = pivots[system](k, 0);
    const T entry = a[system](k, k);
    const T pivot = static_cast<u32>(row) < static_cast<u32>(a.rows) ? entry : nan_of<T>();
    return row == k ? pivot : -pivot;
  }

  TESSEL_FUNCTION static Scaled times(const Scaled& product, const T& pivot) {
    Scaled factor{0, 0, 0};
    if constexpr (is_real<T>) {
      factor.re = pivot;
    } else {
      factor = {pivot.real(), pivot.imag(), 0};
    }
    factor = factor.normalised();
    return Scaled{fused(product.re, factor.re, -rounded_product(product.im, factor.im)),
                  fused(product.re, factor.im, rounded_product(product.im, factor.re)),
                  product.exponent + factor.exponent}
        .normalised();
  }

  /// `times` for each of the first factors, unless it returns false. So few real numbers of moderate size cannot leave
  /// the range, and powers of two change no rounding, so their product is normalised only once.
  TESSEL_FUNCTION static bool multiply_batch(Scaled& product, const T (&factors)[batch], int count) {
    if constexpr (is_real<T>) {
      double re = product.re;
      bool moderate = is_moderate(re);
      TESSEL_UNROLL
      for (int i = 0; i < batch; ++i) {
        const double factor = i < count ? factors[i] : 1;
        moderate &= is_moderate(factor);
        re = rounded_product(re, moderate ? factor : 1);  // so that no overflow is signalled
      }
      product = moderate ? Scaled{re, 0, product.exponent}.normalised() : product;
      return moderate;
    } else {
      TESSEL_UNROLL
      for (int i = 0; i < batch; ++i) {
        product = i < count ? times(product, factors[i]) : product;
      }
      return true;
    }
  }

  TESSEL_FUNCTION static bool is_moderate(double x) {
    constexpr u32 reach = 1000 / batch;
    return static_cast<u32>(magnitude_bits(x) >> 52) - (1023 - reach) < 2 * reach;
  }

  TESSEL_FUNCTION void write(i64 system, const Scaled& product) const {
    using Real = RealOf<T>;
    constexpr double log_of_two = 0x1.62e42fefa39efp-1;
    const double size = rounded_root(fused(product.re, product.re, rounded_product(product.im, product.im)));
    log_magnitude[system] =
        static_cast<Real>(fused(static_cast<double>(product.exponent), log_of_two, math::portable_log(size)));
    if (is_zero(size)) {
      sign[system] = T{};
    } else if constexpr (is_real<T>) {
      sign[system] = static_cast<T>(quotient(product.re, size));
    } else {
      sign[system] = T(static_cast<Real>(quotient(product.re, size)), static_cast<Real>(quotient(product.im, size)));
    }
  }
};

}  // namespace tessel::detail::lu
