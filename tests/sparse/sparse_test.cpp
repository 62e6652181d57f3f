#include <numeric>
#include <tessel/sparse.hpp>

#include "common/crs.hpp"
#include "lu/stored.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

/// Kokkos Kernels has no kernels for Reference, which can use a host matrix. One host type keeps the build short.
template <class Exec>
using MatrixSpace = std::conditional_t<std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>,
                                       Kokkos::DefaultHostExecutionSpace, Exec>;

/// A third of the entries, from the last column back, and a heavy diagonal that comes in two parts.
template <class T>
std::pair<Dense<T>, app::RowEntries<T>> random_sparse(int n, double diagonal) {
  Dense<T> dense = random_matrix<T>(n, n);
  app::RowEntries<T> rows(n);
  for (int i = 0; i < n; ++i) {
    for (int j = n - 1; j >= 0; --j) {
      if ((i * 7 + j * j) % 3 == 0) {
        rows[i].emplace_back(j, dense(i, j));
      } else {
        dense(i, j) = T{};
      }
    }
    rows[i].emplace_back(i, T(diagonal));
    dense(i, i) += T(diagonal);
  }
  return {dense, rows};
}

template <class T, class Exec>
void check_blocks(Context<Exec>& context, const std::vector<int>& sizes) {
  const int n = std::accumulate(sizes.begin(), sizes.end(), 0);
  const auto [dense, rows] = random_sparse<T>(n, 0.25);
  const BlockJacobi blocks(context, app::make_crs<MatrixSpace<Exec>>(rows, n), sizes);
  Dense<T> expected = random_matrix<T>(n, 1);
  const Stored<T, Exec> vector({expected}, Storage::gaps);
  blocks.apply(context, vector.column(), vector.column());
  int first = 0;
  for (const int size : sizes) {
    Dense<T> block{size, size};
    for (int k = 0; k < size * size; ++k) {
      block.entries[k] = dense(first + k % size, first + k / size);
    }
    const auto part = expected.entries.begin() + first;
    const Dense<T> solution = plain_solve(plain_factor(block), {size, 1, {part, part + size}});
    std::copy(solution.entries.begin(), solution.entries.end(), part);
    first += size;
  }
  EXPECT_TRUE(vector.holds({expected}));
  EXPECT_EQ(download(blocks.status()), std::vector<int>(sizes.size(), 0));
}

TESSEL_SUITE(Sparse);

TYPED_TEST(Sparse, BlocksOfManySizesEqualTheirDenseSolves) {
  check_blocks<double>(this->context(), {3, 1, 70, 8, 5, 33, 4, 64, 2, 17, 66, 100, 1});
  check_blocks<Complex>(this->context(), {2, 9, 7});
  check_blocks<double>(this->context(), {});
}

TYPED_TEST(Sparse, ASingularBlockIsReportedUntilItIsRefactored) {
  app::RowEntries<double> rows = random_sparse<double>(23, 3).second;
  const auto good = app::make_crs<MatrixSpace<TypeParam>>(rows, 23);
  rows[21].clear();  // which also empties the second column of the last block
  const BlockJacobi blocks(this->context(), app::make_crs<MatrixSpace<TypeParam>>(rows, 23), 10);
  EXPECT_EQ(download(blocks.status()), (std::vector{0, 0, 2}));
  blocks.refactor(this->context(), good);
  EXPECT_EQ(download(blocks.status()), (std::vector{0, 0, 0}));
}

TYPED_TEST(Sparse, RowsAreSortedStably) {
  app::RowEntries<double> rows = random_sparse<double>(200, 3).second;
  const auto a = app::make_crs<MatrixSpace<TypeParam>>(rows, 200);
  sort_rows(this->context(), a);
  for (auto& row : rows) {
    std::stable_sort(row.begin(), row.end(), [](const auto& x, const auto& y) { return x.first < y.first; });
  }
  const auto expected = app::make_crs<MatrixSpace<TypeParam>>(rows, 200);
  EXPECT_EQ(download(a.graph.entries), download(expected.graph.entries));
  EXPECT_EQ(download(a.values), download(expected.values));
}

TYPED_TEST(Sparse, BackwardErrors) {
  const auto a = app::make_crs<MatrixSpace<TypeParam>, double>({{{0, 4}, {1, -1}}, {{1, 2}}}, 2);
  const auto error = [&](const std::vector<double>& x) {
    return backward_error(this->context(), a, upload<TypeParam>(x), upload<TypeParam>(std::vector<double>{2, 4}));
  };
  EXPECT_EQ(error({1, 2}), 0);
  EXPECT_EQ(error({1, 3}), 2.0 / (5 * 3 + 4));
  EXPECT_TRUE(std::isnan(error({std::numeric_limits<double>::quiet_NaN(), 2})));
  EXPECT_TRUE(throws("x has 1 elements and b has 2, but the matrix is 2 x 2", [&] { error({1}); }));
}

TYPED_TEST(Sparse, RefinementConvergesOrKeepsTheBest) {
  constexpr int n = 60;
  const auto a = app::make_crs<MatrixSpace<TypeParam>>(random_sparse<double>(n, 200).second, n);
  const auto b = upload<TypeParam>(random_matrix<double>(n, 1).entries);
  const auto x = upload<TypeParam>(std::vector<double>(n));
  auto& context = this->context();
  const BlockJacobi blocks(context, a, 16);
  const auto by_blocks = [&](const auto& r) { blocks.apply(context, r, r); };
  const Refinement first = refine(context, a, x, b, by_blocks, {2});
  EXPECT_TRUE(first.steps == 2 && !first.converged && first.backward_error < 1e-2);

  const std::vector<double> kept = download(x);
  const Refinement harmful = refine(context, a, x, b, [](const auto& /*r*/) {});
  EXPECT_TRUE(harmful.steps == 0 && !harmful.converged);
  EXPECT_EQ(download(x), kept);

  const Refinement rest = refine(context, a, x, b, by_blocks, {30, 1e-15});
  EXPECT_TRUE(rest.converged && rest.steps < 30);
  EXPECT_LE(backward_error(context, a, x, b), 1e-15);
}

TYPED_TEST(Sparse, BadArgumentsAreRefused) {
  const app::RowEntries<double> rows = random_sparse<double>(5, 3).second;
  const auto a = app::make_crs<MatrixSpace<TypeParam>>(rows, 5);
  const auto x = upload<TypeParam>(std::vector<double>(4));
  auto& context = this->context();
  EXPECT_TRUE(throws("a block cannot have 0 rows", [&] { return BlockJacobi(context, a, 0); }));
  EXPECT_TRUE(throws("block 1 cannot have -1 rows", [&] { return BlockJacobi(context, a, std::vector{6, -1}); }));
  EXPECT_TRUE(throws("the blocks have 4 rows in all but the matrix has 5", [&] {
    return BlockJacobi(context, a, std::vector{2, 2});
  }));
  EXPECT_TRUE(throws("the matrix is 5 x 6",
                     [&] { return BlockJacobi(context, app::make_crs<MatrixSpace<TypeParam>>(rows, 6), 2); }));
  EXPECT_TRUE(throws("r has 4 elements", [&] { BlockJacobi(context, a, 2).apply(context, x, x); }));
  EXPECT_TRUE(throws("max_steps is -1", [&] { refine(context, a, x, x, [](const auto& /*r*/) {}, {-1}); }));
}

}  // namespace
}  // namespace tessel::test
