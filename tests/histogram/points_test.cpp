// Large tables, given edges, several dimensions or channels, outliers, and ranges found from the data.
#include <limits>
#include <numeric>
#include <tuple>

#include "histogram/search.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

/// Uneven, with one edge twice.
std::vector<double> uneven_edges(int count) {
  std::vector<double> edges;
  for (int i = 0; i <= count; ++i) {
    edges.push_back(std::pow(i == 3 ? 2 : i, 1.5) - 7);
  }
  return edges;
}

TESSEL_SUITE(Points);

TYPED_TEST(Points, TablesOnBothSidesOfEachStrategyWithFrequentBins) {
  namespace tuning = detail::histogram::tuning;
  const std::int64_t slice = 2 * detail::most_scratch_words(itself_if_gpu(this->exec()));
  std::mt19937_64 random(1);
  for (const std::int64_t count : {slice / 2 - 1, slice / 2, slice, slice + 1, tuning::max_slices * slice,
                                   tuning::max_slices * slice + 1, tuning::cpu::max_private_bins + 1}) {
    // A third of the samples are in each of two neighbouring bins, or the last, which overflows 16-bit counters.
    const bool is_sliced = count <= (small_inputs<TypeParam>() ? slice + 1 : tuning::max_slices * slice + 1);
    std::vector<int> samples(
        std::max<std::int64_t>(700001, is_sliced ? count * tuning::least_samples_per_large_bin : 0));
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const std::int64_t frequent = i < 100000 ? count - 1 : 6 + i % 3;
      samples[i] = static_cast<int>(i % 3 < 2 ? frequent : random() % (count + 100) - 50);
    }
    Counts expected(count);
    for (const int sample : samples) {
      sample >= 0 && sample < count ? void(++expected[sample]) : void();
    }
    EXPECT_TRUE(same_bits(counted(this->exec(), samples, IntegerBins{0, count}), expected)) << count;
    EXPECT_TRUE(same_bits(counted<int>(this->exec(), samples, IntegerBins{0, count}, {1, 3}), expected)) << count;
  }
}

TYPED_TEST(Points, EdgeBinsEqualASearchOfTheEdges) {
  std::size_t turn = 0;
  for (const int count : {1, 2, 7, 1000, 50001}) {
    const auto edges = uneven_edges(count);
    const Guarded<double, TypeParam> given(edges, {1, 2});
    const EdgeBins bins{given.view()};
    const auto samples = samples_around<double>(edges, 30000);
    const Placement placement = placements[turn++ % placements.size()];
    EXPECT_TRUE(same_bits(counted(this->exec(), samples, bins, placement), search_edges(samples, edges))) << count;
    const auto floats = samples_around<float>(edges, 30000);
    EXPECT_TRUE(same_bits(counted(this->exec(), floats, bins, placement), search_edges(floats, edges))) << count;
    const std::vector<std::int8_t> bytes{-128, -8, -7, 0, 127};
    EXPECT_EQ(counted<int>(this->exec(), bytes, bins), search_edges(bytes, edges));
  }
  const EdgeBins<Kokkos::HostSpace> on_host(std::vector<double>{0, 1, 1, 3});
  EXPECT_EQ(
      (Counts{on_host.index(-0.1), on_host.index(0), on_host.index(1), on_host.index(3), on_host.index(not_a_number)}),
      (Counts{no_bin, 0, 2, 2, no_bin}));
}

TYPED_TEST(Points, BadEdgesAreRejected) {
  const auto make = [](const std::vector<double>& edges) {
    return [edges] { return EdgeBins{upload<TypeParam>(edges)}; };
  };
  EXPECT_TRUE(throws("at least two edges, not 1", make({1})));
  EXPECT_TRUE(throws("edge 2 is 1, which is below", make({0, 2, 1})));
  EXPECT_TRUE(throws("edge 1 is nan", make({0, not_a_number, 1})));
  EXPECT_TRUE(throws("not finite", make({0, infinite})));
  EXPECT_TRUE(throws("the range is empty", make({2, 2})));
}

TYPED_TEST(Points, ThreeDimensionsOfMixedKindsFromABundle) {
  for (const int side : {5, 70}) {
    const auto x_edges = numpy_edges(side, -1, 2);
    const auto y_edges = uneven_edges(side + 1);
    const auto x = samples_around<float>(x_edges, 40000);
    auto y = samples_around<double>(y_edges, 40000);
    std::shuffle(y.begin(), y.end(), std::mt19937(side));
    std::vector<short> z(x.size());
    Counts expected(side * (side + 1) * 12);
    Counts outside(3);
    for (std::size_t i = 0; i < x.size(); ++i) {
      z[i] = static_cast<short>(i % 14 - 5);
      const std::int64_t row = bin_among(x_edges, x[i]);
      const std::int64_t col = bin_among(y_edges, y[i]);
      if (row != no_bin && col != no_bin && z[i] >= -4 && z[i] < 8) {
        ++expected[row + side * (col + (side + 1) * (z[i] + 4))];
      } else if (std::isnan(x[i]) || std::isnan(y[i])) {
        ++outside[Outliers::nan];
      } else {
        ++outside[x[i] < -1 || y[i] < y_edges[0] || z[i] < -4 ? Outliers::below : Outliers::above];
      }
    }
    const auto storage = upload<TypeParam>(Counts(expected.size(), 9));
    const Guarded<std::int64_t, TypeParam> outliers({9, 9, 9}, {1, 2});
    const Kokkos::View<std::int64_t***, Kokkos::LayoutLeft, typename TypeParam::memory_space> counts(
        storage.data(), side, side + 1, 12);
    histogram(this->exec(), views(upload<TypeParam>(x), upload<TypeParam>(y), upload<TypeParam>(z)),
              std::tuple{UniformBins{side, -1, 2}, EdgeBins<TypeParam>(y_edges), IntegerBins{-4, 12}}, counts,
              {false, outliers.view()});
    EXPECT_TRUE(same_bits(download(storage), expected));
    EXPECT_EQ(outliers.values(), outside);
  }
}

TYPED_TEST(Points, ATableMayHaveEitherLayout) {
  const int n = 30000;
  std::vector<float> coordinates(2 * n);
  std::vector<int> by_rows(7 * 20);
  std::vector<int> by_columns(7 * 20);
  for (int i = 0; i < n; ++i) {
    const int x = i % 7;
    const int y = i * i % 20;
    coordinates[i] = static_cast<float>(x) + 0.5F;
    coordinates[n + i] = static_cast<float>(y) / 4;
    ++by_rows[x * 20 + y];
    ++by_columns[y * 7 + x];
  }
  const auto storage = upload<TypeParam>(coordinates);
  const auto points = app::as_grid<Kokkos::LayoutLeft>(storage, n, 2);
  const auto cells = upload<TypeParam>(by_rows);
  const std::tuple bins{UniformBins{7, 0, 7}, UniformBins{20, 0, 5}};
  histogram(this->exec(), points, bins, app::as_grid<Kokkos::LayoutLeft>(cells, 7, 20));
  EXPECT_EQ(download(cells), by_columns);
  histogram(this->exec(), points, bins, app::as_grid<Kokkos::LayoutRight>(cells, 7, 20));
  EXPECT_EQ(download(cells), by_rows);
}

TYPED_TEST(Points, TwoColumnsAndThreeChannelsOfOneView) {
  const auto storage = upload<TypeParam>(std::vector<std::uint8_t>{0, 1, 1, 2, 255, 1, 0, 1, 0, 0, 2, 2});
  const auto cells = upload<TypeParam>(std::vector<int>(9, 1));
  const IntegerBins bins{0, 3};
  const auto counts = app::as_grid<Kokkos::LayoutRight>(cells, 3, 3);
  histogram(this->exec(), app::as_grid<Kokkos::LayoutRight>(storage, 6, 2), std::tuple{bins, bins}, counts, {true});
  EXPECT_EQ(download(cells), (std::vector{2, 3, 1, 1, 1, 2, 1, 1, 2}));
  histogram(this->exec(), app::as_grid<Kokkos::LayoutRight>(storage, 4, 3), bins, counts);
  EXPECT_EQ(download(cells), (std::vector{3, 0, 1, 0, 2, 1, 1, 2, 1}));

  EXPECT_TRUE(throws("points has 3 columns but there are bins for 2", [&] {
    histogram(this->exec(), app::as_grid(storage, 4, 3), std::tuple{bins, bins}, counts);
  }));
  EXPECT_TRUE(throws("counts has 3 elements in dimension 0 but there are 2 channels",
                     [&] { histogram(this->exec(), app::as_grid(storage, 6, 2), bins, counts); }));
  EXPECT_TRUE(throws("and hold integers", [&] {
    histogram(this->exec(), views(storage, upload<TypeParam>(std::vector<float>(12))), std::tuple{bins, bins}, counts);
  }));
  EXPECT_TRUE(throws("has 5 elements but the first has 12", [&] {
    histogram(this->exec(), views(storage, upload<TypeParam>(std::vector<int>(5))), std::tuple{bins, bins}, counts);
  }));
  EXPECT_EQ(download(cells), (std::vector{3, 0, 1, 0, 2, 1, 1, 2, 1}));
}

/// The image starts `skipped` samples after an aligned address. A channel's samples spread less than the one's before.
template <class Sample, class Layout, class Exec>
void expect_channels(const Exec& exec, std::size_t pixels, std::size_t channels, int bins, std::size_t skipped = 0) {
  std::mt19937 random(channels);
  std::vector<Sample> image(skipped + pixels * channels);
  std::vector<int> expected(channels * bins);
  for (std::size_t i = 0; i < pixels * channels; ++i) {
    const std::size_t channel = std::is_same_v<Layout, Kokkos::LayoutRight> ? i % channels : i / pixels;
    const auto sample = static_cast<int>(random() % (bins + 50) / (1 + channel));
    image[skipped + i] = static_cast<Sample>(sample);
    if (sample >= 3 && sample < bins + 3) {
      ++expected[(sample - 3) * channels + channel];
    }
  }
  const auto storage = upload<Exec>(image);
  const auto counts = upload<Exec>(std::vector<int>(expected.size(), 9));
  histogram(exec, app::Grid<Sample, Exec, Layout>(storage.data() + skipped, pixels, channels), IntegerBins{3, bins},
            app::as_grid(counts, channels, bins));
  EXPECT_TRUE(same_bits(download(counts), expected))
      << pixels << " pixels of " << channels << " x " << sizeof(Sample) << " bytes in " << bins << " bins";
}

TYPED_TEST(Points, EveryChannelOfAnImageAtOnce) {
  const auto for_type = [&](auto sample) {
    using Sample = decltype(sample);
    for (const std::size_t channels : {1U, 3U, 4U, 5U, 64U, 65U}) {
      for (const std::size_t pixels : {std::size_t{0}, std::size_t{31}, 300000 / channels + 3}) {
        expect_channels<Sample, Kokkos::LayoutRight>(this->exec(), pixels, channels, 200);
        expect_channels<Sample, Kokkos::LayoutLeft>(this->exec(), pixels, channels, 200);
      }
    }
    expect_channels<Sample, Kokkos::LayoutRight>(this->exec(), 20001, 3, 200, 1);
  };
  for_type(std::uint8_t{});
  for_type(std::uint16_t{});
  for_type(std::int64_t{});
}

/// A GPU's scratch holds the tables of all, of one, or of none.
TYPED_TEST(Points, ChannelsInManyBins) {
  for (const int bins : {4000, 12000, 60000}) {
    expect_channels<std::uint16_t, Kokkos::LayoutRight>(this->exec(), 30001, 3, bins);
  }
}

TYPED_TEST(Points, ShortSamplesInManyBinsNearAndFar) {
  const std::vector<short> samples{-32768, -1, 0, 7, 7, 32767};
  for (const std::int64_t first : {-40000L, -1L, 8L, -(1L << 32), 1L << 32}) {
    Counts expected(70000);
    for (const short sample : samples) {
      sample >= first&& sample - first < 70000 ? void(++expected[sample - first]) : void();
    }
    EXPECT_TRUE(same_bits(counted(this->exec(), samples, IntegerBins{first, 70000}), expected)) << first;
  }
}

TYPED_TEST(Points, NansAreReportedAndAccumulate) {
  const auto samples = upload<TypeParam>(std::vector{not_a_number, 0.2, 0.7, not_a_number, 1.5});
  const auto counts = upload<TypeParam>(Counts(2));
  const auto outliers = upload<TypeParam>(Counts(3, 9));
  HistogramOptions options;
  options.outliers = outliers;
  histogram(this->exec(), samples, UniformBins{2, 0, 1}, counts, options);
  options.accumulate = true;
  histogram(this->exec(), samples, UniformBins{2, 0, 1}, counts, options);
  options.outliers = upload<TypeParam>(Counts(2));
  EXPECT_TRUE(throws("outliers has 2 elements", [&] {
    histogram(this->exec(), samples, UniformBins{2, 0, 1}, counts, options);
  }));
  EXPECT_EQ(download(counts), (Counts{2, 2}));
  EXPECT_EQ(download(outliers), (Counts{0, 2, 4}));
}

TYPED_TEST(Points, ARangeIsFoundAsNumPyFindsIt) {
  const auto range_of = [&](const std::vector<float>& samples) {
    const UniformBins bins = find_bins(this->exec(), upload<TypeParam>(samples), 4);
    return std::vector{bins.low(), bins.high()};
  };
  EXPECT_EQ(range_of({3, NAN, -2, INFINITY, 1}), (std::vector{-2.0, 3.0}));
  EXPECT_EQ(range_of({-7, -7}), (std::vector{-7.5, -6.5}));
  EXPECT_EQ(range_of({NAN}), (std::vector{0.0, 1.0}));
  EXPECT_EQ(range_of({}), (std::vector{0.0, 1.0}));
}

TYPED_TEST(Points, FoundBinsHoldEveryFiniteSample) {
  constexpr double most = std::numeric_limits<double>::max();
  constexpr double least = std::numeric_limits<double>::denorm_min();
  std::vector<double> many(100001, 0.25);
  many[777] = -3;
  many.back() = 9;
  for (const std::vector<double>& samples :
       {{1e16, 1e16}, {-1e300, -1e300}, {most, most}, {-most, most}, {0, least}, {least, 8 * least}, many}) {
    for (const int count : {1, 10, 1000}) {
      const UniformBins bins = find_bins(this->context(), upload<TypeParam>(samples), count);
      const Counts counts = counted(this->exec(), samples, bins);
      EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), std::int64_t{0}),
                static_cast<std::int64_t>(samples.size()))
          << count << " bins from " << samples[0];
    }
  }
  const UniformBins bins = find_bins(this->context(), upload<TypeParam>(many), 3);
  EXPECT_EQ((std::vector{bins.low(), bins.high()}), (std::vector{-3.0, 9.0}));
}

}  // namespace
}  // namespace tessel::test
