// The GPU's histogram with more bins than scratch has words, or of Points.
//
// A source has `n` rows, and for_each(team, first, rows, visit), by which the teams of a launch together call
// visit(bin) for each sample of those rows. A bin is unsigned, and past the last for a sample that has none.
#pragma once

#include <tessel/detail/backend/launch_roomy.hpp>
#include <tessel/detail/histogram/job.hpp>
#include <tessel/detail/histogram/tuning.hpp>
#include <tessel/detail/team/vector_load.hpp>

namespace tessel::detail::histogram {

/// One column whose rule has slots.
template <class Sample, class Rule>
struct SampleSource {
  Strided<const Sample> samples;
  i64 n;
  Rule rule;
  /// Whether rows are so few that packets would leave most threads idle.
  bool singly = false;

  template <class Team, class Visit>
  TESSEL_FUNCTION void for_each(const Team& team, i64 first, i64 rows, const Visit& visit) const {
    for_each_vectorised<sizeof(Sample) == 2 ? 2 : 4>(
        team, samples.from(first), rows, [&](Sample sample) { visit(rule.slot(sample)); }, singly);
  }
};

/// IntegerRule for 16-bit samples, in one subtraction. A sample below the first bin gives a slot past the last.
struct ShortRule {
  static constexpr i64 reach = i64{1} << 30;
  int first;

  static bool serves(const IntegerRule& rule) {
    return rule.count <= reach && (rule.first_negative ? 0 - rule.first : rule.first) <= static_cast<u64>(reach);
  }
  TESSEL_FUNCTION u32 slot(int sample) const { return static_cast<u32>(sample - first); }
};

template <class Sample, class Rule>
inline constexpr bool takes_short_rule = sizeof(Sample) == 2 && std::is_same_v<Rule, IntegerRule>;

struct PointSource {
  Points points;
  i64 n = points.n;
  bool even = points.are_even();

  template <class Team, class Visit>
  TESSEL_FUNCTION void for_each(const Team& team, i64 first, i64 rows, const Visit& visit) const {
    constexpr int batch = tuning::points_in_flight;
    i64 row = i64{team.index()} * Team::threads * batch + team.rank();
    for (; even && row < rows; row += team.launch_size() * batch) {
      int bins[batch];
      points.place_evenly({first + row, Team::threads, first + rows - 1}, bins);
      TESSEL_UNROLL
      for (const int bin : bins) {
        visit(static_cast<u32>(bin));
      }
    }
    for (; row < rows; row += team.launch_size() * batch) {
      for (i64 channel = 0; channel < points.channels; ++channel) {
        i64 bins[batch];
        points.place({first + row, Team::threads, first + rows - 1}, channel, bins);
        TESSEL_UNROLL
        for (const i64 bin : bins) {
          visit(static_cast<u64>(bin));
        }
      }
    }
  }
};

/// Passes one thread's bins on a run at a time, so that constant input does not queue on one word.
template <class Bin, class Add>
class RunCounter {
 public:
  static constexpr u32 max_run = 0xffff;

  TESSEL_FUNCTION explicit RunCounter(const Add& add) : add_(add) {}

  TESSEL_FUNCTION void add(Bin bin) {
    if (bin != bin_ || length_ == max_run) {
      flush();
      bin_ = bin;
    }
    ++length_;
  }

  TESSEL_FUNCTION void flush() {
    if (length_ != 0) {
      add_(bin_, length_);
    }
    length_ = 0;
  }

 private:
  const Add& add_;
  Bin bin_ = 0;
  u32 length_ = 0;
};

/// Each team counts one slice of the bins, in 16 bits each. The teams of all slices read the same rows at about the
/// same time, so most find them in the cache.
template <class Source>
struct CountInSlices {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_sm = tuning::teams_per_sm;
  using Scratch = OnlyWords;

  Source source;
  Counts counts;
  int slices;
  int slice_bins;  // even

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    u32* const pairs = words_after(scratch);
    const int first = team.index() % slices * slice_bins;
    const auto bins = static_cast<u32>(min<i64>(slice_bins, counts.table.size - first));
    for (u32 i = team.rank(); 2 * i < bins; i += threads) {
      pairs[i] = 0;
    }
    team.barrier();  // the table is zero before anything is added

    const auto add = [&](u32 bin, u32 amount) {
      const u32 shift = bin % 2 * 16;
      const u32 before = add_relaxed(&pairs[bin / 2], amount << shift);
      if ((before >> shift & 0xffff) + amount > 0xffff) {
        make_up_for_overflow(first, bin, bins, before);
      }
    };
    RunCounter<u32, decltype(add)> counter(add);
    source.for_each(TeamAmong<Team>{team.rank(), team.index() / slices, team.count() / slices}, 0, source.n,
                    [&](auto bin) {
                      if (bin - first < bins) {
                        counter.add(static_cast<u32>(bin - first));
                      }
                    });
    counter.flush();
    team.barrier();  // the table is complete before it is read

    for (u32 bin = team.rank(); bin < bins; bin += threads) {
      counts.add(first + bin, pairs[bin / 2] >> (bin % 2 * 16) & 0xffff);
    }
  }

  /// The output gets what the counter lost. A low half has also carried one into its neighbour, which may have
  /// overflowed in turn.
  TESSEL_FUNCTION void make_up_for_overflow(int first, u32 bin, u32 bins, u32 before) const {
    const u32 end = min(bins, (bin | 1) + 1);
    TESSEL_UNROLL_BY(1)
    for (u32 own = bin; own < end; ++own) {
      const int carried = before >> 16 == 0xffff ? 0xffff : -1;
      counts.add(first + own, own == bin ? 0x10000 : carried);
    }
  }
};

/// Gives scratch to frequent bins, on which atomics in global memory would queue. A bin gets the slot of its hash if
/// that is vacant, and no other bin has asked for it since this one last did. So rare bins do not fill the cache.
class BinCache {
 public:
  static constexpr u32 vacant = ~0U;
  /// For each slot: its owner, and after all of those, the last bin that asked.
  static constexpr int words_per_slot = 2;

  /// For a team with so many samples, where a slot's amount takes so many words.
  static u32 slots_for(i64 team_samples, int amount_words) {
    return static_cast<u32>(min<i64>(tuning::table_words / (words_per_slot + amount_words),
                                     ceil_div(team_samples, tuning::samples_per_cached_bin)));
  }

  /// All words start as `vacant`.
  TESSEL_FUNCTION BinCache(u32* words, u32 slots) : owners_(words), slots_(slots) {}

  /// The bin's slot, or `vacant` if it has none.
  TESSEL_FUNCTION u32 find(u64 bin) const {
    const auto key = static_cast<u32>(bin);
    const auto slot = static_cast<u32>(u64{key * 0x9E3779B1U} * slots_ >> 32);
    u32 owner = load_relaxed_in_team(owners_ + slot);
    if (owner == vacant && bin < vacant && exchange_relaxed(owners_ + slots_ + slot, key) == key) {
      owner = compare_exchange_relaxed(owners_ + slot, vacant, key);
      owner = owner == vacant ? key : owner;
    }
    return owner == key && bin < vacant ? slot : +vacant;
  }

 private:
  u32* owners_;
  u32 slots_;
};

/// Sets a flag if some count could not take all of `n` samples.
struct FindTightCounts {
  Table table;
  u64 n;
  int* flag;

  TESSEL_FUNCTION u64 read(i64 bin) const { return table.headroom(bin); }
  TESSEL_FUNCTION void write(i64 /*bin*/, u64 headroom) const {
    if (headroom < n) {
      store_relaxed(flag, 1);
    }
  }
};

/// Any number of bins: atomics on the output, behind a cache.
template <class Source>
struct CountInOutput {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_sm = tuning::teams_per_sm;
  using Scratch = OnlyWords;

  Source source;
  Counts given_counts;
  i64 chunk_rows;
  u32 slots;
  /// If not null, FindTightCounts' flag.
  const int* tight;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    u32* const owners = words_after(scratch);
    u32* const amounts = owners + BinCache::words_per_slot * slots;
    const Counts counts{given_counts.table, tight == nullptr || *tight != 0 ? given_counts.faults : nullptr};
    const auto add = [&](u64 bin, u32 amount) {
      if (const u32 slot = BinCache(owners, slots).find(bin); slot != BinCache::vacant) {
        add_relaxed(&amounts[slot], amount);
      } else {
        counts.add(static_cast<i64>(bin), amount);
      }
    };
    for (i64 first = team.index() * chunk_rows; first < source.n; first += team.count() * chunk_rows) {
      for (u32 slot = team.rank(); slot < slots; slot += threads) {
        owners[slot] = owners[slots + slot] = BinCache::vacant;
        amounts[slot] = 0;
      }
      team.barrier();  // the cache is empty before it is used
      RunCounter<u64, decltype(add)> counter(add);
      source.for_each(TeamAmong<Team>{team.rank(), 0, 1}, first, min(chunk_rows, source.n - first), [&](u64 bin) {
        if (bin < static_cast<u64>(counts.table.size)) {
          counter.add(bin);
        }
      });
      counter.flush();
      team.barrier();  // the cache is complete before it is read
      for (u32 slot = team.rank(); slot < slots; slot += threads) {
        counts.add(owners[slot], amounts[slot]);
      }
    }
  }
};

}  // namespace tessel::detail::histogram
