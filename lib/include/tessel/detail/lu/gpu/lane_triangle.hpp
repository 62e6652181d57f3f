// Forward substitution with a small triangle, by a group of lanes that each keep a few entries of the column.
#pragma once

#include <tessel/detail/backend/prepared_divisor.hpp>
#include <tessel/detail/lu/job.hpp>

namespace tessel::detail::lu {

/// Lane i of each `Group` has rows i + Group * slot. triangle(i, j) may give anything above the diagonal and below the
/// last row. All lanes of a warp call its functions.
template <class T, int Group, int Slots, class Triangle>
struct LaneTriangle {
  Triangle triangle;
  int rows;
  bool unit;

  /// This lane's divisor in a slot. It may be prepared while the column is awaited.
  template <class Team>
  TESSEL_FUNCTION PreparedDivisor<T> divisor(const Team& team, int slot) const {
    const int row = slot * Group + team.lane() % Group;
    return unit || row >= rows ? PreparedDivisor<T>() : PreparedDivisor<T>(divisor_of(triangle(row, row)));
  }

  /// Solves for one slot's rows, and subtracts them from the later slots.
  template <class Team>
  TESSEL_FUNCTION void solve_slot(const Team& team, T (&x)[Slots], int slot, const PreparedDivisor<T>& pivot) const {
    if (unit) {
      sweep<steps_at_once>(team, x, slot, [](const T& side) { return side; });
      return;
    }
    // A test in each step would double its time, so the quick division is tested afterwards.
    T quick[Slots];
    copy(quick, x);
    sweep<steps_at_once>(team, quick, slot, [&](const T& side) { return pivot.by_reciprocal(side); });
    if (team.ballot(slot * Group + team.lane() % Group < rows && !pivot.suits(quick[slot])) == 0) {
      copy(x, quick);
      x[slot] = pivot.by_reciprocal(x[slot]);
    } else {
      T unknown = x[slot];
      sweep<1>(team, x, slot, [&](const T& side) { return unknown = quotient(side, pivot.divisor()); });
      x[slot] = unknown;
    }
  }

 private:
  static constexpr int steps_at_once = min(Group, is_real<T> ? 8 : 4);

  TESSEL_FUNCTION static void copy(T (&to)[Slots], const T (&from)[Slots]) {
    TESSEL_UNROLL
    for (int slot = 0; slot < Slots; ++slot) {
      to[slot] = from[slot];
    }
  }

  /// Leaves in the slot what each unknown is made from.
  template <int AtOnce, class Team, class Unknown>
  TESSEL_FUNCTION void sweep(const Team& team, T (&x)[Slots], int slot, const Unknown& unknown_from) const {
    const int own = static_cast<u32>(team.lane()) % Group;
    const int top = slot * Group;
    TESSEL_UNROLL_BY(1)
    for (int first = 0; first < min(Group, rows - top); first += AtOnce) {
      TESSEL_UNROLL
      for (int step = 0; step < AtOnce; ++step) {
        const int k = first + step;
        const T unknown = team.shuffle(unknown_from(x[slot]), team.lane() - own + k);
        const T updated = minus_product(x[slot], triangle(top + own, top + k), unknown);
        x[slot] = own > k ? updated : x[slot];
        TESSEL_UNROLL
        for (int later = slot + 1; later < Slots; ++later) {
          x[later] = minus_product(x[later], triangle(later * Group + own, top + k), unknown);
        }
      }
    }
  }
};

}  // namespace tessel::detail::lu
