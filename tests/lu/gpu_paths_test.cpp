// The GPU kernels that a public call takes only for large input, on small input.
#include <tessel/lu.hpp>
#include <tessel/random.hpp>

#include "lu/stored.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

namespace lu = detail::lu;

template <class Exec, class T>
void check_blocking(Context<Exec>& context, const Batch<T>& input, const lu::tuning::Blocking& blocking,
                    Storage storage = Storage::columns, int sides = 0) {
  const int count = static_cast<int>(input.size());
  const int n = input[0].rows;
  SCOPED_TRACE(testing::Message() << count << " of " << n << " x " << input[0].cols << " of " << sizeof(T) << " bytes");
  std::vector<Factors<T>> expected;
  std::transform(input.begin(), input.end(), std::back_inserter(expected),
                 [](const Dense<T>& one) { return plain_factor(one); });
  const auto right = batch_of<T>(count, [&](int s) { return random_matrix<T>(n, sides, 9 + s); });
  const Stored<T, Exec> a(input, storage);
  const Stored<T, Exec> b(right, storage);
  const auto pivots = unset_ints<Exec>(count, expected[0].pivots.rows, storage);
  const auto status = unset_ints<Exec>(count);
  auto workspace = detail::ContextAccess::workspace(context);
  lu::gpu_factor_and_solve(
      workspace,
      lu::FactorJob<T>{count, lu::matrices<T, 1>(a.matrices()), lu::matrices<int, 1>(pivots.columns()),
                       detail::strided<int>(status.scalars()), true},
      lu::matrices<T, 1>(b.matrices()), blocking);
  EXPECT_TRUE(a.holds(batch_of<T>(count, [&](int s) { return expected[s].lu; })));
  EXPECT_TRUE(pivots.holds(batch_of<int>(count, [&](int s) { return expected[s].pivots; })));
  EXPECT_TRUE(status.holds(batch_of<int>(count, [&](int s) { return Dense<int>{1, 1, {expected[s].status}}; })));
  EXPECT_TRUE(sides == 0 || b.holds(batch_of<T>(count, [&](int s) { return plain_solve(expected[s], right[s]); })));
}

/// Holds the solves for few sides and for many against the plain loops. The sides are scaled by 2^exponent.
template <class T, class Exec>
void check_substitution(Context<Exec>& context, int n, int sides, Storage storage, bool transposed, int exponent = 0) {
  SCOPED_TRACE(testing::Message() << n << " x " << sides << " of " << sizeof(T) << " bytes, 2^" << exponent);
  const Factors<T> factors = plain_factor(random_matrix<T>(n, n));
  Dense<T> right = random_matrix<T>(n, sides, 9);
  for (int i = 0; i < n * sides; ++i) {
    right.entries[i] = detail::scaled(right.entries[i], std::ldexp(detail::RealOf<T>(i < n ? 0 : 1), exponent));
  }
  const Stored<T, Exec> a(Batch<T>{factors.lu}, storage);
  const Stored<int, Exec> pivots(Batch<int>{factors.pivots}, storage);
  const auto triangles = lu::matrices<T, 1>(a.matrices()).read_only();
  for (const bool blocked : {false, true}) {
    const Stored<T, Exec> b(Batch<T>{right}, storage);
    const lu::SubstituteJob<T> job{1,
                                   transposed ? triangles.transposed() : triangles,
                                   lu::matrices<int, 1>(pivots.columns()).read_only(),
                                   lu::matrices<T, 1>(b.matrices()),
                                   {},
                                   nullptr,
                                   transposed};
    auto workspace = detail::ContextAccess::workspace(context);
    auto* const words = static_cast<std::uint64_t*>(workspace.acquire(8 * lu::PublishedSides<T>::words(job)));
    blocked ? lu::blocked_substitute(workspace.exec(), job) : lu::look_back_solve(workspace.exec(), job, {words, n});
    EXPECT_TRUE(b.holds({plain_solve(factors, right, transposed)})) << blocked;
  }
}

/// The last system's first side is so large that its solution is not finite.
template <class T, class Exec>
void check_many_sides(Context<Exec>& context, int count, int n, int sides, Storage storage, bool transposed) {
  SCOPED_TRACE(testing::Message() << count << " of " << n << " x " << sides << " of " << sizeof(T) << " bytes");
  std::vector<Factors<T>> factors;
  for (const Dense<T>& matrix : random_batch<T>(count, n, n)) {
    factors.push_back(plain_factor(matrix));
  }
  auto right = batch_of<T>(count, [&](int s) { return random_matrix<T>(n, sides, 9 + s); });
  right.back().entries[0] = T(std::numeric_limits<detail::RealOf<T>>::infinity());
  const auto statuses = [&](int last) {
    return batch_of<int>(count, [&](int s) { return Dense<int>{1, 1, {s == count - 1 ? last : 0}}; });
  };
  const Stored<T, Exec> a(batch_of<T>(count, [&](int s) { return factors[s].lu; }), storage);
  const Stored<int, Exec> pivots(batch_of<int>(count, [&](int s) { return factors[s].pivots; }), storage);
  const Stored<T, Exec> b(right, storage);
  const Stored<int, Exec> status(statuses(0), Storage::columns);
  const auto triangles = lu::matrices<T, 1>(a.matrices()).read_only();
  const lu::SubstituteJob<T> job{count,
                                 transposed ? triangles.transposed() : triangles,
                                 lu::matrices<int, 1>(pivots.columns()).read_only(),
                                 lu::matrices<T, 1>(b.matrices()),
                                 detail::strided<int>(status.scalars()),
                                 nullptr,
                                 transposed};
  detail::Device one_sm = detail::device_of(context.space());
  one_sm.sms = 1;  // so that a team takes several systems
  const lu::ManySides<T> kernel(job, one_sm);
  detail::launch_roomy(context.space(), "many sides", kernel.teams(), kernel, kernel.words());
  EXPECT_TRUE(b.holds(batch_of<T>(count, [&](int s) { return plain_solve(factors[s], right[s], transposed); })));
  EXPECT_TRUE(status.holds(statuses(n + 1)));
}

TESSEL_SUITE_ON(GpuLu, GpuSpaces);

TYPED_TEST(GpuLu, AThreadForEachSideEqualsThePlainSolve) {
  for (const bool transposed : {false, true}) {
    for (const Storage storage : {Storage::columns, Storage::rows, Storage::gaps, Storage::interleaved}) {
      check_many_sides<double>(this->context(), 23, 7, 5, storage, transposed);
    }
    check_many_sides<float>(this->context(), 2, 9, 131, Storage::rows, transposed);
    check_many_sides<Complex>(this->context(), 9, 18, 6, Storage::interleaved, transposed);
    check_many_sides<Kokkos::complex<float>>(this->context(), 1, 40, 33, Storage::columns, transposed);
  }
}

TYPED_TEST(GpuLu, ABatchWithManySidesIsFactoredAndThenSolved) {
  check_blocking(this->context(), random_batch<float>(5, 1, 1), {}, Storage::rows, 20);
  check_blocking(this->context(), random_batch<double>(130, 8, 8), {}, Storage::interleaved, 9);
  if (!small_inputs<TypeParam>()) {  // these take the blocked LU first
    check_blocking(this->context(), random_batch<Complex>(122, 33, 33), {}, Storage::rows, 33);
  }
}

TYPED_TEST(GpuLu, SmallBlocksLookAhead) {
  for (const auto& [rows, cols] : std::vector<std::pair<int, int>>{{760, 230}, {200, 200}, {70, 230}}) {
    check_blocking(this->context(), random_batch<double>(2, rows, cols), {64, 0, 96, 150});
  }
}

TYPED_TEST(GpuLu, AWholeBlockInOneLaunch) {
  lu::tuning::Blocking blocking{64, 0};
  blocking.least_entries_to_hide_a_block = 0;
  Batch<double> input = random_batch<double>(1, 650, 135);
  check_blocking(this->context(), input, blocking);
  std::fill_n(input[0].entries.begin() + 100 * 650, 650, 0);
  check_blocking(this->context(), input, blocking, Storage::rows);
  blocking.block = 32;
  check_blocking(this->context(), random_batch<Complex>(1, 580, 70), blocking);
  if (!small_inputs<TypeParam>()) {
    blocking.block = 256;
    check_blocking(this->context(), random_batch<double>(1, 9000, 600), blocking);
    check_blocking(this->context(), random_batch<float>(1, 1500, 1500), blocking);
    check_blocking(this->context(), random_batch<Kokkos::complex<float>>(1, 1100, 900), blocking, Storage::rows);
  }
}

TYPED_TEST(GpuLu, ALargeSquareMatrixIsTransposedAndComesBack) {
  lu::tuning::Blocking blocking{64, 0};
  blocking.least_order_to_transpose = 0;
  check_blocking(this->context(), random_batch<double>(2, 97, 97), blocking, Storage::gaps, 1);
  check_blocking(this->context(), random_batch<Complex>(1, 70, 70), blocking, Storage::columns, 2);
  check_blocking(this->context(), random_batch<double>(1, 90, 70), blocking);
}

TYPED_TEST(GpuLu, AnInterleavedBatchIsCopiedInParts) {
  lu::tuning::Blocking blocking;
  blocking.bytes_of_copies = sizeof(Complex) * 4 * 35 * 35;
  Batch<Complex> input = random_batch<Complex>(7, 35, 35);
  check_blocking(this->context(), input, blocking, Storage::interleaved, 2);
  std::fill_n(input[5].entries.begin() + 20 * 35, 35, Complex());
  check_blocking(this->context(), input, blocking, Storage::interleaved);
}

TYPED_TEST(GpuLu, BothSubstitutionsEqualThePlainOne) {
  const int sides = small_inputs<TypeParam>() ? 2 : 70;
  for (const bool transposed : {false, true}) {
    const Storage storage = transposed ? Storage::gaps : Storage::rows;
    check_substitution<double>(this->context(), 261, sides, storage, transposed);
    check_substitution<double>(this->context(), 33, 17, Storage::columns, transposed);
    check_substitution<float>(this->context(), 70, sides, storage, transposed);
    check_substitution<Complex>(this->context(), 131, sides, storage, transposed);
    check_substitution<Kokkos::complex<float>>(this->context(), 67, sides, storage, transposed);
  }
}

/// There the quick division gives way to the ordinary one.
TYPED_TEST(GpuLu, SubstitutionAtTheEndsOfTheRange) {
  for (const int sign : {-1, 1}) {
    for (const int exponent : {500, 1020}) {
      check_substitution<double>(this->context(), 40, 2, Storage::columns, sign < 0, sign * exponent);
      check_substitution<Complex>(this->context(), 40, 2, Storage::columns, sign > 0, sign * exponent);
    }
    check_substitution<float>(this->context(), 40, 2, Storage::columns, false, sign < 0 ? -130 : 60);
  }
}

/// Any sign and exponent, and a significand that is random, or nearly all ones or zeros, where rounding is hardest.
template <class Real>
Real hard_number(Random& random) {
  constexpr int digits = std::numeric_limits<Real>::digits;
  const std::uint64_t word = random.bits();
  const std::uint64_t fraction = random.bits() >> (65 - digits) >> (word % 3 == 0 ? 0 : word / 3 % digits);
  const Real significand =
      word % 3 == 1 ? 2 - std::ldexp(Real(fraction + 1), 1 - digits) : 1 + std::ldexp(Real(fraction), 1 - digits);
  const int reach = std::numeric_limits<Real>::max_exponent + digits;
  return std::ldexp(word >> 63 == 0 ? significand : -significand, static_cast<int>((word >> 32) % (2 * reach)) - reach);
}

template <class T>
void check_prepared_divisors() {
  Random random(1, sizeof(T));
  const auto draw = [&] {
    const auto first = hard_number<detail::RealOf<T>>(random);
    if constexpr (detail::is_real<T>) {
      return first;
    } else {
      return T(first, hard_number<detail::RealOf<T>>(random));
    }
  };
  std::vector<T> quick;
  std::vector<T> ordinary;
  for (int i = 0; i < 400000; ++i) {
    const T dividend = i % 50 == 0 ? detail::scaled(draw(), 0) : draw();
    if (const detail::PreparedDivisor<T> divisor(draw()); divisor.suits(dividend)) {
      quick.push_back(divisor.by_reciprocal(dividend));
      ordinary.push_back(detail::quotient(dividend, divisor.divisor()));
    }
  }
  EXPECT_GT(quick.size(), 20000U);
  EXPECT_EQ(std::memcmp(quick.data(), ordinary.data(), quick.size() * sizeof(T)), 0) << sizeof(T) << " bytes";
}

TEST(PreparedDivisor, GivesTheQuotientsBits) {
  check_prepared_divisors<float>();
  check_prepared_divisors<double>();
  check_prepared_divisors<Kokkos::complex<float>>();
  check_prepared_divisors<Complex>();
}

}  // namespace
}  // namespace tessel::test
