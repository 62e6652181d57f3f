// What a check says, how it is steered, and how it ends when a kernel does not.
// clang-format off
#include <tessel/check.hpp>  // first: it declares Reference's nested loops
// clang-format on

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <malloc.h>

#include <csignal>
#include <cstdlib>
#include <limits>
#include <set>
#include <sstream>

#include "check/corpus/corpus.hpp"
#include "support/expect.hpp"

namespace tessel::reports {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Teams = Kokkos::TeamPolicy<Reference>;
using Team = Teams::member_type;
using Loop = Kokkos::RangePolicy<Reference>;
using Ints = Kokkos::View<int*, Kokkos::HostSpace>;

void run_a_kernel(const Reference& exec) {
  const Ints x("x", 1);
  Kokkos::parallel_for("one", Loop(exec, 0, 1), [=](int i) { x(i) = 1; });
}

/// The report on one team of `threads`.
template <class Kernel>
Report check_team(int threads, const Kernel& kernel, const CheckOptions& options = {}) {
  const auto body = [&](const Reference& exec, Outputs& /*out*/) {
    Kokkos::parallel_for("kernel", Teams(exec, 1, threads), kernel);
  };
  return check("team", body, options);
}

constexpr int line_of_store = __LINE__ + 4;
void store_and_load(const Reference& exec, Outputs& out) {
  const Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace> grid("grid", 4, 5);
  Kokkos::parallel_for("clash", Teams(exec, 2, 64), [=](const Team& team) {
    team.league_rank() == 0 && team.team_rank() == 9 ? void(grid(2, 3) = 1) : void();
    team.league_rank() == 1 && team.team_rank() == 40 ? void(grid(0, 0) = grid(2, 3)) : void();
  });
  out.add("grid", grid);
}

TEST(Reports, NameTheKernelTheElementBothThreadsAndBothLines) {
  const Report report = check("clash", store_and_load);
  ASSERT_EQ(report.findings.size(), 1U) << report;
  std::ostringstream text;
  text << report;
  EXPECT_THAT(text.str(), HasSubstr("race in kernel \"clash\", at grid(2, 3)\n"));
  const std::string place = " at " TESSEL_CHECK_TESTS "/reports_test.cpp:";  // a compiler cache may shorten __FILE__
  EXPECT_THAT(text.str(), HasSubstr("team 0, thread 9 writes" + place + std::to_string(line_of_store) + "\n"));
  EXPECT_THAT(text.str(), HasSubstr("team 1, thread 40 reads" + place + std::to_string(line_of_store + 1) + "\n"));
  EXPECT_THAT(text.str(), HasSubstr("TESSEL_CHECK_SEED=1"));
  EXPECT_THAT(report, testing::Not(has_fault(Fault::hang)));
  EXPECT_TRUE(report.compared.empty());
}

TEST(Reports, SayEachPairOfLinesOnceAndGoOnToLaterKernels) {
  const Report report = check("flood", [](const Reference& exec, Outputs& /*out*/) {
    const Ints x("x", 10);
    for (int launch = 0; launch < 5; ++launch) {
      Kokkos::parallel_for("first", Loop(exec, 0, 1000), [=](int i) { x(i % 10) = i; });
    }
    Kokkos::parallel_for("second", Loop(exec, 0, 1000), [=](int i) { x(i % 5) = i; });
  });
  ASSERT_EQ(report.findings.size(), 2U) << report;
  EXPECT_EQ(report.findings[1].kernel, "second");
}

TEST(Reports, SeeMemoryThatKokkosDidNotAllocate) {
  std::vector<int> outside(2);
  int* const shared = outside.data();
  EXPECT_THAT(check_team(2, [=](const Team& team) { shared[0] = team.team_rank(); }), has_fault(Fault::race));
  EXPECT_THAT(check_team(2, [=](const Team& team) { shared[team.team_rank()] = 1; }), is_clean());
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment
TEST(Options, ASeedReplaysAFaultThatOnlyItShows) {
  int runs = 0;
  const auto body = [&](const Reference& /*exec*/, Outputs& /*out*/) {
    const Ints x("x", 1);
    ++runs;
    Kokkos::parallel_for("small teams", Teams(1, Kokkos::AUTO), [=](const Team& team) {
      if (team.team_size() == 32) {
        x(0) = team.team_rank();
      }
    });
  };
  const Report found = check("auto", body);
  ASSERT_THAT(found, has_fault(Fault::race));
  EXPECT_EQ(found.findings[0].seed, 3U);
  runs = 0;
  setenv("TESSEL_CHECK_SEED", "3", 1);
  const Report replayed = check("auto", body, {1, 1});
  setenv("TESSEL_CHECK_SEED", "3x", 1);
  EXPECT_TRUE(test::throws("TESSEL_CHECK_SEED is \"3x\"", [&] { return check("auto", body); }));
  unsetenv("TESSEL_CHECK_SEED");
  EXPECT_EQ(runs, 1);
  ASSERT_THAT(replayed, has_fault(Fault::race));
  for (const int i : {0, 1}) {
    EXPECT_EQ(replayed.findings[0].witnesses[i].thread, found.findings[0].witnesses[i].thread);
  }
}
// NOLINTEND(concurrency-mt-unsafe)

TEST(Options, RunsCoverBothWarpWidthsAndTheGivenTeamSizes) {
  std::vector<std::pair<int, int>> runs;
  std::set<int> poisons;
  const auto body = [&](const Reference& exec, Outputs& /*out*/) {
    run_a_kernel(exec);
    runs.emplace_back(exec.options().lanes, Teams(1, Kokkos::AUTO).team_size());
    poisons.insert(corpus::unwritten<Reference>("new", 1)(0));
  };
  EXPECT_THAT(check("runs", body, {1, 3, {96, 1024}}), is_clean());
  EXPECT_EQ(runs, (std::vector<std::pair<int, int>>{{32, 96}, {32, 96}, {64, 1024}, {32, 96}}));
  EXPECT_EQ(poisons.size(), 3U);
  EXPECT_EQ(Teams(1, Kokkos::AUTO).team_size(), 256);
}

TEST(Options, ADeviceGivesEveryRunItsLanesAndLimits) {
  std::set<int> lanes;
  const auto two_full_teams = [&](Reference exec, Outputs& /*out*/) {
    lanes.insert(exec.options().lanes);
    const Kokkos::View<int*, Reference> ranks("ranks", 1024);
    Kokkos::parallel_for("full", Kokkos::TeamPolicy<Reference, Kokkos::LaunchBounds<1024, 2>>(exec, 1, 1024),
                         [=](const Teams::member_type& member) { ranks(member.team_rank()) = 1; });
  };
  CheckOptions options;
  options.device = "MI300";
  EXPECT_THAT(check("full", two_full_teams, options), is_clean());
  EXPECT_EQ(lanes, std::set<int>{64});
  options.device = "L40S";
  EXPECT_TRUE(test::throws("on the L40S, Kokkos rejects", [&] { return check("full", two_full_teams, options); }));
  options.device = "L4O";
  EXPECT_TRUE(test::throws("check: device is", [&] { return check("full", two_full_teams, options); }));
}

TEST(Options, BadOnesAreRejected) {
  const auto with = [](const CheckOptions& options) {
    return [options] { return check("", store_and_load, options); };
  };
  EXPECT_TRUE(test::throws("seeds is 0", with({1, 0})));
  EXPECT_TRUE(test::throws("team_sizes", with({1, 4, {}})));
  EXPECT_TRUE(test::throws("team_sizes", with({1, 4, {2048}})));
  EXPECT_TRUE(test::throws("timeout_seconds", with({1, 4, {32}, true, 0})));
  EXPECT_TRUE(
      test::throws<std::logic_error>("only one", [&] { return check("", [&](Reference, Outputs&) { with({})(); }); }));
  EXPECT_TRUE(test::throws("tolerance", [] { Outputs().add("x", 1.0, -1); }));
}

TEST(Outputs, CompareByIndexWhateverTheLayout) {
  const Kokkos::View<int***, Kokkos::LayoutRight, Kokkos::HostSpace> input("input", 3, 4, 5);
  for (int i = 0; i < 60; ++i) {
    input.data()[i] = i;
  }
  const auto part = Kokkos::subview(input, Kokkos::ALL, Kokkos::make_pair(1, 4), 2);
  for (const int change : {0, 1}) {
    const Report report = check("layouts", [&](auto exec, Outputs& out) {
      if constexpr (std::is_same_v<decltype(exec), Reference>) {
        run_a_kernel(exec);
        out.add("part", part);
        return;
      }
      input(2, 1, 2) += change;
      out.add("part", mirror(exec, part));
      input(2, 1, 2) -= change;
    });
    ASSERT_EQ(report.ok(), change == 0) << report;
    if (change != 0) {
      EXPECT_THAT(testing::PrintToString(report), HasSubstr(std::string("on ") + Kokkos::Serial::name() +
                                                            ", at part(2, 0)\n  It is 48 here, but 47 on"));
    }
  }
}

TEST(Outputs, AMirrorIsAFreshCopy) {
  const Ints input("input", 3);
  input(1) = 7;
  const auto copy = mirror(Reference(), Kokkos::View<const int*, Kokkos::HostSpace>(input));
  copy(1) += 1;
  EXPECT_EQ(copy.label(), "input");
  EXPECT_THAT(std::vector<int>({input(1), copy(0), copy(1)}), ElementsAre(7, 0, 8));
  EXPECT_EQ(mirror(Reference(), Ints("empty", 0)).size(), 0U);
}

TEST(Outputs, AreExactUnlessGivenATolerance) {
  const auto agree = [](double first, double later, double tolerance) {
    const auto body = [=](const Reference& exec, Outputs& out) {
      run_a_kernel(exec);
      out.add("x", Kokkos::complex<double>(1, exec.options().seed == 1 ? first : later), tolerance);
    };
    return check("tolerance", body).ok();
  };
  const double nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_TRUE(agree(nan, -nan, 0));
  EXPECT_FALSE(agree(0.0, -0.0, 0));
  EXPECT_TRUE(agree(1e6, 1e6 + 0.5, 1e-6));
  EXPECT_FALSE(agree(1e6, 1e6 + 2, 1e-6));
  EXPECT_TRUE(agree(0, 1e-7, 1e-6));
  EXPECT_FALSE(agree(1, nan, 1e9));
  EXPECT_FALSE(agree(1, std::numeric_limits<double>::infinity(), 1e9));
}

TEST(Memory, OddAllocationsAndHostDataRaiseNoAlarm) {
  struct Padded {
    double real;
    char letter;
  };
  const Report report = check("allocations", [](const Reference& exec, Outputs& /*out*/) {
    void* const raw = Kokkos::HostSpace().allocate("raw", 400);
    const Ints empty("empty", 0);
    const auto bytes = corpus::unwritten<Reference, unsigned char>("bytes", 100000);
    const auto padded = corpus::unwritten<Reference, Padded>("padded", 2);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      bytes(i) = static_cast<unsigned char>(i * i >> 3);
    }
    Kokkos::parallel_for("use", Loop(exec, 0, 100000), [=](int i) {
      bytes(i) += 1;
      i < 100 ? void(static_cast<int*>(raw)[i] = i) : void();
      if (i == 0) {
        padded(0).real = 1;
        padded(1) = padded(0);
      }
    });
    Kokkos::HostSpace().deallocate("raw", raw, 400);
  });
  EXPECT_THAT(report, is_clean());
}

TEST(Memory, NeighboursOnTheHeapAreNotOutOfBounds) {
  const Report report = check("neighbours", [](const Reference& exec, Outputs& /*out*/) {
    const Kokkos::View<int**, Kokkos::HostSpace> copies("copies", 1, 20);
    std::vector<std::vector<int>> rows(20, std::vector<int>(300, 1));
    Kokkos::parallel_for("read", Loop(exec, 0, 20), [copies, &rows](int i) { copies(0, i) = rows[i][299]; });
  });
  EXPECT_THAT(report, is_clean());
}

TEST(Memory, AFarOverrunOfScratchIsStoppedBeforeItLands) {
  for (const int level : {0, 1}) {
    for (const int index : {-65535, -5000, 5000, 65535}) {
      const Report report = check("far", [=](const Reference& exec, Outputs& /*out*/) {
        Kokkos::parallel_for(
            "write", Teams(exec, 1, 1).set_scratch_size(level, Kokkos::PerTeam(64)),
            [=](const Team& team) { static_cast<double*>(team.team_scratch(level).get_shmem(64))[index] = 1; });
      });
      EXPECT_THAT(testing::PrintToString(report), HasSubstr("at level-" + std::to_string(level) + " scratch")) << index;
      EXPECT_THAT(report, has_fault(Fault::out_of_bounds)) << index;
    }
  }
}

TEST(Memory, AnEmptyViewHasNoElement) {
  const Report report = check("empty", [](const Reference& exec, Outputs& /*out*/) {
    const Ints none("none", 0);
    Kokkos::parallel_for("write", Loop(exec, 0, 4), [=](int i) { none.data()[i] = 3; });
  });
  EXPECT_THAT(report, has_fault(Fault::out_of_bounds));
}

TEST(Memory, FencesDoNotMakeAVolatileUpdateAtomic) {
  int count = 0;
  const auto add = [&count](const Team& /*team*/) {
    volatile int& word = count;
    Kokkos::memory_fence();
    word = word + 1;
  };
  EXPECT_THAT(check_team(32, add), has_fault(Fault::race));
}

TEST(Memory, GrowsWithWhatAKernelTouches) {
  const auto heap_bytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const Ints large(Kokkos::view_alloc(Kokkos::WithoutInitializing, "large"), 1 << 28);
  const std::size_t before = heap_bytes();
  std::size_t during = 0;
  const auto sparse = [&, large](const Team& team) {
    large(team.team_rank() << 18) = 1;
    team.team_barrier();
    team.team_rank() == 0 ? void(during = heap_bytes()) : void();
  };
  EXPECT_THAT(check_team(1024, sparse), is_clean());
  EXPECT_LT(during - before, 4U << 20);
}

TEST(Endings, ALoopWithNoAccessIsAHang) {
  const auto spin = [](const Team& team) {
    team.team_barrier();
    for (;;) {
      asm volatile("");
    }
  };
  EXPECT_THAT(check_team(2, spin), has_fault(Fault::hang));
}

TEST(Endings, ALoopThatKeepsStoringMeetsTheTimeout) {
  const Ints turns("turns", 1);
  const auto spin = [=](const Team& /*team*/) {
    for (;;) {
      Kokkos::atomic_add(&turns(0), 1);
    }
  };
  EXPECT_THAT(check_team(2, spin, {1, 4, {32}, true, 0.3}), has_fault(Fault::hang));
}

TEST(Endings, AWildPointerIsOutOfBoundsAndTheNextCheckWorks) {
  const Ints x("x", 2);
  const auto wild = [=](const Team& team) { x.data()[(x(0) + 1L) << 44] = team.team_rank(); };
  EXPECT_THAT(check_team(1, wild), has_fault(Fault::out_of_bounds));
  EXPECT_THAT(check("next", store_and_load), has_fault(Fault::race));
}

TEST(Endings, ErrorsInAKernelReachTheCaller) {
  EXPECT_TRUE(test::throws<std::out_of_range>("mine", [] {
    return check_team(8, [](const Team& team) {
      team.team_barrier();
      throw std::out_of_range("mine");
    });
  }));
  EXPECT_TRUE(test::throws<std::runtime_error>("kernel \"kernel\" on Reference, no luck", [] {
    return check_team(8, [](const Team& /*team*/) { Kokkos::abort("no luck"); });
  }));
  EXPECT_TRUE(test::throws("1025 threads", [] { return check_team(1025, [](const Team& /*team*/) {}); }));
}

TEST(Endings, AnotherToolKeepsItsCallbacks) {
  static int launches = 0;
  launches = 0;
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_begin_parallel_for_callback([](const char*, std::uint32_t, std::uint64_t*) { ++launches; });
  EXPECT_THAT(check_team(1, [](const Team& team) { team.team_barrier(); }), is_clean());
  Kokkos::parallel_for("after", Loop(0, 1), [](int) {});
  tools::set_begin_parallel_for_callback(nullptr);
  EXPECT_EQ(launches, 6);
}

/// Clean on Reference, and does `trouble` in a kernel on the default host space.
struct TroubleOnHost {
  void (*trouble)();

  template <class Exec, std::enable_if_t<!corpus::is_gpu<Exec>, int> = 0>
  void operator()(const Exec& exec, Outputs& /*out*/) const {
    const Ints x("x", 2);
    Kokkos::parallel_for("troubled", Kokkos::RangePolicy<Exec>(exec, 0, 2), [*this, x](int i) {
      x(i) = 1;
      i == 1 && std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace> ? trouble() : void();
    });
  }
};

void stall() {
  for (;;) {
    pause();
  }
}

TEST(EndingsDeathTest, ARealSpaceThatStallsOrCrashesIsNamed) {
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  const std::string named = std::string("backend_mismatch in kernel \"troubled\" on ") +
                            Kokkos::DefaultHostExecutionSpace::name() + "\n  Reference was clean.*";
  EXPECT_EXIT((void)check("stall", TroubleOnHost{stall}, {1, 1, {32}, true, 0.3}), testing::ExitedWithCode(1),
              named + "it has stalled");
  EXPECT_EXIT((void)check("crash", TroubleOnHost{[] { (void)raise(SIGSEGV); }}), testing::KilledBySignal(SIGSEGV),
              named + "a segmentation fault");
}

}  // namespace
}  // namespace tessel::reports
