// The privatised histogram of an image's interleaved channels of bytes.
#pragma once

#include <tessel/detail/histogram/gpu/privatised.hpp>
#include <tessel/detail/histogram/job.hpp>
#include <tessel/detail/histogram/tuning.hpp>
#include <tessel/detail/team/vector_load.hpp>

namespace tessel::detail::histogram {

/// The job's samples are all the bytes, contiguous and aligned for packets. If a thread has several, the number of
/// teams is a multiple of that of the channels, so that they all start at the same channel. Bytes are counted by value,
/// as in CountInScratch.
template <class Sample, class Rule>
struct CountChannels {
  static constexpr int threads = tuning::threads;
  static constexpr int teams_per_sm = tuning::teams_per_sm;
  static constexpr int max_channels = 4;
  static constexpr int copies = 8;
  static constexpr int in_flight = 4;
  static constexpr int packet = Packet<Sample>::size;

  struct Scratch {
    u32 table[max_channels * 256 * copies];
  };

  HistogramJob<Sample, Rule> job;
  int channels;
  bool clears;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    clear_output_if(clears, team, job.counts.table);
    for (int i = team.rank(); i < channels * 256 * copies; i += threads) {
      scratch.table[i] = 0;
    }
    team.barrier();  // the table is zero before anything is added

    const auto own_table = [&](u32 byte) {
      return static_cast<u32>(byte % static_cast<u32>(channels) * 256 * copies + team.lane() % copies);
    };
    const auto add = [&](u32 table, u32 value) { add_relaxed(&scratch.table[table + value * copies], 1U); };
    u32 tables[packet];
    TESSEL_UNROLL
    for (int j = 0; j < packet; ++j) {
      tables[j] = own_table(static_cast<u32>(team.launch_rank()) % channels * packet + j);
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
          visit_packet<u8>(loaded[k], [&](u8 value) { add(tables[j++], value); });
        }
      }
    }
    if (const i64 byte = packets * packet + team.launch_rank(); byte < job.n) {
      add(own_table(static_cast<u32>(byte % channels)), static_cast<u8>(job.samples[byte]));
    }
    team.barrier();  // the table is complete before it is summed

    if (const int slot = team.rank(); slot < channels * 256) {
      u32 count = 0;
      for (int copy = 0; copy < copies; ++copy) {
        count += scratch.table[slot * copies + copy];
      }
      const i64 bin = job.rule.index(static_cast<Sample>(slot % 256));
      job.counts.add(bin == no_bin ? bin : slot / 256 * job.rule.count + bin, count);
    }
  }
};

}  // namespace tessel::detail::histogram
