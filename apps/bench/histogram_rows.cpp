// Histograms that count, and the search for their range.
#include <tessel/histogram.hpp>
#include <type_traits>

#include "bench/baselines.hpp"
#include "bench/samples.hpp"

namespace tessel::bench {

/// `edges` are logarithmic, over four decades, and so are their samples. `pixels` have three channels. Points
/// `in_a_plane` lie in columns, and those `in_space` in rows.
enum class Binned { evenly, by_edges, in_a_plane, in_space, pixels };

struct HistogramCase {
  std::size_t n;
  /// On each axis, or for each channel.
  int bins;
  Spread spread;
  double target;
  bool core = false;
};

/// Integers have a bin for each value. Even bins of reals are a power of two on [0, 1), so a product finds the bin
/// exactly, and all contenders must agree.
template <class Exec, class Sample, Binned How>
struct PlainBins {
  static constexpr bool whole = std::is_integral_v<Sample>;
  static constexpr int axes = How == Binned::in_space ? 3 : (How == Binned::in_a_plane ? 2 : 1);
  static constexpr int channels = How == Binned::pixels ? 3 : 1;

  app::Vector<Sample, Exec> samples;
  app::Vector<double, Exec> edges;
  std::int64_t n;
  int bins;

  [[nodiscard]] int table_size() const { return channels * static_cast<int>(std::lround(std::pow(bins, axes))); }

  KOKKOS_INLINE_FUNCTION int bin_of(Sample sample) const {
    if constexpr (How == Binned::by_edges) {
      int bin = 0;
      for (int left = bins - 1; left > 0; left /= 2) {
        bin += edges(bin + (left + 1) / 2) <= sample ? (left + 1) / 2 : 0;
      }
      return bin;
    } else {
      return static_cast<int>(whole ? sample : sample * bins);
    }
  }

  /// A plane's table is LayoutLeft on a GPU, as Kokkos would have it.
  template <class Add>
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, const Add& add) const {
    if constexpr (How == Binned::in_a_plane) {
      const int x = bin_of(samples(i));
      const int y = bin_of(samples(n + i));
      add(is_gpu<Exec> ? y * bins + x : x * bins + y, 1U);
    } else if constexpr (How == Binned::in_space) {
      add((bin_of(samples(3 * i)) * bins + bin_of(samples(3 * i + 1))) * bins + bin_of(samples(3 * i + 2)), 1U);
    } else {
      for (int channel = 0; channel < channels; ++channel) {
        add(channel * bins + bin_of(samples(i * channels + channel)), 1U);
      }
    }
  }
};

template <class Exec, class Sample, Binned How>
class HistogramWork {
  using Plain = PlainBins<Exec, Sample, How>;
  using Space = typename Exec::memory_space;

 public:
  explicit HistogramWork(const HistogramCase& work)
      : case_(work),
        plain_{app::Vector<Sample, Exec>("samples", work.n * Plain::axes * Plain::channels), app::upload<Exec>(edges()),
               static_cast<std::int64_t>(work.n), work.bins},
        edges_(edges()),
        counts_(plain_.table_size()) {}

  void prepare(std::uint64_t seed) {
    const auto samples = plain_.samples;
    const HistogramCase work = case_;
    Kokkos::parallel_for(
        "fill", Range<Exec>(0, samples.size()), KOKKOS_LAMBDA(std::int64_t i) {
          const double x = spread_sample(work.spread, work.bins, seed, i, samples.size());
          samples(i) =
              static_cast<Sample>(How == Binned::by_edges ? ::exp(9.2 * (x - 1)) : x * (Plain::whole ? work.bins : 1));
        });
    Kokkos::deep_copy(counts_.view(), 1);
  }

  /// Each bin has a random word. Their sum over the samples must be that over the counts.
  [[nodiscard]] bool verify() const {
    const Plain plain = plain_;
    const auto counts = counts_.view();
    std::uint64_t of_samples = 0;
    std::uint64_t of_counts = 0;
    Kokkos::parallel_reduce(
        "samples", Range<Exec>(0, plain.n),
        KOKKOS_LAMBDA(std::int64_t i, std::uint64_t & sum) {
          plain(i, [&](int bin, unsigned /*one*/) { sum += random_word(0, bin); });
        },
        of_samples);
    Kokkos::parallel_reduce(
        "counts", Range<Exec>(0, counts.size()),
        KOKKOS_LAMBDA(std::int64_t bin, std::uint64_t & sum) { sum += counts(bin) * random_word(0, bin); }, of_counts);
    return of_samples == of_counts;
  }

  std::vector<Contender> contenders() {
    std::vector<Contender> all{{"Tessel", [this] { count(); }}};
    constexpr bool with_cub = is_gpu<Exec> && has_cub && Plain::axes == 1;
    if constexpr (with_cub) {
      all.push_back({"CUB histogram", cub(), case_.target});
    }
    // Many atomics on few words take too long to be worth timing.
    if (!with_cub || case_.n < 1 << 21 || (case_.bins > 4096 && case_.spread == Spread::random)) {
      all.push_back({counts_.name, [this] { counts_.fill(case_.n, plain_); }, with_cub ? 0 : case_.target});
    }
    return all;
  }

 private:
  [[nodiscard]] std::vector<double> edges() const {
    std::vector<double> all(How == Binned::by_edges ? case_.bins + 1 : 2);
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i] = std::pow(1e4, static_cast<double>(i) / static_cast<double>(all.size() - 1) - 1);
    }
    return all;
  }

  void count() const {
    const auto even = [this] {
      if constexpr (Plain::whole) {
        return IntegerBins{0, case_.bins};
      } else {
        return UniformBins{case_.bins, 0, 1};
      }
    }();
    using Rows = app::Grid<Sample, Exec, Kokkos::LayoutRight>;
    Sample* const samples = plain_.samples.data();
    unsigned* const counts = counts_.view().data();
    if constexpr (How == Binned::by_edges) {
      histogram(context_, plain_.samples, edges_, counts_.view());
    } else if constexpr (How == Binned::in_a_plane) {
      histogram(context_, app::Grid<Sample, Exec>(samples, case_.n, 2), std::tuple{even, even},
                Kokkos::View<unsigned**, Exec>(counts, case_.bins, case_.bins));
    } else if constexpr (How == Binned::in_space) {
      histogram(context_, Rows(samples, case_.n, 3), std::tuple{even, even, even},
                Kokkos::View<unsigned***, Kokkos::LayoutRight, Exec>(counts, case_.bins, case_.bins, case_.bins));
    } else if constexpr (How == Binned::pixels) {
      histogram(context_, Rows(samples, case_.n, 3), even,
                app::Grid<unsigned, Exec, Kokkos::LayoutRight>(counts, 3, case_.bins));
    } else {
      histogram(context_, plain_.samples, even, counts_.view());
    }
  }

  [[nodiscard]] ReadyCall cub() const {
    const Sample* const samples = plain_.samples.data();
    if constexpr (How == Binned::by_edges) {
      return cub_histogram_range(samples, case_.n, case_.bins, plain_.edges.data(), counts_.view().data());
    } else if constexpr (How == Binned::pixels) {
      return cub_histogram_rgb(samples, case_.n, case_.bins, counts_.view().data());
    } else {
      return cub_histogram(samples, case_.n, case_.bins, counts_.view().data());
    }
  }

  HistogramCase case_;
  Context<Exec> context_;
  Plain plain_;
  EdgeBins<Space> edges_;
  PlainTable<Exec, unsigned> counts_;
};

template <class Exec>
class RangeWork {
 public:
  explicit RangeWork(std::size_t n) : samples_("samples", n + 1) {}

  void prepare(std::uint64_t seed) {
    FillUniform<Exec, double>{samples_, seed, false}.run();
    found_ = {};
  }

  [[nodiscard]] bool verify() const {
    const Ends expected = ends();
    return found_.min_val == expected.min_val && found_.max_val == expected.max_val;
  }

  using Ends = Kokkos::MinMaxScalar<double>;

  [[nodiscard]] Ends ends() const {
    const auto samples = samples_;
    Ends all;
    Kokkos::parallel_reduce(
        "range", Range<Exec>(0, samples.size()),
        KOKKOS_LAMBDA(std::int64_t i, Ends & own) {
          own.min_val = samples(i) < own.min_val ? samples(i) : own.min_val;
          own.max_val = samples(i) > own.max_val ? samples(i) : own.max_val;
        },
        Kokkos::MinMax<double>(all));
    return all;
  }

  std::vector<Contender> contenders() {
    return {{"Tessel",
             [this] {
               const UniformBins bins = find_bins(context_, samples_, 100);
               found_.min_val = bins.low();
               found_.max_val = bins.high();
             }},
            {"parallel_reduce", [this] { found_ = ends(); }}};
  }

 private:
  Context<Exec> context_;
  app::Vector<double, Exec> samples_;
  Ends found_;
};

namespace {

template <class Exec>
struct HistogramRows {
  Plan& plan;

  template <class Sample, Binned How = Binned::evenly>
  void add(int log2_n, const std::string& what, HistogramCase work) const {
    work.n = plan.scaled(log2_n);
    constexpr int axes = PlainBins<Exec, Sample, How>::axes;
    if (axes > 1) {
      work.bins = 1 << std::ilogb(bins_for(work.n, 1 << axes * std::ilogb(work.bins))) / axes;
    } else if (How == Binned::evenly && !std::is_integral_v<Sample>) {
      work.bins = bins_for(work.n, work.bins);
    }
    const std::string text = "Histogram of " + Plan::describe(work.n) + " " + name_of(work.spread) + " " + what + ", " +
                             std::to_string(work.bins) + (axes > 1 ? "^" + std::to_string(axes) : "") +
                             (How == Binned::by_edges ? " logarithmic bins" : " bins");
    FamilyRows<Exec>{plan, "histogram"}.template add<HistogramWork<Exec, Sample, How>>(text, work.n, work).core =
        work.core;
  }

  void add_gpu_rows() const {
    add<std::uint8_t>(30, "u8", {0, 256, Spread::random, 1.0, true});
    add<std::uint8_t>(30, "u8", {0, 256, Spread::constant, 1.0, true});
    add<float>(28, "floats", {0, 256, Spread::random, 0.9, true});
    add<float>(28, "floats", {0, 4096, Spread::random, 7, true});
    add<float>(28, "floats", {0, 4096, Spread::constant, 1.7, true});
    add<std::uint16_t>(29, "u16", {0, 65536, Spread::random, 3});
    for (const auto& [spread, target] : {std::pair{Spread::random, 22.0},
                                         {Spread::constant, 1.3},
                                         {Spread::zipf, 0.0},
                                         {Spread::sorted, 1.1},
                                         {Spread::picture, 0.0}}) {
      add<float>(28, "floats", {0, 1 << 16, spread, target});
      add<float>(28, "floats", {0, 1 << 20, spread, 0});
    }
  }

  void add_cpu_rows() const {
    add<float>(24, "floats", {0, 256, Spread::random, 2, true});
    add<float>(24, "floats", {0, 4096, Spread::random, 2, true});
    add<float>(24, "floats", {0, 4096, Spread::constant, 0});
    add<float>(24, "floats", {0, 1 << 16, Spread::random, 0});
    add<std::uint8_t>(24, "u8", {0, 256, Spread::random, 0});
  }

  void add_all() const {
    constexpr bool gpu = is_gpu<Exec>;
    constexpr int log2_n = gpu ? 27 : 23;
    if constexpr (gpu) {
      add_gpu_rows();
    } else {
      add_cpu_rows();
    }
    add<int>(log2_n + 1, "i32", {0, 256, Spread::random, 0});
    add<float, Binned::in_space>(log2_n, "rows of 3 floats", {0, 16, Spread::random, 0});
    add<int, Binned::in_space>(log2_n, "rows of 3 i32", {0, 16, Spread::random, 0});
    add<float, Binned::pixels>(log2_n, "pixels of 3 floats", {0, 256, Spread::random, 0});
    add<double>(log2_n, "doubles", {0, 1024, Spread::random, 0});
    add<double, Binned::by_edges>(log2_n, "doubles", {0, 200, Spread::random, gpu ? 1.3 : 0});
    add<double, Binned::in_a_plane>(log2_n, "points", {0, 64, Spread::random, 0});
    add<double, Binned::in_a_plane>(log2_n, "points", {0, 512, Spread::random, gpu ? 1.1 : 0});
    add<std::uint8_t, Binned::pixels>(log2_n, "pixels of 3 bytes", {0, 256, Spread::random, 0});
    const std::size_t n = plan.scaled(log2_n);
    FamilyRows<Exec>{plan, "histogram"}.template add<RangeWork<Exec>>("find_bins of " + Plan::describe(n) + " doubles",
                                                                      n, n);
  }
};

}  // namespace

void add_histogram_rows(Plan& plan) {
  for_each_timed_space([&](auto exec) { HistogramRows<decltype(exec)>{plan}.add_all(); });
}

}  // namespace tessel::bench
