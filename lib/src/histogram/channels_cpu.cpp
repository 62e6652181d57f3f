// The CPU's histogram of an image's interleaved channels of bytes. They are counted by value, and the bin rule is
// applied to the totals.
#include <tessel/detail/team/vector_load.hpp>

#include "histogram/clear_counts.hpp"

namespace tessel::detail::histogram {
namespace {

/// So many consecutive bytes go to different tables, which is a whole number of pixels of up to four.
constexpr int period = 12;

void count_bytes(const u8* bytes, i64 n, u32 (&tables)[period][256]) {
  const i64 whole = n / period * period;
  for (i64 first = 0; first < whole; first += period) {
#pragma GCC unroll 12
    for (int i = 0; i < period; ++i) {
      ++tables[i][bytes[first + i]];
    }
  }
  for (i64 i = whole; i < n; ++i) {
    ++tables[i - whole][bytes[i]];
  }
}

}  // namespace

void cpu_channel_histogram(CpuTeams& teams, const PointsJob& job, const i64 (&bin_of_byte)[256]) {
  const Points& points = job.points;
  const auto sharing =
      static_cast<int>(max<i64>(teams.teams_for(points.n * points.channels, 2 * tuning::cpu::least_samples_per_team),
                                teams_for_32_bit_counts(points.n)));
  if (!job.accumulate) {
    clear_counts(teams, job.counts, 0);
  }
  teams.run("tessel::histogram::count", sharing, 0, [&](int team, void* /*scratch*/) {
    const Share share(points.n, team, sharing);
    u32 tables[period][256] = {};
    count_bytes(reinterpret_cast<const u8*>(points.axes[0].samples.data) + share.begin * points.channels,
                share.size * points.channels, tables);
    for (i64 table = period - 1; table >= points.channels; --table) {
      for (int byte = 0; byte < 256; ++byte) {
        tables[table - points.channels][byte] += tables[table][byte];
      }
    }
    for (i64 channel = 0; channel < points.channels; ++channel) {
      for (int byte = 0; byte < 256; ++byte) {
        const i64 bin = bin_of_byte[byte];
        job.counts.add(bin == no_bin ? bin : channel * points.axes[0].count + bin, tables[channel][byte]);
      }
    }
  });
}

}  // namespace tessel::detail::histogram
