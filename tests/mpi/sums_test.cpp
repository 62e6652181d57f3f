// Sums and digests across ranks, against the same call on Serial with the whole input.
#include <cmath>
#include <limits>

#include "mpi/ranks.hpp"

namespace tessel::test::across {
namespace {

TESSEL_SUITE(MpiSums);

TYPED_TEST(MpiSums, SumIsExact) {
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

TYPED_TEST(MpiSums, DotsAndLoopsAreExact) {
  const std::vector<double> wild = wild_weights(3000);
  const auto all = upload<Host>(wild);
  const double squares = dot(Host(), all, all);
  for (const Split split : splits) {
    SCOPED_TRACE(describe(3000, split));
    const auto own = upload<TypeParam>(slice(wild, part_of(3000, split)));
    EXPECT_EQ(mpi::dot(this->context(), world(), own, own), squares);
    double first = 0;
    const auto second = upload<TypeParam>(std::vector{0.0});
    mpi::parallel_sum(this->exec(), world(), "moments", own.size(), TwoMoments<TypeParam>{own}, first,
                      app::as_scalar(second));
    EXPECT_EQ(first, sum(Host(), all));
    EXPECT_EQ(download(second), std::vector{squares});
  }
}

TYPED_TEST(MpiSums, OnlyTheTotalOfIntegersMustFit) {
  const int count = world().rank() == 0 ? 3 : 0;
  std::vector<int> terms(count, INT32_MAX);
  terms.insert(terms.end(), spoiled(0, 3), -INT32_MAX);
  terms.push_back(2);
  EXPECT_EQ(mpi::sum(this->context(), world(), upload<TypeParam>(terms)), 2 * world().size());
}

TYPED_TEST(MpiSums, ComplexNumbersOfAnyRankHaveTwoSums) {
  const auto values = upload<TypeParam>(std::vector(6, Kokkos::complex<double>(1, -2)));
  EXPECT_EQ(mpi::sum(this->context(), world(), app::as_grid(values, 2, 3)),
            Kokkos::complex<double>(6 * world().size(), -12 * world().size()));
}

TYPED_TEST(MpiSums, TheDigestIsThatOfOneRankForAnySplit) {
  const std::vector<double> wild = wild_weights(77);
  const Particles<Host> all(row_numbers(1001));
  const std::uint64_t expected = digest(Host(), all.bundle().add(upload<Host>(wild)));
  for (const Split split : splits) {
    const Particles<TypeParam> own(slice(row_numbers(1001), part_of(1001, split)));
    const auto ragged = upload<TypeParam>(slice(wild, part_of(77, Split::ragged)));
    EXPECT_EQ(mpi::digest(this->context(), world(), own.bundle().add(ragged)), expected) << describe(1001, split);
  }
}

}  // namespace
}  // namespace tessel::test::across
