#include <tessel/banded.hpp>

#include "banded/bands.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

/// The factors are those of a plain loop, and the solution that of the dense one.
template <class Exec, class T>
void check_banded(Context<Exec>& context, const Batch<T>& input, int lower, int upper, Storage storage, int sides = 1,
                  Pivoting pivoting = Pivoting::partial) {
  const int count = static_cast<int>(input.size());
  const int n = input[0].rows;
  SCOPED_TRACE(testing::Message() << count << " of order " << n << ", widths " << lower << " and " << upper);
  std::vector<Factors<T>> expected;
  for (const Dense<T>& one : input) {
    expected.push_back(plain_factor(one, pivoting, lower));
  }
  const Stored<T, Exec> band(batch_of<T>(count, [&](int s) { return band_storage(input[s], lower, upper); }), storage);
  const auto pivots = unset_ints<Exec>(count, n, storage);
  const auto status = unset_ints<Exec>(count);
  banded_factor(context, band.matrices(), lower, upper, pivots.columns(), status.scalars(), {pivoting});
  EXPECT_TRUE(band.holds(batch_of<T>(count, [&](int s) { return band_storage(expected[s].lu, lower, upper, lower); })));
  EXPECT_TRUE(pivots.holds(batch_of<int>(count, [&](int s) { return expected[s].pivots; })));
  EXPECT_TRUE(status.holds(batch_of<int>(count, [&](int s) { return Dense<int>{1, 1, {expected[s].status}}; })));

  const auto right = batch_of<T>(count, [&](int s) { return random_matrix<T>(n, sides, 5 + s); });
  const Stored<T, Exec> b(right, storage);
  banded_solve(context, band.matrices(), lower, upper, pivots.columns(), b.matrices());
  const Batch<T> got = b.values();
  EXPECT_TRUE(b.holds(batch_of<T>(count, [&](int s) {
    return expected[s].status == 0 ? plain_solve(plain_factor(input[s], pivoting), right[s]) : got[s];
  })));
}

template <class T>
Batch<T> random_bands(int count, int n, int lower, int upper) {
  return batch_of<T>(count, [&](int s) { return random_band<T>(n, lower, upper, n + s); });
}

TESSEL_SUITE(Banded);

TYPED_TEST(Banded, EqualsPlainElimination) {
  int turn = 0;
  for (const auto& [lower, upper] : {std::pair(0, 0), {0, 3}, {2, 0}, {1, 1}, {2, 6}, {3, 3}, {9, 8}, {17, 40}}) {
    for (const int n : {0, 1, 5, 43}) {
      const int count = 1 + ++turn % 3;
      check_banded(this->context(), random_bands<double>(count, n, lower, upper), lower, upper, storages[turn % 4],
                   count);
    }
    check_banded(this->context(), random_bands<Complex>(2, 20, lower, upper), lower, upper, Storage::rows);
    check_banded(this->context(), random_bands<float>(1, 9, lower, upper), lower, upper, Storage::columns, 2,
                 Pivoting::none);
  }
}

TYPED_TEST(Banded, ACrowdOfSystemsWithSomeSingular) {
  Batch<double> input = random_bands<double>(detail::banded::tuning::many_systems + 3, 9, 4, 3);
  for (int i = 0; i < 9; ++i) {
    input[7](i, 4) = 0;
    input[8](i, i) = 0;
  }
  EXPECT_EQ(plain_factor(input[7]).status, 5);
  check_banded(this->context(), input, 4, 3, Storage::interleaved);
}

TYPED_TEST(Banded, OneUnknown) {
  for (const int upper : {0, 2}) {
    const Stored<double, TypeParam> band({band_storage<double>({1, 1, {4}}, 0, upper)});
    const Stored<double, TypeParam> b({{1, 1, {10}}});
    const auto pivots = unset_ints<TypeParam>(1);
    const auto status = unset_ints<TypeParam>(1);
    banded_factor(this->exec(), band.matrix(), 0, upper, pivots.column(), status.scalar());
    banded_solve(this->exec(), band.matrix(), 0, upper, pivots.column(), b.column());
    EXPECT_TRUE(b.holds({{1, 1, {2.5}}}));
  }
}

TYPED_TEST(Banded, BadArgumentsAndPivotsChangeNothing) {
  const Batch<double> input{random_matrix<double>(4, 6)};
  const Batch<double> right{random_matrix<double>(6, 1)};
  const Stored<double, TypeParam> band(input);
  const Stored<double, TypeParam> b(right);
  const auto pivots = unset_ints<TypeParam>(1, 6);
  const auto status = unset_ints<TypeParam>(1);
  const auto factor = [&](int lower, int upper, const auto& rows) {
    return
        [&, lower, upper] { banded_factor(this->exec(), band.matrix(), lower, upper, rows.column(), status.scalar()); };
  };
  EXPECT_TRUE(throws("band has 4 rows, but widths of 1 and 2 need 5", factor(1, 2, pivots)));
  EXPECT_TRUE(throws("neither may be negative", factor(-1, 2, pivots)));
  EXPECT_TRUE(throws("need 6442450942", factor(INT32_MAX, INT32_MAX, pivots)));
  EXPECT_TRUE(throws("pivots has 1 elements", factor(1, 1, status)));
  EXPECT_TRUE(throws<std::runtime_error>(
      "pivots holds", [&] { banded_solve(this->exec(), band.matrix(), 1, 1, pivots.column(), b.column()); }));
  EXPECT_TRUE(band.holds(input));
  EXPECT_TRUE(b.holds(right));
}

}  // namespace
}  // namespace tessel::test
