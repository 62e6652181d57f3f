// The LU of a band of middling width, by a group of lanes, with the window in scratch.
//
// Nothing in the window moves. Its columns form a ring, and the row that enters takes the slot of the pivot's row,
// which leaves. Lane i knows the slot of row k + 1 + i, and makes its multiplier. For the update, lanes take columns.
#pragma once

#include <tessel/detail/banded/gpu/lane_group.hpp>
#include <tessel/detail/banded/pivot.hpp>
#include <tessel/detail/lu/job.hpp>
#include <tessel/detail/team/argmax.hpp>

namespace tessel::detail::banded {

template <class T, int Size>
struct GroupFactor {
  static constexpr int threads = group_team_threads;
  static constexpr int teams_per_sm = sizeof(T) <= 8 ? 12 : 8;
  static constexpr int ring = 2 * Size + 1;

  struct Window {
    T entries[Size + 1][ring];
    T multipliers[Size + 1];
  };
  struct Scratch {
    Window windows[threads / Size];
  };

  lu::FactorJob<T> job;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const LaneGroup<Size, Team> group{team};
    const bool live = group.in_launch() < job.count;
    const i64 system = live ? group.in_launch() : 0;
    const int n = live ? job.a.rows : 0;
    Elimination<Team> steps{group, scratch.windows[group.in_team()], job.a[system].block(0, 0, n, n), job.band,
                            group.lane() + 1};
    steps.load_window();
    for (int k = 0; k < job.a.rows; ++k) {
      const Entering entering = steps.load_row(k);
      team.sync_lanes();  // the next column is final before its pivot is sought
      const int row = steps.divide_column(k, job.pivoting);
      if (live && group.lane() == 0) {
        job.pivots[system](k, 0) = row;
      }
      team.sync_lanes();  // multipliers are complete before they are used
      steps.update(k, entering);
    }
    if (live && group.lane() == 0) {
      job.status[system] = steps.status;
    }
  }

 private:
  /// A lane's two entries of the next row, and for the first lane its last.
  struct Entering {
    T entries[3];
  };

  template <class Team>
  struct Elimination {
    LaneGroup<Size, Team> group;
    Window& window;
    Matrix<T> a;  // empty if the group has no system
    lu::Band band;
    int slot;
    int top_slot = 0;
    int pivot_slot = 0;
    int column = 0;  // the place of column k in the ring
    int cols_end = 0;
    int status = 0;

    TESSEL_FUNCTION T given(int i, int j) const {
      return i < a.rows && j < a.cols && j - i <= band.upper ? a(i, j) : T{};
    }

    TESSEL_FUNCTION void load_window() const {
      for (int i = 0; i <= Size; ++i) {
        for (int j = group.lane(); j < ring; j += Size) {
          window.entries[i][j] = i <= band.lower ? given(i, j) : T{};
        }
      }
      for (int i = group.lane(); i <= Size; i += Size) {
        window.multipliers[i] = T{};
      }
    }

    TESSEL_FUNCTION Entering load_row(int k) const {
      const int i = k + 1 + band.lower;
      const int j = k + 1 + group.lane();
      return {{given(i, j), given(i, j + Size), group.lane() == 0 ? given(i, j + 2 * Size) : T{}}};
    }

    /// Returns the pivot's row.
    TESSEL_FUNCTION int divide_column(int k, bool pivoting) {
      const int lane = group.lane();
      const bool takes_part = lane < min(band.lower, a.rows - 1 - k);
      const T top = window.entries[top_slot][column];
      T own = takes_part ? window.entries[slot][column] : top;
      Candidate<BitsOf<RealOf<T>>> candidate;
      if (pivoting && pivot_magnitude(own) > pivot_magnitude(top)) {
        candidate = {pivot_magnitude(own), static_cast<u32>(lane)};
      }
      const auto winner = static_cast<int>(warp_argmax_index<Size, Size>(group.team, candidate));  // or -1
      const T winners_entry = group.shuffle(own, winner);
      const int winners_slot = group.shuffle(slot, winner);
      const T pivot = winner < 0 ? top : winners_entry;
      pivot_slot = winner < 0 ? top_slot : winners_slot;
      if (lane == winner) {
        own = top;
        slot = top_slot;
      }
      if (takes_part) {
        const T l = Pivot<T>(pivot).multiplier(own);
        window.multipliers[slot] = l;
        a(k + 1 + lane, k) = l;
      }
      if (lane == 0 && k < a.rows) {
        a(k, k) = pivot;
      }
      status = first_failure(status, k + 1, pivot);
      cols_end = max(cols_end, k + winner + 2 + band.upper);
      return k + 1 + winner;
    }

    /// Updates the window, stores a row of U, and moves on to the next step.
    TESSEL_FUNCTION void update(int k, const Entering& entering) {
      const int lane = group.lane();
      T* columns[2];
      T u[2];
      bool reached[2];
      TESSEL_UNROLL
      for (int which = 0; which < 2; ++which) {
        const int j = 1 + lane + which * Size;
        const int place = column + j < ring ? column + j : column + j - ring;
        columns[which] = &window.entries[0][0] + place;
        u[which] = columns[which][pivot_slot * ring];
        reached[which] = k + j < cols_end;
        if (j <= min(band.lower + band.upper, a.rows - 1 - k)) {
          a(k, k + j) = u[which];
        }
      }
      subtract_products(columns, u, reached);
      columns[0][pivot_slot * ring] = entering.entries[0];
      columns[1][pivot_slot * ring] = entering.entries[1];
      if (lane == 0) {
        window.entries[pivot_slot][column] = entering.entries[2];
      }
      if (lane < band.lower) {
        window.entries[slot][column] = T{};
      }
      const int next = group.shuffle(lane < band.lower ? slot : pivot_slot, lane + 1);
      top_slot = group.shuffle(lane < band.lower ? slot : pivot_slot, 0);
      slot = lane + 1 < band.lower ? next : pivot_slot;
      column = column + 1 < ring ? column + 1 : 0;
    }

    /// From every slot: what becomes of the pivot's, or of a row past the last, is never used. A few rows are read
    /// before any is written, so that their loads overlap.
    TESSEL_FUNCTION void subtract_products(T* const (&columns)[2], const T (&u)[2], const bool (&reached)[2]) const {
      constexpr int batch = 3;
      TESSEL_UNROLL
      for (int first = 0; first <= Size; first += batch) {
        if (first <= band.lower) {
          T results[batch][2] = {};
          each_entry<batch>(first, reached, [&](int i, int which) {
            results[i - first][which] = minus_product(columns[which][i * ring], window.multipliers[i], u[which]);
          });
          each_entry<batch>(first, reached,
                            [&](int i, int which) { columns[which][i * ring] = results[i - first][which]; });
        }
      }
    }

    template <int Rows, class Visit>
    TESSEL_FUNCTION void each_entry(int first, const bool (&reached)[2], const Visit& visit) const {
      TESSEL_UNROLL
      for (int entry = 0; entry < 2 * Rows; ++entry) {
        if (first + entry / 2 <= Size && reached[entry % 2]) {
          visit(first + entry / 2, entry % 2);
        }
      }
    }
  };
};

}  // namespace tessel::detail::banded
