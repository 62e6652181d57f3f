// Histograms with the counts of numpy.histogram, and with exact weights. The kinds of bins are in tessel/bins.hpp and
// edge_bins.hpp.
//
// `bins` is a UniformBins, an EdgeBins, or for integer samples an IntegerBins. For points in 2 or 3 dimensions it is a
// std::tuple of those, and `samples` is an n x 2 or n x 3 View, or a Bundle of columns.
#pragma once

#include <cstdint>
#include <tessel/bins.hpp>
#include <tessel/bundle.hpp>
#include <tessel/context.hpp>
#include <tessel/detail/histogram/calls.hpp>
#include <tessel/edge_bins.hpp>
#include <tessel/sums.hpp>

namespace tessel {
/// Where a histogram reports the samples that are in no bin. Assign it a rank-1 View of three 64-bit integers, which
/// must be alive for as long as the call's other Views.
class Outliers {
 public:
  /// The View's elements. A point is NaN if any coordinate is, and otherwise below if any is.
  enum Kind { below, above, nan };

  Outliers() = default;

  template <class Data, class... Properties, class View = Kokkos::View<Data, Properties...>>
  Outliers(const Kokkos::View<Data, Properties...>& view)
      : output_{detail::histogram::table_of(view), detail::footprint(view),
                detail::can_reach<Kokkos::DefaultHostExecutionSpace, View>,
                detail::can_reach<Kokkos::DefaultExecutionSpace, View>} {
    static_assert(detail::is_output<View, 1> && detail::is_integer<detail::ElementOf<View>> &&
                      sizeof(detail::ElementOf<View>) == 8,
                  "tessel::Outliers takes a writable rank-1 View of 64-bit integers");
  }

 private:
  friend struct detail::histogram::OutliersAccess;
  detail::histogram::OutliersOutput output_;
};

struct HistogramOptions {
  /// Add to the output and the outliers instead of overwriting them. A count that passes its type's largest value is
  /// bad data.
  bool accumulate = false;
  Outliers outliers = {};
};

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
  const detail::ProfilingRegion region("tessel::histogram");
  detail::histogram::count(on, samples, bins, counts, detail::histogram::OutliersAccess::output(options),
                           options.accumulate);
}

/// Sets each element of `sums` to the exact sum of the weights of its bin's samples, rounded once. `weights` is n, or
/// n x k for k sums in each bin, which are then the last index of `sums`.
///
/// `sums` is a View of float or double, or an ExactSums with the last index fastest, which accumulates over calls with
/// no rounding. Throws std::invalid_argument as `histogram` does, and if `weights` has another number of rows.
template <class On, class Samples, class Weights, class Bins, class Sums>
void weighted_histogram(On&& on, const Samples& samples, const Weights& weights, const Bins& bins, const Sums& sums,
                        const HistogramOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::weighted_histogram");
  detail::histogram::weigh(on, samples, weights, bins, sums, detail::histogram::OutliersAccess::output(options),
                           options.accumulate);
}

/// `count` bins from the least finite sample to the greatest, as numpy.histogram chooses: half a unit wider each way if
/// those are equal, and [0, 1] if there is none. A range that doubles cannot divide so is widened until they can. It
/// waits for the result.
template <class On, class Samples>
[[nodiscard]] UniformBins find_bins(On&& on, const Samples& samples, std::int64_t count) {
  const detail::ProfilingRegion region("tessel::find_bins");
  const detail::histogram::UniformRule rule = detail::histogram::covering_rule(on, samples, count);
  return {rule.count, rule.low, rule.high};
}

}  // namespace tessel
