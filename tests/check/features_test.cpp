// Kernels that use each part of Kokkos that Reference has. They must be clean, and give Serial's results.
// clang-format off
#include <tessel/check.hpp>  // first: it declares Reference's nested loops
// clang-format on

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <Kokkos_Random.hpp>
#include <Kokkos_ScatterView.hpp>

#include "check/corpus/corpus.hpp"
#include "check/serials_results.hpp"
#include "examples/faults/leftover_task.hpp"

namespace tessel::features {

using corpus::Array;
using corpus::loop;
using corpus::Member;
using corpus::Scratch;

struct Extremes {
  struct Value {
    int low;
    int high;
  };
  using value_type = Value;  // NOLINT(readability-identifier-naming): Kokkos's name
  struct Tag {};

  KOKKOS_INLINE_FUNCTION void operator()(Tag tag, int i, Value& value) const {
    const Value own{i % 97 + 3, i % 89};
    join(tag, value, own);
  }
  KOKKOS_INLINE_FUNCTION static void init(Tag /*tag*/, Value& value) { value = {1000, -1000}; }
#if KOKKOS_VERSION >= 30700
  KOKKOS_INLINE_FUNCTION static void join(Tag /*tag*/, Value& to, const Value& from){
#else
  KOKKOS_INLINE_FUNCTION static void join(Tag /*tag*/, volatile Value& to, const volatile Value& from) {
#endif
      to.low = from.low < to.low ? from.low : to.low;
  to.high = from.high > to.high ? from.high : to.high;
}
};  // namespace tessel::features

struct Residues {
  using value_type = long[];  // NOLINT(readability-identifier-naming): Kokkos's name
  unsigned value_count;
  KOKKOS_INLINE_FUNCTION void operator()(int i, long* sums) const { sums[i % value_count] += i; }
};

template <class Exec>
void reductions(const Exec& exec, Outputs& out) {
  using Least = Kokkos::MinLoc<int, int>;
  long sum = 0;
  Least::value_type least{};
  Extremes::Value extremes{};
  const Kokkos::View<long*, Kokkos::HostSpace> residues("residues", 5);
  const Kokkos::View<long, typename Exec::memory_space> in_view("in_view");
  Kokkos::parallel_reduce(
      "grid", Kokkos::MDRangePolicy<Exec, Kokkos::Rank<3>>(exec, {1, 0, 2}, {4, 5, 9}),
      KOKKOS_LAMBDA(int i, int j, int k, long& part) { part += i * 100 + j * 10 + k; }, sum);
  Kokkos::parallel_reduce(
      "least", loop(exec, 500),
      KOKKOS_LAMBDA(int i, Least::value_type& best) {
        if (const int value = (i - 321) * (i - 321); value < best.val) {
          best.val = value;
          best.loc = i;
        }
      },
      Least(least));
  Kokkos::parallel_reduce("extremes", Kokkos::RangePolicy<Exec, Extremes::Tag>(exec, 0, 500), Extremes(), extremes);
  Kokkos::parallel_reduce("residues", loop(exec, 500), Residues{5}, residues);
  Kokkos::parallel_reduce(
      "teams", Kokkos::TeamPolicy<Exec>(exec, 9, Kokkos::AUTO, 4),
      KOKKOS_LAMBDA(const Member<Exec>& team, long& part) {
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 3, 70), [&](int i) { part += i + team.league_rank(); });
      },
      in_view);
  out.add("sum", sum);
  out.add("least", least.loc);
  out.add("extremes", extremes);
  out.add("residues", residues);
  out.add("in_view", in_view);
}

TEST(Features, TopLevelReductions) {
  expect_serials_results([](auto exec, Outputs& out) { reductions(exec, out); });
}

template <class Exec>
void scans(const Exec& exec, Outputs& out) {
  const Array<Exec> x = corpus::counting(exec, "x", 300);
  const Kokkos::View<int**, typename Exec::memory_space> by_team("by_team", 5, 300);
  const Kokkos::View<int**, typename Exec::memory_space> by_lanes("by_lanes", 5, 21);
  int total = 0;
  Kokkos::parallel_scan(
      "in_place", Kokkos::RangePolicy<Exec>(exec, 7, 300),
      KOKKOS_LAMBDA(int i, int& sum, bool last) {
        sum += x(i);
        if (last) {
          x(i) = sum;
        }
      },
      total);
  Kokkos::parallel_for(
      "team_scan", Kokkos::TeamPolicy<Exec>(exec, 5, Kokkos::AUTO), KOKKOS_LAMBDA(const Member<Exec>& team) {
        Kokkos::parallel_scan(Kokkos::TeamThreadRange(team, 300), [&](int i, int& sum, bool last) {
          if (last) {
            by_team(team.league_rank(), i) = sum;
          }
          sum += x(i) % 7;
        });
      });
  Kokkos::parallel_for(
      "vector_scan", Kokkos::TeamPolicy<Exec>(exec, 5, 1, 8), KOKKOS_LAMBDA(const Member<Exec>& team) {
        Kokkos::parallel_scan(Kokkos::ThreadVectorRange(team, 21), [&](int i, int& sum, bool last) {
          sum += i + team.league_rank();
          if (last) {
            by_lanes(team.league_rank(), i) = sum;
          }
        });
      });
  out.add("x", x);
  out.add("total", total);
  out.add("by_team", by_team);
  out.add("by_lanes", by_lanes);
}

TEST(Features, ScansAtEveryLevel) {
  expect_serials_results([](auto exec, Outputs& out) { scans(exec, out); });
}

template <class Exec>
struct Collectives {
  Kokkos::View<int**, typename Exec::memory_space> results;

  [[nodiscard]] std::size_t team_shmem_size(int team_size) const { return Scratch<Exec>::shmem_size(team_size); }

  KOKKOS_INLINE_FUNCTION void operator()(const Member<Exec>& team) const {
    const Scratch<Exec> ranks(team.team_shmem(), team.team_size());
    int wide_sum = 0;
    int last_rank = team.team_rank();
    int threads = 1;
    Kokkos::single(Kokkos::PerThread(team), [&] { ranks(team.team_rank()) = team.team_rank(); });
    Kokkos::parallel_reduce(
        Kokkos::TeamVectorRange(team, 5, 1000), [](int i, int& part) { part += i; }, wide_sum);
    team.team_broadcast(last_rank, team.team_size() - 1);  // also orders the stores to `ranks`
    team.team_reduce(Kokkos::Sum<int>(threads));
    const int before = team.team_scan(2);
    Kokkos::single(Kokkos::PerThread(team), [&] {
      const bool right = ranks(last_rank) == last_rank && threads == team.team_size() && before == 2 * team.team_rank();
      Kokkos::atomic_add(&results(team.league_rank(), 0), right ? 0 : 1);
      Kokkos::atomic_fetch_max(&results(team.league_rank(), 1), wide_sum);
    });
  }
};

TEST(Features, TeamCollectivesAndScratchThatAFunctorAsksFor) {
  expect_serials_results([](auto exec, Outputs& out) {
    using Exec = decltype(exec);
    const Collectives<Exec> kernel{Kokkos::View<int**, typename Exec::memory_space>("results", 7, 2)};
    Kokkos::parallel_for("collectives", Kokkos::TeamPolicy<Exec>(exec, 7, Kokkos::AUTO), kernel);
    out.add("results", kernel.results);
  });
}

template <class Exec>
void containers(const Exec& exec, Outputs& out) {
  const Kokkos::View<int*, Exec> counts("counts", 10);
  const auto scatter = Kokkos::Experimental::create_scatter_view(counts);
  const Kokkos::Experimental::UniqueToken<Exec> tokens;
  const Array<Exec> uses("uses", tokens.size());
  const Kokkos::Random_XorShift64_Pool<Exec> pool(1);
  Kokkos::parallel_for(
      "containers", loop(exec, 1000), KOKKOS_LAMBDA(int i) {
        auto generator = pool.get_state();
        scatter.access()(i % 10) += generator.rand(5) < 5 ? 1 : 0;
        pool.free_state(generator);
        const int token = tokens.acquire();
        uses(token) += 1;
        tokens.release(token);
      });
  Kokkos::View<int*, Exec> totals = counts;
  Kokkos::Experimental::contribute(totals, scatter);
  int all_uses = 0;
  Kokkos::parallel_reduce(
      "uses", loop(exec, tokens.size()), KOKKOS_LAMBDA(int i, int& part) { part += uses(i); }, all_uses);
  out.add("counts", counts);
  out.add("uses", all_uses);
}

TEST(Features, ScatterViewUniqueTokenAndRandomPool) {
  expect_serials_results([](auto exec, Outputs& out) { containers(exec, out); });
}

template <class Exec>
void two_reductions(const Exec& exec, Outputs& out) {
  int wrong = 0;
  Kokkos::parallel_reduce(
      "two_reductions", Kokkos::TeamPolicy<Exec>(exec, 1000, 96),
      KOKKOS_LAMBDA(const Member<Exec>& team, int& part) {
        int first = team.team_rank();
        int second = team.league_rank();
        team.team_reduce(Kokkos::Sum<int>(first));
        team.team_reduce(Kokkos::Sum<int>(second));
        part += first == 95 * 48 && second == 96 * team.league_rank() ? 0 : 1;
      },
      wrong);
  EXPECT_EQ(wrong, 0);
  out.add("wrong", wrong);
}

TEST(Features, ASpaceThatCannotRunTheTeamSizeIsSkipped) {
  const Report report = check("96 threads", [](auto exec, Outputs& out) { two_reductions(exec, out); }, {1, 1});
  EXPECT_THAT(report, is_clean());
  EXPECT_THAT(report.skipped, testing::Contains(std::string(Kokkos::Serial::name())));
}

TEST(Features, AMendedSortIsClean) {
  const Kokkos::View<int*, Kokkos::HostSpace> values("values", 60);
  for (int i = 0; i < 60; ++i) {
    values(i) = i * 37 % 60;
  }
  const auto my_sort = [](auto exec, auto keys) { examples::RoundSorter<decltype(exec)>(60, true).sort(exec, keys); };
  auto report = tessel::check("leftover task", [&](auto exec, tessel::Outputs& out) {
    auto keys = tessel::mirror(exec, values);
    my_sort(exec, keys);
    out.add("keys", keys);
  });
  EXPECT_TRUE(report.ok()) << report;
}

}  // namespace tessel::features
