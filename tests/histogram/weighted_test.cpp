#include <cstdlib>
#include <string>
#include <tessel/sums.hpp>
#include <thread>

#include "histogram/search.hpp"
#include "support/spaces.hpp"

namespace tessel::test {

/// An exact sum with a counter for each bit. The C library rounds it, from hexadecimal.
class BitSum {
 public:
  void add(double x) {
    int exponent = 0;
    auto digits = static_cast<std::int64_t>(std::ldexp(std::frexp(std::abs(x), &exponent), 53));
    for (int bit = exponent - 53 + lowest; digits != 0; digits >>= 1, ++bit) {
      bits_[bit] += (digits & 1) * (x < 0 ? -1 : 1);
    }
  }

  template <class Real>
  [[nodiscard]] Real rounded() const {
    std::string text = hexadecimal(1);
    text = text.empty() ? "-" + hexadecimal(-1) : text;
    return static_cast<Real>(sizeof(Real) == 4 ? std::strtof(text.c_str(), nullptr)
                                               : std::strtod(text.c_str(), nullptr));
  }

 private:
  static constexpr int lowest = 1128;

  /// Empty if the sum times `sign` is negative.
  [[nodiscard]] std::string hexadecimal(int sign) const {
    std::string text;
    std::int64_t carry = 0;
    for (std::size_t bit = 0; bit < bits_.size(); bit += 4) {
      carry += sign * (bits_[bit] + 2 * bits_[bit + 1] + 4 * bits_[bit + 2] + 8 * bits_[bit + 3]);
      text += "0123456789abcdef"[carry & 15];
      carry >>= 4;
    }
    return carry < 0 ? "" : "0x" + std::string(text.rbegin(), text.rend()) + "p-" + std::to_string(lowest);
  }

  std::vector<std::int64_t> bits_ = std::vector<std::int64_t>(2240);
};

/// Of either sign, with exponents from `least` on, over `spread` binades.
inline std::vector<double> weights_of(std::size_t n, int least, int spread) {
  std::mt19937_64 random(n + spread);
  std::vector<double> weights(n);
  for (double& weight : weights) {
    weight = std::ldexp(static_cast<double>(static_cast<std::int64_t>(random()) >> 10),
                        least + static_cast<int>(random() % spread) - 53);
  }
  return weights;
}

template <class Exec>
struct AddEach {
  ExactSums<Exec> sums;
  app::Vector<double, Exec> weights;
  KOKKOS_INLINE_FUNCTION void operator()(int i) const { sums.add(i % 4 - 1, weights(i)); }
};

template <class Exec>
void add_one(const Exec& exec, const ExactSums<Exec>& sums, std::int64_t bin) {
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, 1), KOKKOS_LAMBDA(int) { sums.add(bin, 1); });
}

template <class Exec>
double value_in_a_kernel(const Exec& exec, const ExactSums<Exec>& sums, std::int64_t bin) {
  const auto value = upload<Exec>(std::vector{0.0});
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, 1), KOKKOS_LAMBDA(int) { value(0) = sums.value(bin); });
  return download(value)[0];
}

namespace {

TESSEL_SUITE(Weighted);

TYPED_TEST(Weighted, EachBinIsItsExactSumRoundedOnce) {
  constexpr int window_sums = detail::histogram::tuning::table_words / detail::histogram::tuning::least_window_words;
  const std::size_t n = small_inputs<TypeParam>() ? 40000 : 150000;
  std::size_t turn = 0;
  for (const int count : {1, 23, 256, window_sums, window_sums + 1, 50000}) {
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

TYPED_TEST(Weighted, ABinTakes48BytesOfWorkspaceUnlessACpuMeetsAWideRange) {
  const int count = 50000;
  const auto sums = upload<TypeParam>(std::vector<double>(count));
  for (const auto& [least, spread] : {std::pair{0, 3}, {-1020, 2044}}) {
    weighted_histogram(this->context(), upload<TypeParam>(std::vector<int>(1000, 5)),
                       upload<TypeParam>(weights_of(1000, least, spread)), IntegerBins{0, count}, sums);
    EXPECT_LE(this->context().bytes(), (spread == 3 || detail::is_gpu<TypeParam> ? 48U : 352U) * count + 1024);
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

TYPED_TEST(Weighted, ExactSumsTakeKernelsCallsAndEachOther) {
  // Enough weights of one sign to overflow a limb, and their negatives but for the first three.
  std::vector<double> weights(60000, 0x1.fffffffffffffp+17);
  std::vector<int> samples(weights.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i] = i < 4 ? -1 : static_cast<int>(i % 4) - 1;
  }
  const ExactSums added(this->exec(), 3);
  const ExactSums taken(this->context(), 3);
  const auto positive = upload<TypeParam>(weights);
  Kokkos::parallel_for("add", Kokkos::RangePolicy<TypeParam>(this->exec(), 0, weights.size()),
                       AddEach<TypeParam>{added, positive});
  const auto negative = upload<TypeParam>(std::vector<double>(weights.size(), -weights[0] / 2));
  for (const bool accumulate : {true, false, true}) {
    weighted_histogram(this->exec(), upload<TypeParam>(samples), negative, IntegerBins{0, 3}, taken, {accumulate});
    Kokkos::fence();
  }
  added.merge(this->exec(), taken);
  const auto rounded = upload<TypeParam>(std::vector<double>(3));
  added.round(this->exec(), rounded);
  EXPECT_EQ(download(rounded), std::vector<double>(3, weights[0]));

  EXPECT_TRUE(throws("another table of 3 sums", [&] { added.merge(this->exec(), added); }));
  EXPECT_TRUE(throws("there are 3 sums", [&] { added.round(this->exec(), positive); }));
  EXPECT_TRUE(throws("sums has 3 sums but", [&] {
    weighted_histogram(this->exec(), positive, positive, UniformBins{4, 0, 1}, added);
  }));
}

/// A CPU thread places its own limbs by its first weight, fills them, and moves them when later weights are elsewhere.
TYPED_TEST(Weighted, ExactSumsHoldWeightsWhoseSizeChanges) {
  const ExactSums sums(this->exec(), 3);
  const ExactSums merged(this->exec(), 3);
  std::vector<BitSum> exact(3);
  for (const auto& [least, spread] : {std::pair{0, 1}, {19, 1}, {1000, 3}, {-1074, 70}, {-1020, 2020}}) {
    if (least < 0 || least == 1000) {
      sums.clear(this->exec());
      exact.assign(3, {});
    }
    std::vector<double> weights = weights_of(least == 19 ? 40000 : 6000, least, spread);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      weights[i] = least == 19 && i % 4 < 3 ? std::copysign(weights[i], i % 4 == 1 ? 1 : -1) : weights[i];
      weights[i] = i > 3000 && least == 1000 ? std::ldexp(weights[i], -60) : weights[i];
      i % 4 > 0 ? exact[i % 4 - 1].add(weights[i]) : void();
    }
    Kokkos::parallel_for("add", Kokkos::RangePolicy<TypeParam>(this->exec(), 0, weights.size()),
                         AddEach<TypeParam>{sums, upload<TypeParam>(weights)});
    merged.clear(this->exec());
    merged.merge(this->exec(), sums);
    const std::vector expected{exact[0].rounded<double>(), exact[1].rounded<double>(), exact[2].rounded<double>()};
    for (const auto& table : {sums, merged}) {
      const auto rounded = upload<TypeParam>(std::vector<double>(3));
      table.round(this->exec(), rounded);
      EXPECT_TRUE(same_bits(download(rounded), expected)) << least;
      EXPECT_EQ(value_in_a_kernel(this->exec(), table, 1), expected[1]) << least;
    }
  }
}

TEST(WeightedOnHost, MoreThreadsThanTheSpaceHasAddToTwoTables) {
  const Kokkos::Serial exec;
  const ExactSums<Kokkos::Serial> tables[] = {{exec, 5}, {exec, 5}};
  std::vector<std::thread> threads;
  threads.reserve(6);
  for (int thread = 0; thread < 6; ++thread) {
    threads.emplace_back([&tables, thread] {
      for (int i = 0; i < 100000; ++i) {
        tables[(i + thread) % 2].add(i % 5, 0.25 * thread);
      }
    });
  }
  std::for_each(threads.begin(), threads.end(), [](std::thread& thread) { thread.join(); });
  for (int bin = 0; bin < 10; ++bin) {
    EXPECT_EQ(tables[bin / 5].value(bin % 5), 37500);
  }
}

TYPED_TEST(Weighted, AWeightForABinThatTheTableLacksIsBadData) {
  const TypeParam& exec = this->exec();
  const ExactSums sums(exec, 10);
  const ExactSums other(exec, 10);
  const auto rounded = upload<TypeParam>(std::vector<double>(10));
  const auto is_reported = [](const auto& call) { return throws<std::runtime_error>("tessel::ExactSums::add", call); };
  add_one(exec, sums, 9);
  add_one(exec, sums, no_bin);
  EXPECT_NO_THROW(sums.round(exec, rounded));
  EXPECT_TRUE(std::isnan(value_in_a_kernel(exec, sums, 10)));
  for (const std::int64_t bin : {10, 12, -2}) {
    add_one(exec, sums, bin);
    EXPECT_TRUE(std::isnan(value_in_a_kernel(exec, sums, 9)));
    sums.round(this->context(), rounded);
    EXPECT_TRUE(is_reported([&] { this->context().wait(); }));
    EXPECT_EQ(value_in_a_kernel(exec, sums, 9), 1);
  }
  add_one(exec, sums, 12);
  EXPECT_TRUE(is_reported([&] { other.merge(exec, sums); }));
  add_one(exec, other, 12);
  EXPECT_TRUE(is_reported([&] { other.merge(exec, sums); }));
  add_one(exec, sums, 12);
  sums.clear(exec);
  EXPECT_NO_THROW(sums.round(exec, rounded));
}

}  // namespace
}  // namespace tessel::test
