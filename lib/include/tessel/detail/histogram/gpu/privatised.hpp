// The privatised histogram of one column whose table fits scratch: clear, count with scratch atomics, add to the
// output.
#pragma once

#include <tessel/detail/backend/launch_roomy.hpp>
#include <tessel/detail/histogram/job.hpp>
#include <tessel/detail/histogram/tuning.hpp>
#include <tessel/detail/team/vector_load.hpp>

namespace tessel::detail::histogram {

/// The most copies of so many words, up to `most`, that fit the usual scratch and are worth clearing for a team's
/// samples. It is a power of two.
inline int copies_for(i64 words, i64 team_samples, int most = tuning::max_copies) {
  while (most > 1 && most * words > min<i64>(tuning::table_words, team_samples)) {
    most /= 2;
  }
  return most;
}

/// Interleaved copies of a table in scratch: a lane's copy decides its bank.
struct CopiedTable {
  u32* words;
  int slots;
  int copies;

  template <class Team>
  TESSEL_FUNCTION void clear(const Team& team) const {
    TESSEL_UNROLL_BY(1)
    for (int i = team.rank(); i < slots * copies; i += Team::threads) {
      words[i] = 0;
    }
    team.barrier();  // the table is zero before anything is added
  }

  /// Its slots are `copies` apart.
  template <class Team>
  TESSEL_FUNCTION u32* own_copy(const Team& team) const {
    return words + (team.lane() & (copies - 1));
  }

  /// Calls visit(slot, total) for the first `count` slots.
  template <class Team, class Visit>
  TESSEL_FUNCTION void for_each_total(const Team& team, int count, const Visit& visit) const {
    team.barrier();  // the table is complete before it is summed
    TESSEL_UNROLL_BY(1)
    for (int slot = team.rank(); slot < count; slot += Team::threads) {
      u32 total = 0;
      for (int copy = 0; copy < copies; ++copy) {
        total += words[slot * copies + ((copy + slot) & (copies - 1))];  // rotated, to spread over the banks
      }
      visit(slot, total);
    }
  }
};

/// For a team that counts alone, before its first barrier. It saves the host a call.
template <class Team>
TESSEL_FUNCTION void clear_output_if(bool wanted, const Team& team, const Table& table) {
  TESSEL_UNROLL_BY(1)
  for (int i = team.rank(); wanted && i < table.size; i += Team::threads) {
    ClearCounts{table}(i);
  }
}

/// A column's counters. One-byte samples are counted by value, and the bin rule is applied to the 256 totals. For
/// others, the last slot takes the samples that are in no bin.
template <class Sample, class Rule>
struct Slots {
  static constexpr bool by_value = sizeof(Sample) == 1;
  const Rule& rule;

  [[nodiscard]] bool exist() const {
    if constexpr (by_value) {
      return true;
    } else {
      return rule.has_slots();
    }
  }

  TESSEL_FUNCTION i64 size() const { return by_value ? 256 : rule.count + 1; }

  TESSEL_FUNCTION u32 of(Sample sample) const {
    if constexpr (by_value) {
      return static_cast<u8>(sample);
    } else {
      return rule.slot(sample);
    }
  }

  /// Its number in the output, or no_bin.
  TESSEL_FUNCTION i64 bin_of(int channel, int slot) const {
    const i64 bin = by_value ? rule.index(static_cast<Sample>(slot)) : slot;
    return bin == no_bin || bin == rule.count ? no_bin : channel * rule.count + bin;
  }
};

/// Each of some channels has the same number of teams.
template <class Sample, class Rule>
struct CountInScratch {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_sm = tuning::teams_per_sm;
  using Scratch = OnlyWords;

  HistogramJob<Sample, Rule> job;
  int copies;
  bool clears;
  int channels;
  i64 channel_stride;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const Slots<Sample, Rule> slots{job.rule};
    const CopiedTable table{words_after(scratch), static_cast<int>(slots.size()), copies};
    clear_output_if(clears, team, job.counts.table);
    table.clear(team);
    u32* const own_copy = table.own_copy(team);
    const int channel = team.index() % channels;
    for_each_vectorised<tuning::loads_in_flight>(
        TeamAmong<Team>{team.rank(), team.index() / channels, team.count() / channels},
        Strided<const Sample>{job.samples.data + channel * channel_stride, job.samples.stride}, job.n,
        [&](Sample sample) { add_relaxed(own_copy + slots.of(sample) * copies, 1U); });
    table.for_each_total(team, table.slots,
                         [&](int slot, u32 total) { job.counts.add(slots.bin_of(channel, slot), total); });
  }
};

/// The edges are in scratch too, in copies, so that the lanes' searches do not meet in a bank.
template <class Sample>
struct CountByEdges {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_sm = tuning::teams_per_sm;
  using Scratch = OnlyWords;

  HistogramJob<Sample, EdgeRule> job;
  int copies;
  /// The edges are padded to a power of two with the last.
  int padded_edges;
  bool clears;

  [[nodiscard]] i64 words() const { return (i64{2} * padded_edges + job.rule.count + 1) * copies; }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const auto bins = static_cast<int>(job.rule.count);
    auto* const edges = reinterpret_cast<double*>(words_after(scratch));
    const int shift = trailing_zeros(static_cast<u32>(copies));
    for (int i = team.rank(); i < padded_edges * copies; i += threads) {
      edges[i] = job.rule.edges[min(i >> shift, bins)];
    }
    const CopiedTable table{words_after(scratch) + 2 * padded_edges * copies, bins + 1, copies};
    clear_output_if(clears, team, job.counts.table);
    table.clear(team);
    u32* const own_copy = table.own_copy(team);
    for_each_batch_vectorised<tuning::searches_in_flight>(team, job.samples, job.n, [&](const auto& samples) {
      constexpr int size = std::extent_v<std::remove_reference_t<decltype(samples)>>;
      int places[size];
      TESSEL_UNROLL
      for (int& place : places) {
        place = team.lane() & (copies - 1);
      }
      TESSEL_UNROLL_BY(1)
      for (int step = padded_edges / 2 * copies; step >= copies; step /= 2) {
        TESSEL_UNROLL
        for (int i = 0; i < size; ++i) {
          places[i] += edges[places[i] + step] <= static_cast<double>(samples[i]) ? step : 0;
        }
      }
      TESSEL_UNROLL
      for (int i = 0; i < size; ++i) {
        const int slot = job.rule.covers(static_cast<double>(samples[i])) ? min(places[i] >> shift, bins - 1) : bins;
        add_relaxed(own_copy + slot * copies, 1U);
      }
    });
    table.for_each_total(team, bins, [&](int bin, u32 total) { job.counts.add(bin, total); });
  }
};

}  // namespace tessel::detail::histogram
