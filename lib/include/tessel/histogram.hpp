// Histograms with the counts of numpy.histogram, and with exact weights. The kinds of bins are in
// tessel/histogram/bins.hpp and edge_bins.hpp.
//
// `bins` is a UniformBins, an EdgeBins, or for integer samples an IntegerBins. For points in 2 or 3 dimensions it is a
// std::tuple of those, and `samples` is an n x 2 or n x 3 View, or a Bundle of columns.
#pragma once

#include <limits>
#include <tessel/context.hpp>
#include <tessel/histogram/arguments.hpp>
#include <tessel/histogram/dispatch.hpp>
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
  /// Add to the output and the outliers instead of overwriting them. The caller must then see that counts fit their
  /// type.
  bool accumulate = false;
  Outliers outliers = {};
};

namespace detail {

struct OutliersAccess {
  /// Throws unless the options' outliers, if there are any, can be written beside these other Views.
  template <class Exec, class... Views>
  static void check(const char* function, const HistogramOptions& options, const Views&... others) {
    const Outliers& outliers = options.outliers;
    if (outliers.table_.rank > 0 && outliers.table_.size != 3) {
      refuse(function, "outliers has ", outliers.table_.size, " elements but must have 3");
    }
    if (!(Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible ? outliers.on_host_
                                                                          : outliers.on_default_space_)) {
      refuse(function, Exec::name(), " cannot access outliers");
    }
    (require_apart(function, "another View", others, "outliers", outliers.memory_), ...);
  }

  template <class Exec>
  static void count(Workspace<Exec>& workspace, const HistogramOptions& options, Points points) {
    if (options.outliers.table_.rank > 0) {
      points.outliers = true;
      run_histogram(workspace, PointsJob{points, {options.outliers.table_}, options.accumulate});
    }
  }
};

template <class Sums>
inline constexpr bool is_exact_sums = false;
template <class Space>
inline constexpr bool is_exact_sums<ExactSums<Space>> = true;

/// Widens a range to take in the finite samples.
template <class Samples>
struct WidenRange {
  Samples samples;

  TESSEL_FUNCTION void operator()(i64 i, Kokkos::MinMaxScalar<double>& range) const {
    if (const auto x = static_cast<double>(samples(i)); is_finite(x)) {
      range.min_val = smaller(range.min_val, x);
      range.max_val = larger(range.max_val, x);
    }
  }
};

}  // namespace detail

/// Sets counts(b) to the number of samples in bin b, or counts(i, j, ...) to the number of points in those bins. With
/// one kind of bins and n x c samples, such as an image's pixels, it sets counts(channel, b). Samples below the first
/// bin, above the last, or NaN are left out.
///
/// `counts` holds 32- or 64-bit integers. The call needs no workspace and never waits. It throws std::invalid_argument
/// if there are no bins, a range is empty or not finite, `counts` has the wrong extents or overlaps `samples`, or a
/// count could overflow.
template <class On, class Samples, class Bins, class Counts>
void histogram(On&& on, const Samples& samples, const Bins& bins, const Counts& counts,
               const HistogramOptions& options = {}) {
  using Exec = detail::SpaceOf<On>;
  using Count = detail::ElementOf<Counts>;
  using Traits = detail::BinsTraits<Bins>;
  constexpr int channel_rank = !Traits::is_tuple && detail::is_input<Samples, 2> ? 1 : 0;
  constexpr bool counts_fit =
      detail::is_output<Counts, channel_rank + Traits::dimensions> && detail::is_integer<Count> && sizeof(Count) >= 4;
  static_assert(counts_fit,
                "tessel::histogram: counts must be a writable View of 32- or 64-bit integers, with an index for the "
                "channels, if there are any, and one for each kind of bins");
  static_assert(detail::can_reach<Exec, Counts>, "tessel::histogram: the execution space cannot access counts");
  if constexpr (detail::samples_fit<Exec, Samples, Bins, true>() && counts_fit) {
    const char* const name = "histogram";
    const detail::PointsJob job{
        detail::points_of<Exec>(name, samples, bins), {detail::table_of(counts)}, options.accumulate};
    if (channel_rank > 0) {
      detail::require_extent(name, "counts", counts, 0, job.points.channels, "channels");
    }
    for (int d = 0; d < Traits::dimensions; ++d) {
      detail::require_extent(name, "counts", counts, channel_rank + d, job.points.axes[d].count, "bins");
    }
    if (static_cast<detail::u64>(job.points.n) > static_cast<detail::u64>(std::numeric_limits<Count>::max())) {
      detail::refuse(name, job.points.n, " samples could overflow 32-bit counts; use a 64-bit type");
    }
    detail::require_apart(name, "samples", samples, "counts", detail::footprint(counts));
    detail::OutliersAccess::check<Exec>(name, options, samples, counts);

    auto&& workspace = detail::workspace_of(on);
    if constexpr (detail::is_input<Samples, 1> &&
                  (std::is_same_v<Bins, UniformBins> || std::is_same_v<Bins, IntegerBins>)) {
      using Sample = detail::Canonical<detail::ElementOf<Samples>>;
      detail::run_column_histogram(workspace, job, detail::strided<const Sample>(samples),
                                   detail::BinsAccess::rule(bins));
    } else if constexpr (channel_rank > 0) {
      using Sample = detail::Canonical<detail::ElementOf<Samples>>;
      detail::run_channel_histogram(workspace, job, reinterpret_cast<const Sample*>(samples.data()),
                                    detail::BinsAccess::rule(bins));
    } else {
      detail::run_histogram(workspace, job);
    }
    detail::OutliersAccess::count(workspace, options, job.points);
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
  using Weight = detail::ElementOf<Weights>;
  constexpr int dimensions = detail::BinsTraits<Bins>::dimensions;
  constexpr int column_rank = detail::is_input<Weights, 2> ? 1 : 0;
  constexpr bool weights_fit = detail::is_input<Weights, 1 + column_rank> &&
                               (detail::is_real<Weight> || (detail::is_integer<Weight> && sizeof(Weight) <= 4));
  constexpr bool sums_fit = detail::is_exact_sums<Sums> || (detail::is_output<Sums, dimensions + column_rank> &&
                                                            detail::is_real<detail::ElementOf<Sums>>);
  static_assert(weights_fit,
                "tessel::weighted_histogram: weights must be a rank-1 or rank-2 View of float, double or integers of "
                "up to 32 bits");
  static_assert(sums_fit,
                "tessel::weighted_histogram: sums must be an ExactSums, or a writable View of float or double with an "
                "index for each kind of bins, and one for the columns of weights if it has any");
  static_assert(detail::can_reach<Exec, Weights, Sums>,
                "tessel::weighted_histogram: the execution space cannot access weights or sums");
  if constexpr (detail::samples_fit<Exec, Samples, Bins, false>() && weights_fit && sums_fit) {
    const char* const name = "weighted_histogram";
    detail::WeightedJob job{detail::points_of<Exec>(name, samples, bins),
                            detail::first_column(weights),
                            column_rank > 0 ? detail::length(weights, 1) : 1,
                            detail::column_bytes(weights),
                            {}};
    detail::require_extent(name, "weights", weights, 0, job.points.n, "samples");
    detail::OutliersAccess::check<Exec>(name, options, samples, weights);
    auto&& workspace = detail::workspace_of(on);
    if constexpr (detail::is_exact_sums<Sums>) {
      static_assert(Kokkos::SpaceAccessibility<Exec, typename Sums::memory_space>::accessible,
                    "tessel::weighted_histogram: the execution space cannot access sums");
      job.sums = detail::SumsAccess::table(sums);
      auto needed = static_cast<long double>(job.columns);  // which cannot overflow
      for (int d = 0; d < dimensions; ++d) {
        needed *= static_cast<long double>(job.points.axes[d].count);
      }
      if (needed != static_cast<long double>(sums.size())) {
        detail::refuse(name, "sums has ", sums.size(), " sums but the bins and weights need ", needed);
      }
      if (!options.accumulate) {
        detail::clear_sums(workspace, job.sums);
      }
      detail::add_weights(workspace, job);
    } else {
      for (int d = 0; d < dimensions + column_rank; ++d) {
        detail::require_extent(name, "sums", sums, d,
                               d < dimensions ? job.points.axes[d % dimensions].count : job.columns,
                               d < dimensions ? "bins" : "columns of weights");
      }
      detail::require_apart(name, "samples", samples, "sums", detail::footprint(sums));
      detail::require_disjoint(name, "weights", weights, "sums", sums);
      detail::OutliersAccess::check<Exec>(name, options, sums);
      detail::add_weights_and_round(workspace, job, detail::table_of(sums), options.accumulate);
    }
    detail::OutliersAccess::count(workspace, options, job.points);
  }
}

/// `count` bins from the least finite sample to the greatest, as numpy.histogram chooses: half a unit wider each way if
/// those are equal, and [0, 1] if there is none. It waits for the result.
template <class On, class Samples>
[[nodiscard]] UniformBins find_bins(On&& on, const Samples& samples, std::int64_t count) {
  using Exec = detail::SpaceOf<On>;
  using Sample = detail::ElementOf<Samples>;
  constexpr bool fit = detail::is_input<Samples, 1> && detail::is_number<Sample>;
  static_assert(fit, "tessel::find_bins: samples must be a rank-1 View of integers, float or double");
  static_assert(detail::can_reach<Exec, Samples>, "tessel::find_bins: the execution space cannot access samples");
  if (count < 1) {
    detail::refuse("find_bins", "there must be at least one bin, not ", count);
  }
  Kokkos::MinMaxScalar<double> range;
  if constexpr (fit) {
    auto&& workspace = detail::workspace_of(on);
    Kokkos::parallel_reduce(
        "tessel::histogram::range",
        Kokkos::RangePolicy<Exec, Kokkos::IndexType<detail::i64>>(workspace.exec(), 0, detail::length(samples)),
        detail::WidenRange<Samples>{samples}, Kokkos::MinMax<double, Kokkos::HostSpace>(range));
    workspace.exec().fence();
  }
  if (range.min_val > range.max_val) {
    return {count, 0, 1};
  }
  // Adding zero makes -0 into +0, so it does not matter which of the two the reduction met first.
  const double widening = range.min_val == range.max_val ? 0.5 : 0;
  return {count, range.min_val - widening + 0.0, range.max_val + widening};
}

}  // namespace tessel
