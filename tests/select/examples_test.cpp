#include "examples/rastrigin.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

TESSEL_SUITE(GeneticAlgorithm);

TYPED_TEST(GeneticAlgorithm, FindsSerialsChampionEvenWhenResumed) {
  examples::RastriginSearch whole(Kokkos::Serial(), 300, 3, 5);
  whole.evolve(0, 60);
  const examples::Champion expected = whole.champion();
  EXPECT_LT(expected.fitness, 0.01);  // every minimum but the one at the origin is above 0.99

  examples::RastriginSearch stopped(this->exec(), 300, 3, 5);
  stopped.evolve(0, 23);
  examples::RastriginSearch resumed(this->exec(), 300, 3, 5);
  app::overwrite(resumed.genes(), download(stopped.genes()));
  resumed.evolve(23, 60);
  const examples::Champion found = resumed.champion();
  EXPECT_TRUE(same_bits(found.genes, expected.genes));
  EXPECT_EQ(found.fitness, expected.fitness);
}

}  // namespace
}  // namespace tessel::test
