#include <cmath>
#include <limits>
#include <random>
#include <tessel/random.hpp>
#include <tessel/select.hpp>

#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

/// A tournament as the manual defines it, through the public generator. It leaves out the rejection of a draw, which
/// has a probability below 2^-40 here.
template <class Fitness>
int plain_winner(const std::vector<Fitness>& fitness, std::uint32_t i, const TournamentOptions& options) {
  const bool greedy =
      Random(options.seed ^ 0x6772656564793031, i, options.generation).uniform<double>() < options.greediness;
  const std::uint64_t key = options.seed ^ 0x746F75726E657931;
  int winner = 0;
  for (std::uint32_t draw = 0; draw < static_cast<std::uint32_t>(greedy ? options.size : 1); ++draw) {
    const auto words = philox({{draw / 2, options.generation, i, 0}},
                              {{static_cast<std::uint32_t>(key), static_cast<std::uint32_t>(key >> 32)}});
    const std::uint64_t word = std::uint64_t{words[draw % 2 * 2 + 1]} << 32 | words[draw % 2 * 2];
    const auto drawn = static_cast<int>(static_cast<__uint128_t>(word) * fitness.size() >> 64);
    const bool better =
        options.goal == Goal::maximize ? fitness[drawn] > fitness[winner] : fitness[drawn] < fitness[winner];
    if (draw == 0 || better || (std::isnan(fitness[winner]) && !std::isnan(fitness[drawn]))) {
      winner = drawn;
    }
  }
  return winner;
}

template <class Exec, class Fitness>
std::vector<int> selected(const Exec& exec, const std::vector<Fitness>& input, int count,
                          const TournamentOptions& options, Placement placement = {}) {
  const Guarded<Fitness, Exec> fitness(input, placement);
  const Guarded<int, Exec> winners(std::vector<int>(count, -1), placement);
  tournament_select(exec, fitness.view(), winners.view(), options);
  EXPECT_TRUE(same_bits(fitness.values(), input));
  return winners.values();
}

template <class Exec, class Fitness>
void check_winners(const Exec& exec, const std::vector<Fitness>& fitness, int count, const TournamentOptions& options,
                   Placement placement = {}) {
  std::vector<int> expected(count);
  for (int i = 0; i < count; ++i) {
    expected[i] = plain_winner(fitness, i, options);
  }
  EXPECT_TRUE(same_bits(selected(exec, fitness, count, options, placement), expected))
      << "size " << options.size << ", greediness " << options.greediness;
}

std::vector<int> tens(int count) {
  std::vector<int> values(count);
  for (int i = 0; i < count; ++i) {
    values[i] = 10 * (i + 1);
  }
  return values;
}

TESSEL_SUITE(Tournament);

TYPED_TEST(Tournament, FoundingCaseAnySizeAndGreediness) {
  for (const int size : {1, 2, 3, 4, 7, 32, 33, 100, 1001}) {
    for (const double greediness : {0.0, 0.25, 0.9, 1.0}) {
      check_winners(this->exec(), tens(100), 100, {size, greediness, 2024});
    }
  }
}

TYPED_TEST(Tournament, TiesNansGoalsAndStrides) {
  constexpr std::size_t staged = detail::select_tuning::staged_bytes / sizeof(float);
  std::mt19937 random(4);
  std::uint32_t generation = 0;
  for (const std::size_t population : {std::size_t{1}, staged, staged + 1, std::size_t{70001}}) {
    std::vector<float> fitness(population);
    for (float& value : fitness) {
      value = random() % 3 == 0 ? std::numeric_limits<float>::quiet_NaN() : static_cast<float>(random() % 4) - 2;
    }
    for (const Placement placement : placements) {
      check_winners(this->exec(), fitness, 9001, {5, 0.8, ~std::uint64_t{0}, generation++, Goal::maximize}, placement);
      check_winners(this->exec(), fitness, 9001, {2, 1, 3, generation++, Goal::minimize}, placement);
    }
  }
}

TYPED_TEST(Tournament, AnyNumberOfWinners) {
  for (const int count : {0, 5, 6, 7, 20}) {
    check_winners(this->exec(), tens(7), count, {});
  }
}

// Rank r of N wins with probability g ((N - r + 1)^k - (N - r)^k) / N^k + (1 - g) / N.
TYPED_TEST(Tournament, WinnersFollowTheExactLaw) {
  constexpr int population = 20;
  constexpr int count = 100000;
  const TournamentOptions options{3, 0.7, 11};
  std::vector<double> wins(population);
  for (const int winner : selected(this->exec(), tens(population), count, options)) {
    ++wins.at(winner);
  }
  double chi_square = 0;
  for (int i = 0; i < population; ++i) {
    const double best =
        (std::pow(i + 1, options.size) - std::pow(i, options.size)) / std::pow(population, options.size);
    const double expected = count * (options.greediness * best + (1 - options.greediness) / population);
    chi_square += (wins[i] - expected) * (wins[i] - expected) / expected;
  }
  EXPECT_LT(chi_square, 43.8);  // the 99.9th percentile for 19 degrees of freedom
}

TYPED_TEST(Tournament, BadArgumentsChangeNothing) {
  const auto fitness = upload<TypeParam>(tens(200));
  const auto winners = upload<TypeParam>(std::vector<int>{-1, -1});
  const auto bytes = upload<TypeParam>(std::vector<std::int8_t>(2));
  const auto with = [&](TournamentOptions options) {
    return [&, options] { tournament_select(this->exec(), fitness, winners, options); };
  };
  EXPECT_TRUE(throws("size is 0", with({0})));
  EXPECT_TRUE(throws("greediness is 1.5", with({2, 1.5})));
  EXPECT_TRUE(throws("greediness is -0.5", with({2, -0.5})));
  EXPECT_TRUE(throws("greediness is nan", with({2, std::numeric_limits<double>::quiet_NaN()})));
  EXPECT_TRUE(
      throws("fitness is empty", [&] { tournament_select(this->exec(), app::Vector<int, TypeParam>(), winners); }));
  EXPECT_TRUE(throws("holds indices up to 127", [&] { tournament_select(this->exec(), fitness, bytes); }));
  EXPECT_TRUE(throws("overlap", [&] { tournament_select(this->exec(), winners, winners); }));
  EXPECT_EQ(download(winners), (std::vector<int>{-1, -1}));
}

}  // namespace
}  // namespace tessel::test
