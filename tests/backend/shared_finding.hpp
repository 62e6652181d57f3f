// A kernel whose teams look for one bad item together.
#pragma once

#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/team/shared_test.hpp>

namespace tessel::test {

struct SharedFinding {
  static constexpr int threads = 128;
  static constexpr int teams_per_sm = 2;
  struct Scratch {
    detail::u32 seen;
    char filler[40 << 10];  // so that few teams are resident
  };

  detail::SharedTest shared;
  int n;
  int bad;
  /// What each thread of the launch is told.
  int* told;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    told[team.launch_rank()] = static_cast<int>(shared.findings(team, n, scratch.seen, [&](int begin, int end) {
      return team.rank() == bad % threads && begin <= bad && bad < end ? +detail::SharedTest::fault : 0;
    }));
  }
};

}  // namespace tessel::test
