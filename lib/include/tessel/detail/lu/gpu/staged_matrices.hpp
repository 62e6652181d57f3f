// Moves a few matrices of any shape and layout to a team's scratch, with neighbouring threads on neighbouring
// addresses.
#pragma once

#include <tessel/detail/backend/async_copy.hpp>
#include <tessel/detail/core/strided.hpp>

namespace tessel::detail::lu {

/// It numbers their entries in the order of memory. There must be fewer than 2^20, with no extent above 2^10.
template <class T>
class StagedMatrices {
 public:
  /// Of the matrices, their rows and their columns.
  struct Triple {
    int systems;
    int rows;
    int cols;
  };

  /// `most` is what a team holds.
  StagedMatrices(const Matrices<T>& a, const Triple& most, const Triple& staged_strides) {
    const Axis systems = Axis::of(most.systems, a.stride, staged_strides.systems);
    const Axis rows = Axis::of(most.rows, a.row_stride, staged_strides.rows);
    const Axis cols = Axis::of(most.cols, a.col_stride, staged_strides.cols);
    const int first_line = a.interleaved() ? 1 : 0;
    system_axis_ = a.interleaved() ? 0 : 2;
    col_axis_ = first_line + (a.column_major() ? 1 : 0);
    axes_[system_axis_] = systems;
    axes_[col_axis_] = cols;
    axes_[3 - system_axis_ - col_axis_] = rows;
  }

  /// Starts the copies of so many systems and columns, which the thread must then await.
  template <int Threads>
  TESSEL_FUNCTION void start_copies(int rank, T* first, int systems, int cols, std::remove_const_t<T>* staged) const {
    using Element = std::remove_const_t<T>;
    constexpr int burst = TESSEL_PTX_PASS ? 1 : 4;  // a copy that holds a register should not wait alone
    const Limits limits = limits_for(systems, cols);
    TESSEL_UNROLL_BY(1)
    for (int number = rank; number < size(); number += burst * Threads) {
      AsyncCopies<Element, burst> copies{};
      Entry entries[burst];
      TESSEL_UNROLL
      for (int k = 0; k < burst; ++k) {
        entries[k] = entry(number + k * Threads, limits);
        if (entries[k].is_there) {
          copies.start(k, staged + entries[k].staged, first + entries[k].offset, true);
        }
      }
      TESSEL_UNROLL
      for (int k = 0; k < burst; ++k) {
        if (entries[k].is_there) {
          copies.finish(k, staged + entries[k].staged);
        }
      }
    }
  }

  /// Copies them back.
  template <int Threads>
  TESSEL_FUNCTION void store(int rank, T* first, int systems, int cols, const T* staged) const {
    const Limits limits = limits_for(systems, cols);
    TESSEL_UNROLL_BY(2)
    for (int number = rank; number < size(); number += Threads) {
      if (const Entry one = entry(number, limits); one.is_there) {
        first[one.offset] = staged[one.staged];
      }
    }
  }

 private:
  struct Axis {
    u32 extent;
    /// 2^31 over the extent, rounded up.
    u32 reciprocal;
    i64 stride;
    int staged_stride;

    static Axis of(int extent, i64 stride, int staged_stride) {
      return {static_cast<u32>(extent), static_cast<u32>(ceil_div(i64{1} << 31, extent)), stride, staged_stride};
    }
  };

  struct Limits {
    u32 ends[3];
  };

  struct Entry {
    i64 offset = 0;
    int staged = 0;
    bool is_there = true;
  };

  TESSEL_FUNCTION int size() const { return static_cast<int>(axes_[0].extent * axes_[1].extent * axes_[2].extent); }

  TESSEL_FUNCTION Limits limits_for(u32 systems, u32 cols) const {
    Limits limits{};
    TESSEL_UNROLL
    for (int d = 0; d < 3; ++d) {
      limits.ends[d] = d == system_axis_ ? systems : d == col_axis_ ? cols : axes_[d].extent;
    }
    return limits;
  }

  TESSEL_FUNCTION Entry entry(u32 number, const Limits& limits) const {
    Entry found;
    TESSEL_UNROLL
    for (int d = 0; d < 3; ++d) {
      const u32 rest = d < 2 ? static_cast<u32>(u64{2 * number} * axes_[d].reciprocal >> 32) : 0;
      const u32 index = number - rest * axes_[d].extent;
      found.offset += i64{index} * axes_[d].stride;
      found.staged += static_cast<int>(index) * axes_[d].staged_stride;
      found.is_there = all_hold(found.is_there, index < limits.ends[d]);
      number = rest;
    }
    return found;
  }

  Axis axes_[3] = {};  // the nearest first
  int system_axis_;
  int col_axis_;
};

}  // namespace tessel::detail::lu
