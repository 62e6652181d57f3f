// Elimination with a row in each thread's registers.
//
// Registers cannot be indexed at run time, so a row slides left by one at each step, and its current entry is always
// the first. Rows are never swapped: each knows the position that it would have.
#pragma once

#include <tessel/detail/lu/gpu/pack.hpp>
#include <tessel/detail/lu/job.hpp>
#include <tessel/detail/team/election.hpp>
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
template <int Width, int Most = 8>
inline constexpr int slide_granule = !TESSEL_DEVICE_PASS ? Width : min(Most, Width / 4);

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

  /// Eliminates `steps` of `cols` columns. A row stops sliding when it is chosen, so it keeps its part of U. All
  /// threads of the team call it. `rows` gives
  ///
  ///   overlaps                     whether other teams nominate too, so that most of the update is done meanwhile
  ///   granule                      the most that `slide` should take
  ///   rank(), index_of(position)   a candidate's index grows with its position
  ///   nominate(k, ballot)          whether this row is the team's best
  ///   select_pivot(k, nominated, position, packs, offer)  the winner's position, once offer(to) has copied its row
  ///   pivot_row(k)                 that row, from the pivot on, in Packs
  ///   keep(k, multiplier)
  template <class Rows>
  TESSEL_FUNCTION void eliminate(const Rows& rows, int steps, int cols, bool pivoting) {
    const auto whole = [&] { return PivotCandidate<T>{pivot_magnitude(entries[0]), rows.index_of(position)}; };
    const auto nominate = [&](int k) {
      const bool takes_part = static_cast<u32>(position - k) <= (pivoting ? 1U << 30 : 0);
      return rows.nominate(k, Ballot<decltype(whole)>{takes_part, leading_pivot_bits(entries[0]), rows.rank(), whole});
    };
    bool nominated = nominate(0);
    slide<Width, slide_granule<Width, Rows::granule>>(0, steps, cols, [&](int k, auto reach) {
      constexpr int packs = (decltype(reach)::width + packed - 1) / packed;
      constexpr int first_packs = packed == 1 ? 2 : 1;
      const int row = rows.select_pivot(k, nominated, position, packs, [&](Pack<T>* to) { copy_packs<packs>(to); });
      const Pack<T>* const u = rows.pivot_row(k);
      const Pack<T> head = u[0];
      const bool chosen = Rows::overlaps ? position == row : nominated;
      const bool below = position >= k && !chosen;
      position = position == row ? k : position == k ? row : position;
      T l{};
      if (below) {
        l = multiplier(entries[0], head.entries[0]);
        rows.keep(k, l);
        subtract_packs<0, Rows::overlaps ? first_packs : packs>(l, u);
      }
      if (k + 1 < steps) {
        nominated = nominate(k + 1);
      }
      if (Rows::overlaps && below) {
        subtract_packs<first_packs, packs>(l, u);
      }
    });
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

  /// Updates the entries of some Packs, and slides them.
  template <int First, int End>
  TESSEL_FUNCTION void subtract_packs(const T& l, const Pack<T>* u) {
    TESSEL_UNROLL
    for (int i = First; i < End; ++i) {
      const Pack<T> pack = u[i];
      TESSEL_UNROLL
      for (int j = i == 0 ? 1 : 0; j < packed; ++j) {
        entries[i * packed + j - 1] = minus_product(entries[i * packed + j], l, pack.entries[j]);
      }
    }
  }
};

}  // namespace tessel::detail::lu
