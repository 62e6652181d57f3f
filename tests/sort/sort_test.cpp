#include <tessel/sort.hpp>

#include "sort/items.hpp"
#include "sort/keys.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

using detail::i64;
using detail::u16;
using detail::u32;
using detail::u64;
using detail::u8;

template <class Exec, class Key>
void check_sort(Context<Exec>& context, const std::vector<Key>& input, Order order, Placement placement = {}) {
  const Guarded<Key, Exec> keys(input, placement);
  sort(context, keys.view(), {order});
  EXPECT_TRUE(same_bits(keys.values(), permuted(input, stable_order(input, order))));
}

/// Checks sort_by_key and argsort.
template <class Value, class Exec, class Key>
void check_pairs(Context<Exec>& context, const std::vector<Key>& input, Order order, Placement placement = {}) {
  const auto expected = stable_order(input, order);
  const Guarded<Key, Exec> keys(input, placement);
  if constexpr (std::is_integral_v<Value> && sizeof(Value) >= 4) {
    const Guarded<Value, Exec> permutation(std::vector<Value>(input.size(), 77), placement);
    argsort(context, typename Guarded<Key, Exec>::View::const_type(keys.view()), permutation.view(), {order});
    EXPECT_TRUE(same_bits(permutation.values(), permuted(counting<Value>(input.size()), expected)));
    EXPECT_TRUE(same_bits(keys.values(), input));
  }
  const auto payload = make_keys<Value>(input.size(), Pattern::random, 5);
  const Guarded<Value, Exec> values(payload, {placement.offset * 2, placement.stride});
  sort_by_key(context, keys.view(), values.view(), {order});
  EXPECT_TRUE(same_bits(keys.values(), permuted(input, expected)));
  EXPECT_TRUE(same_bits(values.values(), permuted(payload, expected)));
}

/// Every pattern, with the orders and placements taken in turn. `Value` is void for keys alone.
template <class Key, class Value, class Exec>
void check_patterns(Context<Exec>& context, std::size_t n) {
  std::size_t turn = 0;
  for (const Pattern pattern : patterns) {
    // With small inputs: the three patterns that reach short runs, long runs and the edges of the order.
    if (small_inputs<Exec>() && pattern != Pattern::random && pattern != Pattern::sparse_bits &&
        pattern != Pattern::extremes) {
      continue;
    }
    for (const Order order : {Order::ascending, Order::descending}) {
      SCOPED_TRACE(testing::Message() << "pattern " << static_cast<int>(pattern) << ", turn " << turn);
      const Placement placement = placements[turn++ % placements.size()];
      // Small inputs take the large size in one order, and the small in the other.
      for (const std::size_t size : {n, std::size_t{1500}}) {
        if (small_inputs<Exec>() && (size == n) != (turn % 4 < 2)) {
          continue;
        }
        poison_workspace(context);
        if constexpr (std::is_void_v<Value>) {
          check_sort(context, make_keys<Key>(size, pattern), order, placement);
        } else {
          check_pairs<Value>(context, make_keys<Key>(size, pattern), order, placement);
        }
      }
    }
  }
}

TESSEL_SUITE(Sort);

/// More than one team can sort alone; and elsewhere, more than the CPU sort's cache.
template <class Exec>
std::size_t pattern_size() {
  return small_inputs<Exec>() ? 23601 : 200003;
}

TYPED_TEST(Sort, KeysOfEveryType) {
  const std::size_t n = pattern_size<TypeParam>();
  check_patterns<std::int8_t, void>(this->context(), n);
  check_patterns<u8, void>(this->context(), n);
  check_patterns<std::int16_t, void>(this->context(), n);
  check_patterns<u16, void>(this->context(), n);
  check_patterns<std::int32_t, void>(this->context(), n);
  check_patterns<u32, void>(this->context(), n);
  check_patterns<i64, void>(this->context(), n);
  check_patterns<u64, void>(this->context(), n);
  check_patterns<float, void>(this->context(), n);
  check_patterns<double, void>(this->context(), n);
}

TYPED_TEST(Sort, PairsOfEveryWidth) {
  const std::size_t n = pattern_size<TypeParam>();
  check_patterns<std::int8_t, i64>(this->context(), n);
  check_patterns<u16, int>(this->context(), n);
  check_patterns<int, int>(this->context(), n);
  check_patterns<float, u8>(this->context(), n);
  check_patterns<u64, u16>(this->context(), n);
  check_patterns<double, double>(this->context(), n);
}

/// The largest size in the GPU sort's short tiles, and the least in its long ones.
template <class Key, class Value, class Exec>
void check_both_tiles(Context<Exec>& context) {
  using KeyOrder = detail::sort::OrderOf<Key>;
  const auto keys =
      detail::sort::most_rows_in_short_tiles<KeyOrder, detail::sort::NoValue>(itself_if_gpu(context.space()));
  const auto pairs = detail::sort::most_rows_in_short_tiles<KeyOrder, Value>(itself_if_gpu(context.space()));
  for (const auto& [more, pattern] : {std::pair{0, Pattern::random}, {1, Pattern::random}, {1, Pattern::sparse_bits}}) {
    const bool plain = pattern == Pattern::random;
    const Order order = plain ? Order::descending : Order::ascending;
    const Placement placement = plain ? Placement{} : placements.back();
    poison_workspace(context);
    check_sort(context, make_keys<Key>(keys + more, pattern), order, placement);
    check_pairs<Value>(context, make_keys<Key>(pairs + more, pattern), order, placement);
  }
}

TYPED_TEST(Sort, BothTilesOfShortKeys) {
  check_both_tiles<std::int8_t, i64>(this->context());
  check_both_tiles<u16, int>(this->context());
}

TYPED_TEST(Sort, BothTilesOfFourByteKeys) {
  check_both_tiles<int, int>(this->context());
  check_both_tiles<float, u8>(this->context());
}

TYPED_TEST(Sort, BothTilesOfEightByteKeys) {
  check_both_tiles<u64, u16>(this->context());
  check_both_tiles<double, double>(this->context());
}

TYPED_TEST(Sort, SizesOnBothSidesOfEachThreshold) {
  namespace cpu = detail::sort::tuning::cpu;
  const std::size_t key_tile = detail::sort::OnesweepPass<detail::sort::OrderOf<int>, detail::sort::NoValue>::tile_size;
  const std::size_t pair_tile = detail::sort::OnesweepPass<detail::sort::OrderOf<int>, u32>::tile_size;
  std::vector<std::size_t> thresholds{
      1,
      cpu::insertion_rows,
      detail::sort::tuning::few_threads,
      detail::sort::SingleTeamSort<detail::sort::OrderOf<int>, u32, true>::capacity,
      detail::sort::SingleTeamSort<detail::sort::OrderOf<int>, u32>::capacity,
      detail::sort::SingleTeamSort<detail::sort::OrderOf<int>, detail::sort::NoValue>::capacity,
      3 * key_tile};
  if (!small_inputs<TypeParam>()) {
    thresholds.insert(thresholds.end(), {3 * pair_tile / 2, 2 * pair_tile, 2048, cpu::cached_bytes / 8,
                                         cpu::cached_bytes / 4, 2 * cpu::least_rows_per_team, 100 * key_tile});
  }
  for (const std::size_t threshold : thresholds) {
    for (const std::size_t n : {threshold - 1, threshold, threshold + 1}) {
      SCOPED_TRACE(n);
      check_sort(this->context(), make_keys<int>(n, Pattern::random, n), Order::ascending);
      check_pairs<int>(this->context(), make_keys<int>(n, Pattern::sparse_bits, n), Order::descending);
    }
  }
}

TYPED_TEST(Sort, KeysThatVaryInSomeDigitsOrInNone) {
  const std::size_t n = small_inputs<TypeParam>() ? 16001 : 100003;
  for (const u32 mask : {0x0000ff00U, 0xff0000ffU, 0x00ffffffU, 0U}) {
    SCOPED_TRACE(mask);
    auto keys = make_keys<int>(n, Pattern::random);
    std::transform(keys.begin(), keys.end(), keys.begin(),
                   [mask](int key) { return static_cast<int>((key & mask) | 0x10000); });
    check_pairs<int>(this->context(), keys, Order::ascending);
  }
  for (const std::size_t misplaced : {n, std::size_t{0}, n - 2}) {
    auto keys = counting<int>(n);
    std::rotate(keys.begin() + misplaced, keys.begin() + std::min(misplaced + 1, n),
                keys.begin() + std::min(misplaced + 2, n));
    check_pairs<int>(this->context(), keys, Order::ascending);
  }
}

// On a GPU, the passes leave out these keys' low digits. Runs of every length then tie on the others.
TYPED_TEST(Sort, WideKeysWithRunsThatShareTheirLeadingDigits) {
  const std::size_t n = detail::is_gpu<TypeParam> && !small_inputs<TypeParam>() ? 3000000 : 30000;
  const auto draws = make_keys<u64>(n, Pattern::random, 3);
  for (const std::size_t run : {31U, 32U, 33U, 300U, n > 30000 ? 9000U : 900U}) {
    SCOPED_TRACE(run);
    auto keys = make_keys<u64>(n, Pattern::random, run);
    for (std::size_t i = 0; i < run; ++i) {
      keys[draws[i] % n] = (keys[0] & ~u64{0xffff}) | draws[i] >> 55;
    }
    check_sort(this->context(), keys, Order::ascending);
    check_pairs<u16>(this->context(), keys, Order::descending);
  }
}

TYPED_TEST(Sort, OneHugeKeyAmongSmallOnes) {
  auto keys = make_keys<i64>(small_inputs<TypeParam>() ? 20001 : 200001, Pattern::one_outlier);
  keys[keys.size() / 3] = i64{1} << 60;
  check_sort(this->context(), keys, Order::ascending);
}

TYPED_TEST(Sort, ValuesOfAnyType) {
  const auto input = make_keys<int>(small_inputs<TypeParam>() ? 2000 : 100000, Pattern::sparse_bits);
  const auto check_with = [&](const auto& payload) {
    const auto keys = upload<TypeParam>(input);
    const GuardedItems<typename std::decay_t<decltype(payload)>::value_type, TypeParam> values(payload, 2);
    sort_by_key(this->context(), keys, values.view());
    EXPECT_TRUE(in_order(values.items(), payload, stable_order(input, Order::ascending)));
    EXPECT_TRUE(in_order(download(keys), input, stable_order(input, Order::ascending)));
  };
  check_with(items_of<2>(input));  // 8 bytes, but not aligned to 8
  check_with(items_of<25>(input));
}

TEST(SortOnHost, OutputThatIsStreamedPastTheCache) {
  Context context{Kokkos::DefaultHostExecutionSpace()};
  const std::size_t bytes = detail::sort::tuning::cpu::streamed_above_bytes;
  check_sort(context, make_keys<int>(bytes / 4 + 5, Pattern::random), Order::ascending, {3, 1});
  check_pairs<i64>(context, make_keys<u16>(bytes / 10 + 5, Pattern::random), Order::descending, {1, 1});
}

TYPED_TEST(Sort, ExtremeIntegers) {
  constexpr i64 least = std::numeric_limits<i64>::min();
  constexpr i64 most = std::numeric_limits<i64>::max();
  const auto keys = upload<TypeParam>(std::vector<i64>{7, least, -1, most, 0});
  sort(this->exec(), keys);
  EXPECT_EQ(download(keys), (std::vector<i64>{least, -1, 0, 7, most}));
}

TYPED_TEST(Sort, ZerosTieAndNansGoLast) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<float> input{-nan, 0.0F, 2, -0.0F, nan, -1, 0.0F};
  const auto keys = upload<TypeParam>(input);
  sort(this->exec(), keys);
  EXPECT_TRUE(same_bits(download(keys), {-1, 0.0F, -0.0F, 0.0F, 2, -nan, nan}));
  app::overwrite(keys, input);
  sort(this->exec(), keys, {Order::descending});
  EXPECT_TRUE(same_bits(download(keys), {2, 0.0F, -0.0F, 0.0F, -1, -nan, nan}));
}

/// Numbers of both signs, among which `odd` and close neighbours are frequent.
template <class Real, class Exec>
void check_both_signs(Context<Exec>& context) {
  using Limits = std::numeric_limits<Real>;
  std::size_t turn = 0;
  for (const Real odd : {Real{1}, Real{0}, -Real{0}, -Limits::denorm_min(), -Limits::infinity(), Limits::quiet_NaN()}) {
    for (const std::size_t n : {40, 3000}) {
      std::mt19937 random(n + turn);
      std::vector<Real> input(n);
      for (std::size_t i = 0; i < n; ++i) {
        const Real drawn = std::normal_distribution<Real>()(random);
        const Real rare = i % 14 == 0 ? odd : Real{0} - odd * odd * odd;
        input[i] = i % 7 == 0 ? rare : i % 5 == 0 ? std::nextafter(input[i - 1], Real{9}) : drawn;
      }
      const Order order = ++turn % 4 < 2 ? Order::ascending : Order::descending;
      check_sort(context, input, order, placements[turn % placements.size()]);
      check_pairs<int>(context, input, order);
    }
  }
}

TYPED_TEST(Sort, RealsOfBothSigns) {
  check_both_signs<float>(this->context());
  check_both_signs<double>(this->context());
}

TYPED_TEST(Sort, EmptyViewsNeedNoWorkspace) {
  const app::Vector<int, TypeParam> none;
  sort(this->context(), none);
  sort_by_key(this->context(), none, none);
  argsort(this->context(), none, none);
  EXPECT_EQ(this->context().bytes(), 0U);
}

TYPED_TEST(Sort, ColumnsOfOneMatrix) {
  const auto storage = upload<TypeParam>(std::vector<int>{3, 30, 1, 10, 2, 20});
  const auto table = app::as_grid<Kokkos::LayoutRight>(storage, 3, 2);
  sort_by_key(this->exec(), Kokkos::subview(table, Kokkos::ALL, 0), Kokkos::subview(table, Kokkos::ALL, 1));
  EXPECT_EQ(download(storage), (std::vector<int>{1, 10, 2, 20, 3, 30}));
}

TYPED_TEST(Sort, BadArgumentsChangeNothing) {
  const std::vector<int> input = make_keys<int>(300, Pattern::random);
  const auto keys = upload<TypeParam>(input);
  const auto few = upload<TypeParam>(counting<int>(9));
  const auto bytes = upload<TypeParam>(counting<u8>(300));
  const auto part = [&](int begin) { return Kokkos::subview(keys, std::pair(begin, begin + 100)); };
  EXPECT_TRUE(throws("tessel::sort_by_key: values has 9 elements but keys has 300",
                     [&] { sort_by_key(this->exec(), keys, few); }));
  EXPECT_TRUE(throws("permutation has 9 elements", [&] { argsort(this->exec(), keys, few); }));
  EXPECT_TRUE(throws("holds indices up to 255", [&] { argsort(this->exec(), keys, bytes); }));
  EXPECT_TRUE(throws("keys and values overlap", [&] { sort_by_key(this->exec(), part(0), part(99)); }));
  EXPECT_TRUE(throws("keys and permutation overlap", [&] { argsort(this->exec(), keys, keys); }));
  EXPECT_EQ(download(keys), input);
  EXPECT_EQ(download(few), counting<int>(9));
}

/// Sorts fresh keys again and again through one Context, whose workspace keeps what the last sort left.
template <class Exec>
void check_repeated_sorts(Context<Exec>& context, std::size_t n, int rounds) {
  // The keys are a rotation of one shuffle of a known sequence, with a new offset each round.
  std::vector<int> sorted = make_keys<int>(n, Pattern::random);
  std::transform(sorted.begin(), sorted.end(), sorted.begin(), [](int key) { return key / 2; });
  const std::vector<int> shuffled = sorted;
  std::sort(sorted.begin(), sorted.end());
  const auto keys = app::uninitialized<Exec, int>(n);
  std::vector<int> buffer(n);
  for (int round = 0; round < rounds; ++round) {
    const auto shifted = [round](int key) { return key + round * 7919; };
    std::rotate_copy(shuffled.begin(), shuffled.begin() + round, shuffled.end(), buffer.begin());
    std::transform(buffer.begin(), buffer.end(), buffer.begin(), shifted);
    app::overwrite(keys, buffer);
    sort(context, keys);
    std::transform(sorted.begin(), sorted.end(), buffer.begin(), shifted);
    ASSERT_TRUE(download(keys) == buffer) << "round " << round;
  }
}

TYPED_TEST(Sort, FoundingCaseManySortsInARow) {
  check_repeated_sorts(this->context(), 18000, small_inputs<TypeParam>() ? 10 : 4000);
}

TESSEL_SUITE(StressSort);

TYPED_TEST(StressSort, FoundingCaseAtFourMillionKeys) {
  check_repeated_sorts(this->context(), small_inputs<TypeParam>() ? 100000 : 4000000,
                       small_inputs<TypeParam>() ? 40 : 4000);
}

template <class Key, class Value, class Exec>
void check_workspace_limit(const Exec& exec, std::size_t n) {
  const auto limit = [](std::size_t bytes) { return bytes + bytes * 15 / 100 + (std::size_t{16} << 20); };
  const auto keys = upload<Exec>(make_keys<Key>(n, Pattern::random));
  const auto values = upload<Exec>(counting<Value>(n));
  Context context(exec);
  sort(context, Kokkos::subview(keys, std::pair<std::size_t, std::size_t>(0, n - n / 100)));
  sort(context, keys);  // grows the workspace, which is the worst case
  EXPECT_LE(context.bytes(), limit(n * sizeof(Key)));
  sort_by_key(context, keys, values);
  EXPECT_LE(context.bytes(), limit(n * (sizeof(Key) + sizeof(Value))));
  argsort(context, keys, values);
  EXPECT_LE(context.bytes(), limit(n * (2 * sizeof(Key) + sizeof(Value))));
  context.release();
  sort_by_key(context, keys, GuardedItems<Item<3>, Exec>(items_of<3>(counting<int>(n))).view());
  EXPECT_LE(context.bytes(), limit(n * (sizeof(Key) + sizeof(Item<3>))));
}

TYPED_TEST(Sort, WorkspaceIsAboutOneCopy) {
  check_workspace_limit<int, int>(this->exec(), small_inputs<TypeParam>() ? 20000 : 12000000);
}

}  // namespace
}  // namespace tessel::test
