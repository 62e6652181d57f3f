// What a step sends follows a rank's neighbours. No expectation here has the number of ranks or of rows in it.
#include "mpi/traffic.hpp"

#include "mpi/ranks.hpp"

namespace tessel::test::across {
namespace {

constexpr std::int64_t agreement_bytes = 2912;

/// Ranks lie on a ring.
int beside(int step) { return (world().rank() + world().size() + step) % world().size(); }
std::int64_t neighbours() { return std::min(2, world().size() - 1); }
std::int64_t crossing_sides() { return world().size() > 1 ? 2 : 0; }

TESSEL_SUITE(MpiTraffic);

TYPED_TEST(MpiTraffic, AHaloSendsOneMessageToEachNeighbour) {
  constexpr int columns = 16;
  const Context<TypeParam>& context = this->context();
  for (const int rows : {3, 300}) {
    const auto list = [](int low, int high) { return upload<TypeParam>(std::vector{low, high}); };
    const mpi::Halo halo(context, world(), list(0, rows + 1), list(beside(-1), beside(1)), list(rows, 1));
    const auto values = upload<TypeParam>(std::vector<double>((rows + 2) * columns));
    const auto grid = app::as_grid(values, rows + 2, columns);
    const auto flags = upload<TypeParam>(std::vector<std::int64_t>(rows + 2));
    const ScatterSums sums(context, grid, 1);
    EXPECT_EQ(traffic_of([&] { halo.update(context, views(grid, flags)); }).fields(),
              std::tuple(neighbours(), crossing_sides() * (columns + 1) * 8, 0, 0));
    EXPECT_EQ(traffic_of([&] { halo.add(context, sums); }).fields(),
              std::tuple(neighbours(), crossing_sides() * columns * 16, 0, 0));
  }
  world().check();
}

TYPED_TEST(MpiTraffic, MigrationSendsACountAndTheRowsThatLeave) {
  for (const int rows : {20, 2000}) {
    for (const int leaving : {0, 5}) {
      const auto ranks = upload<TypeParam>(generated<int>(rows, [&](std::int64_t i) {
        return beside(i >= 2 * leaving ? 0 : i % 2 == 0 ? 1 : -1);
      }));
      const auto x = upload<TypeParam>(std::vector<double>(rows));
      const Bundle bundle = views(x, upload<TypeParam>(std::vector<double>(rows)));
      const std::int64_t told = leaving > 0 ? neighbours() : 0;
      const std::tuple expected(2 * told, 8 * told + crossing_sides() * leaving * 16, 3, 2 * agreement_bytes);
      EXPECT_EQ(traffic_of([&] { mpi::migrate(this->context(), world(), ranks, bundle, bundle); }).fields(), expected);
      EXPECT_EQ(traffic_of([&] { mpi::migrate_unordered(this->context(), world(), ranks, bundle); }).fields(),
                expected);
    }
  }
}

TYPED_TEST(MpiTraffic, ASumIsOneCollective) {
  const auto x = upload<TypeParam>(std::vector<double>(1000));
  const std::tuple expected(0, 0, 1, agreement_bytes);
  double first = 0;
  double second = 0;
  EXPECT_EQ(traffic_of([&] { first = mpi::sum(this->context(), world(), x); }).fields(), expected);
  EXPECT_EQ(traffic_of([&] { first = mpi::dot(this->context(), world(), x, x); }).fields(), expected);
  EXPECT_EQ(traffic_of([&] {
              mpi::parallel_sum(this->context(), world(), "moments", x.size(), TwoMoments<TypeParam>{x}, first, second);
            }).fields(),
            expected);
}

}  // namespace
}  // namespace tessel::test::across
