// A genetic algorithm that minimises Rastrigin's function, which has a local minimum near every point of whole
// coordinates. Every draw is a function of the seed, the generation and the individual, and every floating-point step
// is portable. So all spaces breed the same individuals, and a run can resume from any saved generation.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <tessel/fill.hpp>
#include <tessel/math.hpp>
#include <tessel/permute.hpp>
#include <tessel/random.hpp>
#include <tessel/select.hpp>
#include <vector>

namespace tessel::examples {

/// A row for each individual, and a column for each gene.
template <class Exec>
using Genes = Kokkos::View<double**, typename Exec::memory_space>;

struct Champion {
  double fitness;
  std::vector<double> genes;
};

template <class Exec>
class RastriginSearch {
  using Individuals = Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>>;

 public:
  RastriginSearch(const Exec& exec, int population, int dimensions, std::uint64_t seed)
      : context_(exec),
        seed_(seed),
        genes_("genes", population, dimensions),
        parents_("parents", 2 * population, dimensions),
        fitness_("fitness", population),
        winners_("winners", 2 * population) {
    fill_uniform(context_, genes_, -5.12, 5.12, {seed});
  }

  /// All the state that passes from one generation to the next.
  [[nodiscard]] const Genes<Exec>& genes() const { return genes_; }

  void evolve(std::uint32_t first_generation, std::uint32_t end_generation) {
    for (std::uint32_t generation = first_generation; generation < end_generation; ++generation) {
      evaluate();
      tournament_select(context_, fitness_, winners_, {/*size=*/3, 1, seed_, generation, Goal::minimize});
      gather(context_, winners_, genes_, parents_);  // the only copy of whole individuals
      breed(generation);
    }
    context_.wait();
  }

  Champion champion() {
    evaluate();
    // One tournament that everyone enters.
    const auto best = Kokkos::subview(winners_, Kokkos::pair<int, int>(0, 1));
    tournament_select(context_, fitness_, best, {fitness_.extent_int(0), 1, seed_, 0, Goal::minimize, false});
    context_.wait();
    const int index = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), best)(0);
    const auto genes = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), genes_);
    Champion found{Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), fitness_)(index), {}};
    for (int j = 0; j < genes.extent_int(1); ++j) {
      found.genes.push_back(genes(index, j));
    }
    return found;
  }

  void evaluate() const {
    const auto genes = genes_;
    const auto fitness = fitness_;
    Kokkos::parallel_for(
        "rastrigin", individuals(), KOKKOS_LAMBDA(int i) {
          double sum = 0;
          for (int j = 0; j < genes.extent_int(1); ++j) {
            const double x = genes(i, j);
            const double wave = tessel::sincos(rounded_product(6.283185307179586, x)).cos;
            sum += rounded_product(x, x) + rounded_product(10.0, 1 - wave);
          }
          fitness(i) = sum;
        });
  }

  /// Each gene comes from either parent. One in ten mutates, by a step that shrinks over the generations.
  void breed(std::uint32_t generation) const {
    const auto genes = genes_;
    const auto parents = parents_;
    const std::uint64_t seed = seed_;
    const double step = tessel::exp(generation / -25.0);
    Kokkos::parallel_for(
        "breed", individuals(), KOKKOS_LAMBDA(int i) {
          Random random(seed, i, generation);
          for (int j = 0; j < genes.extent_int(1); ++j) {
            const double inherited = parents(2 * i + random.between(0, 1), j);
            genes(i, j) = random.below(10) == 0 ? inherited + rounded_product(step, random.normal()) : inherited;
          }
        });
  }

 private:
  [[nodiscard]] Individuals individuals() const { return {context_.space(), 0, fitness_.extent_int(0)}; }

  Context<Exec> context_;
  std::uint64_t seed_;
  Genes<Exec> genes_;
  Genes<Exec> parents_;
  Kokkos::View<double*, typename Exec::memory_space> fitness_;
  Kokkos::View<int*, typename Exec::memory_space> winners_;
};

}  // namespace tessel::examples
