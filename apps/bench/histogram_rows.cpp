#include <Kokkos_ScatterView.hpp>
#include <tessel/histogram.hpp>
#include <type_traits>

#include "bench/rivals.hpp"
#include "bench/spaces.hpp"

namespace tessel::bench {

struct HistogramCase {
  std::size_t n;
  int bins;
  bool constant;
  double target;
};

/// Bytes in 256 bins, or floats in a power of two of bins on [0, 1). There a product finds the bin exactly, so all
/// contenders must agree.
template <class Exec, class Sample>
class HistogramWork {
  using Counts = Kokkos::View<unsigned*, Exec>;
  using Scatter = decltype(Kokkos::Experimental::create_scatter_view(std::declval<Counts>()));
  static constexpr bool bytes = sizeof(Sample) == 1;

 public:
  explicit HistogramWork(const HistogramCase& work)
      : case_(work),
        samples_("samples", work.n),
        counts_("counts", work.bins),
        expected_("expected", work.bins),
        scatter_(counts_) {}

  void prepare(std::uint64_t seed) {
    const auto samples = samples_;
    const bool constant = case_.constant;
    Kokkos::parallel_for(
        "fill", Range<Exec>(0, samples.size()), KOKKOS_LAMBDA(std::int64_t i) {
          samples(i) = static_cast<Sample>(Random(seed, constant ? 0 : i).uniform<float>() * (bytes ? 256 : 1));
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
    return static_cast<int>(bytes ? sample : sample * bins);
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
                                  if constexpr (bytes) {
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

namespace {

template <class Exec, class Sample>
void add_histogram_row(Plan& plan, const HistogramCase& work) {
  const std::string text = "histogram of " + Plan::describe(work.n) + (work.constant ? " constant " : " random ") +
                           (sizeof(Sample) == 1 ? "u8, " : "floats, ") + std::to_string(work.bins) + " bins";
  plan.rows.push_back({"histogram", work.target > 0, Exec::name(), text,
                       [work] { return contest_of<HistogramWork<Exec, Sample>>(work); }});
}

}  // namespace

void add_histogram_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) {
    using Exec = decltype(exec);
    if constexpr (is_gpu<Exec>) {
      add_histogram_row<Exec, std::uint8_t>(plan, {plan.scaled(30), 256, false, 1.0});
      add_histogram_row<Exec, std::uint8_t>(plan, {plan.scaled(30), 256, true, 1.0});
      add_histogram_row<Exec, float>(plan, {plan.scaled(28), 256, false, 0.9});
      add_histogram_row<Exec, float>(plan, {plan.scaled(28), 4096, false, 7});
      add_histogram_row<Exec, float>(plan, {plan.scaled(28), 4096, true, 1.7});
      add_histogram_row<Exec, float>(plan, {plan.scaled(28), 65536, false, 0});
    } else {
      add_histogram_row<Exec, float>(plan, {plan.scaled(24), 256, false, 2});
      add_histogram_row<Exec, float>(plan, {plan.scaled(24), 4096, false, 2});
      add_histogram_row<Exec, float>(plan, {plan.scaled(24), 4096, true, 0});
    }
  });
}

}  // namespace tessel::bench
