// Bands for tests, and what the calls should make of them.
#pragma once

#include <array>
#include <tessel/banded.hpp>

#include "banded/bands.hpp"
#include "support/spaces.hpp"

namespace tessel::test {

struct Widths {
  int lower;
  int upper;
};

template <class T>
Batch<T> random_bands(int count, int n, Widths widths) {
  return batch_of<T>(count, [&](int s) { return random_band<T>(n, widths.lower, widths.upper, n + s); });
}

template <class T>
Dense<T> conjugated_if(bool wanted, Dense<T> a) {
  for (T& entry : a.entries) {
    entry = wanted ? detail::conjugate(entry) : entry;
  }
  return a;
}

/// What the calls should give for one system.
template <class T>
struct Expected {
  Factors<T> factors;  // in band storage
  std::array<Dense<T>, 3> solutions;
};
inline constexpr std::array transposes{Transpose::none, Transpose::transpose, Transpose::conjugate};

/// The factors are those of a plain loop, and the solutions those of the dense one.
struct ByPlainLoops {
  template <class T>
  static Expected<T> of(const Dense<T>& a, const Dense<T>& b, Widths widths, Pivoting pivoting) {
    Expected<T> expected{plain_factor(a, pivoting, widths.lower), {}};
    expected.factors.lu = band_storage(expected.factors.lu, widths.lower, widths.upper, widths.lower);
    const Factors<T> dense = plain_factor(a, pivoting);
    expected.solutions = {plain_solve(dense, b), plain_solve(dense, b, true),
                          conjugated_if(true, plain_solve(dense, conjugated_if(true, b), true))};
    return expected;
  }
};

/// The unblocked code leaves out just the products that every kernel must, which shows in the signs of zeros and the
/// spread of NaN. The thread:: forms must agree with it.
struct ByOneThread {
  template <class T>
  static Expected<T> of(const Dense<T>& a, const Dense<T>& b, Widths widths, Pivoting pivoting) {
    const auto view = [](auto& dense) {
      using Entry = std::remove_reference_t<decltype(dense(0, 0))>;
      return Kokkos::View<Entry**, Kokkos::LayoutLeft, Kokkos::HostSpace>(dense.entries.data(), dense.rows, dense.cols);
    };
    Expected<T> expected{{band_storage(a, widths.lower, widths.upper), {a.rows, 1}, 0}, {b, b, b}};
    Expected<T> called = expected;
    const detail::lu::Band shape{widths.lower, widths.upper};
    const detail::Matrix<T> matrix =
        detail::banded::unskewed(detail::lu::matrices<T, 0>(view(expected.factors.lu)), shape)[0];
    const detail::Strided<int> rows{expected.factors.pivots.entries.data()};
    expected.factors.status =
        detail::banded::eliminate_band(detail::SingleThread(), matrix, rows, pivoting == Pivoting::partial, shape);

    const auto band = view(called.factors.lu);
    const auto pivots = Kokkos::subview(view(called.factors.pivots), Kokkos::ALL, 0);
    EXPECT_EQ(thread::banded_factor(band, widths.lower, widths.upper, pivots, {pivoting}), expected.factors.status);
    for (int i = 0; i < 3; ++i) {
      detail::banded::substitute_band<detail::SingleThread, T>({}, matrix.read_only(), rows.read_only(),
                                                               detail::lu::matrices<T, 0>(view(expected.solutions[i])),
                                                               shape, {i > 0, i == 2});
      EXPECT_EQ(
          thread::banded_solve(band, widths.lower, widths.upper, pivots, view(called.solutions[i]), {transposes[i]}),
          0);
      EXPECT_TRUE((Stored<T, Kokkos::Serial>({called.solutions[i]}).holds({expected.solutions[i]})));
    }
    EXPECT_TRUE((Stored<T, Kokkos::Serial>({called.factors.lu}).holds({expected.factors.lu})));
    return expected;
  }
};

/// System 0 is sparse, with zeros of both signs and many ties. The others also have an entry that is infinite, NaN or
/// tiny, or a column of zeros.
template <class T>
Batch<T> awkward_bands(int count, int n, Widths widths) {
  using Limits = std::numeric_limits<RealOf<T>>;
  const RealOf<T> odd[] = {1, Limits::infinity(), Limits::quiet_NaN(), 5 * Limits::denorm_min(), 0};
  Batch<T> all = random_bands<T>(count, n, widths);
  for (int s = 0; s < count; ++s) {
    for (T& entry : all[s].entries) {
      entry = T(std::trunc(standard(entry).real() * RealOf<T>{1.2}));
    }
    for (int k = 0; k < n; ++k) {
      all[s](k, k) += T(k % 7 == 0 ? 0.25F : 1.5F);
      all[s](k, n / 2) *= s % 5 > 2 ? odd[s % 5] : 1;
    }
    all[s](n / 3, n / 3) *= s % 5 > 2 ? 1 : odd[s % 5];
  }
  return all;
}

}  // namespace tessel::test
