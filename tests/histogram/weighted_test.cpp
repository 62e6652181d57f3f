#include <tessel/sums.hpp>

#include "histogram/bit_sum.hpp"
#include "histogram/search.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

TESSEL_SUITE(Weighted);

TYPED_TEST(Weighted, EachBinIsItsExactSumRoundedOnce) {
  constexpr int window_sums = detail::histogram::tuning::table_words / detail::histogram::tuning::least_window_words;
  const std::size_t n = small_inputs<TypeParam>() ? 40000 : 150000;
  constexpr bool is_real_gpu = detail::has_own_memory<TypeParam>;  // whose cache holds a larger table
  std::size_t turn = 0;
  for (const int count : {1, 23, 256, window_sums, window_sums + 1, is_real_gpu ? 400000 : 50000}) {
    // Narrow; wider than a window; subnormal as floats; subnormal; and everything, up to overflow.
    for (const auto& [least, spread] : {std::pair{0, 3}, {-60, 100}, {-160, 40}, {-1070, 60}, {-1020, 2044}}) {
      SCOPED_TRACE(testing::Message() << count << " bins, exponents from " << least);
      const auto weights = weights_of(n + turn, least, spread);
      std::vector<int> samples(weights.size(), -1);
      std::vector<BitSum> exact(std::min(count, 300));  // a stride through the bins leaves the others empty
      const int stride = count / static_cast<int>(exact.size());
      for (std::size_t i = 0; i < samples.size(); ++i) {
        const std::size_t own = i % 3 == 0 ? 0 : i * i % (exact.size() + 1);
        if (own < exact.size()) {
          samples[i] = count - 1 - static_cast<int>(own) * stride;
          exact[own].add(weights[i]);
        }
      }
      const Placement placement = placements[turn++ % placements.size()];
      const Guarded<double, TypeParam> given(weights, placement);
      const auto check = [&, count = count](auto real) {
        using Real = decltype(real);
        const Guarded<Real, TypeParam> sums(std::vector<Real>(count, 9), placement);
        weighted_histogram(this->context(), upload<TypeParam>(samples), given.view(), IntegerBins{0, count},
                           sums.view());
        std::vector<Real> expected(count);
        for (std::size_t own = 0; own < exact.size(); ++own) {
          expected[count - 1 - own * stride] = exact[own].rounded<Real>();
        }
        EXPECT_TRUE(same_bits(sums.values(), expected));
      };
      least == -160 || turn % 4 == 0 ? check(0.0F) : check(0.0);
    }
  }
}

/// On a GPU each team then reads all rows. Half of the weights go to one bin.
TYPED_TEST(Weighted, FewWeightsInFewBinsAreExact) {
  for (const auto& [count, n] : {std::pair{1, 8192}, {7, 5}, {61, 6000}, {1000, 24576}}) {
    for (const auto& [least, spread] : {std::pair{0, 1}, {-1074, 70}, {-1020, 2044}}) {
      SCOPED_TRACE(testing::Message() << count << " bins, exponents from " << least);
      std::vector<double> weights = weights_of(n, least, spread);
      std::vector<int> samples(n);
      std::vector<BitSum> exact(count);
      for (int i = 0; i < n; ++i) {
        samples[i] = i % 2 * (i / 2 % count);
        weights[i] = spread == 1 ? -0x1.fffffffffffffp+12 : weights[i];
        exact[samples[i]].add(weights[i]);
      }
      const auto sums = upload<TypeParam>(std::vector<double>(count, 9));
      weighted_histogram(this->context(), upload<TypeParam>(samples), upload<TypeParam>(weights), IntegerBins{0, count},
                         sums);
      std::vector<double> expected(count);
      std::transform(exact.begin(), exact.end(), expected.begin(),
                     [](const BitSum& sum) { return sum.rounded<double>(); });
      EXPECT_TRUE(same_bits(download(sums), expected));
    }
  }
}

TYPED_TEST(Weighted, ABinTakes48BytesOfWorkspaceUnlessTheRangeIsWide) {
  const int count = 50000;
  const auto sums = upload<TypeParam>(std::vector<double>(count));
  for (const auto& [least, spread] : {std::pair{0, 3}, {-1020, 2044}}) {
    this->context().release();
    weighted_histogram(this->context(), upload<TypeParam>(std::vector<int>(1000, 5)),
                       upload<TypeParam>(weights_of(1000, least, spread)), IntegerBins{0, count}, sums);
    EXPECT_LE(this->context().bytes(), (spread == 3 ? 48U : 352U) * count + 1024);
    EXPECT_GE(this->context().bytes(), (spread == 3 || !detail::is_gpu<TypeParam> ? 0U : 300U) * count);
  }
}

/// The sums' words are placed by a sample of the weights, which misses the second.
TYPED_TEST(Weighted, AWeightFarFromAllOthersIsExactToo) {
  const std::size_t n = small_inputs<TypeParam>() ? 20000 : 400000;
  for (const int count : {3000, 20000}) {
    for (const double odd : {0x1p-1074, -0x1.8p-200, 0x1.fp+70, -0x1p+1000}) {
      SCOPED_TRACE(testing::Message() << count << " bins, and the weight " << odd);
      std::vector<int> samples(n);
      std::vector<double> weights(n);
      std::vector<double> expected(count, 0.25);
      for (std::size_t i = 0; i < n; ++i) {
        samples[i] = static_cast<int>(i % (count - 1));
        weights[i] = static_cast<double>(i % 7) - 2;
      }
      samples[1] = count - 1;
      weights[1] = odd;
      expected.back() = 0;
      const auto sums = upload<TypeParam>(expected);
      for (std::size_t i = 0; i < n; ++i) {
        expected[samples[i]] += weights[i];
      }
      weighted_histogram(this->context(), upload<TypeParam>(samples), upload<TypeParam>(weights), IntegerBins{0, count},
                         sums, {true});
      EXPECT_TRUE(same_bits(download(sums), expected));
    }
  }
}

/// What the output held is added exactly, however far it is from the weights.
TYPED_TEST(Weighted, AccumulatingRoundsOnce) {
  std::vector<double> start(5000);
  start[0] = 0x1p-900;
  start[1] = -0x1p-900;
  start[2] = 0x1p900;
  start[3] = -1;
  const auto sums = upload<TypeParam>(start);
  weighted_histogram(this->exec(), upload<TypeParam>(std::vector{0, 0, 1, 1, 2, 3, 3}),
                     upload<TypeParam>(std::vector{1.0, 0x1p-53, 1 + 0x1p-52, 0x1p-53, 1.0, 1.0, 0x1p-53}),
                     IntegerBins{0, 5000}, sums, {true});
  start[0] = start[1] = 1 + 0x1p-52;
  start[3] = 0x1p-53;
  EXPECT_TRUE(same_bits(download(sums), start));
}

/// One bin takes all weights, of which a few that are not sampled are larger by ever more.
TYPED_TEST(Weighted, CarriesPastTheWordsThatWereGuessedAreKept) {
  const std::size_t n = small_inputs<TypeParam>() ? 20000 : 300000;
  const auto sums = upload<TypeParam>(std::vector<double>(4000));
  for (int exponent = 0; exponent < 130; exponent += small_inputs<TypeParam>() ? 26 : 5) {
    std::vector<double> weights(n, 1);
    BitSum exact;
    std::fill_n(weights.begin() + 1, 15, std::ldexp(-0x1.fffffffffffffp0, exponent));
    std::for_each(weights.begin(), weights.end(), [&](double weight) { exact.add(weight); });
    weighted_histogram(this->context(), upload<TypeParam>(std::vector<int>(n, 7)), upload<TypeParam>(weights),
                       IntegerBins{0, 4000}, sums);
    EXPECT_EQ(download(sums)[7], exact.rounded<double>()) << exponent;
  }
}

TYPED_TEST(Weighted, TiesCancellationAndValuesThatAreNotFinite) {
  const auto total = [&](const std::vector<double>& values) { return sum(this->context(), upload<TypeParam>(values)); };
  const double largest = std::numeric_limits<double>::max();
  EXPECT_EQ(total({1, 0x1p-53}), 1);
  EXPECT_EQ(total({1, 0x1p-53, 0x1p-1074}), 1 + 0x1p-52);
  EXPECT_EQ(total({-1 - 0x1p-52, -0x1p-53}), -1 - 0x1p-51);
  EXPECT_EQ(total({largest, largest, 0x1p-1074, -largest, -largest}), 0x1p-1074);
  EXPECT_EQ(total({largest, 0x1p969}), largest);
  EXPECT_EQ(total({largest, 0x1p970}), infinite);
  EXPECT_EQ(total({1, -infinite, -infinite}), -infinite);
  EXPECT_TRUE(std::isnan(total({infinite, 1, -infinite})));
  EXPECT_TRUE(std::isnan(total({1, not_a_number})));
  EXPECT_TRUE(same_bits<double>({total({}), total({3, -3})}, {0.0, 0.0}));
  EXPECT_EQ(sum(this->exec(), upload<TypeParam>(std::vector<float>(100000, 0.1F))),
            static_cast<float>(100000 * double{0.1F}));
}

/// At each place in a limb, a tie that a far smaller weight of either sign breaks, or leaves.
TYPED_TEST(Weighted, TiesAreBrokenByTheLowestLimbs) {
  std::vector<int> samples;
  std::vector<double> weights;
  std::vector<double> expected;
  for (int turn = 0; turn < 54 * 24; ++turn) {
    const double scale = std::ldexp(turn % 2 == 0 ? 1 : -1, turn / 24 - 20);
    BitSum exact;
    for (const double weight : {1 + 0x1p-52 * (turn / 2 % 2), turn / 4 % 2 == 0 ? 0x1p-53 : -0x1p-54,
                                std::ldexp(turn / 8 % 3 - 1, -57 - turn % 7 * 11)}) {
      samples.push_back(turn);
      weights.push_back(weight * scale);
      exact.add(weights.back());
    }
    expected.push_back(exact.rounded<double>());
  }
  const auto sums = upload<TypeParam>(std::vector<double>(expected.size()));
  weighted_histogram(this->context(), upload<TypeParam>(samples), upload<TypeParam>(weights), IntegerBins{0, 54 * 24},
                     sums);
  EXPECT_TRUE(same_bits(download(sums), expected));
}

TYPED_TEST(Weighted, UnitWeightsInEvenBinsEqualASearchOfTheEdges) {
  std::size_t turn = 0;
  for (const std::int64_t count : {1, 49, 1000}) {
    for (const auto& [low, high] : {std::pair{-3.7, 1e-3}, {1e6, 1e6 + 0.3}, {-1e30, 3e30}, {1, 1 + 0x1p-40}}) {
      SCOPED_TRACE(testing::Message() << count << " bins on [" << low << ", " << high << "]");
      const auto edges = numpy_edges(count, low, high);
      const auto check = [&, bins = UniformBins{count, low, high}](auto real) {
        using Real = decltype(real);
        auto samples = samples_around<Real>(edges, 9000 + turn);
        std::reverse(samples.begin(), samples.end());  // NaN and the infinities go in a whole batch
        const Guarded<Real, TypeParam> given(samples, placements[turn++ % placements.size()]);
        const auto sums = upload<TypeParam>(std::vector<double>(count, 9));
        weighted_histogram(this->context(), given.view(), upload<TypeParam>(std::vector<Real>(samples.size(), 1)), bins,
                           sums);
        const Counts expected = search_edges(samples, edges);
        EXPECT_EQ(download(sums), std::vector<double>(expected.begin(), expected.end()));
      };
      check(0.0);
      check(0.0F);
    }
  }
}

TYPED_TEST(Weighted, AWeightThatIsNotFiniteReachesItsOwnBinAlone) {
  std::vector<int> samples(5000);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i] = static_cast<int>(i % 5) - 1;
  }
  std::vector<double> weights(samples.size(), 0.5);
  weights[100] = not_a_number;  // in no bin
  weights[1002] = -infinite;
  weights[3004] = not_a_number;
  const auto sums = upload<TypeParam>(std::vector<double>(4));
  weighted_histogram(this->exec(), upload<TypeParam>(samples), upload<TypeParam>(weights), IntegerBins{0, 4}, sums);
  std::vector<double> result = download(sums);
  EXPECT_TRUE(std::isnan(result.back()));
  result.pop_back();
  EXPECT_EQ(result, (std::vector{500.0, -infinite, 500.0}));
}

TYPED_TEST(Weighted, ALargeWeightDoesNotSpoilItsNeighbour) {
  const auto sums = upload<TypeParam>(std::vector{5.0, 5.0});
  const EdgeBins<TypeParam> bins(std::vector<double>{0, 1, 2});
  const auto samples = upload<TypeParam>(std::vector{0.5, 1.5});
  const auto weights = upload<TypeParam>(std::vector{1e20, 1.0});
  weighted_histogram(this->exec(), samples, weights, bins, sums);
  EXPECT_EQ(download(sums), (std::vector{1e20, 1.0}));
  weighted_histogram(this->exec(), samples, weights, bins, sums, {true});
  const auto three = upload<TypeParam>(std::vector<double>(3));
  EXPECT_TRUE(throws("weights has 3 elements but there are 2 samples",
                     [&] { weighted_histogram(this->exec(), samples, three, bins, sums); }));
  EXPECT_TRUE(throws("sums has 3 elements but there are 2 bins",
                     [&] { weighted_histogram(this->exec(), samples, weights, bins, three); }));
  EXPECT_TRUE(throws("weights and sums overlap", [&] { weighted_histogram(this->exec(), samples, sums, bins, sums); }));
  EXPECT_EQ(download(sums), (std::vector{2e20, 2.0}));
}

TYPED_TEST(Weighted, ColumnsOfWeightsForPointsInTwoDimensions) {
  const auto points = upload<TypeParam>(std::vector{0, 1, 1, 0, 0, 1, 5, 0});
  const auto weights = upload<TypeParam>(std::vector<short>{1, -10, 2, -20, 4, -40, 8, -80});
  const auto storage = upload<TypeParam>(std::vector<float>(8, 9));
  const Kokkos::View<float***, Kokkos::LayoutRight, typename TypeParam::memory_space> sums(storage.data(), 2, 2, 2);
  weighted_histogram(this->exec(), app::as_grid<Kokkos::LayoutRight>(points, 4, 2),
                     app::as_grid<Kokkos::LayoutRight>(weights, 4, 2),
                     std::tuple{IntegerBins{0, 2}, UniformBins{2, 0, 1}}, sums);
  EXPECT_EQ(download(storage), (std::vector<float>{0, 0, 5, -50, 2, -20, 0, 0}));
}

}  // namespace
}  // namespace tessel::test
