// The panel of a wide band's blocked LU: a team eliminates a few columns, and notes for each step how far its row
// reaches, which the update needs.
#pragma once

#include <tessel/detail/banded/tuning.hpp>
#include <tessel/detail/lu/gpu/register_row.hpp>
#include <tessel/detail/lu/unblocked.hpp>
#include <tessel/detail/team/group.hpp>

namespace tessel::detail::banded {

/// The steps from `first` on, of every system.
template <class T>
struct PanelJob {
  static constexpr int width = tuning::panel<T>;

  lu::FactorJob<T> job;
  /// For each system, the unblocked code's cols_end at each step of the last panel.
  int* cols_ends;
  int first;

  TESSEL_FUNCTION int steps() const { return min(+width, job.a.rows - first); }
  TESSEL_FUNCTION int rows() const { return steps() + min(job.band.lower, job.a.rows - first - steps()); }
  /// The matrix from the panel's corner on.
  TESSEL_FUNCTION Matrix<T> rest(i64 system) const {
    return job.a[system].block(first, first, job.a.rows - first, job.a.rows - first);
  }
  TESSEL_FUNCTION int* cols_ends_of(i64 system) const { return cols_ends + system * width; }
};

/// What carries over from step to step, and from panel to panel. Every thread has it, and one stores it.
template <class T>
class PanelProgress {
 public:
  TESSEL_FUNCTION PanelProgress(const PanelJob<T>& panel, i64 system)
      : panel_(panel),
        system_(system),
        cols_end_(panel.first > 0 ? panel.cols_ends_of(system)[PanelJob<T>::width - 1] : 0),
        status_(panel.first > 0 ? panel.job.status[system] : 0) {}

  /// Takes step k of the panel, and returns the end of the panel's columns that it changes.
  TESSEL_FUNCTION int advance(int k, int row, const T& pivot, bool stores) {
    const lu::FactorJob<T>& job = panel_.job;
    const int first = panel_.first;
    cols_end_ = max(cols_end_, first + row + 1 + min(job.band.upper, job.a.rows - 1 - first - row));
    status_ = lu::status_after(status_, first + k, pivot);
    if (stores) {
      job.pivots[system_](first + k, 0) = first + row;
      panel_.cols_ends_of(system_)[k] = cols_end_;
      job.status[system_] = status_;
    }
    return min(cols_end_ - first, panel_.steps());
  }

 private:
  const PanelJob<T>& panel_;
  i64 system_;
  int cols_end_;
  int status_;
};

/// A row in each thread's registers, as in lu/gpu/register_row.hpp. A row starts to slide when the band reaches it.
template <class T, int Threads>
struct RegisterPanel {
  static constexpr int threads = Threads;
  static constexpr int teams_per_sm = Threads <= 256 ? 2 : 1;
  static constexpr int width = PanelJob<T>::width;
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
    const lu::Band band = panel.job.band;
    const Matrix<T> a = panel.rest(team.index());
    const int steps = panel.steps();
    PanelProgress<T> progress(panel, team.index());
    lu::RegisterRow<T, width> own = load_row(a, team.rank());
    const int from_last = Threads - 1 - team.rank();  // the last threads are the likeliest to have no row
    lu::slide<width, lu::slide_granule<width>>(0, steps, steps, [&](int k, auto reach) {
      const bool takes_part = own.position >= k && own.position - k <= band.lower;
      Offers& offers = scratch.offers[k % 2];
      const u32 winner = select_pivot(team, offers, own, takes_part, reach);
      const T* const u = offers.rows[winner % (1U << warp_bits)];
      const auto row = static_cast<int>(winner >> warp_bits);
      const T pivot = u[0];
      const int changed = progress.advance(k, row, pivot, from_last == 0) - k;
      if (from_last < steps - k && from_last <= band.lower + band.upper) {
        a(k, k + from_last) = u[from_last];
      }
      own.position = own.position == row ? k : own.position == k ? row : own.position;
      if (takes_part && own.position > k) {
        const T l = lu::multiplier(own.entries[0], pivot);
        a(own.position, k) = l;
        update(own, l, u, changed, reach);
      }
    });
  }

 private:
  TESSEL_FUNCTION lu::RegisterRow<T, width> load_row(const Matrix<T>& a, int i) const {
    const lu::Band band = panel.job.band;
    const int begin = max(0, i - band.lower);
    const int count = i < panel.rows() ? min(panel.steps() - 1 - i, band.lower + band.upper) + i + 1 - begin : 0;
    lu::RegisterRow<T, width> own;
    own.position = i < panel.rows() ? i : lu::RegisterRow<T, width>::absent;
    TESSEL_UNROLL
    for (int j = 0; j < width; ++j) {
      own.entries[j] = j < count ? a(i, begin + j) : T{};
    }
    return own;
  }

  template <class Team, class Reach>
  TESSEL_FUNCTION u32 select_pivot(const Team& team, Offers& offers, const lu::RegisterRow<T, width>& own,
                                   bool takes_part, Reach /*reach*/) const {
    lu::PivotCandidate<T> candidate;
    if (takes_part) {
      candidate = {panel.job.pivoting ? pivot_magnitude(own.entries[0]) : 0,
                   static_cast<u32>(own.position << warp_bits | team.warp())};
    }
    const auto best = warp_argmax<64>(team, candidate);
    if (takes_part && candidate.index == best.index) {
      own.copy_to(offers.rows[team.warp()], lu::Reach<Reach::width, Reach::width>{});
    }
    if (team.lane() == 0) {
      offers.magnitudes[team.warp()] = best.magnitude;
      offers.indices[team.warp()] = best.index;
    }
    team.barrier();  // every warp's offer is written before they are compared
    const int warp = min(team.lane(), team.warps() - 1);
    return warp_argmax<64>(team, lu::PivotCandidate<T>{offers.magnitudes[warp], offers.indices[warp]}).index;
  }

  /// Slides the row, of which the step changes the first `changed` entries.
  template <class Reach>
  TESSEL_FUNCTION static void update(lu::RegisterRow<T, width>& own, const T& l, const T* u, int changed, Reach reach) {
    if (changed >= reach.entries) {
      TESSEL_UNROLL
      for (int j = 1; j < Reach::width; ++j) {
        own.entries[j - 1] = minus_product(own.entries[j], l, u[j]);
      }
    } else {
      TESSEL_UNROLL
      for (int j = 1; j < Reach::width; ++j) {
        own.entries[j - 1] = j < changed ? minus_product(own.entries[j], l, u[j]) : own.entries[j];
      }
    }
  }
};

/// A panel with more rows than a team has threads is eliminated where it lies.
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

      const int cols_end = progress.advance(k, row, pivot, team.rank() == 0);
      lu::swap_rows(group, a, k, row, k + 1, cols_end);
      group.each(end - k, [&](int i) {
        a(k + i, k) = i == 0 ? pivot : lu::multiplier(k + i == row ? top : a(k + i, k), pivot);
      });
      team.barrier();  // the multipliers and the pivot's row are in place before they are used

      update(team, a, k, end, cols_end);
      team.barrier();  // the next column is final before its pivot is sought
    }
  }

 private:
  /// A thread loads a whole row before it stores any of it, so that the loads overlap.
  template <class Team>
  TESSEL_FUNCTION static void update(const Team& team, const Matrix<T>& a, int k, int end, int cols_end) {
    constexpr int width = PanelJob<T>::width;
    for (int i = k + 1 + team.rank(); i < end; i += threads) {
      const T l = a(i, k);
      T row[width];
      TESSEL_UNROLL
      for (int j = 1; j < width; ++j) {
        row[j] = k + j < cols_end ? a(i, k + j) : T{};
      }
      TESSEL_UNROLL
      for (int j = 1; j < width; ++j) {
        if (k + j < cols_end) {
          a(i, k + j) = minus_product(row[j], l, a(k, k + j));
        }
      }
    }
  }
};

}  // namespace tessel::detail::banded
