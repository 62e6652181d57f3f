// The panel of a wide band's blocked LU: a team eliminates a few columns, and notes for each step how far its row
// reaches, which the update needs.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/banded/pivot.hpp>
#include <tessel/detail/banded/tuning.hpp>
#include <tessel/detail/lu/unblocked.hpp>
#include <tessel/detail/team/argmax.hpp>
#include <tessel/detail/team/group.hpp>

namespace tessel::detail::banded {

/// The steps from `first` on, of every system.
template <class T>
struct PanelJob {
  lu::FactorJob<T> job;
  /// For each system, the unblocked code's cols_end at each step of this panel, and then the last again.
  int* cols_ends;
  /// Those of the panel before, whose update may still be under way.
  int* earlier_cols_ends;
  int first;
  int width;

  [[nodiscard]] PanelJob next() const { return {job, earlier_cols_ends, cols_ends, first + width, width}; }

  TESSEL_FUNCTION int steps() const { return min(width, job.a.rows - first); }
  TESSEL_FUNCTION int rows() const { return steps() + min(job.band.lower, job.a.rows - first - steps()); }
  /// The matrix from the panel's corner on.
  TESSEL_FUNCTION Matrix<T> rest(i64 system) const {
    return job.a[system].block(first, first, job.a.rows - first, job.a.rows - first);
  }
  TESSEL_FUNCTION int* cols_ends_of(i64 system) const { return cols_ends + system * tuning::panel<T>; }
};

/// What carries over from step to step, and from panel to panel. Thread k keeps what step k gave.
template <class T>
class PanelProgress {
 public:
  TESSEL_FUNCTION PanelProgress(const PanelJob<T>& panel, i64 system)
      : panel_(panel),
        system_(system),
        cols_end_(panel.first > 0 ? panel.earlier_cols_ends[(system + 1) * tuning::panel<T> - 1] - panel.first : 0),
        status_(panel.first > 0 ? panel.job.status[system] : 0) {}

  /// Takes step k of the panel, and returns an end of the columns that it changes.
  template <class Team>
  TESSEL_FUNCTION int advance(const Team& team, int k, int row, const T& pivot) {
    cols_end_ = max(cols_end_, row + 1 + panel_.job.band.upper);
    const bool own = team.rank() == k;
    own_row_ = own ? row : own_row_;
    own_cols_end_ = own ? cols_end_ : own_cols_end_;
    own_pivot_ = own ? T(pivot) : T(own_pivot_);
    return cols_end_;
  }

  template <class Team>
  TESSEL_FUNCTION void store(const Team& team) const {
    const int k = team.rank();
    const bool stepped = k < panel_.steps();
    const auto unusable = team.ballot(stepped && !lu::is_usable_pivot(own_pivot_));
    if (stepped) {
      panel_.job.pivots[system_](panel_.first + k, 0) = panel_.first + own_row_;
    }
    if (k < tuning::panel<T>) {
      panel_.cols_ends_of(system_)[k] =
          panel_.first + min(stepped ? +own_cols_end_ : +cols_end_, panel_.job.a.cols - panel_.first);
    }
    if (k == 0) {
      panel_.job.status[system_] =
          status_ == 0 && unusable != 0 ? panel_.first + 1 + trailing_zeros(unusable) : status_;
    }
  }

 private:
  const PanelJob<T>& panel_;
  i64 system_;
  int cols_end_;  // from the panel's corner
  int status_;
  int own_row_ = 0;
  int own_cols_end_ = 0;
  T own_pivot_ = {};
};

/// A few rows in each thread's registers. Those cannot be indexed at run time, so once the band has reached a row, it
/// slides left at each step. Rows are never swapped: each knows the position that it would have.
template <class T, int Threads, int Height>
struct RegisterPanel {
  static constexpr int threads = Threads;
  static constexpr int teams_per_sm = Threads <= 256 ? 2 : 1;
  static constexpr int width = tuning::panel_width<T, Height>;
  static constexpr int rows = tuning::rows_of_a_thread<Height>;
  static constexpr int most_warps = Threads / min_lanes;
  static constexpr int warp_bits = 4;  // a candidate's index is its position, and then its warp
  static_assert(most_warps <= 1 << warp_bits);

  /// Each warp's best row.
  struct Offers {
    alignas(16) T rows[most_warps][width];
    BitsOf<RealOf<T>> magnitudes[most_warps];
    u32 indices[most_warps];
  };
  struct Scratch {
    Offers offers[2];
  };

  PanelJob<T> panel;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    PanelProgress<T> progress(panel, team.index());
    Row own[rows];
    TESSEL_UNROLL
    for (int r = 0; r < rows; ++r) {
      own[r] = load_row(panel.rest(team.index()), (team.warp() * rows + r) * team.lanes() + team.lane());
    }
    eliminate<width>(team, scratch, own, progress, 0);
    eliminate<width / 2>(team, scratch, own, progress, width / 2);
    progress.store(team);
  }

 private:
  using Contender = Candidate<BitsOf<RealOf<T>>>;

  struct Row {
    T entries[width];
    int position;  // or -1
  };

  TESSEL_FUNCTION Row load_row(const Matrix<T>& a, int i) const {
    const lu::Band band = panel.job.band;
    const int begin = max(0, i - band.lower);
    const int count = i < panel.rows() ? min(panel.steps() - 1 - i, band.lower + band.upper) + i + 1 - begin : 0;
    Row own;
    own.position = i < panel.rows() ? i : -1;
    TESSEL_UNROLL
    for (int j = 0; j < width; ++j) {
      own.entries[j] = j < count ? a(i, begin + j) : T{};
    }
    return own;
  }

  /// Takes half of the steps, in which a row has `Reach` entries at most.
  template <int Reach, class Team>
  TESSEL_FUNCTION void eliminate(const Team& team, Scratch& scratch, Row (&own)[rows], PanelProgress<T>& progress,
                                 int first) const {
    const lu::Band band = panel.job.band;
    const Matrix<T> a = panel.rest(team.index());
    const int steps = panel.steps();
    const int from_last = Threads - 1 - team.rank();  // the last threads are the likeliest to have no row
    TESSEL_UNROLL_BY(1)
    for (int k = first; k < min(steps, first + width / 2); ++k) {
      Offers& offers = scratch.offers[k % 2];
      const u32 winner = select_pivot<Reach>(team, offers, own, k);
      const T* const u = offers.rows[winner % (1U << warp_bits)];
      const auto row = static_cast<int>(winner >> warp_bits);
      const Pivot<T> pivot(u[0]);
      const int changed = progress.advance(team, k, row, u[0]) - k;
      TESSEL_UNROLL
      for (Row& one : own) {
        one.position = one.position == row ? k : one.position == k ? row : one.position;
        if (one.position > k && takes_part(one, k)) {
          const T l = pivot.multiplier(one.entries[0]);
          slide<Reach>(one, l, u, changed, steps - k);
          a(one.position, k) = l;
        }
      }
      if (from_last < steps - k && from_last <= band.lower + band.upper) {
        a(k, k + from_last) = u[from_last];
      }
    }
  }

  TESSEL_FUNCTION bool takes_part(const Row& row, int k) const {
    return static_cast<u32>(row.position - k) <= static_cast<u32>(panel.job.band.lower);
  }

  template <int Reach, class Team>
  TESSEL_FUNCTION u32 select_pivot(const Team& team, Offers& offers, const Row (&own)[rows], int k) const {
    const auto index_of = [&](const Row& row) { return static_cast<u32>(row.position) << warp_bits | team.warp(); };
    Contender candidate;
    TESSEL_UNROLL
    for (const Row& row : own) {
      const Contender contender{panel.job.pivoting ? pivot_magnitude(row.entries[0]) : 0, index_of(row)};
      if (takes_part(row, k) && rows == 1) {
        candidate = contender;
      } else if (takes_part(row, k)) {
        candidate.take_if_better(contender);
      }
    }
    const auto best = warp_argmax<64>(team, candidate);
    TESSEL_UNROLL
    for (const Row& row : own) {
      TESSEL_UNROLL
      for (int j = 0; j < Reach && index_of(row) == best.index; ++j) {
        offers.rows[team.warp()][j] = row.entries[j];
      }
    }
    if (team.lane() == 0) {
      offers.magnitudes[team.warp()] = best.magnitude;
      offers.indices[team.warp()] = best.index;
    }
    team.barrier();  // every warp's offer is written before they are compared
    const int warp = min(team.lane(), team.warps() - 1);
    return warp_argmax<64>(team, Contender{offers.magnitudes[warp], offers.indices[warp]}).index;
  }

  /// The step changes the first `changed` of the row's `entries`.
  template <int Reach>
  TESSEL_FUNCTION static void slide(Row& own, const T& l, const T* u, int changed, int entries) {
    if (changed >= entries) {
      TESSEL_UNROLL
      for (int j = 1; j < Reach; ++j) {
        own.entries[j - 1] = minus_product(own.entries[j], l, u[j]);
        compute_now(own.entries[j - 1]);
      }
    } else {
      TESSEL_UNROLL
      for (int j = 1; j < Reach; ++j) {
        own.entries[j - 1] = j < changed ? minus_product(own.entries[j], l, u[j]) : own.entries[j];
        compute_now(own.entries[j - 1]);
      }
    }
  }
};

/// A panel that is too tall for that is eliminated where it lies.
template <class T>
struct TallPanel {
  static constexpr int threads = tuning::panel_rows;
  static constexpr int teams_per_sm = 1;
  using Scratch = TeamArgmax<u64, threads>;

  PanelJob<T> panel;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const GpuTeamGroup<Team> group{team, scratch};
    const Matrix<T> a = panel.rest(team.index());
    PanelProgress<T> progress(panel, team.index());
    for (int k = 0; k < panel.steps(); ++k) {
      const int end = k + 1 + min(panel.job.band.lower, a.rows - k - 1);
      const int row = panel.job.pivoting ? group.argmax(k, end, [&](int i) { return pivot_magnitude(a(i, k)); }) : k;
      const T pivot = a(row, k);
      const T top = a(k, k);
      team.barrier();  // the column is read before it is changed

      const int cols_end = min(progress.advance(team, k, row, pivot), panel.steps());
      lu::swap_rows(group, a, k, row, k + 1, cols_end);
      group.each(end - k, [&](int i) {
        a(k + i, k) = i == 0 ? pivot : lu::multiplier(k + i == row ? top : a(k + i, k), pivot);
      });
      team.barrier();  // the multipliers and the pivot's row are in place before they are used

      update(team, a, k, end, cols_end);
      team.barrier();  // the next column is final before its pivot is sought
    }
    progress.store(team);
  }

 private:
  /// A thread loads a run of entries before it stores any, so that the loads overlap.
  template <class Team>
  TESSEL_FUNCTION static void update(const Team& team, const Matrix<T>& a, int k, int end, int cols_end) {
    constexpr int run = tuning::panel<T> / 2;
    for (int i = k + 1 + team.rank(); i < end; i += threads) {
      const T l = a(i, k);
      TESSEL_UNROLL_BY(1)
      for (int first = k + 1; first < cols_end; first += run) {
        T row[run];
        TESSEL_UNROLL
        for (int j = 0; j < run; ++j) {
          row[j] = first + j < cols_end ? minus_product(a(i, first + j), l, a(k, first + j)) : T{};
        }
        TESSEL_UNROLL
        for (int j = 0; j < run && first + j < cols_end; ++j) {
          a(i, first + j) = row[j];
        }
      }
    }
  }
};

}  // namespace tessel::detail::banded
