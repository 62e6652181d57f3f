// team::sum and team::inclusive_scan in teams of many shapes, against the plain tree.
#include <tessel/reduce.hpp>

#include "reduce/plain_tree.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"
#include "support/terms.hpp"

namespace tessel::test {
namespace {

/// Team t takes the first lengths(t) terms. Every thread says what it was given.
template <class Exec>
struct SumAndScan {
  app::Vector<int, Exec> lengths;
  app::Vector<double, Exec> terms;
  app::Grid<double, Exec> scans;
  app::Grid<double, Exec> totals;

  KOKKOS_FUNCTION void operator()(const typename Kokkos::TeamPolicy<Exec>::member_type& member) const {
    const int t = member.league_rank();
    const auto term = [&](std::int64_t i) { return terms(i); };
    const double sum = team::sum(member, lengths(t), term);
    const double total = team::inclusive_scan(member, lengths(t), term, Kokkos::subview(scans, Kokkos::ALL, t));
    const std::int64_t count = team::sum(member, lengths(t), [](std::int64_t /*i*/) { return std::int64_t{1}; });
    Kokkos::single(Kokkos::PerThread(member),
                   [&] { totals(member.team_rank(), t) = sum == total && count == lengths(t) ? sum : -1; });
  }
};

TESSEL_SUITE(TeamSums);

TYPED_TEST(TeamSums, DoNotDependOnTheShapeOfTheTeam) {
  const std::vector<int> lengths{0, 1, 2, 3, 15, 16, 17, 31, 33, 63, 64, 65, 127, 129, 255, 256, 700, 1023, 1025};
  const std::size_t n = lengths.back();
  const auto terms = rough_reals<double>(n);
  std::vector<double> prefixes;
  for (std::size_t i = 1; i <= n; ++i) {
    prefixes.push_back(plain_tree(std::vector(terms.begin(), terms.begin() + i)));
  }
  std::vector<std::pair<int, int>> shapes{{1, 1}, {std::min(this->exec().concurrency(), 3), 4}};
  if (detail::is_gpu<TypeParam>) {
    shapes = {{1, 1}, {3, 1}, {24, 1}, {1, 32}, {5, 8}, {40, 1}, {6, 16}, {8, 32}};
  }
  for (const auto& [threads, lanes] : shapes) {
    SCOPED_TRACE(testing::Message() << threads << " threads of " << lanes << " lanes");
    const auto scans = upload<TypeParam>(std::vector<double>(n * lengths.size(), 7));
    const auto totals = upload<TypeParam>(std::vector<double>(threads * lengths.size()));
    Kokkos::parallel_for(
        "teams", Kokkos::TeamPolicy<TypeParam>(this->exec(), static_cast<int>(lengths.size()), threads, lanes),
        SumAndScan<TypeParam>{upload<TypeParam>(lengths), upload<TypeParam>(terms),
                              app::as_grid(scans, n, lengths.size()), app::as_grid(totals, threads, lengths.size())});
    std::vector<double> expected_scans;
    std::vector<double> expected_totals;
    for (const int length : lengths) {
      expected_scans.insert(expected_scans.end(), prefixes.begin(), prefixes.begin() + length);
      expected_scans.insert(expected_scans.end(), n - length, 7);
      expected_totals.insert(expected_totals.end(), threads, length > 0 ? prefixes[length - 1] : 0);
    }
    EXPECT_TRUE(same_bits(download(scans), expected_scans));
    EXPECT_TRUE(same_bits(download(totals), expected_totals));
  }
}

}  // namespace
}  // namespace tessel::test
