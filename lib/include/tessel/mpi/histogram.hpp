// Histograms of the samples of all ranks.
//
// Each takes what the call of the same name in tessel/histogram.hpp takes, and gives every rank the whole
// result. Ranks must have the same bins. With `accumulate`, each adds that result to what its own output holds.
#pragma once

#include <tessel/detail/mpi/histogram_calls.hpp>
#include <tessel/histogram.hpp>
#include <tessel/mpi/communicator.hpp>
#include <tessel/sums.hpp>

namespace tessel::mpi {

template <class On, class Samples, class Bins, class Counts>
void histogram(On&& on, Communicator& comm, const Samples& samples, const Bins& bins, const Counts& counts,
               const HistogramOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::mpi::histogram");
  detail::mpi::count_samples_across(on, comm, samples, bins, counts, detail::histogram::OutliersAccess::output(options),
                                    options.accumulate);
}

template <class On, class Samples, class Weights, class Bins, class Sums>
void weighted_histogram(On&& on, Communicator& comm, const Samples& samples, const Weights& weights, const Bins& bins,
                        const Sums& sums, const HistogramOptions& options = {}) {
  const detail::ProfilingRegion region("tessel::mpi::weighted_histogram");
  detail::mpi::weigh_samples_across(on, comm, samples, weights, bins, sums,
                                    detail::histogram::OutliersAccess::output(options), options.accumulate);
}

/// Replaces each of the sums, on every rank, by its exact total over the ranks. Throws std::invalid_argument if the
/// tables differ in size.
template <class On, class Space>
void merge(On&& on, Communicator& comm, const ExactSums<Space>& sums) {
  const detail::ProfilingRegion region("tessel::mpi::merge");
  detail::mpi::merge_across(on, comm, sums);
}

}  // namespace tessel::mpi
