#include <Kokkos_Random.hpp>
#include <cmath>
#include <tessel/select.hpp>

#include "bench/spaces.hpp"

namespace tessel::bench {

template <class Exec>
class SelectWork {
  static constexpr int size = 4;

 public:
  SelectWork(std::size_t population, std::size_t count)
      : fitness_("fitness", population), winners_("winners", count), pool_(1) {}

  void prepare(std::uint64_t seed) {
    seed_ = seed;
    FillUniform<Exec, float>{fitness_, seed, false}.run();
    Kokkos::deep_copy(winners_, -1);
  }

  /// The best of four uniform draws averages 4/5. The tolerance is many standard errors.
  [[nodiscard]] bool verify() const {
    const std::vector<float> fitness = app::download(fitness_);
    double sum = 0;
    for (const int winner : app::download(winners_)) {
      sum += fitness.at(winner);
    }
    return std::abs(sum / static_cast<double>(winners_.size()) - size / (size + 1.0)) < 2 / std::sqrt(fitness.size());
  }

  void select_with_pool() const {
    const auto fitness = fitness_;
    const auto winners = winners_;
    const auto pool = pool_;
    const auto population = static_cast<std::uint32_t>(fitness.size());
    Kokkos::parallel_for(
        "pool tournaments", Range<Exec>(0, winners.size()), KOKKOS_LAMBDA(std::int64_t i) {
          auto generator = pool.get_state();
          std::uint32_t best = generator.urand(population);
          for (int draw = 1; draw < size; ++draw) {
            const std::uint32_t other = generator.urand(population);
            best = fitness(other) > fitness(best) ? other : best;
          }
          pool.free_state(generator);
          winners(i) = static_cast<int>(best);
        });
  }

  std::vector<Contender> contenders() {
    return {{"Tessel",
             [this] {
               tournament_select(context_, fitness_, winners_, {size, 1, seed_});
             }},
            {"Kokkos's random pool", [this] { select_with_pool(); }, is_gpu<Exec> ? 1.3 : 1.0}};
  }

 private:
  Context<Exec> context_;
  app::Vector<float, Exec> fitness_;
  app::Vector<int, Exec> winners_;
  Kokkos::Random_XorShift64_Pool<Exec> pool_;
  std::uint64_t seed_ = 0;
};

void add_select_rows(Plan& plan) {
  const std::size_t population = plan.scaled(20);
  const std::size_t count = plan.scaled(24);
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    plan.rows.push_back({"select", false, Exec::name(),
                         Plan::describe(count) + " winners from " + Plan::describe(population) + ", size 4",
                         [population, count] { return contest_of<SelectWork<Exec>>(population, count); }});
  });
}

}  // namespace tessel::bench
