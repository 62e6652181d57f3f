#if defined(__CUDACC__) || defined(__HIPCC__)
#define R123_CUDA_DEVICE  // its functions are wanted on the host alone
#endif
#include <Random123/philox.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <tessel/random.hpp>

#include "random/statistics.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

using Words = std::vector<std::uint32_t>;

template <class Exec>
Words philox_on(const Exec& exec, const PhiloxCounter& counter, const PhiloxKey& key) {
  const auto words = app::uninitialized<Exec, std::uint32_t>(4);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, 4), KOKKOS_LAMBDA(int i) { words(i) = philox(counter, key)[i]; });
  return download(words);
}

TESSEL_SUITE(RandomNumbers);

// The first three are Random123's known answers, and the last is the C++ standard's check value for philox4x32.
TYPED_TEST(RandomNumbers, PhiloxGivesThePublishedWords) {
  constexpr std::uint32_t ones = 0xffffffff;
  EXPECT_EQ(philox_on(this->exec(), {{0, 0, 0, 0}}, {{0, 0}}), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(philox_on(this->exec(), {{ones, ones, ones, ones}}, {{ones, ones}}),
            (Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(philox_on(this->exec(), {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}, {{0xa4093822, 0x299f31d0}}),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
  EXPECT_EQ(philox_on(this->exec(), {{2499, 0, 0, 0}}, {{20111115, 0}})[3], 1955073260U);
}

template <class Exec>
Words philox_of_each(const Exec& exec, const Words& inputs) {
  const auto in = upload<Exec>(inputs);
  const auto out = app::uninitialized<Exec, std::uint32_t>(inputs.size() / 6 * 4);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, out.size()), KOKKOS_LAMBDA(int i) {
        const std::uint32_t* const x = &in(i / 4 * 6);
        out(i) = philox({{x[0], x[1], x[2], x[3]}}, {{x[4], x[5]}})[i % 4];
      });
  return download(out);
}

TYPED_TEST(RandomNumbers, PhiloxEqualsRandom123) {
  std::mt19937 random(1);
  Words inputs(std::size_t{6} * 20000);
  std::generate(inputs.begin(), inputs.end(), [&] { return random() % 4 == 0 ? 1 - random() % 4 : random(); });
  Words expected;
  for (const std::uint32_t* x = inputs.data(); x != inputs.data() + inputs.size(); x += 6) {
    const philox4x32_ctr_t block = philox4x32_R(10, {{x[0], x[1], x[2], x[3]}}, {{x[4], x[5]}});
    expected.insert(expected.end(), block.v, block.v + 4);
  }
  EXPECT_TRUE(same_bits(philox_of_each(this->exec(), inputs), expected));
}

/// Five draws from each stream: bits twice, below, and the bits of two uniforms.
template <class Exec>
std::vector<std::uint64_t> draws_on(const Exec& exec, int streams) {
  const auto draws = app::uninitialized<Exec, std::uint64_t>(std::size_t{5} * streams);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, streams), KOKKOS_LAMBDA(int i) {
        Random random(42, i, 7);
        std::uint64_t* const own = &draws(5 * i);
        own[0] = random.bits();
        own[1] = random.bits();
        own[2] = random.below((std::uint64_t{1} << 63) + i);
        own[3] = detail::bit_cast<std::uint64_t>(random.uniform<double>());
        own[4] = detail::bit_cast<std::uint32_t>(random.uniform<float>());
      });
  return download(draws);
}

TYPED_TEST(RandomNumbers, DrawsEqualSerials) {
  EXPECT_TRUE(same_bits(draws_on(this->exec(), 5000), draws_on(Kokkos::Serial(), 5000)));
}

/// Normals with something added, which a compiler must not fuse with their last product.
template <class Real, class Exec>
std::vector<Real> shifted_normals(const Exec& exec, int n) {
  const auto values = app::uninitialized<Exec, Real>(n);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, n), KOKKOS_LAMBDA(int i) {
        Random random(9, i / 4);
        random.skip(i % 4);
        values(i) = random.normal<Real>() + 1;
      });
  return download(values);
}

template <class Exec>
std::vector<std::uint64_t> draws_from(const Exec& exec, std::uint64_t position) {
  const auto draws = app::uninitialized<Exec, std::uint64_t>(3);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, 1), KOKKOS_LAMBDA(int) {
        Random random(3, 4, 5);
        random.seek(position);
        for (int i = 0; i < 3; ++i) {
          draws(i) = random.bits();
        }
      });
  return download(draws);
}

TYPED_TEST(RandomNumbers, NormalsHaveTheSameBitsEverywhere) {
  EXPECT_EQ(digest(shifted_normals<float>(this->exec(), 200000)), 7494831947705997961U);
  EXPECT_EQ(digest(shifted_normals<double>(this->exec(), 200000)), 331515579084225231U);
}

TYPED_TEST(RandomNumbers, AStreamGoesOnPast2To32Draws) {
  const auto block = [](const PhiloxCounter& counter) {
    const PhiloxCounter words = philox(counter, {{3, 0}});
    return std::uint64_t{words[1]} << 32 | words[0];
  };
  constexpr std::uint32_t lap = 0x9E3779B9;
  const std::vector<std::uint64_t> draws = draws_from(this->exec(), (std::uint64_t{1} << 32) - 1);
  EXPECT_EQ(draws, (std::vector{block({{~0U, 5, 4, 0}}), block({{0, 5, 4, lap}}), block({{1, 5, 4, lap}})}));
  EXPECT_NE(draws[1], Random(3, 4, 5).bits());
}

TYPED_TEST(RandomNumbers, NoTwoStreamsStartAlike) {
  const auto draws = draws_on(this->exec(), 1 << 21);
  std::vector<std::pair<std::uint64_t, std::uint64_t>> starts;
  for (std::size_t i = 0; i < draws.size(); i += 5) {
    starts.emplace_back(draws[i], draws[i + 1]);
  }
  std::sort(starts.begin(), starts.end());
  EXPECT_TRUE(std::adjacent_find(starts.begin(), starts.end()) == starts.end());
}

TEST(RandomOnHost, UsesTheDocumentedCounterAndKey) {
  Random random(0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3);
  random.seek(0x243f6a88);
  EXPECT_EQ(random.bits(), 0x94fdccebd16cfe09U);
  EXPECT_EQ(random.position(), 0x243f6a89U);
  random.seek(0x243f6a88);
  EXPECT_EQ(random.uniform<double>(), static_cast<double>(0x94fdccebd16cfe09U >> 11) / 0x1p53);
  random.seek(0x243f6a88);
  EXPECT_EQ(random.uniform<float>(), 0x94fdcc / 0x1p24F);
}

// With n = 3 * 2^62, a multiply without rejection would give multiples of 3 half of the time.
TEST(RandomOnHost, BelowHasNoBias) {
  Random random(5);
  std::array<int, 3> residues{};
  for (int i = 0; i < 30000; ++i) {
    ++residues[random.below(std::uint64_t{3} << 62) % 3];
  }
  for (const int count : residues) {
    EXPECT_NEAR(count, 10000, 400);
  }
  EXPECT_EQ(random.below(0), 0U);
  EXPECT_EQ(random.below(1), 0U);
}

TEST(RandomOnHost, SkippingEqualsDrawing) {
  Random drawn(3, 4, 5);
  for (int i = 0; i < 100; ++i) {
    drawn.normal<float>();
    drawn.uniform();
    drawn.bits();
  }
  Random skipped(3, 4, 5);
  skipped.skip(299);
  skipped.skip(1);
  EXPECT_EQ(skipped.position(), drawn.position());
  EXPECT_EQ(skipped.bits(), drawn.bits());
  skipped.skip(~0U);
  EXPECT_EQ(skipped.position(), 300 + (std::uint64_t{1} << 32));
}

TEST(RandomOnHost, BetweenTakesItsEndsInEitherOrder) { EXPECT_EQ(Random(6).between(9, -3), Random(6).between(-3, 9)); }

TEST(RandomOnHost, BetweenSpansAnyRange) {
  Random random(6);
  std::vector<int> bytes;
  std::vector<int> around_zero;
  std::vector<int> top_bits;
  std::vector<int> at_the_end;
  for (int i = 0; i < 20000; ++i) {
    bytes.push_back(random.between<std::int8_t>(-128, 127) + 128);
    around_zero.push_back(random.between(-3, 3) + 3);
    top_bits.push_back(static_cast<int>(random.between<std::int64_t>(INT64_MIN, INT64_MAX) >> 60) + 8);
    at_the_end.push_back(static_cast<int>(~random.between<std::uint64_t>(UINT64_MAX - 4, UINT64_MAX)));
  }
  EXPECT_TRUE(follows(bytes, even_law(256)));
  EXPECT_TRUE(follows(around_zero, even_law(7)));
  EXPECT_TRUE(follows(top_bits, even_law(16)));
  EXPECT_TRUE(follows(at_the_end, even_law(5)));
  EXPECT_EQ(random.between(-7, -7), -7);
}

TEST(RandomOnHost, NormalIsBoxAndMullersOfTheDocumentedWords) {
  for (std::uint32_t position = 0; position < 20000; ++position) {
    const auto words = philox({{position, 0, 0, 0}}, {{8, 0}});
    const auto u = static_cast<double>((std::uint64_t{words[1]} << 32 | words[0]) >> 1 | 1) * 0x1p-63;
    const auto v = static_cast<double>(std::uint64_t{words[3]} << 32 | words[2]) * 0x1p-64;
    const double expected = std::sqrt(-2 * std::log(u)) * std::cos(2 * M_PI * v);
    Random random(8);
    random.seek(position);
    ASSERT_NEAR(Random(random).normal<double>(), expected, 1e-14);
    ASSERT_NEAR(Random(random).normal<float>(), expected, 1e-5);
  }
}

template <class Real>
testing::AssertionResult normals_follow_the_bell() {
  constexpr int cells = 100;  // a tenth wide; the outer two reach to infinity
  const auto below_edge = [](int edge) {
    return edge % cells == 0 ? edge / double{cells} : std::erfc((5 - edge / 10.0) / std::sqrt(2)) / 2;
  };
  std::vector<double> law(cells);
  for (int cell = 0; cell < cells; ++cell) {
    law[cell] = below_edge(cell + 1) - below_edge(cell);
  }
  Random random(10);
  std::vector<int> outcomes(2000000);
  std::generate(outcomes.begin(), outcomes.end(), [&] {
    return std::clamp(static_cast<int>(std::floor((double{random.normal<Real>()} + 5) * 10)), 0, cells - 1);
  });
  return follows(outcomes, law);
}

TEST(RandomOnHost, NormalsFollowTheBell) {
  EXPECT_TRUE(normals_follow_the_bell<float>());
  EXPECT_TRUE(normals_follow_the_bell<double>());
}

TEST(RandomOnHost, TheExtremeWordsGiveFiniteNormals) {
  const double farthest = std::sqrt(126 * std::log(2));
  EXPECT_NEAR(detail::random::standard_normal<float>({{0, 0, 0, 0}}), farthest, 1e-5);
  EXPECT_NEAR(detail::random::standard_normal<double>({{0, 0, 0, 1U << 31}}), -farthest, 1e-14);
  EXPECT_NEAR(detail::random::standard_normal<float>({{0, 0, 0, 1U << 30}}), 0, 1e-18);
  EXPECT_EQ(detail::random::standard_normal<float>({{~0U, ~0U, ~0U, ~0U}}), 0);
  EXPECT_EQ(detail::random::standard_normal<double>({{~0U, ~0U, ~0U, ~0U}}), 0);
}

TEST(RandomOnHost, UniformNeverReachesOne) {
  EXPECT_LT(detail::random::unit_fraction<float>(~std::uint64_t{0}), 1.0F);
  EXPECT_LT(detail::random::unit_fraction<double>(~std::uint64_t{0}), 1.0);
}

}  // namespace
}  // namespace tessel::test
