#include <random>
#include <tessel/permute.hpp>

#include "sort/items.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

std::vector<int> shuffled(std::size_t n) {
  std::vector<int> indices = counting<int>(n);
  std::shuffle(indices.begin(), indices.end(), std::mt19937(n));
  return indices;
}

/// A View of rank 3 over its own storage, in which every element has another value.
template <class T, class Layout, class Exec>
class Block {
 public:
  using HostView = Kokkos::View<T***, Layout, Kokkos::HostSpace>;

  Block(std::size_t rows, std::size_t cols, std::size_t depth)
      : first_(counting<T>(rows * cols * depth)),
        storage_(upload<Exec>(first_)),
        view(storage_.data(), rows, cols, depth) {}

  /// What the block would hold if its first rows were those of `source` as it was made.
  template <class Source>
  [[nodiscard]] std::vector<T> after_taking(const Source& source, const std::vector<int>& indices) const {
    std::vector<T> all = first_;
    const HostView to(all.data(), view.layout());
    for (std::size_t i = 0; i < indices.size(); ++i) {
      for (std::size_t j = 0; j < view.extent(1) * view.extent(2); ++j) {
        to(i, j % view.extent(1), j / view.extent(1)) =
            source.at_first(indices[i], j % view.extent(1), j / view.extent(1));
      }
    }
    return all;
  }

  [[nodiscard]] T at_first(std::size_t i, std::size_t j, std::size_t k) const {
    return first_[i * view.stride(0) + j * view.stride(1) + k * view.stride(2)];
  }
  [[nodiscard]] std::vector<T> now() const { return download(storage_); }

 private:
  std::vector<T> first_;
  app::Vector<T, Exec> storage_;

 public:
  Kokkos::View<T***, Layout, typename Exec::memory_space> view;
};

TESSEL_SUITE(Permute);

TYPED_TEST(Permute, ViewsOfAnyTypeRankAndLayoutMoveTogether) {
  for (const std::size_t n : {1U, 1023U, small_inputs<TypeParam>() ? 2049U : 70001U}) {
    const auto indices = shuffled(n);
    const Block<double, Kokkos::LayoutLeft, TypeParam> left(n + 2, 3, 2);
    const Block<float, Kokkos::LayoutRight, TypeParam> right(n, 2, 4);
    const Block<short, Kokkos::LayoutRight, TypeParam> empty(n, 0, 4);
    const Guarded<std::uint8_t, TypeParam> bytes(counting<std::uint8_t>(n), {1, 3});
    const auto items = items_of<3>(indices);
    const GuardedItems<Item<3>, TypeParam> triples(items);
    Bundle bundle = views(left.view, right.view, empty.view);
    bundle.add(bytes.view()).add(triples.view());
    permute(this->context(), upload<TypeParam>(indices), bundle);
    this->context().wait();
    EXPECT_TRUE(same_bits(left.now(), left.after_taking(left, indices)));
    EXPECT_TRUE(same_bits(right.now(), right.after_taking(right, indices)));
    EXPECT_TRUE(in_order(bytes.values(), counting<std::uint8_t>(n), {indices.begin(), indices.end()}));
    EXPECT_TRUE(in_order(triples.items(), items, {indices.begin(), indices.end()}));
  }
}

/// A CPU copies all rows of a stretch in which many move, and picks out those of one in which few do.
TYPED_TEST(Permute, StretchesInWhichFewRowsMoveOrMany) {
  const std::size_t n = 7000;
  std::vector<int> indices = counting<int>(n);
  for (std::size_t i = 0; i + 3 < n; i += i < 2500 ? 500 : i % 3 + 1) {
    std::swap(indices[i], indices[i + 3]);
  }
  std::swap(indices[7], indices[n - 1]);
  for (const std::size_t cols : {2, 3, 8, 9}) {
    const Block<double, Kokkos::LayoutLeft, TypeParam> left(n, cols, 1);
    const Block<float, Kokkos::LayoutRight, TypeParam> right(n, cols, 1);
    permute(this->context(), upload<TypeParam>(indices), views(left.view, right.view));
    EXPECT_EQ(left.now(), left.after_taking(left, indices)) << cols;
    EXPECT_EQ(right.now(), right.after_taking(right, indices)) << cols;
  }
}

TYPED_TEST(Permute, ASubviewWithGapsBothWays) {
  const Block<int, Kokkos::LayoutRight, TypeParam> block(3, 2, 3);
  permute(this->exec(), upload<TypeParam>(std::vector<std::uint8_t>{2, 0}),
          Kokkos::subview(block.view, Kokkos::ALL, Kokkos::ALL, std::pair(1, 3)));
  EXPECT_EQ(block.now(), (std::vector{0, 13, 14, 3, 16, 17, 6, 1, 2, 9, 4, 5, 12, 13, 14, 15, 16, 17}));
}

TYPED_TEST(Permute, GatherRepeatsRowsAndChangesLayout) {
  const std::vector<int> indices{4, 4, 0, 99, 7, 4, 98};
  const Block<long, Kokkos::LayoutRight, TypeParam> source(100, 3, 5);
  const Block<long, Kokkos::LayoutLeft, TypeParam> target(9, 3, 5);
  const auto scalars = upload<TypeParam>(counting<float>(100));
  const Guarded<float, TypeParam> taken(std::vector<float>(7), {1, 2});
  gather(this->exec(), upload<TypeParam>(indices), views(source.view, typename decltype(scalars)::const_type(scalars)),
         views(target.view, taken.view()));
  EXPECT_EQ(target.now(), target.after_taking(source, indices));
  EXPECT_EQ(taken.values(), std::vector<float>(indices.begin(), indices.end()));
}

TYPED_TEST(Permute, BadIndicesAreReportedAndChangeNothing) {
  const Guarded<int, TypeParam> longer(counting<int>(9));
  const Guarded<int, TypeParam> shorter(counting<int>(5));
  for (const long bad : {-1L, 5L, 1L << 32}) {
    const auto indices = upload<TypeParam>(std::vector<long>{1, 0, bad});
    EXPECT_TRUE(throws<std::runtime_error>(
        "tessel::permute", [&] { permute(this->exec(), indices, views(longer.view(), shorter.view())); }));
    gather(this->context(), indices, shorter.view(), longer.view());
    EXPECT_TRUE(throws<std::runtime_error>("tessel::gather", [&] { this->context().wait(); }));
  }
  EXPECT_EQ(longer.values(), counting<int>(9));
  EXPECT_EQ(shorter.values(), counting<int>(5));
}

TYPED_TEST(Permute, BadArgumentsAreRejected) {
  const auto& on = this->exec();
  const auto indices = upload<TypeParam>(shuffled(6));
  const auto x = upload<TypeParam>(counting<int>(6));
  const auto reals = upload<TypeParam>(counting<float>(6));
  const auto few = upload<TypeParam>(counting<int>(5));
  EXPECT_TRUE(throws("has 5 rows but permutation has 6", [&] { permute(on, indices, views(x, few)); }));
  EXPECT_TRUE(throws("the Views \"data\" and \"data\" overlap", [&] { permute(on, indices, views(x, x)); }));
  EXPECT_TRUE(throws("permutation and the View", [&] { permute(on, indices, views(x, indices)); }));
  EXPECT_TRUE(throws("is const", [&] { permute(on, indices, views(typename decltype(x)::const_type(x))); }));
  EXPECT_TRUE(throws("differ in type or shape", [&] { gather(on, indices, x, reals); }));
  EXPECT_TRUE(throws("source has 2 Views but destination has 1", [&] { gather(on, indices, views(x, x), reals); }));
  EXPECT_TRUE(throws("and the destination \"data\" overlap", [&] { gather(on, indices, x, x); }));
  const Block<int, Kokkos::LayoutRight, TypeParam> block(6, 3, 3);
  EXPECT_TRUE(throws("overlap",
                     [&] { permute(on, indices, views(block.view, Kokkos::subview(block.view, Kokkos::ALL, 1, 1))); }));
  EXPECT_EQ(download(x), counting<int>(6));
}

/// A GPU's teams test few indices themselves, and a CPU tests them in blocks.
TYPED_TEST(Permute, OneBadIndexOrKeyIsFoundAnywhere) {
  const auto most_shared = static_cast<int>(detail::SharedTest::most_items);
  for (const int n : {8192, 8193, 40000, small_inputs<TypeParam>() ? 12000 : most_shared + 1}) {
    const auto source = upload<TypeParam>(counting<int>(n));
    const auto written = upload<TypeParam>(std::vector<int>(n, -5));
    for (const int place : {1, 1023, 1024, n - 1}) {
      std::vector<int> integers = counting<int>(n);
      integers[place] = -1;
      const auto bad = upload<TypeParam>(integers);
      EXPECT_TRUE(throws<std::runtime_error>("tessel::gather", [&] { gather(this->exec(), bad, source, written); }));
      EXPECT_TRUE(throws<std::runtime_error>("ascending", [&] { bin_offsets(this->exec(), bad, written); }));
      EXPECT_TRUE(throws<std::runtime_error>("tessel::permute", [&] { permute(this->exec(), bad, source); }));
    }
    EXPECT_EQ(download(written), std::vector<int>(n, -5));
    EXPECT_EQ(download(source), counting<int>(n));
  }
}

/// Keys lie below the cells, and above them or not. On a GPU, a long gap makes the cells search for their keys.
TYPED_TEST(Permute, BinOffsetsOfDenseKeysWithGapsAndOutliers) {
  for (const auto& [least, gap, cells] : {std::tuple(-20, 500, 8000), {-20, 25, 5000}, {700, 0, 9000}, {3, 0, 0}}) {
    std::vector<int> keys(50000);
    for (int i = 0; i < 50000; ++i) {
      keys[i] = i / 7 + least + i / 1000 * 3 + i / 20000 * gap;
    }
    std::vector<int> expected(cells);
    for (int k = 0; k < cells; ++k) {
      expected[k] = static_cast<int>(std::lower_bound(keys.begin(), keys.end(), k) - keys.begin());
    }
    const Guarded<int, TypeParam> offsets(std::vector<int>(cells, 9));
    bin_offsets(this->exec(), upload<TypeParam>(keys), offsets.view());
    EXPECT_TRUE(same_bits(offsets.values(), expected));
    const Guarded<int, TypeParam> of_longs(std::vector<int>(cells, 9));
    bin_offsets(this->exec(), upload<TypeParam>(std::vector<long>(keys.begin(), keys.end())), of_longs.view());
    EXPECT_TRUE(same_bits(of_longs.values(), expected));
  }
}

TYPED_TEST(Permute, BinOffsetsCountTheKeysBelow) {
  for (const std::size_t n : {0U, 1U, 2U, 5000U}) {
    std::vector<short> keys = make_keys<short>(n, Pattern::random, n);
    std::transform(keys.begin(), keys.end(), keys.begin(), [](short key) { return static_cast<short>(key / 7); });
    std::sort(keys.begin(), keys.end());
    const Guarded<unsigned, TypeParam> offsets(std::vector<unsigned>(4000, 9), {1, 2});
    bin_offsets(this->exec(), upload<TypeParam>(keys), offsets.view());
    std::vector<unsigned> expected(4000);
    for (int k = 0; k < 4000; ++k) {
      expected[k] = std::lower_bound(keys.begin(), keys.end(), k) - keys.begin();
    }
    EXPECT_TRUE(same_bits(offsets.values(), expected));
  }
  const auto offsets = upload<TypeParam>(std::vector<std::int8_t>(3, 9));
  EXPECT_TRUE(throws<std::runtime_error>("not in ascending order", [&] {
    bin_offsets(this->exec(), upload<TypeParam>(std::vector{0, 2, 1}), offsets);
  }));
  EXPECT_TRUE(throws<std::runtime_error>("not in ascending order", [&] {
    bin_offsets(this->exec(), upload<TypeParam>(std::vector<std::uint64_t>{0, UINT64_MAX, UINT64_MAX - 1}), offsets);
  }));
  EXPECT_TRUE(
      throws("counts up to 127", [&] { bin_offsets(this->exec(), upload<TypeParam>(counting<int>(128)), offsets); }));
  EXPECT_EQ(download(offsets), std::vector<std::int8_t>(3, 9));
}

TYPED_TEST(Permute, SubviewsThatShareColumnsAreRejectedAndOthersMove) {
  const std::vector<int> order = shuffled(6);
  const auto indices = upload<TypeParam>(order);
  const auto on = [&](const auto& block) {
    const auto columns = [&](int first, int end) {
      return Kokkos::subview(block.view, Kokkos::ALL, std::pair{first, end}, Kokkos::ALL);
    };
    EXPECT_TRUE(throws("overlap", [&] { permute(this->exec(), indices, views(columns(0, 2), columns(1, 3))); }));
    permute(this->exec(), indices, views(columns(0, 2), columns(2, 3)));
    EXPECT_EQ(block.now(), block.after_taking(block, order));
  };
  on(Block<int, Kokkos::LayoutLeft, TypeParam>(6, 3, 4));
  on(Block<int, Kokkos::LayoutRight, TypeParam>(6, 3, 4));
}

}  // namespace
}  // namespace tessel::test
