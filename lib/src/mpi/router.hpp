// Groups requests for global rows by the rank that owns each, and keeps their order within a group.
#pragma once

#include <vector>

#include "mpi/network.hpp"
#include "mpi/prober.hpp"

namespace tessel::detail::mpi {

/// Element i of the device's integers.
i64 download_one(Device& device, const AnyIntegers& integers, i64 i);

/// Throws std::invalid_argument, since this element is not below `limit`.
[[noreturn]] void reject_target(const char* function, Device& device, const NamedIntegers& targets, i64 row, i64 limit,
                                const char* unit);

class Router {
 public:
  /// `starts` has the first row of each rank, and then the total.
  Router(Arena& arena, int ranks, i64 rows, std::vector<i64> starts);

  /// Between the Device's `hold` and the Arena's `bind`.
  void reserve(Sorter& rank_sorter) const { rank_sorter.sort(nullptr, nullptr, number_bytes(rows_), rows_); }

  /// Returns where each rank's rows lie in `order()`. Throws std::invalid_argument if a target is out of range.
  Parts route(const char* function, Device& device, Sorter& rank_sorter, const NamedIntegers& targets) const;

  [[nodiscard]] AnyIntegers order() const { return numbers_.integers(number_bytes(rows_)); }

 private:
  int ranks_;
  i64 rows_;
  std::vector<i64> starts_;
  Arena::Buffer device_starts_;
  Arena::Buffer keys_;
  Arena::Buffer numbers_;
  Prober prober_;
};

}  // namespace tessel::detail::mpi
