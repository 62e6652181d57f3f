#include <tessel/banded.hpp>

#include "banded/bands_in_kernel.hpp"
#include "banded/oracles.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

template <class Oracle, class Exec, class T>
void check_banded(Context<Exec>& context, const Batch<T>& input, Widths widths, Storage storage, int sides = 1,
                  Pivoting pivoting = Pivoting::partial) {
  const int count = static_cast<int>(input.size());
  const int n = input[0].rows;
  SCOPED_TRACE(testing::Message() << count << " of order " << n << ", widths " << widths.lower << " and "
                                  << widths.upper << ", " << sizeof(T) << " bytes");
  const auto right = batch_of<T>(count, [&](int s) { return random_matrix<T>(n, sides, 5 + s); });
  std::vector<Expected<T>> expected;
  expected.reserve(count);
  for (int s = 0; s < count; ++s) {
    expected.push_back(Oracle::of(input[s], right[s], widths, pivoting));
  }
  const auto solutions = [&](int i) { return batch_of<T>(count, [&](int s) { return expected[s].solutions[i]; }); };
  for (const bool fused : {false, true}) {
    const Stored<T, Exec> band(
        batch_of<T>(count, [&](int s) { return band_storage(input[s], widths.lower, widths.upper); }), storage);
    const auto pivots = unset_ints<Exec>(count, n, storage);
    const auto status = unset_ints<Exec>(count);
    if (fused) {
      const Stored<T, Exec> b(right, storage);
      banded_factor_and_solve(context, band.matrices(), widths.lower, widths.upper, pivots.columns(), b.matrices(),
                              status.scalars(), {pivoting});
      EXPECT_TRUE(b.holds(solutions(0)));
    } else {
      banded_factor(context, band.matrices(), widths.lower, widths.upper, pivots.columns(), status.scalars(),
                    {pivoting});
    }
    for (int i = 0; i < (detail::is_real<T> ? 2 : 3) && !fused; ++i) {
      const Stored<T, Exec> b(right, storage);
      banded_solve(context, band.matrices(), widths.lower, widths.upper, pivots.columns(), b.matrices(),
                   {transposes[i]});
      EXPECT_TRUE(b.holds(solutions(i))) << "transposition " << i;
    }
    EXPECT_TRUE(band.holds(batch_of<T>(count, [&](int s) { return expected[s].factors.lu; })));
    EXPECT_TRUE(pivots.holds(batch_of<int>(count, [&](int s) { return expected[s].factors.pivots; })));
    EXPECT_TRUE(status.holds(batch_of<int>(count, [&](int s) {
      const Factors<T>& factors = expected[s].factors;
      return Dense<int>{1, 1, {fused ? solve_status(factors, expected[s].solutions[0]) : factors.status}};
    })));
  }
}

/// Some for each kernel, and for the edges between them.
constexpr Widths each_kernel[] = {{0, 0}, {0, 3}, {2, 0},  {1, 1},   {2, 2},   {1, 2},  {2, 6},  {4, 4},
                                  {5, 1}, {9, 8}, {0, 70}, {17, 40}, {32, 32}, {33, 2}, {3, 66}, {40, 37}};

TESSEL_SUITE(Banded);

TYPED_TEST(Banded, EqualsPlainElimination) {
  int turn = 0;
  for (const Widths widths : each_kernel) {
    for (const int n : {0, 1, 5, 43 + widths.lower + widths.upper}) {
      const int count = 1 + ++turn % 3;
      check_banded<ByPlainLoops>(this->context(), random_bands<double>(count, n, widths), widths,
                                 storages[(turn + turn / 4) % 4], 1 + turn / 3 % 2);
    }
    const int n = 20 + widths.lower + widths.upper;
    check_banded<ByPlainLoops>(this->context(), random_bands<Complex>(2, n, widths), widths, storages[turn / 4 % 4]);
    Batch<float> dominant = random_bands<float>(1, n, widths);
    for (int k = 0; k < n; ++k) {
      dominant[0](k, k) += 9;
    }
    check_banded<ByPlainLoops>(this->context(), dominant, widths, Storage::columns, 2, Pivoting::none);
  }
}

TYPED_TEST(Banded, ZerosAndNumbersThatAreNotFiniteSpreadAsInOneThread) {
  int turn = 0;
  for (const Widths widths : {Widths{1, 1}, {2, 2}, {2, 0}, {3, 5}, {11, 2}, {20, 20}, {35, 9}, {4, 70}}) {
    const int n = 37 + widths.lower + widths.upper;
    check_banded<ByOneThread>(this->context(), awkward_bands<double>(5, n, widths), widths, storages[++turn % 4]);
    check_banded<ByOneThread>(this->context(), awkward_bands<Complex>(turn % 2 == 0 ? 5 : 1, n, widths), widths,
                              storages[turn / 2 % 4]);
  }
}

TYPED_TEST(Banded, OneWideBand) {
  const auto check = [&](int n, Widths widths, Storage storage, int sides) {
    check_banded<ByOneThread>(this->context(), random_bands<double>(1, n, widths), widths, storage, sides);
  };
  check(200, {130, 140}, Storage::rows, 1);
  if (!small_inputs<TypeParam>()) {
    check(700, {70, 60}, Storage::rows, 11);
    check(600, {500, 1}, Storage::columns, 1);
  }
}

TESSEL_SUITE_ON(BandedOnCpus, CpuSpaces);

TYPED_TEST(BandedOnCpus, EveryWidthOfVectorGivesTheSameBits) {
  for (const int bytes : {16, 32, 64}) {
    detail::lu::limit_cpu_vectors(bytes);
    for (const Widths widths : {Widths{11, 4}, {37, 45}, {70, 2}}) {
      const auto check = [&](const auto& input) {
        check_banded<ByOneThread>(this->context(), input, widths,
                                  widths.lower == 37 ? Storage::rows : Storage::columns);
      };
      check(awkward_bands<double>(3, 150, widths));
      check(awkward_bands<float>(3, 150, widths));
      check(random_bands<Complex>(1, 150, widths));
      check(random_bands<Kokkos::complex<float>>(1, 150, widths));
    }
  }
}

/// Counts the predictions that were proved, and returns whether all of those were right.
template <class T>
bool proved_quotients_are_right(int& proved) {
  using Limits = std::numeric_limits<RealOf<T>>;
  std::vector<T> numbers = random_matrix<T>(100, 1).entries;
  for (const RealOf<T> size : {RealOf<T>{0}, RealOf<T>{1}, 1 - Limits::epsilon() / 2, 3 * Limits::denorm_min(),
                               Limits::min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
    numbers.insert(numbers.end(), {T(size), T(-size), numbers[0] * size, numbers[1] * size});
  }
  std::vector<T> predicted;
  std::vector<T> expected;
  for (const T& divisor : numbers) {
    for (const T& dividend : numbers) {
      if (const auto prediction = detail::banded::Pivot<T>(divisor).predict(dividend); prediction.proved) {
        EXPECT_TRUE(detail::lu::is_usable_pivot(divisor));
        predicted.push_back(prediction.value);
        expected.push_back(detail::quotient(dividend, divisor));
      }
    }
  }
  proved = static_cast<int>(predicted.size());
  return proved == 0 || std::memcmp(predicted.data(), expected.data(), sizeof(T) * proved) == 0;
}

TEST(BandedPivot, ProvesMostQuotientsAndNoWrongOne) {
  for (const auto check :
       {proved_quotients_are_right<float>, proved_quotients_are_right<double>, proved_quotients_are_right<Complex>}) {
    int proved = 0;
    EXPECT_TRUE(check(proved));
    EXPECT_GE(proved, TESSEL_LOOSE_MATH ? 0 : 100 * 100);
  }
}

TESSEL_SUITE_ON(BandedOnGpus, GpuSpaces);

/// The panels get shorter towards the end, so a band that starts too tall for any registers takes each kind in turn.
template <class T, class Exec>
void check_every_panel(Context<Exec>& context, const Dense<T>& a, Widths widths) {
  const Factors<T> expected = ByOneThread::of(a, {a.rows, 0}, widths, Pivoting::partial).factors;
  const Stored<T, Exec> band({band_storage(a, widths.lower, widths.upper)});
  const auto pivots = unset_ints<Exec>(1, a.rows);
  const auto status = unset_ints<Exec>(1);
  factor_with_small_teams(context, band.matrix(), {widths.lower, widths.upper}, pivots.column(), status.scalar(), 32);
  EXPECT_TRUE(band.holds({expected.lu}));
  EXPECT_TRUE(pivots.holds({expected.pivots}));
  EXPECT_TRUE(status.holds(statuses({expected.status})));
}

TYPED_TEST(BandedOnGpus, EveryKindOfPanelGivesTheSameFactors) {
  constexpr int n = 190;
  constexpr Widths widths{150, 9};
  check_every_panel(this->context(), random_bands<double>(1, n, widths)[0], widths);
  check_every_panel(this->context(), awkward_bands<double>(5, n, widths)[4], widths);
  check_every_panel(this->context(), random_bands<float>(1, n, widths)[0], widths);
  check_every_panel(this->context(), awkward_bands<Complex>(5, n, widths)[4], widths);
}

/// Their updates take several waves of teams, beside which the next panels are eliminated.
TYPED_TEST(BandedOnGpus, TallPanelsOfSeveralSystemsLookAhead) {
  constexpr Widths widths{500, 40};
  const int count = small_inputs<TypeParam>() ? 2 : 5;
  const int n = small_inputs<TypeParam>() ? 530 : 700;
  check_banded<ByOneThread>(this->context(), random_bands<double>(count, n, widths), widths, Storage::rows);
}

TYPED_TEST(Banded, ACrowdOfSystemsWithSomeSingular) {
  for (const Widths widths : {Widths{2, 2}, {4, 3}}) {
    const int count = widths.lower == 2 && !small_inputs<TypeParam>() ? 20001 : 601;
    Batch<double> input = random_bands<double>(count, 19, widths);
    for (int i = 0; i < 19; ++i) {
      input[7](i, 4) = 0;
      input[8](i, i) = 0;
    }
    EXPECT_EQ(plain_factor(input[7]).status, 5);
    for (const Storage storage : {Storage::interleaved, Storage::rows}) {
      check_banded<ByOneThread>(this->context(), input, widths, storage);
    }
  }
}

/// On a GPU each then has a thread that does its own loads.
TYPED_TEST(BandedOnGpus, NarrowSystemsThatFillTheDevice) {
  const int count = detail::device_of(this->exec()).sms * detail::banded::tuning::least_unstaged_per_sm + 3;
  for (const auto& [n, widths] : {std::pair(1, Widths{2, 2}), {7, {2, 2}}, {10, {1, 2}}}) {
    Batch<double> input = random_bands<double>(count, n, widths);
    const Batch<double> awkward = awkward_bands<double>(9, n, widths);
    std::copy(awkward.begin(), awkward.end(), input.begin() + 60);
    check_banded<ByOneThread>(this->context(), input, widths, Storage::interleaved, n == 7 ? 1 : 2);
  }
}

/// On a GPU, fewer would get a team each.
TYPED_TEST(Banded, MoreMiddlingSystemsThanSms) {
  const int count = small_inputs<TypeParam>() ? 3 : 140;
  for (const Widths widths : {Widths{2, 6}, {9, 8}, {16, 16}, {32, 32}}) {
    check_banded<ByOneThread>(this->context(), random_bands<double>(count, 70, widths), widths, Storage::rows);
    check_banded<ByOneThread>(this->context(), random_bands<Complex>(count, 21, widths), widths, Storage::interleaved);
  }
}

/// A CPU's threads copy so many apart.
TYPED_TEST(Banded, ManyComplexNarrowSystemsSideBySide) {
  const int count = small_inputs<TypeParam>() ? 3 : 400;
  for (const Widths widths : {Widths{0, 0}, {1, 1}, {2, 0}, {2, 2}}) {
    check_banded<ByOneThread>(this->context(), random_bands<Complex>(count, 11, widths), widths, Storage::interleaved);
  }
}

/// A CPU's threads solve so few one by one.
TYPED_TEST(Banded, AFewRunsOfNarrowSystemsSideBySide) {
  constexpr Widths widths{2, 1};
  const int count = small_inputs<TypeParam>() ? 3 : 70;
  check_banded<ByOneThread>(this->context(), random_bands<double>(count, 11, widths), widths, Storage::interleaved, 2);
  check_banded<ByOneThread>(this->context(), random_bands<Complex>(count, 11, widths), widths, Storage::interleaved);
}

TYPED_TEST(Banded, ManySides) {
  constexpr Widths widths{19, 2};
  check_banded<ByOneThread>(this->context(), awkward_bands<double>(3, 37, widths), widths, Storage::rows,
                            detail::banded::tuning::many_sides / 3 + 1);
}

TYPED_TEST(Banded, ASolutionThatOverflowsHasStatusNPlusOne) {
  for (const int width : {1, 5, 40}) {
    constexpr int n = 50;
    Dense<double> a{n, n};
    for (int k = 0; k < n; ++k) {
      a(k, k) = k == 20 ? 0x1p-1060 : 1;
    }
    const Stored<double, TypeParam> band({band_storage(a, width, width)});
    const Stored<double, TypeParam> b({random_matrix<double>(n, 1)});
    const auto pivots = unset_ints<TypeParam>(1, n);
    const auto status = unset_ints<TypeParam>(1);
    banded_factor_and_solve(this->exec(), band.matrix(), width, width, pivots.column(), b.column(), status.scalar());
    EXPECT_TRUE(status.holds(statuses({n + 1})));
  }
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
  for (const std::vector<int>& rows : {std::vector{2, 1, 2, 3, 4, 5}, std::vector{0, 1, 2, 2, 4, 5}}) {
    const Stored<int, TypeParam> outside({{6, 1, rows}});
    EXPECT_TRUE(throws<std::runtime_error>("pivots holds", [&] {
      banded_solve(this->exec(), band.matrix(), 1, 1, outside.column(), b.column(), {Transpose::transpose});
    }));
  }
  const auto solve_for = [&](const auto& sides) {
    return [&, sides] {
      banded_factor_and_solve(this->exec(), band.matrix(), 1, 1, pivots.column(), sides, status.scalar());
    };
  };
  EXPECT_TRUE(throws("b has 4", solve_for(band.column())));
  EXPECT_TRUE(throws("overlap", solve_for(Kokkos::subview(band.matrix(), 0, Kokkos::ALL))));
  EXPECT_TRUE(band.holds(input));
  EXPECT_TRUE(b.holds(right));
}

}  // namespace
}  // namespace tessel::test
