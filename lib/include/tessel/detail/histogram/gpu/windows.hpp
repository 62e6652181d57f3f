// Adds weights to exact sums, on a GPU. For each chunk of rows a team samples the weights' exponents, adds the weights
// to fixed-point windows in scratch by integer atomics, and adds those windows to the sums.
#pragma once

#include <tessel/detail/histogram/gpu/many_bins.hpp>

namespace tessel::detail::histogram {

/// How a team's scratch is shared out: word w of copy c of a slot is at (w * slots + slot) * copies + c.
struct WindowLayout {
  /// If there are fewer slots than sums, they go through a BinCache, whose words come after them.
  bool cached;
  u32 slots;
  int words;
  int copies;

  /// Each team has about so many weights, and room for `most_words`.
  static WindowLayout for_sums(i64 sums, i64 team_weights, int most_words) {
    constexpr int least = tuning::least_window_words;
    if (sums * least > most_words || sums * tuning::least_weights_per_window > team_weights) {
      return {true, BinCache::slots_for(team_weights, least), least, 1};
    }
    const auto room = static_cast<int>(max<i64>(least, min<i64>(tuning::table_words, team_weights) / sums));
    const int words = max(+least, min(room / tuning::wanted_window_copies, +tuning::max_window_words));
    int copies = tuning::max_copies;
    while (copies * words > room) {
      copies /= 2;
    }
    return {false, static_cast<u32>(sums), words, copies};
  }

  TESSEL_FUNCTION int word_stride() const { return static_cast<int>(slots) * copies; }
  TESSEL_FUNCTION int window_words() const { return word_stride() * words; }
  TESSEL_FUNCTION int all_words() const {
    return window_words() + (cached ? BinCache::words_per_slot * static_cast<int>(slots) : 0);
  }
  /// The bits of a window that take weights. Its last word takes only carries, and has the sign.
  TESSEL_FUNCTION int bits() const { return 32 * (words - 1); }
};

/// The range of a weight for each thread, from rows spread evenly between these. `range` is in scratch.
template <class Team>
TESSEL_FUNCTION WeightRange sample_weights(const Team& team, const WeightedJob& job, i64 first, i64 last,
                                           WeightRange& range) {
  double sampled[1];
  job.weights.shifted(static_cast<u32>(team.rank()) % static_cast<u32>(job.columns) * job.column_bytes)
      .read({first + (last - first) * team.rank() / (Team::threads - 1), 0, last}, sampled);
  if (team.rank() == 0) {
    range = {};
  }
  WeightRange own;
  own.widen(sampled[0]);
  own = {team.template reduce_max<max_team_threads>(own.above_top),
         team.template reduce_max<max_team_threads>(own.below_beyond)};
  team.barrier();  // scratch is clear before it is added to
  if (team.lane() == 0) {
    own.merge_into(range);
  }
  team.barrier();  // all agree on the range
  return range;
}

/// Points::place, where `even` is Points::are_even.
template <int N>
TESSEL_FUNCTION void place_rows(const Points& points, bool even, const RowBatch& rows, i64 (&bins)[N]) {
  if (even) {
    int even_bins[N];
    points.place_evenly(rows, even_bins);
    TESSEL_UNROLL
    for (int i = 0; i < N; ++i) {
      bins[i] = even_bins[i];
    }
  } else {
    points.place(rows, 0, bins);
  }
}

/// Weights seldom spread over many binades. So a team keeps in scratch only a window of each sum, below the largest
/// weight that it has sampled. A weight that does not fit, or whose sum has no slot, goes straight to the table.
struct WindowAdder {
  static constexpr int batch = tuning::points_in_flight;

  const WeightedJob& job;
  const WindowLayout& layout;
  /// It has the sums from `first_sum` on. Weights for others are left out.
  SpanTable table;
  i64 first_sum;
  u32* words;
  bool even;

  /// Returns false if the table's limbs could not hold something that this thread added.
  template <class Team>
  TESSEL_FUNCTION bool add_chunk(const Team& team, i64 first, i64 last, WeightRange& range) const {
    TESSEL_UNROLL_BY(1)
    for (int i = team.rank(); i < layout.all_words(); i += Team::threads) {
      words[i] = i < layout.window_words() ? 0 : +BinCache::vacant;
    }
    const int top = sample_weights(team, job, first, last, range).top();
    // A window that reached past the table's limbs would put the sign of a negative sum there.
    const int end = table.span.base + (table.span.count - 1) * LimbSpan::spacing - 1;
    const int base = max(table.span.base, min(top + 53 + tuning::window_margin, end) - layout.bits());
    bool held = true;
    for (i64 row = first; row <= last; row += Team::threads * batch) {
      held &= add_rows(team, {row + team.rank(), Team::threads, last}, base);
    }
    team.barrier();  // the windows are complete before they are read
    return close_windows(team, base) && held;
  }

 private:
  template <class Team>
  TESSEL_FUNCTION bool add_rows(const Team& team, const RowBatch& rows, int base) const {
    double weights[batch];
    i64 bins[batch];
    job.weights.read(rows, weights);  // first, so that their loads overlap those of the points
    place_rows(job.points, even, rows, bins);
    u32* const own_copy = words + (team.lane() & (layout.copies - 1));
    bool held = true;
    for (i64 column = 0; column < job.columns; ++column) {
      if (column > 0) {
        job.weights.shifted(column * job.column_bytes).read(rows, weights);
      }
      TESSEL_UNROLL
      for (int i = 0; i < batch; ++i) {
        const i64 sum = bins[i] * job.columns + column - first_sum;
        const bool is_left =
            static_cast<u64>(sum) < static_cast<u64>(table.size) && !add_in_window(own_copy, sum, weights[i], base);
        if (team.ballot(is_left) != 0) {
          held &= add_in_pairs(team, is_left ? sum : -1, weights[i]);
        }
      }
    }
    return held;
  }

  /// Returns false, having added nothing, if the weight or its sum has no place in scratch.
  TESSEL_FUNCTION bool add_in_window(u32* own_copy, i64 sum, double weight, int base) const {
    const SplitDouble parts(weight);
    const int place = parts.position - base;
    if (!is_finite(weight) || place < 0 || place + 53 > layout.bits()) {
      return parts.digits == 0;
    }
    const u32 slot = layout.cached ? BinCache(words + layout.window_words(), layout.slots).find(static_cast<u64>(sum))
                                   : static_cast<u32>(sum);
    if (slot == BinCache::vacant) {
      return false;
    }
    // Long addition, or subtraction, by atomics: each tells whether it carried.
    u32* word = own_copy + slot * layout.copies + place / 32 * layout.word_stride();
    auto part = static_cast<u32>(parts.digits << place % 32);
    u64 rest = parts.digits >> (32 - place % 32);
    TESSEL_UNROLL_BY(1)
    for (int left = layout.words - place / 32; left > 0; --left, word += layout.word_stride()) {
      const u32 before = add_relaxed(word, parts.negative ? 0 - part : part);
      rest += (parts.negative ? before : ~before) < part ? 1 : 0;
      if (rest == 0) {
        break;
      }
      part = static_cast<u32>(rest);
      rest >>= 32;
    }
    return true;
  }

  /// All lanes call it, with a negative `sum` if they have nothing to add. Two neighbours add the two limbs of each
  /// one's weight, which memory serves as one request.
  template <class Team>
  TESSEL_FUNCTION bool add_in_pairs(const Team& team, i64 sum, double weight) const {
    const SplitDouble parts(weight);
    const int place = parts.position - table.span.base;
    bool held = true;
    if (sum >= 0 && (!is_finite(weight) || place < 0 || place >= (table.span.count - 1) * LimbSpan::spacing)) {
      held = add_alone(table.at(sum), weight);
      sum = -1;
    }
    const reduce::LimbParts own(parts.digits, max(place, 0), parts.negative);
    const int odd = team.lane() % 2;
    const i64 target = sum * 64 + own.limb;
    const i64 others_target = team.shuffle(target, team.lane() ^ 1);
    const u64 others_part = team.shuffle(odd != 0 ? own.low : own.high, team.lane() ^ 1);
    const i64 targets[2] = {odd != 0 ? others_target : target, odd != 0 ? target : others_target};
    const u64 amounts[2] = {odd != 0 ? others_part : own.low, odd != 0 ? own.high : others_part};
    u64 befores[2] = {};
    TESSEL_UNROLL
    for (int turn = 0; turn < 2; ++turn) {
      if (targets[turn] >= 0) {
        befores[turn] = add_relaxed(table.at(targets[turn] / 64).limb(targets[turn] % 64 + odd), amounts[turn]);
      }
    }
    TESSEL_UNROLL
    for (int turn = 0; turn < 2; ++turn) {
      if (const u64 carry = reduce::carry_of(befores[turn], amounts[turn]); carry != 0) {
        held &= carry_alone(table.at(targets[turn] / 64), static_cast<int>(targets[turn] % 64) + odd + 1, carry);
      }
    }
    return held;
  }

  using Sum = ExactSum<true, reduce::SomeLimbs>;
  TESSEL_OUTLINED static bool add_alone(Sum sum, double weight) { return sum.add(weight); }
  TESSEL_OUTLINED static bool carry_alone(Sum sum, int limb, u64 carry) { return sum.add_to_limb(limb, carry); }

  /// Neighbouring lanes add to the limbs of one sum, and memory serves those of a sector as one request.
  template <class Team>
  TESSEL_FUNCTION bool close_windows(const Team& team, int base) const {
    constexpr int together = tuning::limbs_in_flight;
    const int place = base - table.span.base;
    const int first_limb = place / LimbSpan::spacing;
    const int limbs = (place + layout.bits()) / LimbSpan::spacing + 2 - first_limb;
    const int count = static_cast<int>(layout.slots) * limbs;
    const auto sum_of = [&](int i) {
      return table.at(layout.cached ? words[layout.window_words() + i / limbs] : i / limbs);
    };
    bool held = true;
    TESSEL_UNROLL_BY(1)
    for (int first = team.rank(); first < count; first += together * Team::threads) {
      u64 amounts[together];
      u64 befores[together] = {};
      TESSEL_UNROLL
      for (int k = 0; k < together; ++k) {
        const int i = first + k * Team::threads;
        const int limb = first_limb + i % limbs;
        amounts[k] = i < count ? amount_for_limb(i / limbs, limb * LimbSpan::spacing - place) : 0;
        if (amounts[k] != 0 && limb < table.span.count) {
          befores[k] = add_relaxed(sum_of(i).limb(limb), amounts[k]);
        } else {
          held &= amounts[k] == 0;
        }
      }
      TESSEL_UNROLL
      for (int k = 0; k < together; ++k) {
        const int i = first + k * Team::threads;
        if (const u64 carry = reduce::carry_of(befores[k], amounts[k]); carry != 0) {
          held &= carry_alone(sum_of(i), first_limb + i % limbs + 1, carry);
        }
      }
    }
    return held;
  }

  /// What a window has for the limb that starts at this bit of it: the low parts of the words that start in the limb,
  /// and the high parts of those that start in the one before.
  TESSEL_FUNCTION u64 amount_for_limb(int slot, int start) const {
    constexpr int spacing = LimbSpan::spacing;
    u64 amount = 0;
    TESSEL_UNROLL_BY(1)
    for (int word = (max(start - spacing, 0) + 31) / 32; word < layout.words && 32 * word < start + spacing; ++word) {
      const u32* const copies = words + word * layout.word_stride() + slot * layout.copies;
      i64 total = 0;
      TESSEL_UNROLL_BY(1)
      for (int copy = 0; copy < layout.copies; ++copy) {
        const u32 part = copies[(copy + slot + word) & (layout.copies - 1)];  // rotated, over the banks
        total += word == layout.words - 1 ? i64{static_cast<std::int32_t>(part)} : i64{part};
      }
      const reduce::LimbParts parts(static_cast<u64>(total < 0 ? -total : total), 32 * word - start + spacing,
                                    total < 0);
      amount += parts.limb == 0 ? parts.high : parts.low;
    }
    return amount;
  }
};

}  // namespace tessel::detail::histogram
