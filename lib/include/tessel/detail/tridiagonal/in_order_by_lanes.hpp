// The elimination of in_order.hpp, with its bits, by several lanes for each system. It is for batches that are too
// small to hide the latency of memory with a thread for each. The lanes are of one warp, or for the smallest batches of
// one team (crews.hpp).
//
// The lanes load a chunk each, which together make a stretch of the system, and a sweep passes through them as a relay.
// Nothing but arithmetic is then on its dependency chain. The relay's rounds use a division that has no branches, and
// only predict the state with which each chunk starts. Then each lane takes its steps exactly, from that state. If one
// ends otherwise than the next was predicted to start, the exact steps are repeated until none does.
#pragma once

#include <tessel/detail/backend/quick_divisor.hpp>
#include <tessel/detail/tridiagonal/in_order.hpp>
#include <tessel/detail/tridiagonal/relay.hpp>

namespace tessel::detail::tridiagonal {

/// The `width` lanes that share an item. A crew's spare lanes have no rows, and go through the motions.
template <class T, class Crew>
class ItemLanes {
 public:
  TESSEL_FUNCTION ItemLanes(const Crew& crew, const TridiagonalJob<T>& job, int width)
      : crew_(crew), width_(width), chunks_(chunks_of<T>(job.n())), place_(crew.rank() % width) {
    const int per_crew = crew.size() / width;
    const i64 item = crew.index() * per_crew + crew.rank() / width;
    working_ = crew.rank() / width < per_crew && item < job.items();
    item_ = working_ ? item : 0;
  }

  TESSEL_FUNCTION i64 item() const { return item_; }
  TESSEL_FUNCTION bool crew_is_idle() const { return !crew_.any(working_); }
  TESSEL_FUNCTION int stretches() const { return (chunks_ + width_ - 1) / width_; }
  /// This lane's. It is past the last if the lane has none.
  TESSEL_FUNCTION int chunk(int stretch) const { return working_ ? min(stretch * width_ + place_, chunks_) : chunks_; }
  TESSEL_FUNCTION bool ends_system() const { return chunk(stretches() - 1) == chunks_ - 1; }

  TESSEL_FUNCTION Relay<Crew> forward(int stretch) const {
    return {crew_, length(stretch), max(crew_.rank() - 1, 0), place_ > 0 && chunk(stretch) < chunks_, warp_of(place_)};
  }
  TESSEL_FUNCTION Relay<Crew> backward(int stretch) const {
    return {crew_, length(stretch), min(crew_.rank() + 1, crew_.size() - 1), working_ && place_ < length(stretch) - 1,
            warp_of(length(stretch) - 1) - warp_of(place_)};
  }

  /// Gives all of the item's lanes the words of the one that ends a stretch, or of the one that starts it.
  template <int Words>
  TESSEL_FUNCTION void share_last(int stretch, T (&words)[Words]) const {
    crew_.fetch(words, lane_at(length(stretch) - 1));
  }
  template <int Words>
  TESSEL_FUNCTION void share_first(T (&words)[Words]) const {
    crew_.fetch(words, lane_at(0));
  }

  /// The least that is not 0 among the item's lanes.
  TESSEL_FUNCTION int first_status(int own) const {
    int least = 0;
    const int lanes = crew_.any(own != 0) ? width_ : 0;
    for (int place = 0; place < lanes; ++place) {
      int other[1] = {own};
      crew_.fetch(other, lane_at(place));
      least = least == 0 || (other[0] != 0 && other[0] < least) ? other[0] : least;
    }
    return least;
  }

 private:
  TESSEL_FUNCTION int length(int stretch) const { return min(width_, chunks_ - stretch * width_); }
  TESSEL_FUNCTION int warp_of(int place) const { return place / crew_.team.lanes(); }
  TESSEL_FUNCTION int lane_at(int place) const { return min(crew_.rank() - place_ + place, crew_.size() - 1); }

  const Crew& crew_;
  int width_;
  int chunks_;
  int place_;
  bool working_;
  i64 item_;
};

/// WaitingRow::advance for each row, as far as a quick division foretells it.
template <bool Swaps, class T>
TESSEL_FUNCTION void predict_elimination(const ChunkRows<T>& rows, T (&waiting)[3]) {
  TESSEL_UNROLL
  for (int slot = 0; slot < tuning::chunk_rows<T>; ++slot) {
    const T(&row)[4] = rows[slot];
    const bool moved = Swaps && quick_magnitude(row[0]) > quick_magnitude(waiting[0]);
    const T l =
        QuickDivisor<T>::predicted_quotient(either(moved, waiting[0], row[0]), either(moved, row[0], waiting[0]));
    waiting[0] = minus_product(either(moved, waiting[1], row[1]), l, either(moved, row[1], waiting[1]));
    waiting[1] = minus_product(either(moved, T{}, row[2]), l, either(moved, row[2], T{}));
    step_forward(waiting[2], row[3], l, moved);
  }
}

/// A guess from the columns that the chunk has whole: elimination swaps no rows if all are diagonally dominant.
template <class T>
TESSEL_FUNCTION bool may_swap(const ChunkRows<T>& rows) {
  bool dominant = true;
  TESSEL_UNROLL
  for (int slot = 1; slot + 1 < tuning::chunk_rows<T>; ++slot) {
    const auto others = rounded_sum(quick_magnitude(rows[slot - 1][2]), quick_magnitude(rows[slot + 1][0]));
    dominant = all_hold(dominant, others <= quick_magnitude(rows[slot][1]));
  }
  return !dominant;
}

/// Ahead of row 0, which has no lower entry, this leaves that row waiting.
template <class T>
TESSEL_FUNCTION WaitingRow<T> row_of_identity() {
  return {{T(1), T{}, T{}}};
}

/// The forward sweep through a stretch. `start` has the row that waits for the stretch, and gets the one that waits for
/// this lane's chunk. eliminate(waiting) takes the exact steps on `rows`, and the row that they leave is returned.
template <class T, class Crew, class Eliminate>
TESSEL_FUNCTION WaitingRow<T> sweep_forward(const Relay<Crew>& relay, const TridiagonalSystem<T>& system, int chunk,
                                            ChunkRows<T>& rows, WaitingRow<T>& start, const Eliminate& eliminate) {
  TESSEL_UNROLL_BY(1)
  for (int attempt = 0;; ++attempt) {
    system.load(min(chunk * tuning::chunk_rows<T>, system.n), system.n, rows);
    if (attempt == 0 && !relay.crew.any(may_swap(rows))) {
      relay.run(start.entries, [&](T(&waiting)[3]) { predict_elimination<false>(rows, waiting); });
    } else if (attempt < 2) {
      relay.run(start.entries, [&](T(&waiting)[3]) { predict_elimination<true>(rows, waiting); });
      attempt = 1;
    }
    WaitingRow<T> end = start;
    eliminate(end);
    if (!relay.hand_on(end.entries, start.entries)) {
      return end;
    }
  }
}

/// The backward sweep through a stretch. `after` has the two unknowns that the stretch starts from, and gets those that
/// this lane's chunk leaves. Returns whether the chunk's unknowns are finite.
template <class T, class Crew>
TESSEL_FUNCTION bool sweep_backward(const Relay<Crew>& relay, Strided<T> b, int n, int chunk, const ChunkRows<T>& rows,
                                    T (&after)[2]) {
  constexpr int chunk_rows = tuning::chunk_rows<T>;
  QuickDivisor<T> pivots[chunk_rows];
  TESSEL_UNROLL
  for (int slot = 0; slot < chunk_rows; ++slot) {
    pivots[slot] = QuickDivisor<T>(rows[slot][0]);
  }
  relay.run(after, [&](T(&x)[2]) {
    TESSEL_UNROLL
    for (int slot = chunk_rows - 1; slot >= 0; --slot) {
      const T(&row)[4] = rows[slot];
      const T solved = pivots[slot].divide(minus_product(minus_product(row[3], row[2], x[1]), row[1], x[0]));
      const bool there = chunk * chunk_rows + slot < n;
      x[1] = there ? x[0] : x[1];
      x[0] = there ? solved : x[0];
    }
  });
  TESSEL_UNROLL_BY(1)
  while (true) {
    T x[3] = {T{}, after[0], after[1]};
    const bool finite = solve_chunk(b, n, chunk, rows, x);
    const T left[2] = {x[1], x[2]};
    if (!relay.hand_on(left, after)) {
      copy_row(left, after);
      return finite;
    }
  }
}

template <class T, class Crew>
TESSEL_FUNCTION void run_by_lanes(const SolveInOrder<T>& step, const ItemLanes<T, Crew>& lanes) {
  const TridiagonalSystem<T> system = step.job[lanes.item()];
  const int n = system.n;
  const int last = lanes.stretches() - 1;
  const Strided<T> kept{step.workspace + lanes.item() * step.workspace_of_item(n)};
  WaitingRow<T> start = row_of_identity<T>();
  T after[2] = {};
  int status = 0;
  bool finite = true;
  TESSEL_UNROLL_BY(1)
  for (int visit = 0; visit <= (system.b.data != nullptr ? 2 * last : last); ++visit) {
    const int stretch = visit <= last ? visit : 2 * last - visit;
    const int chunk = lanes.chunk(stretch);
    const bool has_checkpoint = stretch < last && chunk > 0 && chunk < chunks_of<T>(n);
    Relay<Crew> relay = lanes.forward(stretch);
    if (visit > last) {
      relay.length = 1;
      relay.follows = false;
      if (has_checkpoint) {
        start.keep_or_restore(kept.from(3 * (chunk - 1)), false);
      }
    }
    ChunkRows<T> rows;
    const int before = status;
    WaitingRow<T> end = sweep_forward(relay, system, chunk, rows, start, [&](WaitingRow<T>& waiting) {
      status = eliminate_chunk(system, chunk, rows, waiting, before, IgnoreSteps());
    });
    if (visit < last && has_checkpoint) {
      start.keep_or_restore(kept.from(3 * (chunk - 1)), true);
    }
    lanes.share_last(stretch, end.entries);
    start = end;
    if (visit == last) {
      status = lu::status_after(status, n - 1, end.entries[0]);
      after[0] = quotient(end.entries[2], end.entries[0]);
    }
    if (visit >= last && system.b.data != nullptr) {
      finite = sweep_backward(lanes.backward(stretch), system.b, n, chunk, rows, after) && finite;
      lanes.share_first(after);
    }
  }
  status = lanes.first_status(status == 0 && !finite ? n + 1 : status);
  if (lanes.ends_system()) {
    step.job.conclude(lanes.item(), status);
  }
}

template <class T, class Crew>
TESSEL_FUNCTION void run_by_lanes(const FactorInOrder<T>& step, const ItemLanes<T, Crew>& lanes) {
  const TridiagonalSystem<T> system = step.job[lanes.item()];
  WaitingRow<T> start = row_of_identity<T>();
  int status = 0;
  TESSEL_UNROLL_BY(1)
  for (int stretch = 0; stretch < lanes.stretches(); ++stretch) {
    const int chunk = lanes.chunk(stretch);
    ChunkRows<T> rows;
    const int before = status;
    start = sweep_forward(lanes.forward(stretch), system, chunk, rows, start, [&](WaitingRow<T>& waiting) {
      status = step.factor_chunk(lanes.item(), system, chunk, rows, waiting, before);
    });
    lanes.share_last(stretch, start.entries);
  }
  status = lanes.first_status(lu::status_after(status, system.n - 1, start.entries[0]));
  if (lanes.ends_system()) {
    step.finish(lanes.item(), start, status);
  }
}

/// The forward sweep has no division, so its rounds are exact.
template <class T, class Crew>
TESSEL_FUNCTION void run_by_lanes(const SolveWithFactors<T>& step, const ItemLanes<T, Crew>& lanes) {
  const FactoredSystem<T> system = step.system_of(lanes.item());
  T waiting[1] = {lanes.chunk(0) == 0 ? system.b[0] : T{}};
  TESSEL_UNROLL_BY(1)
  for (int stretch = 0; stretch < lanes.stretches(); ++stretch) {
    const int chunk = lanes.chunk(stretch);
    const auto steps = system.load_steps(chunk);
    lanes.forward(stretch).run(waiting, [&](T(&side)[1]) {
      const T first = side[0];
      TESSEL_UNROLL
      for (int slot = 0; slot < tuning::chunk_rows<T>; ++slot) {
        step_forward(side[0], steps.sides[slot], steps.multipliers[slot], steps.moves[slot]);
        side[0] = slot == 0 && chunk == 0 ? first : side[0];
      }
    });
    system.take_steps(chunk, steps, waiting[0]);
    lanes.share_last(stretch, waiting);
  }
  T after[2] = {quotient(waiting[0], system.entries(0, 0)), T{}};
  TESSEL_UNROLL_BY(1)
  for (int stretch = lanes.stretches() - 1; stretch >= 0; --stretch) {
    ChunkRows<T> rows = {};
    system.load_pivot_rows(lanes.chunk(stretch), rows);
    sweep_backward(lanes.backward(stretch), system.b, system.n, lanes.chunk(stretch), rows, after);
    lanes.share_first(after);
  }
}

/// The kernel that takes a step of in_order.hpp with `width` lanes for each item.
template <class T, class Step, class Crews>
struct ByLanes {
  static constexpr int threads = Crews::threads;
  static constexpr int teams_per_sm = tuning::relay_teams_per_sm * tuning::team_threads / threads;
  using Scratch = typename Crews::Scratch;

  Step step;
  int width;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const typename Crews::template Crew<Team> crew(team, scratch);
    const ItemLanes<T, typename Crews::template Crew<Team>> lanes(crew, step.job, width);
    if (!lanes.crew_is_idle()) {
      run_by_lanes(step, lanes);
    }
  }
};

}  // namespace tessel::detail::tridiagonal
