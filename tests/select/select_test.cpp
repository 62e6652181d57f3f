#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <random>
#include <tessel/random.hpp>
#include <tessel/select.hpp>

#include "random/statistics.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

/// Word d of a tournament as an integer below `limit`, as the manual defines it, through the public generator.
std::int64_t plain_below(const TournamentOptions& options, std::uint64_t stream, std::uint32_t d, std::uint64_t limit) {
  const auto halves = [](std::uint64_t word) {
    return PhiloxKey{{static_cast<std::uint32_t>(word), static_cast<std::uint32_t>(word >> 32)}};
  };
  for (std::uint64_t key = options.seed ^ 0x746F75726E657931;; ++key) {
    const auto words = philox({{d / 2, options.generation, halves(stream)[0], halves(stream)[1]}}, halves(key));
    const auto product = static_cast<__uint128_t>(std::uint64_t{words[d % 2 * 2 + 1]} << 32 | words[d % 2 * 2]) * limit;
    if (static_cast<std::uint64_t>(product) >= (0 - limit) % limit) {
      return static_cast<std::int64_t>(product >> 64);
    }
  }
}

/// Without replacement, this shuffles a real deck.
std::vector<std::int64_t> plain_draws(const TournamentOptions& options, std::uint64_t stream, std::int64_t population) {
  const detail::random::KeyedPermutation order(
      population, detail::random::philox_block(options.seed ^ 0x656E7472616E7473, stream, options.generation, 0));
  std::map<std::int64_t, std::int64_t> deck;
  const auto card = [&](std::int64_t place) -> std::int64_t& { return deck.emplace(place, place).first->second; };
  std::vector<std::int64_t> draws;
  for (int d = 0; d < options.size; ++d) {
    if (options.replacement) {
      draws.push_back(plain_below(options, stream, d, population));
    } else if (options.size > 16) {
      draws.push_back(order(d));
    } else {
      std::swap(card(d), card(d + plain_below(options, stream, d, population - d)));
      draws.push_back(card(d));
    }
  }
  return draws;
}

template <class Fitness>
std::vector<int> plain_winners(const std::vector<Fitness>& fitness, int count, const TournamentOptions& options) {
  std::vector<int> winners;
  for (std::uint64_t stream = options.first_index; stream != options.first_index + count; ++stream) {
    const auto draws = plain_draws(options, stream, fitness.size());
    const auto worse = [&](std::int64_t a, std::int64_t b) {
      return (options.goal == Goal::maximize ? fitness[a] < fitness[b] : fitness[a] > fitness[b]) ||
             (std::isnan(fitness[a]) && !std::isnan(fitness[b]));
    };
    const bool greedy =
        Random(options.seed ^ 0x6772656564793031, stream, options.generation).uniform<double>() < options.greediness;
    winners.push_back(static_cast<int>(greedy ? *std::max_element(draws.begin(), draws.end(), worse) : draws[0]));
  }
  return winners;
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
  EXPECT_TRUE(same_bits(selected(exec, fitness, count, options, placement), plain_winners(fitness, count, options)))
      << "size " << options.size << ", greediness " << options.greediness << ", replacement " << options.replacement;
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
  for (const int size : {1, 2, 3, 4, 7, 15, 16, 17, 32, 33, 100, 1001}) {
    for (const double greediness : {0.0, 0.25, 0.9, 1.0}) {
      check_winners(this->exec(), tens(100), 100, {size, greediness, 2024});
      check_winners(this->exec(), tens(100), 100, {std::min(size, 100), greediness, 2024, 0, Goal::maximize, false});
    }
  }
}

TYPED_TEST(Tournament, TiesNansGoalsAndStrides) {
  constexpr std::size_t staged = detail::select::tuning::staged_bytes / sizeof(float);
  std::mt19937 random(4);
  std::uint32_t generation = 0;
  for (const std::size_t population : {std::size_t{1}, staged, staged + 1, std::size_t{70001}}) {
    std::vector<float> fitness(population);
    const std::vector<float> kinds{
        std::nanf(""), -std::nanf(""), -std::numeric_limits<float>::infinity(), -2, -0.F, 0, 1};
    std::generate(fitness.begin(), fitness.end(), [&] { return kinds[random() % kinds.size()]; });
    const int distinct = population > 1 ? 3 : 1;
    for (const Placement placement : placements) {
      check_winners(this->exec(), fitness, 9001, {5, 0.8, ~std::uint64_t{0}, generation++, Goal::maximize}, placement);
      check_winners(this->exec(), fitness, 9001, {2, 1, 3, generation++, Goal::minimize}, placement);
      check_winners(this->exec(), fitness, 3001, {distinct, 1, 3, generation++, Goal::minimize, false}, placement);
    }
  }
}

// A double could not tell these apart.
TYPED_TEST(Tournament, IntegersCompareExactly) {
  constexpr std::uint64_t top = ~std::uint64_t{0};
  for (const Goal goal : {Goal::maximize, Goal::minimize}) {
    check_winners(this->exec(), std::vector<std::uint64_t>{top - 1, 0, top, 1, top - 2}, 200, {3, 1, 5, 0, goal});
    check_winners(this->exec(), std::vector<int>{INT32_MIN, -1, INT32_MAX, 0}, 200, {3, 1, 5, 0, goal});
  }
}

TYPED_TEST(Tournament, AnyNumberAndTypeOfWinners) {
  for (const int count : {0, 5, 6, 7, 20}) {
    check_winners(this->exec(), tens(7), count, {});
  }
  const std::vector<int> expected = plain_winners(tens(256), 300, {});
  const Guarded<std::uint8_t, TypeParam> bytes(std::vector<std::uint8_t>(300));
  const Guarded<std::int64_t, TypeParam> longs(std::vector<std::int64_t>(300, -1));
  const auto fitness = upload<TypeParam>(tens(256));
  tournament_select(this->exec(), fitness, bytes.view());
  tournament_select(this->exec(), fitness, longs.view());
  EXPECT_EQ(bytes.values(), std::vector<std::uint8_t>(expected.begin(), expected.end()));
  EXPECT_EQ(longs.values(), std::vector<std::int64_t>(expected.begin(), expected.end()));
}

TYPED_TEST(Tournament, TheWholePopulationWithoutReplacementFindsTheBest) {
  for (const int population : {1, 2, 7, 16, 17, 256, 257, 5000}) {
    EXPECT_EQ(selected(this->exec(), tens(population), 40, {population, 1, 9, 0, Goal::maximize, false}),
              std::vector<int>(40, population - 1));
  }
}

TYPED_TEST(Tournament, LargeOnesWithoutReplacementKeepTheirWinners) {
  EXPECT_EQ(digest(selected(this->exec(), tens(1000), 500, {17, 1, 1, 2, Goal::maximize, false})),
            16273790322629845332U);
}

// The streams cross 2^32.
TYPED_TEST(Tournament, ARunCanBeSplitAnywhere) {
  for (const auto& [size, replacement] : {std::pair{4, true}, {4, false}, {20, false}}) {
    TournamentOptions options{size, 0.5, 77, 12, Goal::maximize, replacement, (std::uint64_t{1} << 32) - 501};
    const std::vector<int> whole = plain_winners(tens(300), 1500, options);
    std::vector<int> joined;
    for (const int part : {1, 0, 333, 1166}) {
      const std::vector<int> winners = selected(this->exec(), tens(300), part, options);
      joined.insert(joined.end(), winners.begin(), winners.end());
      options.first_index += part;
    }
    EXPECT_TRUE(same_bits(joined, whole));
  }
}

/// It cannot be copied, so only references to it can reach a comparator.
struct Heavy {
  int rank = 0;
  int crowding = 0;
  char genes[200] = {};

  Heavy() = default;
  Heavy(const Heavy&) = delete;
  Heavy& operator=(const Heavy&) = delete;
};

struct ByRankThenCrowding {
  KOKKOS_INLINE_FUNCTION bool operator()(const Heavy& a, const Heavy& b) const {
    return a.rank != b.rank ? a.rank < b.rank : a.crowding < b.crowding;
  }
};

TYPED_TEST(Tournament, AComparatorSeesIndividualsInPlace) {
  constexpr int population = 60;
  std::vector<Heavy> individuals(population);
  std::vector<int> same_order(population);
  for (int i = 0; i < population; ++i) {
    individuals[i].rank = i * 7 % 5;
    individuals[i].crowding = i % 3;
    same_order[i] = 3 * individuals[i].rank + individuals[i].crowding;
  }
  const auto storage = upload<TypeParam>(individuals);
  const Guarded<int, TypeParam> winners(std::vector<int>(500, -1));
  for (const Goal goal : {Goal::maximize, Goal::minimize}) {
    for (const auto& [size, replacement] : {std::pair{1, true}, {5, true}, {4, false}, {20, false}}) {
      const TournamentOptions options{size, 0.9, 8, 1, goal, replacement};
      tournament_select(this->exec(), storage, winners.view(), ByRankThenCrowding(), options);
      EXPECT_TRUE(same_bits(winners.values(), plain_winners(same_order, 500, options)));
    }
  }
}

/// The chance that all draws are among `some` of the population.
double all_among(int some, int population, const TournamentOptions& options) {
  double chance = 1;
  for (int d = 0; d < options.size; ++d) {
    const int gone = options.replacement ? 0 : d;
    chance *= static_cast<double>(std::max(0, some - gone)) / (population - gone);
  }
  return chance;
}

// Rank r of N wins with probability g ((N - r + 1)^k - (N - r)^k) / N^k + (1 - g) / N. Without replacement the powers
// are falling ones, which makes the first term g C(N - r, k - 1) / C(N, k).
TYPED_TEST(Tournament, WinnersFollowTheExactLaw) {
  struct Case {
    int population;
    int size;
    double greediness;
    bool replacement;
  };
  for (const Case& each :
       {Case{20, 3, 0.7, true}, Case{100, 1, 1, true}, Case{300, 40, 1, true}, Case{20, 3, 0.7, false},
        Case{5, 2, 1, false}, Case{40, 16, 0.9, false}, Case{150, 17, 0.9, false}, Case{1000, 40, 1, false}}) {
    const TournamentOptions options{each.size, each.greediness, 11, 0, Goal::maximize, each.replacement};
    std::vector<double> law(each.population);
    for (int i = 0; i < each.population; ++i) {
      const double best = all_among(i + 1, each.population, options) - all_among(i, each.population, options);
      law[i] = each.greediness * best + (1 - each.greediness) / each.population;
    }
    EXPECT_TRUE(follows(selected(this->exec(), tens(each.population), each.size < 10 ? 100000 : 20000, options), law))
        << each.size << " of " << each.population << ", replacement " << each.replacement;
  }
}

TYPED_TEST(Tournament, NeedsNoWorkspace) {
  const auto fitness = upload<TypeParam>(tens(200));
  const auto winners = upload<TypeParam>(std::vector<int>(5000));
  Context context(this->exec());
  for (const int size : {2, 200}) {
    tournament_select(context, fitness, winners, {size, 0.1, 0, 0, Goal::maximize, size == 2});
  }
  context.wait();
  EXPECT_EQ(context.bytes(), 0U);
}

TYPED_TEST(Tournament, BadArgumentsChangeNothing) {
  const auto fitness = upload<TypeParam>(tens(200));
  const auto winners = upload<TypeParam>(std::vector<int>{-1, -1});
  const auto bytes = upload<TypeParam>(std::vector<std::int8_t>(2));
  const auto with = [&](TournamentOptions options) {
    return [&, options] { tournament_select(this->exec(), fitness, winners, options); };
  };
  EXPECT_TRUE(throws("size is 0", with({0})));
  EXPECT_TRUE(throws("size is 201 without replacement", with({201, 1, 0, 0, Goal::maximize, false})));
  EXPECT_TRUE(throws("greediness is 1.5", with({2, 1.5})));
  EXPECT_TRUE(throws("greediness is -0.5", with({2, -0.5})));
  EXPECT_TRUE(throws("greediness is nan", with({2, std::numeric_limits<double>::quiet_NaN()})));
  EXPECT_TRUE(
      throws("fitness is empty", [&] { tournament_select(this->exec(), app::Vector<int, TypeParam>(), winners); }));
  EXPECT_TRUE(throws("holds indices up to 127", [&] { tournament_select(this->exec(), fitness, bytes); }));
  EXPECT_TRUE(throws("overlap", [&] { tournament_select(this->exec(), winners, winners); }));
  EXPECT_EQ(download(winners), (std::vector<int>{-1, -1}));
}

// Populations too large to allocate. One draw in 2^32 is rejected from the first, as one of this batch is; one in four
// is from the last.
TEST(TournamentOnHost, SimdDrawsAreThePlainOnes) {
  constexpr std::uint64_t has_a_rejection = 2755961771;  // found by search
  const char individual = 0;
  for (const std::int64_t population : {std::int64_t{4294901761}, std::int64_t{1} << 32, std::int64_t{3} << 61}) {
    for (const std::uint64_t first_index : {std::uint64_t{0}, has_a_rejection - 5}) {
      const TournamentOptions options{2, 1, 0, 0, Goal::maximize, true, first_index};
      detail::select::DrawBatch batch{};
      detail::select::draw_batch(detail::select::tournament_rule(options, population), 0, 99, 0, {&individual, 0},
                                 batch);
      for (int i = 0; i < 99; ++i) {
        EXPECT_EQ((std::vector{batch.first[i], batch.second[i]}), plain_draws(options, first_index + i, population));
      }
    }
  }
  const std::uint64_t rejected = Random(0x746F75726E657931, has_a_rejection).bits() * 4294901761;
  EXPECT_LT(rejected, (0 - std::uint64_t{4294901761}) % 4294901761);
}

}  // namespace
}  // namespace tessel::test
