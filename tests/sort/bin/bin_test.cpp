// bin_by_key, against std::stable_sort.
#include <random>
#include <tessel/sort.hpp>

#include "support/numbered_rows.hpp"
#include "support/spaces.hpp"
#include "support/terms.hpp"

namespace tessel::test {
namespace {

/// In cell order, but for `moved` in a hundred, of which one in ten has no bin.
std::vector<int> cells_of(std::size_t n, std::int64_t cells, unsigned moved) {
  std::mt19937_64 random(n);
  std::vector<int> keys(n);
  for (std::size_t i = 0; i < n; ++i) {
    const bool stays = random() % 100 >= moved;
    const bool is_dead = cells == 0 || (!stays && random() % 10 == 0);
    keys[i] = is_dead ? int{no_bin} : static_cast<int>(stays ? i * cells / n : random() % cells);
  }
  return keys;
}

struct Binned {
  std::vector<int> order;
  std::vector<int> offsets;

  Binned(const std::vector<int>& keys, std::int64_t cells) : order(keys.size()), offsets(cells + 1) {
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return static_cast<unsigned>(keys[a]) < static_cast<unsigned>(keys[b]); });
    for (const int key : keys) {
      offsets[key + 1] += key != no_bin ? 1 : 0;
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  }
};

struct Shape {
  std::size_t n;
  std::int64_t cells;
  unsigned moved;
};

template <class Exec>
void bin_both_ways(const Context<Exec>& context, const Shape& shape, int more = 0) {
  SCOPED_TRACE(testing::Message() << shape.n << " rows, " << shape.cells << " cells, " << shape.moved << "% moved");
  const auto keys = cells_of(shape.n, shape.cells, shape.moved);
  const Binned expected(keys, shape.cells);
  const Guarded<int, Exec> cell(keys, placements[shape.n % 3]);
  const NumberedRows<Exec> source(shape.n, 0, more);
  const NumberedRows<Exec> destination(shape.n + 2, 77, more);
  const Guarded<int, Exec> offsets(std::vector<int>(shape.cells + 1, -1), placements[shape.cells % 3]);
  bin_by_key(context, cell.view(), offsets.view(), source.bundle(), destination.bundle());
  EXPECT_TRUE(destination.starts_with(expected.order));
  EXPECT_TRUE(same_bits(offsets.values(), expected.offsets));

  const auto wide_offsets = upload<Exec>(std::vector<std::size_t>(shape.cells + 1, 9));
  bin_by_key(context.space(), cell.view(), wide_offsets, Bundle(source.bundle()).add(cell.view()));
  EXPECT_TRUE(source.starts_with(expected.order));
  EXPECT_TRUE(download(wide_offsets) == std::vector<std::size_t>(expected.offsets.begin(), expected.offsets.end()));
  const auto moved_keys = cell.values();
  EXPECT_TRUE(std::is_sorted(moved_keys.begin(), moved_keys.end(), std::less<unsigned>()));
}

TESSEL_SUITE(Binning);

TYPED_TEST(Binning, EqualsAStableSortWithEachNumberOfDigits) {
  for (const Shape& shape : std::vector<Shape>{{0, 3, 0},
                                               {1, 1, 0},
                                               {70, 0, 0},
                                               {255, 1, 0},
                                               {256, 255, 100},
                                               {4095, 256, 5},
                                               {4096, 9, 100},
                                               {4097, 65535, 5},
                                               {12000, 65536, 100},
                                               {9001, 100, 5},
                                               {15360, 8192, 100},
                                               {15361, 9, 100},
                                               {16001, 255, 5},
                                               {16383, 256, 5},
                                               {300, 8193, 5}}) {
    bin_both_ways(this->context(), shape);
  }
}

/// A GPU takes records for rows that are larger than its cache and move far, and long tiles for very many.
TYPED_TEST(Binning, ManyRowsMayMoveNearOrFar) {
  const std::size_t n = small_inputs<TypeParam>() ? 16001 : 1000003;
  bin_both_ways(this->context(), {n, 5000, 100}, 19);
  bin_both_ways(this->context(), {n, 5000, 5}, 19);
  bin_both_ways(this->context(), {n, 40000, 100});

  const std::size_t many = small_inputs<TypeParam>() ? 170000 : 12000000;
  const auto keys = cells_of(many, 3000, 5);
  std::vector<int> rows(many);
  std::iota(rows.begin(), rows.end(), 0);
  const auto numbers = upload<TypeParam>(rows);
  bin_by_key(this->context(), upload<TypeParam>(keys), upload<TypeParam>(std::vector<int>(3001)), numbers);
  EXPECT_TRUE(same_bits(download(numbers), Binned(keys, 3000).order));
}

TYPED_TEST(Binning, CellsMayTakeMoreThanThreeBytes) {
  const std::int64_t cells = (small_inputs<TypeParam>() ? 1 << 24 : 1 << 26) + 5;
  const auto keys = cells_of(3000, cells, 50);
  const Binned expected(keys, cells);
  const NumberedRows<TypeParam> rows(3000);
  const auto offsets = app::uninitialized<TypeParam, int>(cells + 1);
  bin_by_key(this->exec(), upload<TypeParam>(keys), offsets, rows.bundle());
  EXPECT_TRUE(rows.starts_with(expected.order));
  EXPECT_TRUE(download(offsets) == expected.offsets);
}

enum class Species : std::uint8_t { electron, ion, last = 255 };

TYPED_TEST(Binning, KeysOfEveryKindNameTheirCells) {
  const auto order_of = [&](const auto& keys, int cells) {
    const auto rows = upload<TypeParam>(std::vector{0, 1, 2});
    const auto offsets = upload<TypeParam>(std::vector<int>(cells + 1));
    bin_by_key(this->exec(), upload<TypeParam>(keys), offsets, rows);
    std::vector<int> order = download(rows);
    order.push_back(download(offsets).back());
    return order;
  };
  const std::vector species{Species::last, Species::ion, Species::electron};
  EXPECT_EQ(order_of(species, 2), (std::vector{2, 1, 0, 2}));
  EXPECT_EQ(order_of(species, 256), (std::vector{2, 1, 0, 3}));
  EXPECT_EQ(order_of(std::vector<std::int8_t>{no_bin, 127, 0}, 300), (std::vector{2, 1, 0, 2}));
  EXPECT_EQ(order_of(std::vector<std::int64_t>{no_bin, 1, 1}, 2), (std::vector{1, 2, 0, 2}));
  EXPECT_TRUE(throws<std::runtime_error>("neither a cell", [&] { order_of(std::vector<std::int8_t>{0, -2, 0}, 300); }));
  EXPECT_TRUE(throws<std::runtime_error>("neither a cell", [&] {
    order_of(std::vector<std::int64_t>{0, 1LL << 32, 0}, 2);
  }));
}

TYPED_TEST(Binning, ABadKeyAmongFewWritesNothing) {
  const NumberedRows<TypeParam> rows(3);
  const auto offsets = upload<TypeParam>(std::vector<int>(3, -1));
  EXPECT_TRUE(throws<std::runtime_error>("neither a cell", [&] {
    bin_by_key(this->exec(), upload<TypeParam>(std::vector{1, 2, 0}), offsets, rows.bundle());
  }));
  EXPECT_TRUE(rows.starts_with({}));
  EXPECT_EQ(download(offsets), std::vector<int>(3, -1));
}

TYPED_TEST(Binning, BadKeysAndArgumentsWriteNothing) {
  const std::size_t n = 16000;
  const Context<TypeParam>& on = this->context();
  const NumberedRows<TypeParam> rows(n);
  const NumberedRows<TypeParam> others(n, 77);
  const auto offsets = upload<TypeParam>(std::vector<int>(101, -1));
  for (const int bad : {100, -2}) {
    auto keys = cells_of(n, 100, 100);
    keys[n - 7] = bad;
    const auto cell = upload<TypeParam>(keys);
    EXPECT_TRUE(
        throws<std::runtime_error>("neither a cell", [&] { bin_by_key(this->exec(), cell, offsets, rows.bundle()); }));
    bin_by_key(on, cell, offsets, rows.bundle(), others.bundle());
    EXPECT_TRUE(throws<std::runtime_error>("neither a cell", [&] { on.wait(); }));
  }
  const auto cell = upload<TypeParam>(cells_of(n, 100, 100));
  const auto part = Kokkos::subview(cell, std::pair(0, 50));
  EXPECT_TRUE(throws("rows but cell has 50", [&] { bin_by_key(on, part, offsets, rows.bundle()); }));
  EXPECT_TRUE(
      throws("has 101 rows", [&] { bin_by_key(on, cell, upload<TypeParam>(std::vector<int>(101)), cell, offsets); }));
  EXPECT_TRUE(throws("offsets is empty", [&] { bin_by_key(on, cell, app::Vector<int, TypeParam>(), rows.bundle()); }));
  EXPECT_TRUE(throws("counts up to 255",
                     [&] { bin_by_key(on, cell, upload<TypeParam>(std::vector<std::uint8_t>(101)), cell); }));
  EXPECT_TRUE(throws("overlap", [&] { bin_by_key(on, cell, part, rows.bundle()); }));
  EXPECT_TRUE(throws("overlap", [&] { bin_by_key(on, cell, offsets, rows.bundle(), rows.bundle()); }));
  EXPECT_TRUE(rows.starts_with({}));
  EXPECT_TRUE(others.starts_with({}));
  EXPECT_EQ(download(offsets), std::vector<int>(101, -1));
}

TYPED_TEST(Binning, RowsThatMoveLittleTakeAbout16BytesEach) {
  const std::size_t n = small_inputs<TypeParam>() ? 170000 : 12000000;
  const auto cell = upload<TypeParam>(cells_of(n, 50000, 2));
  const app::Grid<double, TypeParam> from("from", n, 3);
  const app::Grid<double, TypeParam> to("to", n, 3);
  bin_by_key(this->context(), cell, upload<TypeParam>(std::vector<int>(50001)), from, to);
  EXPECT_LE(this->context().bytes(), 16 * n + 8 * 50000 + n / 8);
}

TESSEL_SUITE_ON(BinningOnGpu, GpuSpaces);

/// A launch is limited to two tiles, as it is to 2^30 runs in a larger call.
TYPED_TEST(BinningOnGpu, APassMayTakeSeveralLaunches) {
  for (const unsigned moved : {100U, 30U}) {
    const int n = 32000;
    const auto keys = cells_of(n, 3000, moved);
    const auto cell = upload<TypeParam>(keys);
    const auto offsets = upload<TypeParam>(std::vector<int>(3001));
    const detail::sort::GpuRunSort<TypeParam> sort(this->exec(), n, 3000, 11000);
    const auto kept = app::uninitialized<TypeParam, char>(sort.kept_bytes());
    const auto passing = app::uninitialized<TypeParam, char>(sort.passing_bytes());
    sort.run(detail::sort::cell_keys(cell, 3000), detail::any_integers(offsets), nullptr, kept.data(), passing.data());
    const Kokkos::View<const int*, typename TypeParam::memory_space> order(
        reinterpret_cast<const int*>(sort.order_in(kept.data())), n);
    EXPECT_TRUE(same_bits(download(order), Binned(keys, 3000).order));
  }
}

}  // namespace
}  // namespace tessel::test
