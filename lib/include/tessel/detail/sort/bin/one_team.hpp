// Orders few rows by cell, and writes the cells' offsets, in one launch of one team.
#pragma once

#include <tessel/detail/backend/report_fault.hpp>
#include <tessel/detail/sort/bin/job.hpp>
#include <tessel/detail/sort/radix_gpu/single_team.hpp>
#include <tessel/detail/team/integer_test.hpp>

namespace tessel::detail::sort {

template <class Bits, bool Few = false>
struct BinInOneTeam {
  using Sort = SingleTeamSort<IntegerOrder<u32>, u32, Few>;
  static constexpr int threads = Sort::threads;
  static constexpr int teams_per_sm = 1;

  struct Scratch {
    typename Sort::Scratch sort;
    u32 found_bad;
  };

  CellKeys<Bits> keys;
  AnyIntegers offsets;
  /// Each place gets a bin, and the row that goes there.
  u32* bins;
  u32* order;
  int* error_flag;
  FaultRecord* faults;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const auto n = static_cast<int>(keys.n);
    bool all_good = true;
    TESSEL_UNROLL_BY(4)
    for (int row = team.rank(); row < n; row += Team::threads) {
      const Bits key = keys.keys[row];
      bins[row] = keys.bin(key);
      order[row] = static_cast<u32>(row);
      all_good &= !keys.is_bad(key);
    }
    const bool valid = holds_in_team(team, all_good, scratch.found_bad);
    if (team.rank() == 0) {
      *error_flag = valid ? 0 : 1;
    }
    if (!valid) {
      report_fault(faults, DataFault::bad_cell);
      return;
    }
    Sort{{0}, {{bins}, {order}}, n, false}(team, scratch.sort);
    team.barrier();  // the bins are in order before their neighbours are read
    for (int place = team.rank(); place <= n; place += threads) {
      const u32 last = place < n ? bins[place] : keys.cells;
      for (u32 cell = place > 0 ? bins[place - 1] + 1 : 0; cell <= last; ++cell) {
        offsets.set(cell, place);
      }
    }
  }
};

}  // namespace tessel::detail::sort
