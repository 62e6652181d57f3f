// Batches with two leading indices.
#include "support/expect.hpp"
#include "tridiagonal/systems.hpp"

namespace tessel::test::gtsv {
namespace {

/// The inner nx x ny x n x k block of a larger array, whose indices lie in memory in a given order, fastest first.
template <class T, class Exec>
class Field {
  using Whole = Kokkos::View<T****, Kokkos::LayoutStride, typename Exec::memory_space>;

 public:
  /// System s is (s / ny, s % ny).
  Field(const Batch<T>& all, int nx, std::array<int, 4> order)
      : extents_{nx, static_cast<int>(all.size()) / nx, all[0].rows, all[0].cols} {
    for (const int d : order) {
      strides_[d] = size_;
      size_ *= extents_[d] + (d < 3 ? 1 : 0);
    }
    memory_ = upload<Exec>(laid_out(all));
  }

  [[nodiscard]] Whole whole() const {
    return Whole(memory_.data(), Kokkos::LayoutStride(extents_[0], strides_[0], extents_[1], strides_[1], extents_[2],
                                                      strides_[2], extents_[3], strides_[3]));
  }
  [[nodiscard]] auto columns(int j) const { return Kokkos::subview(whole(), Kokkos::ALL, Kokkos::ALL, Kokkos::ALL, j); }
  [[nodiscard]] auto scalars() const { return Kokkos::subview(whole(), Kokkos::ALL, Kokkos::ALL, 0, 0); }

  /// Gaps too.
  [[nodiscard]] testing::AssertionResult holds(const Batch<T>& all) const {
    return same_bits(download(memory_), laid_out(all), Nans::all_equal);
  }

 private:
  [[nodiscard]] std::vector<T> laid_out(const Batch<T>& all) const {
    std::vector<T> array(size_, 77);
    for (int s = 0; s < static_cast<int>(all.size()); ++s) {
      for (int e = 0; e < extents_[2] * extents_[3]; ++e) {
        array[s / extents_[1] * strides_[0] + s % extents_[1] * strides_[1] + e % extents_[2] * strides_[2] +
              e / extents_[2] * strides_[3]] = all[s].entries[e];
      }
    }
    return array;
  }

  std::array<int, 4> extents_;
  std::array<int, 4> strides_ = {};
  int size_ = 1;
  Kokkos::View<T*, typename Exec::memory_space> memory_;
};

constexpr std::array<int, 4> field_orders[] = {{0, 1, 2, 3}, {3, 2, 1, 0}, {1, 2, 0, 3}, {2, 0, 1, 3}};

/// System 2 is singular. The Views of one call differ in their layouts.
template <class Exec>
void check_field(Context<Exec>& context, int nx, int ny, int n, int order, const TridiagonalOptions& options) {
  SCOPED_TRACE(testing::Message() << nx << " x " << ny << " of order " << n << ", layout " << order);
  const int sides = 1 + order % 2;
  Batch<double> diagonals = dominant<double>(nx * ny, n);
  diagonals[2](n / 2, 0) = diagonals[2](n / 2, 1) = diagonals[2](n / 2, 2) = 0;
  const Batch<double> right = random_sides<double>(diagonals.size(), n, sides);
  Outcome<double> flat = solve_both_ways(context, diagonals, right, options);
  EXPECT_EQ(std::count(flat.status.begin(), flat.status.end(), 0), nx * ny - 1);

  const Field<double, Exec> a(diagonals, nx, field_orders[order]);
  const Field<double, Exec> b(right, nx, field_orders[order / 2 * 2]);
  const Field<double, Exec> again(right, nx, field_orders[3 - order]);
  const Batch<int> unset = statuses(std::vector<int>(diagonals.size(), -5));
  const Field<int, Exec> status(unset, nx, field_orders[0]);
  const Field<int, Exec> factor_status(unset, nx, field_orders[1]);
  TridiagonalFactors<double, Exec> factors;
  tridiagonal_factor(context, a.columns(0), a.columns(1), a.columns(2), factors, factor_status.scalars(), options);
  if (sides == 1) {
    tridiagonal_solve(context, a.columns(0), a.columns(1), a.columns(2), b.columns(0), status.scalars(), options);
    tridiagonal_solve(context, factors, again.columns(0));
  } else {
    tridiagonal_solve(context, a.columns(0), a.columns(1), a.columns(2), b.whole(), status.scalars(), options);
    tridiagonal_solve(context, factors, again.whole());
  }
  context.wait();
  EXPECT_EQ(factors.count(), nx * ny);
  EXPECT_TRUE(status.holds(statuses(flat.status)));
  EXPECT_TRUE(factor_status.holds(statuses(flat.status)));
  EXPECT_TRUE(b.holds(flat.solutions));
  flat.solutions[2].entries.assign(flat.solutions[2].entries.size(), detail::nan_of<double>());
  EXPECT_TRUE(again.holds(flat.solutions));
}

TESSEL_SUITE(TridiagonalField);

TYPED_TEST(TridiagonalField, ItsColumnsAreSolvedAsABatchIs) {
  for (int order = 0; order < 4; ++order) {
    check_field(this->context(), 9, 5, 6, order, {});
    check_field(this->context(), 3, 4, 37, order, {});
    check_field(this->context(), 4, 3, 70, order, {order < 2, true});
    check_field(this->context(), 1 + order % 2 * 2, 3 - order % 2 * 2, 20, order, {});
  }
  check_field(this->context(), 2, 3, 1030, 2, {});
}

TYPED_TEST(TridiagonalField, ItsShapesMustAgree) {
  using Space = typename TypeParam::memory_space;
  using Columns = Kokkos::View<double***, Space>;
  using Status = Kokkos::View<int**, Space>;
  const auto& on = this->exec();
  const Columns a("a", 2, 3, 4);
  const Columns b("b", 2, 3, 4);
  const Status status("status", 2, 3);
  EXPECT_TRUE(throws("b is for 3 x 2 systems but diagonal is for 2 x 3",
                     [&] { tridiagonal_solve(on, a, a, a, Columns("b", 3, 2, 4), status); }));
  EXPECT_TRUE(throws("upper has 5 rows but diagonal has 4",
                     [&] { tridiagonal_solve(on, a, a, Columns("upper", 2, 3, 5), b, status); }));
  EXPECT_TRUE(throws("status is for 2 x 2 systems but diagonal is for 2 x 3",
                     [&] { tridiagonal_solve(on, a, a, a, b, Status("status", 2, 2)); }));
  EXPECT_TRUE(throws("lower and b overlap", [&] { tridiagonal_solve(on, b, a, a, b, status); }));

  TridiagonalFactors<double, TypeParam> factors;
  tridiagonal_factor(on, a, a, a, factors, status);
  EXPECT_TRUE(throws("b is for 2 x 4 systems but the factorisation is for 2 x 3",
                     [&] { tridiagonal_solve(on, factors, Columns("b", 2, 4, 4)); }));
  EXPECT_TRUE(throws("b has rank 2 but the factors are of a batch with two indices",
                     [&] { tridiagonal_solve(on, factors, Kokkos::View<double**, Space>("b", 6, 4)); }));
}

TYPED_TEST(TridiagonalField, ItMayBeEmpty) {
  using Space = typename TypeParam::memory_space;
  for (const auto& [nx, ny, n] : {std::array<int, 3>{0, 3, 20}, {3, 0, 20}, {2, 3, 0}}) {
    const Kokkos::View<double***, Space> a("a", nx, ny, n);
    const Kokkos::View<double***, Space> b("b", nx, ny, n);
    const Kokkos::View<int**, Space> status("status", nx, ny);
    for (const bool partitioned : {false, true}) {
      Kokkos::deep_copy(status, -5);
      TridiagonalFactors<double, TypeParam> factors;
      tridiagonal_solve(this->exec(), a, a, a, b, status, {false, partitioned});
      const auto seen = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), status);
      EXPECT_EQ(std::count(seen.data(), seen.data() + seen.size(), 0), nx * ny);
      tridiagonal_factor(this->exec(), a, a, a, factors, status, {false, partitioned});
      tridiagonal_solve(this->exec(), factors, b);
      EXPECT_EQ(factors.count(), nx * ny);
    }
  }
}

}  // namespace
}  // namespace tessel::test::gtsv
