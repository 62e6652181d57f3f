// How a thread reads its part of a batch. Where the matrices are one entry apart, as in LayoutLeft, a cache line holds
// an entry of each of several, so those are copied apart together.
#pragma once

#include <tessel/detail/lu/unblocked.hpp>

#include "lu/cpu/kernels.hpp"
#include "lu/cpu/tuning.hpp"

namespace tessel::detail::lu {

/// Column j of some matrices, as the rows of one.
template <class T>
Matrix<T> columns_of(const Matrices<T>& a, int count, int j) {
  return {&a(0, j), count, a.rows, a.stride, a.row_stride};
}

template <class T>
void copy_matrices(Matrices<const T> from, Matrices<T> to, int count) {
  if (!to.column_major()) {
    from = from.transposed();
    to = to.transposed();
  }
  if (from.col_stride == from.rows * from.row_stride && to.col_stride == to.rows * to.row_stride) {
    from.rows = to.rows *= to.cols;
    from.cols = to.cols = min(to.cols, 1);
  }
  // Runs that are far apart are asked for ahead, since no hardware prefetcher would find them.
  const Matrices<const T> far = from.stride == 1 ? from : to.read_only();
  const i64 run_bytes = i64{count} * sizeof(T);
  static const int PF = getenv("PF") ? atoi(getenv("PF")) : 32;
  const bool prefetches = PF && far.stride == 1 && far.row_stride > 2 * count;
  const int chunk = prefetches ? PF : max(to.rows, 1);
  for (int j = 0; j < to.cols; ++j) {
    for (int top = 0; top < to.rows; top += chunk) {
      for (int i = top + chunk; i < min(top + 2 * chunk, to.rows); ++i) {
        const char* const run = reinterpret_cast<const char*>(&far(i, j));
        for (i64 byte = 0; byte < run_bytes; byte += 64) {
          __builtin_prefetch(run + byte, 0, 2);
        }
        __builtin_prefetch(run + run_bytes - 1, 0, 2);
      }
      const int rows = min(chunk, to.rows - top);
      copy_block(columns_of(from, count, j).block(0, top, count, rows), columns_of(to, count, j).block(0, top, count, rows));
    }
  }
}

/// The memory of systems [first, first + count), if the batch has them all, and they are compact and fit the cache.
template <class T>
Lines lines_of(const Matrices<const T>& a, i64 first, int count, i64 systems) {
  const i64 bytes = a.stride * count * i64{sizeof(T)};
  const bool wanted = first + count <= systems && a.stride == i64{a.rows} * a.cols && bytes <= tuning::cpu::staged_bytes;
  return wanted ? Lines{reinterpret_cast<const char*>(a[first].data), static_cast<int>(bytes / 64)} : Lines{};
}

/// Scratch that follows `bytes` of it.
inline void* after(void* scratch, std::size_t bytes) { return static_cast<char*>(scratch) + ceil_div(bytes, 64) * 64; }

template <class T>
class Staging {
 public:
  /// For a thread that will take about `share` systems.
  Staging(const Matrices<const T>& a, const Matrices<T>& b, i64 share) : entries_(i64{a.rows} * (i64{a.cols} + b.cols)) {
    constexpr i64 least_run = 128;
    if (a.stride == 1 && entries_ <= tuning::cpu::most_staged_bytes / least_run) {
      const i64 run = min<i64>(tuning::cpu::staged_bytes / entries_, tuning::cpu::interleaved_run_bytes);
      systems_ = static_cast<int>(max<i64>(1, min<i64>(share, max(i64{1}, run / least_run) * least_run / sizeof(T))));
    }
  }

  /// How many systems to take at a time.
  [[nodiscard]] int systems() const { return systems_; }
  [[nodiscard]] std::size_t bytes() const { return systems_ > 1 ? (entries_ + 2 * gap) * systems_ * sizeof(T) + 64 : 0; }

  /// Calls solve(job, b) on the job's systems, or on copies of them.
  template <class Solve>
  void factor(FactorJob<T> job, const Matrices<T>& b, void* memory, const Solve& solve) const {
    const Matrices<T> given = job.a;
    T* room = static_cast<T*>(memory);
    job.a = writable(take(given.read_only(), job.count, room));
    const Matrices<T> x = writable(take(b.read_only(), job.count, room));
    solve(job, x);
    give_back(job.a, given, job.count);
    give_back(x, b, job.count);
  }

  /// Calls solve(job) in the same way.
  template <class Solve>
  void substitute(SubstituteJob<T> job, void* memory, const Solve& solve) const {
    const Matrices<T> given = job.b;
    T* room = static_cast<T*>(memory);
    job.a = take(job.a, job.count, room);
    job.b = writable(take(given.read_only(), job.count, room));
    solve(job);
    give_back(job.b, given, job.count);
  }

 private:
  static constexpr int gap = 64 / sizeof(T);  // between copies, which spreads them over the cache's sets

  Matrices<const T> take(const Matrices<const T>& a, i64 count, T*& room) const {
    if (systems_ == 1 || a.cols == 0) {
      return a;
    }
    const bool down = a.column_major();
    const Matrices<T> held{{room, a.rows, a.cols, down ? 1 : a.cols, down ? a.rows : 1}, i64{a.rows} * a.cols + gap};
    copy_matrices(a, held, static_cast<int>(count));
    room += held.stride * count;
    return held.read_only();
  }

  static void give_back(const Matrices<T>& held, const Matrices<T>& a, i64 count) {
    if (held.data != a.data) {
      copy_matrices(held.read_only(), a, static_cast<int>(count));
    }
  }

  i64 entries_;
  int systems_ = 1;
};

template <class T>
int status_with_solution(int status, const Matrix<T>& x) {
  return status == 0 && !all_finite_in(x) ? x.rows + 1 : status;
}

/// Gives a system its pivots, and its status in view of the solution.
template <class T>
void report(const FactorJob<T>& job, i64 system, Strided<int> pivots, int status, const Matrix<T>& x) {
  if (job.pivots.data != nullptr) {
    const Strided<int> to = job.pivots[system].column(0);
    for (int k = 0, steps = job.steps(); k < steps; ++k) {
      to[k] = pivots[k];
    }
  }
  job.status[system] = x.cols > 0 ? status_with_solution(status, x) : status;
}

}  // namespace tessel::detail::lu
