// The team:: and thread:: forms of the banded calls.
#include "banded/bands_in_kernel.hpp"
#include "banded/oracles.hpp"

namespace tessel::test {
namespace {

TESSEL_SUITE(BandedInKernels);

template <class Exec>
void check_band_in_kernel(const Exec& exec, Widths widths, int sides, int n = 23, int team_size = 7) {
  const Dense<Complex> a = random_bands<Complex>(1, n, widths)[0];
  const Dense<Complex> right = random_matrix<Complex>(n, sides);
  const Dense<Complex> first = ByPlainLoops::of(a, right, widths, Pivoting::partial).solutions[0];
  const Dense<Complex> second = ByPlainLoops::of(a, first, widths, Pivoting::partial).solutions[2];
  for (const bool by_team : {false, true}) {
    const int threads = by_team && detail::is_gpu<Exec> ? team_size : 1;
    for (const int rows : {n, n - 1}) {
      const Stored<Complex, Exec> band({band_storage(a, widths.lower, widths.upper)});
      const Stored<Complex, Exec> b({right});
      const auto pivots = unset_ints<Exec>(1, n);
      const auto status = unset_ints<Exec>(1, threads);
      BandInKernel<Exec, Complex>{by_team,         widths.lower,
                                  widths.upper,    band.matrix(),
                                  pivots.column(), Kokkos::subview(b.matrix(), std::pair(0, rows), Kokkos::ALL),
                                  status.column()}
          .run(exec);
      EXPECT_TRUE(b.holds({rows == n ? second : right}));
      EXPECT_TRUE(status.holds({{threads, 1, std::vector(threads, rows == n ? 0 : 2 * bad_arguments)}}));
    }
  }
}

/// A GPU's team leaves a narrow band to its first warp, and with it a single side.
TYPED_TEST(BandedInKernels, AKernelGetsTheBitsOfTheCalls) {
  check_band_in_kernel(this->exec(), {3, 2}, 2);
  check_band_in_kernel(this->exec(), {2, 1}, 2);
  for (const Widths widths : {Widths{2, 2}, {2, 1}, {1, 2}, {0, 2}, {2, 0}, {0, 0}}) {
    check_band_in_kernel(this->exec(), widths, 1);
    check_band_in_kernel(this->exec(), widths, 1, 2, 1);
    check_band_in_kernel(this->exec(), widths, 1, 135, 24);
  }
}

TYPED_TEST(BandedInKernels, AKernelSolvesAnAwkwardNarrowBandAsOneThreadDoes) {
  constexpr int n = 71;
  int turn = 0;
  for (const Widths widths : {Widths{1, 1}, {2, 2}, {2, 0}}) {
    for (const Dense<double>& a : awkward_bands<double>(5, n, widths)) {
      const Pivoting pivoting = ++turn % 4 == 0 ? Pivoting::none : Pivoting::partial;
      const Dense<double> right = random_matrix<double>(n, 1);
      const Expected<double> first = ByOneThread::of(a, right, widths, pivoting);
      const Stored<double, TypeParam> band({band_storage(a, widths.lower, widths.upper)});
      const Stored<double, TypeParam> b({right});
      const auto pivots = unset_ints<TypeParam>(1, n);
      const auto status = unset_ints<TypeParam>(1, detail::is_gpu<TypeParam> ? 10 : 1);
      BandInKernel<TypeParam, double>{true,       widths.lower,    widths.upper,         band.matrix(), pivots.column(),
                                      b.matrix(), status.column(), transposes[turn % 2], pivoting}
          .run(this->exec());
      EXPECT_TRUE(band.holds({first.factors.lu}));
      EXPECT_TRUE(b.holds({ByOneThread::of(a, first.solutions[0], widths, pivoting).solutions[turn % 2]}));
    }
  }
}

/// Column 40 is zero, or else the side has an infinity.
TYPED_TEST(BandedInKernels, AKernelGetsTheStatusOfANarrowBand) {
  constexpr int n = 70;
  for (const auto& [by_team, singular] : {std::pair{false, false}, {false, true}, {true, false}, {true, true}}) {
    Dense<Complex> a = random_bands<Complex>(1, n, {2, 2})[0];
    Dense<Complex> right = random_matrix<Complex>(n, 1);
    for (int i = 0; singular && i < n; ++i) {
      a(i, 40) = 0;
    }
    right(3, 0) = singular ? 1 : std::numeric_limits<double>::infinity();
    const int threads = by_team && detail::is_gpu<TypeParam> ? 10 : 1;
    const Stored<Complex, TypeParam> band({band_storage(a, 2, 2)});
    const Stored<Complex, TypeParam> b({right});
    const auto pivots = unset_ints<TypeParam>(1, n);
    const auto status = unset_ints<TypeParam>(1, threads);
    BandInKernel<TypeParam, Complex>{by_team, 2, 2, band.matrix(), pivots.column(), b.matrix(), status.column()}.run(
        this->exec());
    EXPECT_TRUE(status.holds({{threads, 1, std::vector(threads, singular ? 41 : n + 1)}}));
  }
}

}  // namespace
}  // namespace tessel::test
