#include <algorithm>
#include <set>
#include <tessel/shuffle.hpp>

#include "random/statistics.hpp"
#include "sort/keys.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

template <class Exec>
std::vector<int> permutation_on(const Exec& exec, std::size_t n, const ShuffleOptions& options,
                                Placement placement = {}) {
  const Guarded<int, Exec> order(std::vector<int>(n, -1), placement);
  random_permutation(exec, order.view(), options);
  return order.values();
}

TESSEL_SUITE(Shuffles);

TYPED_TEST(Shuffles, APermutationHasEachIndexOnceAndIsSerials) {
  for (const std::size_t n : {0, 1, 2, 255, 256, 257, 4096, 40001}) {
    for (const Placement placement : placements) {
      std::vector<int> order = permutation_on(this->exec(), n, {7, 1}, placement);
      EXPECT_TRUE(same_bits(order, permutation_on(Kokkos::Serial(), n, {7, 1})));
      std::sort(order.begin(), order.end());
      EXPECT_TRUE(same_bits(order, counting<int>(n)));
    }
  }
  EXPECT_EQ(digest(permutation_on(this->exec(), 10000, {1, 2})), 13821763791398481468U);
  EXPECT_NE(permutation_on(this->exec(), 100, {1, 2}), permutation_on(this->exec(), 100, {1, 3}));
}

/// A CPU takes the rounds in vectors of bytes, as the halves' width allows, or else in wide vectors or by tables.
TEST(ShufflesOnHost, EachWidthOfIndexFollowsTheCipher) {
  namespace random = detail::random;
  for (int bits = 7; bits <= 18; ++bits) {
    const int n = (1 << (bits - 1)) + 77 * bits % 60;
    const random::KeyedPermutation cipher(n, random::philox_block(5 ^ random::key_purpose::shuffle, n, 6, 0));
    std::vector<int> expected(n);
    for (int i = 0; i < n; ++i) {
      expected[i] = static_cast<int>(cipher(i));
    }
    EXPECT_TRUE(same_bits(permutation_on(Kokkos::DefaultHostExecutionSpace(), n, {5, 6}), expected)) << n;
    std::vector<int> by_tables(n);
    detail::Workspace<Kokkos::Serial> workspace(Kokkos::Serial{});
    random::cpu_permutation(detail::CpuTeamsOn<Kokkos::Serial>(workspace), "tables",
                            {{by_tables.data(), 1, sizeof(int)}, cipher}, n, /*may_multiply_vectors=*/false);
    EXPECT_TRUE(same_bits(by_tables, expected)) << n;
  }
}

TYPED_TEST(Shuffles, RowsOfABundleMoveTogether) {
  for (const std::size_t n : {0, 1, 2, 9001}) {
    const std::vector<int> order = permutation_on(Kokkos::Serial(), n, {3, 4});
    const Guarded<int, TypeParam> ids(counting<int>(n), {1, 3});
    const auto pairs = upload<TypeParam>(counting<int>(2 * n));
    shuffle(this->context(), views(ids.view(), app::as_grid<Kokkos::LayoutRight>(pairs, n, 2)), {3, 4});
    EXPECT_TRUE(same_bits(ids.values(), order));
    std::vector<int> expected;
    for (const int row : order) {
      expected.insert(expected.end(), {2 * row, 2 * row + 1});
    }
    EXPECT_TRUE(same_bits(download(pairs), expected));

    const auto alone = upload<TypeParam>(counting<int>(n));
    shuffle(this->exec(), alone, {3, 4});
    EXPECT_TRUE(same_bits(download(alone), order));
  }
}

TYPED_TEST(Shuffles, BadArgumentsChangeNothing) {
  const auto nine = upload<TypeParam>(counting<int>(9));
  const auto ten = upload<TypeParam>(counting<int>(10));
  const app::Vector<const int, TypeParam> constant = ten;
  const auto bytes = upload<TypeParam>(std::vector<std::int8_t>(129));
  EXPECT_TRUE(throws("has 10 rows but", [&] { shuffle(this->exec(), views(nine, ten)); }));
  EXPECT_TRUE(throws("overlap", [&] { shuffle(this->exec(), views(nine, nine)); }));
  EXPECT_TRUE(throws("is const", [&] { shuffle(this->exec(), constant); }));
  EXPECT_TRUE(throws("holds indices up to 127", [&] { random_permutation(this->exec(), bytes); }));
  EXPECT_EQ(download(nine), counting<int>(9));
  EXPECT_EQ(download(bytes), std::vector<std::int8_t>(129));
}

detail::random::KeyedPermutation nth_permutation(std::int64_t n, int number) {
  return {n, detail::random::philox_block(1, n, number, 0)};
}

TEST(ShufflesOnHost, AllOrdersOfFiveAreEquallyLikely) {
  std::vector<int> outcomes(6000);
  for (int number = 0; number < 6000; ++number) {
    const auto permutation = nth_permutation(5, number);
    std::vector<int> unused = counting<int>(5);
    for (int i = 0; i < 5; ++i) {
      const auto place = std::find(unused.begin(), unused.end(), permutation(i));
      outcomes[number] = outcomes[number] * (5 - i) + static_cast<int>(place - unused.begin());
      unused.erase(place);
    }
  }
  EXPECT_TRUE(follows(outcomes, even_law(120)));
}

// A Feistel cipher with too few rounds keeps entries related whose indices share a half.
TEST(ShufflesOnHost, PairsOfEntriesAreUnrelated) {
  for (const int n : {256, 300, 4096}) {
    for (const int other : {1, 16, 64}) {
      std::vector<int> firsts;
      std::vector<int> distances;
      for (int number = 0; number < 50000; ++number) {
        const auto permutation = nth_permutation(n, number);
        firsts.push_back(static_cast<int>(permutation(0)));
        distances.push_back((static_cast<int>(permutation(other)) - firsts.back() + n) % n - 1);
      }
      EXPECT_TRUE(follows(firsts, even_law(n))) << n;
      EXPECT_TRUE(follows(distances, even_law(n - 1))) << n << ", " << other;
    }
  }
}

TEST(ShufflesOnHost, LengthsPast32BitsUseTheirWholeRange) {
  for (const std::int64_t n : {std::int64_t{5} << 30, std::int64_t{INT64_MAX}}) {
    const auto permutation = nth_permutation(n, 0);
    std::set<std::int64_t> seen;
    std::vector<int> tenths;
    for (std::int64_t i = 0; i < 10000; ++i) {
      seen.insert(permutation(n - 1 - i));
      tenths.push_back(static_cast<int>(permutation(n - 1 - i) / (n / 10)));
    }
    EXPECT_EQ(seen.size(), 10000U);
    EXPECT_TRUE(follows(tenths, even_law(10)));
  }
}

}  // namespace
}  // namespace tessel::test
