// Fills, and random orders.
#include <Kokkos_Random.hpp>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <tessel/fill.hpp>
#include <tessel/shuffle.hpp>

#include "bench/baselines.hpp"
#include "bench/spaces.hpp"

namespace tessel::bench {

/// Uniform reals in [0, 1), standard normals, or integers of all 32 bits.
template <class Exec, class T>
class FillWork {
  static constexpr bool whole = std::is_integral_v<T>;

 public:
  /// Tessel fills them as a LayoutLeft matrix of so many columns. cuRAND's normals need an even number.
  FillWork(std::size_t n, std::size_t columns, bool normal, double target)
      : values_("values", (n / columns + 1) / 2 * 2 * columns), columns_(columns), normal_(normal), target_(target) {}

  void prepare(std::uint64_t seed) {
    seed_ = seed;
    Kokkos::deep_copy(values_, whole ? 0 : 9);
  }

  /// By the mean of the squares. The tolerance is many standard errors.
  [[nodiscard]] bool verify() const {
    const auto values = values_;
    double sum = 0;
    Kokkos::parallel_reduce(
        "squares", Range<Exec>(0, values.size()),
        KOKKOS_LAMBDA(std::int64_t i, double& partial) { partial += 1.0 * values(i) * values(i); }, sum);
    const auto count = static_cast<double>(values_.size());
    const double expected = normal_ ? 1 : (whole ? 0x1p64 : 1) / 3;
    return std::abs(sum / count / expected - 1) < 10 / std::sqrt(count);
  }

  void fill() const {
    const auto matrix = app::as_grid(values_, values_.size() / columns_, columns_);
    if constexpr (whole) {
      fill_integers(context_, matrix, 0, UINT32_MAX, {seed_});
    } else if (normal_) {
      fill_normal(context_, matrix, 0, 1, {seed_});
    } else {
      fill_uniform(context_, matrix, 0, 1, {seed_});
    }
  }

  /// Kokkos::fill_random has no normals, so those are drawn as it draws others.
  void fill_from_pool() const {
    if (!normal_) {
      Kokkos::fill_random(Kokkos::View<T*, Exec>(values_), pool_, static_cast<T>(whole ? UINT32_MAX : 1));
      return;
    }
    constexpr std::int64_t each = 128;
    const auto values = values_;
    const auto pool = pool_;
    const auto n = static_cast<std::int64_t>(values.size());
    Kokkos::parallel_for(
        "normals", Range<Exec>(0, (n + each - 1) / each), KOKKOS_LAMBDA(std::int64_t part) {
          auto generator = pool.get_state();
          for (std::int64_t i = part * each; i < n && i < (part + 1) * each; ++i) {
            values(i) = static_cast<T>(generator.normal());
          }
          pool.free_state(generator);
        });
  }

  std::vector<Contender> contenders() {
    const Contender ours{"Tessel", [this] { fill(); }};
    if constexpr (is_gpu<Exec> && has_cuda_solvers) {
      return {ours, {"cuRAND's Philox", curand_fill<T>(values_.data(), values_.size(), normal_), target_}};
    } else {
      return {ours, {"Kokkos's random pool", [this] { fill_from_pool(); }, target_}};
    }
  }

 private:
  Context<Exec> context_;
  app::Vector<T, Exec> values_;
  Kokkos::Random_XorShift64_Pool<Exec> pool_{1};
  std::size_t columns_;
  bool normal_;
  double target_;
  std::uint64_t seed_ = 0;
};

/// Shuffles the numbers below n. To make a permutation, a baseline must write them first.
template <class Exec>
class ShuffleWork {
 public:
  ShuffleWork(std::size_t n, bool makes_permutation) : numbers_("numbers", n), makes_permutation_(makes_permutation) {}

  void prepare(std::uint64_t seed) {
    seed_ = seed;
    makes_permutation_ ? Kokkos::deep_copy(numbers_, 0) : write_numbers();
  }

  void write_numbers() const {
    const auto numbers = numbers_;
    Kokkos::parallel_for(
        "numbers", Range<Exec>(0, numbers.size()), KOKKOS_LAMBDA(std::int64_t i) { numbers(i) = static_cast<int>(i); });
  }

  /// Each number is there, and few have stayed in place.
  [[nodiscard]] bool verify() const {
    const auto numbers = numbers_;
    const app::Vector<int, Exec> seen("seen", numbers.size());
    std::int64_t stayed = 0;
    Kokkos::parallel_reduce(
        "seen", Range<Exec>(0, numbers.size()),
        KOKKOS_LAMBDA(std::int64_t i, std::int64_t & sum) { seen(numbers(i)) = 1, sum += numbers(i) == i ? 1 : 0; },
        stayed);
    return stayed < 16 && holds_for_all<Exec>(
                              numbers.size(), KOKKOS_LAMBDA(std::int64_t i) { return seen(i) == 1; });
  }

  std::vector<Contender> contenders() {
    const Contender ours{"Tessel", [this] {
                           makes_permutation_ ? random_permutation(context_, numbers_, {seed_})
                                              : shuffle(context_, numbers_, {seed_});
                         }};
    const auto with_numbers = [this](const ReadyCall& call) -> ReadyCall {
      return makes_permutation_ ? [this, call] { write_numbers(), call(); } : call;
    };
    if constexpr (is_gpu<Exec> && has_cuda_solvers) {
      return {ours, {"thrust::shuffle", with_numbers(thrust_shuffle(numbers_.data(), numbers_.size()))}};
    } else if constexpr (is_gpu<Exec>) {
      return {ours};
    } else {
      return {ours, {"std::shuffle", with_numbers([this] {
                       std::shuffle(numbers_.data(), numbers_.data() + numbers_.size(), engine_);
                     })}};
    }
  }

 private:
  Context<Exec> context_;
  app::Vector<int, Exec> numbers_;
  bool makes_permutation_;
  std::uint64_t seed_ = 0;
  std::mt19937_64 engine_{std::random_device()()};
};

void add_random_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    const FamilyRows<Exec> rows{plan, "random"};
    const std::size_t n = plan.scaled(is_gpu<Exec> ? 28 : 22);
    const auto fill = [&](auto zero, const char* what, std::size_t columns, bool normal, double gpu_target) {
      rows.template add<FillWork<Exec, decltype(zero)>>("Fill of " + Plan::describe(n) + " " + what, n,
                                                        std::max(n, columns), columns, normal,
                                                        is_gpu<Exec> ? gpu_target : 0.8);
    };
    // An element takes a whole block of Philox, where cuRAND gets four floats from one.
    fill(float{}, "uniform floats", 1, false, 0.6);
    fill(double{}, "uniform doubles", 1, false, 1.8);
    fill(double{}, "uniform doubles, 3 columns, LayoutLeft", 3, false, 0);
    fill(float{}, "normal floats", 1, true, 0.3);
    fill(double{}, "normal doubles", 1, true, 0.6);
    fill(std::uint32_t{}, "u32", 1, false, 0.6);
    const std::size_t count = plan.scaled(is_gpu<Exec> ? 26 : 22);
    rows.template add<ShuffleWork<Exec>>("A random permutation of " + Plan::describe(count), count, count, true);
    rows.template add<ShuffleWork<Exec>>("A shuffle of " + Plan::describe(count) + " i32", count, count, false);
  });
}

}  // namespace tessel::bench
