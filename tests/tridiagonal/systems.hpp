// What the tests of tridiagonal systems share.
#pragma once

#include <iterator>
#include <tessel/tridiagonal.hpp>

#include "banded/bands.hpp"
#include "support/spaces.hpp"

namespace tessel::test::gtsv {

template <class T>
struct Outcome {
  Batch<T> solutions;
  std::vector<int> status;
};

/// Solves from the diagonals, and requires the same from stored factors; or NaN, if their status is not 0.
template <class Exec, class T>
Outcome<T> solve_both_ways(Context<Exec>& context, const Batch<T>& diagonals, const Batch<T>& right,
                           const TridiagonalOptions& options, Storage storage = Storage::columns) {
  const StoredDiagonals<T, Exec> a{Stored<T, Exec>(diagonals, storage)};
  const Stored<T, Exec> b(right, storage);
  const auto status = unset_ints<Exec>(right.size());
  tridiagonal_solve(context, a.batch(0), a.batch(1), a.batch(2), b.matrices(), status.scalars(), options);
  Outcome<T> outcome{b.values(), {}};

  TridiagonalFactors<T, Exec> factors;
  const Stored<T, Exec> again(right, storage);
  const auto factor_status = unset_ints<Exec>(right.size());
  tridiagonal_factor(context, a.batch(0), a.batch(1), a.batch(2), factors, factor_status.scalars(), options);
  tridiagonal_solve(context, factors, again.matrices());
  EXPECT_TRUE(a.all.holds(diagonals));

  std::vector<int> of_pivots;
  for (const Dense<int>& one : status.values()) {
    outcome.status.push_back(one(0, 0));
    of_pivots.push_back(one(0, 0) > right[0].rows ? 0 : one(0, 0));
  }
  EXPECT_TRUE(factor_status.holds(statuses(of_pivots)));
  Batch<T> expected = outcome.solutions;
  for (std::size_t s = 0; s < expected.size(); ++s) {
    std::fill_n(expected[s].entries.begin(), of_pivots[s] != 0 ? expected[s].entries.size() : 0, detail::nan_of<T>());
  }
  EXPECT_TRUE(again.holds(expected));
  return outcome;
}

/// Every third system has a zero main diagonal, and unless they are periodic none may read its corners.
template <class T>
Batch<T> random_diagonals(int count, int n, bool periodic = false) {
  return batch_of<T>(count, [&](int s) {
    Dense<T> a = random_matrix<T>(n, 3, n + s);
    for (int i = 0; i < n && s % 3 == 1; ++i) {
      a(i, 1) = i == 0 && n % 2 == 1 ? a(i, 1) : T{};
    }
    if (!periodic && n > 0) {
      a(0, 0) = a(n - 1, 2) = T(std::numeric_limits<RealOf<T>>::quiet_NaN());
    }
    return a;
  });
}

template <class T>
Batch<T> dominant(int count, int n) {
  return batch_of<T>(count, [&](int s) {
    Dense<T> a = random_matrix<T>(n, 3, n + s);
    for (int i = 0; i < n; ++i) {
      a(i, 1) += T(s % 2 == 0 ? 6 : -6);
    }
    return a;
  });
}

/// System s gets a few entries of the s-th kind: zeros, ties, numbers at the ends of the range, and those beyond it.
template <class T>
Batch<T> with_odd_entries(Batch<T> all) {
  using Real = RealOf<T>;
  using Limits = std::numeric_limits<Real>;
  const Real odd[] = {0,
                      -Real{0},
                      1,
                      Limits::min(),
                      9 * Limits::denorm_min(),
                      Limits::max() / 2,
                      -Limits::max(),
                      Limits::infinity(),
                      Limits::quiet_NaN()};
  for (std::size_t s = 0; s < all.size(); ++s) {
    Random random(all[s].rows, s);
    for (T& entry : all[s].entries) {
      const Real value = odd[s % std::size(odd)];
      entry = random.below(24) != 0 ? entry : random.below(2) == 0 ? T(value) : entry * value;
    }
  }
  return all;
}

/// By turns, a system is left as it is, or scaled to where complex numbers have rules of their own.
template <class T>
Batch<T> at_all_scales(Batch<T> all) {
  using Real = RealOf<T>;
  using Limits = std::numeric_limits<Real>;
  const Real scales[] = {1, Limits::min(), Limits::max() / Real{7.01}, Limits::min() / 64, Limits::min() * 64};
  for (std::size_t s = 0; s < all.size(); ++s) {
    for (T& entry : all[s].entries) {
      entry *= scales[s % std::size(scales)];
    }
  }
  return all;
}

template <class T>
Batch<T> random_sides(std::size_t count, int n, int sides) {
  return batch_of<T>(static_cast<int>(count), [&](int s) { return random_matrix<T>(n, sides, 3 + s); });
}

/// |b - A x| / (|A| |x| + |b|) in the infinity norm, over epsilon.
template <class T>
long double backward_error(const Dense<T>& a, const Dense<T>& x, const Dense<T>& b, bool periodic) {
  using Wide = std::complex<long double>;
  const int n = a.rows;
  long double residual = 0;
  long double norms[3] = {};
  for (int k = 0; k < n * b.cols; ++k) {
    const int i = k % n;
    Wide error = standard(b(i, k / n));
    long double row = 0;
    for (int j = i - 1; j <= i + 1; ++j) {
      if (periodic || (j >= 0 && j < n)) {
        error -= Wide(standard(a(i, j - i + 1))) * Wide(standard(x((j + n) % n, k / n)));
        row += plain_size(a(i, j - i + 1));
      }
    }
    residual = std::isnan(residual) || std::abs(error) <= residual ? residual : std::abs(error);
    norms[0] = std::max(norms[0], row);
    norms[1] = std::max<long double>(norms[1], plain_size(x.entries[k]));
    norms[2] = std::max<long double>(norms[2], plain_size(b.entries[k]));
  }
  return residual / (norms[0] * norms[1] + norms[2]) / std::numeric_limits<RealOf<T>>::epsilon();
}

}  // namespace tessel::test::gtsv
