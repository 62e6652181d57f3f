// Histograms and sums across ranks, against the same call on Serial with the whole input.
#include <cmath>
#include <limits>

#include "mpi/ranks.hpp"

namespace tessel::test::across {
namespace {

using Host = Kokkos::Serial;

/// Some are below 0, above 1, or NaN.
std::vector<double> spread_samples(std::int64_t n) {
  return generated<double>(n, [](std::int64_t i) {
    return i % 50 == 7 ? std::numeric_limits<double>::quiet_NaN() : Random(4, i).uniform<double>() * 1.2 - 0.1;
  });
}

/// Of both signs and very different sizes, so that any rounding before the last shows.
std::vector<double> wild_weights(std::int64_t n) {
  return generated<double>(n, [](std::int64_t i) {
    Random rng(5, i);
    const double digits = rng.uniform<double>() - 0.5;
    return std::ldexp(digits, static_cast<int>(rng.below(80)) - 40);
  });
}

TESSEL_SUITE(MpiHistogram);

TYPED_TEST(MpiHistogram, CountsAndOutliersAreThoseOfOneRank) {
  const std::vector<double> samples = spread_samples(2000);
  const UniformBins bins{49, 0, 1};
  for (const Split split : splits) {
    const bool accumulate = split == Split::ragged;
    const auto expected = upload<Host>(std::vector<int>(49, 5));
    const auto expected_outliers = upload<Host>(std::vector<std::int64_t>(3, 5));
    histogram(Host(), upload<Host>(samples), bins, expected, {accumulate, expected_outliers});

    const Guarded<int, TypeParam> counts(std::vector<int>(49, 5), {1, 3});
    const auto outliers = upload<TypeParam>(std::vector<std::int64_t>(3, 5));
    mpi::histogram(this->context(), world(), upload<TypeParam>(slice(samples, part_of(2000, split))), bins,
                   counts.view(), {accumulate, outliers});
    EXPECT_TRUE(same_bits(counts.values(), download(expected))) << describe(2000, split);
    EXPECT_TRUE(same_bits(download(outliers), download(expected_outliers)));
  }
}

/// On a real space the table is summed in several pieces.
TYPED_TEST(MpiHistogram, CountsPointsInALargeTable) {
  const std::int64_t across = small_inputs<TypeParam>() ? 30 : 200000;
  const std::vector<double> points = spread_samples(2 * 900);
  const std::vector<double> edges{0, 0.1, 0.5, 1};
  const auto expected = app::uninitialized<Host, std::int64_t>(across * 3);
  const auto whole = upload<Host>(points);
  histogram(Host(), app::as_grid<Kokkos::LayoutRight>(whole, 900, 2),
            std::tuple{UniformBins{across, 0, 1}, EdgeBins<Host>(edges)}, app::as_grid(expected, across, 3));

  const mpi::Share held = part_of(900, Split::ragged);
  const auto own = upload<TypeParam>(slice(points, held, 2));
  const auto counts = app::uninitialized<TypeParam, std::int64_t>(across * 3);
  mpi::histogram(this->exec(), world(), app::as_grid<Kokkos::LayoutRight>(own, held.count, 2),
                 std::tuple{UniformBins{across, 0, 1}, EdgeBins<TypeParam>(edges)}, app::as_grid(counts, across, 3));
  EXPECT_TRUE(same_bits(download(counts), download(expected)));
}

TYPED_TEST(MpiHistogram, WeightedSumsAreRoundedOnce) {
  const std::vector<double> samples = spread_samples(1500);
  const std::vector<double> weights = wild_weights(1500);
  for (const Split split : splits) {
    const bool accumulate = split == Split::ragged;
    const UniformBins bins{split == Split::even && !small_inputs<TypeParam>() ? 13000 : 7, 0, 1};  // two pieces, or one
    const std::vector<double> before(bins.count(), 0.1);
    const auto expected = upload<Host>(before);
    weighted_histogram(Host(), upload<Host>(samples), upload<Host>(weights), bins, expected, {accumulate});

    const mpi::Share held = part_of(1500, split);
    const auto sums = upload<TypeParam>(before);
    mpi::weighted_histogram(this->context(), world(), upload<TypeParam>(slice(samples, held)),
                            upload<TypeParam>(slice(weights, held)), bins, sums, {accumulate});
    EXPECT_TRUE(same_bits(download(sums), download(expected))) << describe(1500, split);
  }
}

TYPED_TEST(MpiHistogram, ExactSumsAccumulateAndMerge) {
  const std::vector<double> samples = spread_samples(600);
  const std::vector<double> weights = wild_weights(600);
  const UniformBins bins{5, 0, 1};
  const auto once = app::uninitialized<Host, double>(5);
  weighted_histogram(Host(), upload<Host>(samples), upload<Host>(weights), bins, once);

  const mpi::Share held = part_of(600, Split::ragged);
  const auto own_samples = upload<TypeParam>(slice(samples, held));
  const auto own_weights = upload<TypeParam>(slice(weights, held));
  const ExactSums<TypeParam> sums(this->exec(), 5);
  const auto expect_multiple = [&](double factor) {
    const auto rounded = app::uninitialized<TypeParam, double>(5);
    sums.round(this->exec(), rounded);
    EXPECT_TRUE(same_bits(download(rounded), generated<double>(5, [&](std::int64_t i) { return factor * once(i); })));
  };
  weighted_histogram(this->context(), own_samples, own_weights, bins, sums);
  mpi::merge(this->context(), world(), sums);
  expect_multiple(1);
  mpi::weighted_histogram(this->context(), world(), own_samples, own_weights, bins, sums, {true});
  expect_multiple(2);
  mpi::weighted_histogram(this->context(), world(), own_samples, own_weights, bins, sums);
  expect_multiple(1);
}

TYPED_TEST(MpiHistogram, SumIsExact) {
  const auto sum_of = [&](const auto& values, Split split) {
    return mpi::sum(this->context(), world(), upload<TypeParam>(slice(values, part_of(values.size(), split))));
  };
  const double most = std::numeric_limits<double>::max();
  const double infinity = std::numeric_limits<double>::infinity();
  const std::vector<double> wild = wild_weights(3000);
  for (const Split split : splits) {
    EXPECT_EQ(sum_of(wild, split), sum(Host(), upload<Host>(wild)));
    EXPECT_EQ(sum_of(std::vector{most, most, 0x1p-1074, -most, -most}, split), 0x1p-1074);
    EXPECT_EQ(sum_of(std::vector{0x1p24F, 1.0F, 0x1p-30F}, split), 0x1p24F + 2);
    EXPECT_EQ(sum_of(std::vector{-infinity, 1.0, -infinity}, split), -infinity);
    EXPECT_TRUE(std::isnan(sum_of(std::vector{infinity, 1.0, -infinity}, split)));
    EXPECT_EQ(sum_of(std::vector<double>(), split), 0);
  }
  // Each rank's highest word is then nearly full, so adding the ranks' must carry.
  const double full_word = 0x1.fffffffffffffp+18;
  EXPECT_EQ(sum_of(std::vector<double>(2000 * world().size(), full_word), Split::even),
            full_word * (2000 * world().size()));
}

}  // namespace
}  // namespace tessel::test::across
