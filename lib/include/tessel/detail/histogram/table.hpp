// An output of any rank and layout, whose elements are numbered with the last index fastest.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::histogram {

struct Table {
  static constexpr int max_rank = 4;
  void* data = nullptr;
  int element_bytes = 8;
  int rank = 0;
  i64 size = 1;
  /// The last dimension comes first.
  i64 extents[max_rank] = {};
  i64 strides[max_rank] = {};
  bool is_signed = false;

  /// Adds a dimension before those that it has. One that goes on where they end is joined to them.
  void prepend(i64 extent, i64 stride) {
    size *= extent;
    if (rank > 0 && stride == extents[rank - 1] * strides[rank - 1]) {
      extents[rank - 1] *= extent;
    } else {
      extents[rank] = extent;
      strides[rank++] = stride;
    }
  }

  template <class T>
  TESSEL_FUNCTION T& at(i64 number) const {
    return static_cast<T*>(data)[place(number)];
  }

  TESSEL_FUNCTION void* address(i64 number) const { return static_cast<char*>(data) + place(number) * element_bytes; }

  [[nodiscard]] bool is_contiguous() const { return rank == 0 || (rank == 1 && strides[0] == 1); }

  /// How far an integer element with these bits is above the least value of its type.
  template <class Word>
  TESSEL_FUNCTION Word above_least(Word bits) const {
    return is_signed ? bits ^ Word { 1 } << (8 * sizeof(Word) - 1) : bits;
  }

  /// How much an integer element can grow.
  TESSEL_FUNCTION u64 headroom(i64 number) const {
    return element_bytes == 8 ? ~above_least(at<u64>(number)) : u64{~above_least(at<u32>(number))};
  }

 private:
  TESSEL_FUNCTION i64 place(i64 number) const { return rank <= 1 ? number * strides[0] : offset(*this, number); }

  /// Its divisions are long, and few tables need them.
  TESSEL_OUTLINED static i64 offset(const Table table, i64 number) {
    i64 sum = 0;
    for (int d = 0; d + 1 < table.rank; ++d) {
      sum += number % table.extents[d] * table.strides[d];
      number /= table.extents[d];
    }
    return sum + number * table.strides[table.rank - 1];
  }
};

}  // namespace tessel::detail::histogram
