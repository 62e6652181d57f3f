// Elimination with a row in each thread's registers.
//
// Registers cannot be indexed at run time, so a row slides left by one at each step, and its current entry is always
// the first. Rows are never swapped: each knows the position that it would have.
#pragma once

#include <tessel/detail/lu/gpu/pack.hpp>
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

  /// Eliminates `steps` of `cols` columns, and returns the status. All threads of the team call it. The search for a pivot
  /// starts as soon as its column is updated. `rows` gives
  ///
  ///   index_of(position), position_of(index)  a candidate's index, which grows with its position
  ///   nominate(k, own)                        the index of the team's best candidate
  ///   select_pivot(k, nominee, is_own, packs, offer)  the winner, once offer(to) has copied its row to pivot_row
  ///   pivot_row(k)                            that row, from the pivot on, in Packs
  ///   keep(k, multiplier)
  template <class Rows>
  TESSEL_FUNCTION int eliminate(const Rows& rows, int steps, int cols, bool pivoting) {
    const auto nominate = [&](int k) {
      PivotCandidate<T> own;
      if (position >= k) {
        own = {pivoting ? pivot_magnitude(entries[0]) : 0, rows.index_of(position)};
      }
      return rows.nominate(k, own);
    };
    int status = 0;
    u32 nominee = nominate(0);
    slide<Width, slide_granule<Width>>(0, steps, cols, [&](int k, auto reach) {
      constexpr int packs = (decltype(reach)::width + packed - 1) / packed;
      const int row = rows.position_of(rows.select_pivot(k, nominee, position >= k && nominee == rows.index_of(position),
                                                         packs, [&](Pack<T>* to) { copy_packs<packs>(to); }));
      const Pack<T>* const u = rows.pivot_row(k);
      T l{};
      if (position >= k) {
        const Pack<T> head = u[0];
        position = position == row ? k : position == k ? row : position;
        status = status_after(status, k, head.entries[0]);
        l = multiplier(entries[0], head.entries[0]);
        if (position > k) {
 rows.keep(k, l);
}
        subtract_pack(0, l, head);
        if constexpr (packed == 1) {
          subtract_pack(1, l, u[1]);
        }
      }
      if (k + 1 < steps) {
        nominee = nominate(k + 1);
      }
      if (position > k) {
        TESSEL_UNROLL
        for (int i = packed == 1 ? 2 : 1; i < packs; ++i) {
          subtract_pack(i, l, u[i]);
        }
      }
    });
    return status;
  }

 private:
  static constexpr int packed = Pack<T>::size;

  template <int Packs>
  TESSEL_FUNCTION void copy_packs(Pack<T>* to) const {
    TESSEL_UNROLL
    for (int i = 0; i < Packs; ++i) {
      Pack<T> pack;
      TESSEL_UNROLL
      for (int j = 0; j < packed; ++j) {
        pack.entries[j] = entries[i * packed + j];
      }
      to[i] = pack;
    }
  }

  /// Updates the entries of a Pack, and slides them.
  TESSEL_FUNCTION void subtract_pack(int i, const T& l, const Pack<T> u) {
    TESSEL_UNROLL
    for (int j = i == 0 ? 1 : 0; j < packed; ++j) {
      entries[i * packed + j - 1] = minus_product(entries[i * packed + j], l, u.entries[j]);
    }
  }
};

}  // namespace tessel::detail::lu
