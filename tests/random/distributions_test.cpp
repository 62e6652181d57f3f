// Random's uniforms, normals, exponential and poisson. The golden cases hold their bits on every space.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <tessel/random.hpp>

#include "random/statistics.hpp"

namespace tessel::test {
namespace {

/// The halves of the block that Random(8) draws at a position.
std::array<std::uint64_t, 2> halves_at(std::uint64_t position) {
  const PhiloxCounter words = philox({{static_cast<std::uint32_t>(position), 0, 0, 0}}, {{8, 0}});
  return {std::uint64_t{words[1]} << 32 | words[0], std::uint64_t{words[3]} << 32 | words[2]};
}

double minus_log_u(std::uint64_t half) { return -std::log(static_cast<double>(half >> 1 | 1) * 0x1p-63); }

template <class Draw>
std::vector<int> outcomes_of(int count, const Draw& draw) {
  Random random(11);
  std::vector<int> outcomes(count);
  std::generate(outcomes.begin(), outcomes.end(), [&] { return static_cast<int>(draw(random)); });
  return outcomes;
}

/// Which of `cells` equally likely ranges a normal is in.
int quantile_of_normal(double x, int cells) {
  return std::min(static_cast<int>(std::erfc(-x / std::sqrt(2)) / 2 * cells), cells - 1);
}

TEST(DistributionsOnHost, UniformsAreTheDocumentedBits) {
  Random random(8);
  const auto floats = random.uniforms<float, 7>();
  EXPECT_EQ(random.position(), 2U);
  for (int i = 0; i < 7; ++i) {
    const auto word = static_cast<std::uint32_t>(halves_at(i / 4)[i / 2 % 2] >> (i % 2 * 32));
    EXPECT_EQ(floats[i], static_cast<float>(word >> 8) / 0x1p24F) << i;
  }
  const auto doubles = random.uniforms<double, 5>();
  for (int i = 0; i < 5; ++i) {
    EXPECT_EQ(doubles[i], static_cast<double>(halves_at(2 + i / 2)[i % 2] >> 11) / 0x1p53) << i;
  }
  random.uniforms<float, 0>();
  random.normals<float, 0>();
  EXPECT_EQ(random.position(), 5U);
}

template <class Real>
void expect_documented_normals(double tolerance) {
  Random random(8);
  for (std::uint64_t position = 0; position < 10000; position += 2) {
    ASSERT_EQ(random.position(), position);
    const Real single = Random(random).normal<Real>();
    const auto normals = random.normals<Real, 3>();
    ASSERT_EQ(normals[0], single);
    for (int i = 0; i < 3; ++i) {
      const auto [first, second] = halves_at(position + i / 2);
      const double angle = 2 * M_PI * static_cast<double>(second) * 0x1p-64;
      ASSERT_NEAR(normals[i], std::sqrt(2 * minus_log_u(first)) * (i == 1 ? std::sin(angle) : std::cos(angle)),
                  tolerance);
    }
  }
}

TEST(DistributionsOnHost, NormalsAreBothOfBoxAndMullers) {
  expect_documented_normals<float>(1e-5);
  expect_documented_normals<double>(1e-14);
}

TEST(DistributionsOnHost, TheValuesOfOneDrawAreIndependent) {
  const auto four_floats = [](Random& random) {
    const auto u = random.uniforms<float, 4>();
    int cell = 0;
    for (int i = 0; i < 4; ++i) {
      cell = cell * 4 + static_cast<int>(u[i] * 4);
    }
    return cell;
  };
  const auto two_doubles = [](Random& random) {
    const auto u = random.uniforms<double, 2>();
    return std::floor(u[0] * 16) * 16 + std::floor(u[1] * 16);
  };
  const auto two_normals = [](Random& random) {
    const auto x = random.normals<float, 2>();
    return quantile_of_normal(x[0], 16) * 16 + quantile_of_normal(x[1], 16);
  };
  EXPECT_TRUE(follows(outcomes_of(200000, four_floats), even_law(256)));
  EXPECT_TRUE(follows(outcomes_of(200000, two_doubles), even_law(256)));
  EXPECT_TRUE(follows(outcomes_of(200000, two_normals), even_law(256)));
}

TEST(DistributionsOnHost, ExponentialIsMinusTheLogarithmOfTheDocumentedWord) {
  Random random(8);
  for (int position = 0; position < 10000; ++position) {
    const double expected = minus_log_u(halves_at(position)[0]);
    ASSERT_NEAR(Random(random).exponential<float>(), expected, 2e-6);
    ASSERT_NEAR(random.exponential(), expected, 4e-15);
  }
  EXPECT_NEAR(detail::random::standard_exponential<float>(0), 63 * std::log(2), 1e-5);
  EXPECT_EQ(detail::bit_cast<std::uint64_t>(detail::random::standard_exponential<double>(~std::uint64_t{0})), 0U);
}

TEST(DistributionsOnHost, ExponentialsFollowTheirLaw) {
  std::vector<double> law(400);  // a tenth wide
  for (std::size_t cell = 0; cell < law.size(); ++cell) {
    law[cell] = std::exp(-0.1 * static_cast<double>(cell)) * -std::expm1(-0.1);
  }
  EXPECT_TRUE(follows(outcomes_of(300000, [](Random& random) { return random.exponential<float>() * 10.0; }), law));
  EXPECT_TRUE(follows(outcomes_of(300000, [](Random& random) { return random.exponential() * 10; }), law));
}

double poisson_probability(double count, double mean) {
  const long double k = count;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): one thread
  return static_cast<double>(std::exp(k * std::log(static_cast<long double>(mean)) - mean - std::lgamma(k + 1)));
}

/// The manual's hat and Tessel's squeeze, for a mean of 10 or more.
struct PoissonHat {
  double mean;
  double b = 0.931 + 2.53 * std::sqrt(mean);
  double a = 0.02483 * b - 0.059;
  double squeeze = 0.98 * (0.9277 - 3.6224 / (b - 2));

  double count(double u) const { return std::floor((2 * a / (0.5 - std::abs(u)) + b) * u + mean + 0.43); }

  /// The probability with which u is accepted.
  double acceptance(double u) const {
    const double slope = a / std::pow(0.5 - std::abs(u), 2) + b;
    return count(u) < 0 ? 0 : poisson_probability(count(u), mean) * slope / (1.01 * (1.1239 + 1.1328 / (b - 3.4)));
  }
};

/// The manual's definition, with the C library's functions and no squeeze.
double plain_poisson(double mean, std::uint64_t& position) {
  if (mean < 10) {
    const double u = static_cast<double>(halves_at(position++)[0] >> 11) * 0x1p-53;
    double count = 0;
    double total = std::exp(-mean);
    while (total <= u) {
      total += poisson_probability(++count, mean);
    }
    return count;
  }
  const auto fraction = [](std::uint64_t half) { return static_cast<double>(half >> 11 | 1) * 0x1p-53; };
  const PoissonHat hat{mean};
  while (true) {
    const auto [first, second] = halves_at(position++);
    if (fraction(second) <= hat.acceptance(fraction(first) - 0.5)) {
      return hat.count(fraction(first) - 0.5);
    }
  }
}

TEST(DistributionsOnHost, PoissonIsAsDocumented) {
  Random random(8);
  std::uint64_t position = 0;
  for (int i = 0; i < 40000; ++i) {
    const double mean = i % 2 == 0 ? i * 1e-3 : std::exp(i * 5e-4);
    ASSERT_EQ(random.poisson(mean), plain_poisson(mean, position)) << mean;
    ASSERT_EQ(random.position(), position) << mean;
  }
}

// Rejection gives the law exactly only if this holds.
TEST(DistributionsOnHost, PoissonsLawLiesBetweenTheSqueezeAndTheHat) {
  for (int i = 0; i < 150; ++i) {
    const PoissonHat hat{10 * std::exp(i * i * 8e-4)};
    for (int step = -499; step < 500; ++step) {
      const double acceptance = hat.acceptance(step * 1e-3);
      ASSERT_LE(acceptance, 1) << hat.mean;
      ASSERT_GE(acceptance, std::abs(step) <= 430 ? hat.squeeze : 0) << hat.mean;
    }
  }
}

TEST(DistributionsOnHost, PoissonCountsFollowTheirLaw) {
  for (const double mean : {0.01, 1.0, 9.99, 10.0, 14.5, 47.3, 1000.25}) {
    std::vector<double> law(static_cast<std::size_t>(mean + 7 * std::sqrt(mean) + 7));
    for (std::size_t count = 0; count < law.size(); ++count) {
      law[count] = poisson_probability(static_cast<double>(count), mean);
    }
    EXPECT_TRUE(follows(outcomes_of(300000, [&](Random& random) { return random.poisson(mean); }), law)) << mean;
  }
}

TEST(DistributionsOnHost, HugePoissonCountsAreNormalToTheirLastBits) {
  for (const double mean : {1e12, 0x1p53, 1e18, 0x1p62}) {
    const auto cell = [&](Random& random) {
      const std::int64_t excess = random.poisson(mean) - static_cast<std::int64_t>(mean);
      return quantile_of_normal(static_cast<double>(excess) / std::sqrt(mean), 64) * 4 + (excess & 3);
    };
    EXPECT_TRUE(follows(outcomes_of(200000, cell), even_law(256))) << mean;
  }
}

TEST(DistributionsOnHost, PoissonTakesAnyMean) {
  using Limits = std::numeric_limits<double>;
  for (const double mean : {0.0, -0.0, -3.0, -Limits::infinity(), Limits::quiet_NaN(), Limits::denorm_min()}) {
    Random random(12);
    EXPECT_EQ(random.poisson(mean), 0) << mean;
    EXPECT_EQ(random.position(), 1U) << mean;
  }
  for (const double mean : {1e19, Limits::infinity()}) {
    EXPECT_EQ(Random(12).poisson(mean), Random(12).poisson(0x1p62)) << mean;
  }
}

/// Gives the blocks of an array in turn.
struct GivenBlocks {
  mutable const detail::random::PhiloxBlock* next;

  TESSEL_FUNCTION detail::random::PhiloxBlock operator()() const { return *next++; }
};

TEST(DistributionsOnHost, TheExtremeWordsGiveLikelyPoissonCounts) {
  // The two ends of u, each with the v that accepts most, and then the middle.
  const detail::random::PhiloxBlock blocks[] = {{{~0U, ~0U, 0, 0}}, {{0, 0, 0, 0}}, {{0, 1U << 31, 0, 0}}};
  for (int tenths = 1; tenths < 100; ++tenths) {
    EXPECT_LT(detail::random::poisson_count(tenths / 10.0, GivenBlocks{blocks}), 50);
  }
  for (const double mean : {10.0, 0x1p61, 0x1p62}) {
    EXPECT_EQ(detail::random::poisson_count(mean, GivenBlocks{blocks}), static_cast<std::int64_t>(mean));
  }
}

}  // namespace
}  // namespace tessel::test
