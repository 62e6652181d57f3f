// one_norm and lu_condition, against the norms of a matrix and of its inverse.
#include <limits>
#include <numeric>
#include <tessel/lu.hpp>

#include "lu/stored.hpp"
#include "support/events.hpp"
#include "support/spaces.hpp"
#include "toolchains/pinned_condition.hpp"

namespace tessel::test {
namespace {

TESSEL_SUITE(LuCondition);

template <class T>
double plain_one_norm(const Dense<T>& a) {
  double norm = 0;
  for (int j = 0; j < a.cols; ++j) {
    double sum = 0;
    for (int i = 0; i < a.rows; ++i) {
      sum += std::abs(standard(a(i, j)));
    }
    norm = std::max(norm, sum);
  }
  return norm;
}

template <class T>
double true_condition(const Dense<T>& a) {
  Dense<Complex> precise{a.rows, a.cols};
  Dense<Complex> identity{a.rows, a.cols};
  for (int k = 0; k < a.rows * a.cols; ++k) {
    precise.entries[k] = Complex(standard(a.entries[k]).real(), standard(a.entries[k]).imag());
    identity.entries[k] = k % (a.rows + 1) == 0 ? 1 : 0;
  }
  return 1 / plain_one_norm(precise) / plain_one_norm(plain_solve(plain_factor(precise), identity));
}

/// The estimator, driven by plain loops.
template <class T>
RealOf<T> plain_condition(const Dense<T>& a, double norm) {
  Factors<T> factors = plain_factor(a);
  std::iota(factors.pivots.entries.begin(), factors.pivots.entries.end(), 0);
  Dense<T> x{a.rows, 1};
  return detail::lu::estimate_condition(a.rows, norm, factors.status != 0, x.entries.data(), [&](bool transposed) {
    std::copy_n(plain_solve(factors, x, transposed).entries.begin(), a.rows, x.entries.begin());
  });
}

template <class Real>
struct Conditions {
  std::vector<Real> norms;
  std::vector<Real> estimates;
};

template <class Exec, class T>
Conditions<RealOf<T>> conditions_of(Context<Exec>& context, const Batch<T>& input, Storage storage = Storage::columns) {
  using Real = RealOf<T>;
  const Stored<T, Exec> a(input, storage);
  const Stored<Real, Exec> norms(Batch<Real>(input.size(), {1, 1, {-5}}), storage);
  const Stored<Real, Exec> estimates(Batch<Real>(input.size(), {1, 1, {-5}}), storage);
  const auto pivots = unset_ints<Exec>(input.size(), input[0].rows);
  const auto status = unset_ints<Exec>(input.size());
  one_norm(context, a.matrices(), norms.scalars());
  lu_factor(context, a.matrices(), pivots.columns(), status.scalars());
  poison_workspace(context);
  lu_condition(context, a.matrices(), norms.scalars(), estimates.scalars());
  context.wait();
  const auto flat = [](const Batch<Real>& all) {
    std::vector<Real> values(all.size());
    std::transform(all.begin(), all.end(), values.begin(), [](const Dense<Real>& one) { return one(0, 0); });
    return values;
  };
  return {flat(norms.values()), flat(estimates.values())};
}

template <class T, class Exec>
void check_estimates(Context<Exec>& context, int count, int n, Storage storage) {
  SCOPED_TRACE(testing::Message() << "order " << n << ", " << sizeof(T) << " bytes");
  const Batch<T> input = random_batch<T>(count, n, n);
  const auto [norms, estimates] = conditions_of(context, input, storage);
  for (int s = 0; s < count; ++s) {
    EXPECT_NEAR(norms[s] / plain_one_norm(input[s]), 1, 8 * std::numeric_limits<RealOf<T>>::epsilon());
    EXPECT_EQ(estimates[s], plain_condition(input[s], norms[s]));
    const double ratio = estimates[s] / true_condition(input[s]);
    EXPECT_TRUE(ratio > 0.99 && ratio < 4) << ratio;
  }
}

TYPED_TEST(LuCondition, IsNearTheTrueValueAndHasTheBitsOfPlainLoops) {
  int turn = 0;
  for (const auto& [count, n] : {std::pair(2, 1), {140, 3}, {20, 7}, {3, 33}, {2, 70}}) {
    const auto next_storage = [&] { return storages[turn++ % storages.size()]; };
    check_estimates<float>(this->context(), count, n, next_storage());
    check_estimates<double>(this->context(), count, n, next_storage());
    check_estimates<Complex>(this->context(), count, n, next_storage());
    check_estimates<Kokkos::complex<float>>(this->context(), count, n, next_storage());
    ++turn;
  }
  check_estimates<double>(this->context(), 1, 270, Storage::columns);
}

TYPED_TEST(LuCondition, HasThePinnedBits) {
  const ConditionEstimates estimates = condition_estimates(this->context());
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    EXPECT_EQ(estimates[i], pinned_condition_estimates[i]) << std::hexfloat << estimates[i];
  }
}

TYPED_TEST(LuCondition, FindsTheHilbertMatrixsWhateverItsScale) {
  const Batch<double> input = batch_of<double>(3, [](int s) {
    Dense<double> a{6, 6};
    for (int k = 0; k < 36; ++k) {
      a.entries[k] = std::ldexp(27720 / (k / 6 + k % 6 + 1), (s - 1) * 1005);
    }
    return a;
  });
  for (const double estimate : conditions_of(this->context(), input).estimates) {
    EXPECT_NEAR(estimate * 29070279, 1, 1e-7);
  }
}

TYPED_TEST(LuCondition, IsNeverLargeForASingularOrOverflowingMatrix) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::vector<double> estimates =
      conditions_of(this->context(), Batch<double>{{3, 3, {2, 0, 0, 0, 2, 0, 0, 0, 2}},
                                                   {3, 3, {.1, .4, .7, .2, .5, .8, .3, .6, .9}},
                                                   {3, 3, {1, 0, 0, 0, 1, 0, 0, std::nan(""), 1}},
                                                   {3, 3, {1, 2, 3, 2, 4, 6, 0, 0, 1}},
                                                   {3, 3, {0, 0, 0, 0, 0, 0, 0, 0, 0}},
                                                   {3, 3, {1, 0, 0, 0, infinity, 0, 0, 0, 1}},
                                                   {3, 3, {1e-200, 0, 0, 1, 1e-200, 0, 1, 1, 1e-200}}})
          .estimates;
  EXPECT_EQ(estimates[0], 1);
  EXPECT_LT(estimates[1], std::numeric_limits<double>::epsilon());
  EXPECT_TRUE(std::isnan(estimates[2]));
  EXPECT_EQ(std::vector(estimates.begin() + 3, estimates.end()), std::vector<double>(4, 0));

  for (int place = 0; place < 8; ++place) {
    Dense<double> factors{2, 2, {1, 0, 0, 1}};
    factors.entries[place % 4] = place < 4 ? infinity : std::nan("");
    EXPECT_EQ(lu_condition(this->context(), Stored<double, TypeParam>({factors}).matrix(), 1), 0) << place;
  }
}

TYPED_TEST(LuCondition, EveryFormAgreesAndAWarmOneNeitherAllocatesNorWaits) {
  const Dense<double> input = random_matrix<double>(9, 9);
  const Stored<double, TypeParam> a({input});
  const Stored<double, TypeParam> factors({plain_factor(input).lu});
  const Stored<double, TypeParam> norm({{1, 1}});
  const Stored<double, TypeParam> rcond({{1, 1}});
  Context<TypeParam>& context = this->context();
  const auto both = [&] {
    one_norm(context, a.matrix(), norm.scalar());
    lu_condition(context, factors.matrix(), norm.scalar(), rcond.scalar());
  };
  both();
  const Events events = events_of(both);
  EXPECT_EQ(events.allocations, std::vector<std::string>{});
  EXPECT_EQ(events.fences, std::vector<std::string>{});
  const double number = one_norm(this->exec(), a.matrix());
  const double estimate = lu_condition(this->exec(), factors.matrix(), number);
  EXPECT_EQ(number, plain_one_norm(input));
  EXPECT_EQ(estimate, plain_condition(input, number));
  EXPECT_EQ(estimate, lu_condition(context, factors.matrix(), norm.scalar()));
  EXPECT_TRUE(rcond.holds({{1, 1, {estimate}}}));
}

TYPED_TEST(LuCondition, TakesEmptyMatricesAndRejectsBadArguments) {
  using Space = typename TypeParam::memory_space;
  const auto& on = this->exec();
  const Kokkos::View<double**, Space> empty("a", 0, 0);
  const Kokkos::View<double*, Space> none;
  EXPECT_EQ(one_norm(on, empty), 0);
  EXPECT_EQ(lu_condition(on, empty, 0.0), 1);
  one_norm(on, Kokkos::View<double***, Space>("a", 0, 5, 5), none);
  lu_condition(on, Kokkos::View<double***, Space>("a", 0, 5, 5), none, none);

  const Stored<double, TypeParam> oblong({{2, 3, {1, -2, -3, 4, 5, 0}}});
  const Stored<double, TypeParam> a(random_batch<double>(3, 2, 2));
  const Stored<double, TypeParam> three(Batch<double>(3, {1, 1, {-1}}));
  EXPECT_EQ(one_norm(on, oblong.matrix()), 7);
  EXPECT_TRUE(std::isnan(lu_condition(on, a.matrix(), three.scalar())));
  EXPECT_TRUE(throws("a is 2 x 3 but must be square", [&] { (void)lu_condition(on, oblong.matrix(), 7); }));
  EXPECT_TRUE(throws("norm is -1, but may not be negative", [&] { (void)lu_condition(on, a.matrix(), -1); }));
  EXPECT_TRUE(throws("norm is for 0 systems", [&] { lu_condition(on, a.matrices(), none, three.scalars()); }));
  EXPECT_TRUE(
      throws("norm and rcond overlap", [&] { lu_condition(on, a.matrices(), three.scalars(), three.scalars()); }));
  EXPECT_TRUE(throws("a and norm overlap", [&] { one_norm(on, a.matrices(), a.scalars()); }));
}

}  // namespace
}  // namespace tessel::test
