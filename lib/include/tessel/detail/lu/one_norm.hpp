// The 1-norm of dense matrices: each column's moduli are summed from the top in double precision, by one thread, and
// the largest sum is rounded to the matrix's precision. NaN is largest.
#pragma once

#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/lu/job.hpp>
#include <tessel/detail/lu/tuning.hpp>
#include <tessel/detail/team/for_each.hpp>
#include <tessel/detail/team/single_thread.hpp>

namespace tessel::detail::lu {

/// An item is `Strip` columns of one matrix. It leaves the bits of their largest sum.
template <class T, int Strip>
struct SumColumns {
  i64 count;
  Matrices<const T> a;
  Matrices<u64> largest;  // a column for each matrix, with a row for each strip

  TESSEL_FUNCTION void operator()(i64 item) const {
    const i64 system = a.interleaved() ? item % count : item / largest.rows;
    const auto strip = static_cast<int>(a.interleaved() ? item / count : item % largest.rows);
    const Matrix<const T> part = a[system].block(0, strip * Strip, a.rows, min(Strip, a.cols - strip * Strip));
    double sums[Strip] = {};
    for (int i = 0; i < part.rows; ++i) {
      for (int j = 0; j < (Strip == 1 ? 1 : part.cols); ++j) {
        sums[j] = rounded_sum(sums[j], modulus(part(i, j)));
      }
    }
    u64 bits = 0;
    for (int j = 0; j < Strip; ++j) {
      bits = max(bits, pivot_magnitude(sums[j]));
    }
    largest[system](strip, 0) = bits;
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
  BlockLayout layout;
  const auto sums = layout.add<u64>(count * strips);
  const auto result = layout.add<RealOf<T>>(1);
  void* const block = workspace.acquire(layout.bytes());
  norms.data = norms.data != nullptr ? norms.data : result.in(block);
  const Matrices<u64> largest{{sums.in(block), strips, 1, a.interleaved() ? count : 1}, a.interleaved() ? 1 : strips};
  using Loop = tuning::ItemLoop<>;
  for_each_index<Loop>(workspace, "tessel::lu::column_sums", count * strips, SumColumns<T, strip>{count, a, largest},
                       tuning::cpu::grain(i64{a.rows} * strip));
  for_each_index<Loop>(workspace, "tessel::lu::norm", count, LargestSum<RealOf<T>>{largest.read_only(), norms},
                       tuning::cpu::grain(strips));
  return norms.data;
}

}  // namespace tessel::detail::lu
