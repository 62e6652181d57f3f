// ExactSums.
#include <tessel/histogram.hpp>
#include <tessel/sums.hpp>
#include <thread>

#include "histogram/bit_sum.hpp"
#include "support/spaces.hpp"

namespace tessel::test {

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

TESSEL_SUITE(SumTables);

TYPED_TEST(SumTables, TakeKernelsCallsAndEachOther) {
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

/// A CPU thread places its own sums by its first weight, and moves them when later weights are elsewhere.
TYPED_TEST(SumTables, HoldWeightsWhoseSizeChanges) {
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

TEST(SumTablesOnHost, MoreThreadsThanTheSpaceHasAddToTwoTables) {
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

/// The weights are the largest that a thread's own sums take, once they are placed for the first.
TEST(SumTablesOnHost, AThreadsOwnSumsMayFill) {
  const ExactSums sums(Kokkos::Serial(), 2);
  constexpr double weight = 0x1.fffffffffffffp19;
  constexpr int count = 1 << 23;
  sums.add(0, 1);
  sums.add(0, -1);
  for (int i = 0; i < count; ++i) {
    sums.add(0, weight);
    sums.add(1, -weight);
    if (i == count / 2 + 1) {
      EXPECT_EQ(sums.value(1), -weight * (i + 1));
    }
  }
  EXPECT_EQ(sums.value(0), weight * count);
  EXPECT_EQ(sums.value(1), -weight * count);
}

TYPED_TEST(SumTables, AWeightForABinThatTheTableLacksIsBadData) {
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
