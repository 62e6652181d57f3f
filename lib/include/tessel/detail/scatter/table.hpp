// The memory of a ScatterSums.
#pragma once

#include <tessel/detail/scatter/fixed_point.hpp>

namespace tessel::detail::scatter {

inline constexpr int max_rank = 4;

/// It lies in the table's memory, so that copies of a ScatterSums that were made before a reset see the new bound.
struct alignas(64) Header {
  Scale scale;
  /// Whether a GPU team of parallel_deposit last found its cache of use. It changes no result.
  u32 caches;
  u32 bad;
};

/// The weights that a CPU thread has yet to add to its copy of the sums. A buffer keeps the code in a user's kernel
/// short, lets weights and indices be checked in vectors, and lets many additions miss the cache at once.
struct alignas(64) Pending {
  static constexpr int capacity = 256;
  /// Weights are added in groups of this many.
  static constexpr int group = 8;

  /// Past the capacity is room for an access that is made while the thread has another. Each of its weights is added at
  /// once.
  double weights[capacity + group];
  u32 indices[max_rank][capacity + group];
  /// The capacity, while an access keeps the count in a register.
  i64 count;
  /// The state of a generator, which says when to look for full words.
  u64 draw;

  template <int Rank>
  TESSEL_FUNCTION void set(i64 i, const u32 (&element)[Rank], double weight) {
    weights[i] = weight;
    for (int d = 0; d < Rank; ++d) {
      indices[d][i] = element[d];
    }
  }
};

/// A header, and then each copy of the sums, which on a CPU ends with its Pending, and on a GPU with one more sum, so
/// that it has one. Sums are laid out as the grid is, but with no gaps.
struct Table {
  Header* header = nullptr;
  i64 size = 0;
  int copies = 0;
  int rank = 0;
  /// What a copy takes, in cache lines, each of which is as long as a Header.
  i64 copy_lines = 0;
  u32 extents[max_rank] = {};
  u32 strides[max_rank] = {};

  TESSEL_FUNCTION FixedSum* sums(int copy) const { return reinterpret_cast<FixedSum*>(header + 1 + copy * copy_lines); }
  TESSEL_FUNCTION Pending* pending(int copy) const { return reinterpret_cast<Pending*>(sums(copy + 1)) - 1; }
};

/// Adds to a copy the weights before `end` in their part of `pending`, and returns where that part starts. Compiled in
/// lib/src.
i64 add_pending(const Table& table, int copy, Pending& pending, i64 end) noexcept;

}  // namespace tessel::detail::scatter
