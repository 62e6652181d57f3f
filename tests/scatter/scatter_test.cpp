// ScatterSums, against sums of 128-bit integers.
#include <limits>
#include <tessel/scatter.hpp>

#include "scatter/plain_deposit.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"
#include "support/terms.hpp"

namespace tessel::test {
namespace {

/// A place of -1 is left out, so that only some lanes of a warp add.
template <class Exec>
struct Deposit {
  ScatterSums<1, Exec> sums;
  app::Vector<int, Exec> places;
  app::Vector<double, Exec> weights;

  KOKKOS_FUNCTION void operator()(int i) const {
    auto grid_of = sums.access();
    if (places(i) != -1) {
      grid_of(places(i)) += weights(i);
    }
  }
};

template <class Exec>
void deposit(const Exec& exec, const ScatterSums<1, Exec>& sums, const std::vector<int>& places,
             const std::vector<double>& weights) {
  Kokkos::parallel_for("deposit", Kokkos::RangePolicy<Exec>(exec, 0, places.size()),
                       Deposit<Exec>{sums, upload<Exec>(places), upload<Exec>(weights)});
  exec.fence();
}

TESSEL_SUITE(Scatter);

TYPED_TEST(Scatter, WeightsAreRoundedToTheStepAndSumsOnce) {
  const std::size_t n = small_inputs<TypeParam>() ? 5001 : 500001;
  for (const auto& [bound, exponent] : {std::pair{1.0, 0}, {1.999, 0}, {0.3, -2}, {1e280, 930}, {1e-280, -931}}) {
    for (const unsigned longest : {1U, 5U, 200U}) {
      const auto places = places_in_runs(n, 9, longest);
      auto weights = rough_reals<double>(n);
      for (std::size_t i = 0; i < n; ++i) {
        weights[i] = i % 50 == 0 ? bound : std::ldexp(weights[i], exponent - static_cast<int>(i % 4 * 20));
      }
      const Guarded<double, TypeParam> grid(std::vector<double>(9), placements[longest % 3]);
      const ScatterSums sums(this->context(), grid.view(), bound);
      deposit(this->exec(), sums, places, weights);
      sums.contribute(this->context(), grid.view());
      EXPECT_TRUE(same_bits(grid.values(), plain_deposit(9, places, weights, exponent - 64)))
          << bound << ", " << longest;
    }
  }
}

TYPED_TEST(Scatter, TiesGoToEvenAndAFloatIsRoundedOnce) {
  const auto grid = upload<TypeParam>(std::vector<float>{0, 0, 0, 5});
  const ScatterSums sums(this->exec(), grid, 1);
  deposit(this->exec(), sums, {0, 0, 0, 1, 1, 2, 3}, {1, 0x1p-24, 0x1p-64, 0x1p-65, -0x3p-65, 0x5p-65, -1});
  sums.contribute(this->exec(), grid);
  EXPECT_EQ(download(grid), (std::vector<float>{1 + 0x1p-23F, -0x2p-64F, 0x2p-64F, 4}));
}

template <class Exec>
struct AddThroughTwo {
  ScatterSums<1, Exec> sums;

  KOKKOS_FUNCTION void operator()(int i) const {
    const auto outer = sums.access();
    for (int turn = 0; turn < 100; ++turn) {
      outer(0) += 1;
      sums.access()(1) += i;
    }
  }
};

TYPED_TEST(Scatter, AThreadMayHoldSeveralAccesses) {
  const auto grid = upload<TypeParam>(std::vector<double>(2));
  const ScatterSums sums(this->exec(), grid, 70);
  Kokkos::parallel_for("two", Kokkos::RangePolicy<TypeParam>(this->exec(), 0, 70), AddThroughTwo<TypeParam>{sums});
  sums.contribute(this->exec(), grid);
  EXPECT_EQ(download(grid), (std::vector<double>{7000, 241500}));
}

template <class Exec>
struct NumberTheNodes {
  ScatterSums<4, Exec> sums;

  KOKKOS_FUNCTION void operator()(int n) const {
    auto grid_of = sums.access();
    grid_of(n / 60, static_cast<std::size_t>(n / 20 % 3), static_cast<short>(n / 5 % 4), std::int64_t{n % 5}) -= n;
  }
};

TYPED_TEST(Scatter, AGridOfAnyLayoutGetsItsOwnSumsUntilAReset) {
  using Memory = typename TypeParam::memory_space;
  const Kokkos::View<double****, Kokkos::LayoutLeft, Memory> left("left", 2, 3, 4, 5);
  const Kokkos::View<double****, Kokkos::LayoutRight, Memory> right("right", 2, 3, 4, 5);
  const ScatterSums sums(this->context(), left, 1);
  const NumberTheNodes<TypeParam> copied_before{sums};
  sums.reset(this->context(), 120);
  Kokkos::parallel_for("number", Kokkos::RangePolicy<TypeParam>(this->exec(), 0, 120), copied_before);
  sums.contribute(this->context(), right);
  sums.contribute(this->context(), right);
  sums.reset(this->context());
  Kokkos::parallel_for("number", Kokkos::RangePolicy<TypeParam>(this->exec(), 0, 120), copied_before);
  sums.contribute(this->context(), right);
  this->context().wait();
  const auto found = download(right);
  for (int n = 0; n < 120; ++n) {
    EXPECT_EQ(found[n], -3 * n);
  }
  const Kokkos::View<float****, Kokkos::LayoutRight, Memory> floats("floats", 2, 3, 4, 5);
  for (const int times : {-1, 0}) {
    sums.drain(this->exec(), floats);
    const auto drained = download(floats);
    for (int n = 0; n < 120; ++n) {
      EXPECT_EQ(drained[n], static_cast<float>(times * n));
    }
  }
}

TYPED_TEST(Scatter, ADrainReplacesTheGridAndLeavesZeros) {
  const std::size_t n = small_inputs<TypeParam>() ? 5001 : 100001;
  const Guarded<double, TypeParam> grid(std::vector<double>(1500, 7), placements[1]);
  const ScatterSums sums(this->context(), grid.view(), 1);
  const auto weights = rough_reals<double>(n);
  for (const auto& [nodes, longest] : {std::pair{1500, 1U}, {9, 200U}}) {
    const auto places = places_in_runs(n, nodes, longest);
    deposit(this->exec(), sums, places, weights);
    sums.drain(this->context(), grid.view());
    EXPECT_TRUE(same_bits(grid.values(), plain_deposit(1500, places, weights, -64)));
  }
  const auto before = grid.values();
  deposit(this->exec(), sums, {0, 1}, {1, 2});
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_TRUE(throws<std::runtime_error>("ScatterSums", [&] { sums.drain(this->exec(), grid.view()); }));
  }
  EXPECT_TRUE(same_bits(grid.values(), before));
  sums.reset(this->context());
  sums.drain(this->exec(), grid.view());
  EXPECT_TRUE(same_bits(grid.values(), std::vector<double>(1500)));
}

TYPED_TEST(Scatter, BadDataLastsUntilAResetAndAddsNothing) {
  const Guarded<double, TypeParam> grid(std::vector<double>(5, 7));
  const ScatterSums sums(this->context(), grid.view(), 2);
  const auto is_reported = [&] {
    return throws<std::runtime_error>("ScatterSums", [&] { sums.contribute(this->exec(), grid.view()); });
  };
  const double infinity = std::numeric_limits<double>::infinity();
  for (const auto& [place, weight] : {std::pair{5, 0.0},
                                      {-2, 1.0},
                                      {INT32_MIN, 1.0},
                                      {0, std::nextafter(-2.0, -3)},
                                      {0, infinity},
                                      {0, std::numeric_limits<double>::quiet_NaN()}}) {
    deposit(this->exec(), sums, {1, place, 1}, {1, weight, 1});
    EXPECT_TRUE(is_reported()) << place << ", " << weight;
    EXPECT_TRUE(is_reported());
    sums.reset(this->context());
    EXPECT_NO_THROW(sums.contribute(this->exec(), grid.view()));
  }
  EXPECT_EQ(grid.values(), std::vector<double>(5, 7));

  const app::Vector<double, TypeParam> empty;
  const ScatterSums none(this->context(), empty, 0);
  deposit(this->exec(), none, {0}, {0});
  EXPECT_TRUE(throws<std::runtime_error>("ScatterSums", [&] { none.contribute(this->exec(), empty); }));
  EXPECT_TRUE(throws("extent 0 is 0 in the grid but 5", [&] { sums.contribute(this->context(), empty); }));
  EXPECT_TRUE(throws("no grid", [&] { ScatterSums<1, TypeParam>().reset(this->context()); }));
  for (const double bound : {-1.0, 1e-281, 1e281, infinity, std::numeric_limits<double>::quiet_NaN()}) {
    EXPECT_TRUE(throws("the bound is", [&] { sums.reset(this->context(), bound); }));
  }
}

/// The words are set as if they had taken very many weights.
TEST(FixedSums, TheLowWordCarriesAndTheHighOneOverflows) {
  using detail::scatter::FixedSum;
  const detail::scatter::Scale scale(1);
  struct {
    detail::scatter::Header header;
    alignas(64) FixedSum sum;
    detail::scatter::Pending pending;
  } memory{{scale, 0, 0}, {}, {}};
  const detail::scatter::Table table{&memory.header, 1, 1, 1, sizeof memory / 64 - 1, {1}, {1}};
  const detail::u32& bad = memory.header.bad;
  const auto add = [&](FixedSum& sum, double weight) {
    memory.sum = sum;
    memory.pending = {{weight}, {}, {}, 0, 0, false};
    detail::scatter::add_pending(table, 0, memory.pending, 1);
    sum = memory.sum;
    return std::pair(sum.steps().low, sum.steps().high);
  };
  for (const std::int64_t sign : {1, -1}) {
    FixedSum sum{sign * (FixedSum::half_range - 1), 5};
    const detail::Wide expected = sum.steps() + detail::Wide::of(sign * 3);
    EXPECT_EQ(add(sum, static_cast<double>(sign) * 0x3p-64), std::pair(expected.low, expected.high));
    EXPECT_LT(sum.low, std::uint64_t{1} << 40);
  }
  FixedSum sum{0, (std::uint64_t{1} << 57) - 1};
  EXPECT_FALSE(scale.overflows(sum.steps()));
  add(sum, 1);
  EXPECT_TRUE(scale.overflows(sum.steps()));
  EXPECT_EQ(bad, 0U);
  sum.high = FixedSum::half_range - 1;
  add(sum, 1);
  EXPECT_EQ(bad, 1U);
  EXPECT_EQ(sum.high, std::uint64_t{1} << 63);
}

/// A whole warp in which the lanes of `mask` alone are taken to be active.
template <class Team>
struct SomeLanes {
  using Mask = typename Team::Mask;
  const Team& team;
  Mask mask;

  TESSEL_FUNCTION int lane() const { return team.lane(); }
  TESSEL_FUNCTION int lanes() const { return team.lanes(); }
  TESSEL_FUNCTION Mask active() const { return mask; }
  TESSEL_FUNCTION Mask ballot(bool flag) const { return team.ballot(flag) & mask; }
  template <class T>
  TESSEL_FUNCTION T shuffle(T value, int from) const {
    return team.shuffle(value, from);
  }
  template <class T>
  TESSEL_FUNCTION T shuffle_down(T value, int distance) const {
    return shuffle(value, lane() + distance < lanes() ? lane() + distance : lane());
  }
};

struct AddByWarps {
  static constexpr int threads = 128;
  static constexpr int teams_per_sm = 1;
  using Scratch = detail::NoScratch;

  const int* places;
  detail::scatter::FixedSum* sums;

  /// It changes within the runs of the first.
  TESSEL_FUNCTION static std::uint32_t second_place(std::uint64_t i) { return i / 45 % 4; }

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    const auto i = static_cast<std::uint64_t>(team.launch_rank());
    const auto mask = team.ballot(places[i] >= 0);
    const auto place = static_cast<std::uint32_t>(detail::max(places[i], 0));
    const detail::scatter::Deposits<2> deposits{
        {{place, {static_cast<double>(i), static_cast<int>(3 * i)}}, {second_place(i), {1, 1}}}};
    detail::scatter::add_by_warp(SomeLanes<Team>{team, mask}, sums, deposits);
  }
};

TESSEL_SUITE_ON(WarpDeposit, GpuSpaces);

TYPED_TEST(WarpDeposit, RunsOfAnyLengthAmongAnyActiveLanesAddOnce) {
  for (const unsigned longest : {1U, 3U, 9U, 150U}) {
    const auto places = places_in_runs(20 * AddByWarps::threads, 4, longest);
    const auto on_space = upload<TypeParam>(places);
    const auto sums = upload<TypeParam>(std::vector<detail::scatter::FixedSum>(4));
    detail::launch_gpu(this->exec(), "warps", 20, AddByWarps{on_space.data(), sums.data()});
    std::vector<std::uint64_t> expected(4);
    std::vector<std::uint64_t> found;
    for (std::uint64_t i = 0; i < places.size(); ++i) {
      expected[std::max(places[i], 0)] += places[i] >= 0 ? i + (3 * i << 40) : 0;
      expected[AddByWarps::second_place(i)] += places[i] >= 0 ? 1 + (std::uint64_t{1} << 40) : 0;
    }
    for (const auto& sum : download(sums)) {
      found.push_back(sum.steps().low);
    }
    EXPECT_EQ(found, expected) << longest;
  }
}

}  // namespace
}  // namespace tessel::test
