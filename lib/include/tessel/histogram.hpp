// Histograms with the counts of numpy.histogram. UniformBins and IntegerBins are in tessel/histogram/bins.hpp.
#pragma once

#include <limits>
#include <tessel/context.hpp>
#include <tessel/core/views.hpp>
#include <tessel/histogram/bins.hpp>
#include <tessel/histogram/job.hpp>
#include <tessel/histogram/wide.hpp>
#include <tessel/tile/launch_narrow.hpp>
#include <type_traits>

namespace tessel {

struct HistogramOptions {
  /// Add to `counts` instead of overwriting it. The caller must then see that the totals fit its type.
  bool accumulate = false;
};

namespace detail {

inline void require_usable(const UniformRule& rule) {
  if (!is_finite(rule.low) || !is_finite(rule.high) || !is_finite(rule.high - rule.low)) {
    refuse("histogram", "the range [", rule.low, ", ", rule.high, "] or its width is not finite");
  }
  if (rule.low >= rule.high) {
    refuse("histogram", "the range [", rule.low, ", ", rule.high, "] is empty: low must be below high");
  }
  if (rule.step == 0 || rule.edge(static_cast<double>(rule.count - 1)) > rule.high) {  // a subnormal step, rounded
    refuse("histogram", "the range [", rule.low, ", ", rule.high, "] is too narrow for ", rule.count, " bins");
  }
}

inline void require_usable(const IntegerRule& /*rule*/) {}

template <class Count, class Rule>
void require_table(const Rule& rule, i64 samples, i64 counts) {
  if (rule.count < 1) {
    refuse("histogram", "there must be at least one bin, not ", rule.count);
  }
  require_usable(rule);
  if (counts != rule.count) {
    refuse("histogram", "counts has ", counts, " elements but there are ", rule.count, " bins");
  }
  if (static_cast<u64>(samples) > static_cast<u64>(std::numeric_limits<Count>::max())) {
    refuse("histogram", samples, " samples could overflow 32-bit counts; use a 64-bit type");
  }
}

template <class Exec, class Sample, class Rule>
void run_histogram(Workspace<Exec>& workspace, const HistogramJob<Sample, Rule>& job) {
  if constexpr (is_wide<Exec>) {
    wide_histogram(workspace.exec(), job);
  } else {
    NarrowTeamsOn<Exec> teams(workspace);
    narrow_histogram(teams, job);
  }
}

}  // namespace detail

/// Sets counts(b) to the number of samples in bin b. Samples below the first bin, above the last, or NaN are left out.
///
/// `bins` is a UniformBins, or for integer samples an IntegerBins. `counts` holds 32- or 64-bit integers. The call
/// needs no workspace and never waits. It throws std::invalid_argument if there are no bins, the range is empty or not
/// finite, `counts` has the wrong length or overlaps `samples`, or a count could overflow.
template <class On, class Samples, class Bins, class Counts>
void histogram(On&& on, const Samples& samples, const Bins& bins, const Counts& counts,
               const HistogramOptions& options = {}) {
  using Sample = detail::ElementOf<Samples>;
  using Count = detail::ElementOf<Counts>;
  constexpr bool samples_fit = detail::is_input<Samples, 1> && detail::is_number<Sample>;
  constexpr bool bins_fit =
      std::is_same_v<Bins, UniformBins> || (std::is_same_v<Bins, IntegerBins> && !detail::is_real<Sample>);
  constexpr bool counts_fit = detail::is_output<Counts, 1> && detail::is_integer<Count> && sizeof(Count) >= 4;
  static_assert(samples_fit, "tessel::histogram: samples must be a rank-1 View of integers, float or double");
  static_assert(bins_fit, "tessel::histogram: bins must be UniformBins, or IntegerBins for integer samples");
  static_assert(counts_fit, "tessel::histogram: counts must be a writable rank-1 View of 32- or 64-bit integers");
  static_assert(detail::can_reach<detail::SpaceOf<On>, Samples, Counts>,
                "tessel::histogram: the execution space cannot access samples or counts");
  if constexpr (samples_fit && bins_fit && counts_fit) {
    auto rule = detail::BinsAccess::rule(bins);
    detail::require_table<Count>(rule, detail::length(samples), detail::length(counts));
    detail::require_disjoint("histogram", "samples", samples, "counts", counts);
    detail::Counts table;
    if constexpr (sizeof(Count) == 8) {
      table.of_64_bits = detail::strided<detail::u64>(counts);
    } else {
      table.of_32_bits = detail::strided<detail::u32>(counts);
    }
    using Canonical = detail::Canonical<Sample>;
    auto&& workspace = detail::workspace_of(on);
    detail::run_histogram(workspace, detail::HistogramJob<Canonical, decltype(rule)>{
                                         detail::strided<const Canonical>(samples), detail::length(samples), rule,
                                         table, options.accumulate});
  }
}

}  // namespace tessel
