// Groups rows by the rank that each goes to, and keeps their order within a group.
#pragma once

#include <vector>

#include "mpi/network.hpp"
#include "mpi/prober.hpp"

namespace tessel::detail::mpi {

class Router {
 public:
  /// With no `starts`, a row's target is a rank. With them, it is a global row, which its owner has.
  Router(Arena& arena, int ranks, i64 rows, std::vector<i64> starts = {});

  /// Between the Device's `hold` and the Arena's `bind`.
  void reserve(Sorter& rank_sorter) const { rank_sorter.sort(nullptr, nullptr, number_bytes(rows_), rows_); }

  /// Returns where each rank's rows lie in `order()`. Throws std::invalid_argument if a target is out of range.
  Parts route(const char* function, Device& device, Sorter& rank_sorter, const NamedIntegers& targets) const;

  [[nodiscard]] AnyIntegers order() const { return numbers_.integers(number_bytes(rows_)); }

 private:
  [[noreturn]] void reject_row(const char* function, Device& device, const NamedIntegers& targets, i64 place) const;

  int ranks_;
  i64 rows_;
  std::vector<i64> starts_;
  Arena::Buffer device_starts_;
  Arena::Buffer keys_;
  Arena::Buffer numbers_;
  Prober prober_;
};

}  // namespace tessel::detail::mpi
