// Exact sums, beside the inexact ones.
#include <cmath>
#include <tessel/digest.hpp>
#include <tessel/math.hpp>
#include <tessel/sums.hpp>

#include "bench/baselines.hpp"
#include "bench/spaces.hpp"

namespace tessel::bench {

enum class Summed { elements, products, energies };

/// Normal numbers, times a power of ten that is uniform over `decades`. Integers are -1, 0 or 1.
template <class Exec, class T, Summed What>
class SumWork {
 public:
  SumWork(std::size_t n, double decades, double target)
      : x_("x", n), y_("y", What == Summed::elements ? 0 : n), total_("total"), decades_(decades), target_(target) {}

  void prepare(std::uint64_t seed) const {
    const auto x = x_;
    const auto y = y_;
    const double decades = decades_;
    Kokkos::parallel_for(
        "terms", Range<Exec>(0, x.size()), KOKKOS_LAMBDA(std::int64_t i) {
          Random random(seed, i);
          const double normal =
              random.normal<double>() * (decades > 0 ? tessel::pow(10.0, decades * random.uniform<double>()) : 1);
          x(i) = std::is_integral_v<T> ? static_cast<T>(random.below(3)) - 1 : static_cast<T>(normal);
          if (y.size() > 0) {
            y(i) = static_cast<T>(random.normal<double>());
          }
        });
    Kokkos::deep_copy(total_, std::numeric_limits<T>::max());
  }

  struct Term {
    app::Vector<T, Exec> x;
    app::Vector<T, Exec> y;

    KOKKOS_INLINE_FUNCTION T operator()(std::int64_t i) const {
      return What == Summed::elements ? x(i) : What == Summed::products ? x(i) * y(i) : x(i) * y(i) * y(i);
    }
    template <class Total>
    KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, Total& total) const {
      total += (*this)(i);
    }
  };

  /// Within what an inexact sum can lose, which is far less than the size of a sum of these terms.
  [[nodiscard]] bool verify() const {
    const Term term{x_, y_};
    double expected = 0;
    double squares = 0;
    Kokkos::parallel_reduce(
        "sum", Range<Exec>(0, x_.size()), KOKKOS_LAMBDA(std::int64_t i, double& sum) { sum += term(i); }, expected);
    Kokkos::parallel_reduce(
        "squares", Range<Exec>(0, x_.size()),
        KOKKOS_LAMBDA(std::int64_t i, double& sum) { sum += 1.0 * term(i) * term(i); }, squares);
    T total{};
    Kokkos::deep_copy(total, total_);
    return std::abs(total - expected) <= (std::is_same_v<T, float> ? 1e-3 : 1e-9) * std::sqrt(squares);
  }

  void exact() const {
    if constexpr (What == Summed::elements) {
      sum(context_, x_, total_);
    } else if constexpr (What == Summed::products) {
      dot(context_, x_, y_, total_);
    } else {
      parallel_sum(context_, "energy", x_.size(), Term{x_, y_}, total_);
    }
  }

  void inexact() const {
    const Term term{x_, y_};
    Kokkos::parallel_reduce(
        "inexact", Range<Exec>(0, x_.size()), KOKKOS_LAMBDA(std::int64_t i, T & sum) { sum += term(i); }, total_);
  }

  std::vector<Contender> contenders() {
    const Contender ours{"Tessel", [this] { exact(); }};
    if constexpr (has_cub && is_gpu<Exec> && What == Summed::elements) {
      return {ours, {"CUB reduce", cub_sum<T>(x_.data(), x_.size(), total_.data()), target_}};
    } else {
      return {ours, {"parallel_reduce", [this] { inexact(); }, target_}};
    }
  }

 private:
  Context<Exec> context_;
  app::Vector<T, Exec> x_;
  app::Vector<T, Exec> y_;
  Kokkos::View<T, typename Exec::memory_space> total_;
  double decades_;
  double target_;
};

/// The baseline adds the elements' bits, which reads as much and hashes nothing.
template <class Exec>
class DigestWork {
 public:
  explicit DigestWork(std::size_t n) : x_("x", n), result_("result") {}

  void prepare(std::uint64_t seed) {
    FillUniform<Exec, double>{x_, seed, false}.run();
    Kokkos::deep_copy(result_, 0);
  }

  [[nodiscard]] bool verify() const {
    std::uint64_t result = 0;
    Kokkos::deep_copy(result, result_);
    return result != 0 && (!hashed_ || result == digest(context_, x_));
  }

  void add_bits() {
    const auto x = x_;
    Kokkos::parallel_reduce(
        "bits", Range<Exec>(0, x.size()),
        KOKKOS_LAMBDA(std::int64_t i, std::uint64_t & sum) { sum += detail::bit_cast<std::uint64_t>(x(i)); }, result_);
  }

  std::vector<Contender> contenders() {
    return {{"Tessel", [this] { digest(context_, x_, result_); }, 0, [this] { hashed_ = true; }},
            {"a sum of the bits", [this] { add_bits(); }, 0, [this] { hashed_ = false; }}};
  }

 private:
  Context<Exec> context_;
  app::Vector<double, Exec> x_;
  Kokkos::View<std::uint64_t, typename Exec::memory_space> result_;
  bool hashed_ = false;
};

void add_sum_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    const FamilyRows<Exec> rows{plan, "sum"};
    constexpr bool gpu = is_gpu<Exec>;
    const std::size_t n = plan.scaled(gpu ? 28 : 22);
    const std::string size = Plan::describe(n);
    using Doubles = SumWork<Exec, double, Summed::elements>;
    rows.template add<Doubles>("Exact sum of " + size + " normal doubles", n, n, 0.0, gpu ? 0.9 : 0.7);
    rows.template add<Doubles>("Exact sum of " + size + " doubles over 30 decades", n, n, 30.0, gpu ? 0.8 : 0.0);
    const auto few = static_cast<std::size_t>(std::ceil(100000 * plan.scale));
    rows.template add<Doubles>("Exact sum of " + Plan::describe(few) + " normal doubles", few, few, 0.0,
                               gpu ? 0.8 : 0.7);
    rows.template add<SumWork<Exec, float, Summed::elements>>("Exact sum of " + size + " normal floats", n, n, 0.0,
                                                              gpu ? 0.9 : 0.7);
    rows.template add<SumWork<Exec, int, Summed::elements>>("Sum of " + size + " i32", n, n, 0.0, gpu ? 0.9 : 0.7);
    rows.template add<SumWork<Exec, double, Summed::products>>("Exact dot of " + size + " doubles", n, n, 0.0,
                                                               gpu ? 0.95 : 0.7);
    rows.template add<SumWork<Exec, double, Summed::energies>>("parallel_sum of " + size + " energies", n, n, 0.0,
                                                               gpu ? 0.95 : 0.4);
    rows.template add<DigestWork<Exec>>("Digest of " + size + " doubles", n, n);
  });
}

}  // namespace tessel::bench
