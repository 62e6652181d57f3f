// bin_offsets on a GPU. If few cells in a row are empty, each key writes the offsets of those that end before it, which
// takes one trip to memory. Otherwise each cell searches the keys. The test of their order finds out which.
#pragma once

#include <tessel/detail/permute/bin_offsets.hpp>
#include <tessel/detail/permute/tuning.hpp>
#include <tessel/detail/team/validate.hpp>

namespace tessel::detail::permute {

/// What the error flag holds, if the keys are in order but have a long gap.
inline constexpr int has_long_gap = SharedTest::remark;

/// Key i + 1 is the first that is not below the cells in (before, own].
struct Neighbours {
  i64 before;
  i64 own;

  template <class Keys>
  TESSEL_FUNCTION static Neighbours at(const Keys& keys, i64 i, i64 cells) {
    return {min(max<i64>(keys[i], -1), cells - 1), min(max<i64>(keys[i + 1], -1), cells - 1)};
  }
};

template <class Keys>
struct TestOrder {
  Keys keys;
  i64 cells;
  FaultRecord* faults;
  int* flag;

  TESSEL_FUNCTION int read(i64 i) const {
    const Neighbours pair = Neighbours::at(keys, i, cells);
    return keys.is_less(i + 1, i) ? 1 : pair.own - pair.before > tuning::most_marked_cells ? +has_long_gap : 0;
  }

  TESSEL_FUNCTION void write(i64 /*i*/, int finding) const {
    if (finding == 1) {
      report_fault(faults, DataFault::unsorted_keys);
      store_relaxed(flag, 1);
    } else if (finding != 0 && load_relaxed(flag) == 0) {
      compare_exchange_relaxed(reinterpret_cast<u32*>(flag), 0, has_long_gap);
    }
  }
};

template <class Keys>
struct MarkCells {
  Keys keys;
  i64 cells;
  const AnyIntegers& offsets;

  TESSEL_FUNCTION Neighbours read(i64 i) const { return Neighbours::at(keys, i, cells); }
  TESSEL_FUNCTION void write(i64 i, const Neighbours& pair) const {
    TESSEL_UNROLL_BY(1)
    for (i64 cell = pair.own; cell > pair.before; --cell) {
      offsets.set(cell, i + 1);
    }
  }
};

struct TestKeys {
  static constexpr int threads = LightLoop::threads;
  static constexpr int teams_per_sm = LightLoop::teams_per_sm;
  using Scratch = NoScratch;

  TestOrder<AnyIntegers> test;
  i64 n;
  int* stale_flag;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    if (team.launch_rank() == 0) {
      *stale_flag = 0;
    }
    test.keys.simplified([&](auto keys) {
      for_each_in_launch(team, n - 1, TestOrder<decltype(keys)>{keys, test.cells, test.faults, test.flag});
    });
  }
};

/// If the search has no error flag, this kernel tests the keys.
struct WriteOffsets {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 4;
  struct Scratch {
    u32 finding;
  };

  FindBinOffset search;
  i64 cells;
  IntegerTest test;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const int finding = search.error_flag != nullptr ? *search.error_flag : test_keys(team, scratch.finding);
    if (finding == 0) {
      mark(team);
    } else if (finding == has_long_gap) {
      for_each_in_launch(team, cells, [&](i64 cell) { search.offsets.set(cell, search.find(cell)); });
    }
  }

  /// So few keys that each team tests them all are soon searched.
  template <class Team>
  TESSEL_FUNCTION int test_keys(const Team& team, u32& word) const {
    if (test.shared.flag == nullptr) {
      return test.passes(team, word) ? +has_long_gap : 1;
    }
    const u32 found = test.shared.findings(team, test.n - 1, word, [&](int begin, int end) {
      return search.keys.simplified([&](auto keys) {
        const TestOrder<decltype(keys)> order{keys, cells, nullptr, nullptr};
        u32 own = 0;
        holds_in_thread<reads_in_flight>(team, begin, end, [&](int i) { return (own |= order.read(i)) == 0; });
        return own;
      });
    });
    if ((found & SharedTest::fault) != 0 && team.launch_rank() == 0) {
      report_fault(test.faults, test.fault);
    }
    return static_cast<int>(found);
  }

  template <class Team>
  TESSEL_FUNCTION void mark(const Team& team) const {
    const i64 first = min(max<i64>(search.keys[0], -1), cells - 1);
    const i64 last = min(max<i64>(search.keys[search.n - 1], -1), cells - 1);
    search.keys.simplified([&](auto keys) {
      for_each_in_launch(team, search.n - 1, MarkCells<decltype(keys)>{keys, cells, search.offsets});
    });
    for_each_in_launch(team, first + 1, [&](i64 cell) { search.offsets.set(cell, 0); });
    for_each_in_launch(team, cells - 1 - last, [&](i64 k) { search.offsets.set(last + 1 + k, search.n); });
  }
};

template <class Exec>
void gpu_bin_offsets(Workspace<Exec>& workspace, FindBinOffset search, i64 cells,
                     i64 most_tested_together = SharedTest::most_items) {
  const Exec& exec = workspace.exec();
  IntegerTest test;
  if (search.n <= most_tested_together) {
    test = test_integers(workspace, search.keys, search.n, {INT64_MIN, INT64_MAX, true}, DataFault::unsorted_keys,
                         /*together=*/true);
  } else {
    search.error_flag = workspace.with_fresh_flag([&](auto* flag, auto* stale) {
      launch_gpu(exec, "tessel::permute::test_order", striding_teams<TestKeys>(exec, search.n, reads_in_flight),
                 TestKeys{{search.keys, cells, workspace.fault_record(), flag}, search.n, stale});
    });
  }
  const i64 marked = search.n > most_validated_in_team(search.keys) ? search.n : 0;
  const i64 teams = striding_teams<WriteOffsets>(exec, max(max<i64>(cells, 1), marked / reads_in_flight));
  launch_with_test(workspace, test, [&](const IntegerTest& own) {
    launch_gpu(exec, "tessel::permute::bin_offsets", teams, WriteOffsets{search, cells, own});
  });
}

}  // namespace tessel::detail::permute
