// Results that are known without Tessel, in a program that is compiled and linked with -ffast-math.
#include <algorithm>
#include <cstdint>
#include <tessel/tessel.hpp>

#include "tally.hpp"

namespace tessel::test {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
template <class Data>
using HostView = Kokkos::View<Data, Kokkos::HostSpace>;

constexpr std::uint64_t nan_bits = 0x7ff8000000000000;

/// The compiler does not see the number.
double from_bits(std::uint64_t bits) {
  const volatile std::uint64_t hidden = bits;
  return detail::bit_cast<double>(+hidden);
}

std::uint64_t bits_of(double x) { return detail::bit_cast<std::uint64_t>(x); }

void bin_evenly_spread_samples(Tally& tally) {
  const UniformBins bins{10, 0.0, 1.0};
  const HostView<double*> samples("samples", 1001);
  const HostView<int*> counts("counts", 10);
  int misplaced = 0;
  for (int i = 0; i < 1000; ++i) {
    samples(i) = (i + 0.5) / 1000;
    misplaced += bins.index(samples(i)) == i / 100 ? 0 : 1;
  }
  samples(1000) = from_bits(nan_bits);
  tally.expect(misplaced == 0, misplaced, " samples are in the wrong bin");
  tally.expect(bins.index(samples(1000)) == no_bin, "NaN has a bin");
  histogram(Host(), samples, bins, counts);
  for (int bin = 0; bin < 10; ++bin) {
    tally.expect(counts(bin) == 100, "bin ", bin, " has ", counts(bin), " samples");
  }
}

void bin_subnormal_samples(Tally& tally) {
  constexpr std::uint64_t minus = std::uint64_t{1} << 63;
  const volatile std::uint32_t float_bits = 0x80000001;
  const UniformBins plain{2, 0.0, 1.0};
  tally.expect(plain.index(from_bits(minus + 1)) == no_bin, "a double just below zero has a bin");
  tally.expect(plain.index(detail::bit_cast<float>(+float_bits)) == no_bin, "a float just below zero has a bin");
  tally.expect(UniformBins(2, 0.0, 1.7e308).index(1.6e308) == 1, "bins whose step has a subnormal reciprocal");

  const HostView<double*> samples("samples", 3);
  const HostView<int*> counts("counts", 4);
  samples(1) = from_bits(5);
  samples(2) = from_bits(8);
  const UniformBins tiny = find_bins(Host(), samples, 4);
  tally.expect(bits_of(tiny.edge(3)) == 6 && tiny.index(samples(1)) == 2, "subnormal bins");
  histogram(Host(), samples, tiny, counts);
  tally.expect(counts(0) == 1 && counts(2) == 1 && counts(3) == 1, "a histogram in subnormal bins");
  const EdgeBins<Host> given(std::vector{from_bits(minus + 2), from_bits(2), from_bits(4)});
  tally.expect(given.index(0.0) == 0 && given.index(from_bits(3)) == 1, "subnormal edges");
}

void keep_subnormal_numbers(Tally& tally) {
  // The least double is 2^-1074.
  tally.expect(tessel::log(from_bits(1)) == -744.4400719213812, "log of the least double");
  tally.expect(bits_of(tessel::exp(from_bits(bits_of(-744.4400719213812)))) == 1, "exp down to the least double");
  tally.expect(bits_of(tessel::sincos(from_bits(5)).sin) == 5, "the sine of a subnormal number");

  const HostView<double**> a("a", 1, 1);
  const HostView<double*> b("b", 1);
  const HostView<int> status("status");
  a(0, 0) = 2;
  b(0) = from_bits(6);
  const volatile double flushed_before = from_bits(6) * from_bits(bits_of(0.5));
  solve(Host(), a, b, status);
  const volatile double flushed_after = from_bits(6) * from_bits(bits_of(0.5));
  tally.expect(status() == 0 && bits_of(b(0)) == 3, "a subnormal solution");
  tally.expect(bits_of(flushed_before) == bits_of(flushed_after), "the caller's mode has changed");
}

/// Each form solves 4 x = 8, with the 4 and the 8 in units of the least double.
void keep_subnormal_numbers_in_a_kernel(Tally& tally) {
  using HostTeams = Kokkos::TeamPolicy<Host>;
  const HostView<double**> a("a", 1, 1);
  const HostView<double*> b("b", 1);
  const HostView<double*> d(a.data(), 1);
  const HostView<int*> pivots("pivots", 1);
  const HostView<double*> work("work", tridiagonal_workspace<double>(1));
  const auto expect_solved = [&](const char* name, const auto& solve_it) {
    a(0, 0) = from_bits(4);
    b(0) = from_bits(8);
    const volatile double flushed_before = from_bits(6) * from_bits(bits_of(0.5));
    const int status = solve_it();
    const volatile double flushed_after = from_bits(6) * from_bits(bits_of(0.5));
    tally.expect(status == 0 && bits_of(b(0)) == bits_of(2), name, " has flushed a subnormal number");
    tally.expect(bits_of(flushed_before) == bits_of(flushed_after), name, " has changed the caller's mode");
  };
  expect_solved("thread::solve", [&] { return thread::solve(a, b); });
  expect_solved("thread::lu_solve", [&] { return thread::lu_solve(a, pivots, b); });
  expect_solved("thread::banded_solve", [&] { return thread::banded_solve(a, 0, 0, pivots, b); });
  expect_solved("thread::tridiagonal_solve", [&] { return thread::tridiagonal_solve(d, d, d, b, work); });
  Kokkos::parallel_for(HostTeams(1, 1), [&](const HostTeams::member_type& member) {
    expect_solved("team::solve", [&] { return team::solve(member, a, b); });
    expect_solved("team::tridiagonal_solve", [&] { return team::tridiagonal_solve(member, d, d, d, b, work); });
  });

  // The multiplier of a column (8, 4) is a half.
  const HostView<double**> column("column", 2, 1);
  const HostView<double**> band("band", 3, 2);
  column(0, 0) = band(1, 0) = from_bits(8);
  column(1, 0) = band(2, 0) = from_bits(4);
  thread::lu_factor(column, pivots);
  thread::banded_factor(band, 1, 0, HostView<int*>("pivots", 2));
  tally.expect(bits_of(column(1, 0)) == bits_of(0.5), "thread::lu_factor has flushed a subnormal number");
  tally.expect(bits_of(band(2, 0)) == bits_of(0.5), "thread::banded_factor has flushed a subnormal number");
}

template <class Real>
void keep_the_sign_of_zero(Tally& tally) {
  using Bits = detail::BitsOf<Real>;
  const auto sign_of = [](Real x) {
    const volatile Real stored = x;
    const auto bits = detail::bit_cast<Bits>(+stored);
    return static_cast<Bits>(bits << 1) != 0 ? '?' : bits == 0 ? '+' : '-';
  };
  const HostView<Kokkos::complex<Real>*> terms("terms", 2);
  terms(0) = Kokkos::complex<Real>(3, 4);
  terms(1) = -terms(0);
  tally.expect(sign_of(sum(Host(), terms).real()) == '+', "a sum that cancels is not +0");
  tally.expect(sign_of(dot(Host(), terms, terms).imag()) == '+', "a squared norm's imaginary part is not +0");

  const auto one = static_cast<Real>(from_bits(bits_of(1)));
  for (const char sign : {'+', '-'}) {
    const volatile Bits bits = sign == '+' ? 0 : detail::FloatFormat<Bits>::sign;
    const auto zero = detail::bit_cast<Real>(+bits);
    const Real small = static_cast<Real>(from_bits(bits_of(sign == '+' ? 0.5 : -0.5)));
    int place = 0;
    for (const Real result : {tessel::log1p(zero), tessel::expm1(zero), tessel::cbrt(zero), tessel::tanh(zero),
                              tessel::erf(zero), tessel::sincos(zero).sin, tessel::atan2(zero, one),
                              tessel::pow(zero, 3 * one), tessel::pow(small, 2001 * one)}) {
      tally.expect(sign_of(result) == sign, "function ", place++, " gives ", sign_of(result), "0 for ", sign, "0");
    }
  }
}

void never_select_nan(Tally& tally) {
  const HostView<double*> fitness("fitness", 2);
  const HostView<int*> winners("winners", 100);
  fitness(0) = from_bits(nan_bits);
  fitness(1) = 1;
  for (const Goal goal : {Goal::minimize, Goal::maximize}) {
    tournament_select(Host(), fitness, winners, {2, 1, 0, 0, goal, /*replacement=*/false});
    tally.expect(std::count(winners.data(), winners.data() + 100, 1) == 100, "NaN has won a tournament");
  }
}

}  // namespace
}  // namespace tessel::test

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  tessel::test::Tally tally;
  tessel::test::bin_evenly_spread_samples(tally);
  tessel::test::bin_subnormal_samples(tally);
  tessel::test::keep_subnormal_numbers(tally);
  tessel::test::keep_subnormal_numbers_in_a_kernel(tally);
  tessel::test::keep_the_sign_of_zero<float>(tally);
  tessel::test::keep_the_sign_of_zero<double>(tally);
  tessel::test::never_select_nan(tally);
  return tally.exit_status();
}
