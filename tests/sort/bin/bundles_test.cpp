// Sorts whose values are bundles or have a higher rank, whose keys are enums, or whose types are not trivially
// copyable.
#include <tessel/sort.hpp>

#include "support/numbered_rows.hpp"
#include "support/spaces.hpp"
#include "support/terms.hpp"

namespace tessel::test {

/// As many a code's own vector type is.
struct Tagged {
  int key = 0;
  int tag = 0;
  int spare = 0;

  Tagged() = default;
  KOKKOS_INLINE_FUNCTION Tagged(int own_key, int own_tag) : key(own_key), tag(own_tag) {}
  // NOLINTNEXTLINE(modernize-use-equals-default): it must not be trivial
  KOKKOS_INLINE_FUNCTION Tagged(const Tagged& other) : key(other.key), tag(other.tag), spare(other.spare) {}
  Tagged& operator=(const Tagged&) = default;
  ~Tagged() = default;
  bool operator==(const Tagged& other) const { return key == other.key && tag == other.tag; }
};

}  // namespace tessel::test

template <>
struct tessel::copy_as_bytes<tessel::test::Tagged> : std::true_type {};

namespace tessel::test {
namespace {

std::vector<int> order_within(const std::vector<int>& keys, std::size_t begin, std::size_t end) {
  std::vector<int> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin() + begin, order.begin() + end, [&](int a, int b) { return keys[a] < keys[b]; });
  return order;
}

TESSEL_SUITE(SortedBundles);

TYPED_TEST(SortedBundles, MoveWithTheirKeysWhichMayBeAmongThem) {
  for (const std::size_t n : {0U, 1U, 700U, small_inputs<TypeParam>() ? 17000U : 300000U}) {
    const auto keys = integers_between<int>(n, -50, 50);
    const auto on_space = upload<TypeParam>(keys);
    const NumberedRows<TypeParam> rows(n, 0, n == 700 ? 20 : 0);
    sort_by_key(this->context(), on_space, Bundle(rows.bundle()).add(on_space));
    EXPECT_TRUE(rows.starts_with(order_within(keys, 0, n)));
    const auto sorted = download(on_space);
    EXPECT_TRUE(std::is_sorted(sorted.begin(), sorted.end()));
  }
}

TYPED_TEST(SortedBundles, SegmentsAndHigherRanksAreTaken) {
  const auto keys = integers_between<int>(900, 0, 50);
  const NumberedRows<TypeParam> rows(900);
  segmented_sort_by_key(this->exec(), upload<TypeParam>(std::vector{100, 800}), upload<TypeParam>(keys), rows.bundle());
  EXPECT_TRUE(rows.starts_with(order_within(keys, 100, 800)));

  const auto matrix = upload<TypeParam>(std::vector{1.0, 2.0, 3.0, 4.0, 5.0, 6.0});
  const auto three = upload<TypeParam>(std::vector{5, 9, 7});
  sort_by_key(this->context(), three, app::as_grid(matrix, 3, 2), {Order::descending});
  EXPECT_EQ(download(matrix), (std::vector{2.0, 3.0, 1.0, 5.0, 6.0, 4.0}));
  EXPECT_TRUE(
      throws("has 2 rows but keys has 3", [&] { sort_by_key(this->context(), three, app::as_grid(matrix, 2, 3)); }));
  const auto six = upload<TypeParam>(std::vector<int>(6));
  EXPECT_TRUE(throws("overlap", [&] {
    sort_by_key(this->context(), Kokkos::subview(six, std::pair(0, 3)), app::as_grid(six, 3, 2));
  }));
}

enum class Charge : int { negative = -1, neutral, positive };

TYPED_TEST(SortedBundles, EnumsSortAsTheirNumbers) {
  const auto keys =
      upload<TypeParam>(std::vector{Charge::positive, Charge::negative, Charge::neutral, Charge::negative});
  const auto order = upload<TypeParam>(std::vector<int>(4));
  argsort(this->context(), keys, order);
  EXPECT_EQ(download(order), (std::vector{1, 3, 2, 0}));
  sort_by_key(this->context(), keys, order, {Order::descending});
  EXPECT_EQ(download(keys), (std::vector{Charge::positive, Charge::neutral, Charge::negative, Charge::negative}));
}

struct ByKey {
  KOKKOS_INLINE_FUNCTION bool operator()(const Tagged& a, const Tagged& b) const { return a.key < b.key; }
};

TYPED_TEST(SortedBundles, ATypeMaySayThatItIsCopiedAsBytes) {
  static_assert(!std::is_trivially_copyable_v<Tagged> && copy_as_bytes<Kokkos::pair<int, Tagged>>::value);
  static_assert(!copy_as_bytes<Kokkos::pair<int, std::string>>::value);
  const auto keys = integers_between<int>(3000, 0, 99);
  std::vector<Tagged> items;
  std::vector<Tagged> expected;
  for (const int i : order_within(keys, 0, keys.size())) {
    items.emplace_back(keys[items.size()], static_cast<int>(items.size()));
    expected.emplace_back(keys[i], i);
  }
  const auto as_values = upload<TypeParam>(items);
  sort_by_key(this->context(), upload<TypeParam>(keys), as_values);
  EXPECT_TRUE(download(as_values) == expected);
  const auto as_keys = upload<TypeParam>(items);
  sort(this->context(), as_keys, ByKey());
  EXPECT_TRUE(download(as_keys) == expected);
}

}  // namespace
}  // namespace tessel::test
