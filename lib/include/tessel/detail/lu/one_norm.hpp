// The 1-norm of dense matrices: each column's moduli are summed from the top in double precision, by one thread, and
// the largest sum is rounded to the matrix's precision. NaN is largest.
#pragma once

#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/lu/job.hpp>
#include <tessel/detail/lu/tuning.hpp>
#include <tessel/detail/team/for_each.hpp>
#include <tessel/detail/team/single_thread.hpp>

namespace tessel::detail::lu {

/// As std::integral_constant, whose conversion nvcc takes for host code.
template <int Value>
struct Known {
  TESSEL_FUNCTION constexpr operator int() const { return Value; }
};

/// An item is `Strip` columns of one matrix. It leaves the bits of their largest sum.
template <class T, int Strip>
struct SumColumns {
  i64 count;
  Matrices<const T> a;
  Matrices<u64> largest;  // a column for each matrix, with a row for each strip

  TESSEL_FUNCTION void operator()(i64 item) const {
    const i64 system = a.interleaved() ? item % count : item / largest.rows;
    const auto strip = static_cast<int>(a.interleaved() ? item / count : item % largest.rows);
    largest[system](strip, 0) = largest_sum(system, strip);
  }

  TESSEL_FUNCTION u64 largest_sum(i64 system, int strip) const {
    const Matrix<const T> part = a[system].block(0, strip * Strip, a.rows, min(Strip, a.cols - strip * Strip));
    double sums[Strip] = {};
    const auto add_rows = [&](auto cols, auto col_stride) {
      TESSEL_UNROLL_BY(is_real<T> ? 8 : 1)
      for (int i = 0; i < part.rows; ++i) {
        for (int j = 0; j < cols; ++j) {
          sums[j] = rounded_sum(sums[j], modulus(part.data[i * part.row_stride + j * col_stride]));
        }
      }
    };
    [[maybe_unused]] constexpr Known<Strip> whole{};
    if constexpr (Strip == 1) {
      add_rows(1, 0);
    } else if (part.cols < Strip) {
      add_rows(part.cols, part.col_stride);
    } else {
      part.col_stride == 1 ? add_rows(whole, Known<1>()) : add_rows(whole, part.col_stride);
    }
    u64 bits = 0;
    for (int j = 0; j < Strip; ++j) {
      bits = max(bits, pivot_magnitude(sums[j]));
    }
    return bits;
  }
};

/// An item is a whole matrix.
template <class T, int Strip>
struct NormOfEach {
  SumColumns<T, Strip> columns;
  Strided<RealOf<T>> norms;

  TESSEL_FUNCTION void operator()(i64 system) const {
    u64 bits = 0;
    for (int strip = 0; strip < columns.largest.rows; ++strip) {
      bits = max(bits, columns.largest_sum(system, strip));
    }
    norms[system] = static_cast<RealOf<T>>(from_pivot_magnitude(bits));
  }
};

template <class Real>
struct LargestSum {
  Matrices<const u64> sums;
  Strided<Real> norms;

  TESSEL_FUNCTION void operator()(i64 system) const {
    u64 bits = 0;
    for (int i = 0; i < sums.rows; ++i) {
      bits = max(bits, sums[system](i, 0));
    }
    norms[system] = static_cast<Real>(from_pivot_magnitude(bits));
  }
};

/// If `norms` is null, the one norm is left in the workspace. Returns where the first is.
template <class Exec, class T>
const RealOf<T>* run_one_norm(Workspace<Exec>& workspace, i64 count, const Matrices<const T>& a,
                              Strided<RealOf<T>> norms) {
  constexpr int strip = is_gpu<Exec> ? 1 : tuning::cpu::columns_summed_together;
  const auto strips = static_cast<int>(ceil_div(a.cols, strip));
  const bool by_matrices = strips == 1 || (a.interleaved() && count >= tuning::matrices_for_a_norm_each);
  BlockLayout layout;
  const auto sums = layout.add<u64>(by_matrices ? 0 : count * strips);
  const auto result = layout.add<RealOf<T>>(1);
  void* const block = workspace.acquire(layout.bytes());
  norms.data = norms.data != nullptr ? norms.data : result.in(block);
  const Matrices<u64> largest{{sums.in(block), strips, 1, a.interleaved() ? count : 1}, a.interleaved() ? 1 : strips};
  using Loop = tuning::ItemLoop<>;
  const SumColumns<T, strip> columns{count, a, largest};
  const i64 grain = tuning::cpu::light_grain(i64{a.rows} * strip / 4);
  if (by_matrices) {
    for_each_index<Loop>(workspace, "tessel::lu::norm", count, NormOfEach<T, strip>{columns, norms}, grain);
    return norms.data;
  }
  for_each_index<Loop>(workspace, "tessel::lu::column_sums", count * strips, columns, grain);
  for_each_index<Loop>(workspace, "tessel::lu::norm", count, LargestSum<RealOf<T>>{largest.read_only(), norms},
                       tuning::cpu::grain(strips));
  return norms.data;
}

}  // namespace tessel::detail::lu
