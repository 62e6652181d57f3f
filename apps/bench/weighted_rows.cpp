// Exact sums of weights in bins, beside inexact ones.
#include <tessel/histogram.hpp>
#include <tessel/math.hpp>
#include <type_traits>

#include "bench/samples.hpp"

namespace tessel::bench {

struct WeightedCase {
  std::size_t n;
  int bins;
  double target;
  Spread spread = Spread::random;
  /// Weights are normal numbers, times a power of ten that is uniform over so many decades.
  int decades = 0;
  /// Whether a user's kernel adds to an ExactSums, which is merged into another.
  bool in_own_kernel = false;
};

template <class Exec, class Sample>
class WeightedWork {
 public:
  /// An integer sample is the number of its bin.
  static constexpr bool whole = std::is_integral_v<Sample>;

  struct Rows {
    app::Vector<Sample, Exec> samples;
    app::Vector<double, Exec> weights;
    int bins;

    template <class Add>
    KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, const Add& add) const {
      add(static_cast<int>(whole ? samples(i) : samples(i) * bins), weights(i));
    }
  };

  explicit WeightedWork(const WeightedCase& work)
      : case_(work),
        rows_{app::Vector<Sample, Exec>("samples", work.n), app::Vector<double, Exec>("weights", work.n), work.bins},
        sums_(work.bins),
        expected_(work.bins),
        table_(context_, work.in_own_kernel ? work.bins : 0),
        running_(context_, table_.size()) {}

  void prepare(std::uint64_t seed) const {
    const Rows rows = rows_;
    const WeightedCase work = case_;
    Kokkos::parallel_for(
        "fill", Range<Exec>(0, work.n), KOKKOS_LAMBDA(std::int64_t i) {
          Random random(~seed, i);
          rows.samples(i) = static_cast<Sample>(spread_sample(work.spread, work.bins, seed, i, work.n) *
                                                static_cast<float>(whole ? work.bins : 1));
          rows.weights(i) = random.normal<double>() *
                            (work.decades > 0 ? tessel::pow(10.0, -work.decades * random.uniform<double>()) : 1);
        });
    Kokkos::deep_copy(sums_.view(), 0);
    running_.clear(context_);
  }

  /// Within what an inexact sum can lose.
  [[nodiscard]] bool verify() {
    expected_.fill(case_.n, rows_);
    const auto found = sums_.view();
    const auto expected = expected_.view();
    const double tolerance = 1e-13 * (1 + static_cast<double>(case_.n) / case_.bins);
    return holds_for_all<Exec>(
        found.size(), KOKKOS_LAMBDA(std::int64_t bin) { return std::abs(found(bin) - expected(bin)) < tolerance; });
  }

  void weigh() const {
    if constexpr (whole) {
      weighted_histogram(context_, rows_.samples, rows_.weights, IntegerBins{0, case_.bins}, sums_.view());
    } else {
      weighted_histogram(context_, rows_.samples, rows_.weights, UniformBins{case_.bins, 0, 1}, sums_.view());
    }
  }

  void add_in_own_kernel() const {
    const Rows rows = rows_;
    const ExactSums<Exec> table = table_;
    table_.clear(context_);
    Kokkos::parallel_for(
        "weights", Range<Exec>(0, case_.n),
        KOKKOS_LAMBDA(std::int64_t i) { rows(i, [&](int bin, double weight) { table.add(bin, weight); }); });
    running_.merge(context_, table_);
    running_.round(context_, sums_.view());
  }

  /// The baseline does the same work: it adds its table to another.
  void add_inexactly() {
    if (!case_.in_own_kernel) {
      sums_.fill(case_.n, rows_);
      return;
    }
    expected_.fill(case_.n, rows_);
    const auto from = expected_.view();
    const auto to = sums_.view();
    Kokkos::parallel_for(
        "merge", Range<Exec>(0, to.size()), KOKKOS_LAMBDA(std::int64_t bin) { to(bin) += from(bin); });
  }

  std::vector<Contender> contenders() {
    return {{"Tessel", [this] { case_.in_own_kernel ? add_in_own_kernel() : weigh(); }},
            {sums_.name + std::string(", inexact"), [this] { add_inexactly(); }, case_.target}};
  }

 private:
  WeightedCase case_;
  Context<Exec> context_;
  Rows rows_;
  PlainTable<Exec, double> sums_;
  PlainTable<Exec, double> expected_;
  ExactSums<Exec> table_;
  ExactSums<Exec> running_;
};

void add_weighted_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    const auto add = [&](auto sample, WeightedCase work) {
      work.n = plan.scaled(is_gpu<Exec> ? 27 : 24);
      work.bins = bins_for(work.n / 16, work.bins);
      const char* const reals = sizeof sample == 4 ? " floats, " : " doubles, ";
      FamilyRows<Exec>{plan, "histogram"}.template add<WeightedWork<Exec, decltype(sample)>>(
          (work.in_own_kernel ? "ExactSums::add of " : "Exact weights of ") + Plan::describe(work.n) + " " +
              name_of(work.spread) + (std::is_integral_v<decltype(sample)> ? " i32, " : reals) +
              std::to_string(work.bins) + " bins" +
              (work.decades > 0 ? ", " + std::to_string(work.decades) + " decades" : ""),
          work.n, work);
    };
    if constexpr (is_gpu<Exec>) {
      add(float{}, {0, 256, 10});
      add(int{}, {0, 256, 10});
      add(double{}, {0, 4096, 2.5});
      add(double{}, {0, 1 << 16, 0.5});
      add(double{}, {0, 1 << 20, 0.35});
      add(double{}, {0, 1 << 16, 0.5, Spread::sorted});
      add(double{}, {0, 1 << 16, 0.5, Spread::random, 30});
      add(double{}, {0, 1 << 16, 0.5, Spread::random, 300});
      add(double{}, {0, 1 << 16, 0.5, Spread::random, 0, true});
    } else {
      add(float{}, {0, 256, 0.5});
      add(int{}, {0, 256, 0.5});
      add(double{}, {0, 1 << 17, 0.4});
      add(double{}, {0, 4096, 0.4, Spread::random, 30});
      add(double{}, {0, 4096, 0.4, Spread::random, 0, true});
    }
  });
}

}  // namespace tessel::bench
