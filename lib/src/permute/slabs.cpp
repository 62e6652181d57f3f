// Finds the widest words and the longest runs of them in which two arrays agree.
#include <tessel/detail/permute/slabs.hpp>

namespace tessel::detail::permute {
namespace {

/// One direction within a row.
struct Axis {
  i64 extent = 1;
  i64 from_stride = 0;
  i64 to_stride = 0;
};
using Axes = Axis[RowArray::max_rank];

/// Makes one axis of two, if one goes on where the other ends in both arrays.
bool join_two(Axes& axes) {
  for (Axis& inner : axes) {
    for (Axis& outer : axes) {
      if (&inner != &outer && inner.extent > 1 && outer.extent > 1 &&
          outer.from_stride == inner.extent * inner.from_stride && outer.to_stride == inner.extent * inner.to_stride) {
        inner.extent *= outer.extent;
        outer.extent = 1;
        return true;
      }
    }
  }
  return false;
}

i64 widest_word(const RowArray& from, const RowArray& to, const SlabLimits& limits) {
  u64 alignment = limits.word_bytes | from.element_bytes | reinterpret_cast<std::uintptr_t>(from.data) |
                  reinterpret_cast<std::uintptr_t>(to.data);
  for (int d = 0; d < from.rank; ++d) {
    alignment |= (from.extents[d] > 1 ? from.strides[d] : 0) | (to.extents[d] > 1 ? to.strides[d] : 0);
  }
  i64 bytes = i64{1} << __builtin_ctzll(alignment);
  while (bytes > limits.row_bytes) {
    bytes /= 2;
  }
  return bytes;
}

}  // namespace

void append_slabs(Slabs& slabs, const RowArray& from, const RowArray& to, const SlabLimits& limits) {
  const i64 word_bytes = widest_word(from, to, limits);
  Axes axes;
  axes[0] = {from.element_bytes / word_bytes, word_bytes, word_bytes};
  for (int d = 1; d < from.rank; ++d) {
    axes[d] = {from.extents[d], from.strides[d], to.strides[d]};
  }
  for (bool joined = from.rank > 1; joined;) {
    joined = join_two(axes);
  }
  std::iter_swap(
      axes, std::max_element(axes, axes + from.rank, [](const Axis& a, const Axis& b) { return a.extent < b.extent; }));

  const Axis& along = axes[0];
  const i64 most_cols = min(limits.row_bytes / word_bytes, along.extent);
  i64 others = 1;
  for (int d = 1; d < from.rank; ++d) {
    others *= axes[d].extent;
  }
  for (i64 other = 0; other < others; ++other) {
    Slab whole{{from.data, from.strides[0], along.from_stride},
               {to.data, to.strides[0], along.to_stride},
               along.extent,
               static_cast<int>(word_bytes)};
    for (i64 d = 1, left = other; d < from.rank; left /= axes[d++].extent) {
      whole.from.data += left % axes[d].extent * axes[d].from_stride;
      whole.to.data += left % axes[d].extent * axes[d].to_stride;
    }
    for (i64 col = 0; col < along.extent; col += most_cols) {
      slabs.push_back(whole.columns(col, min(most_cols, along.extent - col)));
    }
  }
}

}  // namespace tessel::detail::permute
