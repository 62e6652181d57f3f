#include <random>
#include <tessel/sort.hpp>

#include "sort/items.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

using Sizes = std::vector<std::size_t>;
constexpr std::size_t segment_tile =
    detail::sort::SortShortSegments<detail::sort::OrderOf<int>, std::uint32_t>::Tile::capacity;

/// The segments start at row 3.
Sizes offsets_of(const Sizes& lengths) {
  Sizes offsets{3};
  for (const std::size_t length : lengths) {
    offsets.push_back(offsets.back() + length);
  }
  return offsets;
}

/// Lengths up to `longest`, with as many rows in each octave, and some empty segments.
Sizes mixed_lengths(std::size_t rows, std::size_t longest, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Sizes lengths;
  for (std::size_t total = 0; total < rows; total += lengths.back()) {
    lengths.push_back(std::min<std::size_t>((1 << 22) / (random() % (1 << 20) + 1) - 4, longest));
  }
  return lengths;
}

template <class Offset, class Exec>
auto offsets_on(const Sizes& offsets) {
  return upload<Exec>(std::vector<Offset>(offsets.begin(), offsets.end()));
}

template <class Key, class Exec>
void check_segments(Context<Exec>& context, const Sizes& lengths, Pattern pattern, Order order,
                    Placement placement = {}) {
  const Sizes offsets = offsets_of(lengths);
  const auto input = make_keys<Key>(offsets.back() + 5, pattern);
  const auto expected = segment_order(input, offsets, order);
  const Guarded<Key, Exec> keys(input, placement);
  poison_workspace(context);
  if constexpr (std::is_same_v<Key, int>) {
    const Guarded<std::uint32_t, Exec> values(counting<std::uint32_t>(input.size()), placement);
    segmented_sort_by_key(context, offsets_on<int, Exec>(offsets), keys.view(), values.view(), {order});
    EXPECT_TRUE(same_bits(values.values(), {expected.begin(), expected.end()}));
  } else {
    segmented_sort(context, offsets_on<std::uint64_t, Exec>(offsets), keys.view(), {order});
  }
  context.wait();
  EXPECT_TRUE(same_bits(keys.values(), permuted(input, expected)));
}

TESSEL_SUITE(SegmentedSort);

TYPED_TEST(SegmentedSort, LeavesWhatIsOutsideEverySegment) {
  const std::vector<int> input{5, 2, 99, 98, 7, 1};
  const auto keys = upload<TypeParam>(input);
  const auto values = upload<TypeParam>(counting<int>(6));
  segmented_sort_by_key(this->exec(), upload<TypeParam>(std::vector<std::uint8_t>{0, 2, 2, 4}), keys, values);
  EXPECT_EQ(download(keys), (std::vector{2, 5, 98, 99, 7, 1}));
  app::overwrite(keys, input);
  segmented_sort_by_key(this->exec(), upload<TypeParam>(std::vector<short>{1, 4}), keys, values);
  segmented_sort_by_key(this->exec(), upload<TypeParam>(std::vector<short>{6}), keys, values);
  segmented_sort_by_key(this->exec(), upload<TypeParam>(std::vector<short>{}), keys, values);
  EXPECT_EQ(download(keys), (std::vector{5, 2, 98, 99, 7, 1}));
}

TYPED_TEST(SegmentedSort, OneLongSegmentAmongAMillionShortOnes) {
  Sizes lengths(small_inputs<TypeParam>() ? 3000 : 1000000, 3);
  lengths[lengths.size() / 3] = 5000;
  check_segments<int>(this->context(), lengths, Pattern::descending, Order::ascending);
}

TYPED_TEST(SegmentedSort, AnyMixOfLengths) {
  const std::size_t rows = small_inputs<TypeParam>() ? 12000 : 600000;
  std::size_t turn = 0;
  for (const Pattern pattern : {Pattern::random, Pattern::few_distinct, Pattern::extremes}) {
    SCOPED_TRACE(turn);
    Sizes lengths = mixed_lengths(rows, rows / 4, turn);
    lengths.insert(lengths.begin() + 7, {0, 0, rows / 2, 1, rows / 3});
    lengths.insert(lengths.end() - 2, 5000, 0);
    const Order order = turn == 1 ? Order::descending : Order::ascending;
    check_segments<int>(this->context(), lengths, pattern, order, placements[turn]);
    check_segments<double>(this->context(), lengths, pattern, order, placements[turn++]);
  }
}

TYPED_TEST(SegmentedSort, LengthsOnBothSidesOfEachThreshold) {
  namespace cpu = detail::sort::tuning::cpu;
  Sizes thresholds{2, 16, 31, cpu::insertion_rows, 61, 121, 481, segment_tile / 2, segment_tile};
  if (!small_inputs<TypeParam>()) {
    thresholds.insert(thresholds.end(), {cpu::cached_bytes / 8, 2 * cpu::least_rows_per_team, segment_tile / 3 * 256});
  }
  for (const std::size_t threshold : thresholds) {
    for (const std::size_t length : {threshold - 1, threshold, threshold + 1}) {
      SCOPED_TRACE(length);
      check_segments<int>(this->context(), Sizes(2 + 4000 / length, length), Pattern::random, Order::ascending);
    }
  }
}

TYPED_TEST(SegmentedSort, EachShortLengthWithAndWithoutTies) {
  Sizes lengths(300);
  std::generate(lengths.begin(), lengths.end(), [turn = 0U]() mutable { return 2 + turn++ % 9; });
  for (const Pattern pattern : {Pattern::random, Pattern::few_distinct, Pattern::extremes, Pattern::descending}) {
    for (const Order order : {Order::ascending, Order::descending}) {
      check_segments<int>(this->context(), lengths, pattern, order);
      check_segments<float>(this->context(), lengths, pattern, order);
    }
  }
}

/// A tile of segments holds fewer 64-bit keys than one of the finish.
TYPED_TEST(SegmentedSort, OneSegmentOfAboutATile) {
  for (const std::size_t length : {2808, 2817, 3000, 3831, 3832, 3841}) {
    SCOPED_TRACE(length);
    check_segments<std::uint64_t>(this->context(), {length}, Pattern::random, Order::ascending);
  }
}

/// A GPU's lanes take short segments, until they meet a long one.
TYPED_TEST(SegmentedSort, ShortSegmentsOfEachKindOfKey) {
  const std::size_t rows = small_inputs<TypeParam>() ? 1500 : 3000000;
  std::mt19937_64 random(1);
  for (const std::size_t longest : {3, 8, 9, 32, 100, 256, 257}) {
    SCOPED_TRACE(longest);
    Sizes lengths(3 + (longest == 9 || longest == 100 ? rows : std::min<std::size_t>(rows, 9000)) / longest);
    std::generate(lengths.begin(), lengths.end(), [&] { return std::min(random() % (2 * longest), longest); });
    lengths.push_back(longest == 9 ? 700 : 0);
    const Order order = longest % 2 == 0 ? Order::ascending : Order::descending;
    const Placement placement = placements[longest % 3];
    check_segments<int>(this->context(), lengths, Pattern::few_distinct, order, placement);
    check_segments<float>(this->context(), lengths, Pattern::extremes, order, placement);
    check_segments<std::uint64_t>(this->context(), lengths, Pattern::extremes, order, placement);
    check_segments<short>(this->context(), lengths, Pattern::random, order, placement);
  }
}

TYPED_TEST(SegmentedSort, WithAComparatorInBothOrdersAndWithBrokenOnes) {
  const std::size_t rows = small_inputs<TypeParam>() ? 4000 : 100000;
  Sizes lengths = mixed_lengths(rows, 100, 1);
  lengths.insert(lengths.begin() + 9, {rows, 0, 1000});
  const Sizes offsets = offsets_of(lengths);
  const auto starts = offsets_on<long, TypeParam>(offsets);
  const auto ranks = make_keys<int>(offsets.back() + 8, Pattern::sparse_bits);
  const auto input = items_of<2>(ranks);
  for (const Order order : {Order::ascending, Order::descending}) {
    const GuardedItems<Item<2>, TypeParam> keys(input);
    segmented_sort(this->context(), starts, keys.view(), ByRank(), {order});
    EXPECT_TRUE(in_order(keys.items(), input, segment_order(ranks, offsets, order)));
  }
  const auto calls = upload<TypeParam>(std::vector<std::uint32_t>{0});
  for (const Broken::Kind kind : {Broken::always, Broken::hashed, Broken::fickle}) {
    const GuardedItems<Item<2>, TypeParam> keys(input);
    const Guarded<std::uint32_t, TypeParam> values(counting<std::uint32_t>(input.size()));
    segmented_sort_by_key(this->context(), starts, keys.view(), values.view(), Broken{kind, calls.data()});
    EXPECT_TRUE(nothing_lost(keys.items(), values.values(), input, offsets)) << "kind " << kind;
  }
}

TYPED_TEST(SegmentedSort, BadOffsetsAreReportedAndChangeNothing) {
  const auto input = make_keys<int>(9000, Pattern::random);
  const Guarded<int, TypeParam> keys(input);
  const Guarded<int, TypeParam> values(input);
  const auto sort_with = [&](auto& on, const std::vector<long>& offsets) {
    segmented_sort_by_key(on, upload<TypeParam>(offsets), keys.view(), values.view());
    Kokkos::fence();
  };
  for (const std::vector<long>& offsets :
       {std::vector<long>{0, 5000, 4000, 9000}, {-1, 10}, {0, 10, 9001}, {1L << 40}}) {
    EXPECT_TRUE(throws<std::runtime_error>("offsets must ascend", [&] { sort_with(this->exec(), offsets); }));
    sort_with(this->context(), offsets);
    EXPECT_TRUE(throws<std::runtime_error>("offsets must ascend", [&] { this->context().wait(); }));
  }
  const auto few = upload<TypeParam>(counting<int>(9));
  EXPECT_TRUE(throws("segmented_sort_by_key: values has 9",
                     [&] { segmented_sort_by_key(this->exec(), few, keys.view(), few); }));
  EXPECT_TRUE(throws("offsets and keys overlap",
                     [&] { segmented_sort_by_key(this->exec(), keys.view(), keys.view(), values.view()); }));
  EXPECT_EQ(keys.values(), input);
  EXPECT_EQ(values.values(), input);

  // A rejected call does not stop the next, even before the fault is reported.
  sort_with(this->context(), {5, 4});
  sort_with(this->context(), {0, 9000});
  EXPECT_ANY_THROW(this->context().wait());
  EXPECT_EQ(keys.values(), permuted(input, stable_order(input, Order::ascending)));
}

}  // namespace
}  // namespace tessel::test
