// Batches of which each thread takes whole systems, in one launch.
#pragma once

#include "lu/cpu/interleaved_batch.hpp"
#include "lu/cpu/substitution.hpp"
#include "lu/share_items.hpp"

namespace tessel::detail::lu {

template <class T>
int status_with_solution(int status, const Matrix<T>& x) {
  return status == 0 && !all_finite_in(x) ? x.rows + 1 : status;
}

/// Column j of some matrices, as the rows of one.
template <class T>
Matrix<T> columns_of(const Matrices<T>& a, i64 first, int count, int j) {
  return {&a[first](0, j), count, a.rows, a.stride, a.row_stride};
}

/// Solves for some systems whose factors are one entry apart, with one in each lane.
template <class T>
void substitute_interleaved(const SubstituteJob<T>& job, i64 first, int count, T* scratch) {
  const int n = job.a.rows;
  const Matrix<T> x = column_major_matrix(scratch, count, n, spread_stride<T>(count));
  const auto swap_rows = [&] {
    for (int step = 0; step < n; ++step) {
      const int k = job.transposed ? n - 1 - step : step;
      for (int system = 0; system < count; ++system) {
        detail::swap_values(x(system, k), x(system, job.pivots[first + system](k, 0)));
      }
    }
  };
  for (int side = 0; side < job.b.cols; ++side) {
    const Matrix<T> b = columns_of(job.b, first, count, side);
    copy_block(b.read_only(), x);
    if (!job.transposed) {
      swap_rows();
    }
    kernels<T>().solve_interleaved(job.a[first], x, !job.transposed);
    kernels<T>().solve_interleaved(job.a[first].rotated(), x.rotated().upside_down(), job.transposed);
    if (job.transposed) {
      swap_rows();
    }
    copy_block(x.read_only(), b);
  }
}

template <class T>
void substitute_batch(const CpuTeams& teams, const SubstituteJob<T>& job) {
  const int n = job.a.rows;
  const int lanes = kernels<T>().lanes;
  const bool interleaved = job.a.stride == 1 && job.count >= lanes;
  const int group = interleaved ? tuning::cpu::interleaved_run_bytes / sizeof(T) : 1;
  const std::size_t scratch_bytes =
      max(Substitution<T>::scratch_bytes(n, job.b.cols), interleaved ? sizeof(T) * spread_stride<T>(group) * n : 0);
  share_items(teams, substitute_label, ceil_div(job.count, group), i64{n} * n * job.b.cols * group, scratch_bytes,
              [&](i64 item, void* scratch) {
                const i64 first = item * group;
                const auto count = job.failed() ? 0 : static_cast<int>(min<i64>(group, job.count - first));
                const int in_lanes = count & -lanes;
                if (in_lanes > 0) {
                  substitute_interleaved(job, first, in_lanes, static_cast<T*>(scratch));
                }
                for (i64 system = first + in_lanes; system < first + count; ++system) {
                  Substitution<T>(job, system).solve(job.b[system], scratch);
                }
              });
}

/// Factors matrices of at most `small_order`, and solves for b if that has columns.
template <class T>
class SmallBatch {
  using Interleaved = InterleavedLu<RealOf<T>>;
  static constexpr int order = tuning::cpu::small_order;

 public:
  SmallBatch(const FactorJob<T>& job, const Matrices<T>& b) : job_(job), b_(b) {}

  /// The smallest real systems go in groups that fill a vector, and the rest one by one.
  void solve(const CpuTeams& teams) const {
    constexpr int lanes = Interleaved::lanes;
    const i64 groups = is_real<T> && max(job_.a.rows, job_.a.cols) <= Interleaved::order ? job_.count / lanes : 0;
    const i64 work = i64{job_.a.rows} * job_.a.cols * (job_.steps() + b_.cols);
    share_items(teams, "tessel::lu::small", job_.count - groups * (lanes - 1), work, sizeof(Scratch),
                [&](i64 item, void* memory) {
                  Scratch& scratch = *static_cast<Scratch*>(memory);
                  if (item >= groups) {
                    solve_one(item + groups * (lanes - 1), scratch);
                  } else if constexpr (is_real<T>) {
                    scratch.interleaved.factor(job_.a.from(item * lanes), job_.pivoting, item + 1 < groups);
                    for (int lane = 0; lane < lanes; ++lane) {
                      finish(item * lanes + lane, scratch.interleaved.pivots(lane), scratch.interleaved.status(lane),
                             scratch);
                    }
                  }
                });
  }

 private:
  struct Scratch {
    BandScratch<T> band;
    union {
      Interleaved interleaved;
      T panel[Panel<T>::elements(order, order)];
    };
  };

  void solve_one(i64 system, Scratch& scratch) const {
    int pivots[order];
    const Panel<T> panel(job_.a[system].read_only(), scratch.panel);
    const int status = panel.factor({pivots}, job_.pivoting, scratch.band);
    copy_block(panel.factors(), job_.a[system]);
    finish(system, {pivots}, status, scratch);
  }

  /// Solves with a system's factors, and gives it its pivots and status.
  void finish(i64 system, Strided<int> pivots, int status, Scratch& scratch) const {
    for (int k = 0; k < job_.steps() && job_.pivots.data != nullptr; ++k) {
      job_.pivots[system](k, 0) = pivots[k];
    }
    if (b_.cols > 0) {
      Substitution<T>(job_.a[system].read_only(), pivots.read_only(), false).solve(b_[system], &scratch.band);
      status = status_with_solution(status, b_[system]);
    }
    job_.status[system] = status;
  }

  FactorJob<T> job_;
  Matrices<T> b_;
};

}  // namespace tessel::detail::lu
