// The solve from factors for a few systems in LayoutLeft. A cache line then holds an entry of several block rows too,
// so those are copied apart together, and each line is read once.
#pragma once

#include "block_tridiagonal/dense_by_thread.hpp"
#include "block_tridiagonal/tuning.hpp"

namespace tessel::detail::block_tridiagonal {

template <class T>
class StagedSolve {
 public:
  static bool suits(const Job<T>& job) {
    const auto runs_on = [&](const auto& blocks) { return blocks.first.stride == 1 && blocks.step == job.count; };
    return !job.factors() && job.m() >= tuning::cpu::least_staged_order && rows_together(job) > 1 &&
           runs_on(job.lower) && runs_on(job.diagonal) && runs_on(job.upper);
  }

  static std::size_t scratch_bytes(const Job<T>& job) { return 2 * room(job) * sizeof(T); }

  StagedSolve(const Job<T>& job, DenseByThread<T>& dense, void* scratch)
      : job_(job), dense_(dense), scratch_(static_cast<T*>(scratch)) {}

  void run() const {
    const int together = rows_together(job_);
    for (int first = 0; first < job_.n; first += together) {
      const int end = min(first + together, job_.n);
      const int coupled = max(first, 1);
      const Matrices<const T> lower = staged(job_.lower[coupled], end - coupled, 0);
      const Matrices<const T> diagonal = staged(job_.diagonal[first].read_only(), end - first, 1);
      for (int i = first; i < end; ++i) {
        for (i64 system = 0; system < job_.count; ++system) {
          if (i > 0) {
            subtract_product(i, i - 1, system, lower[(i - coupled) * job_.count + system]);
          }
          dense_.substitute({1, diagonal.from((i - first) * job_.count + system),
                             job_.pivots[i].from(system).read_only(), job_.b[i].from(system)});
        }
      }
    }
    for (int end = job_.n - 1; end > 0; end = (end - 1) / together * together) {
      const int first = (end - 1) / together * together;
      const Matrices<const T> upper = staged(job_.upper[first].read_only(), end - first, 0);
      for (int i = end - 1; i >= first; --i) {
        for (i64 system = 0; system < job_.count; ++system) {
          subtract_product(i, i + 1, system, upper[(i - first) * job_.count + system]);
        }
      }
    }
  }

 private:
  static int rows_together(const Job<T>& job) {
    return static_cast<int>(min<i64>(job.n, tuning::cpu::staged_run_bytes / sizeof(T) / job.count));
  }
  static i64 stride(const Job<T>& job) { return lu::spread_stride<T>(job.m() * job.m()); }
  static i64 room(const Job<T>& job) { return rows_together(job) * job.count * stride(job); }

  /// The blocks of so many block rows, with the systems fastest.
  [[nodiscard]] Matrices<const T> staged(const Matrices<const T>& first, int rows, int place) const {
    const Matrices<T> held =
        lu::compact_at(scratch_ + place * room(job_), job_.diagonal.first.read_only(), stride(job_));
    lu::copy_matrices(first, held, static_cast<int>(rows * job_.count));
    return held.read_only();
  }

  void subtract_product(int i, int other, i64 system, const Matrix<const T>& block) const {
    dense_.subtract_product(job_.b[i][system], block, job_.b[other][system].read_only());
  }

  const Job<T>& job_;
  DenseByThread<T>& dense_;
  T* scratch_;
};

}  // namespace tessel::detail::block_tridiagonal
