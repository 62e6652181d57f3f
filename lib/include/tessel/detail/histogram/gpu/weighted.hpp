// The GPU's weighted histogram, in one launch that the host need not wait for.
//
// Sums that are only to be rounded get a few words each, at exponents that a sample of the weights suggests. The teams
// add to them, and then round. If some weight did not fit, they instead find the range of all weights, and then take as
// many sums at a time as the workspace holds with the words that this range needs.
#pragma once

#include <tessel/detail/histogram/gpu/windows.hpp>
#include <tessel/detail/histogram/round_sum.hpp>
#include <tessel/detail/team/phases.hpp>

namespace tessel::detail::histogram {

/// In global memory, and zeros at the start.
struct alignas(16) WeighingState {
  PhaseCounters phases;
  WeightRange range;
  u32 missed;
};

/// Stores the range that each team of AddWeights will find.
struct SampleWeights {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_sm = tuning::teams_per_sm;
  using Scratch = WeightRange;

  WeightedJob job;
  u64* range;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const WeightRange sampled = sample_weights(team, job, 0, job.points.n - 1, scratch);
    if (team.rank() == 0) {
      *range = u64{sampled.below_beyond} << 32 | sampled.above_top;
    }
  }
};

struct AddWeights {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_sm = tuning::teams_per_sm;

  struct alignas(16) Scratch {
    WeightRange sampled;
    WeightRange of_chunk;
    u32 ticket;
  };

  WeightedJob job;
  WindowLayout layout;
  i64 chunk_rows;
  /// If null, the job's sums are whole, and are only added to. Otherwise their memory has `words_per_sum`, all zero.
  WeighingState* state = nullptr;
  int words_per_sum = 0;
  /// The words that it has in all.
  i64 room_words = 0;
  RoundedOutput output = {};
  /// So many of those stay in the device's cache.
  i64 cached_words = 0;
  bool even = job.points.are_even();

  enum class Step { clear, add, round, measure, none };

  struct Task {
    Step step;
    SpanTable table;
    i64 first_sum = 0;
    bool is_last = false;
  };

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (guesses()) {
      sample_weights(team, job, 0, job.points.n - 1, scratch.sampled);
    }
    const bool takes_tickets = state != nullptr && team.count() > 1;
    for (int turn = 0;; ++turn) {
      const PhaseShare share =
          takes_tickets ? claim_share(team, &state->phases, scratch.ticket) : PhaseShare{turn, team.index()};
      const Task task = task_of(share.phase, scratch);
      take_share(team, scratch, task, share.index);
      if (task.is_last) {
        return;
      }
      finish_share(team, takes_tickets ? &state->phases : nullptr);
    }
  }

  TESSEL_FUNCTION bool guesses() const {
    return state != nullptr && words_per_sum < ExactTable::sum_words && job.points.n > 0;
  }

  /// If a sum's words lie together, more weights have their two limbs in one sector.
  TESSEL_FUNCTION SpanTable table_of(i64 size, LimbSpan span) const {
    return size * span.words() <= cached_words ? SpanTable{job.sums.words, size, span, span.words(), 2}
                                               : SpanTable::by_pairs(job.sums.words, size, span);
  }

  /// A last task has a share for each team, so a team may leave after one.
  TESSEL_FUNCTION Task task_of(int phase, const Scratch& scratch) const {
    const i64 size = job.sums.size;
    if (state == nullptr) {
      return {Step::add, job.sums.as_span(), 0, true};
    }
    if (phase < 2) {
      const WeightRange sampled = guesses() ? scratch.sampled : WeightRange();
      const SpanTable table = table_of(size, LimbSpan::guessed(sampled, words_per_sum));
      const bool in_vain = sampled.bottom() < table.span.base;
      if (phase == 0) {
        return {in_vain ? Step::none : Step::add, table};
      }
      return in_vain || state->missed != 0 ? Task{Step::measure, table} : Task{Step::round, table, 0, true};
    }
    const LimbSpan span = LimbSpan::holding(state->range, layout.bits());
    const i64 at_once = room_words / span.words();
    const i64 first = (phase - 2) / 3 * at_once;
    const auto step = static_cast<Step>((phase - 2) % 3);
    return {step, table_of(min(at_once, size - first), span), first, step == Step::round && first + at_once >= size};
  }

  template <class Team>
  TESSEL_FUNCTION void take_share(const Team& team, Scratch& scratch, const Task& task, int share) const {
    const TeamAmong<Team> among{team.rank(), share, team.count()};
    if (task.step == Step::add) {
      const WindowAdder adder{job, layout, task.table, task.first_sum, words_after(scratch), even};
      for (i64 first = share * chunk_rows; first < job.points.n; first += team.count() * chunk_rows) {
        if (!adder.add_chunk(team, first, min(first + chunk_rows, job.points.n) - 1, scratch.of_chunk)) {
          store_relaxed(&state->missed, 1U);
        }
        team.barrier();  // the windows are read before the next chunk clears them
      }
    } else if (task.step == Step::round) {
      const int first = (team.warp() * team.count() + share) * team.lanes() + team.lane();  // few sums busy all SMs
      TESSEL_UNROLL_BY(1)
      for (i64 i = first; i < task.table.size; i += among.launch_size()) {
        output.store(task.first_sum + i, task.table.at<false>(i));
      }
    } else if (task.step == Step::clear) {
      for (i64 i = among.launch_rank(); i < task.table.size * task.table.span.words(); i += among.launch_size()) {
        task.table.words[i] = 0;
      }
    } else if (task.step == Step::measure) {
      measure(team, among);
    }
  }

  template <class Team>
  TESSEL_FUNCTION void measure(const Team& team, const TeamAmong<Team>& among) const {
    constexpr int batch = tuning::points_in_flight;
    WeightRange own;
    for (i64 row = among.launch_rank(); row < job.points.n; row += batch * among.launch_size()) {
      for (i64 column = 0; column < job.columns; ++column) {
        double weights[batch];
        job.weights.shifted(column * job.column_bytes).read({row, among.launch_size(), job.points.n - 1}, weights);
        TESSEL_UNROLL
        for (const double weight : weights) {
          own.widen(weight);
        }
      }
    }
    own = {team.template reduce_max<threads>(own.above_top), team.template reduce_max<threads>(own.below_beyond)};
    if (team.lane() == 0) {
      own.merge_into(state->range);
    }
  }
};

}  // namespace tessel::detail::histogram
