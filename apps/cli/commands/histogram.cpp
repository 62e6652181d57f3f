#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <limits>
#include <tessel/bins.hpp>
#include <tessel/detail/histogram/exact_table.hpp>
#include <tessel/detail/histogram/tuning.hpp>

#include "cli/commands/commands.hpp"
#include "cli/commands/verify.hpp"
#include "cli/io/formats.hpp"
#include "cli/io/memory.hpp"
#include "cli/io/message.hpp"
#include "cli/io/output.hpp"
#include "cli/io/plot.hpp"

namespace tessel::cli {
namespace {

constexpr std::int64_t numpy_default_bins = 10;

/// The elements whose last index is `channel`.
Elements channel_of(const std::string& path, const Array& array, std::size_t channel) {
  const std::size_t channels = array.shape.size() > 1 ? array.shape.back() : 1;
  if (channel >= channels) {
    throw InputError(path, "there is no channel " + std::to_string(channel) + ": it has " + std::to_string(channels) +
                               ", numbered from 0");
  }
  return std::visit(
      [&](const auto& values) -> Elements {
        std::vector<ElementIn<decltype(values)>> chosen;
        chosen.reserve(affordable_size(path, {values.size() / channels}, sizeof(values[0])));
        for (std::size_t i = channel; i < values.size(); i += channels) {
          chosen.push_back(values[i]);
        }
        return chosen;
      },
      array.elements);
}

/// Calls visit(index, sample as a double).
template <class Visit>
void for_each_sample(const Elements& samples, const Visit& visit) {
  std::visit(
      [&](const auto& values) {
        for (std::size_t i = 0; i < values.size(); ++i) {
          visit(i, static_cast<double>(values[i]));
        }
      },
      samples);
}

/// From the least sample to the greatest, of those that are not NaN.
std::vector<double> range_of(const std::string& path, const Elements& samples) {
  double least = std::numeric_limits<double>::infinity();
  double greatest = -least;
  for_each_sample(samples, [&](std::size_t i, double x) {
    if (std::isinf(x)) {
      throw InputError(path, "sample " + std::to_string(i) + " is infinite, so the bins need --range LOW HIGH");
    }
    least = x < least ? x : least;
    greatest = x > greatest ? x : greatest;
  });
  return least <= greatest ? std::vector<double>{least, greatest} : std::vector<double>{0, 1};
}

Binning choose_bins(const std::string& path, const Elements& samples, std::size_t levels, const HistogramFlags& flags) {
  const bool ranged = !flags.range.empty();
  if (ranged && !(std::isfinite(flags.range[1] - flags.range[0]) && flags.range[0] <= flags.range[1])) {
    throw InputError("--range", "LOW and HIGH must be finite, and LOW must not be above HIGH");
  }
  if (levels > 0 && !flags.bins) {
    const auto top = static_cast<double>(levels - 1);
    const double low = ranged ? std::max(0.0, std::ceil(flags.range[0])) : 0;
    const double high = ranged ? std::min(top, std::floor(flags.range[1])) : top;
    if (low > high) {
      throw InputError("--range", "it holds none of the image's values, 0 to " + std::to_string(levels - 1));
    }
    return {static_cast<std::int64_t>(high - low) + 1, low, high, /*whole=*/true};
  }
  const std::vector<double> range = ranged ? flags.range : range_of(path, samples);
  const double widening = range[0] == range[1] ? 0.5 : 0;  // as NumPy does
  const Binning binning{flags.bins.value_or(numpy_default_bins), range[0] - widening, range[1] + widening,
                        /*whole=*/false};
  if (!ranged && !(binning.low < binning.high && std::isfinite(binning.high - binning.low))) {
    throw InputError(path, "the samples' range cannot be cut into bins of doubles; give --range LOW HIGH");
  }
  return binning;
}

double upper_edge(const Binning& binning) { return binning.whole ? binning.high + 1 : binning.high; }

/// The space and the host each hold the heights. An exact sum is the space's alone, and the edges are the host's.
double bytes_a_bin(const Common& common, const HistogramFlags& flags, const std::vector<double>& weights = {}) {
  constexpr double number = 8;
  detail::histogram::WeightRange range;
  std::for_each(weights.begin(), weights.end(), [&](double weight) { range.widen(weight); });
  const double exact_sum = number * std::max(detail::histogram::tuning::least_sum_words,
                                             detail::histogram::LimbSpan::holding(range, 0).words());
  const double while_binning = (common.verify ? 3 : 2) * number + (flags.weights.empty() ? 0 : 1.15 * exact_sum);
  return std::max(while_binning, flags.edges ? (has_ending(common.output, ".npy") ? 6 : 3) * number : 0);
}

/// The host and the space each hold the samples once more, as doubles unless they are floats or an image's.
double bytes_a_sample(const Elements& samples, const Binning& binning, bool weighted) {
  if (weighted) {
    return 4 * sizeof(double);
  }
  const bool as_they_are = binning.whole || std::holds_alternative<std::vector<float>>(samples);
  return static_cast<double>(as_they_are ? bytes_of_one(samples) : 2 * sizeof(double));
}

void check_flags(const Common& common, const HistogramFlags& flags) {
  check_output(common.output);
  if (!flags.plot.empty()) {
    if (!has_ending(flags.plot, ".svg")) {
      throw InputError("--plot", "the plot is SVG, so its name must end in .svg");
    }
    if (flags.plot == common.output) {
      throw InputError("--plot", "the plot and the result need a file each");
    }
    check_writable(flags.plot);
  }
  reject_two_standard_inputs(common.input, flags.weights);
  if (flags.bins) {
    check_memory("--bins", counted(*flags.bins, "bin"), static_cast<double>(*flags.bins) * bytes_a_bin(common, flags));
  }
}

/// Weights in the samples' own file have its layout, unless they are given another.
std::vector<double> weights_for(const Elements& samples, const Common& common, const HistogramFlags& flags) {
  ReadOptions options = common.reading_for(Use::values);
  options.layout = flags.weights_layout;
  if (flags.weights == common.input && !options.layout.header && options.layout.skip == 0) {
    options.layout.header = common.reading.layout.header;
    options.layout.skip = common.reading.layout.skip;
  }
  const std::string name = input_name(flags.weights);
  const Elements weights = read_array(flags.weights, options).elements;
  if (size_of(weights) != size_of(samples)) {
    throw InputError(name, "it has " + std::to_string(size_of(weights)) + " weights but there are " +
                               std::to_string(size_of(samples)) + " samples");
  }
  affordable_size(name, {size_of(weights)}, sizeof(double));
  return converted<double>(weights);
}

void write_with_edges(const std::string& path, const Binning& binning, Elements heights) {
  const UniformBins bins(binning.count, binning.low, upper_edge(binning));
  std::vector<Elements> columns;
  for (const int side : {0, 1}) {
    std::vector<double> edges(binning.count);
    for (std::int64_t bin = 0; bin < binning.count; ++bin) {
      edges[bin] = bins.edge(bin + side);
    }
    columns.emplace_back(std::move(edges));
  }
  columns.push_back(std::move(heights));
  write_columns(path, columns);
}

void write_result(const Common& common, const HistogramFlags& flags, const Binning& binning, Elements heights) {
  const auto bars = [&] {
    return Bars{std::filesystem::path(input_name(common.input)).filename().string(),
                common.reading.layout.column.empty() ? "value" : common.reading.layout.column,
                flags.weights.empty() ? "count" : "weight",
                binning.low,
                upper_edge(binning),
                converted<double>(heights)};
  };
  if (!flags.plot.empty()) {
    write_file(flags.plot, format_svg(bars()));
  }
  if (flags.edges) {
    write_with_edges(common.output, binning, std::move(heights));
  } else if (common.output.empty() && isatty(STDOUT_FILENO) == 1) {
    write_file("", format_bars(bars()));
  } else {
    write_array(common.output, flat_array(std::move(heights)));
  }
}

void print_summary(const Elements& samples, const Binning& binning, bool weighted) {
  std::size_t inside = 0;
  std::size_t not_numbers = 0;
  for_each_sample(samples, [&](std::size_t /*index*/, double x) {
    inside += x >= binning.low && x <= binning.high ? 1 : 0;
    not_numbers += std::isnan(x) ? 1 : 0;
  });
  std::cerr.precision(15);
  std::cerr << inside << " of " << size_of(samples) << (weighted ? " weighted" : "") << " samples in " << binning.count
            << " bins from " << binning.low << " to " << binning.high;
  if (not_numbers > 0) {
    std::cerr << "; " << not_numbers << (not_numbers == 1 ? " is" : " are") << " NaN";
  }
  std::cerr << '\n';
}

}  // namespace

int run_histogram(const Common& common, const HistogramFlags& flags) {
  check_flags(common, flags);
  const std::string name = input_name(common.input);
  Array input = read_array(common.input, common.reading_for(flags.channel ? Use::table : Use::values));
  const bool is_image = input.levels > 0;
  const Elements samples =
      is_image || flags.channel ? channel_of(name, input, flags.channel.value_or(0)) : std::move(input.elements);
  const Binning binning = choose_bins(name, samples, input.levels, flags);
  const bool weighted = !flags.weights.empty();
  const std::vector<double> weights = weighted ? weights_for(samples, common, flags) : std::vector<double>();
  check_memory(name, "the histogram",
               static_cast<double>(binning.count) * bytes_a_bin(common, flags, weights) +
                   static_cast<double>(size_of(samples)) * bytes_a_sample(samples, binning, weighted));
  auto heights = verified(common, [&](const std::string& space) -> Elements {
    if (weighted) {
      return weighted_histogram_on(space, converted<double>(samples), weights, binning);
    }
    return histogram_on(space, samples, binning);
  });
  if (!heights) {
    return exit_failed;
  }
  write_result(common, flags, binning, *std::move(heights));
  print_summary(samples, binning, weighted);
  if (is_image && !flags.channel && input.shape.back() > 1) {
    std::cerr << "this is channel 0 of " << input.shape.back() << "; --channel picks another\n";
  }
  return exit_done;
}

}  // namespace tessel::cli
