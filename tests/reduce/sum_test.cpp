// sum, dot and parallel_sum, against sums of 128-bit integers.
#include <algorithm>
#include <limits>
#include <numeric>
#include <tessel/sums.hpp>

#include "support/guarded.hpp"
#include "support/spaces.hpp"
#include "support/terms.hpp"

namespace tessel::test {
namespace {

/// The exact sum of multiples of 2^-90, rounded once.
template <class Result = double, class Real>
Result exactly(const std::vector<Real>& terms) {
  __extension__ __int128 total = 0;
  for (const Real term : terms) {
    const auto steps = static_cast<decltype(total)>(std::ldexp(double{term}, 90));
    EXPECT_EQ(std::ldexp(static_cast<double>(steps), -90), term);
    total += steps;
  }
  return std::ldexp(static_cast<Result>(total), -90);
}

/// Of 30 bits, from 2^-45 up, so that their products are multiples of 2^-90 too.
std::vector<double> short_reals(std::size_t n) {
  std::vector<double> terms = rough_reals<double>(n);
  for (double& term : terms) {
    term = std::ldexp(std::round(std::ldexp(term, 45)), -45);
  }
  return terms;
}

template <class Exec>
std::vector<std::size_t> sum_sizes() {
  return {0, 1, 15, 17, 511, 513, 1023, 1024, 2049, 8191, 8193, small_inputs<Exec>() ? 60001U : 4000003U};
}

TESSEL_SUITE(Sums);

TYPED_TEST(Sums, AreExactAtEverySizeAndPlacement) {
  for (const std::size_t n : sum_sizes<TypeParam>()) {
    const Placement placement = placements[n % 3];
    const auto doubles = rough_reals<double>(n);
    EXPECT_EQ(sum(this->context(), Guarded<double, TypeParam>(doubles, placement).view()), exactly(doubles)) << n;
    const auto floats = rough_reals<float>(n);
    const Guarded<float, TypeParam> on_space(floats, placement);
    EXPECT_EQ(sum(this->context(), on_space.view()), exactly<float>(floats)) << n;
    const auto wider = upload<TypeParam>(std::vector{1.0});
    sum(this->context(), on_space.view(), app::as_scalar(wider));
    EXPECT_EQ(download(wider)[0], exactly(floats)) << n;
  }
}

TYPED_TEST(Sums, TermsOfEveryMagnitudeCancel) {
  for (const int spread : {30, 100, 200, 400, 2097}) {
    for (const int top : {1023, 1010, 959, 0, -900}) {
      std::mt19937_64 random(spread);
      const double left = std::ldexp(1.375, std::max(top - spread, -1070));
      std::vector<double> terms{left};
      for (const double term : rough_reals<double>(3000)) {
        terms.push_back(std::ldexp(term, top - static_cast<int>(random() % spread)));
        terms.push_back(-terms.back());
      }
      std::shuffle(terms.begin(), terms.end(), random);
      EXPECT_EQ(sum(this->context(), upload<TypeParam>(terms)), left) << spread << " bits below 2^" << top;
    }
  }
}

TYPED_TEST(Sums, TakeAnyRankAndLayout) {
  using Memory = typename TypeParam::memory_space;
  const auto terms = rough_reals<double>(7 * 50 * 13);
  const auto storage = upload<TypeParam>(terms);
  const Kokkos::View<const double***, Kokkos::LayoutLeft, Memory> field(storage.data(), 7, 50, 13);
  EXPECT_EQ(sum(this->context(), field), exactly(terms));
  std::vector<double> inner;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (i % 7 >= 1 && i % 7 < 6 && i / 7 % 50 >= 2 && i / 350 < 12) {
      inner.push_back(terms[i]);
    }
  }
  EXPECT_EQ(sum(this->exec(), Kokkos::subview(field, std::pair(1, 6), std::pair(2, 50), std::pair(0, 12))),
            exactly(inner));
  const auto ones = upload<TypeParam>(std::vector<double>(inner.size(), 1));
  EXPECT_EQ(dot(this->context(), Kokkos::subview(field, std::pair(1, 6), std::pair(2, 50), std::pair(0, 12)),
                Kokkos::View<const double***, Kokkos::LayoutRight, Memory>(ones.data(), 5, 48, 12)),
            exactly(inner));
  EXPECT_EQ(sum(this->context(), Kokkos::subview(field, 3, 0, 0)), terms[3]);
  EXPECT_EQ(sum(this->context(), Kokkos::subview(field, Kokkos::ALL, std::pair(2, 2), Kokkos::ALL)), 0);
}

struct AddIndexProducts {
  KOKKOS_FUNCTION void operator()(int i, int j, Sum& total) const { total += static_cast<double>(i * j); }
};

TYPED_TEST(Sums, ThreadsMayShareALineOfABox) {
  constexpr int rows = 3;
  constexpr int length = 7001;
  const auto storage = upload<TypeParam>(std::vector<int>(rows * (length + 2), 1));
  const auto inside = Kokkos::subview(app::as_grid<Kokkos::LayoutRight>(storage, rows, length + 2), Kokkos::ALL,
                                      std::pair(1, length + 1));
  EXPECT_EQ(sum(this->context(), inside), rows * length);
  double total = 0;
  const Kokkos::MDRangePolicy<TypeParam, Kokkos::Rank<2>, Kokkos::IndexType<int>> box({0, 1}, {rows, length + 1});
  parallel_sum(this->context(), "products", box, AddIndexProducts(), total);
  EXPECT_EQ(total, (0 + 1 + 2) * (length * (length + 1) / 2));
}

TYPED_TEST(Sums, IntegersAreExactOrBadData) {
  for (const std::size_t n : sum_sizes<TypeParam>()) {
    const auto terms = integers_between<std::int8_t>(n, -100, 127);
    const auto total = upload<TypeParam>(std::vector<std::int64_t>{-1});
    sum(this->context(), Guarded<std::int8_t, TypeParam>(terms, placements[n % 3]).view(), app::as_scalar(total));
    EXPECT_EQ(download(total)[0], std::accumulate(terms.begin(), terms.end(), std::int64_t{0})) << n;
  }
  const auto total = [&](const auto& terms) { return sum(this->context(), upload<TypeParam>(terms)); };
  std::vector<std::int64_t> extremes(3000, INT64_MAX);
  extremes.resize(6000, -INT64_MAX);
  extremes.push_back(INT64_MIN);
  EXPECT_EQ(total(extremes), INT64_MIN);
  EXPECT_EQ(total(std::vector<std::uint64_t>{UINT64_MAX - 1, 1}), UINT64_MAX);
  extremes.push_back(-1);
  EXPECT_TRUE(throws<std::runtime_error>("overflows", [&] { (void)total(extremes); }));
  EXPECT_TRUE(throws<std::runtime_error>("overflows", [&] { (void)total(std::vector<std::uint64_t>{UINT64_MAX, 1}); }));
  EXPECT_TRUE(throws<std::runtime_error>("overflows", [&] { (void)total(std::vector<std::int8_t>{127, 1}); }));
  EXPECT_EQ(total(std::vector<std::int8_t>{127, 1, -2}), 126);
}

TYPED_TEST(Sums, DotAddsTheRoundedProducts) {
  for (const std::size_t n : sum_sizes<TypeParam>()) {
    const auto x = short_reals(n);
    const std::vector<double> y(x.rbegin(), x.rend());
    std::vector<double> products(n);
    std::transform(x.begin(), x.end(), y.begin(), products.begin(), std::multiplies());
    EXPECT_EQ(dot(this->context(), upload<TypeParam>(x), Guarded<double, TypeParam>(y, placements[n % 3]).view()),
              exactly(products))
        << n;
  }
  const auto x = upload<TypeParam>(std::vector{1 + 0x1p-30, -1.0});
  EXPECT_EQ(dot(this->exec(), x, upload<TypeParam>(std::vector{1 + 0x1p-30, 1.0})), 0x1p-29);  // with no 2^-60
  const auto six = upload<TypeParam>(std::vector{1.0, 2.0, 3.0, 4.0, 5.0, 6.0});
  EXPECT_EQ(dot(this->context(), app::as_grid(six, 2, 3), app::as_grid<Kokkos::LayoutRight>(six, 2, 3)),
            1 * 1 + 3 * 2 + 5 * 3 + 2 * 4 + 4 * 5 + 6 * 6);
  EXPECT_TRUE(throws("extent 0 is 2 in x but 6 in y", [&] { (void)dot(this->context(), x, six); }));
  EXPECT_TRUE(throws("overlap", [&] { dot(this->context(), six, six, app::as_scalar(six)); }));
}

TYPED_TEST(Sums, ComplexPartsAreSummedApartAndDotConjugates) {
  using Complex = Kokkos::complex<double>;
  const auto parts = short_reals(2 * 2501);
  std::vector<Complex> x;
  std::vector<double> terms[4];
  for (std::size_t i = 0; i < parts.size(); i += 2) {
    x.emplace_back(parts[i], parts[i + 1]);
  }
  const std::vector<Complex> y(x.rbegin(), x.rend());
  for (std::size_t i = 0; i < x.size(); ++i) {
    terms[0].push_back(x[i].real());
    terms[1].push_back(x[i].imag());
    terms[2].insert(terms[2].end(), {x[i].real() * y[i].real(), x[i].imag() * y[i].imag()});
    terms[3].insert(terms[3].end(), {x[i].real() * y[i].imag(), -x[i].imag() * y[i].real()});
  }
  const auto on_space = upload<TypeParam>(x);
  EXPECT_EQ(sum(this->context(), on_space), Complex(exactly(terms[0]), exactly(terms[1])));
  EXPECT_EQ(dot(this->context(), on_space, upload<TypeParam>(y)), Complex(exactly(terms[2]), exactly(terms[3])));
  const auto i = upload<TypeParam>(std::vector{Complex(0, 1)});
  EXPECT_EQ(dot(this->context(), i, upload<TypeParam>(std::vector{Complex(2, 0)})), Complex(0, -2));
}

template <class Exec>
struct AddTerms {
  struct Tag {};
  app::Vector<double, Exec> x;

  KOKKOS_FUNCTION void operator()(std::int64_t i, Sum& squares) const { squares += x(i) * x(i); }
  KOKKOS_FUNCTION void operator()(Tag /*tag*/, int i, Sum& positive, Sum& twice) const {
    if (x(i) > 0) {
      positive += x(i);
    }
    (twice += x(i)) -= -x(i);
  }
  KOKKOS_FUNCTION void operator()(int i, int j, int k, Sum& a, Sum& b, Sum& c, Sum& d, Sum& e, Sum& f, Sum& g,
                                  Sum& h) const {
    a += 1;
    b += i;
    c += j;
    d += k;
    e += i * j * k;
    f += x((i + 3) * 200 + j * 11 + k);
    g -= 0x1p-1074;
    h += 1 / static_cast<double>(i * i + j + k - 5);
  }
};

TYPED_TEST(Sums, ParallelSumTakesACountOrARangeAndVariablesOrViews) {
  for (const std::size_t n : sum_sizes<TypeParam>()) {
    const auto x = short_reals(n);
    const AddTerms<TypeParam> body{upload<TypeParam>(x)};
    const std::size_t first = n / 3;
    std::vector<double> squares;
    std::vector<double> positive;
    for (std::size_t i = 0; i < n; ++i) {
      squares.push_back(x[i] * x[i]);
      positive.push_back(i >= first ? std::max(x[i], 0.0) : 0);
    }
    double total = -1;
    parallel_sum(this->context(), "squares", n, body, total);
    EXPECT_EQ(total, exactly(squares)) << n;

    float narrow = -1;
    const auto twice = upload<TypeParam>(std::vector{-1.0});
    const Kokkos::RangePolicy<TypeParam, typename AddTerms<TypeParam>::Tag> range(first, n);
    parallel_sum(this->exec(), "two", range, body, narrow, app::as_scalar(twice));
    EXPECT_EQ(narrow, exactly<float>(positive)) << n;
    EXPECT_EQ(download(twice)[0], 2 * exactly(std::vector(x.begin() + first, x.end()))) << n;
  }
}

template <Kokkos::Iterate Order, class Exec>
void sum_a_box(const Context<Exec>& context) {
  const auto x = rough_reals<double>(2000);
  const Kokkos::MDRangePolicy<Exec, Kokkos::Rank<3, Order, Order>, Kokkos::IndexType<int>> box({-3, 0, 5}, {4, 17, 11});
  double r[8] = {};
  parallel_sum(context, "box", box, AddTerms<Exec>{upload<Exec>(x)}, r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7]);
  std::vector<double> visited(714);
  for (int place = 0; place < 7 * 17 * 6; ++place) {
    visited[place] = x[place / (17 * 6) * 200 + place / 6 % 17 * 11 + place % 6 + 5];
  }
  EXPECT_EQ(std::vector(r, r + 8), (std::vector<double>{714, 0, 714 * 8, 714 * 7.5, 0, exactly(visited),
                                                        -714 * 0x1p-1074, std::numeric_limits<double>::infinity()}));
}

TYPED_TEST(Sums, ParallelSumTakesABoxAndEightResults) {
  sum_a_box<Kokkos::Iterate::Left>(this->context());
  sum_a_box<Kokkos::Iterate::Right>(this->context());
}

TYPED_TEST(Sums, ParallelSumRejectsBadArguments) {
  const AddTerms<TypeParam> body{upload<TypeParam>(std::vector{1.0})};
  double total = 7;
  EXPECT_TRUE(throws("no range from 0 to -1", [&] { parallel_sum(this->context(), "", -1, body, total); }));
  EXPECT_EQ(total, 7);
  const Kokkos::View<double, typename TypeParam::memory_space> none;
  EXPECT_TRUE(throws("not allocated", [&] { parallel_sum(this->context(), "", 1, body, none); }));
  const Kokkos::RangePolicy<TypeParam, typename AddTerms<TypeParam>::Tag> range(0, 1);
  const auto one = app::as_scalar(body.x);
  EXPECT_TRUE(throws("overlap", [&] { parallel_sum(this->context(), "", range, body, one, one); }));
  EXPECT_EQ(this->context().bytes(), 0U);
}

struct ThrowLate {
  KOKKOS_FUNCTION void operator()([[maybe_unused]] std::int64_t i, Sum& total) const {
    total += 1;
    TESSEL_HOST_ONLY(if (i == 20000) { throw std::domain_error("the body"); })
  }
};

TEST(SumsOnReference, ABodyThatThrowsLeavesNothingInLaterSums) {
  const Context context{Reference()};
  double total = 0;
  EXPECT_THROW(parallel_sum(context, "throws", 30000, ThrowLate(), total), std::domain_error);
  parallel_sum(context, "ends", 20000, ThrowLate(), total);
  EXPECT_EQ(total, 20000);
}

}  // namespace
}  // namespace tessel::test
