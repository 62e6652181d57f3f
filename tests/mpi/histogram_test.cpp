// Histograms across ranks, against the same call on Serial with the whole input.
#include <limits>

#include "mpi/ranks.hpp"

namespace tessel::test::across {
namespace {

/// Some are below 0, above 1, or NaN.
std::vector<double> spread_samples(std::int64_t n) {
  return generated<double>(n, [](std::int64_t i) {
    return i % 50 == 7 ? std::numeric_limits<double>::quiet_NaN() : Random(4, i).uniform<double>() * 1.2 - 0.1;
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

template <class Exec>
struct AddOwnNumber {
  ExactSums<Exec> sums;
  KOKKOS_INLINE_FUNCTION void operator()(int i) const { sums.add(i % 2, i); }
};

TYPED_TEST(MpiHistogram, MergeTakesWhatAKernelHasAdded) {
  const ExactSums<TypeParam> sums(this->exec(), 2);
  Kokkos::parallel_for(Kokkos::RangePolicy<TypeParam>(this->exec(), 0, 200), AddOwnNumber<TypeParam>{sums});
  mpi::merge(this->context(), world(), sums);
  const auto rounded = app::uninitialized<TypeParam, double>(2);
  sums.round(this->exec(), rounded);
  EXPECT_EQ(download(rounded), (std::vector{9900.0 * world().size(), 10000.0 * world().size()}));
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

}  // namespace
}  // namespace tessel::test::across
