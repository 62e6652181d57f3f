// What the dense calls accept and reject.
#include <tessel/lu.hpp>

#include "lu/stored.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

TESSEL_SUITE(LuArguments);

TYPED_TEST(LuArguments, BadPivotsAreReportedAndChangeNothing) {
  for (const int n : {3, 70}) {
    const Stored<Complex, TypeParam> a(random_batch<Complex>(2, n, n));
    const Batch<Complex> right = random_batch<Complex>(2, n, 5);
    const Stored<Complex, TypeParam> b(right);
    for (const int bad : {-1, n, 1 << 30}) {
      Batch<int> rows(2, {n, 1});
      rows[1](2, 0) = bad;
      const Stored<int, TypeParam> pivots(rows);
      EXPECT_TRUE(throws<std::runtime_error>(
          "pivots holds", [&] { lu_solve(this->exec(), a.matrices(), pivots.columns(), b.matrices()); }));
      lu_solve(this->context(), a.matrices(), pivots.columns(), b.matrices(), {Transpose::conjugate});
      this->context().reserve(this->context().bytes() + 1000);  // the report outlives the workspace
      EXPECT_TRUE(throws<std::runtime_error>("pivots holds", [&] { this->context().wait(); }));
      EXPECT_NO_THROW(this->context().wait());
    }
    EXPECT_TRUE(b.holds(right));
  }
}

/// lu_factor never gives a pivot above its step, but a solve takes any row.
TYPED_TEST(LuArguments, PivotsMayPointUpwards) {
  for (const int n : {9, 100}) {
    Factors<double> factors{random_matrix<double>(n, n), {n, 1}, 0};
    for (int k = 0; k < n; ++k) {
      factors.pivots(k, 0) = k * k % 7 * (n / 7);
    }
    const Stored<double, TypeParam> a({factors.lu});
    const Stored<int, TypeParam> pivots({factors.pivots});
    for (const Transpose transpose : {Transpose::none, Transpose::transpose}) {
      const Stored<double, TypeParam> b({random_matrix<double>(n, 2)});
      lu_solve(this->context(), a.matrix(), pivots.column(), b.matrix(), {transpose});
      EXPECT_TRUE(b.holds({plain_solve(factors, random_matrix<double>(n, 2), transpose != Transpose::none)}));
    }
  }
}

TYPED_TEST(LuArguments, BatchesMustAgreeAndMayBeEmpty) {
  const Batch<double> input = random_batch<double>(3, 2, 2);
  const Stored<double, TypeParam> a(input);
  const Stored<double, TypeParam> b(random_batch<double>(2, 2, 1));
  const auto ints = unset_ints<TypeParam>(3, 2);
  const auto few = unset_ints<TypeParam>(2);
  const auto& on = this->exec();
  EXPECT_TRUE(throws("status is for 2 systems but a is for 3",
                     [&] { lu_factor(on, a.matrices(), ints.columns(), few.scalars()); }));
  EXPECT_TRUE(
      throws("b is for 2 systems but a is for 3", [&] { solve(on, a.matrices(), b.columns(), ints.scalars()); }));
  EXPECT_TRUE(throws("l is 2 x 1 and u is 2 x 2, but they must be 2 x 2",
                     [&] { lu_unpack(on, a.matrix(), b.matrix(), a.matrix()); }));
  EXPECT_TRUE(a.holds(input));
  using Space = typename TypeParam::memory_space;
  solve(on, Kokkos::View<double***, Space>("a", 0, 5, 5), Kokkos::View<double**, Space>("b", 0, 5),
        Kokkos::View<int*, Space>());
}

TYPED_TEST(LuArguments, BadArgumentsChangeNothing) {
  const std::vector<double> input = random_matrix<double>(3, 4).entries;
  const auto memory = upload<TypeParam>(input);
  const auto wide = app::as_grid(memory, 3, 4);
  const auto square = app::as_grid(memory, 3, 3);
  const auto b = upload<TypeParam>(std::vector<double>(2));
  const auto pivots = upload<TypeParam>(std::vector<int>(4));
  const auto status = app::as_scalar(pivots);
  const Kokkos::View<int, typename TypeParam::memory_space> no_status;
  const auto& on = this->exec();
  EXPECT_TRUE(
      throws("pivots has 4 elements but a, which is 3 x 4, needs 3", [&] { lu_factor(on, wide, pivots, status); }));
  EXPECT_TRUE(throws("a is 3 x 4 but must be square", [&] { solve(on, wide, b, status); }));
  EXPECT_TRUE(throws("b has 2 rows but a has 3", [&] { lu_solve(on, square, pivots, b); }));
  EXPECT_TRUE(throws("a and b overlap", [&] { solve(on, square, Kokkos::subview(wide, Kokkos::ALL, 2), status); }));
  EXPECT_TRUE(
      throws("status is not allocated", [&] { solve(on, square, Kokkos::subview(wide, Kokkos::ALL, 3), no_status); }));
  const auto three = Kokkos::subview(pivots, std::pair(1, 4));
  const Kokkos::View<int, typename TypeParam::memory_space> within_a(reinterpret_cast<int*>(memory.data() + 4));
  EXPECT_TRUE(throws("a and status overlap", [&] { lu_factor(on, square, three, within_a); }));
  EXPECT_TRUE(throws("a and log_magnitude overlap",
                     [&] { lu_log_determinant(on, square, three, app::as_scalar(b), app::as_scalar(memory)); }));
  EXPECT_EQ(download(memory), input);
}

TYPED_TEST(LuArguments, AnAugmentedMatrixHoldsBothSides) {
  const auto memory = upload<TypeParam>(std::vector<double>{4, 1, 6, 2, 5, 12});
  const auto augmented = app::as_grid<Kokkos::LayoutRight>(memory, 2, 3);
  const auto status = upload<TypeParam>(std::vector{-5});
  solve(this->exec(), Kokkos::subview(augmented, Kokkos::ALL, std::pair(0, 2)),
        Kokkos::subview(augmented, Kokkos::ALL, 2), app::as_scalar(status));
  EXPECT_EQ(download(memory), (std::vector<double>{4, 1, 1, 0.5, 4.5, 2}));
}

}  // namespace
}  // namespace tessel::test
