// A weighted histogram of few rows, whose teams need not meet. Each team reads all rows, keeps a few whole sums in
// scratch, and rounds them. A sum is held as short digits in 32-bit words, which so few weights cannot overflow, so a
// weight is five atomics that wait for no carry.
#pragma once

#include <tessel/detail/histogram/gpu/windows.hpp>
#include <tessel/detail/histogram/round_sum.hpp>

namespace tessel::detail::histogram {

struct AddFewWeights {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_sm = tuning::teams_per_sm;
  /// Each is one copy of one sum, and has a bank of scratch.
  static constexpr int slots = 32;
  static constexpr int digits_per_limb = 4;
  static constexpr int digit_bits = LimbSpan::spacing / digits_per_limb;
  static constexpr u32 digit_mask = (1U << digit_bits) - 1;
  static constexpr int limbs = reduce::AllLimbs::count;
  static_assert(tuning::most_few_weights <= INT32_MAX >> digit_bits);

  struct Scratch {
    u32 digits[limbs * digits_per_limb * slots];
    u64 sums[slots][ExactTable::sum_words + 1];
  };

  WeightedJob job;
  RoundedOutput output;
  int team_sums;
  int copies;
  bool even = job.points.are_even();

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const i64 first_sum = i64{team.index()} * team_sums;
    const auto own_sums = static_cast<int>(min<i64>(team_sums, job.sums.size - first_sum));
    for (int i = team.rank(); i < limbs * digits_per_limb * slots; i += threads) {
      scratch.digits[i] = 0;
    }
    if (team.rank() < slots) {
      scratch.sums[team.rank()][limbs] = 0;
    }
    team.barrier();  // the digits are zero before they are added to
    TESSEL_UNROLL_BY(1)
    for (i64 row = team.rank(); row < job.points.n; row += threads * batch) {
      add_rows(scratch, {row, threads, job.points.n - 1}, first_sum, own_sums, team.lane() & (copies - 1));
    }
    team.barrier();  // the digits are complete before they are joined
    TESSEL_UNROLL_BY(1)
    for (int i = team.rank(); i < own_sums * limbs; i += threads) {
      scratch.sums[i % own_sums][i / own_sums] = joined(scratch, i % own_sums, i / own_sums);
    }
    team.barrier();  // the limbs are complete before they are rounded
    if (team.rank() < own_sums) {
      output.store(first_sum + team.rank(), ExactSum<false>(scratch.sums[team.rank()]));
    }
  }

 private:
  static constexpr int batch = tuning::points_in_flight;

  TESSEL_FUNCTION void add_rows(Scratch& scratch, const RowBatch& rows, i64 first_sum, int own_sums, int copy) const {
    double weights[batch];
    i64 bins[batch];
    job.weights.read(rows, weights);
    place_rows(job.points, even, rows, bins);
    const auto columns = static_cast<int>(job.columns);
    TESSEL_UNROLL_BY(1)
    for (int column = 0; column < columns; ++column) {
      if (column > 0) {
        job.weights.shifted(column * job.column_bytes).read(rows, weights);
      }
      TESSEL_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (const int sum = static_cast<int>(bins[i]) * columns + column - static_cast<int>(first_sum);
            sum >= 0 && sum < own_sums) {
          add(scratch, sum, copy, weights[i]);
        }
      }
    }
  }

  TESSEL_OUTLINED static void add_whole(ExactSum<true> sum, double weight) { sum.add(weight); }

  TESSEL_FUNCTION void add(Scratch& scratch, int sum, int copy, double weight) const {
    if (!is_finite(weight)) {
      add_whole(ExactSum<true>(scratch.sums[sum]), weight);  // which touches no limb
      return;
    }
    const SplitDouble parts(weight);
    const int lowest = parts.position / digit_bits;
    const int shift = parts.position - lowest * digit_bits;
    u32* const words = scratch.digits + lowest * slots + sum * copies + copy;
    TESSEL_UNROLL
    for (int i = 0; i <= digits_per_limb; ++i) {
      const u32 digit =
          static_cast<u32>(i == 0 ? parts.digits << shift : parts.digits >> (i * digit_bits - shift)) & digit_mask;
      add_relaxed(words + i * slots, parts.negative ? 0 - digit : digit);
    }
  }

  /// A limb's highest digit leaves what it has carried to the next limb. The last limbs are beyond every weight.
  TESSEL_FUNCTION u64 joined(const Scratch& scratch, int sum, int limb) const {
    u32 totals[digits_per_limb + 1] = {};
    for (int slot = sum * copies; slot < (sum + 1) * copies; ++slot) {
      TESSEL_UNROLL
      for (int i = 0; i <= digits_per_limb; ++i) {
        totals[i] += i > 0 || limb > 0 ? scratch.digits[(limb * digits_per_limb + i - 1) * slots + slot] : 0;
      }
    }
    i64 word = totals[digits_per_limb] & digit_mask;
    TESSEL_UNROLL
    for (int i = digits_per_limb - 1; i > 0; --i) {
      word = word * (1 << digit_bits) + static_cast<int>(totals[i]);
    }
    return static_cast<u64>(word + (static_cast<int>(totals[0]) >> digit_bits));
  }
};

/// Returns false, having done nothing, if the weights or the sums are too many.
template <class Exec>
bool add_few_weights(const Exec& exec, const WeightedJob& job, const RoundedOutput& output) {
  const int sms = device_of(exec).sms;
  const i64 team_sums = ceil_div(job.sums.size, sms);
  const i64 most = job.sums.size < sms ? tuning::most_few_weights_with_idle_sms : tuning::most_few_weights;
  int copies = tuning::most_copies_of_few_weights;
  while (copies * team_sums > AddFewWeights::slots) {
    copies /= 2;
  }
  if (copies == 0 || job.points.n > tuning::few_weights_per_copy * copies || job.points.n * job.columns > most) {
    return false;
  }
  launch_gpu(exec, "tessel::histogram::add_few_weights", ceil_div(job.sums.size, team_sums),
             AddFewWeights{job, output, static_cast<int>(team_sums), copies});
  return true;
}

}  // namespace tessel::detail::histogram
