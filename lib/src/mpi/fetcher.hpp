// Fetches rows by their global numbers: a rank sends its requests to the rows' owners, who answer with records.
#pragma once

#include "mpi/records.hpp"
#include "mpi/router.hpp"

namespace tessel::detail::mpi {

/// An owner whose rows are popular serves them in several rounds, so no rank holds much more than the mean.
class Fetcher {
 public:
  /// `starts` places the payload's sources. This rank makes `requests` of the `all_requests`.
  Fetcher(Arena& arena, Network& network, const Payload& payload, const std::vector<i64>& starts, i64 requests,
          i64 all_requests);

  /// Between the Device's `hold` and the Arena's `bind`.
  void reserve(const Device& device, Sorter& rank_sorter) const;

  /// Collective, and starts with an `agree`. Fills the payload's targets.
  void fetch(Collective& call, Device& device, Sorter& rank_sorter, const NamedIntegers& indices) const;

 private:
  void serve(Device& device, const Parts& asked, const Parts& served) const;

  Network& network_;
  Records records_;
  i64 first_row_;
  i64 requests_;
  /// A round serves about this many rows. Rounding adds up to one for each rank.
  i64 quota_;
  Router router_;
  Arena::Buffer wanted_;
  Arena::Buffer answers_;
  Arena::Buffer orders_;
  Arena::Buffer replies_;
};

}  // namespace tessel::detail::mpi
