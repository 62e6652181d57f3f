// The CPU's privatised histogram of one column, as an OpenMP array reduction would do it: each thread clears a table in
// scratch, counts its share into that, and adds it to the output. Unlike there, a small table has several
// copies (slot_table.hpp), and bins are found a vector at a time (count_uniform.hpp).
#include <tessel/detail/histogram/job.hpp>
#include <tessel/detail/histogram/tuning.hpp>
#include <tessel/detail/team/vector_load.hpp>
#include <type_traits>

#include "histogram/add_totals.hpp"
#include "histogram/clear_counts.hpp"
#include "histogram/count_uniform.hpp"
#include "histogram/integer_offsets.hpp"

namespace tessel::detail::histogram {
namespace {

/// As on a GPU, one-byte samples are counted by value and the bin rule is applied to the totals.
template <class Sample>
constexpr bool counted_by_value = sizeof(Sample) == 1;

template <class Sample, class Rule>
void count_slots(const Rule& rule, Strided<const Sample> samples, i64 n, const SlotTable& table) {
  if constexpr (counted_by_value<Sample>) {
    table.add_each(n, [samples](i64 i) { return static_cast<u8>(samples[i]); });
  } else if constexpr (std::is_same_v<Rule, UniformRule>) {
    count_uniform(UniformPoints<Sample>{1, samples.stride, {{&rule, samples.data}}}, n, table);
  } else if (has_offsets(rule, std::is_same_v<Sample, u64>)) {
    count_offsets({rule}, {samples}, n, table);
  } else {
    table.add_each(n, [samples, rule](i64 i) { return rule.slot(samples[i]); });
  }
}

template <class Sample, class Rule>
void add_slots(const HistogramJob<Sample, Rule>& job, const SlotTable table, Stripes& stripes, int team) {
  if constexpr (counted_by_value<Sample>) {
    const u32* const totals = table.join(256);
    for (int slot = 0; slot < 256; ++slot) {
      job.counts.add(job.rule.index(static_cast<Sample>(slot)), totals[slot]);
    }
  } else {
    // Of even bins, the first slot is for no bin, and the last for the upper edge.
    constexpr int first = std::is_same_v<Rule, IntegerRule> ? 0 : 1;
    u32* const totals = table.join(job.rule.count + 2);
    if constexpr (first == 1) {
      totals[job.rule.count] += totals[job.rule.count + 1];
    }
    add_totals(job.counts, stripes, team, [totals](i64 bin) { return totals[first + bin]; });
  }
}

}  // namespace

template <class Sample, class Rule>
void cpu_histogram(CpuTeams& teams, const HistogramJob<Sample, Rule>& job) {
  namespace tuning = tuning::cpu;
  const i64 slots = counted_by_value<Sample> ? 256 : job.rule.count + 2;
  // A team is worth its table only if it has a sample for every few bins.
  const int worthwhile =
      teams.teams_for(job.n, max(tuning::least_samples_per_team, slots / tuning::max_bins_per_sample));
  const auto sharing = static_cast<int>(max<i64>(worthwhile, teams_for_32_bit_counts(job.n)));
  const std::size_t scratch_bytes = SlotTable::words(slots) * sizeof(u32);
  if (!job.accumulate) {
    clear_counts(teams, job.counts, scratch_bytes);
  }
  Stripes stripes(job.rule.count, sharing);
  teams.run("tessel::histogram::count", sharing, scratch_bytes, [&](int team, void* scratch) {
    const Share share(job.n, team, sharing);
    const SlotTable table(static_cast<u32*>(scratch), slots);
    count_slots(job.rule, job.samples.from(share.begin), share.size, table);
    add_slots(job, table, stripes, team);
  });
}

#define TESSEL_INSTANTIATE(Integer)                                                  \
  template void cpu_histogram(CpuTeams&, const HistogramJob<Integer, UniformRule>&); \
  template void cpu_histogram(CpuTeams&, const HistogramJob<Integer, IntegerRule>&);
TESSEL_INSTANTIATE(std::int8_t)
TESSEL_INSTANTIATE(std::int16_t)
TESSEL_INSTANTIATE(std::int32_t)
TESSEL_INSTANTIATE(i64)
TESSEL_INSTANTIATE(u8)
TESSEL_INSTANTIATE(u16)
TESSEL_INSTANTIATE(u32)
TESSEL_INSTANTIATE(u64)
#undef TESSEL_INSTANTIATE
template void cpu_histogram(CpuTeams&, const HistogramJob<float, UniformRule>&);
template void cpu_histogram(CpuTeams&, const HistogramJob<double, UniformRule>&);

}  // namespace tessel::detail::histogram
