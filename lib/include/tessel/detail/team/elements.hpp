// The elements of an array of any rank, in the order of its memory. Each also has a number: its place if the last index
// were fastest, or in a second array of the same extents.
#pragma once

#include <algorithm>
#include <tessel/detail/backend/divider.hpp>
#include <tessel/detail/core/row_array.hpp>

namespace tessel::detail {

class Elements {
 public:
  /// Strides in elements, of the array that gives the numbers.
  struct Numbering {
    i64 strides[RowArray::max_rank] = {};

    static Numbering of(const RowArray& array) {
      Numbering numbering;
      for (int d = 0; d < array.rank; ++d) {
        numbering.strides[d] = array.strides[d] / array.element_bytes;
      }
      return numbering;
    }

    static Numbering last_index_fastest(const RowArray& array) {
      Numbering numbering;
      for (i64 d = array.rank - 1, stride = 1; d >= 0; stride *= array.extents[d--]) {
        numbering.strides[d] = stride;
      }
      return numbering;
    }
  };

  Elements(const RowArray& array, const Numbering& numbering) {
    Axis found[max_rank] = {};
    int rank = 0;
    for (int d = array.rank - 1; d >= 0; --d) {
      if (array.extents[d] > 1) {
        found[rank++] = {array.extents[d], array.strides[d] / array.element_bytes, numbering.strides[d], {}};
      }
      count_ *= array.extents[d];
    }
    for (int d = 0; d < rank; ++d) {
      std::iter_swap(found + d, std::min_element(found + d, found + rank,
                                                 [](const Axis& a, const Axis& b) { return a.stride < b.stride; }));
      append(found[d]);
    }
    for (int d = 0; d + 1 < rank_; ++d) {
      axes_[d].by_extent = Divider(axes_[d].extent);
    }
  }

  explicit Elements(const RowArray& array) : Elements(array, Numbering::last_index_fastest(array)) {}

  TESSEL_FUNCTION i64 count() const { return count_; }

  /// Whether element i has the offset and the number i.
  [[nodiscard]] bool are_contiguous() const {
    return rank_ == 0 || (rank_ == 1 && axes_[0].stride == 1 && axes_[0].numbering == 1);
  }

  struct Element {
    i64 offset;
    i64 number;
  };

  /// The i-th in memory.
  TESSEL_FUNCTION Element operator[](i64 i) const {
    Element element{0, 0};
    TESSEL_UNROLL
    for (int d = 0; d < max_rank; ++d) {
      if (d + 1 >= rank_) {
        return {element.offset + i * axes_[d].stride, element.number + i * axes_[d].numbering};
      }
      const i64 outer = axes_[d].by_extent.quotient(i);
      const i64 index = i - outer * axes_[d].extent;
      element = {element.offset + index * axes_[d].stride, element.number + index * axes_[d].numbering};
      i = outer;
    }
    return element;
  }

  /// From one element of a line to the next.
  [[nodiscard]] Element step() const { return {axes_[0].stride, axes_[0].numbering}; }

  /// Elements i, i + apart, i + 2 apart and so on differ only in their outermost index, by `step`. There are `length`
  /// of them, or one fewer.
  struct Walk {
    i64 apart;
    int length;
    Element step;
  };

  /// One of at most so many elements.
  [[nodiscard]] Walk walk(i64 most) const {
    constexpr i64 aligned = 64;  // so that all steps of a warp start as its first does
    const Axis& outer = axes_[max(rank_, 1) - 1];
    const i64 stride = rank_ > 1 ? ceil_div(outer.extent, most) : ceil_div(count_, most * aligned) * aligned;
    const i64 apart = rank_ > 1 ? count_ / outer.extent * stride : stride;
    return {apart, static_cast<int>(ceil_div(count_, apart)), {stride * outer.stride, stride * outer.numbering}};
  }

  /// Calls visit(first, count) for each line, or part of one, among the elements from `begin` up to `end`. A CPU then
  /// divides only at the start of a line.
  template <class Visit>
  void for_each_line(i64 begin, i64 end, const Visit& visit) const {
    for (i64 count = 0; begin < end; begin += count) {
      count = rank_ > 1 ? min(end - begin, axes_[0].extent - begin % axes_[0].extent) : end - begin;
      visit((*this)[begin], count);
    }
  }

 private:
  static constexpr int max_rank = RowArray::max_rank;

  struct Axis {
    i64 extent;
    i64 stride;
    i64 numbering;
    Divider by_extent;
  };

  /// An axis that continues the one before joins it, which saves a division for each element.
  void append(const Axis& axis) {
    if (rank_ > 0) {
      Axis& inner = axes_[rank_ - 1];
      if (axis.stride == inner.stride * inner.extent && axis.numbering == inner.numbering * inner.extent) {
        inner.extent *= axis.extent;
        return;
      }
    }
    axes_[rank_++] = axis;
  }

  Axis axes_[max_rank] = {};
  int rank_ = 0;
  i64 count_ = 1;
};

/// Stands for Elements that are contiguous, in a kernel that is compiled for them.
struct ContiguousElements {
  TESSEL_FUNCTION Elements::Element operator[](i64 i) const { return {i, i}; }
  [[nodiscard]] static constexpr Elements::Element step() { return {1, 1}; }

  template <class Visit>
  void for_each_line(i64 begin, i64 end, const Visit& visit) const {
    visit(Elements::Element{begin, begin}, end - begin);
  }
};

/// Calls visit(element) for those from `begin` up to `end`, on a CPU.
template <class Places, class Visit>
void for_each_element(const Places& places, i64 begin, i64 end, const Visit& visit) {
  const Elements::Element step = places.step();
  places.for_each_line(begin, end, [&](Elements::Element first, i64 count) {
    for (i64 k = 0; k < count; ++k) {
      visit(Elements::Element{first.offset + k * step.offset, first.number + k * step.number});
    }
  });
}

/// Calls visit(elements) with the simpler type if it will do.
template <class Visit>
void with_simplest(const Elements& elements, const Visit& visit) {
  elements.are_contiguous() ? visit(ContiguousElements{}) : visit(elements);
}

}  // namespace tessel::detail
