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
    const auto count = static_cast<std::int64_t>(winners.size());
    // Where that leaves enough threads, several tournaments share the cost of taking a generator from the pool.
    const std::int64_t threads = std::max(std::min<std::int64_t>(count, Exec().concurrency()), count / 16);
    const std::int64_t each = (count + threads - 1) / threads;
    Kokkos::parallel_for(
        "pool tournaments", Range<Exec>(0, threads), KOKKOS_LAMBDA(std::int64_t thread) {
          auto generator = pool.get_state();
          for (std::int64_t turn = 0; turn < each; ++turn) {
            std::uint32_t best = generator.urand(population);
            for (int draw = 1; draw < size; ++draw) {
              const std::uint32_t other = generator.urand(population);
              best = fitness(other) > fitness(best) ? other : best;
            }
            if (const std::int64_t i = is_gpu<Exec> ? turn * threads + thread : thread * each + turn; i < count) {
              winners(i) = static_cast<int>(best);
            }
          }
          pool.free_state(generator);
        });
  }

  std::vector<Contender> contenders() {
    return {{"Tessel",
             [this] {
               tournament_select(context_, fitness_, winners_, {size, 1, seed_});
             }},
            {"Kokkos's random pool", [this] { select_with_pool(); }}};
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
    FamilyRows<Exec>{plan, "select"}.template add<SelectWork<Exec>>(
        Plan::describe(count) + " winners from " + Plan::describe(population) + ", size 4", count, population, count);
  });
}

}  // namespace tessel::bench
