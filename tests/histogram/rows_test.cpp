// Rows of one type in even bins, in every arrangement, against a search of the edges.
#include <array>
#include <numeric>
#include <tuple>

#include "histogram/search.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

constexpr std::int64_t marked_below = -2;
constexpr std::int64_t marked_above = -1;
constexpr std::int64_t marked_unordered = -3;

/// Three columns, and for each sample its bin or why it has none.
template <class Sample, class Bins>
struct Columns {
  std::array<Bins, 3> bins;
  std::array<std::vector<Sample>, 3> samples = {};
  std::array<Counts, 3> places = {};
};

template <class Sample>
std::vector<Sample> samples_near(const std::vector<double>& edges, std::size_t n, int seed) {
  std::vector<Sample> samples;
  if constexpr (std::is_integral_v<Sample>) {
    for (const double x : samples_around<double>(edges, n)) {
      samples.push_back(static_cast<Sample>(std::isfinite(x) ? x : 0));
    }
  } else {
    samples = samples_around<Sample>(edges, n);
    for (std::size_t i = 0; i < samples.size(); i += 97) {
      samples[i] = std::numeric_limits<Sample>::quiet_NaN();
    }
  }
  std::shuffle(samples.begin(), samples.end(), std::mt19937(seed));
  return samples;
}

template <class Sample>
Columns<Sample, UniformBins> in_uniform_bins(const std::array<UniformBins, 3>& bins, std::size_t n) {
  Columns<Sample, UniformBins> columns{bins};
  for (int d = 0; d < 3; ++d) {
    const auto edges = numpy_edges(bins[d].count(), bins[d].low(), bins[d].high());
    columns.samples[d] = samples_near<Sample>(edges, n, d);
    for (const Sample sample : columns.samples[d]) {
      const auto x = static_cast<double>(sample);
      const std::int64_t outside = x < edges[0] ? marked_below : marked_above;
      const std::int64_t bin = bin_among(edges, x);
      columns.places[d].push_back(std::isnan(x) ? marked_unordered : (bin == no_bin ? outside : bin));
    }
  }
  return columns;
}

/// The samples lie around the bins, wrapping at the ends of their type, and at those ends.
template <class Sample, class First>
Columns<Sample, IntegerBins> in_integer_bins(First first, std::size_t n) {
  Columns<Sample, IntegerBins> columns{{IntegerBins{first, 7}, IntegerBins{first, 12}, IntegerBins{first, 5}}};
  std::mt19937 random(n);
  for (int d = 0; d < 3; ++d) {
    for (std::size_t i = 0; i < n; ++i) {
      const Sample end = random() % 2 == 0 ? std::numeric_limits<Sample>::min() : std::numeric_limits<Sample>::max();
      const auto near = static_cast<Sample>(static_cast<std::uint64_t>(first) + random() % 14 - 1);
      const Sample sample = random() % 20 == 0 ? end : near;
      const __int128_t offset = __int128_t{sample} - first;
      const std::int64_t outside = offset < 0 ? marked_below : marked_above;
      columns.samples[d].push_back(sample);
      columns.places[d].push_back(offset < 0 || offset >= columns.bins[d].count() ? outside
                                                                                  : static_cast<std::int64_t>(offset));
    }
  }
  return columns;
}

/// Runs each call on the columns as they lie with these strides.
template <class Exec, class Sample, class Bins>
class Arranged {
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutStride, typename Exec::memory_space>;
  template <class Data>
  using Table = Kokkos::View<Data, Kokkos::LayoutRight, typename Exec::memory_space>;

 public:
  Arranged(const Exec& exec, const Columns<Sample, Bins>& columns, std::size_t row_stride)
      : exec_(exec),
        columns_(columns),
        n_(columns.samples[0].size()),
        row_stride_(row_stride),
        column_stride_(row_stride == 1 ? n_ : 1) {
    std::vector<Sample> all((n_ - 1) * row_stride_ + 2 * column_stride_ + 1);
    for (std::size_t i = 0; i < n_; ++i) {
      for (int d = 0; d < 3; ++d) {
        all[i * row_stride_ + d * column_stride_] = columns.samples[d][i];
      }
    }
    storage_ = upload<Exec>(all);
  }

  void expect_points(int dimensions) const {
    const auto& [x, y, z] = columns_.bins;
    Counts expected(x.count() * (dimensions > 1 ? y.count() : 1) * (dimensions > 2 ? z.count() : 1));
    Counts outside(3);
    for (std::size_t i = 0; i < n_; ++i) {
      tally(place_of(i, dimensions), expected.data(), outside);
    }
    const auto counts = upload<Exec>(Counts(expected.size(), 9));
    const auto outliers = upload<Exec>(Counts(3, 9));
    if (dimensions == 1) {
      histogram(exec_, Kokkos::subview(rows(1), Kokkos::ALL, 0), x, counts, {false, outliers});
    } else if (dimensions == 2) {
      histogram(exec_, rows(2), std::tuple{x, y}, Table<std::int64_t**>(counts.data(), x.count(), y.count()),
                {false, outliers});
    } else {
      histogram(exec_, rows(3), std::tuple{x, y, z},
                Table<std::int64_t***>(counts.data(), x.count(), y.count(), z.count()), {false, outliers});
    }
    EXPECT_TRUE(same_bits(download(counts), expected)) << dimensions << " dimensions";
    EXPECT_EQ(download(outliers), outside) << dimensions << " dimensions";
  }

  /// The weights are integers, as far apart as the rows.
  void expect_weights() const {
    const auto& [x, y, z] = columns_.bins;
    std::vector<double> expected(x.count() * y.count() * z.count());
    std::vector<int> numbers(n_);
    std::iota(numbers.begin(), numbers.end(), -100);
    for (std::size_t i = 0; i < n_; ++i) {
      if (const std::int64_t bin = place_of(i, 3); bin >= 0) {
        expected[bin] += numbers[i];
      }
    }
    const Guarded<int, Exec> weights(numbers, {0, row_stride_});
    const auto sums = upload<Exec>(std::vector<double>(expected.size(), 9));
    weighted_histogram(exec_, rows(3), weights.view(), std::tuple{x, y, z},
                       Table<double***>(sums.data(), x.count(), y.count(), z.count()));
    EXPECT_TRUE(same_bits(download(sums), expected));
  }

  /// All channels have the first column's bins.
  void expect_channels() const {
    const Bins& bins = columns_.bins[0];
    Counts expected(3 * bins.count());
    for (int channel = 0; channel < 3; ++channel) {
      for (const Sample sample : columns_.samples[channel]) {
        if (const std::int64_t bin = bins.index(sample); bin != no_bin) {
          ++expected[channel * bins.count() + bin];
        }
      }
    }
    const auto counts = upload<Exec>(Counts(expected.size(), 9));
    const auto outliers = upload<Exec>(Counts(3, 9));
    histogram(exec_, rows(3), bins, Table<std::int64_t**>(counts.data(), 3, bins.count()), {false, outliers});
    EXPECT_TRUE(same_bits(download(counts), expected));
    const Counts outside = download(outliers);
    EXPECT_EQ(std::accumulate(expected.begin(), expected.end(), outside[0] + outside[1] + outside[2]),
              static_cast<std::int64_t>(3 * n_));
  }

 private:
  [[nodiscard]] View<Sample**> rows(std::size_t columns) const {
    return View<Sample**>(storage_.data(), Kokkos::LayoutStride(n_, row_stride_, columns, column_stride_));
  }

  [[nodiscard]] std::int64_t place_of(std::size_t row, int dimensions) const {
    std::int64_t bin = 0;
    std::int64_t reason = 0;
    for (int d = 0; d < dimensions; ++d) {
      bin = bin * columns_.bins[d].count() + columns_.places[d][row];
      reason = std::min(reason, columns_.places[d][row]);
    }
    return reason < 0 ? reason : bin;
  }

  static void tally(std::int64_t place, std::int64_t* counts, Counts& outside) {
    if (place >= 0) {
      ++counts[place];
    } else if (place == marked_unordered) {
      ++outside[Outliers::nan];
    } else {
      ++outside[place == marked_below ? Outliers::below : Outliers::above];
    }
  }

  Exec exec_;
  const Columns<Sample, Bins>& columns_;
  std::size_t n_;
  std::size_t row_stride_;
  std::size_t column_stride_;
  app::Vector<Sample, Exec> storage_;
};

template <class Exec, class Sample, class Bins>
void expect_in_every_arrangement(const Exec& exec, const Columns<Sample, Bins>& columns) {
  for (const std::size_t row_stride : {1U, 3U, 11U}) {
    SCOPED_TRACE(testing::Message() << columns.samples[0].size() << " rows of " << sizeof(Sample) << "-byte samples, "
                                    << row_stride << " apart");
    const Arranged<Exec, Sample, Bins> arranged(exec, columns, row_stride);
    for (const int dimensions : {1, 2, 3}) {
      arranged.expect_points(dimensions);
    }
    arranged.expect_weights();
    arranged.expect_channels();
  }
}

TESSEL_SUITE(Rows);

TYPED_TEST(Rows, RealsOnAndBesideTheEdges) {
  const std::array usual{UniformBins{7, -1, 2}, UniformBins{10, 0.1, 0.7}, UniformBins{3, -1e30, -1e29}};
  for (const std::size_t n : {20U, 60U, 1000U, 40000U}) {
    expect_in_every_arrangement(this->exec(), in_uniform_bins<float>(usual, n));
    expect_in_every_arrangement(this->exec(), in_uniform_bins<double>(usual, n));
  }
}

TYPED_TEST(Rows, BinsThatAreNarrowTinyOrHuge) {
  // The first is just wide enough not to be searched by bisection.
  const UniformBins narrow{9, 0.3 * 0x1p40, 0.3 * 0x1p40 + 2.9};
  expect_in_every_arrangement(
      this->exec(),
      in_uniform_bins<double>({narrow, UniformBins{3, -1e-307, 2e-307}, UniformBins{1, -7e307, 7e307}}, 5000));
  expect_in_every_arrangement(this->exec(),
                              in_uniform_bins<double>({UniformBins{5, 1, 1 + 1e-14}, narrow, narrow}, 5000));
}

TYPED_TEST(Rows, IntegersInUniformBins) {
  const std::array bins{UniformBins{7, -14, 21}, UniformBins{10, -3, 100}, UniformBins{3, 0.5, 9}};
  for (const std::size_t n : {60U, 40000U}) {
    expect_in_every_arrangement(this->exec(), in_uniform_bins<short>(bins, n));
  }
}

TYPED_TEST(Rows, IntegerBinsAtTheEndsOfEachType) {
  const auto around = [&](auto sample, auto... firsts) {
    (expect_in_every_arrangement(this->exec(), in_integer_bins<decltype(sample)>(firsts, 1001)), ...);
  };
  around(std::int8_t{}, -130, -3, 125);
  around(std::uint16_t{}, -3, 32765, 65530);
  around(int{}, INT32_MIN, -3, INT32_MAX - 3);
  around(unsigned{}, -3, INT32_MAX - 3, UINT32_MAX - 3);
  around(std::int64_t{}, INT64_MIN, -3, INT64_MAX - 11, INT64_MAX - 3, UINT64_MAX - 20);
  around(std::uint64_t{}, -3, 0, INT64_MAX - 3, UINT64_MAX - 11, UINT64_MAX - 3);
  expect_in_every_arrangement(this->exec(), in_integer_bins<int>(-3, 40001));
}

}  // namespace
}  // namespace tessel::test
