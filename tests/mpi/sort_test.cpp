// The sort across ranks, against std::stable_sort of the whole input.
#include <cmath>
#include <limits>

#include "mpi/ranks.hpp"
#include "support/events.hpp"

namespace tessel::test::across {
namespace {

template <class Key>
std::vector<std::int64_t> stable_order(const std::vector<Key>& keys, Order order) {
  std::vector<std::int64_t> rows = row_numbers(keys.size());
  std::stable_sort(rows.begin(), rows.end(), [&](std::int64_t i, std::int64_t j) {
    if (detail::is_nan(keys[i]) || detail::is_nan(keys[j])) {
      return !detail::is_nan(keys[i]);
    }
    return order == Order::ascending ? keys[i] < keys[j] : keys[j] < keys[i];
  });
  return rows;
}

template <class T>
std::vector<T> picked(const std::vector<T>& values, const std::vector<std::int64_t>& rows) {
  return generated<T>(rows.size(), [&](std::int64_t i) { return values[rows[i]]; });
}

/// Each key's value is its row's number.
template <class Value, class Exec, class Key>
void expect_sorts(Context<Exec>& context, mpi::Communicator& comm, const std::vector<Key>& keys, Split split,
                  Order order = Order::ascending) {
  const auto total = static_cast<std::int64_t>(keys.size());
  SCOPED_TRACE(describe(total, split));
  const auto values = generated<Value>(total, [](std::int64_t i) { return i; });
  const mpi::Share held = part_of(total, split);
  const mpi::Share even = part_of(total, Split::even);
  const Placement placement = placements[total % placements.size()];
  const Guarded<Key, Exec> own_keys(slice(keys, held), placement);
  const Guarded<Value, Exec> own_values(slice(values, held), placement);
  const Guarded<Key, Exec> sorted_keys(std::vector<Key>(even.count), placement);
  const Guarded<Value, Exec> sorted_values(std::vector<Value>(even.count), placement);

  const mpi::Share share = mpi::sort_by_key(context, comm, own_keys.view(), own_values.view(), sorted_keys.view(),
                                            sorted_values.view(), {order});
  const std::vector<std::int64_t> rows = slice(stable_order(keys, order), even);
  EXPECT_EQ(std::tie(share.first, share.count, share.total), std::tie(even.first, even.count, total));
  EXPECT_TRUE(same_bits(sorted_keys.values(), picked(keys, rows)));
  EXPECT_TRUE(same_bits(sorted_values.values(), picked(values, rows)));
  EXPECT_TRUE(same_bits(own_keys.values(), slice(keys, held)));
}

TESSEL_SUITE(MpiSort);

TYPED_TEST(MpiSort, IsStableAndEvenForAnySplit) {
  for (const std::int64_t total : {0, 1, 2, 7, 1001, small_inputs<TypeParam>() ? 3000 : 100003}) {
    for (const Split split : splits) {
      const auto keys = generated<int>(total, [=](std::int64_t i) {
        return static_cast<std::int64_t>(Random(2, i).below(total / 3 + 1)) - total / 7;
      });
      expect_sorts<int>(this->context(), world(), keys, split, total % 2 == 0 ? Order::descending : Order::ascending);
    }
  }
}

TYPED_TEST(MpiSort, SpreadsEqualAndLopsidedKeysEvenly) {
  const std::int64_t total = 1500;
  const auto ties_at_the_ends = [](std::int64_t i) { return i % 3 == 0 ? INT32_MIN : INT32_MAX; };
  for (const auto& keys :
       {std::vector<int>(total, 9), generated<int>(total, ties_at_the_ends),
        generated<int>(total, [](std::int64_t i) { return i % 100 == 0 ? i : 700; }),
        generated<int>(total, [](std::int64_t i) { return i; }),
        generated<int>(total, [](std::int64_t i) { return -i; }), drawn_below<int>(total, std::uint64_t{1} << 32)}) {
    expect_sorts<std::int64_t>(this->context(), world(), keys, Split::even);
    expect_sorts<std::uint16_t>(this->context(), world(), keys, Split::ragged, Order::descending);
  }
}

TYPED_TEST(MpiSort, OrdersZerosAndNansAsOneRankDoes) {
  using Limits = std::numeric_limits<double>;
  const std::vector<double> special{
      0.0, -0.0, Limits::quiet_NaN(), -Limits::quiet_NaN(), Limits::infinity(), -Limits::max(), Limits::denorm_min()};
  const auto keys = generated<double>(1200, [&](std::int64_t i) {
    Random rng(3, i);
    return rng.below(4) == 0 ? rng.uniform<double>() - 0.5 : special[rng.below(special.size())];
  });
  expect_sorts<int>(this->context(), world(), keys, Split::ragged);
  expect_sorts<int>(this->context(), world(), keys, Split::even, Order::descending);
}

TYPED_TEST(MpiSort, MovesABundleAndLeavesLaterRows) {
  const std::vector<int> keys = drawn_below<int>(1000, 50);
  const mpi::Share even = part_of(1000, Split::even);
  for (const Split split : splits) {
    const mpi::Share held = part_of(1000, split);
    const Particles<TypeParam> own(slice(row_numbers(1000), held));
    const auto sorted = Particles<TypeParam>::blank(even.count + 2);
    mpi::sort_by_key(this->context(), world(), upload<TypeParam>(slice(keys, held)), own.bundle(),
                     app::uninitialized<TypeParam, int>(even.count), sorted.bundle());
    sorted.expect(slice(stable_order(keys, Order::ascending), even));
  }
}

TYPED_TEST(MpiSort, SortsKeysAloneInPlaceOnABareInstance) {
  std::vector<std::uint8_t> keys = drawn_below<std::uint8_t>(2001, 256);
  const mpi::Share even = part_of(2001, Split::even);
  const auto own = upload<TypeParam>(slice(keys, even));
  mpi::sort(this->exec(), world(), own, own);
  std::sort(keys.begin(), keys.end());
  EXPECT_TRUE(same_bits(download(own), slice(keys, even)));
}

TYPED_TEST(MpiSort, CutsLongTransfersIntoMessages) {
  mpi::Communicator short_messages(MPI_COMM_WORLD, {false, 37});
  expect_sorts<std::int64_t>(this->context(), short_messages, drawn_below<int>(900, 1000), Split::ragged);
}

TYPED_TEST(MpiSort, StagesOnlyDeviceDataThatMpiCannotTake) {
  mpi::Communicator plain(MPI_COMM_WORLD);
  expect_sorts<int>(this->context(), plain, drawn_below<int>(900, 1000), Split::even);
  EXPECT_EQ(plain.bytes() > 0, detail::is_gpu<TypeParam> && plain.size() > 1);
  plain.release();
  EXPECT_EQ(plain.bytes(), 0U);
  if (Kokkos::SpaceAccessibility<TypeParam, Kokkos::HostSpace>::accessible) {  // any MPI can take Reference's memory
    mpi::Communicator aware(MPI_COMM_WORLD, {true});
    expect_sorts<int>(this->context(), aware, drawn_below<int>(900, 1000), Split::even);
    EXPECT_EQ(aware.bytes(), 0U);
  }
}

TYPED_TEST(MpiSort, HoldsThreeCopiesOfItsShareAndAllocatesOnce) {
  const std::int64_t rows = small_inputs<TypeParam>() ? 2000 : 1 << 20;
  for (const std::uint64_t distinct_keys : {1, 1 << 30}) {
    const auto keys = upload<TypeParam>(drawn_below<int>(rows, distinct_keys, world().rank()));
    const auto values = app::uninitialized<TypeParam, int>(rows);
    Kokkos::deep_copy(values, keys);
    Context<TypeParam> context(this->exec());
    const auto sort_in_place = [&] { mpi::sort_by_key(context, world(), keys, values, keys, values); };
    sort_in_place();
    EXPECT_LE(context.bytes(), 7 * rows * sizeof(int) + (std::size_t{8} << 20));
    EXPECT_TRUE(same_bits(download(keys), download(values)));
    EXPECT_EQ(events_of(sort_in_place).allocations, std::vector<std::string>());
  }
}

}  // namespace
}  // namespace tessel::test::across
