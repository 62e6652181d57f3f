#include <cmath>
#include <functional>
#include <tessel/sort.hpp>

#include "sort/items.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

using Pair = Item<2>;
using PairOrder = detail::sort::ComparatorOrder<Pair, ByRank>;
constexpr std::size_t gpu_tile = detail::sort::TileSort<PairOrder, detail::sort::NoValue>::capacity;

template <int Words, class Exec>
void check_items(Context<Exec>& context, const std::vector<int>& ranks, Order order, std::size_t stride = 1) {
  const auto input = items_of<Words>(ranks);
  const GuardedItems<Item<Words>, Exec> keys(input, stride);
  poison_workspace(context);
  sort(context, keys.view(), ByRank(), {order});
  EXPECT_TRUE(in_order(keys.items(), input, stable_order(ranks, order)));
}

/// Checks argsort and sort_by_key.
template <int Words, class Exec>
void check_items_with_values(Context<Exec>& context, const std::vector<int>& ranks, Order order) {
  const auto input = items_of<Words>(ranks);
  const auto expected = stable_order(ranks, order);
  const GuardedItems<Item<Words>, Exec> keys(input, 2);
  const Guarded<std::uint32_t, Exec> values(std::vector<std::uint32_t>(ranks.size(), 7), {1, 3});
  argsort(context, keys.view(), values.view(), ByRank(), {order});
  EXPECT_TRUE(same_bits(values.values(), {expected.begin(), expected.end()}));
  EXPECT_TRUE(keys.items() == input);

  const auto payload = values.values();
  poison_workspace(context);
  sort_by_key(context, keys.view(), values.view(), ByRank(), {order});
  EXPECT_TRUE(in_order(keys.items(), input, expected));
  EXPECT_TRUE(in_order(values.values(), payload, expected));
}

std::vector<int> organ_pipe(std::size_t n) {
  std::vector<int> ranks(n);
  for (std::size_t i = 0; i < n; ++i) {
    ranks[i] = static_cast<int>(std::min(i, n - i));
  }
  return ranks;
}

/// The smallest keys are where the first split draws its sample, so nearly all others go to one bucket.
std::vector<int> aimed_at_the_splitters(std::size_t n) {
  std::vector<int> ranks = make_keys<int>(n, Pattern::random);
  std::transform(ranks.begin(), ranks.end(), ranks.begin(), [](int rank) { return (rank & 0xfffff) + 10000; });
  for (std::size_t i = 0; i < std::min<std::size_t>(n / 50, gpu_tile); ++i) {
    ranks[detail::sort::drawn_position(i, static_cast<detail::i64>(n))] = static_cast<int>(i);
  }
  return ranks;
}

TESSEL_SUITE(ComparatorSort);

TYPED_TEST(ComparatorSort, EveryPattern) {
  const std::size_t n = small_inputs<TypeParam>() ? 17001 : 700001;  // on a GPU, two levels
  std::vector<std::vector<int>> inputs{organ_pipe(n), aimed_at_the_splitters(n)};
  for (const Pattern pattern : patterns) {
    inputs.push_back(make_keys<int>(n, pattern));
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    SCOPED_TRACE(i);
    check_items<2>(this->context(), inputs[i], i % 3 == 2 ? Order::descending : Order::ascending, 1 + i % 2);
  }
}

TYPED_TEST(ComparatorSort, SizesOnBothSidesOfEachThreshold) {
  namespace cpu = detail::sort::tuning::cpu;
  const std::size_t tagged_tile = detail::sort::TileSort<PairOrder, std::uint32_t>::capacity;
  std::vector<std::size_t> thresholds{1, cpu::merge_leaf_rows, 15, 480, tagged_tile, gpu_tile};
  if (!small_inputs<TypeParam>()) {
    thresholds.insert(thresholds.end(), {8 * gpu_tile / 3, cpu::merged_bytes / 12, cpu::merged_bytes / 8,
                                         2 * cpu::least_rows_per_team, tagged_tile / 3 * 256, gpu_tile / 3 * 256});
  }
  for (const std::size_t threshold : thresholds) {
    for (const std::size_t n : {threshold - 1, threshold, threshold + 1}) {
      SCOPED_TRACE(n);
      check_items<2>(this->context(), make_keys<int>(n, Pattern::random, n), Order::ascending);
      check_items_with_values<2>(this->context(), make_keys<int>(n, Pattern::sparse_bits, n), Order::descending);
    }
  }
}

TYPED_TEST(ComparatorSort, KeysOnBothSidesOfTheLargestThatIsMoved) {
  const auto ranks = make_keys<int>(small_inputs<TypeParam>() ? 5000 : 300000, Pattern::sparse_bits);
  check_items<8>(this->context(), ranks, Order::descending);
  check_items<9>(this->context(), ranks, Order::descending);
  check_items_with_values<9>(this->context(), ranks, Order::ascending);
}

TYPED_TEST(ComparatorSort, ABrokenComparatorLosesNothing) {
  const auto calls = upload<TypeParam>(std::vector<std::uint32_t>{0});
  for (const std::size_t n : {700U, small_inputs<TypeParam>() ? 9000U : 300000U}) {
    for (int kind = 0; kind < Broken::kinds; ++kind) {
      SCOPED_TRACE(testing::Message() << "kind " << kind << ", " << n << " keys");
      const auto input =
          items_of<2>(make_keys<int>(n, kind == Broken::at_most ? Pattern::few_distinct : Pattern::random));
      const GuardedItems<Pair, TypeParam> keys(input);
      const Guarded<std::uint32_t, TypeParam> values(counting<std::uint32_t>(n));
      sort_by_key(this->context(), keys.view(), values.view(), Broken{static_cast<Broken::Kind>(kind), calls.data()});
      EXPECT_TRUE(nothing_lost(keys.items(), values.values(), input, {0, n}));
    }
  }
}

TYPED_TEST(ComparatorSort, WorkspaceIsAboutOneCopy) {
  const std::size_t n = small_inputs<TypeParam>() ? 5000 : 2000000;
  const auto limit = [n](std::size_t row_bytes) { return n * row_bytes * 115 / 100 + (std::size_t{16} << 20); };
  const auto ranks = make_keys<int>(n, Pattern::random);
  sort(this->context(), GuardedItems<Pair, TypeParam>(items_of<2>(ranks)).view(), ByRank());
  EXPECT_LE(this->context().bytes(), limit(8));
  sort(this->context(), GuardedItems<Item<9>, TypeParam>(items_of<9>(ranks)).view(), ByRank());
  EXPECT_LE(this->context().bytes(), limit(36));
}

/// McIlroy's adversary (1999) decides the keys' values as it is asked, so that every splitter is among the smallest.
class Adversary {
 public:
  explicit Adversary(std::size_t n) : values_(n, undecided) {}

  bool before(int a, int b) {
    ++comparisons;
    if (values_[a] == undecided && values_[b] == undecided) {
      values_[a == suspect_ ? a : b] = next_++;
    }
    suspect_ = values_[a] == undecided ? a : (values_[b] == undecided ? b : suspect_);
    return values_[a] < values_[b];
  }

  double comparisons = 0;

 private:
  static constexpr int undecided = INT32_MAX;
  std::vector<int> values_;
  int next_ = 0;
  int suspect_ = 0;
};

TEST(ComparatorSortOnHost, NoAdversaryMakesItWorseThanNLogN) {
  const std::size_t n = 400000;
  Adversary adversary(n);
  const std::function<bool(int, int)> before = [&](int a, int b) { return adversary.before(a, b); };
  const auto keys = upload<Kokkos::Serial>(counting<int>(n));
  sort(Kokkos::Serial(), keys, before);
  EXPECT_LT(adversary.comparisons, 8 * n * std::log2(n));
  EXPECT_TRUE(std::is_sorted(keys.data(), keys.data() + n, before));
}

bool is_odder(int a, int b) { return a % 2 > b % 2; }

TEST(ComparatorSortOnHost, TakesFunctionsAndTellsOptionsFromComparators) {
  const auto keys = upload<Kokkos::Serial>(std::vector{4, 1, 2, 3});
  const SortOptions options{Order::descending};
  sort(Kokkos::Serial(), keys, is_odder);
  EXPECT_EQ(download(keys), (std::vector{1, 3, 4, 2}));
  sort(Kokkos::Serial(), keys, options);
  EXPECT_EQ(download(keys), (std::vector{4, 3, 2, 1}));
}

}  // namespace
}  // namespace tessel::test
