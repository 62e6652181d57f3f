// Tournaments across ranks, against the same call on Serial with the whole population.
#include <limits>

#include "mpi/ranks.hpp"

namespace tessel::test::across {
namespace {

template <class Exec>
void expect_winners(Context<Exec>& context, std::int64_t population, Split split, std::int64_t count,
                    Split winners_split, const TournamentOptions& options) {
  const auto fitness = generated<float>(population, [](std::int64_t i) {
    return i % 9 == 4 ? std::numeric_limits<float>::quiet_NaN() : static_cast<float>(Random(6, i).below(20));
  });
  const auto expected = app::uninitialized<Kokkos::Serial, int>(count);
  tournament_select(Kokkos::Serial(), upload<Kokkos::Serial>(fitness), expected, options);

  const mpi::Share own = part_of(count, winners_split);
  const Guarded<float, Exec> own_fitness(slice(fitness, part_of(population, split)), {1, 2});
  const Guarded<int, Exec> winners(std::vector<int>(own.count), {1, 3});
  mpi::tournament_select(context, world(), own_fitness.view(), winners.view(), options);
  EXPECT_TRUE(same_bits(winners.values(), slice(download(expected), own)))
      << describe(population, split) << ", size " << options.size;
}

TESSEL_SUITE(MpiSelect);

TYPED_TEST(MpiSelect, WinnersAreThoseOfOneRank) {
  for (const Split split : splits) {
    expect_winners(this->context(), 1, split, 7, Split::even, {});
    expect_winners(this->context(), 100, split, 0, Split::even, {});
    expect_winners(this->context(), 100, Split::ragged, 301, split, {});
  }
}

TYPED_TEST(MpiSelect, EveryOptionActsAsOnOneRank) {
  for (const int size : {1, 3, 4, 17}) {
    for (const bool replacement : {true, false}) {
      const Goal goal = size % 2 == 0 ? Goal::minimize : Goal::maximize;
      expect_winners(this->context(), 50, Split::even, 200, Split::ragged,
                     {size, size == 4 ? 1 : 0.7, 11, 3, goal, replacement, 1000});
    }
  }
}

TYPED_TEST(MpiSelect, ManyDrawsGoInBatches) {
  if (small_inputs<TypeParam>()) {
    GTEST_SKIP() << "a batch is too large for a test of small inputs";
  }
  TournamentOptions options;
  options.size = 5;
  expect_winners(this->context(), 30000, Split::even, 2 * detail::mpi::tuning::draws_per_batch / 5 + 3, Split::ragged,
                 options);
  options.size = detail::mpi::tuning::draws_per_batch + 1;
  expect_winners(this->context(), 30000, Split::ragged, 2, Split::on_last, options);
}

}  // namespace
}  // namespace tessel::test::across
