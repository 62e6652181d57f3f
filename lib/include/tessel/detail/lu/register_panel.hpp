// Elimination of a few columns by some lanes of a warp, with their rows in registers and nothing in scratch.
//
// Every loop is unrolled, and the pivot's row is passed by shuffles. Rows stay with their lanes: each knows the
// position that swaps would have given it.
#pragma once

#include <tessel/detail/lu/job.hpp>
#include <tessel/detail/team/argmax.hpp>

namespace tessel::detail::lu {

/// Calls visit(i) for i in [0, Count), unrolled so that it may index registers.
template <int Count, class Visit>
TESSEL_FUNCTION void unrolled(const Visit& visit) {
  TESSEL_UNROLL
  for (int i = 0; i < Count; ++i) {
    visit(i);
  }
}

/// Each of at most `MostLanes` lanes has one or two `Rows`: those numbered lane and lanes + lane. `Lanes` gives
///
///   lanes(), lane(), shuffle(value, from)
///   find_pivot(panel, k)                   the best candidate's index, which is below (Rows MostLanes)^2
template <class T, int Rows, int Width, int MostLanes>
struct RegisterPanel {
  static constexpr int absent = -1;
  /// A row's holder is its lane, plus MostLanes if it is that lane's second.
  static constexpr u32 holders = Rows * MostLanes;

  int position[Rows];  // or `absent`. As the last member, GCC 12 warns falsely of its bounds
  T entries[Rows][Width];

  template <class Lanes>
  TESSEL_FUNCTION static u32 holder_of(const Lanes& lanes, int row) {
    return Rows == 1 || row < lanes.lanes() ? row : row - lanes.lanes() + MostLanes;
  }

  /// Gives all lanes the holder's entry of a column, of which this lane has `first` and `last`.
  template <class Lanes>
  TESSEL_FUNCTION static T entry_of(const Lanes& lanes, u32 holder, T first, T last) {
    return lanes.shuffle(Rows == 1 || holder < MostLanes ? first : last, static_cast<int>(holder % MostLanes));
  }

  /// At each step k, all lanes call note(k, pivot, holder) for the row that goes to position k.
  template <class Lanes, class Note>
  TESSEL_FUNCTION void eliminate(const Lanes& lanes, int steps, bool pivoting, const Note& note) {
    unrolled<Width>([&](int k) {
      if (k < steps) {
        const u32 winner = pivoting ? lanes.find_pivot(*this, k) : k * holders + holder_of(lanes, k);
        const auto row = static_cast<int>(winner / holders);
        note(k, row, winner % holders);
        unrolled<Rows>([&](int r) { position[r] = position[r] == row ? k : position[r] == k ? row : position[r]; });
        eliminate_column(lanes, k, winner % holders);
      }
    });
  }

  /// Applies step k to another column.
  template <class Lanes>
  TESSEL_FUNCTION void apply_step(const Lanes& lanes, int k, u32 holder, T& first, T& last) const {
    const T u = entry_of(lanes, holder, first, last);
    unrolled<Rows>([&](int r) {
      T& entry = r == 0 ? first : last;
      if (position[r] > k) {
        entry = minus_product(entry, entries[r][k], u);
      }
    });
  }

  static constexpr bool has_leading_word = Rows == 1 && sizeof(RealOf<T>) == 8;

  /// With the upper half of the magnitude, in which all that are not finite tie.
  template <class Lanes>
  TESSEL_FUNCTION Candidate<u32> leading_candidate(const Lanes& lanes, int k) const {
    constexpr u32 infinity = FloatFormat<u64>::infinity >> 32;
    const auto leading = static_cast<u32>(magnitude_bits(sum_of_parts(entries[0][k])) >> 32);
    return {position[0] >= k ? min(leading, infinity) + 1 : 0, position[0] * holders + lanes.lane()};
  }

  template <class Lanes>
  TESSEL_FUNCTION Candidate<BitsOf<RealOf<T>>> candidate(const Lanes& lanes, int k) const {
    Candidate<BitsOf<RealOf<T>>> own;
    unrolled<Rows>([&](int r) {
      if (position[r] >= k) {
        const auto magnitude = pivot_magnitude(entries[r][k]);
        const u32 index = position[r] * holders + r * MostLanes + lanes.lane();
        if (r == 0) {
          own.magnitude = magnitude;
          own.index = index;
        } else {
          own.take_if_better({magnitude, index});
        }
      }
    });
    return own;
  }

 private:
  template <class Lanes>
  TESSEL_FUNCTION void eliminate_column(const Lanes& lanes, int k, u32 holder) {
    T u[Width];
    unrolled<Width>([&](int j) { u[j] = j >= k ? entry_of(lanes, holder, entries[0][j], entries[Rows - 1][j]) : T{}; });
    unrolled<Rows>([&](int r) {
      if (position[r] > k) {
        const T l = multiplier(entries[r][k], u[k]);
        entries[r][k] = l;
        unrolled<Width>([&](int j) { entries[r][j] = j > k ? minus_product(entries[r][j], l, u[j]) : entries[r][j]; });
      }
    });
  }
};

}  // namespace tessel::detail::lu
