// Systems that several lanes share, or that share a CPU's vectors, against a plain loop.
#include "tridiagonal/systems.hpp"

namespace tessel::test::gtsv {
namespace {

/// gtsv, for one right-hand side. Returns the status.
template <class T>
int plain_gtsv(const Dense<T>& a, T* b) {
  const int n = a.rows;
  std::vector<std::array<T, 3>> u(n);
  u[0] = {a(0, 1), n > 1 ? a(0, 2) : T{}, T{}};
  int status = 0;
  for (int k = 0; k + 1 < n; ++k) {
    std::array<T, 3> next{a(k + 1, 0), a(k + 1, 1), k + 2 < n ? a(k + 1, 2) : T{}};
    if (detail::pivot_magnitude(next[0]) > detail::pivot_magnitude(u[k][0])) {
      std::swap(next, u[k]);
      std::swap(b[k], b[k + 1]);
    }
    const T l = detail::quotient(next[0], u[k][0]);
    u[k + 1] = {plain_minus_product(next[1], l, u[k][1]), plain_minus_product(next[2], l, u[k][2]), T{}};
    b[k + 1] = plain_minus_product(b[k + 1], l, b[k]);
  }
  for (int k = n - 1; k >= 0; --k) {
    if (k + 1 < n) {
      b[k] = plain_minus_product(plain_minus_product(b[k], u[k][2], k + 2 < n ? b[k + 2] : T{}), u[k][1], b[k + 1]);
    }
    b[k] = detail::quotient(b[k], u[k][0]);
    status = u[k][0] == T{} || !plain_finite(u[k][0]) ? k + 1 : status;
  }
  return status == 0 && !std::all_of(b, b + n, plain_finite<T>) ? n + 1 : status;
}

/// Returns how many of the systems have a solution.
template <class Exec, class T>
int check_bits(Context<Exec>& context, const Batch<T>& diagonals, const Batch<T>& right, Storage storage) {
  const int n = diagonals[0].rows;
  const Outcome<T> got = solve_both_ways(context, diagonals, right, {}, storage);
  int solved = 0;
  for (std::size_t s = 0; s < diagonals.size(); ++s) {
    Dense<T> expected = right[s];
    int status = 0;
    for (int side = 0; side < expected.cols; ++side) {
      status = std::max(status, plain_gtsv(diagonals[s], &expected(0, side)));
    }
    const bool same =
        std::memcmp(expected.entries.data(), got.solutions[s].entries.data(), sizeof(T) * expected.entries.size()) == 0;
    EXPECT_TRUE(got.status[s] == status && (status != 0 || same))
        << "system " << s << " of " << diagonals.size() << ", order " << n << ", " << sizeof(T) << " bytes, status "
        << got.status[s] << " for " << status;
    solved += status == 0 ? 1 : 0;
  }
  return solved;
}

/// Eliminations that forget their start, that never do, and that pivot.
template <class T, class Exec>
void check_kinds(Context<Exec>& context, int count, int n, int sides, Storage storage) {
  Batch<T> all = dominant<T>(count, n);
  const Batch<T> pivoting = random_diagonals<T>(count, n);
  for (int s = count / 2; s < count; ++s) {
    all[s] = s % 4 == 3 ? diffusion<T>(n, false, Medium::varying, false) : pivoting[s];
  }
  EXPECT_GT(check_bits(context, all, random_sides<T>(count, n, sides), storage), count / 2);
}

TESSEL_SUITE(TridiagonalInOrder);

TYPED_TEST(TridiagonalInOrder, FewSystemsHaveTheBitsOfThePlainLoop) {
  for (const int n : {9, 72, 255, 256, 257, 515, 1024}) {
    check_kinds<double>(this->context(), 4, n, 1 + n % 2, storages[n % 4]);
  }
  check_kinds<float>(this->context(), 8, 300, 1, Storage::rows);
  check_kinds<Complex>(this->context(), 4, 301, 1, Storage::interleaved);
  check_kinds<Kokkos::complex<float>>(this->context(), 9, 270, 1, Storage::rows);
}

// A GPU's team takes one or more of these, or else each has a warp.
TYPED_TEST(TridiagonalInOrder, SystemsThatShareATeamHaveThoseBits) {
  const int sms = small_inputs<TypeParam>() || !detail::is_gpu<TypeParam> ? 2 : 132;
  for (const int per_sm : {1, 2, 3, 4, 5}) {
    check_kinds<double>(this->context(), per_sm * sms + 3, 290, 1, storages[per_sm % 4]);
    check_kinds<Complex>(this->context(), per_sm * sms + 1, 139, 1, Storage::rows);
  }
}

// The more systems there are, the fewer lanes each gets, down to one.
TYPED_TEST(TridiagonalInOrder, AnyNumberOfSystemsHasThoseBits) {
  for (const int count : {37, 150, 420, 1300}) {
    const int systems = small_inputs<TypeParam>() || !detail::is_gpu<TypeParam> ? count : 23 * count;
    check_kinds<double>(this->context(), systems, count < 400 ? 93 : 27, 1, storages[count % 4]);
    check_kinds<Complex>(this->context(), systems, 14, 1, Storage::interleaved);
  }
}

// Rows are swapped only between the chunks that lanes hold, so each lane guesses that none are.
TYPED_TEST(TridiagonalInOrder, SwapsThatNoLaneForeseesHaveThoseBits) {
  constexpr int n = 300;
  Batch<double> all(3, Dense<double>{n, 3, std::vector<double>(3 * n, -1.0)});
  for (int s = 0; s < 3; ++s) {
    for (int i = 0; i < n; ++i) {
      all[s](i, 0) = i % 8 == 0 ? 7.0 + s : -1.0;
      all[s](i, 1) = 2.0;
    }
  }
  EXPECT_EQ(check_bits(this->context(), all, random_sides<double>(3, n, 1), Storage::rows), 3);
}

// A quick division does not foretell these, nor a solution that decays through the subnormal numbers to zero.
template <class T, class Exec>
void check_extremes(Context<Exec>& context, int n) {
  const Batch<T> all = with_odd_entries(dominant<T>(18, n));
  Batch<T> right = random_sides<T>(all.size(), n, 1);
  for (std::size_t s = 9; s < all.size(); ++s) {
    std::fill(right[s].entries.begin(), right[s].entries.end(), s % 2 == 0 ? T{} : -T{});
    right[s](n / 3, 0) = T(std::numeric_limits<RealOf<T>>::min() * 0x1p40F);
  }
  const int solved = check_bits(context, all, right, Storage::rows);
  EXPECT_TRUE(solved >= 6 && solved < 18) << solved;
  const Batch<T> scaled_sides = at_all_scales(random_sides<T>(15, n, 1));
  EXPECT_GE(check_bits(context, at_all_scales(dominant<T>(15, n)), scaled_sides, Storage::interleaved), 12);
}

TYPED_TEST(TridiagonalInOrder, ZerosAndTheEndsOfTheRangeHaveThoseBits) {
  check_extremes<double>(this->context(), 280);
  check_extremes<float>(this->context(), 100);
  check_extremes<Complex>(this->context(), 70);
  check_extremes<Kokkos::complex<float>>(this->context(), 70);
}

TYPED_TEST(TridiagonalInOrder, TheStatusIsThatOfTheFirstBadPivot) {
  constexpr int n = 600;
  const int places[] = {0, 7, 8, 199, 200, 411, n - 1};
  Batch<double> all = dominant<double>(9, n);
  Batch<double> right = random_sides<double>(9, n, 2);
  for (int s = 0; s < 7; ++s) {
    for (const int k : {places[s], std::min(places[s] + 190, n - 1)}) {
      all[s](k, 1) = all[s](std::max(k - 1, 0), 2) = all[s](std::min(k + 1, n - 1), 0) = 0;
    }
  }
  right[7](300, 1) = std::numeric_limits<double>::infinity();
  EXPECT_EQ(check_bits(this->context(), all, right, Storage::rows), 1);
}

}  // namespace
}  // namespace tessel::test::gtsv
