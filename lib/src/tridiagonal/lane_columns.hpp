// Copies rows between the caller's arrays and packs. So, unlike in cuSPARSE's gtsvInterleavedBatch, the caller's layout
// matters only here.
#pragma once

#include "tridiagonal/pack.hpp"

namespace tessel::detail::tridiagonal {

/// Rows that are copied together: whole cache lines of each lane, and few enough that their packs stay in the cache.
inline constexpr int tile_rows = 16;

template <class Number>
Strided<Number> plane(Number (*rows)[4], int j) {
  return {reinterpret_cast<Number*>(rows) + j, 4};
}

/// An array of the caller's for each lane of a Number, all with one stride.
template <class Number, class Element>
class LaneColumns {
 public:
  static constexpr int lanes = lanes_of<Number>;

  template <class ColumnOf>
  explicit LaneColumns(const ColumnOf& column_of) {
    for (int s = 0; s < lanes; ++s) {
      const auto column = column_of(s);
      starts_[s] = column.data;
      stride_ = column.stride;
      adjacent_ = adjacent_ && address(s) == address(0) + s * sizeof(Element);
    }
  }

  /// Rows [first, end) go to `to`, from its start on.
  void read(int first, int end, Strided<Number> to) const {
    const i64 stride = stride_;
    const bool adjacent = adjacent_;
    for (int s = 0; s < (adjacent ? 1 : lanes); ++s) {
      const Element* there = starts_[s] + first * stride;
      for (int i = 0; i < end - first && adjacent; ++i) {
        to[i] = packed(there + i * stride);
      }
      for (int i = 0; i < end - first && !adjacent; ++i) {
        set_lane(to[i], s, there[i * stride]);
      }
    }
  }

  void write(int first, int end, Strided<Number> from) const {
    const i64 stride = stride_;
    const bool adjacent = adjacent_;
    for (int s = 0; s < (adjacent ? 1 : lanes); ++s) {
      Element* there = starts_[s] + first * stride;
      for (int i = 0; i < end - first && adjacent; ++i) {
        unpack(from[i], there + i * stride);
      }
      for (int i = 0; i < end - first && !adjacent; ++i) {
        there[i * stride] = lane(from[i], s);
      }
    }
  }

  /// Asks for these rows of the next pack's arrays, if they go on as these do. There are too many for a processor to
  /// follow by itself.
  void prefetch_next(int first, int end) const {
    if constexpr (lanes > 1) {
      const auto ahead = max<std::uintptr_t>((address(1) - address(0)) * lanes, 64);
      const int row_step = stride_ == 1 ? per_line : 1;
      for (int s = 0; s < lanes; s += adjacent_ ? per_line : 1) {
        for (i64 i = first; i < end; i += row_step) {
          // NOLINTNEXTLINE(performance-no-int-to-ptr): they need not exist
          __builtin_prefetch(reinterpret_cast<const void*>(address(s) + ahead + i * stride_ * sizeof(Element)), 0, 2);
        }
      }
      compiler_barrier();  // or GCC finds that the function does nothing, and drops it
    }
  }

 private:
  static constexpr int per_line = 64 / sizeof(Element);

  [[nodiscard]] std::uintptr_t address(int s) const { return reinterpret_cast<std::uintptr_t>(starts_[s]); }

  static Number packed(const Element* from) {
    Number all;
    for (int s = 0; s < lanes; ++s) {
      set_lane(all, s, from[s]);
    }
    return all;
  }

  static void unpack(Number all, Element* to) {
    for (int s = 0; s < lanes; ++s) {
      to[s] = lane(all, s);
    }
  }

  Element* starts_[lanes];
  i64 stride_ = 1;
  bool adjacent_ = true;
};

/// The same number of rows of a system for each lane.
template <class Number, class T>
class LaneSystems {
 public:
  using Row = Number[4];

  /// Lane s has `rows` rows of systems[s], from firsts[s] on.
  LaneSystems(const TridiagonalSystem<T>* systems, const int* firsts, int rows)
      : diagonals_{Diagonal([&](int s) { return systems[s].lower.from(firsts[s]); }),
                   Diagonal([&](int s) { return systems[s].diagonal.from(firsts[s]); }),
                   Diagonal([&](int s) { return systems[s].upper.from(firsts[s]); })},
        has_sides_(systems[0].b.data != nullptr),
        sides_([&](int s) { return has_sides_ ? systems[s].b.from(firsts[s]) : Strided<T>{}; }),
        last_(rows - 1) {
    for (int s = 0; s < lanes_of<Number>; ++s) {
      const TridiagonalSystem<T>& system = systems[s];
      const int last = firsts[s] + last_;
      set_lane(first_lower_, s, firsts[s] > 0 || system.periodic ? system.lower[firsts[s]] : T{});
      set_lane(last_upper_, s, last < system.n - 1 || system.periodic ? system.upper[last] : T{});
    }
  }

  /// Sets rows [first, end) to what TridiagonalSystem::load gives.
  void read(int first, int end, Row* rows) const {
    for (int j = 0; j < 3; ++j) {
      const int from = j == 0 ? max(first, 1) : first;
      diagonals_[j].read(from, j == 2 ? min(end, last_) : end, plane(rows + from, j));
    }
    if (first == 0) {
      rows[0][0] = first_lower_;
    }
    if (end > last_) {
      rows[last_][2] = last_upper_;
    }
    for (int i = first; i < end && !has_sides_; ++i) {
      rows[i][3] = Number{};
    }
    if (has_sides_) {
      sides_.read(first, end, plane(rows + first, 3));
    }
  }

  void prefetch_next(int first, int end) const {
    for (const Diagonal& diagonal : diagonals_) {
      diagonal.prefetch_next(first, end);
    }
    if (has_sides_) {
      sides_.prefetch_next(first, end);
    }
  }

  [[nodiscard]] const LaneColumns<Number, T>& sides() const { return sides_; }

 private:
  using Diagonal = LaneColumns<Number, const T>;

  Diagonal diagonals_[3];
  bool has_sides_;
  LaneColumns<Number, T> sides_;
  int last_;
  Number first_lower_ = {};
  Number last_upper_ = {};
};

}  // namespace tessel::detail::tridiagonal
