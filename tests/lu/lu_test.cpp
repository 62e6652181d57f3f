#include <limits>
#include <tessel/lu.hpp>

#include "lu/plain_lu.hpp"
#include "support/events.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

enum class Storage { columns, rows, gaps };

/// A Dense matrix on a space, in one of three layouts.
template <class T, class Exec>
class Stored {
 public:
  Stored(const Dense<T>& a, Storage storage)
      : rows_(a.rows),
        cols_(a.cols),
        by_rows_(storage == Storage::rows),
        step_(storage == Storage::gaps ? 2 : 1),
        memory_(by_rows_ ? transposed(a).entries : a.entries, {1, step_}) {}

  [[nodiscard]] auto view() const {
    const Kokkos::LayoutStride layout(rows_, by_rows_ ? cols_ : step_, cols_, by_rows_ ? 1 : rows_ * step_);
    return app::Grid<T, Exec, Kokkos::LayoutStride>(memory_.view().data(), layout);
  }

  /// Column-major.
  [[nodiscard]] std::vector<T> entries() const {
    return by_rows_ ? transposed({cols_, rows_, memory_.values()}).entries : memory_.values();
  }

 private:
  static Dense<T> transposed(const Dense<T>& a) {
    Dense<T> result{a.cols, a.rows};
    for (int i = 0; i < a.rows; ++i) {
      for (int j = 0; j < a.cols; ++j) {
        result(j, i) = a(i, j);
      }
    }
    return result;
  }

  int rows_;
  int cols_;
  bool by_rows_;
  std::size_t step_;
  Guarded<T, Exec> memory_;
};

/// Holds lu_factor, and for a square matrix lu_solve and solve too, against the plain loops.
template <class Exec, class T>
void check_lu(Context<Exec>& context, const Dense<T>& input, Pivoting pivoting, Storage storage = Storage::columns,
              int sides = 1) {
  SCOPED_TRACE(testing::Message() << input.rows << " x " << input.cols << ", storage " << static_cast<int>(storage));
  const Factors<T> expected = plain_factor(input, pivoting);
  const Stored<T, Exec> a(input, storage);
  const Guarded<int, Exec> pivots(std::vector<int>(expected.pivots.size(), -5), {1, 2});
  const auto status = upload<Exec>(std::vector{-5});
  lu_factor(context, a.view(), pivots.view(), app::as_scalar(status), {pivoting});
  EXPECT_TRUE(same_bits(a.entries(), expected.lu.entries, Nans::all_equal));
  EXPECT_EQ(pivots.values(), expected.pivots);
  EXPECT_EQ(download(status)[0], expected.status);
  if (input.rows != input.cols) {
    return;
  }

  const Dense<T> right = random_matrix<T>(input.rows, sides, 9);
  const Dense<T> solution = plain_solve(expected, right);
  const Stored<T, Exec> b(right, storage);
  lu_solve(context, a.view(), pivots.view(), b.view());
  EXPECT_TRUE(same_bits(b.entries(), solution.entries, Nans::all_equal));

  const Stored<T, Exec> fresh_a(input, storage);
  const Stored<T, Exec> fresh_b(right, storage);
  app::overwrite(status, std::vector{-5});
  solve(context, fresh_a.view(), fresh_b.view(), app::as_scalar(status), {pivoting});
  EXPECT_TRUE(same_bits(fresh_a.entries(), expected.lu.entries, Nans::all_equal));
  EXPECT_TRUE(same_bits(fresh_b.entries(), solution.entries, Nans::all_equal));
  EXPECT_EQ(download(status)[0], expected.status);
}

TESSEL_SUITE(Lu);

TYPED_TEST(Lu, EqualsPlainElimination) {
  std::vector<int> orders{0, 1, 2, 5, 31, 32, 33, 64, 65, 72, 73, 129};
  if (!this->is_reference) {
    orders.insert(orders.end(), {96, 257, 400});
  }
  for (const int n : orders) {
    for (const Storage storage : {Storage::columns, Storage::rows, Storage::gaps}) {
      check_lu(this->context(), random_matrix<double>(n, n, n), Pivoting::partial, storage, 1 + n % 6);
    }
    check_lu(this->context(), random_matrix<float>(n, n, n), Pivoting::partial);
    check_lu(this->context(), random_matrix<float>(n, n, n), Pivoting::none, Storage::rows);
  }
}

TYPED_TEST(Lu, RectangularMatrices) {
  for (const auto& [rows, cols] : std::vector<std::pair<int, int>>{
           {0, 100}, {100, 0}, {1, 9}, {9, 1}, {40, 70}, {70, 40}, {33, 150}, {150, 65}, {1100, 3}}) {
    check_lu(this->context(), random_matrix<double>(rows, cols), Pivoting::partial, Storage::columns);
    check_lu(this->context(), random_matrix<double>(rows, cols), Pivoting::partial, Storage::rows);
  }
}

TYPED_TEST(Lu, ManyRightHandSidesAndNone) {
  for (const int sides : {0, 64, 65}) {
    check_lu(this->context(), random_matrix<double>(10, 10), Pivoting::partial, Storage::columns, sides);
  }
}

TYPED_TEST(Lu, TiesZerosAndNonFiniteEntries) {
  for (const int n : {20, 90}) {
    Dense<double> a = random_matrix<double>(n, n);
    std::transform(a.entries.begin(), a.entries.end(), a.entries.begin(), [](double x) { return x < 0 ? -1 : 1; });
    check_lu(this->context(), a, Pivoting::partial);
    check_lu(this->context(), a, Pivoting::none);
    for (const double special :
         {0.0, std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::infinity()}) {
      a = random_matrix<double>(n, n);
      for (int i = 0; i < n; ++i) {
        a(i, n - 9) = special == 0 || i % 7 == 3 ? special : a(i, n - 9);
      }
      EXPECT_EQ(plain_factor(a, Pivoting::partial).status, n - 8);
      check_lu(this->context(), a, Pivoting::partial);
    }
  }
}

template <class T>
Dense<T> tridiagonal(int n) {
  Dense<T> a = random_matrix<T>(n, n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      a(i, j) = std::abs(i - j) > 1 ? 0 : a(i, j);
    }
  }
  return a;
}

TYPED_TEST(Lu, FoundingCaseTridiagonalInOneLaunch) {
  for (const int n : {4, 40}) {
    check_lu(this->context(), tridiagonal<float>(n), Pivoting::partial);
    check_lu(this->context(), tridiagonal<float>(n), Pivoting::none);

    const Stored<float, TypeParam> a(tridiagonal<float>(n), Storage::columns);
    const auto b = upload<TypeParam>(std::vector<float>(n, 1));
    const auto pivots = upload<TypeParam>(std::vector<int>(n));
    const auto status = upload<TypeParam>(std::vector{0});
    const auto one_launch = std::vector<std::string>{"tessel::lu::small"};
    EXPECT_EQ(events_of([&] { lu_factor(this->exec(), a.view(), pivots, app::as_scalar(status)); }).kernels,
              one_launch);
    EXPECT_EQ(events_of([&] { solve(this->exec(), a.view(), b, app::as_scalar(status)); }).kernels, one_launch);
  }
}

/// Returns the status and the solution.
template <class Exec>
std::pair<int, std::vector<double>> solved(const Exec& exec, const Dense<double>& input,
                                           const std::vector<double>& right, Pivoting pivoting) {
  const Stored<double, Exec> a(input, Storage::columns);
  const auto b = upload<Exec>(right);
  const auto status = upload<Exec>(std::vector{-5});
  solve(exec, a.view(), b, app::as_scalar(status), {pivoting});
  return {download(status)[0], download(b)};
}

TYPED_TEST(Lu, AZeroDiagonalNeedsPivoting) {
  const Dense<double> a{2, 2, {0, -4, 5, 0}};
  EXPECT_EQ(solved(this->exec(), a, {15, -8}, Pivoting::partial), std::pair(0, std::vector<double>{2, 3}));
  EXPECT_EQ(solved(this->exec(), a, {15, -8}, Pivoting::none).first, 1);
}

TYPED_TEST(Lu, ASolutionThatIsNotFiniteIsNoSuccess) {
  for (const int n : {3, 80}) {
    std::vector<double> b(n, 1);
    b[1] = std::numeric_limits<double>::quiet_NaN();
    EXPECT_EQ(solved(this->exec(), random_matrix<double>(n, n), b, Pivoting::partial).first, n + 1);
  }
  EXPECT_EQ(solved(this->exec(), {1, 1, {1e-300}}, {1e300}, Pivoting::partial).first, 2);
}

TYPED_TEST(Lu, BadPivotsAreReportedAndChangeNothing) {
  const Stored<double, TypeParam> a(random_matrix<double>(3, 3), Storage::columns);
  const auto b = upload<TypeParam>(std::vector<double>{1, 2, 3});
  for (const int bad : {-1, 3, 1 << 30}) {
    const auto pivots = upload<TypeParam>(std::vector<int>{1, 2, bad});
    EXPECT_TRUE(throws<std::runtime_error>("lu_solve: pivots", [&] { lu_solve(this->exec(), a.view(), pivots, b); }));
    lu_solve(this->context(), a.view(), pivots, b);
    this->context().reserve(this->context().bytes() + 1000);  // the report outlives the workspace
    EXPECT_TRUE(throws<std::runtime_error>("lu_solve: pivots", [&] { this->context().wait(); }));
    EXPECT_NO_THROW(this->context().wait());
  }
  EXPECT_EQ(download(b), (std::vector<double>{1, 2, 3}));
}

TYPED_TEST(Lu, BadArgumentsChangeNothing) {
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
  EXPECT_EQ(download(memory), input);
}

TYPED_TEST(Lu, AnAugmentedMatrixHoldsBothSides) {
  const auto memory = upload<TypeParam>(std::vector<double>{4, 1, 6, 2, 5, 12});
  const auto augmented = app::as_grid<Kokkos::LayoutRight>(memory, 2, 3);
  const auto status = upload<TypeParam>(std::vector{-5});
  solve(this->exec(), Kokkos::subview(augmented, Kokkos::ALL, std::pair(0, 2)),
        Kokkos::subview(augmented, Kokkos::ALL, 2), app::as_scalar(status));
  EXPECT_EQ(download(memory), (std::vector<double>{4, 1, 1, 0.5, 4.5, 2}));
}

}  // namespace
}  // namespace tessel::test
