// The GPU's weighted histogram, in exact sums. For each chunk of rows a team samples the weights' exponents, adds the
// weights to fixed-point windows in scratch by integer atomics, and adds those windows to the superaccumulators.
#pragma once

#include <tessel/detail/histogram/gpu/many_bins.hpp>

namespace tessel::detail::histogram {

/// How a team's scratch is shared out: word w of copy c of a slot is at (slot * words + w) * copies + c.
struct WindowLayout {
  /// If there are fewer slots than sums, they go through a BinCache, whose words come after them.
  bool cached;
  u32 slots;
  int words;
  int copies;

  static WindowLayout for_sums(i64 sums) {
    if (sums * tuning::least_window_words > tuning::table_words) {
      return {true, tuning::table_words / (tuning::least_window_words + BinCache::words_per_slot),
              tuning::least_window_words, 1};
    }
    const auto room = static_cast<int>(tuning::table_words / sums);
    const int words =
        max(+tuning::least_window_words, min(room / tuning::wanted_window_copies, +tuning::max_window_words));
    int copies = tuning::max_copies;
    while (copies * words > room) {
      copies /= 2;
    }
    return {false, static_cast<u32>(sums), words, copies};
  }
};

/// Weights seldom spread over many binades. For each chunk of rows, a team keeps in scratch only a window of each exact
/// sum, below the largest weight that it samples there. A weight that does not fit goes to the whole sum instead.
struct AddWeights {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_sm = tuning::teams_per_sm;
  static constexpr int batch = tuning::points_in_flight;

  struct Scratch {
    u32 table[tuning::table_words];
    u32 top_position;
  };

  WeightedJob job;
  WindowLayout layout;
  i64 chunk_rows;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    for (i64 first = team.index() * chunk_rows; first < job.points.n; first += team.count() * chunk_rows) {
      const i64 last = min(first + chunk_rows, job.points.n) - 1;
      const int base = open_window(team, scratch, first, last);
      for (i64 row = first; row <= last; row += threads * batch) {
        add_rows(team, scratch, {row + team.rank(), threads, last}, base);
      }
      team.barrier();  // the windows are complete before they are read
      close_window(team, scratch, base);
      team.barrier();  // they are read before the next chunk clears them
    }
  }

  TESSEL_FUNCTION int window_words() const { return static_cast<int>(layout.slots) * layout.words * layout.copies; }
  /// The bits of a window that take weights. Its last word takes only carries, and has the sign.
  TESSEL_FUNCTION int window_bits() const { return 32 * (layout.words - 1); }

  /// Clears scratch, and returns the position of a window's lowest bit.
  template <class Team>
  TESSEL_FUNCTION int open_window(const Team& team, Scratch& scratch, i64 first, i64 last) const {
    for (int i = team.rank();
         i < window_words() + (layout.cached ? BinCache::words_per_slot * static_cast<int>(layout.slots) : 0);
         i += threads) {
      scratch.table[i] = i < window_words() ? 0 : +BinCache::vacant;
    }
    if (team.rank() == 0) {
      scratch.top_position = 0;
    }
    double sampled[1];
    job.weights.shifted(team.rank() % job.columns * job.column_bytes)
        .read({first + (last - first) * team.rank() / (threads - 1), 0, last}, sampled);
    team.barrier();  // all is clear before it is added to
    max_relaxed(&scratch.top_position, is_finite(sampled[0]) ? SplitDouble(sampled[0]).position : 0);
    team.barrier();  // all agree on the window
    return max(0, static_cast<int>(scratch.top_position) + 53 + tuning::window_margin - window_bits());
  }

  template <class Team>
  TESSEL_FUNCTION void add_rows(const Team& team, Scratch& scratch, const RowBatch& rows, int base) const {
    double weights[batch];
    i64 bins[batch];
    job.weights.read(rows, weights);  // first, so that their loads overlap those of the points
    job.points.place(rows, 0, bins);
    u32* const own_copy = scratch.table + (team.lane() & (layout.copies - 1));
    for (i64 column = 0; column < job.columns; ++column) {
      if (column > 0) {
        job.weights.shifted(column * job.column_bytes).read(rows, weights);
      }
      TESSEL_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (const i64 sum = bins[i] * job.columns + column;
            bins[i] >= 0 && !add_in_window(scratch, own_copy, sum, weights[i], base)) {
          job.sums.at(sum).add(weights[i]);
        }
        team.reconverge();
      }
    }
  }

  /// Returns false, having added nothing, if the weight or its sum has no place in scratch.
  TESSEL_FUNCTION bool add_in_window(Scratch& scratch, u32* own_copy, i64 sum, double weight, int base) const {
    const SplitDouble parts(weight);
    const int place = parts.position - base;
    if (!is_finite(weight) || place < 0 || place + 53 > window_bits()) {
      return parts.digits == 0;
    }
    const u32 slot = layout.cached ? BinCache(scratch.table + window_words(), layout.slots).find(static_cast<u64>(sum))
                                   : static_cast<u32>(sum);
    if (slot == BinCache::vacant) {
      return false;
    }
    // Long addition, or subtraction, by atomics: each tells whether it carried.
    u32* word = own_copy + (slot * layout.words + place / 32) * layout.copies;
    auto part = static_cast<u32>(parts.digits << place % 32);
    u64 rest = parts.digits >> (32 - place % 32);
    TESSEL_UNROLL_BY(1)
    for (int left = layout.words - place / 32; left > 0; --left, word += layout.copies) {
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

  template <class Team>
  TESSEL_FUNCTION void close_window(const Team& team, const Scratch& scratch, int base) const {
    for (int i = team.rank(); i < static_cast<int>(layout.slots) * layout.words; i += threads) {
      const int slot = i / layout.words;
      const int word = i % layout.words;
      i64 total = 0;
      for (int copy = 0; copy < layout.copies; ++copy) {
        const u32 part =
            scratch.table[i * layout.copies + ((copy + i) & (layout.copies - 1))];  // rotated, over the banks
        total += word == layout.words - 1 ? i64{static_cast<std::int32_t>(part)} : i64{part};
      }
      if (total != 0) {
        job.sums.at(layout.cached ? scratch.table[window_words() + slot] : slot)
            .add_digits(static_cast<u64>(total < 0 ? -total : total), base + 32 * word, total < 0);
      }
    }
  }
};

}  // namespace tessel::detail::histogram
