#include <limits>
#include <tessel/lu.hpp>

#include "lu/stored.hpp"
#include "support/events.hpp"
#include "support/spaces.hpp"
#include "support/told_device.hpp"

namespace tessel::test {
namespace {

constexpr double nan_of = std::numeric_limits<double>::quiet_NaN();

template <class T>
Dense<T> conjugated(Dense<T> a) {
  std::transform(a.entries.begin(), a.entries.end(), a.entries.begin(),
                 [](const T& x) { return detail::conjugate(x); });
  return a;
}

/// Holds lu_factor, and for square matrices lu_solve and solve too, against the plain loops.
template <class Exec, class T>
void check_lu(Context<Exec>& context, const Batch<T>& input, Storage storage = Storage::columns, int sides = 1,
              Pivoting pivoting = Pivoting::partial) {
  const int count = static_cast<int>(input.size());
  const int n = input[0].rows;
  SCOPED_TRACE(testing::Message() << count << " of " << n << " x " << input[0].cols << " of " << sizeof(T)
                                  << " bytes, storage " << static_cast<int>(storage) << ", sides " << sides);
  std::vector<Factors<T>> expected;
  for (const Dense<T>& one : input) {
    expected.push_back(plain_factor(one, pivoting));
  }
  const auto factors = batch_of<T>(count, [&](int s) { return expected[s].lu; });
  const Stored<T, Exec> a(input, storage);
  const auto pivots = unset_ints<Exec>(count, expected[0].pivots.rows, storage);
  const auto status = unset_ints<Exec>(count, 1, storage);
  lu_factor(context, a.matrices(), pivots.columns(), status.scalars(), {pivoting});
  EXPECT_TRUE(a.holds(factors));
  EXPECT_TRUE(pivots.holds(batch_of<int>(count, [&](int s) { return expected[s].pivots; })));
  EXPECT_TRUE(status.holds(batch_of<int>(count, [&](int s) { return Dense<int>{1, 1, {expected[s].status}}; })));
  if (n != input[0].cols) {
    return;
  }

  const auto right = batch_of<T>(count, [&](int s) { return random_matrix<T>(n, sides, 9 + s); });
  const auto solutions = batch_of<T>(count, [&](int s) { return plain_solve(expected[s], right[s]); });
  const Stored<T, Exec> b(right, storage);
  lu_solve(context, a.matrices(), pivots.columns(), b.matrices());
  EXPECT_TRUE(b.holds(solutions));

  const Stored<T, Exec> c(right, storage);
  lu_solve(context, a.matrices(), pivots.columns(), c.matrices(), {Transpose::conjugate});
  EXPECT_TRUE(c.holds(
      batch_of<T>(count, [&](int s) { return conjugated(plain_solve(expected[s], conjugated(right[s]), true)); })));

  const Stored<T, Exec> fresh_a(input, storage);
  const Stored<T, Exec> fresh_b(right, storage);
  const auto fresh_status = unset_ints<Exec>(count);
  solve(context, fresh_a.matrices(), fresh_b.matrices(), fresh_status.scalars(), {pivoting});
  EXPECT_TRUE(fresh_a.holds(factors));
  EXPECT_TRUE(fresh_b.holds(solutions));
  EXPECT_TRUE(fresh_status.holds(batch_of<int>(count, [&](int s) {
    return Dense<int>{1, 1, {solve_status(expected[s], solutions[s])}};
  })));
}

TESSEL_SUITE(Lu);

TYPED_TEST(Lu, EqualsPlainElimination) {
  std::vector<int> orders{0, 1, 2, 4, 5, 8, 9, 16, 17, 32, 33, 48, 49, 64, 65, 129};
  if (!small_inputs<TypeParam>()) {
    orders.insert(orders.end(), {96, 128, 257, 400});
  }
  for (const int n : orders) {
    check_lu(this->context(), random_batch<double>(1, n, n), Storage::columns, 1 + n % 6);
    check_lu(this->context(), random_batch<double>(1, n, n), n % 2 == 0 ? Storage::gaps : Storage::rows, 1 + n % 5);
    check_lu(this->context(), random_batch<float>(1, n, n), Storage::rows, 1,
             n % 2 == 0 ? Pivoting::none : Pivoting::partial);
  }
}

TYPED_TEST(Lu, ComplexNumbers) {
  for (const int n : {1, 3, 7, 16, 20, 32, 33, 70, small_inputs<TypeParam>() ? 49 : 290}) {
    check_lu(this->context(), random_batch<Complex>(n < 40 ? 5 : 1, n, n), storages[n % 4], 1 + n % 5);
    check_lu(this->context(), random_batch<Kokkos::complex<float>>(2, n, n), storages[(n + 1) % 4], 1 + n % 6);
  }
}

TYPED_TEST(Lu, BatchesInEveryLayout) {
  for (const int n : {1, 3, 4, 6, 8, 13, 16, 24, 32, 40, 64, 70}) {
    for (const Storage storage : storages) {
      const int count = small_inputs<TypeParam>() ? (n <= 4    ? 131
                                                     : n <= 16 ? 19
                                                     : n <= 32 ? 5
                                                               : 2)
                                                  : 3 + 9000 / (n * n);
      check_lu(this->context(), random_batch<double>(count, n, n), storage, 1 + (n + static_cast<int>(storage)) % 2);
    }
  }
  check_lu(this->context(), random_batch<float>(300, 3, 3), Storage::interleaved);
  check_lu(this->context(), random_batch<float>(small_inputs<TypeParam>() ? 2 : 35, 48, 48), Storage::gaps, 1,
           Pivoting::none);
  check_lu(this->context(), random_batch<double>(small_inputs<TypeParam>() ? 2 : 40, 131, 131), Storage::rows, 5);
}

/// A GPU's teams take more systems each as the batch grows, and share the sides of few.
TYPED_TEST(Lu, BatchesOfEachSizeWithSeveralSides) {
  for (const int count : {2, 70, small_inputs<TypeParam>() ? 300 : 60000}) {
    check_lu(this->context(), random_batch<float>(count, 5, 5), Storage::interleaved, 3);
    check_lu(this->context(), random_batch<double>(3 * count, 2, 2), Storage::columns, 3);
  }
}

TYPED_TEST(Lu, RectangularMatrices) {
  for (const auto& [rows, cols] : std::vector<std::pair<int, int>>{
           {0, 100}, {100, 0}, {1, 9}, {9, 1}, {20, 33}, {33, 20}, {40, 70}, {70, 40}, {33, 150}, {150, 65}}) {
    check_lu(this->context(), random_batch<double>(1, rows, cols), Storage::columns);
    check_lu(this->context(), random_batch<double>(small_inputs<TypeParam>() ? 3 : 17, rows, cols), Storage::rows);
  }
}

/// Each size of a panel's team, several teams, and more than can be resident.
TYPED_TEST(Lu, TallPanels) {
  for (const int rows : {128, 512, 513, 1100, small_inputs<TypeParam>() ? 2049 : 70000}) {
    check_lu(this->context(), random_batch<double>(1, rows, rows < 2000 ? 35 : 5));
  }
  check_lu(this->context(), random_batch<float>(small_inputs<TypeParam>() ? 3 : 70, 600, 7), Storage::rows);
  check_lu(this->context(), random_batch<Complex>(1, 700, 18), Storage::columns, 1, Pivoting::none);
}

#ifdef KOKKOS_ENABLE_CUDA
using OnlyCuda = testing::Types<Kokkos::Cuda>;
template <class Exec>
class CudaLu : public OnSpace<Exec> {};
TYPED_TEST_SUITE(CudaLu, OnlyCuda, SpaceNames);

/// As with a share of a device, the driver rejects a cooperative launch that the properties promise.
TYPED_TEST(CudaLu, TallPanelsNeedNoMoreTeamsThanTheInstanceHolds) {
  ToldDevice told;
  told.properties.multiProcessorCount *= 5;
  check_lu(this->context(), random_batch<double>(1, 512 * told.properties.multiProcessorCount, 3));
  check_lu(this->context(), random_batch<double>(3, 1100, 300));
  told.properties.cooperativeLaunch = 0;
  check_lu(this->context(), random_batch<double>(3, 1100, 300));
}
#endif

TESSEL_SUITE(StressLu);

/// Large enough for deep panels on a CPU, and for blocks with look-ahead on a GPU.
TYPED_TEST(StressLu, ALargeMatrix) {
  const int n = small_inputs<TypeParam>() ? 540 : 2500;
  check_lu(this->context(), random_batch<double>(1, n, n), Storage::columns, 5);
}

TESSEL_SUITE_ON(CpuLu, CpuSpaces);

/// Calls check() with the kernels of each width of vector that this processor has.
template <class Check>
void for_each_vector_width(const Check& check) {
  for (const int bytes : {16, 32, 64}) {
    SCOPED_TRACE(testing::Message() << "vectors of " << bytes << " bytes");
    detail::lu::limit_cpu_vectors(bytes);
    check();
  }
}

/// Each kernel, with lengths that leave its vectors and tiles part empty.
template <class T, class Exec>
void check_cpu_kernels(Context<Exec>& context) {
  for (const Storage storage : storages) {
    for (const auto& [count, n, sides] :
         {std::tuple{37, 7, 3}, {35, 18, 7}, {3, 27, 2}, {1, 83, 1}, {1, 51, 29}, {3, 51, 11}, {2, 51, 11}}) {
      check_lu(context, random_batch<T>(count, n, n), storage, sides);
    }
  }
  for (const int count : {2, 3, 7, 8, 13}) {
    check_lu(context, random_batch<T>(count, 43, 43), Storage::interleaved, 1 + count % 2);
  }
  check_lu(context, random_batch<T>(1, 149, 149), Storage::rows, 3);
  check_lu(context, random_batch<T>(1, 149, 149), Storage::columns, 27);
}

TYPED_TEST(CpuLu, EveryWidthOfVector) {
  for_each_vector_width([&] {
    check_cpu_kernels<float>(this->context());
    check_cpu_kernels<double>(this->context());
    check_cpu_kernels<Kokkos::complex<float>>(this->context());
    check_cpu_kernels<Complex>(this->context());
  });
}

/// Staged, moved apart in place, and solved in tiles for more sides than are taken at a time.
TYPED_TEST(CpuLu, LargeInterleavedMatrices) {
  check_lu(this->context(), random_batch<double>(19, 131, 131), Storage::interleaved, 4);
  check_lu(this->context(), random_batch<double>(5, 243, 243), Storage::interleaved, 7);
  check_lu(this->context(), random_batch<float>(2, 140, 30), Storage::interleaved);
  check_lu(this->context(), random_batch<double>(2, 133, 133), Storage::interleaved, 3);
  check_lu(this->context(), random_batch<float>(5, 243, 243), Storage::interleaved, 1);
  check_lu(this->context(), random_batch<Complex>(3, 50, 50), Storage::interleaved, 101);
}

TYPED_TEST(CpuLu, RowMajorSystemsThatAreTooSmallToShare) {
  check_lu(this->context(), random_batch<float>(1, 178, 178), Storage::rows, 3);
  check_lu(this->context(), random_batch<double>(1, 400, 40), Storage::rows);
}

/// Large enough for the threads to share the rows of one side, and a few sides.
TYPED_TEST(CpuLu, ThreadsShareASolve) {
  check_lu(this->context(), random_batch<Complex>(1, 549, 549), Storage::rows, 1);
  check_lu(this->context(), random_batch<Complex>(1, 201, 201), Storage::columns, 3);
  check_lu(this->context(), random_batch<double>(3, 397, 397), Storage::interleaved, 2);
}

TYPED_TEST(CpuLu, DeepPanels) {
  const int n = detail::lu::tuning::cpu::least_order_for_deep_panels + 7;
  const Batch<float> input = random_batch<float>(1, n, n);
  const Stored<float, TypeParam> a(input);
  const auto pivots = unset_ints<TypeParam>(1, n);
  const auto status = unset_ints<TypeParam>(1);
  lu_factor(this->context(), a.matrix(), pivots.column(), status.scalar());
  // The first columns of the factors are those of the first columns alone, but for the order of the rows of L.
  const Factors<float> first =
      plain_factor(Dense<float>{n, 300, {input[0].entries.begin(), input[0].entries.begin() + 300 * n}});
  Dense<float> got = a.values()[0];
  const Dense<int> rows = pivots.values()[0];
  for (int k = n - 1; k >= 300; --k) {
    got.swap_rows(k, rows(k, 0));
  }
  got.entries.resize(first.lu.entries.size());
  EXPECT_TRUE(same_bits(got.entries, first.lu.entries));
}

TYPED_TEST(Lu, ManyRightHandSidesAndNone) {
  for (const int sides : {0, 16, 17, 140}) {
    check_lu(this->context(), random_batch<double>(1, 10, 10), Storage::columns, sides);
  }
  check_lu(this->context(), random_batch<double>(1, 100, 100), Storage::rows, 140);
  check_lu(this->context(), random_batch<double>(1, 100, 100), Storage::columns, 0);
}

TYPED_TEST(Lu, TiesZerosAndNonFiniteEntries) {
  for (const int n : {20, 60, 90}) {
    Dense<double> a = random_matrix<double>(n, n);
    std::transform(a.entries.begin(), a.entries.end(), a.entries.begin(), [](double x) { return x < 0 ? -1 : 1; });
    check_lu(this->context(), Batch<double>{a});
    check_lu(this->context(), Batch<double>{a}, Storage::columns, 1, Pivoting::none);
    Batch<double> all{random_matrix<double>(n, n)};
    for (const double special : {0.0, nan_of, std::numeric_limits<double>::infinity()}) {
      a = all[0];
      for (int i = 0; i < n; ++i) {
        a(i, n - 9) = special == 0 || i % 7 == 3 ? special : a(i, n - 9);
      }
      EXPECT_EQ(plain_factor(a).status, n - 8);
      all.push_back(a);
    }
    // Zeros of both signs, and numbers whose products are subnormal.
    a = random_band<double>(n, 2, 3);
    std::transform(a.entries.begin(), a.entries.end(), all[0].entries.begin(), a.entries.begin(),
                   [](double x, double sign) { return x == 0 ? std::copysign(x, sign) : x; });
    all.push_back(a);
    a = all[0];
    std::transform(a.entries.begin(), a.entries.end(), a.entries.begin(), [](double x) { return x * 0x1p-1030; });
    all.push_back(a);
    check_lu(this->context(), all);
    if (!small_inputs<TypeParam>()) {  // enough for the CPU to take them as an interleaved batch
      check_lu(this->context(), batch_of<double>(19, [&](int s) { return all[s % all.size()]; }));
    }
  }
}

TYPED_TEST(Lu, FoundingCaseTridiagonalInOneLaunch) {
  for (const int n : {4, 40}) {
    const Batch<float> input{random_band<float>(n, 1, 1)};
    check_lu(this->context(), input);
    check_lu(this->context(), input, Storage::columns, 1, Pivoting::none);

    const Stored<float, TypeParam> a(input);
    const auto b = upload<TypeParam>(std::vector<float>(n, 1));
    const auto pivots = unset_ints<TypeParam>(1, n);
    const auto status = unset_ints<TypeParam>(1);
    const auto one_launch = std::vector<std::string>{"tessel::lu::small"};
    EXPECT_EQ(events_of([&] { lu_factor(this->exec(), a.matrix(), pivots.column(), status.scalar()); }).kernels,
              one_launch);
    EXPECT_EQ(events_of([&] { solve(this->exec(), a.matrix(), b, status.scalar()); }).kernels, one_launch);
  }
}

/// Returns the status and the solution.
template <class Exec>
std::pair<int, std::vector<double>> solved(const Exec& exec, const Dense<double>& input,
                                           const std::vector<double>& right, Pivoting pivoting) {
  const Stored<double, Exec> a({input});
  const auto b = upload<Exec>(right);
  const auto status = upload<Exec>(std::vector{-5});
  solve(exec, a.matrix(), b, app::as_scalar(status), {pivoting});
  return {download(status)[0], download(b)};
}

TYPED_TEST(Lu, AZeroDiagonalNeedsPivoting) {
  const Dense<double> a{2, 2, {0, -4, 5, 0}};
  EXPECT_EQ(solved(this->exec(), a, {15, -8}, Pivoting::partial), std::pair(0, std::vector<double>{2, 3}));
  EXPECT_EQ(solved(this->exec(), a, {15, -8}, Pivoting::none).first, 1);
}

TYPED_TEST(Lu, ASingularSystemDoesNotDisturbTheOthers) {
  const Stored<double, TypeParam> a(
      {{3, 3, {1, 0, 0, 0, 1, 0, 0, 0, 1}}, {3, 3, std::vector<double>(9, 2)}, {3, 3, {2, 0, 0, 0, 2, 0, 0, 0, 2}}},
      Storage::interleaved);
  const Stored<double, TypeParam> b(Batch<double>(3, {3, 1, {2, 4, 6}}));
  const auto status = unset_ints<TypeParam>(3);
  solve(this->exec(), a.matrices(), b.columns(), status.scalars());
  EXPECT_TRUE(status.holds(statuses({0, 2, 0})));
  EXPECT_EQ(b.values()[0].entries, (std::vector<double>{2, 4, 6}));
  EXPECT_EQ(b.values()[2].entries, (std::vector<double>{1, 2, 3}));
}

TYPED_TEST(Lu, ASolutionThatIsNotFiniteIsNoSuccess) {
  for (const int n : {3, 80}) {
    std::vector<double> b(n, 1);
    b[1] = nan_of;
    EXPECT_EQ(solved(this->exec(), random_matrix<double>(n, n), b, Pivoting::partial).first, n + 1);
  }
  EXPECT_EQ(solved(this->exec(), {1, 1, {1e-300}}, {1e300}, Pivoting::partial).first, 2);
}

}  // namespace
}  // namespace tessel::test
