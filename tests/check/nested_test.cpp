// The less common parts of a team's interface. They must be clean, and give the values that plain loops do.
// clang-format off
#include <tessel/check.hpp>  // first: it declares Reference's nested loops
// clang-format on

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace tessel::nested {
namespace {

using Teams = Kokkos::TeamPolicy<Reference>;
using Team = Teams::member_type;
template <class T>
using HostView = Kokkos::View<T, Kokkos::HostSpace>;

/// Runs three teams of 6 threads of 4 lanes. Every lane must return true.
template <class Kernel>
void expect_true_in_teams(const Kernel& kernel, std::size_t far_scratch = 0) {
  int wrong = 0;
  const Report report = check("nested", [&](const Reference& exec, Outputs& /*out*/) {
    const HostView<int> count("count");
    Kokkos::parallel_for("kernel", Teams(exec, 3, 6, 4).set_scratch_size(1, Kokkos::PerTeam(far_scratch)),
                         [=](const Team& team) { Kokkos::atomic_add(&count(), kernel(team) ? 0 : 1); });
    wrong += count();
  });
  EXPECT_THAT(report, is_clean());
  EXPECT_EQ(wrong, 0);
}

struct ThreeResults {
  KOKKOS_INLINE_FUNCTION void operator()(int i, long& sum, int& most, double& half) const {
    sum += i;
    most = i > most ? i : most;
    half += 0.5;
  }
};

TEST(Nested, ReductionsHaveSeveralResults) {
  expect_true_in_teams([](const Team& team) {
    const auto is_right = [](const auto& range) {
      long sum = 0;
      int most = 0;
      double half = 0;
      Kokkos::parallel_reduce(range, ThreeResults(), sum, Kokkos::Max<int>(most), half);
      return sum == 1225 && most == 49 && half == 25;
    };
    return is_right(Kokkos::TeamThreadRange(team, 50)) && is_right(Kokkos::ThreadVectorRange(team, 50)) &&
           is_right(Kokkos::TeamVectorRange(team, 50));
  });
}

#if KOKKOS_VERSION >= 40000
TEST(Nested, MDRangesVisitEachIndexOnce) {
  expect_true_in_teams([](const Team& team) {
    const auto total = [](const auto& range) {
      int sum = -1;
      Kokkos::parallel_reduce(
          range, [](int i, int j, int k, int& part) { part += 1 + i + 10 * j + 100 * k; }, sum);
      return sum;
    };
    constexpr int expected = 30 + 15 * 1 + 10 * 10 * 3 + 100 * 6 * 10;
    int own = 0;
    Kokkos::parallel_for(Kokkos::TeamVectorMDRange(team, 7, 9), [&](int i, int j) { own += i * j; });
    team.vector_reduce(Kokkos::Sum<int>(own));
    team.team_reduce(Kokkos::Sum<int>(own));
    return own == 21 * 36 && total(Kokkos::TeamThreadMDRange(team, 2, 3, 5)) == expected &&
           total(Kokkos::ThreadVectorMDRange(team, 2, 3, 5)) == expected &&
           total(Kokkos::TeamVectorMDRange(team, 2, 3, 5)) == expected &&
           total(Kokkos::TeamThreadMDRange(team, 2, 0, 5)) == 0;
  });
}
#endif

TEST(Nested, ATeamHasOneTokenToItself) {
  const Kokkos::Experimental::UniqueToken<Reference> tokens(2);
  const HostView<int*> owners("owners", 2);
  expect_true_in_teams([=](const Team& team) {
    const Kokkos::Experimental::AcquireTeamUniqueToken<Teams> token(tokens, team);
    Kokkos::single(Kokkos::PerTeam(team), [&] { owners(token.value()) = team.league_rank(); });
    team.team_barrier();
    return owners(token.value()) == team.league_rank();
  });
}

TEST(Nested, ATeamCopiesAndFillsViews) {
  const Kokkos::View<int***, Kokkos::LayoutLeft, Kokkos::HostSpace> from("from", 3, 5, 7);
  const Kokkos::View<int***, Kokkos::LayoutRight, Kokkos::HostSpace> to("to", 3, 5, 7);
  expect_true_in_teams([=](const Team& team) {
    const auto source = Kokkos::subview(from, team.league_rank(), Kokkos::ALL, Kokkos::ALL);
    const auto target = Kokkos::subview(to, team.league_rank(), Kokkos::ALL, Kokkos::ALL);
    Kokkos::Experimental::local_deep_copy(team, source, team.league_rank() + 1);
    Kokkos::single(Kokkos::PerTeam(team), [&] { source(4, 2) = -1; });
    Kokkos::Experimental::local_deep_copy(team, target, source);
    return target(4, 2) == -1 && target(2, 4) == team.league_rank() + 1 && target(4, 6) == target(0, 0);
  });
}

TEST(Nested, FarScratchMayExceedWhatKokkosAdvises) {
  static constexpr std::size_t bytes = std::size_t{21} << 20;
  expect_true_in_teams(
      [](const Team& team) {
        char* const scratch = static_cast<char*>(team.team_scratch(1).get_shmem(bytes));
        Kokkos::single(Kokkos::PerTeam(team), [&] { scratch[bytes - 1] = 7; });
        team.team_barrier();
        return scratch[bytes - 1] == 7;
      },
      bytes);
}

}  // namespace
}  // namespace tessel::nested
