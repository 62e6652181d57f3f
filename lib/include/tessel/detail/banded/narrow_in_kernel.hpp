// A narrow band within a user's kernel, by the passes of narrow_pass.hpp. Either one thread takes them, or the lanes of
// a warp do: those load and store a step each, and between them all take every step.
#pragma once

#include <tessel/detail/banded/narrow_factor.hpp>
#include <tessel/detail/banded/narrow_sweeps.hpp>
#include <tessel/detail/banded/unblocked.hpp>

namespace tessel::detail::banded {

struct ThreadPasses {
  template <class Pass>
  TESSEL_FUNCTION static typename Pass::State take(const Pass& pass) {
    return take_pass<1>(pass, 0);
  }

  template <class T>
  TESSEL_FUNCTION static void conjugate(bool wanted, const Matrix<T>& b) {
    conjugate_sides(SingleThread(), wanted, b);
  }
};

/// `Warp` is UsersWarps::first_warp().
template <class Warp>
struct WarpPasses {
  const Warp& team;

  template <class Pass>
  TESSEL_FUNCTION typename Pass::State take(const Pass& pass) const {
    const auto item = pass.item(0);
    typename Pass::State state{};
    TESSEL_UNROLL_BY(1)
    for (int first = 0; first < pass.steps(); first += team.lanes()) {
      const int count = min(team.lanes(), pass.steps() - first);
      const auto given = pass.read(item, first + team.lane());
      decltype(pass.step(state, 0, given)) own{};
      TESSEL_UNROLL_BY(1)
      for (int lane = 0; lane < count; ++lane) {
        const auto done = pass.step(state, first + lane, record_of(given, lane));
        if (lane == team.lane()) {
          own = done;
        }
      }
      team.sync_lanes();  // each entry is read before another lane replaces it
      if (team.lane() < count) {
        pass.write(item, first + team.lane(), own);
      }
    }
    pass.end(state, 0);
    team.sync_lanes();  // other lanes take these entries next
    return state;
  }

  /// A lane has the same entries in the sweep with the transpose of U, which comes next unless the call ends.
  template <class T>
  TESSEL_FUNCTION void conjugate(bool wanted, const Matrix<T>& b) const {
    for (int i = team.lane(); wanted && !is_real<T> && i < b.rows; i += team.lanes()) {
      b(i, 0) = detail::conjugate(b(i, 0));
    }
  }

 private:
  template <class T, int Count>
  TESSEL_FUNCTION StepRecord<T, Count> record_of(StepRecord<T, Count> record, int lane) const {
    TESSEL_UNROLL
    for (T& value : record.values) {
      value = team.shuffle(value, lane);
    }
    record.pivot = team.shuffle(record.pivot, lane);
    return record;
  }
};

/// For one side.
template <class Passes, class T>
TESSEL_FUNCTION void substitute_by_passes(const Passes& passes, const Matrix<const T>& a,
                                          const Matrix<const int>& pivots, const Matrix<T>& b, const lu::Band& band,
                                          lu::Transposition how) {
  passes.conjugate(how.conjugated, b);
  const lu::SubstituteJob<T> job{1,   {how.transposed ? a.transposed() : a}, {pivots}, {b}, {}, nullptr, how.transposed,
                                 band};
  if (!how.transposed) {
    passes.take(NarrowLower<T>{{lower_sweep(job, Divider())}});
  }
  passes.take(NarrowUpper<T>{{upper_sweep(job, Divider())}});
  if (how.transposed) {
    passes.take(NarrowLowerTransposed<T>{{lower_sweep(job, Divider())}});
  }
  passes.conjugate(how.conjugated, b);
}

/// Factors, solves for b if that has a column, and returns the status.
template <class Passes, class T>
TESSEL_FUNCTION int solve_by_passes(const Passes& passes, const Matrix<T>& a, const Matrix<int>& pivots,
                                    const Matrix<T>& b, const lu::Band& band, bool pivoting) {
  int status = 0;
  passes.take(NarrowFactor<T>{{1, {a}, {pivots}, {&status}, pivoting, band}, {b}});
  if (b.cols == 0) {
    return status;
  }
  const lu::SubstituteJob<T> job{1, {a.read_only()}, {}, {b}, {}, nullptr, false, band};
  const bool finite = !passes.take(NarrowUpper<T>{{upper_sweep(job, Divider())}}).met_non_finite;
  return status == 0 && !finite ? b.rows + 1 : status;
}

}  // namespace tessel::detail::banded
