// Elimination with a row in each thread's registers.
//
// Registers cannot be indexed at run time, so a row slides left by one at each step, and its current entry is always
// the first. Rows are never swapped: each knows the position that it would have.
#pragma once

#include <tessel/detail/lu/job.hpp>
#include <tessel/detail/team/argmax.hpp>
#include <type_traits>

namespace tessel::detail::lu {

/// How many entries of a sliding row a step handles. Of those, `Sure` are known to exist.
template <int Width, int Sure>
struct Reach {
  static constexpr int width = Width;
  int entries;

  TESSEL_FUNCTION bool has(int j) const { return j < Sure || j < entries; }
};

/// Calls step(k, reach) for k in [first, steps), for a row that had `cols` <= Width entries at step 0. The loop is
/// compiled for a few widths, which keeps it short enough for the instruction cache and wastes little.
template <int Width, int Granule, class Step>
TESSEL_FUNCTION void slide(int first, int steps, int cols, const Step& step) {
  int k = first;
  TESSEL_UNROLL_BY(1)
  for (; k < steps && cols - k > Width - Granule; ++k) {
    step(k, Reach<Width, Width - Granule + 1>{cols - k});
  }
  if constexpr (Width > Granule) {
    slide<Width - Granule, Granule>(k, steps, cols, step);
  }
}

/// Where there are no registers to gain, one loop is enough, and compiles sooner.
template <int Width>
inline constexpr int slide_granule = !TESSEL_DEVICE_PASS ? Width : min(8, Width / 4);

template <class T>
using PivotCandidate = Candidate<BitsOf<RealOf<T>>>;

template <class T, int Width>
struct RegisterRow {
  static constexpr int absent = -1;

  T entries[Width];
  int position;  // or `absent`

  template <class Reach>
  TESSEL_FUNCTION void copy_to(T* to, const Reach& reach) const {
    TESSEL_UNROLL
    for (int j = 0; j < Reach::width; ++j) {
      if (reach.has(j)) {
        to[j] = entries[j];
      }
    }
  }

  /// Eliminates `steps` of `cols` columns, and returns the status. All threads of the team call it. `rows` gives
  ///
  ///   index_of(position), position_of(index)  a candidate's index, which grows with its position
  ///   select_pivot(k, own, offer)             the winner, once offer(to) has copied its row to pivot_row
  ///   pivot_row(k, winner)                    that row, from the pivot on
  ///   keep(k, multiplier)
  template <class Rows>
  TESSEL_FUNCTION int eliminate(const Rows& rows, int steps, int cols, bool pivoting) {
    int status = 0;
    slide<Width, slide_granule<Width>>(0, steps, cols, [&](int k, auto reach) {
      PivotCandidate<T> own;
      if (position >= k) {
        own = {pivoting ? pivot_magnitude(entries[0]) : 0, rows.index_of(position)};
      }
      const u32 winner = rows.select_pivot(k, own, [&](T* to) { copy_to(to, reach); });
      if (position < k) {
        return;
      }
      const T* const u = rows.pivot_row(k, winner);
      const int row = rows.position_of(winner);
      position = position == row ? k : position == k ? row : position;
      status = status_after(status, k, u[0]);
      if (position > k) {
        const T l = multiplier(entries[0], u[0]);
        rows.keep(k, l);
        TESSEL_UNROLL
        for (int j = 1; j < decltype(reach)::width; ++j) {
          entries[j - 1] = minus_product(entries[j], l, reach.has(j) ? u[j] : T{});
        }
      }
    });
    return status;
  }
};

}  // namespace tessel::detail::lu
