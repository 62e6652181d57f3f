#include <Kokkos_ScatterView.hpp>
#include <tessel/histogram.hpp>
#include <type_traits>

#include "bench/baselines.hpp"
#include "bench/spaces.hpp"

namespace tessel::bench {

/// Zipf gives bin b a share of about 1 / (b + 1). A picture has rows that are half flat sky, and half waves with noise.
enum class Spread { random, constant, zipf, sorted, picture };

/// Sample i of n, in [0, 1).
KOKKOS_INLINE_FUNCTION float spread_sample(Spread spread, int bins, std::uint64_t seed, std::int64_t i,
                                           std::int64_t n) {
  double x = Random(seed, spread == Spread::constant ? 0 : i).uniform<float>();
  const std::int64_t row = i / 16384;
  const auto col = static_cast<double>(i % 16384);
  if (spread == Spread::zipf) {
    x = (::pow(bins + 1.0, x) - 1) / bins;
  } else if (spread == Spread::sorted) {
    x = static_cast<double>(i) / static_cast<double>(n);
  } else if (spread == Spread::picture) {
    x = col < 8000 ? 0.8 + x * 2 / bins : 0.3 + 0.2 * sin(col / 500) * cos(static_cast<double>(row) / 1000) + x / 50;
  }
  return static_cast<float>(x < 0.99999994 ? x : 0.99999994);
}

struct HistogramCase {
  std::size_t n;
  int bins;
  Spread spread;
  double target;
  bool core = false;
};

/// Integers in a bin for each value, or floats in a power of two of bins on [0, 1). There a product finds the bin
/// exactly, so all contenders must agree.
template <class Exec, class Sample>
class HistogramWork {
  using Counts = Kokkos::View<unsigned*, Exec>;
  using Scatter = decltype(Kokkos::Experimental::create_scatter_view(std::declval<Counts>()));
  static constexpr bool whole = std::is_integral_v<Sample>;

 public:
  explicit HistogramWork(const HistogramCase& work)
      : case_(work),
        samples_("samples", work.n),
        counts_("counts", work.bins),
        expected_("expected", work.bins),
        scatter_(counts_) {}

  void prepare(std::uint64_t seed) {
    const auto samples = samples_;
    const HistogramCase work = case_;
    Kokkos::parallel_for(
        "fill", Range<Exec>(0, samples.size()), KOKKOS_LAMBDA(std::int64_t i) {
          samples(i) =
              static_cast<Sample>(spread_sample(work.spread, work.bins, seed, i, work.n) * (whole ? work.bins : 1));
        });
    Kokkos::deep_copy(counts_, 1);
  }

  /// Holds the counts against a plain loop in which each thread takes a stretch of samples.
  [[nodiscard]] bool verify() const {
    constexpr std::int64_t stretch = 256;
    const auto samples = samples_;
    const auto expected = expected_;
    const auto n = static_cast<std::int64_t>(samples.size());
    const int bins = case_.bins;
    Kokkos::deep_copy(expected, 0);
    Kokkos::parallel_for(
        "plain histogram", Range<Exec>(0, (n + stretch - 1) / stretch), KOKKOS_LAMBDA(std::int64_t part) {
          unsigned run = 0;
          for (std::int64_t i = part * stretch; i < n && i < (part + 1) * stretch; ++i) {
            ++run;
            if (i + 1 == n || i + 1 == (part + 1) * stretch || samples(i + 1) != samples(i)) {
              Kokkos::atomic_add(&expected(bin_of(samples(i), bins)), run);
              run = 0;
            }
          }
        });
    return app::download(counts_) == app::download(expected_);
  }

  KOKKOS_INLINE_FUNCTION static int bin_of(Sample sample, int bins) {
    return static_cast<int>(whole ? sample : sample * bins);
  }

  void count_with_scatter_view() {
    const auto samples = samples_;
    const int bins = case_.bins;
    Kokkos::deep_copy(counts_, 0);
    scatter_.reset();
    const Scatter scatter = scatter_;
    Kokkos::parallel_for(
        "scatter", Range<Exec>(0, samples.size()), KOKKOS_LAMBDA(std::int64_t i) {
          auto access = scatter.access();
          access(bin_of(samples(i), bins)) += 1;
        });
    Kokkos::Experimental::contribute(counts_, scatter_);
  }

  std::vector<Contender> contenders() {
    std::vector<Contender> all{{"Tessel", [this] {
                                  if constexpr (whole) {
                                    histogram(context_, samples_, IntegerBins{0, case_.bins}, counts_);
                                  } else {
                                    histogram(context_, samples_, UniformBins{case_.bins, 0, 1}, counts_);
                                  }
                                }}};
    if constexpr (is_gpu<Exec> && has_cub) {
      all.push_back(
          {"CUB HistogramEven", cub_histogram(samples_.data(), case_.n, case_.bins, counts_.data()), case_.target});
    } else {
      all.push_back({"ScatterView", [this] { count_with_scatter_view(); }, is_gpu<Exec> ? 0 : case_.target});
    }
    return all;
  }

 private:
  HistogramCase case_;
  Context<Exec> context_;
  Kokkos::View<Sample*, Exec> samples_;
  Counts counts_;
  Counts expected_;
  Scatter scatter_;
};

/// Random floats in 256 bins, with double weights in [0, 1).
template <class Exec>
class WeightedWork {
  using Sums = Kokkos::View<double*, Exec>;
  using Scatter = decltype(Kokkos::Experimental::create_scatter_view(std::declval<Sums>()));
  static constexpr int bins = 256;

 public:
  explicit WeightedWork(std::size_t n)
      : samples_("samples", n), weights_("weights", n), sums_("sums", bins), scatter_(sums_) {}

  void prepare(std::uint64_t seed) {
    FillUniform<Exec, float>{samples_, seed, false}.run();
    FillUniform<Exec, double>{weights_, ~seed, false}.run();
    Kokkos::deep_copy(sums_, 1);
    exact_ = true;
  }

  /// The weights are whole multiples of 2^-53, so integers can add them exactly, in two halves.
  [[nodiscard]] bool verify() const {
    const Kokkos::View<std::uint64_t* [2], Exec> halves("halves", bins * 64);
    const auto samples = samples_;
    const auto weights = weights_;
    Kokkos::parallel_for(
        "integer sums", Range<Exec>(0, samples.size()), KOKKOS_LAMBDA(std::int64_t i) {
          const auto units = static_cast<std::uint64_t>(weights(i) * 0x1p53);
          const auto copy = static_cast<int>(samples(i) * bins) * 64 + i % 64;
          Kokkos::atomic_add(&halves(copy, 0), units & 0xffffffff);
          Kokkos::atomic_add(&halves(copy, 1), units >> 32);
        });
    const auto parts = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), halves);
    const std::vector<double> sums = app::download(sums_);
    bool right = true;
    for (int bin = 0; bin < bins; ++bin) {
      __uint128_t units = 0;
      for (int copy = bin * 64; copy < (bin + 1) * 64; ++copy) {
        units += parts(copy, 0) + (static_cast<__uint128_t>(parts(copy, 1)) << 32);
      }
      const double expected = static_cast<double>(units) * 0x1p-53;
      right = right && std::abs(sums[bin] - expected) <= (exact_ ? 0 : 1e-9 * expected);
    }
    return right;
  }

  void add_with_scatter_view() {
    const auto samples = samples_;
    const auto weights = weights_;
    Kokkos::deep_copy(sums_, 0);
    scatter_.reset();
    const Scatter scatter = scatter_;
    Kokkos::parallel_for(
        "scatter", Range<Exec>(0, samples.size()), KOKKOS_LAMBDA(std::int64_t i) {
          auto access = scatter.access();
          access(static_cast<int>(samples(i) * bins)) += weights(i);
        });
    Kokkos::Experimental::contribute(sums_, scatter_);
    exact_ = false;
  }

  std::vector<Contender> contenders() {
    return {{"Tessel",
             [this] {
               weighted_histogram(context_, samples_, weights_, UniformBins{bins, 0, 1}, sums_);
             }},
            {"ScatterView, inexact", [this] { add_with_scatter_view(); }, is_gpu<Exec> ? 10.0 : 0.0}};
  }

 private:
  Context<Exec> context_;
  app::Vector<float, Exec> samples_;
  app::Vector<double, Exec> weights_;
  Sums sums_;
  Scatter scatter_;
  bool exact_ = true;  // whether the contender that ran last must be
};

namespace {

template <class Exec, class Sample>
void add_histogram_row(Plan& plan, const HistogramCase& work) {
  const char* const spreads[] = {"random", "constant", "Zipf", "sorted", "picture"};
  const std::string text =
      "histogram of " + Plan::describe(work.n) + " " + spreads[static_cast<int>(work.spread)] +
      (std::is_integral_v<Sample> ? " u" + std::to_string(8 * sizeof(Sample)) + ", " : " floats, ") +
      std::to_string(work.bins) + " bins";
  plan.rows.push_back(
      {"histogram", work.core, Exec::name(), text, [work] { return contest_of<HistogramWork<Exec, Sample>>(work); }});
}

}  // namespace

void add_histogram_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    if constexpr (is_gpu<Exec>) {
      add_histogram_row<Exec, std::uint8_t>(plan, {plan.scaled(30), 256, Spread::random, 1.0, true});
      add_histogram_row<Exec, std::uint8_t>(plan, {plan.scaled(30), 256, Spread::constant, 1.0, true});
      add_histogram_row<Exec, float>(plan, {plan.scaled(28), 256, Spread::random, 0.9, true});
      add_histogram_row<Exec, float>(plan, {plan.scaled(28), 4096, Spread::random, 7, true});
      add_histogram_row<Exec, float>(plan, {plan.scaled(28), 4096, Spread::constant, 1.7, true});
      add_histogram_row<Exec, std::uint16_t>(plan, {plan.scaled(29), 65536, Spread::random, 3});
      for (const int bins : {1 << 16, 1 << 20}) {
        for (const Spread spread : {Spread::random, Spread::constant, Spread::zipf, Spread::sorted, Spread::picture}) {
          add_histogram_row<Exec, float>(plan, {plan.scaled(28), bins, spread, spread == Spread::random ? 5.0 : 0.0});
        }
      }
    } else {
      add_histogram_row<Exec, float>(plan, {plan.scaled(24), 256, Spread::random, 2, true});
      add_histogram_row<Exec, float>(plan, {plan.scaled(24), 4096, Spread::random, 2, true});
      add_histogram_row<Exec, float>(plan, {plan.scaled(24), 4096, Spread::constant, 0});
    }
    const std::size_t n = plan.scaled(is_gpu<Exec> ? 28 : 24);
    plan.rows.push_back({"histogram", false, Exec::name(),
                         "exact weights of " + Plan::describe(n) + " floats, 256 bins",
                         [n] { return contest_of<WeightedWork<Exec>>(n); }});
  });
}

}  // namespace tessel::bench
