#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <tessel/histogram.hpp>

#include "histogram/search.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

TESSEL_SUITE(Histogram);

TYPED_TEST(Histogram, EqualsASearchOfTheEdges) {
  namespace tuning = detail::histogram::tuning;
  std::vector<std::int64_t> sizes{1, 2, 49, 256, 1000, 4096, 100003};
  for (const std::int64_t slots : {tuning::table_words / 32, tuning::table_words / 2, tuning::table_words}) {
    sizes.insert(sizes.end(), {slots - 1, slots});
  }
  sizes.insert(sizes.end(), {tuning::cpu::max_copied_words / 2 - 2, tuning::cpu::max_copied_words / 2 - 1});
  const std::vector<std::pair<double, double>> ranges{{0, 1}, {-3.7, 1e-3}, {1e6, 1e6 + 0.3}, {-1e30, 3e30}};
  std::size_t turn = 0;
  for (const std::int64_t count : sizes) {
    for (const auto& [low, high] : ranges) {
      SCOPED_TRACE(testing::Message() << count << " bins on [" << low << ", " << high << "]");
      const auto edges = numpy_edges(count, low, high);
      const UniformBins bins{count, low, high};
      const auto doubles = samples_around<double>(edges, 40000 + turn);
      const auto floats = samples_around<float>(edges, 40000 + turn);
      const Placement placement = placements[turn++ % placements.size()];
      EXPECT_TRUE(same_bits(counted(this->exec(), doubles, bins, placement), search_edges(doubles, edges)));
      EXPECT_TRUE(same_bits(counted<unsigned>(this->exec(), floats, bins, placement), search_edges(floats, edges)));
    }
  }
}

TYPED_TEST(Histogram, BinsOnlyAFewUlpsWide) {
  const double tiny = std::numeric_limits<double>::denorm_min();
  for (const auto& [low, high] : std::vector<std::pair<double, double>>{
           {1, 1 + 0x1p-46}, {1, 1 + 0x1p-35}, {1, 1 + 0x1p-34}, {-0x1p53, -0x1p53 + 20}, {0, 520 * tiny}}) {
    const auto edges = numpy_edges(37, low, high);
    const auto samples = samples_around<double>(edges, 2000);
    EXPECT_EQ(counted(this->exec(), samples, UniformBins{37, low, high}), search_edges(samples, edges))
        << low << ' ' << high;
  }
}

template <class Sample, class Exec>
void check_integers(const Exec& exec) {
  std::mt19937_64 random(3);
  std::vector<Sample> samples(50021);
  std::generate(samples.begin(), samples.end(), [&] { return static_cast<Sample>(random() % 700 - 300); });
  for (const Placement placement : placements) {
    for (const auto& [first, count] :
         std::vector<std::pair<int, int>>{{0, 256}, {-100, 150}, {17, 1}, {-40000, 110000}}) {
      // Few of these samples are large, and doubles hold the small ones exactly.
      EXPECT_TRUE(same_bits(counted(exec, samples, IntegerBins{first, count}, placement),
                            search_edges(samples, numpy_edges(count, first - 0.5, first + count - 0.5))));
    }
    EXPECT_EQ(counted(exec, samples, UniformBins{7, -50, 1000}, placement),
              search_edges(samples, numpy_edges(7, -50, 1000)));
  }
}

TYPED_TEST(Histogram, IntegerSamples) {
  check_integers<std::int8_t>(this->exec());
  check_integers<std::uint8_t>(this->exec());
  check_integers<std::int16_t>(this->exec());
  check_integers<std::uint16_t>(this->exec());
  check_integers<std::int32_t>(this->exec());
  check_integers<std::uint64_t>(this->exec());
}

TYPED_TEST(Histogram, IntegerBinsAreExactAt64Bits) {
  constexpr auto top = std::numeric_limits<std::uint64_t>::max();
  constexpr auto most = std::numeric_limits<std::int64_t>::max();
  constexpr auto least = std::numeric_limits<std::int64_t>::min();
  const std::vector<std::uint64_t> large{top, top - 1, top - 1, 0, 1};
  const std::vector<std::int64_t> extreme{most, most - 1, least, least + 1, -1, 0};
  EXPECT_EQ(counted(this->exec(), large, IntegerBins{top - 1, 4}), (Counts{2, 1, 0, 0}));
  EXPECT_EQ(counted(this->exec(), large, IntegerBins{-2, 4}), (Counts{0, 0, 1, 1}));
  EXPECT_EQ(counted(this->exec(), extreme, IntegerBins{most, 3}), (Counts{1, 0, 0}));
  EXPECT_EQ(counted(this->exec(), extreme, IntegerBins{least, 3}), (Counts{1, 1, 0}));
  EXPECT_EQ(counted(this->exec(), extreme, IntegerBins{top, 3}), (Counts{0, 0, 0}));
}

TYPED_TEST(Histogram, WholeNumbersIntoUnitBins) {
  std::vector<float> samples(49);
  std::iota(samples.begin(), samples.end(), 0.0F);
  EXPECT_EQ(counted(this->exec(), samples, UniformBins{49, 0, 49}), Counts(49, 1));
}

TYPED_TEST(Histogram, NansAndNoSamples) {
  EXPECT_EQ(counted(this->exec(), std::vector{not_a_number, 0.2, 0.7, not_a_number}, UniformBins{2, 0, 1}),
            (Counts{1, 1}));
  EXPECT_EQ(counted(this->exec(), std::vector<double>{}, UniformBins{2, 0, 1}), (Counts{0, 0}));
}

TYPED_TEST(Histogram, CountsPassWhatAFloatHolds) {
  EXPECT_EQ(counted(this->exec(), std::vector((1 << 24) + 10, 0.25F), UniformBins{2, 0, 1}), (Counts{16777226, 0}));
}

TYPED_TEST(Histogram, TwentyMillionBins) {
  std::vector<float> samples(100000);
  Counts expected(20000000);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i] = static_cast<float>(200 * i);
    expected[200 * i] = 1;
  }
  EXPECT_TRUE(same_bits(counted<unsigned>(this->exec(), samples, UniformBins{20000000, 0, 20000000}), expected));
}

// The photographs are in the tests of the command.
TYPED_TEST(Histogram, FoundingCaseConstantImageAndMoreBins) {
  const std::size_t pixels = std::size_t{1024} * 1024;
  for (const int bins : {256, 4096, 65536}) {
    Counts expected(bins);
    expected[200] = pixels;
    EXPECT_TRUE(
        same_bits(counted(this->exec(), std::vector<std::uint8_t>(pixels, 200), IntegerBins{0, bins}), expected));
    EXPECT_TRUE(
        same_bits(counted(this->exec(), std::vector<std::uint16_t>(pixels, 200), IntegerBins{0, bins}), expected));
  }
}

TYPED_TEST(Histogram, AccumulatesWithoutWorkspace) {
  const auto samples = upload<TypeParam>(std::vector<int>{0, 1, 1, 5});
  const auto counts = upload<TypeParam>(std::vector<int>{10, 20});
  histogram(this->context(), samples, IntegerBins{0, 2}, counts, {/*accumulate=*/true});
  EXPECT_EQ(download(counts), (std::vector<int>{11, 22}));
  EXPECT_EQ(this->context().bytes(), 0U);
}

/// Bins 0 and 1 each get `each` samples. Both start that far below their type's largest value, plus `excess`.
template <class Count, class Exec>
void fill_counts(const Exec& exec, int bins, int each, int excess) {
  std::vector<int> samples(std::size_t{2} * each, 0);
  std::fill_n(samples.begin(), each, 1);
  std::vector<Count> start(bins, std::numeric_limits<Count>::min());
  start[0] = std::numeric_limits<Count>::max() - each;
  start[1] = start[0] + excess;
  const auto counts = upload<Exec>(start);
  histogram(exec, upload<Exec>(samples), IntegerBins{0, bins}, counts, {/*accumulate=*/true});
  start[0] = start[1] = std::numeric_limits<Count>::max();
  EXPECT_TRUE(same_bits(download(counts), start));
}

TYPED_TEST(Histogram, AnAccumulatedCountReachesItsLargestValueButDoesNotPassIt) {
  const auto in = [&](auto count) {
    using Count = decltype(count);
    // A table in scratch; one whose 16-bit counters carry into each other; and atomics on the output, few or many.
    for (const auto& [bins, each] : {std::pair{2, 3}, {20000, 70000}, {200000, 1000}, {200000, 1 << 19}}) {
      EXPECT_NO_THROW(fill_counts<Count>(this->exec(), bins, each, 0)) << bins;
      EXPECT_TRUE(throws<std::runtime_error>("past the largest value", [&, bins = bins, each = each] {
        fill_counts<Count>(this->exec(), bins, each, 1);
      })) << bins;
    }
  };
  in(int{});
  in(unsigned{});
  in(std::int64_t{});

  // A carry from bin 0 is taken back from bin 1, which for a while is then below zero.
  const auto counts = upload<TypeParam>(std::vector<unsigned>(20000));
  histogram(this->exec(), upload<TypeParam>(std::vector<int>(200000, 0)), IntegerBins{0, 20000}, counts, {true});
  EXPECT_EQ(download(counts)[0], 200000U);

  const auto roomy = upload<TypeParam>(std::vector<int>(200000, 5));
  histogram(this->exec(), upload<TypeParam>(std::vector<int>(1 << 20, 0)), IntegerBins{0, 200000}, roomy, {true});
  EXPECT_EQ(download(roomy)[0], (1 << 20) + 5);

  const auto outliers = upload<TypeParam>(std::vector<std::int64_t>(3, INT64_MAX));
  EXPECT_TRUE(throws<std::runtime_error>("past the largest value", [&] {
    histogram(this->exec(), upload<TypeParam>(std::vector{-1}), IntegerBins{0, 20000}, counts, {true, outliers});
  }));
}

TYPED_TEST(Histogram, ARangeWhoseWidthOverflows) {
  const UniformBins bins{4, -1.5e308, 1.5e308};
  EXPECT_EQ((std::vector{bins.edge(0), bins.edge(1), bins.edge(2)}), (std::vector{-1.5e308, -0.75e308, 0.0}));
  EXPECT_EQ(counted(this->exec(), std::vector{-1.6e308, -1.5e308, -1.0, 0.0, 1e308, 1.5e308}, bins),
            (Counts{1, 1, 1, 2}));
}

TYPED_TEST(Histogram, BadArgumentsChangeNothing) {
  const auto samples = upload<TypeParam>(std::vector<int>{1, 2});
  const auto counts = upload<TypeParam>(std::vector<int>{7, 7});
  const auto with = [&](auto bins) { return [&, bins] { histogram(this->exec(), samples, bins, counts); }; };
  EXPECT_TRUE(throws("at least one bin", with(UniformBins{0, 0, 1})));
  EXPECT_TRUE(throws("at least one bin", with(IntegerBins{0, -1})));
  EXPECT_TRUE(throws("is empty", with(UniformBins{2, 1, 1})));
  EXPECT_TRUE(throws("not finite", with(UniformBins{2, 0, infinite})));
  EXPECT_TRUE(throws("not finite", with(UniformBins{2, not_a_number, 1})));
  EXPECT_TRUE(throws("too narrow", with(UniformBins{2, 0, std::numeric_limits<double>::denorm_min()})));
  EXPECT_TRUE(throws("too narrow", with(UniformBins{10, 0, 7 * std::numeric_limits<double>::denorm_min()})));
  EXPECT_TRUE(throws("counts has 2 elements but there are 3 bins", with(UniformBins{3, 0, 1})));
  EXPECT_TRUE(throws("overlap", [&] { histogram(this->exec(), counts, IntegerBins{0, 2}, counts); }));
  const app::Vector<int, TypeParam> too_many(samples.data(), std::size_t{1} << 31);  // rejected before it is read
  EXPECT_TRUE(throws("could overflow", [&] { histogram(this->exec(), too_many, IntegerBins{0, 2}, counts); }));
  EXPECT_EQ(download(counts), (std::vector<int>{7, 7}));
}

template <class Exec>
std::vector<std::int64_t> indices_in_a_kernel(const Exec& exec, const UniformBins& bins,
                                              const std::vector<double>& input) {
  const auto samples = upload<Exec>(input);
  const auto indices = app::uninitialized<Exec, std::int64_t>(input.size());
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, input.size()), KOKKOS_LAMBDA(int i) { indices(i) = bins.index(samples(i)); });
  return download(indices);
}

TYPED_TEST(Histogram, IndexWorksInAUsersKernel) {
  const UniformBins bins{10, 0, 1};
  // NumPy's edge 3 is 3 * 0.1, which is just above 0.3.
  EXPECT_EQ(indices_in_a_kernel(this->exec(), bins, {-0.1, 0, 0.3, bins.edge(3), 1, 1.1, not_a_number}),
            (Counts{no_bin, 0, 2, 3, 9, no_bin, no_bin}));
  EXPECT_TRUE(throws("UniformBins::index", [] { (void)UniformBins(0, 0, 1).index(0.5); }));
  EXPECT_TRUE(throws("UniformBins::index", [] { (void)UniformBins(2, 1, 1).index(1); }));
  EXPECT_TRUE(throws("IntegerBins::index", [] { (void)IntegerBins(0, -1).index(1); }));
}

}  // namespace
}  // namespace tessel::test
