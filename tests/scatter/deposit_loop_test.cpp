// parallel_deposit, against sums of 128-bit integers.
#include <limits>
#include <tessel/scatter.hpp>

#include "scatter/plain_deposit.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"
#include "support/terms.hpp"

namespace tessel::test {
namespace {

/// Iteration i adds the weights [i * each, (i + 1) * each), but for those whose place is -1.
template <class Exec>
struct DepositSome {
  static constexpr int columns = 7;
  app::Vector<int, Exec> places;
  app::Vector<double, Exec> weights;
  int each;

  KOKKOS_FUNCTION void operator()(std::int64_t i, typename ScatterSums<2, Exec>::Accumulator& grid_of) const {
    for (std::int64_t k = i * each; k < (i + 1) * each; ++k) {
      if (places(k) != -1) {
        grid_of(places(k) / columns, places(k) % columns) += weights(k);
      }
    }
  }
};

template <class Exec>
std::vector<double> deposited(const Context<Exec>& context, int rows, const std::vector<int>& places,
                              const std::vector<double>& weights, int each) {
  const auto values = upload<Exec>(std::vector<double>(rows * DepositSome<Exec>::columns));
  const auto grid = app::as_grid<Kokkos::LayoutRight>(values, rows, DepositSome<Exec>::columns);
  const ScatterSums sums(context, grid, 1);
  const DepositSome<Exec> body{upload<Exec>(places), upload<Exec>(weights), each};
  parallel_deposit(context, "deposit", places.size() / each, body, sums);
  sums.contribute(context, grid);
  context.wait();
  return download(values);
}

TESSEL_SUITE(DepositLoop);

/// The larger grid has more elements than a team's cache has slots.
TYPED_TEST(DepositLoop, AnyOrderAndNumberOfWeightsGivesTheSameSums) {
  const std::size_t n = small_inputs<TypeParam>() ? 9000 : 900000;
  auto weights = rough_reals<double>(n);
  for (std::size_t i = 0; i < n; ++i) {
    weights[i] = i % 50 == 0 ? 1 : std::ldexp(weights[i], -static_cast<int>(i % 4 * 20));
  }
  for (const int rows : {1, 1000}) {
    for (const auto& [longest, each] : {std::pair{1U, 1}, {1U, 9}, {5U, 4}, {200U, 1}, {200U, 3}, {5U, 300}}) {
      const int size = rows * DepositSome<TypeParam>::columns;
      const auto places = places_in_runs(n, size, longest);
      EXPECT_TRUE(
          same_bits(deposited(this->context(), rows, places, weights, each), plain_deposit(size, places, weights, -64)))
          << rows << ", " << longest << ", " << each;
    }
  }
  EXPECT_EQ(deposited(this->context(), 1, {}, {}, 1), std::vector<double>(DepositSome<TypeParam>::columns));
}

TYPED_TEST(DepositLoop, TheLargestWeightsOfEitherSignCarry) {
  for (const double weight : {1.0, -1.0, 0x1p-33, -0x1p-64, 1 - 0x1p-53}) {
    const auto places = places_in_runs(6000, 7, 1);
    const std::vector<double> weights(places.size(), weight);
    EXPECT_TRUE(same_bits(deposited(this->context(), 1, places, weights, 2), plain_deposit(7, places, weights, -64)))
        << weight;
  }
}

TYPED_TEST(DepositLoop, BadDataIsReported) {
  for (const auto& bad :
       {std::pair{7, 0.0}, {-2, 1.0}, {0, std::nextafter(-1.0, -3)}, {0, std::numeric_limits<double>::quiet_NaN()}}) {
    EXPECT_TRUE(throws<std::runtime_error>("ScatterSums", [&] {
      deposited(this->context(), 1, {1, bad.first, 2}, {1, bad.second, 1}, 1);
    })) << bad.first;
  }
}

template <class Exec>
struct DepositBothWays {
  ScatterSums<1, Exec> sums;

  KOKKOS_FUNCTION void operator()(int i, int j, typename ScatterSums<1, Exec>::Accumulator& grid_of) const {
    grid_of(i) += j;
    sums.access()(0) -= 1;
  }
};

TYPED_TEST(DepositLoop, TakesABoxAndAnAccessInItsBody) {
  const auto grid = upload<TypeParam>(std::vector<double>(4));
  const ScatterSums sums(this->exec(), grid, 1000);
  const Kokkos::MDRangePolicy<TypeParam, Kokkos::Rank<2>, Kokkos::IndexType<int>> box(this->exec(), {1, 1}, {3, 1001});
  parallel_deposit(this->exec(), "box", box, DepositBothWays<TypeParam>{sums}, sums);
  sums.contribute(this->exec(), grid);
  EXPECT_EQ(download(grid), (std::vector<double>{-2000, 500500, 500500, 0}));

  const DepositBothWays<TypeParam> body{};
  EXPECT_TRUE(throws("no grid", [&] { parallel_deposit(this->exec(), "box", box, body, body.sums); }));
}

}  // namespace
}  // namespace tessel::test
