// Cuts the rows of a gather into slabs: 2-D grids of words of one size, which one kernel can move.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/core/any_integers.hpp>
#include <tessel/detail/core/row_array.hpp>

namespace tessel::detail::permute {

/// Word (i, j) is at data + i * row_stride + j * col_stride.
struct WordGrid {
  char* data;
  i64 row_stride;
  i64 col_stride;

  template <class Word>
  TESSEL_FUNCTION Word& at(i64 i, i64 j) const {
    return *reinterpret_cast<Word*>(data + i * row_stride + j * col_stride);
  }
};

/// The largest word that a slab moves.
struct alignas(16) Word128 {
  u64 halves[2];
};

/// Some columns of a gather: to(i, j) = from(indices[i], j) for i below `rows`.
struct Slab {
  WordGrid from;
  WordGrid to;
  i64 rows;
  i64 cols;
  int word_bytes;
  AnyIntegers indices;
  /// If not null, nothing is moved unless it points to zero.
  const int* error_flag;
  /// A permutation goes `out` to the workspace and `back`. Both legs skip the rows that it leaves in place, and the way
  /// back uses the indices for that alone. A `copy` has no indices.
  enum class Leg { only, out, back, copy } leg = Leg::only;

  /// The row of `from` that row i takes, or -1 if it takes none.
  TESSEL_FUNCTION i64 source(i64 i) const {
    if (leg == Leg::copy) {
      return i;
    }
    const i64 index = indices[i];
    if (leg != Leg::only && index == i) {
      return -1;
    }
    return leg == Leg::back ? i : index;
  }

  /// Whether the words of a row lie closer together than those of a column.
  TESSEL_FUNCTION bool by_rows() const { return cols > 1 && to.col_stride < to.row_stride; }

  /// Calls visit(word) with a value of the word's type.
  template <class Visit>
  TESSEL_FUNCTION void with_word(const Visit& visit) const {
    if (word_bytes == 16) {
      visit(Word128{});
    } else if (word_bytes == 8) {
      visit(u64{});
    } else if (word_bytes == 4) {
      visit(u32{});
    } else if (word_bytes == 2) {
      visit(u16{});
    } else {
      visit(u8{});
    }
  }
};

/// Compiled in lib/src.
void cpu_gather(const CpuTeams& teams, const char* label, const Slab& slab);

/// The slabs of a gather between two arrays whose rows have one shape. Most arrays are one slab.
class Slabs {
 public:
  /// No slab has more than `max_row_bytes` of a row.
  Slabs(const RowArray& from, const RowArray& to, i64 max_row_bytes) : from_(from), to_(to) {
    u64 alignment = sizeof(Word128) | from.element_bytes | reinterpret_cast<std::uintptr_t>(from.data) |
                    reinterpret_cast<std::uintptr_t>(to.data);
    for (int d = 0; d < from.rank; ++d) {
      alignment |= (from.extents[d] > 1 ? from.strides[d] : 0) | (to.extents[d] > 1 ? to.strides[d] : 0);
    }
    word_bytes_ = i64{1} << __builtin_ctzll(alignment);
    while (word_bytes_ > max_row_bytes) {
      word_bytes_ /= 2;
    }
    max_cols_ = max_row_bytes / word_bytes_;

    axes_[0] = {from.element_bytes / word_bytes_, word_bytes_, word_bytes_};
    for (int d = 1; d < from.rank; ++d) {
      axes_[d] = {from.extents[d], from.strides[d], to.strides[d]};
    }
    for (bool joined = true; joined;) {
      joined = join_two_axes();
    }
    std::iter_swap(axes_, std::max_element(axes_, axes_ + from.rank,
                                           [](const Axis& a, const Axis& b) { return a.extent < b.extent; }));
  }

  [[nodiscard]] i64 widest_row_bytes() const { return min(axes_[0].extent, max_cols_) * word_bytes_; }

  /// Calls visit(slab) for each.
  template <class Visit>
  void for_each(i64 rows, const AnyIntegers& indices, const int* error_flag, const Visit& visit) const {
    const Axis& along = axes_[0];
    i64 others = 1;
    for (int d = 1; d < from_.rank; ++d) {
      others *= axes_[d].extent;
    }
    for (i64 other = 0; other < others; ++other) {
      char* from = from_.data;
      char* to = to_.data;
      for (i64 d = 1, left = other; d < from_.rank; left /= axes_[d++].extent) {
        from += left % axes_[d].extent * axes_[d].from_stride;
        to += left % axes_[d].extent * axes_[d].to_stride;
      }
      for (i64 col = 0; col < along.extent; col += min(max_cols_, along.extent)) {
        visit(Slab{{from + col * along.from_stride, from_.strides[0], along.from_stride},
                   {to + col * along.to_stride, to_.strides[0], along.to_stride},
                   rows,
                   min(max_cols_, along.extent - col),
                   static_cast<int>(word_bytes_),
                   indices,
                   error_flag});
      }
    }
  }

 private:
  /// One direction within a row.
  struct Axis {
    i64 extent = 1;
    i64 from_stride = 0;
    i64 to_stride = 0;
  };

  /// Makes one axis of two, if one goes on where the other ends in both arrays.
  bool join_two_axes() {
    for (Axis& inner : axes_) {
      for (Axis& outer : axes_) {
        if (&inner != &outer && inner.extent > 1 && outer.extent > 1 &&
            outer.from_stride == inner.extent * inner.from_stride &&
            outer.to_stride == inner.extent * inner.to_stride) {
          inner.extent *= outer.extent;
          outer.extent = 1;
          return true;
        }
      }
    }
    return false;
  }

  const RowArray& from_;
  const RowArray& to_;
  i64 word_bytes_ = 1;
  i64 max_cols_ = 1;
  Axis axes_[RowArray::max_rank];  // the longest first
};

}  // namespace tessel::detail::permute
