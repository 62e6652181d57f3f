// Narrow bands on a CPU, by the passes of narrow_pass.hpp. Where systems lie side by side, a thread takes each step in
// a run of them.
#pragma once

#include <tessel/detail/banded/narrow_factor.hpp>
#include <tessel/detail/banded/narrow_sweeps.hpp>
#include <tessel/detail/banded/unblocked.hpp>

#include "banded/tuning.hpp"
#include "lu/share_items.hpp"

namespace tessel::detail::banded {

template <class Pass>
void run_pass(const Pass& pass, i64 first, int count) {
  if (count == 1) {
    const auto item = pass.item(first);
    typename Pass::State state{};
    for (int t = 0; t < pass.steps(); ++t) {
      pass.write(item, t, pass.step(state, t, pass.read(item, t)));
    }
    pass.end(state, first);
    return;
  }
  decltype(pass.item(0)) items[tuning::cpu::narrow_run];
  typename Pass::State states[tuning::cpu::narrow_run];
  for (int i = 0; i < count; ++i) {
    items[i] = pass.item(first + i);
    states[i] = {};
  }
  for (int t = 0; t < pass.steps(); ++t) {
    for (int i = 0; i < count; ++i) {
      pass.write(items[i], t, pass.step(states[i], t, pass.read(items[i], t)));
    }
  }
  for (int i = 0; i < count; ++i) {
    pass.end(states[i], first + i);
  }
}

/// Asks for all of a small system at once, if it lies together. Its diagonals are too short for the processor to.
template <class T>
[[gnu::always_inline]] inline void prefetch_system(const Matrices<const T>& a, const lu::Band& band, i64 system) {
  const int reach = band.lower + band.upper;
  if (a.row_stride + a.col_stride == 1 && a.cols <= tuning::cpu::short_diagonal) {
    for (int d = -reach; d <= band.lower; ++d) {
      for (int j = 0; j < a.cols; j += 64 / sizeof(T)) {
        __builtin_prefetch(&a[system](d, 0) + j, 0, 2);
      }
    }
  }
}

/// Calls visit(first, count) for runs of the items. If threads would share at most `most_singly`, they take one at a
/// time.
template <class Job, class Visit>
void share_runs(const CpuTeams& teams, const char* label, i64 items, const Job& job, i64 most_singly,
                const Visit& visit) {
  constexpr bool real = is_real<std::decay_t<decltype(*job.a.data)>>;
  const i64 least = job.a.stride == 1 ? tuning::cpu::least_run_bytes / sizeof(*job.a.data) : 1;
  const i64 even = max<i64>(ceil_div(items, teams.concurrency()), least);
  const bool shared = teams.concurrency() > 1 && items > (real ? least : tuning::cpu::most_unshared_complex);
  const bool singly = job.a.stride == 1 && shared && items <= most_singly;
  const i64 run = job.pivots.interleaved() && !singly ? min<i64>(tuning::cpu::narrow_run, even) : 1;
  lu::share_items(
      teams, label, ceil_div(items, run), run * job.a.rows * (real ? 16 : 128), 0,
      [&](i64 share, void* /*scratch*/) { visit(share * run, static_cast<int>(min(run, items - share * run))); });
}

/// If `conjugated`, so is b before and after.
template <class T>
void substitute_narrow(const CpuTeams& teams, const lu::SubstituteJob<T>& job, bool conjugated) {
  const Sweep<T> lower = lower_sweep(job);
  const NarrowUpper<T> upper{{upper_sweep(job)}};
  const auto solve = [&](i64 first, int count) {
    const auto conjugate_b = [&] {
      for (i64 item = first; item < first + count && conjugated; ++item) {
        const Strided<T> b = lower.item(item).b;
        conjugate_sides(SingleThread(), true, Matrix<T>{b.data, job.b.rows, 1, b.stride, b.stride});
      }
    };
    prefetch_system(lower.a, job.band, first % job.count);
    conjugate_b();
    if (!job.transposed) {
      run_pass(NarrowLower<T>{{lower}}, first, count);
    }
    run_pass(upper, first, count);
    if (job.transposed) {
      run_pass(NarrowLowerTransposed<T>{{lower}}, first, count);
    }
    conjugate_b();
  };
  share_runs(teams, "tessel::banded::substitute", lower.items(), job, tuning::cpu::most_solved_singly, solve);
}

/// Factors, and solves for b if that has columns.
template <class T>
void factor_and_solve_narrow(const CpuTeams& teams, const lu::FactorJob<T>& job, const Matrices<T>& b) {
  const NarrowFactor<T> factor{job, b.cols == 1 ? b : Matrices<T>{}};
  const lu::SubstituteJob<T> solve = substitution_within_band(job, b);
  share_runs(teams, "tessel::banded::factor", job.count, job, 0, [&](i64 first, int count) {
    prefetch_system(solve.a, job.band, first);
    run_pass(factor, first, count);
    if (b.cols == 1) {
      run_pass(NarrowUpper<T>{{upper_sweep(solve)}}, first, count);
    }
  });
  if (b.cols > 1) {
    substitute_narrow(teams, solve, false);
  }
}

}  // namespace tessel::detail::banded
