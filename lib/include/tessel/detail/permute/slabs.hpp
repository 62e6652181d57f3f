// Cuts rows into slabs: 2-D grids of words of one size. One launch moves a list of them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/core/any_integers.hpp>
#include <tessel/detail/core/row_array.hpp>
#include <tessel/detail/team/integer_test.hpp>
#include <vector>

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
  TESSEL_FUNCTION WordGrid from_column(i64 j) const { return {data + j * col_stride, row_stride, col_stride}; }
};

/// The largest word that a slab moves.
struct alignas(16) Word128 {
  u64 halves[2];
};

/// Some columns of rows that move.
struct Slab {
  WordGrid from;
  WordGrid to;
  i64 cols;
  int word_bytes;

  [[nodiscard]] i64 row_bytes() const { return cols * word_bytes; }

  /// Whether the words of a row lie closer together than those of a column.
  TESSEL_FUNCTION bool by_rows() const { return cols > 1 && to.col_stride < to.row_stride; }

  TESSEL_FUNCTION Slab columns(i64 first, i64 count) const {
    return {from.from_column(first), to.from_column(first), count, word_bytes};
  }

  /// A grid for `rows` of it at `memory`, with no gaps, and laid out as its target is.
  [[nodiscard]] WordGrid packed_at(char* memory, i64 rows) const {
    return by_rows() ? WordGrid{memory, row_bytes(), word_bytes} : WordGrid{memory, word_bytes, rows * word_bytes};
  }

  /// Calls visit(word) with a value of the word's type, which has at most `MostBytes`.
  template <int MostBytes = 16, class Visit>
  TESSEL_FUNCTION void with_word(const Visit& visit) const {
    if (word_bytes == 8) {
      visit(u64{});
    } else if (word_bytes == 4) {
      visit(u32{});
    } else if (word_bytes == 2) {
      visit(u16{});
    } else if (word_bytes == 1) {
      visit(u8{});
    } else if constexpr (MostBytes == 16) {
      visit(Word128{});
    }
  }
};

using Slabs = std::vector<Slab>;

struct SlabLimits {
  i64 row_bytes = INT64_MAX;
  i64 word_bytes = sizeof(Word128);
};

/// Appends the slabs between two arrays whose rows have one shape. Most arrays are one. Compiled in lib/src.
void append_slabs(Slabs& slabs, const RowArray& from, const RowArray& to, const SlabLimits& limits = {});

/// As many slabs as a kernel's arguments can hold.
struct SlabList {
  static constexpr int capacity = 16;
  Slab slabs[capacity] = {};
  int count = 0;
  i64 columns = 0;

  SlabList() = default;
  /// Those from slab `first` on.
  SlabList(const Slabs& all, std::size_t first) {
    for (; count < capacity && first + count < all.size(); ++count) {
      slabs[count] = all[first + count];
      columns += slabs[count].cols;
    }
  }

  /// One of all the columns. Past the last, it has no word.
  TESSEL_FUNCTION Slab column(i64 j) const {
    for (int s = 0; s < count; j -= slabs[s++].cols) {
      if (j < slabs[s].cols) {
        return slabs[s].columns(j, 1);
      }
    }
    return {};
  }
};

/// Which rows a gather moves: to(i, j) = from(source(i), j), for i below `rows`.
struct RowSources {
  i64 rows;
  AnyIntegers indices;
  /// Nothing is moved unless the indices pass.
  IntegerTest test = {};
  /// A permutation goes `out` to the workspace and `back`. Both legs skip the rows that it leaves in place, and the way
  /// back uses the indices for that alone. A `copy` has no indices.
  enum class Leg { only, out, back, copy } leg = Leg::only;

  /// The row that row i takes, or -1 if it takes none.
  TESSEL_FUNCTION i64 source(i64 i) const { return leg == Leg::copy ? i : source(i, indices[i]); }
  TESSEL_FUNCTION i64 source(i64 i, i64 index) const {
    if (leg != Leg::only && index == i) {
      return -1;
    }
    return leg == Leg::back ? i : index;
  }
};

/// Row `first` + k of each target takes row sources[k], unless that is negative. These two are compiled in lib/src.
void cpu_move_rows(const Slab* slabs, std::size_t slab_count, const i64* sources, i64 count, i64 first);
void cpu_gather(const CpuTeams& teams, const char* label, const Slabs& slabs, const RowSources& sources);

}  // namespace tessel::detail::permute
