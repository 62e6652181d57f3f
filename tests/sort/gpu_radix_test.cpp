// The launches of the GPU's radix sort, and the paths that a call takes only at sizes too large to test.
#include <tessel/sort.hpp>

#include "sort/keys.hpp"
#include "support/events.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

using detail::u32;
using detail::u64;
using detail::u8;

TESSEL_SUITE_ON(GpuRadixSort, GpuSpaces);

TYPED_TEST(GpuRadixSort, FewKeysTakeOneLaunch) {
  const auto keys = upload<TypeParam>(make_keys<int>(18000, Pattern::random));
  Context<TypeParam>& context = this->context();
  EXPECT_EQ(events_of([&] { sort(context, keys); }).kernels.size(), 1U);
}

// A pass over 2^30 rows or more takes several launches. Here a launch is limited to two tiles instead.
TYPED_TEST(GpuRadixSort, APassInSeveralLaunches) {
  using Order32 = detail::sort::OrderOf<int>;
  const std::size_t n = 5 * detail::sort::OnesweepPass<Order32, u32>::tile_size - 17;
  const auto input = make_keys<int>(n, Pattern::random);
  const auto keys = upload<TypeParam>(input);
  const auto values = upload<TypeParam>(counting<u32>(n));
  const detail::sort::SortJob<Order32, u32> job{
      Order32::of<int>(false), n, {detail::strided<u32>(keys), detail::strided<u32>(values)}, false};
  this->context().reserve(std::size_t{1} << 20);
  auto workspace = detail::ContextAccess::workspace(this->context());
  detail::sort::GpuRadixSort<TypeParam, Order32, u32>(workspace, job,
                                                      /*may_skip_low_digits=*/false, 2)
      .run();
  const auto expected = stable_order(input, Order::ascending);
  EXPECT_TRUE(same_bits(download(keys), permuted(input, expected)));
  EXPECT_TRUE(same_bits(download(values), permuted(counting<u32>(n), expected)));
}

/// Sorts as if there were rows enough to be finished in buckets, and returns the plan that the device made.
template <class Value, class Exec>
auto check_buckets(Context<Exec>& context, const std::vector<int>& input, Order order, bool argsort = false) {
  using Order32 = detail::sort::OrderOf<int>;
  using Stored = std::conditional_t<detail::sort::has_values<Value>, Value, u8>;
  const auto payload = argsort ? counting<Stored>(input.size()) : make_keys<Stored>(input.size(), Pattern::random, 5);
  const auto keys = upload<Exec>(input);
  const auto values = upload<Exec>(payload);
  const detail::sort::SortJob<Order32, Value> job{
      Order32::of<int>(order == Order::descending),
      detail::length(keys),
      {detail::strided<u32>(keys), {reinterpret_cast<Value*>(values.data())}},
      argsort};
  poison_workspace(context);
  auto workspace = detail::ContextAccess::workspace(context);
  const detail::sort::GpuRadixSort<Exec, Order32, Value, detail::sort::tuning::Tiles::short_tiles> sort(workspace, job,
                                                                                                        true);
  sort.run();
  const auto expected = stable_order(input, order);
  EXPECT_TRUE(same_bits(download(keys), argsort ? input : permuted(input, expected)));
  EXPECT_TRUE(same_bits(download(values), detail::sort::has_values<Value> ? permuted(payload, expected) : payload));
  using Plan = detail::sort::RadixPlan<u32, Value>;
  return download(app::Vector<Plan, Exec>(const_cast<Plan*>(sort.plan()), 1))[0];
}

TYPED_TEST(GpuRadixSort, EvenlySpreadKeysAreFinishedInBuckets) {
  using detail::sort::NoValue;
  auto keys = make_keys<int>(small_inputs<TypeParam>() ? 60001 : 5000001, Pattern::random);
  std::fill_n(keys.begin() + 7, 20, keys[0]);
  keys[1] = INT32_MIN;
  keys[2] = INT32_MAX;
  EXPECT_EQ(check_buckets<NoValue>(this->context(), keys, Order::descending).passes, 2);
  EXPECT_EQ(check_buckets<u32>(this->context(), keys, Order::ascending, /*argsort=*/true).passes, 2);
  if (!small_inputs<TypeParam>()) {
    EXPECT_EQ(check_buckets<u8>(this->context(), keys, Order::ascending).passes, 2);
    EXPECT_EQ(check_buckets<u32>(this->context(), keys, Order::descending).passes, 2);
    EXPECT_EQ(check_buckets<u64>(this->context(), keys, Order::descending).passes, 2);
  }
}

TYPED_TEST(GpuRadixSort, BucketsThatAreTooFullAreMergedOrAvoided) {
  using detail::sort::NoValue;
  auto keys = make_keys<int>(small_inputs<TypeParam>() ? 200001 : 5000001, Pattern::random);
  for (int i = 0; i < 140; ++i) {
    keys[i] = 12345 + i % 3;  // together, so the probe takes few of them
  }
  EXPECT_EQ(check_buckets<NoValue>(this->context(), keys, Order::ascending).ranges_to_merge, 1U);
  if (!small_inputs<TypeParam>()) {
    EXPECT_EQ(check_buckets<u32>(this->context(), keys, Order::ascending).ranges_to_merge, 1U);
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    keys[i] = keys[i % 1000];
  }
  EXPECT_EQ(check_buckets<NoValue>(this->context(), keys, Order::ascending).passes, 4);
}

}  // namespace
}  // namespace tessel::test
