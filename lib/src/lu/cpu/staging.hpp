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

/// Room for matrices with the shape and direction of `a`, each in one piece.
template <class T>
Matrices<T> compact_at(T* memory, const Matrix<const T>& a, i64 stride) {
  const bool down = a.column_major();
  return {{memory, a.rows, a.cols, down ? 1 : a.cols, down ? a.rows : 1}, stride};
}

/// Asks for short contiguous columns that are far apart, which no hardware prefetcher would find.
template <class T>
[[gnu::always_inline]] inline void prefetch_runs(Matrix<const T> runs) {
  if (runs.col_stride <= 2 * runs.rows) {
    runs = {runs.data, static_cast<int>(runs.col_stride * (runs.cols - 1)) + runs.rows, 1};
  }
  for (int j = 0; j < runs.cols; ++j) {
    const T* const run = runs.data + j * runs.col_stride;
    for (int i = 0; i < runs.rows; i += 64 / sizeof(T)) {
      __builtin_prefetch(run + i, 0, 2);
    }
    __builtin_prefetch(run + runs.rows - 1, 0, 2);
  }
}

/// Of matrices that are one entry apart on one side or both. If their runs are scattered, it goes by pieces, and asks
/// for each while it copies the one before.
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
  const Matrices<const T> far =
      from.stride == 1 && (to.stride != 1 || from.row_stride > to.row_stride) ? from : to.read_only();
  const bool prefetches =
      far.stride == 1 && (far.row_stride > 2 * count || far.col_stride > 2 * far.rows * far.row_stride);
  const int chunk =
      prefetches ? max(tuning::cpu::prefetched_runs, 4096 / static_cast<int>(count * sizeof(T))) : max(to.rows, 1);
  const auto piece_at = [&](const auto& all, int top, int j) {
    return columns_of(all, count, j).block(0, top, count, to.rows - top < 2 * chunk ? to.rows - top : chunk);
  };
  for (int j = 0; j < to.cols; ++j) {
    for (int top = 0; top < to.rows;) {
      const Matrix<const T> piece = piece_at(from, top, j);
      const int end = top + piece.cols;
      if (prefetches && (end < to.rows || j + 1 < to.cols)) {
        prefetch_runs(end < to.rows ? piece_at(far, end, j) : piece_at(far, 0, j + 1));
      }
      copy_block(piece, piece_at(to, top, j));
      top = end;
    }
  }
}

/// Calls copy(first, count) for all of so many columns, from that `fraction` of the way through them and round. Threads
/// that write to the same cache lines then do so at different times.
template <class Copy>
void in_turn(double fraction, int cols, const Copy& copy) {
  const auto left = static_cast<int>(fraction * cols);
  for (const auto& [first, count] : {std::pair(left, cols - left), std::pair(0, left)}) {
    if (count > 0) {
      copy(first, count);
    }
  }
}

/// The fraction for the thread that has system `first` of `count`, whose matrices are `a`.
template <class T>
double turn_of(const Matrices<T>& a, i64 first, i64 count) {
  return a.stride == 1 ? static_cast<double>(first) / static_cast<double>(count) : 0;
}

template <class T>
void copy_matrices_in_turn(double fraction, const Matrices<const T>& from, const Matrices<T>& to, int count) {
  in_turn(fraction, to.cols, [&](int first, int cols) {
    copy_matrices(from.block(0, first, to.rows, cols), to.block(0, first, to.rows, cols), count);
  });
}

/// The memory of systems [first, first + count), if the batch has them all, and they are compact and fit the cache.
template <class T>
Lines lines_of(const Matrices<const T>& a, i64 first, int count, i64 systems) {
  const i64 bytes = a.stride * count * i64{sizeof(T)};
  const bool wanted =
      first + count <= systems && a.stride == i64{a.rows} * a.cols && bytes <= tuning::cpu::staged_bytes;
  return wanted ? Lines{reinterpret_cast<const char*>(a[first].data), static_cast<int>(bytes / 64)} : Lines{};
}

/// Scratch that follows `bytes` of it.
inline void* after(void* scratch, std::size_t bytes) { return static_cast<char*>(scratch) + ceil_div(bytes, 64) * 64; }

/// How many systems to copy apart at a time, if each takes `bytes` of scratch. Their entries fill pairs of cache lines,
/// unless that would take too much.
template <class T>
i64 staged_systems(i64 bytes) {
  constexpr i64 least = 128 / sizeof(T);
  const i64 cached = min<i64>(tuning::cpu::staged_bytes / bytes, tuning::cpu::interleaved_run_bytes / sizeof(T));
  return max<i64>(1, min(max(least, cached / least * least), tuning::cpu::most_staged_bytes / bytes));
}

template <class T>
class Staging {
 public:
  /// For a thread that will take about `share` systems. One at a time is copied only if `even_one`.
  Staging(const Matrices<const T>& a, const Matrices<T>& b, i64 share, bool even_one = false)
      : entries_(i64{a.rows} * (i64{a.cols} + b.cols)) {
    if (a.stride == 1) {
      systems_ = static_cast<int>(max<i64>(1, min(share, staged_systems<T>(entries_ * sizeof(T)))));
      copies_ = systems_ > 1 || even_one;
    }
  }

  /// How many systems to take at a time.
  [[nodiscard]] int systems() const { return systems_; }
  [[nodiscard]] std::size_t bytes() const { return copies_ ? (entries_ + 2 * gap) * systems_ * sizeof(T) + 64 : 0; }

  /// Calls solve(job, b) on up to `count` of the batch's systems from `first` on, or on copies of them.
  template <class Solve>
  void factor(const FactorJob<T>& batch, const Matrices<T>& all_b, i64 first, i64 count, void* memory,
              const Solve& solve) const {
    FactorJob<T> job = batch.part(first, min(count, batch.count - first));
    const Matrices<T> b = all_b.from(first);
    const double fraction = turn_of(batch.a, first, batch.count);
    const Matrices<T> given = job.a;
    T* room = static_cast<T*>(memory);
    job.a = writable(take(given.read_only(), job.count, room));
    const Matrices<T> x = writable(take(b.read_only(), job.count, room));
    solve(job, x);
    give_back(fraction, job.a, given, job.count);
    give_back(fraction, x, b, job.count);
  }

 private:
  static constexpr int gap = 64 / sizeof(T);  // between copies, which spreads them over the cache's sets

  Matrices<const T> take(const Matrices<const T>& a, i64 count, T*& room) const {
    if (!copies_ || a.cols == 0) {
      return a;
    }
    const Matrices<T> held = compact_at(room, a, i64{a.rows} * a.cols + gap);
    copy_matrices(a, held, static_cast<int>(count));
    room += held.stride * count;
    return held.read_only();
  }

  static void give_back(double fraction, const Matrices<T>& held, const Matrices<T>& a, i64 count) {
    if (held.data != a.data) {
      copy_matrices_in_turn(fraction, held.read_only(), a, static_cast<int>(count));
    }
  }

  i64 entries_;
  int systems_ = 1;
  bool copies_ = false;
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
