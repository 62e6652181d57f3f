// The calls across ranks, reduced to rows of bytes. They are compiled in lib/src.
//
// Those that move rows are collective, start with the call's `agree`, and have waited for the device when they return.
#pragma once

#include <string>
#include <tessel/detail/core/footprint.hpp>
#include <tessel/detail/histogram/points.hpp>
#include <tessel/detail/mpi/collective.hpp>
#include <tessel/detail/mpi/device.hpp>
#include <vector>

namespace tessel::detail::mpi {

struct NamedRows {
  RowArray array;
  std::string label;
  Footprint memory = {};
};

/// Arrays whose rows travel together, and the arrays that they end in.
struct Payload {
  std::vector<NamedRows> sources;
  std::vector<NamedRows> targets;
};

/// Some integers, and the name that the caller knows them by.
struct NamedIntegers {
  AnyIntegers integers;
  i64 count = 0;
  const char* name = "";
};

/// `keys` has one array on each side.
tessel::mpi::Share sort_across(Collective& call, Device& device, Sorter& sorter, const Payload& keys,
                               const Payload& values);

/// These three return how many rows this rank then has.
i64 count_across(Collective& call, Device& device, const NamedIntegers& ranks);
i64 migrate_across(Collective& call, Device& device, Sorter& rank_sorter, const NamedIntegers& ranks,
                   const Payload& payload);
/// The targets are the sources.
i64 migrate_unordered_across(Collective& call, Device& device, Sorter& rank_sorter, const NamedIntegers& ranks,
                             const Payload& payload);

void gather_across(Collective& call, Device& device, Sorter& rank_sorter, const NamedIntegers& indices,
                   const Payload& payload);

/// `individuals` and `tournaments` are the starts of each rank's. The arguments have been agreed on.
void select_across(Collective& call, Device& device, Sorter& rank_sorter, Selector& selector, const RowArray& fitness,
                   const std::vector<i64>& individuals, const std::vector<i64>& tournaments);

/// Has the call reject ranks whose bins differ. It belongs in an attempt.
void require_same_bins(Collective& call, Device& device, const histogram::Points& points);

enum class Summand { count, exact_sum };
/// Replaces each of `n` contiguous elements by its sum over the ranks. It does not `agree`.
void sum_across(Network& network, Device& device, Summand kind, void* elements, i64 n);
/// Takes the host memory for that. It belongs in an attempt.
void reserve_sum(Network& network, const Device& device, Summand kind, i64 n);

/// The sums of each count over the lower ranks.
std::vector<i64> counts_below(Network& network, const std::vector<i64>& counts);

/// The first row of each rank, and then the total.
std::vector<i64> starts_of(Network& network, i64 rows);

}  // namespace tessel::detail::mpi
