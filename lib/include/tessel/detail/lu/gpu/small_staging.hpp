// Moves a team's small matrices to scratch and back.
#pragma once

#include <tessel/detail/backend/async_copy.hpp>
#include <tessel/detail/core/strided.hpp>
#include <tessel/detail/lu/tuning.hpp>

namespace tessel::detail::lu {

/// How a team holds matrices of at most `Order` rows and columns.
template <class T, int Order>
struct SmallShape {
  static constexpr int threads = Order * Order * sizeof(T) > 8192 ? 64 : 128;
  static constexpr bool single_thread = Order == tuning::tiny_order;
  static constexpr int groups = threads / Order;
  /// The smallest matrices are taken in several rounds, so that a thread has 128 bytes under way.
  static constexpr int rounds = max<int>(single_thread ? Order : 1, 128 / (Order * sizeof(T)));
  static constexpr int matrices = groups * rounds;
  static constexpr int row_stride = Order + 1;  // odd, so that a column spreads over the banks
  static constexpr int matrix_stride = Order * row_stride + 1;
};

/// The row or column that a thread moves in each round, chosen so that lanes are on neighbouring addresses.
template <class T, int Order>
class SmallLines : SmallShape<T, Order> {
  using Shape = SmallShape<T, Order>;
  using Shape::groups;
  using Shape::matrix_stride;
  using Shape::rounds;
  using Shape::row_stride;
  using Shape::single_thread;

 public:
  TESSEL_FUNCTION SmallLines(const Matrices<T>& a, int present, u32 rank)
      : is_row_(a.column_major()),
        slot_(a.interleaved() ? rank % groups : rank / Order),
        line_(a.interleaved() ? rank / groups : rank % Order),
        present_(line_ < (is_row_ ? a.rows : a.cols) ? present : 0),
        size_(is_row_ ? a.cols : a.rows),
        data_(a.data),
        start_(slot_ * a.stride + line_ * (is_row_ ? a.row_stride : a.col_stride)),
        step_(is_row_ ? a.col_stride : a.row_stride),
        round_step_(groups * a.stride) {}

  TESSEL_FUNCTION void load(T* scratch) const {
    constexpr int burst = min(Order, 32);
    T* const staged = scratch + slot_ * matrix_stride + line_ * (is_row_ ? row_stride : 1);
    TESSEL_UNROLL_BY(1)
    for (int done = 0; done < size_; done += burst) {
      AsyncCopies<T, rounds * burst> copies;
      const auto place = [&](int round, int i) {
        return staged + round * groups * matrix_stride + (done + i) * (is_row_ ? 1 : row_stride);
      };
      const T* from = nullptr;
      for_burst<burst>(done, [&](int round, int i, bool there) {
        from = i == 0 ? data_ + start_ + round * round_step_ + done * step_ : from + step_;
        copies.start(round * burst + i, place(round, i), from, there);
      });
      for_burst<burst>(done,
                       [&](int round, int i, bool /*there*/) { copies.finish(round * burst + i, place(round, i)); });
    }
    end_copy_batch();
    await_copy_batches<0>();
  }

  /// `origins` says where the row of each position is staged.
  TESSEL_FUNCTION void store(const T* scratch, const u8* origins) const {
    TESSEL_UNROLL_BY(1)
    for (int slot = slot_, round = 0; slot < present_; slot += groups, ++round) {
      const T* const staged = scratch + slot * matrix_stride;
      const auto origin = [&](int i) -> int { return single_thread ? i : origins[slot * Order + i]; };
      T* to = data_ + start_ + round * round_step_;
      const T* const row = staged + (is_row_ ? origin(line_) * row_stride : line_);
      if (is_row_) {
        for_line([&](int j) {
          *to = row[j];
          to += step_;
        });
      } else {
        for_line([&](int i) {
          *to = row[origin(i) * row_stride];
          to += step_;
        });
      }
    }
  }

 private:
  template <int Burst, class Visit>
  TESSEL_FUNCTION void for_burst(int done, const Visit& visit) const {
    TESSEL_UNROLL
    for (int round = 0; round < rounds; ++round) {
      TESSEL_UNROLL
      for (int i = 0; i < Burst; ++i) {
        visit(round, i, slot_ + round * groups < present_ && done + i < size_);
      }
    }
  }

  template <class Visit>
  TESSEL_FUNCTION void for_line(const Visit& visit) const {
    if constexpr (Order <= 8) {
      TESSEL_UNROLL
      for (int i = 0; i < Order; ++i) {
        if (i < size_) {
          visit(i);
        }
      }
    } else {
      TESSEL_UNROLL_BY(8)
      for (int i = 0; i < size_; ++i) {
        visit(i);
      }
    }
  }

  bool is_row_;
  int slot_;
  int line_;
  int present_;
  int size_;
  T* data_;
  i64 start_;
  i64 step_;
  i64 round_step_;
};

}  // namespace tessel::detail::lu
