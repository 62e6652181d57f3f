// The calls of tessel/histogram.hpp: each checks its arguments, and makes a job of them.
#pragma once

#include <limits>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/histogram/outliers.hpp>
#include <tessel/detail/histogram/range.hpp>
#include <tessel/detail/histogram/sum_calls.hpp>
#include <type_traits>

namespace tessel::detail::histogram {

template <class Sums>
inline constexpr bool is_exact_sums = false;
template <class Space>
inline constexpr bool is_exact_sums<ExactSums<Space>> = true;

template <class Samples, class Bins>
inline constexpr int channel_rank = !BinsTraits<Bins>::is_tuple && is_input<Samples, 2> ? 1 : 0;

template <class Exec, class Samples, class Bins, class Counts>
constexpr bool histogram_fits() {
  using Count = ElementOf<Counts>;
  constexpr bool counts_fit = is_output<Counts, channel_rank<Samples, Bins> + BinsTraits<Bins>::dimensions> &&
                              is_integer<Count> && sizeof(Count) >= 4;
  static_assert(counts_fit,
                "tessel::histogram: counts must be a writable View of 32- or 64-bit integers, with an index for the "
                "channels, if there are any, and one for each kind of bins");
  static_assert(can_reach<Exec, Counts>, "tessel::histogram: the execution space cannot access counts");
  return samples_fit<Exec, Samples, Bins, true>() && counts_fit;
}

template <class Count>
void require_countable(const char* name, i64 samples) {
  if (static_cast<u64>(samples) > static_cast<u64>(std::numeric_limits<Count>::max())) {
    throw_invalid(name, samples, " samples could overflow 32-bit counts; use a 64-bit type");
  }
}

template <class Exec, class Samples, class Bins, class Counts>
PointsJob counting_job(const char* name, const Samples& samples, const Bins& bins, const Counts& counts,
                       const OutliersOutput& outliers, bool accumulate) {
  const PointsJob job{points_of<Exec>(name, samples, bins), {table_of(counts)}, accumulate};
  if constexpr (channel_rank<Samples, Bins> != 0) {
    require_extent(name, "counts", counts, 0, job.points.channels, "channels");
  }
  for (int d = 0; d < BinsTraits<Bins>::dimensions; ++d) {
    require_extent(name, "counts", counts, channel_rank<Samples, Bins> + d, job.points.axes[d].count, "bins");
  }
  require_countable<ElementOf<Counts>>(name, job.points.n);
  require_apart(name, "samples", samples, "counts", footprint(counts));
  check_outliers<Exec>(name, outliers, samples, counts);
  return job;
}

template <class Exec, class Samples, class Bins>
void count_samples(Workspace<Exec>& workspace, const PointsJob& job, [[maybe_unused]] const Samples& samples,
                   [[maybe_unused]] const Bins& bins) {
  if constexpr (is_input<Samples, 1> && (std::is_same_v<Bins, UniformBins> || std::is_same_v<Bins, IntegerBins>)) {
    using Sample = Canonical<ElementOf<Samples>>;
    run_column_histogram(workspace, job, strided<const Sample>(samples), BinsAccess::rule(bins));
  } else if constexpr (is_input<Samples, 1> && !BinsTraits<Bins>::is_tuple) {
    run_edge_histogram(workspace, job, strided<const Canonical<ElementOf<Samples>>>(samples));
  } else if constexpr (channel_rank<Samples, Bins> > 0) {
    using Sample = Canonical<ElementOf<Samples>>;
    run_channel_histogram(workspace, job, reinterpret_cast<const Sample*>(samples.data()), BinsAccess::rule(bins));
  } else {
    run_histogram(workspace, in_order_of_memory(job));
  }
}

template <class Exec, class Samples, class Weights, class Bins, class Sums>
constexpr bool weighted_histogram_fits() {
  using Weight = ElementOf<Weights>;
  constexpr int dimensions = BinsTraits<Bins>::dimensions;
  constexpr int column_rank = is_input<Weights, 2> ? 1 : 0;
  constexpr bool weights_fit =
      is_input<Weights, 1 + column_rank> && (is_real<Weight> || (is_integer<Weight> && sizeof(Weight) <= 4));
  constexpr bool sums_fit =
      is_exact_sums<Sums> || (is_output<Sums, dimensions + column_rank> && is_real<ElementOf<Sums>>);
  static_assert(weights_fit,
                "tessel::weighted_histogram: weights must be a rank-1 or rank-2 View of float, double or integers of "
                "up to 32 bits");
  static_assert(sums_fit,
                "tessel::weighted_histogram: sums must be an ExactSums, or a writable View of float or double with an "
                "index for each kind of bins, and one for the columns of weights if it has any");
  static_assert(can_reach<Exec, Weights, Sums>,
                "tessel::weighted_histogram: the execution space cannot access weights or sums");
  if constexpr (is_exact_sums<Sums>) {
    static_assert(Kokkos::SpaceAccessibility<Exec, typename Sums::memory_space>::accessible,
                  "tessel::weighted_histogram: the execution space cannot access sums");
  }
  return samples_fit<Exec, Samples, Bins, false>() && weights_fit && sums_fit;
}

/// The job has no table yet.
template <class Exec, class Samples, class Weights, class Bins, class Sums>
WeightedJob weighing_job(const char* name, const Samples& samples, const Weights& weights, const Bins& bins,
                         const Sums& sums, const OutliersOutput& outliers) {
  constexpr int dimensions = BinsTraits<Bins>::dimensions;
  constexpr int column_rank = is_input<Weights, 2> ? 1 : 0;
  const WeightedJob job{points_of<Exec>(name, samples, bins),
                        first_column(weights),
                        column_rank > 0 ? length(weights, 1) : 1,
                        column_bytes(weights),
                        {}};
  require_extent(name, "weights", weights, 0, job.points.n, "samples");
  check_outliers<Exec>(name, outliers, samples, weights);
  if constexpr (is_exact_sums<Sums>) {
    auto needed = static_cast<long double>(job.columns);  // which cannot overflow
    for (int d = 0; d < dimensions; ++d) {
      needed *= static_cast<long double>(job.points.axes[d].count);
    }
    if (needed != static_cast<long double>(sums.size())) {
      throw_invalid(name, "sums has ", sums.size(), " sums but the bins and weights need ", needed);
    }
  } else {
    for (int d = 0; d < dimensions + column_rank; ++d) {
      require_extent(name, "sums", sums, d, d < dimensions ? job.points.axes[d % dimensions].count : job.columns,
                     d < dimensions ? "bins" : "columns of weights");
    }
    require_apart(name, "samples", samples, "sums", footprint(sums));
    require_disjoint(name, "weights", weights, "sums", sums);
    check_outliers<Exec>(name, outliers, sums);
  }
  return job;
}

template <class On, class Samples, class Bins, class Counts>
void count(On& on, const Samples& samples, const Bins& bins, const Counts& counts, const OutliersOutput& outliers,
           bool accumulate) {
  using Exec = SpaceOf<On>;
  if constexpr (histogram_fits<Exec, Samples, Bins, Counts>()) {
    PointsJob job = counting_job<Exec>("histogram", samples, bins, counts, outliers, accumulate);
    auto&& workspace = workspace_of(on);
    job.counts = counts_in(workspace, job.counts.table, accumulate);
    count_samples(workspace, job, samples, bins);
    if (const auto outside = outliers_job(workspace, outliers, accumulate, job.points)) {
      run_histogram(workspace, *outside);
    }
    report_faults_unless_context<On>(workspace);
  }
}

template <class On, class Samples, class Weights, class Bins, class Sums>
void weigh(On& on, const Samples& samples, const Weights& weights, const Bins& bins, const Sums& sums,
           const OutliersOutput& outliers, bool accumulate) {
  using Exec = SpaceOf<On>;
  if constexpr (weighted_histogram_fits<Exec, Samples, Weights, Bins, Sums>()) {
    WeightedJob job = weighing_job<Exec>("weighted_histogram", samples, weights, bins, sums, outliers);
    auto&& workspace = workspace_of(on);
    const auto outside = outliers_job(workspace, outliers, accumulate, job.points);
    if constexpr (is_exact_sums<Sums>) {
      job.sums = SumsAccess::table(sums);
      if (!accumulate) {
        clear_sums(workspace, job.sums);
      }
      add_weights(workspace, job);
    } else {
      add_weights_and_round(workspace, job, {table_of(sums), accumulate});
    }
    if (outside) {
      run_histogram(workspace, *outside);
    }
    report_faults_unless_context<On>(workspace);
  }
}

template <class On, class Samples>
UniformRule covering_rule(On& on, const Samples& samples, std::int64_t count) {
  using Exec = SpaceOf<On>;
  using Sample = ElementOf<Samples>;
  constexpr bool fit = is_input<Samples, 1> && is_number<Sample>;
  static_assert(fit, "tessel::find_bins: samples must be a rank-1 View of integers, float or double");
  static_assert(can_reach<Exec, Samples>, "tessel::find_bins: the execution space cannot access samples");
  if (count < 1) {
    throw_invalid("find_bins", "there must be at least one bin, not ", count);
  }
  SampleRange range;
  if constexpr (fit) {
    auto&& workspace = workspace_of(on);
    range = find_range(workspace, strided<const Canonical<Sample>>(samples), length(samples));
  }
  return bins_around(range, count);
}

}  // namespace tessel::detail::histogram
