// The counts of the samples that are in no bin.
#pragma once

#include <optional>
#include <tessel/detail/core/workspace.hpp>
#include <tessel/detail/histogram/arguments.hpp>

namespace tessel::detail::histogram {

struct OutliersOutput {
  Table table;  // of rank 0 if there is no View
  Footprint memory;
  bool on_host = true;
  bool on_default_space = true;
};

struct OutliersAccess {
  /// `Options` is HistogramOptions.
  template <class Options>
  static const OutliersOutput& output(const Options& options) {
    return options.outliers.output_;
  }
};

/// Throws unless the outliers, if there are any, can be written beside these other Views.
template <class Exec, class... Views>
void check_outliers(const char* function, const OutliersOutput& outliers, const Views&... others) {
  if (outliers.table.rank > 0 && outliers.table.size != 3) {
    throw_invalid(function, "outliers has ", outliers.table.size, " elements but must have 3");
  }
  if (!(Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible ? outliers.on_host
                                                                        : outliers.on_default_space)) {
    throw_invalid(function, Exec::name(), " cannot access outliers");
  }
  (require_apart(function, "another View", others, "outliers", outliers.memory), ...);
}

/// It may allocate, so it comes before anything is written.
template <class Exec>
std::optional<PointsJob> outliers_job(Workspace<Exec>& workspace, const OutliersOutput& outliers, bool accumulate,
                                      Points points) {
  if (outliers.table.rank == 0) {
    return std::nullopt;
  }
  points.outliers = true;
  return PointsJob{points, counts_in(workspace, outliers.table, accumulate), accumulate};
}

}  // namespace tessel::detail::histogram
