// Batched LU in an interleaved layout, as in the compact routines of batched BLAS: one thread factors several small
// real matrices at once, each in one SIMD lane. It copies them to that layout in scratch, runs the steps of
// lu/unblocked.hpp on all lanes, and copies them back. Unlike in those routines, the caller's layout is free, and each
// lane pivots.
#pragma once

#include <tessel/detail/lu/job.hpp>

#include "backend/vector_loop.hpp"
#include "lu/cpu/tuning.hpp"

namespace tessel::detail::lu {

template <class T>
class InterleavedLu {
 public:
  static constexpr int order = tuning::cpu::interleaved_order;
  static constexpr int lanes = 64 / sizeof(T);

  /// Factors the first `lanes` matrices. If as many more follow, they are brought into the cache meanwhile.
  void factor(const Matrices<T>& a, bool pivoting, bool more_follow) {
    rows_ = a.rows;
    cols_ = a.cols;
    each_entry(a, [](T& given, T& held) { held = given; });
    for (int& status : status_) {
      status = 0;
    }
    for (int k = 0; k < min(rows_, cols_); ++k) {
      choose_pivots(k, pivoting ? rows_ : k + 1);
      if (k + 1 < rows_) {
        swap_rows(k);
      }
      eliminate_column(k);
      if (more_follow) {
        prefetch_line(a.from(lanes), k);
      }
    }
    each_entry(a, [](T& given, T& held) { given = held; });
  }

  [[nodiscard]] int status(int lane) const { return status_[lane]; }
  [[nodiscard]] Strided<int> pivots(int lane) { return {&pivots_[0][lane], lanes}; }

 private:
  struct alignas(64) Entries {
    T lane[lanes];
  };

  Entries* row(int i) { return entries_ + i * cols_; }

  /// Calls visit(entry of a, its place here), along whichever lines of `a` are contiguous.
  template <class Visit>
  void each_entry(const Matrices<T> a, const Visit& visit) {
    const bool by_columns = a.column_major();
    const Matrices<T> lines = by_columns ? Matrices<T>{a.transposed(), a.stride} : a;
    const Matrix<Entries> held{entries_, lines.rows, lines.cols, by_columns ? 1 : cols_, by_columns ? cols_ : 1};
    for (int i = 0; i < lines.rows; ++i) {
      for (int j = 0; j < lines.cols; ++j) {
        for (int lane = 0; lane < lanes; ++lane) {
          visit((&lines(i, j))[lane * lines.stride], held(i, j).lane[lane]);
        }
      }
    }
  }

  /// Row or column k of each matrix, whichever is contiguous. Unless it is inlined, GCC drops it as having no effect.
  [[gnu::always_inline]] static void prefetch_line(const Matrices<T>& a, int k) {
    const Matrices<T> lines = a.column_major() ? Matrices<T>{a.transposed(), a.stride} : a;
    for (int lane = 0; lane < lanes && lines.col_stride == 1; ++lane) {
      for (int j = 0; j < lines.cols; j += lanes) {
        __builtin_prefetch(&lines[lane](k, j), 1);
      }
    }
  }

  void choose_pivots(int k, int end) {
    using Magnitude = std::make_signed_t<BitsOf<T>>;  // AVX2 compares only signed integers
    Magnitude best[lanes];
    Magnitude place[lanes];
    for (int lane = 0; lane < lanes; ++lane) {
      best[lane] = -1;
      place[lane] = k;
    }
    for (int i = k; i < end; ++i) {
      const Entries& entries = row(i)[k];
      TESSEL_VECTOR_LOOP
      for (int lane = 0; lane < lanes; ++lane) {
        const auto magnitude = static_cast<Magnitude>(pivot_magnitude(entries.lane[lane]));
        place[lane] = magnitude > best[lane] ? i : place[lane];
        best[lane] = magnitude > best[lane] ? magnitude : best[lane];
      }
    }
    for (int lane = 0; lane < lanes; ++lane) {
      pivots_[k][lane] = static_cast<int>(place[lane]);
    }
  }

  void swap_rows(int k) {
    Entries* const top = row(k);
    Entries* others[lanes];
    for (int lane = 0; lane < lanes; ++lane) {
      others[lane] = row(pivots_[k][lane]);
    }
    for (int j = 0; j < cols_; ++j) {
      // The top row is read and written whole, since a vector load waits long for narrower stores.
      Entries moved = top[j];
      for (int lane = 0; lane < lanes; ++lane) {
        detail::swap_values(moved.lane[lane], others[lane][j].lane[lane]);
      }
      top[j] = moved;
    }
  }

  void eliminate_column(int k) {
    const Entries* const __restrict u = row(k);
    Entries divisors;
    for (int lane = 0; lane < lanes; ++lane) {
      status_[lane] = status_after(status_[lane], k, u[k].lane[lane]);
      divisors.lane[lane] = is_zero(u[k].lane[lane]) ? 1 : u[k].lane[lane];
    }
    const int cols = cols_;
    for (int i = k + 1; i < rows_; ++i) {
      Entries* const __restrict target = row(i);
      Entries l;
      TESSEL_VECTOR_LOOP
      for (int lane = 0; lane < lanes; ++lane) {
        target[k].lane[lane] = l.lane[lane] = quotient(target[k].lane[lane], divisors.lane[lane]);
      }
      for (int j = k + 1; j < cols; ++j) {
        TESSEL_VECTOR_LOOP
        for (int lane = 0; lane < lanes; ++lane) {
          target[j].lane[lane] = minus_product(target[j].lane[lane], l.lane[lane], u[j].lane[lane]);
        }
      }
    }
  }

  Entries entries_[order * order];  // by rows
  int pivots_[order][lanes];
  int status_[lanes];
  int rows_;
  int cols_;
};

}  // namespace tessel::detail::lu
