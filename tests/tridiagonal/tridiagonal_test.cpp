#include <iterator>
#include <tessel/tridiagonal.hpp>

#include "support/events.hpp"
#include "tridiagonal/systems.hpp"

namespace tessel::test::gtsv {
namespace {

constexpr int longest_in_order = detail::tridiagonal::tuning::longest_in_order;

template <class Exec, class T>
void check_in_order(Context<Exec>& context, const Batch<T>& diagonals, int sides, Storage storage) {
  const int n = diagonals[0].rows;
  SCOPED_TRACE(testing::Message() << diagonals.size() << " of order " << n << ", storage "
                                  << static_cast<int>(storage));
  const Batch<T> right = random_sides<T>(diagonals.size(), n, sides);
  const Outcome<T> got = solve_both_ways(context, diagonals, right, {}, storage);
  for (std::size_t s = 0; s < diagonals.size(); ++s) {
    const Factors<T> dense = plain_factor(expanded(diagonals[s]));
    const Dense<T> solution = plain_solve(dense, right[s]);
    EXPECT_EQ(got.status[s], solve_status(dense, solution));
    EXPECT_TRUE(got.status[s] != 0 || got.solutions[s].entries == solution.entries) << "system " << s;
  }
}

TESSEL_SUITE(Tridiagonal);

TYPED_TEST(Tridiagonal, EqualsTheDenseSolve) {
  for (const int n : {0, 1, 2, 3, 7, 8, 9, 16, 17, 25, 40}) {
    for (const Storage storage : storages) {
      check_in_order(this->context(), random_diagonals<double>(n == 9 ? 150 : 4, n),
                     (n + static_cast<int>(storage)) % 3, storage);
    }
    check_in_order(this->context(), random_diagonals<float>(2, n), 1, Storage::rows);
    check_in_order(this->context(), random_diagonals<float>(19, n), 1, Storage::interleaved);
    check_in_order(this->context(), random_diagonals<Complex>(2, n), 2, Storage::interleaved);
  }
  check_in_order(this->context(), random_diagonals<double>(1, 300), 5, Storage::rows);
}

TYPED_TEST(Tridiagonal, ASingularSystemDoesNotDisturbTheOthers) {
  Batch<double> diagonals = random_diagonals<double>(4, 30);
  diagonals[0](20, 1) = diagonals[0](19, 2) = diagonals[0](21, 0) = 0;
  diagonals[2](9, 1) = std::numeric_limits<double>::infinity();
  EXPECT_EQ(plain_factor(expanded(diagonals[0])).status, 21);
  check_in_order(this->context(), diagonals, 1, Storage::interleaved);
  check_in_order(this->context(), diagonals, 3, Storage::rows);
}

// Enough systems for a CPU to take them in the lanes of its vectors, with some left over.
TYPED_TEST(Tridiagonal, TiesZerosAndNonFiniteEntries) {
  using Limits = std::numeric_limits<double>;
  const double odd[] = {
      0.0, -0.0, 1, -1, 1e-300, Limits::denorm_min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  for (const int n : {1, 2, 11}) {
    Batch<double> diagonals = random_diagonals<double>(99, n);
    for (int s = 0; s < 99; ++s) {
      Random random(n, s);
      for (double& entry : diagonals[s].entries) {
        entry = random.below(8) < 1U + s % 4 ? odd[random.below(s % 2 == 0 ? 4 : std::size(odd))] : entry;
      }
    }
    const Batch<double> right = random_sides<double>(99, n, 1);
    const Outcome<double> got = solve_both_ways(this->context(), diagonals, right, {}, Storage::interleaved);
    Context<Kokkos::Serial> serial;
    for (int s = 0; s < 99; ++s) {
      const Outcome<double> alone = solve_both_ways(serial, Batch<double>{diagonals[s]}, Batch<double>{right[s]}, {});
      EXPECT_EQ(got.status[s], alone.status[0]) << "system " << s << " of order " << n;
      EXPECT_TRUE(got.status[s] != 0 || same_bits(got.solutions[s].entries, alone.solutions[0].entries))
          << "system " << s << " of order " << n;
    }
  }
}

template <class Exec, class T>
void check_partitioned(Context<Exec>& context, const Batch<T>& diagonals, const TridiagonalOptions& options, int sides,
                       Storage storage) {
  const int n = diagonals[0].rows;
  SCOPED_TRACE(testing::Message() << diagonals.size() << " of order " << n << ", storage "
                                  << static_cast<int>(storage));
  const Batch<T> right = random_sides<T>(diagonals.size(), n, sides);
  const Outcome<T> got = solve_both_ways(context, diagonals, right, options, storage);
  Context<Kokkos::Serial> serial;
  for (std::size_t s = 0; s < diagonals.size(); ++s) {
    EXPECT_EQ(got.status[s], 0) << "system " << s;
    EXPECT_LT(backward_error(diagonals[s], got.solutions[s], right[s], options.periodic), 30) << "system " << s;
    const Outcome<T> alone = solve_both_ways(serial, Batch<T>{diagonals[s]}, Batch<T>{right[s]}, options);
    EXPECT_TRUE(got.solutions[s].entries == alone.solutions[0].entries) << "system " << s;
  }
}

/// Entries of magnitude 1 beside the diagonal keep a long system from being singular to working precision.
template <class T>
Batch<T> waves(int count, int n) {
  Batch<T> all = random_diagonals<T>(count, n);
  for (Dense<T>& a : all) {
    for (int i = 1; i < n; ++i) {
      a(i, 0) = a(i - 1, 2) = T(plain_size(a(i, 0)) > 0.5 ? 1 : -1);
    }
  }
  return all;
}

TYPED_TEST(Tridiagonal, LongSystemsAreBackwardStable) {
  for (const int n : {longest_in_order, longest_in_order + 1, longest_in_order + 2, 2048, 2049,
                      small_inputs<TypeParam>() ? 3007 : 200007}) {
    check_partitioned(this->context(), waves<double>(2, n), {}, 1 + n % 2, storages[n % 4]);
    check_partitioned(this->context(), random_diagonals<double>(1, n), {}, 1, Storage::columns);
  }
  check_partitioned(this->context(), waves<float>(2, 1500), {}, 2, Storage::interleaved);
  check_partitioned(this->context(), waves<float>(1, 2100), {}, 2, Storage::interleaved);
  check_partitioned(this->context(), waves<Complex>(2, 1500), {}, 1, Storage::rows);
}

TYPED_TEST(Tridiagonal, PeriodicSystemsAreBackwardStable) {
  for (const int n : {1, 2, 3, 7, 8, 9, 10, 17, 32, 33, 41, 130, 1100}) {
    check_partitioned(this->context(), random_diagonals<double>(n < 200 ? 3 : 1, n, true), {true}, 1 + n % 3,
                      storages[n % 4]);
    check_partitioned(this->context(), random_diagonals<Complex>(1, n, true), {true}, 1, Storage::columns);
  }
}

TYPED_TEST(Tridiagonal, AnyLengthMayBePartitioned) {
  const TridiagonalOptions partitioned{false, true};
  for (const int n : {1, 2, 9, 32, 33, 72, 129, 264, 512, 1023, 1024}) {
    check_partitioned(this->context(), waves<double>(n < 100 ? 31 : 3, n), partitioned, 1 + n % 2, storages[n % 4]);
    check_partitioned(this->context(), dominant<double>(5, n), partitioned, 1, Storage::interleaved);
  }
  for (const int n : {40, 1024}) {
    check_partitioned(this->context(), dominant<float>(9, n), partitioned, 1, Storage::rows);
    check_partitioned(this->context(), dominant<Complex>(2, n), partitioned, 2, Storage::rows);
    check_partitioned(this->context(), waves<Kokkos::complex<float>>(2, n), partitioned, 1, Storage::interleaved);
  }
}

// On a GPU, the lowest levels then get launches of their own.
TYPED_TEST(Tridiagonal, ManyPartitionedSystems) {
  const int count = detail::is_gpu<TypeParam> && !small_inputs<TypeParam>() ? 2500 : 80;
  check_partitioned(this->context(), waves<double>(count, 300), {false, true}, 1, Storage::interleaved);
  check_partitioned(this->context(), dominant<Complex>(count, 260), {true}, 1, Storage::rows);
}

// One thread in a kernel takes the phases of a partitioned system one by one, with no vectors and no scratch.
template <class T, class Exec>
void check_against_one_thread(Context<Exec>& context, const Batch<T>& diagonals, const TridiagonalOptions& options) {
  const int n = diagonals[0].rows;
  const Batch<T> right = random_sides<T>(diagonals.size(), n, 1);
  const Outcome<T> got = solve_both_ways(context, diagonals, right, options, Storage::rows);
  for (std::size_t s = 0; s < diagonals.size(); ++s) {
    const StoredDiagonals<T, Kokkos::Serial> a{Stored<T, Kokkos::Serial>({diagonals[s]})};
    const Stored<T, Kokkos::Serial> b({right[s]});
    const Kokkos::View<T*, Kokkos::HostSpace> workspace("workspace", tridiagonal_workspace<T>(n, 1, options));
    const int status = thread::tridiagonal_solve(a.one(0), a.one(1), a.one(2), b.column(), workspace, options);
    EXPECT_EQ(got.status[s], status) << "system " << s << " of order " << n;
    EXPECT_TRUE(status != 0 || b.holds({got.solutions[s]})) << "system " << s << " of order " << n;
  }
}

TYPED_TEST(Tridiagonal, APartitionedSystemHasTheBitsOfOneThread) {
  for (const int n : {64, 97, 300, 1100}) {
    const TridiagonalOptions options{n % 2 == 1, true};
    check_against_one_thread(this->context(), with_odd_entries(dominant<double>(12, n)), options);
    check_against_one_thread(this->context(), with_odd_entries(dominant<Complex>(12, n)), options);
  }
  // A GPU's largest teams take one or two of these each.
  for (const auto& [count, n] : {std::pair(2, 2048), {2, 4096}, {140, 1030}}) {
    if (count == 2 || !small_inputs<TypeParam>()) {
      check_against_one_thread(this->context(), dominant<double>(count, n), {true, true});
      check_against_one_thread(this->context(), random_diagonals<Complex>(count, n, false), {false, true});
    }
  }
  for (const int n : {5, 31, 128, 129, 130, 257}) {
    const TridiagonalOptions options{n % 2 == 1, true};
    check_against_one_thread(this->context(), random_diagonals<double>(7, n, options.periodic), options);
    check_against_one_thread(this->context(), at_all_scales(dominant<Complex>(7, n)), options);
    check_against_one_thread(this->context(), at_all_scales(dominant<float>(11, n)), options);
  }
  const Batch<double> diagonals = dominant<double>(1, 100);
  const Batch<double> right = random_sides<double>(1, 100, 1);
  EXPECT_NE(solve_both_ways(this->context(), diagonals, right, {false, true}).solutions[0].entries,
            solve_both_ways(this->context(), diagonals, right, {}).solutions[0].entries);
}

/// A cyclic shift has a zero in every place but one in each row, so no part can be solved by itself.
TYPED_TEST(Tridiagonal, PivotsCrossTheEdgesOfParts) {
  constexpr int n = 2001;
  for (const int which : {0, 2}) {
    Dense<double> shift{n, 3};
    const Dense<double> right = random_matrix<double>(n, 1);
    Dense<double> expected = right;
    for (int i = 0; i < n; ++i) {
      shift(i, which) = 2;
      expected((i + which - 1 + n) % n, 0) = right(i, 0) / 2;
    }
    const auto got = solve_both_ways(this->context(), Batch<double>{shift}, Batch<double>{right}, {true});
    EXPECT_EQ(got.status[0], 0);
    EXPECT_EQ(got.solutions[0].entries, expected.entries);
    EXPECT_NE(solve_both_ways(this->context(), Batch<double>{shift}, Batch<double>{right}, {}).status[0], 0);
  }
}

TYPED_TEST(Tridiagonal, ALongSystemsFailureIsNoSuccess) {
  constexpr int n = 1200;
  for (const int place : {0, 7, 8, 35, 512, n - 1}) {
    Batch<double> diagonals = waves<double>(3, n);
    Batch<double> right = random_sides<double>(3, n, 2);
    diagonals[0](place, 0) = diagonals[0](place, 1) = diagonals[0](place, 2) = 0;
    right[2](place, 1) = std::numeric_limits<double>::quiet_NaN();
    const std::vector<int> status = solve_both_ways(this->context(), diagonals, right, {}).status;
    EXPECT_TRUE(status[0] != 0 && status[1] == 0 && status[2] != 0) << place;
  }
}

template <class Exec, class T>
std::vector<int> statuses_of(Context<Exec>& context, const Batch<T>& diagonals, const TridiagonalOptions& options) {
  const int n = diagonals[0].rows;
  const Batch<T> right(diagonals.size(), {n, 1, std::vector<T>(n, T(1))});
  return solve_both_ways(context, diagonals, right, options, storages[n % 4]).status;
}

/// A batch of every kind of diffusion, by turns with no way out and with one.
template <class T, class Exec>
void check_diffusions(Context<Exec>& context, int n, bool periodic) {
  const int count = 2 * static_cast<int>(media.size());
  const Batch<T> all = batch_of<T>(count, [&](int s) { return diffusion<T>(n, periodic, media[s / 2], s % 2 == 0); });
  const std::vector<int> status = statuses_of(context, all, {periodic, true});
  for (int s = 0; s < count; ++s) {
    EXPECT_EQ(status[s] != 0, s % 2 == 0) << "system " << s << " of order " << n << ", " << sizeof(T) << " bytes";
  }
}

TYPED_TEST(Tridiagonal, ASingularPartitionedSystemIsNoSuccess) {
  for (const int n : {2, 3, 8, 9, 37, 100, longest_in_order + 1}) {
    for (const bool periodic : {false, true}) {
      check_diffusions<double>(this->context(), n, periodic);
      check_diffusions<float>(this->context(), n, periodic);
      check_diffusions<Complex>(this->context(), n, periodic);
    }
  }
  check_diffusions<double>(this->context(), small_inputs<TypeParam>() ? 2051 : 40003, false);
}

TYPED_TEST(Tridiagonal, ASingularStretchOrRingIsFoundWhereverItLies) {
  constexpr int n = 1300;
  Batch<double> all;
  for (const auto& [first, rows] : {std::pair(1, 5), {6, 4}, {20, 300}, {n - 70, 70}}) {
    Dense<double> a = waves<double>(1, n)[0];
    const Dense<double> stretch = diffusion<double>(rows, false, Medium::varying, true);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < 3; ++j) {
        a(i, j) = i >= first && i < first + rows ? stretch(i - first, j) : j == 1 ? 3 : a(i, j);
      }
    }
    all.push_back(a);
  }
  for (const int status : statuses_of(this->context(), all, {})) {
    EXPECT_NE(status, 0);
  }

  Dense<double> skew = random_matrix<double>(41, 3);  // and of odd order
  for (int i = 0; i < skew.rows; ++i) {
    skew(i, 1) = 0;
    skew((i + 1) % skew.rows, 0) = -skew(i, 2);
  }
  EXPECT_NE(statuses_of(this->context(), Batch<double>{skew}, {true})[0], 0);
}

template <class T, class Exec>
void check_poisson(Context<Exec>& context, int n, double tolerance) {
  const auto filled = [&](T value) { return upload<Exec>(std::vector<T>(n, value)); };
  const auto beside = filled(-1);
  const auto b = filled(1);
  const auto status = unset_ints<Exec>(1);
  const auto diagonal = filled(2);
  tridiagonal_solve(context, beside, diagonal, beside, b, status.scalar());
  context.wait();
  EXPECT_TRUE(status.holds(statuses({0}))) << n;
  EXPECT_NEAR(download(b)[n / 2] / (0.25 * n * (0.5 * n + 1)), 1, tolerance) << n;
}

TYPED_TEST(Tridiagonal, AnIllConditionedSystemIsStillSolved) {
  check_poisson<float>(this->context(), 4096, 0.05);
  check_poisson<double>(this->context(), small_inputs<TypeParam>() ? 1 << 12 : 1 << 24, 1e-3);
}

TYPED_TEST(Tridiagonal, ACopyOfFactorsOutlivesAChangeOfShape) {
  const StoredDiagonals<double, TypeParam> a{Stored<double, TypeParam>(waves<double>(1, 1100))};
  const StoredDiagonals<double, TypeParam> ring{Stored<double, TypeParam>(random_diagonals<double>(1, 1100, true))};
  const Stored<double, TypeParam> before(random_sides<double>(1, 1100, 1));
  const Stored<double, TypeParam> after(before.values());
  const auto status = unset_ints<TypeParam>(1);
  TridiagonalFactors<double, TypeParam> factors;
  tridiagonal_factor(this->exec(), a.one(0), a.one(1), a.one(2), factors, status.scalar());
  const auto copy = factors;
  tridiagonal_solve(this->exec(), copy, before.column());
  tridiagonal_factor(this->exec(), ring.one(0), ring.one(1), ring.one(2), factors, status.scalar(), {true});
  tridiagonal_solve(this->exec(), copy, after.column());
  EXPECT_TRUE(after.holds(before.values()));
}

TYPED_TEST(Tridiagonal, OneSystemWithFactorsThatAreReused) {
  const StoredDiagonals<double, TypeParam> a{Stored<double, TypeParam>({{2, 3, {0, 2, 4, 5, 1, 0}}})};
  const Stored<double, TypeParam> b({{2, 1, {6, 12}}});
  const auto status = unset_ints<TypeParam>(1);
  tridiagonal_solve(this->exec(), a.one(0), a.one(1), a.one(2), b.column(), status.scalar());
  EXPECT_TRUE(b.holds({{2, 1, {1, 2}}}));
  EXPECT_TRUE(status.holds(statuses({0})));

  auto& context = this->context();
  TridiagonalFactors<double, TypeParam> factors;
  const auto factor = [&] { tridiagonal_factor(context, a.one(0), a.one(1), a.one(2), factors, status.scalar()); };
  factor();
  EXPECT_EQ(events_of(factor).allocations.size(), 0U);
  const Stored<double, TypeParam> sides({{2, 2, {6, 12, 4, 2}}});
  tridiagonal_solve(context, factors, sides.matrix());
  EXPECT_TRUE(sides.holds({{2, 2, {1, 2, 1, 0}}}));
  EXPECT_EQ(factors.order(), 2);
}

TYPED_TEST(Tridiagonal, BadArgumentsChangeNothing) {
  const StoredDiagonals<double, TypeParam> a{Stored<double, TypeParam>(random_diagonals<double>(2, 4))};
  const Batch<double> right = random_sides<double>(3, 3, 1);
  const Stored<double, TypeParam> b(right);
  const auto status = unset_ints<TypeParam>(2);
  const auto& on = this->exec();
  EXPECT_TRUE(throws("b has 3 rows but diagonal has 4",
                     [&] { tridiagonal_solve(on, a.one(0), a.one(1), a.one(2), b.column(), status.scalar()); }));
  EXPECT_TRUE(throws("lower has 3 rows but diagonal has 4",
                     [&] { tridiagonal_solve(on, b.column(), a.one(1), a.one(2), a.one(0), status.scalar()); }));
  EXPECT_TRUE(throws("upper and b overlap",
                     [&] { tridiagonal_solve(on, a.one(0), a.one(1), a.one(2), a.one(2), status.scalar()); }));
  TridiagonalFactors<double, TypeParam> factors;
  EXPECT_TRUE(throws("b has 3 rows but the factorisation has 0", [&] { tridiagonal_solve(on, factors, b.column()); }));
  tridiagonal_factor(on, a.batch(0), a.batch(1), a.batch(2), factors, status.scalars());
  EXPECT_TRUE(throws("b is for 3 systems but the factorisation is for 2",
                     [&] { tridiagonal_solve(on, factors, b.columns()); }));
  EXPECT_TRUE(
      throws("b has rank 1 but the factors are of a batch", [&] { tridiagonal_solve(on, factors, b.column()); }));
  EXPECT_TRUE(b.holds(right));
}

}  // namespace
}  // namespace tessel::test::gtsv
