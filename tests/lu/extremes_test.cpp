// Every solver on numbers at the ends of the range, and on factors that hold no solution.
#include <limits>
#include <tessel/banded.hpp>
#include <tessel/lu.hpp>
#include <tessel/tridiagonal.hpp>

#include "banded/bands.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

TESSEL_SUITE(LuExtremes);

template <class T>
Dense<T> diagonal_matrix(int n, T entry) {
  Dense<T> a{n, n};
  for (int k = 0; k < n; ++k) {
    a(k, k) = entry;
  }
  return a;
}

/// A system of order n whose every equation is pivot x = side, by each solver that takes such an order.
template <class Exec, class T>
void check_quotient(Context<Exec>& context, int n, T side, T pivot, T expected) {
  SCOPED_TRACE(testing::Message() << "order " << n << ": " << side << " / " << pivot);
  const auto filled = [&](T value) { return Dense<T>{n, 1, std::vector<T>(n, value)}; };
  const auto pivots = unset_ints<Exec>(1, n);
  const auto status = unset_ints<Exec>(1);
  const auto expect_solved = [&](const char* solver, const auto& solve_for) {
    const Stored<T, Exec> b({filled(side)});
    solve_for(b.column());
    EXPECT_TRUE(b.holds({filled(expected)}, true)) << solver;
    EXPECT_TRUE(status.holds(statuses({0}))) << solver;
  };
  const Stored<T, Exec> a({diagonal_matrix(n, pivot)});
  const Stored<T, Exec> band({{1, n, filled(pivot).entries}});
  const Stored<T, Exec> diagonal({filled(pivot)});
  const Stored<T, Exec> zeros({filled(T{})});
  expect_solved("dense", [&](const auto& b) { solve(context, a.matrix(), b, status.scalar()); });
  expect_solved("banded", [&](const auto& b) {
    banded_factor(context, band.matrix(), 0, 0, pivots.column(), status.scalar());
    banded_solve(context, band.matrix(), 0, 0, pivots.column(), b);
  });
  for (const bool periodic : {false, true}) {
    expect_solved("tridiagonal", [&](const auto& b) {
      tridiagonal_solve(context, zeros.column(), diagonal.column(), zeros.column(), b, status.scalar(), {periodic});
    });
  }
}

template <class Real, class Exec>
void check_quotients(Context<Exec>& context, Real huge) {
  using T = Kokkos::complex<Real>;
  constexpr Real most = std::numeric_limits<Real>::max();
  constexpr Real tiny = std::numeric_limits<Real>::denorm_min();
  for (const int n : {1, 6, 70}) {
    check_quotient(context, n, T(huge, 0), T(huge, huge), T(0.5, -0.5));
    check_quotient(context, n, T(most, most), T(1, 1), T(most, 0));
    check_quotient(context, n, T(most, -most), T(most, most), T(0, -1));
    check_quotient(context, n, T(5 * tiny, 0), T(tiny, 2 * tiny), T(1, -2));
  }
}

TYPED_TEST(LuExtremes, ComplexQuotientsNeitherOverflowNorUnderflow) {
  check_quotients(this->context(), 1e308);
  check_quotients(this->context(), 3e38F);
}

/// Both candidates' |re| + |im| overflow, and the second is the larger.
TYPED_TEST(LuExtremes, TheLargestComplexPivotIsChosenAndItsDeterminantIsFinite) {
  for (const int n : {2, 6, 70}) {
    Dense<Complex> input = diagonal_matrix(n, Complex(1));
    input(0, 0) = Complex(0x1p1023, 0x1p1023);
    input(1, 0) = Complex(0x1.8p1023, -0x1.8p1023);
    const Stored<Complex, TypeParam> a({input});
    const Stored<Complex, TypeParam> band({band_storage(input, 1, 0)});
    const Stored<Complex, TypeParam> sign({{1, 1}});
    const Stored<double, TypeParam> size({{1, 1}});
    const auto pivots = unset_ints<TypeParam>(1, n);
    const auto status = unset_ints<TypeParam>(1);
    banded_factor(this->context(), band.matrix(), 1, 0, pivots.column(), status.scalar());
    EXPECT_EQ(pivots.values()[0](0, 0), 1) << n;
    lu_factor(this->context(), a.matrix(), pivots.column(), status.scalar());
    lu_log_determinant(this->context(), a.matrix(), pivots.column(), sign.scalar(), size.scalar());
    EXPECT_EQ(pivots.values()[0](0, 0), 1) << n;
    EXPECT_EQ(a.values()[0](1, 0), Complex(0, 2.0 / 3)) << n;
    EXPECT_DOUBLE_EQ(size.values()[0](0, 0), 1023.5 * std::log(2));
    EXPECT_DOUBLE_EQ(sign.values()[0](0, 0).imag(), std::sqrt(0.5));
  }
}

TYPED_TEST(LuExtremes, FactorsWhoseStatusIsNotZeroGiveNoFiniteSolution) {
  for (const int n : {1, 6, 70}) {
    for (const double bad : {0.0, std::numeric_limits<double>::infinity()}) {
      Dense<double> input = diagonal_matrix(n, 2.0);
      input(n / 2, n / 2) = bad;
      const Stored<double, TypeParam> a({input});
      const Stored<double, TypeParam> band({band_storage(input, 0, 0)});
      const auto pivots = unset_ints<TypeParam>(1, n);
      const auto status = unset_ints<TypeParam>(1);
      lu_factor(this->context(), a.matrix(), pivots.column(), status.scalar());
      for (const int sides : {1, 5}) {
        const Stored<double, TypeParam> b({Dense<double>{n, sides}});
        lu_solve(this->context(), a.matrix(), pivots.column(), b.matrix(),
                 {sides == 1 ? Transpose::transpose : Transpose::none});
        EXPECT_FALSE(b.values()[0].finite()) << n << ' ' << bad;
      }
      const Stored<double, TypeParam> b({Dense<double>{n, 1}});
      banded_solve(this->context(), band.matrix(), 0, 0, pivots.column(), b.column());
      EXPECT_FALSE(b.values()[0].finite()) << n << ' ' << bad;
    }
  }
}

TYPED_TEST(LuExtremes, PivotsThatCountFromOneGiveNoDeterminant) {
  const Stored<double, TypeParam> a({diagonal_matrix(3, 2.0)});
  const Stored<int, TypeParam> pivots({{3, 1, {1, 2, 3}}});
  const Stored<double, TypeParam> sign({{1, 1}});
  const Stored<double, TypeParam> size({{1, 1}});
  lu_log_determinant(this->context(), a.matrix(), pivots.column(), sign.scalar(), size.scalar());
  EXPECT_TRUE(std::isnan(sign.values()[0](0, 0)) && std::isnan(size.values()[0](0, 0)));
}

}  // namespace
}  // namespace tessel::test
