// The elements of a View of any rank: visited in the order of memory, but numbered as if the last index were fastest.
#pragma once

#include <algorithm>
#include <tessel/detail/core/views.hpp>

namespace tessel::detail::random {

class Elements {
 public:
  template <class View>
  explicit Elements(const View& view) {
    Axis found[max_rank] = {};
    int rank = 0;
    for (int d = ViewTraits<View>::rank - 1; d >= 0; --d) {
      if (length(view, d) != 1) {
        found[rank++] = {length(view, d), static_cast<i64>(view.stride(d)), count_};
      }
      count_ *= length(view, d);
    }
    for (int d = 0; d < rank; ++d) {
      std::iter_swap(found + d, std::min_element(found + d, found + rank,
                                                 [](const Axis& a, const Axis& b) { return a.stride < b.stride; }));
      append(found[d]);
    }
  }

  [[nodiscard]] i64 count() const { return count_; }

  struct Element {
    i64 offset;
    i64 number;
  };

  /// The i-th in memory.
  TESSEL_FUNCTION Element operator[](i64 i) const {
    Element element{0, 0};
    TESSEL_UNROLL
    for (int d = 0; d < max_rank; ++d) {
      if (d < rank_) {
        const i64 outer = d + 1 < rank_ ? i / axes_[d].extent : 0;
        const i64 index = i - outer * axes_[d].extent;
        element = {element.offset + index * axes_[d].stride, element.number + index * axes_[d].numbering};
        i = outer;
      }
    }
    return element;
  }

 private:
  static constexpr int max_rank = 8;

  struct Axis {
    i64 extent;
    i64 stride;
    i64 numbering;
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

}  // namespace tessel::detail::random
