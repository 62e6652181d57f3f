#include <functional>
#include <numeric>
#include <optional>
#include <tessel/sparse.hpp>
#include <tuple>

#include "common/crs.hpp"
#include "lu/stored.hpp"
#include "support/events.hpp"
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
  const auto z = upload<TypeParam>(std::vector<double>(23, 1));
  blocks.apply(this->context(), z, z);
  const std::vector<double> got = download(z);
  for (int i = 0; i < 23; ++i) {
    EXPECT_EQ(std::isnan(got[i]), i >= 20) << i;
  }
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

TYPED_TEST(Sparse, ANanInTheSystemGivesAQuietNan) {
  const auto a = app::make_crs<MatrixSpace<TypeParam>, double>({{{0, 4}}, {{1, std::nan("")}}}, 2);
  const auto x = upload<TypeParam>(std::vector<double>{1, 1});
  const Refinement result = refine(this->context(), a, x, x, [](const auto& /*r*/) {});
  constexpr std::uint64_t quiet_nan = 0x7ff8000000000000;
  EXPECT_EQ(detail::bit_cast<std::uint64_t>(result.backward_error) & quiet_nan, quiet_nan);
  EXPECT_TRUE(result.steps == 0 && !result.converged);
  EXPECT_TRUE(std::isnan(backward_error(this->context(), a, x, x)));
}

TYPED_TEST(Sparse, ANormThatOverflowsExcusesNoResidual) {
  const auto a = app::make_crs<MatrixSpace<TypeParam>, double>({{{0, 1e308}, {1, -1e308}}, {{1, 1e308}}}, 2);
  const auto x = upload<TypeParam>(std::vector<double>{1, 1});
  const auto b = upload<TypeParam>(std::vector<double>{0, 0});
  EXPECT_DOUBLE_EQ(backward_error(this->context(), a, x, b), 0.5);
  EXPECT_FALSE(refine(this->context(), a, x, b, [](const auto& /*r*/) {}).converged);
}

/// Rows (-1, diagonal, -1).
app::RowEntries<double> laplacian(int n, double diagonal) {
  app::RowEntries<double> rows(n);
  for (int i = 0; i < n; ++i) {
    for (int j = std::max(i - 1, 0); j < std::min(i + 2, n); ++j) {
      rows[i].emplace_back(j, i == j ? diagonal : -1);
    }
  }
  return rows;
}

template <class Exec>
std::pair<Refinement, std::vector<double>> refined_by_blocks(Context<Exec>& context,
                                                             const app::RowEntries<double>& rows,
                                                             const std::vector<double>& b, int block_size,
                                                             const RefineOptions& options = {}) {
  const auto a = app::make_crs<MatrixSpace<Exec>>(rows, static_cast<int>(rows.size()));
  const auto x = upload<Exec>(std::vector<double>(b.size()));
  const BlockJacobi blocks(context, a, block_size);
  const Refinement result = refine(
      context, a, x, upload<Exec>(b), [&](const auto& r) { blocks.apply(context, r, r); }, options);
  return {result, download(x)};
}

TYPED_TEST(Sparse, OneHugeRowDoesNotHideTheOthersErrors) {
  app::RowEntries<double> rows = laplacian(100, 2);
  rows[0][0].second = 2e30;
  for (const int block_size : {1, 4, 32, 100}) {
    const auto [result, x] = refined_by_blocks(this->context(), rows, std::vector<double>(100, 1), block_size);
    EXPECT_EQ(result.converged, block_size == 100);
    EXPECT_EQ(result.converged, std::abs(x[50] - 1250) < 1e-9);
    EXPECT_EQ(result.converged, result.backward_error < 1e-6);
  }
}

TYPED_TEST(Sparse, RefinementGoesOnUntilAPointSourceHasReachedEveryRow) {
  std::vector<double> b(12);
  b[0] = 1;
  const auto [result, x] = refined_by_blocks(this->context(), laplacian(12, 100), b, 2, {20, 1e-9});
  EXPECT_TRUE(result.converged) << result.steps << " steps, " << result.backward_error;
  EXPECT_NEAR(x[11] * 1e24, 1, 0.01);
}

TYPED_TEST(Sparse, LongRowsConvergeAtTheirRoundingError) {
  constexpr int n = 300;
  app::RowEntries<double> rows = random_sparse<double>(n, 3).second;
  std::vector<double> b(n);
  for (int i = 0; i < n; ++i) {
    for (auto& entry : rows[i]) {
      b[i] += entry.second = std::abs(entry.second);
    }
  }
  EXPECT_TRUE(refined_by_blocks(this->context(), rows, b, n).first.converged);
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
  EXPECT_TRUE(first.steps == 2 && !first.converged && first.backward_error < 0.1);

  const std::vector<double> kept = download(x);
  const Refinement harmful = refine(context, a, x, b, [](const auto& /*r*/) {});
  EXPECT_TRUE(harmful.steps == 0 && !harmful.converged);
  EXPECT_EQ(download(x), kept);

  const Refinement rest = refine(context, a, x, b, by_blocks, {30, 1e-15});
  EXPECT_TRUE(rest.converged && rest.steps < 30);
  EXPECT_LE(backward_error(context, a, x, b), 1e-15);
}

TYPED_TEST(Sparse, EachCallRejectsAColumnOrOffsetThatIsOutOfRange) {
  constexpr int n = 9;
  const app::RowEntries<double> rows = random_sparse<double>(n, 3).second;
  const auto good = app::make_crs<MatrixSpace<TypeParam>>(rows, n);
  const std::vector<double> ones(n, 1);
  const auto x = upload<TypeParam>(ones);
  const auto z = upload<TypeParam>(ones);
  auto& context = this->context();
  const BlockJacobi blocks(context, good, 4);
  blocks.apply(context, x, z);
  const std::vector<double> preconditioned = download(z);

  using Indices = std::vector<int>;
  const auto add_one = [](Indices& all) {
    std::transform(all.begin(), all.end(), all.begin(), [](int i) { return i + 1; });
  };
  const std::function<void(Indices&, Indices&)> spoilers[] = {
      [&](Indices& /*starts*/, Indices& columns) { add_one(columns); },
      [&](Indices& starts, Indices& /*columns*/) { add_one(starts); },
      [](Indices& /*starts*/, Indices& columns) { columns[0] = -1; },
      [](Indices& /*starts*/, Indices& columns) { columns.back() = 1 << 30; },
      [](Indices& starts, Indices& /*columns*/) { starts[0] = -1; },
      [](Indices& starts, Indices& /*columns*/) { starts[4] = 1 << 30; },
      [](Indices& starts, Indices& /*columns*/) { std::swap(starts[4], starts[5]); }};
  const auto rejected = [](const std::function<void()>& call) {
    return throws<std::runtime_error>("count from 0", call);
  };
  for (const auto& spoil : spoilers) {
    Indices starts = download(good.graph.row_map);
    Indices columns = download(good.graph.entries);
    spoil(starts, columns);
    auto a = app::make_crs<MatrixSpace<TypeParam>>(rows, n);
    a.graph.row_map = upload<MatrixSpace<TypeParam>>(starts);
    a.graph.entries = upload<MatrixSpace<TypeParam>>(columns);
    EXPECT_TRUE(rejected([&] { sort_rows(this->exec(), a); }));
    sort_rows(context, a);
    EXPECT_TRUE(rejected([&] { context.wait(); }));
    EXPECT_TRUE(rejected([&] { (void)BlockJacobi(context, a, 4); }));
    EXPECT_TRUE(rejected([&] { blocks.refactor(context, a); }));
    EXPECT_TRUE(rejected([&] { (void)backward_error(context, a, x, z); }));
    EXPECT_TRUE(rejected([&] { refine(context, a, x, z, [](const auto& /*r*/) {}); }));
    sort_rows(context, a);  // a later call that waits reports this one's matrix
    EXPECT_TRUE(rejected([&] { (void)backward_error(context, good, x, z); }));
    EXPECT_EQ(download(a.graph.entries), columns);
    EXPECT_EQ(download(a.values), download(good.values));
  }
  EXPECT_EQ(download(x), ones);
  blocks.apply(context, x, z);
  EXPECT_EQ(download(z), preconditioned);
}

TYPED_TEST(Sparse, EveryCallStaysOnItsInstanceAndOpensARegion) {
  constexpr int n = 400;
  const auto a = app::make_crs<MatrixSpace<TypeParam>>(random_sparse<double>(n, 900).second, n);
  const auto b = upload<TypeParam>(random_matrix<double>(n, 1).entries);
  const auto x = upload<TypeParam>(std::vector<double>(n));
  Context context(two_instances(this->exec()).second);
  std::optional<BlockJacobi<double, TypeParam>> blocks;  // Kokkos 3 launches an empty loop when it frees them
  Kokkos::fence();
  const Events events = events_of([&] {
    sort_rows(context, a);
    blocks.emplace(context, a, 16);
    EXPECT_EQ(refine(context, a, x, b, [&](const auto& r) { blocks->apply(context, r, r); }, {1}).steps, 1);
    EXPECT_LT(backward_error(context, a, x, b), 0.1);
  });
  EXPECT_EQ(events.instances, events_of([&] { sort_rows(context, a); }).instances);
  context.wait();
  for (const std::string& label : events.kernels) {
    EXPECT_EQ(label.rfind("tessel::", 0), 0U) << label;
  }
  EXPECT_EQ(events.regions,
            (std::vector<std::string>{"tessel::sort_rows", "tessel::BlockJacobi::refactor", "tessel::refine",
                                      "tessel::BlockJacobi::apply", "tessel::backward_error"}));
}

template <class T, class Exec>
std::tuple<std::vector<T>, double, double> refined_and_measured(const Exec& exec) {
  constexpr int n = 700;
  const auto a = app::make_crs<MatrixSpace<Exec>>(random_sparse<T>(n, 90).second, n);
  const auto b = upload<Exec>(random_matrix<T>(n, 1).entries);
  const auto x = upload<Exec>(std::vector<T>(n));
  const BlockJacobi blocks(exec, a, 8);
  const Refinement result = refine(exec, a, x, b, [&](const auto& r) { blocks.apply(exec, r, r); }, {3});
  EXPECT_EQ(result.steps, 3);
  return {download(x), result.backward_error, backward_error(exec, a, x, b)};
}

TYPED_TEST(Sparse, RefinementHasSerialsBits) {
  EXPECT_EQ(refined_and_measured<double>(this->exec()), refined_and_measured<double>(Kokkos::Serial()));
  EXPECT_EQ(refined_and_measured<Complex>(this->exec()), refined_and_measured<Complex>(Kokkos::Serial()));
}

/// Row i has i % 9 entries. A fifth of the way in, x has the given number.
template <class T>
void compare_compiled_errors_with_the_step(T odd) {
  using namespace detail::sparse;
  constexpr int n = 700;
  std::vector<int> starts{0};
  std::vector<int> columns;
  for (int i = 0; i < n; ++i) {
    std::generate_n(std::back_inserter(columns), i % 9, [&] { return static_cast<int>(columns.size() * 31 % n); });
    starts.push_back(static_cast<int>(columns.size()));
  }
  const std::vector<T> values = random_matrix<T>(starts.back(), 1).entries;
  std::vector<T> sides = random_matrix<T>(n, 2).entries;
  sides[n / 5] = odd;
  const auto measure = [&](bool compiled, const detail::Share& share) {
    std::vector<T> r(n);
    const RowErrors<T> step{{{starts.data(), 1, 4}, {columns.data(), 1, 4}, {values.data()}},
                            n,
                            n,
                            {sides.data()},
                            {sides.data() + n},
                            {r.data()}};
    detail::u64 maxima[measures] = {};
    compiled ? step.measure_on_cpu(share, maxima) : detail::take_share(step, share, maxima);
    std::replace_if(
        r.begin(), r.end(), [](T x) { return std::isnan(x); }, T{77});
    return std::pair(r, std::vector(maxima, maxima + measures));
  };
  for (const int parts : {1, 50}) {
    for (int part = 0; part < parts; ++part) {
      ASSERT_EQ(measure(true, {n, part, parts}), measure(false, {n, part, parts})) << odd << " in part " << part;
    }
  }
}

TEST(SparseErrors, TheCompiledCodeHasTheBitsOfTheStep) {
  const auto with_each_number = [](auto zero) {
    using Limits = std::numeric_limits<decltype(zero)>;
    for (const auto odd : {zero, Limits::denorm_min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
      compare_compiled_errors_with_the_step(odd);
    }
  };
  with_each_number(0.0F);
  with_each_number(0.0);
}

TYPED_TEST(Sparse, BackwardErrorsOfComplexAndOblongMatrices) {
  const auto a = app::make_crs<MatrixSpace<TypeParam>, Complex>({{{0, Complex(3, 4)}, {1, Complex(0, 1)}}}, 3);
  const auto x = upload<TypeParam>(std::vector<Complex>{{0, 1}, {2, 0}, {6, 8}});
  const auto b = upload<TypeParam>(std::vector<Complex>{{0, 2}});
  EXPECT_EQ(backward_error(this->context(), a, x, b), 5.0 / (6 * 10 + 2));  // A x is -4 + 5i
  const auto tall = app::make_crs<MatrixSpace<TypeParam>, double>({{{0, 2}}, {}, {{0, -1}}}, 1);
  EXPECT_EQ(backward_error(this->context(), tall, upload<TypeParam>(std::vector<double>{1}),
                           upload<TypeParam>(std::vector<double>{2, 0, 6})),
            7.0 / (2 + 6));
}

TYPED_TEST(Sparse, BadArgumentsAreRejected) {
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
