// Histograms with the counts of numpy.histogram, and with exact weights. The kinds of bins are in
// tessel/histogram/bins.hpp and edge_bins.hpp.
//
// `bins` is a UniformBins, an EdgeBins, or for integer samples an IntegerBins. For points in 2 or 3 dimensions it is a
// std::tuple of those, and `samples` is an n x 2 or n x 3 View, or a Bundle of columns.
#pragma once

#include <limits>
#include <optional>
#include <tessel/context.hpp>
#include <tessel/detail/histogram/arguments.hpp>
#include <tessel/detail/histogram/dispatch.hpp>
#include <tessel/detail/histogram/range.hpp>
#include <tessel/sums.hpp>
#include <type_traits>

namespace tessel {
namespace detail {
struct OutliersAccess;
}

/// Where a histogram reports the samples that are in no bin. Assign it a rank-1 View of three 64-bit integers, which
/// must be alive for as long as the call's other Views.
class Outliers {
 public:
  /// The View's elements. A point is NaN if any coordinate is, and otherwise below if any is.
  enum Kind { below, above, nan };

  Outliers() = default;

  template <class Data, class... Properties, class View = Kokkos::View<Data, Properties...>>
  Outliers(const Kokkos::View<Data, Properties...>& view)
      : table_(detail::table_of(view)),
        memory_(detail::footprint(view)),
        on_host_(detail::can_reach<Kokkos::DefaultHostExecutionSpace, View>),
        on_default_space_(detail::can_reach<Kokkos::DefaultExecutionSpace, View>) {
    static_assert(detail::is_output<View, 1> && detail::is_integer<detail::ElementOf<View>> &&
                      sizeof(detail::ElementOf<View>) == 8,
                  "tessel::Outliers takes a writable rank-1 View of 64-bit integers");
  }

 private:
  friend struct detail::OutliersAccess;
  detail::Table table_;  // of rank 0 if there is no View
  detail::Footprint memory_;
  bool on_host_ = true;
  bool on_default_space_ = true;
};

struct HistogramOptions {
  /// Add to the output and the outliers instead of overwriting them. A count that passes its type's largest value is
  /// bad data.
  bool accumulate = false;
  Outliers outliers = {};
};

namespace detail {

template <class Exec>
Counts counts_in(Workspace<Exec>& workspace, const Table& table, bool accumulate) {
  return {table, accumulate ? workspace.fault_record() : nullptr};
}

struct OutliersAccess {
  static const Table& table(const Outliers& outliers) { return outliers.table_; }

  /// Throws unless the options' outliers, if there are any, can be written beside these other Views.
  template <class Exec, class... Views>
  static void check(const char* function, const HistogramOptions& options, const Views&... others) {
    const Outliers& outliers = options.outliers;
    if (outliers.table_.rank > 0 && outliers.table_.size != 3) {
      throw_invalid(function, "outliers has ", outliers.table_.size, " elements but must have 3");
    }
    if (!(Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible ? outliers.on_host_
                                                                          : outliers.on_default_space_)) {
      throw_invalid(function, Exec::name(), " cannot access outliers");
    }
    (require_apart(function, "another View", others, "outliers", outliers.memory_), ...);
  }

  /// It may allocate, so it comes before anything is written.
  template <class Exec>
  static std::optional<PointsJob> job(Workspace<Exec>& workspace, const HistogramOptions& options, Points points) {
    if (options.outliers.table_.rank == 0) {
      return std::nullopt;
    }
    points.outliers = true;
    return PointsJob{points, counts_in(workspace, options.outliers.table_, options.accumulate), options.accumulate};
  }
};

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
                       const HistogramOptions& options) {
  const PointsJob job{points_of<Exec>(name, samples, bins), {table_of(counts)}, options.accumulate};
  if (channel_rank < Samples, Bins >> 0) {
    require_extent(name, "counts", counts, 0, job.points.channels, "channels");
  }
  for (int d = 0; d < BinsTraits<Bins>::dimensions; ++d) {
    require_extent(name, "counts", counts, channel_rank<Samples, Bins> + d, job.points.axes[d].count, "bins");
  }
  require_countable<ElementOf<Counts>>(name, job.points.n);
  require_apart(name, "samples", samples, "counts", footprint(counts));
  OutliersAccess::check<Exec>(name, options, samples, counts);
  return job;
}

template <class Exec, class Samples, class Bins>
void count_samples(Workspace<Exec>& workspace, const PointsJob& job, [[maybe_unused]] const Samples& samples,
                   [[maybe_unused]] const Bins& bins) {
  if constexpr (is_input<Samples, 1> && (std::is_same_v<Bins, UniformBins> || std::is_same_v<Bins, IntegerBins>)) {
    using Sample = Canonical<ElementOf<Samples>>;
    run_column_histogram(workspace, job, strided<const Sample>(samples), BinsAccess::rule(bins));
  } else if constexpr (channel_rank<Samples, Bins> > 0) {
    using Sample = Canonical<ElementOf<Samples>>;
    run_channel_histogram(workspace, job, reinterpret_cast<const Sample*>(samples.data()), BinsAccess::rule(bins));
  } else {
    run_histogram(workspace, job);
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
                         const Sums& sums, const HistogramOptions& options) {
  constexpr int dimensions = BinsTraits<Bins>::dimensions;
  constexpr int column_rank = is_input<Weights, 2> ? 1 : 0;
  const WeightedJob job{points_of<Exec>(name, samples, bins),
                        first_column(weights),
                        column_rank > 0 ? length(weights, 1) : 1,
                        column_bytes(weights),
                        {}};
  require_extent(name, "weights", weights, 0, job.points.n, "samples");
  OutliersAccess::check<Exec>(name, options, samples, weights);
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
    OutliersAccess::check<Exec>(name, options, sums);
  }
  return job;
}

}  // namespace detail

/// Sets counts(b) to the number of samples in bin b, or counts(i, j, ...) to the number of points in those bins. With
/// one kind of bins and n x c samples, such as an image's pixels, it sets counts(channel, b). Samples below the first
/// bin, above the last, or NaN are left out.
///
/// `counts` holds 32- or 64-bit integers. The call needs no workspace, and waits only to `accumulate` on a bare
/// instance. It throws std::invalid_argument if there are no bins, a range is empty or not finite, `counts` has the
/// wrong extents or overlaps `samples`, or there are more samples than a count can hold.
template <class On, class Samples, class Bins, class Counts>
void histogram(On&& on, const Samples& samples, const Bins& bins, const Counts& counts,
               const HistogramOptions& options = {}) {
  using Exec = detail::SpaceOf<On>;
  if constexpr (detail::histogram_fits<Exec, Samples, Bins, Counts>()) {
    detail::PointsJob job = detail::counting_job<Exec>("histogram", samples, bins, counts, options);
    auto&& workspace = detail::workspace_of(on);
    job.counts = detail::counts_in(workspace, job.counts.table, options.accumulate);
    detail::count_samples(workspace, job, samples, bins);
    if (const auto outliers = detail::OutliersAccess::job(workspace, options, job.points)) {
      detail::run_histogram(workspace, *outliers);
    }
    detail::report_faults_unless_context<On>(workspace);
  }
}

/// Sets each element of `sums` to the exact sum of the weights of its bin's samples, rounded once. `weights` is n, or
/// n x k for k sums in each bin, which are then the last index of `sums`.
///
/// `sums` is a View of float or double, or an ExactSums with the last index fastest, which accumulates over calls with
/// no rounding. Throws std::invalid_argument as `histogram` does, and if `weights` has another number of rows.
template <class On, class Samples, class Weights, class Bins, class Sums>
void weighted_histogram(On&& on, const Samples& samples, const Weights& weights, const Bins& bins, const Sums& sums,
                        const HistogramOptions& options = {}) {
  using Exec = detail::SpaceOf<On>;
  if constexpr (detail::weighted_histogram_fits<Exec, Samples, Weights, Bins, Sums>()) {
    detail::WeightedJob job = detail::weighing_job<Exec>("weighted_histogram", samples, weights, bins, sums, options);
    auto&& workspace = detail::workspace_of(on);
    const auto outliers = detail::OutliersAccess::job(workspace, options, job.points);
    if constexpr (detail::is_exact_sums<Sums>) {
      job.sums = detail::SumsAccess::table(sums);
      if (!options.accumulate) {
        detail::clear_sums(workspace, job.sums);
      }
      detail::add_weights(workspace, job);
    } else {
      detail::add_weights_and_round(workspace, job, detail::table_of(sums), options.accumulate);
    }
    if (outliers) {
      detail::run_histogram(workspace, *outliers);
    }
    detail::report_faults_unless_context<On>(workspace);
  }
}

/// `count` bins from the least finite sample to the greatest, as numpy.histogram chooses: half a unit wider each way if
/// those are equal, and [0, 1] if there is none. A range that doubles cannot divide so is widened until they can. It
/// waits for the result.
template <class On, class Samples>
[[nodiscard]] UniformBins find_bins(On&& on, const Samples& samples, std::int64_t count) {
  using Exec = detail::SpaceOf<On>;
  using Sample = detail::ElementOf<Samples>;
  constexpr bool fit = detail::is_input<Samples, 1> && detail::is_number<Sample>;
  static_assert(fit, "tessel::find_bins: samples must be a rank-1 View of integers, float or double");
  static_assert(detail::can_reach<Exec, Samples>, "tessel::find_bins: the execution space cannot access samples");
  if (count < 1) {
    detail::throw_invalid("find_bins", "there must be at least one bin, not ", count);
  }
  detail::SampleRange range;
  if constexpr (fit) {
    auto&& workspace = detail::workspace_of(on);
    range = detail::find_range(workspace, detail::strided<const detail::Canonical<Sample>>(samples),
                               detail::length(samples));
  }
  return detail::bins_around(range, count);
}

}  // namespace tessel
