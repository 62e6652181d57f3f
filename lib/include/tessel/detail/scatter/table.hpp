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
  static constexpr int capacity = 512;
  /// Weights are added in groups of this many.
  static constexpr int group = 8;

  double weights[capacity];
  /// Indices go two to a word, since stores bound a user's kernel. The last of an odd rank is apart. The type is not
  /// u64, which a View's extents could alias.
  unsigned long long pairs[max_rank / 2][capacity];
  u32 lasts[capacity];
  /// The capacity, while an access keeps the count in a register.
  i64 count;
  /// The state of a generator, which says when to look for full words.
  u64 draw;
  /// Whether it is on the heap, for an access that was made while its thread had another.
  bool is_spare;

  template <int Rank>
  TESSEL_FUNCTION void set(i64 i, const u32 (&element)[Rank], double weight) {
    weights[i] = weight;
    for (int d = 0; d + 1 < Rank; d += 2) {
      pairs[d / 2][i] = u64{element[d + 1]} << 32 | element[d];
    }
    if constexpr (Rank % 2 == 1) {
      lasts[i] = element[Rank - 1];
    }
  }

  template <int Rank>
  [[nodiscard]] u32 index(int d, i64 i) const {
    return d == Rank / 2 * 2 ? lasts[i] : static_cast<u32>(pairs[d / 2][i] >> d % 2 * 32);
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

/// Adds to a copy the first `count` weights of `pending`. Compiled in lib/src.
void add_pending(const Table& table, int copy, Pending& pending, i64 count) noexcept;

/// These too. A thread keeps the last that it returned.
Pending* take_spare() noexcept;
void return_spare(Pending* spare) noexcept;

}  // namespace tessel::detail::scatter
