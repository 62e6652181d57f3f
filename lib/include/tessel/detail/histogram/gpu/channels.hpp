// The privatised histogram of interleaved channels, as in an image.
#pragma once

#include <tessel/detail/histogram/gpu/privatised.hpp>
#include <tessel/detail/histogram/job.hpp>
#include <tessel/detail/histogram/tuning.hpp>
#include <tessel/detail/team/vector_load.hpp>

namespace tessel::detail::histogram {

/// The job's samples are those of all channels, contiguous and aligned for packets. If a thread has several, the number
/// of teams is a multiple of that of the channels, so that they all start at the same channel.
template <class Sample, class Rule>
struct CountChannels {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_sm = tuning::teams_per_sm;
  static constexpr int in_flight = 4;
  static constexpr int packet = Packet<Sample>::size;
  using Scratch = OnlyWords;

  HistogramJob<Sample, Rule> job;
  int channels;
  int copies;
  bool clears;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const Slots<Sample, Rule> slots{job.rule};
    const auto size = static_cast<int>(slots.size());
    const CopiedTable table{words_after(scratch), channels * size, copies};
    clear_output_if(clears, team, job.counts.table);
    table.clear(team);

    const auto own_table = [&](u32 channel) { return channel * size * copies + (team.lane() & (copies - 1)); };
    const auto add = [&](u32 own, Sample sample) { add_relaxed(&table.words[own + slots.of(sample) * copies], 1U); };
    u32 tables[packet];
    u32 channel = static_cast<u32>(team.launch_rank()) % channels * packet % channels;
    TESSEL_UNROLL
    for (u32& own : tables) {
      own = own_table(channel);
      channel = channel + 1 == static_cast<u32>(channels) ? 0 : channel + 1;
    }
    const auto* const first = reinterpret_cast<const Packet<Sample>*>(job.samples.data);
    const i64 packets = job.n / packet;
    for (i64 i = team.launch_rank(); i < packets; i += in_flight * team.launch_size()) {
      Packet<u32> loaded[in_flight];
      TESSEL_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        loaded[k] = load_packet(first + min(i + k * team.launch_size(), packets - 1));
      }
      TESSEL_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (i + k * team.launch_size() < packets) {
          int j = 0;
          visit_packet<Sample>(loaded[k], [&](Sample sample) { add(tables[j++], sample); });
        }
      }
    }
    if (const i64 i = packets * packet + team.launch_rank(); i < job.n) {
      add(own_table(static_cast<u32>(i % channels)), job.samples[i]);
    }
    table.for_each_total(team, table.slots,
                         [&](int slot, u32 total) { job.counts.add(slots.bin_of(slot / size, slot % size), total); });
  }
};

}  // namespace tessel::detail::histogram
