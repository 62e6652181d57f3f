#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <numeric>

#include "cli/commands/commands.hpp"
#include "cli/commands/verify.hpp"
#include "cli/io/file.hpp"
#include "cli/io/formats.hpp"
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
        for (std::size_t i = channel; i < values.size(); i += channels) {
          chosen.push_back(values[i]);
        }
        return chosen;
      },
      array.elements);
}

/// From the least sample to the greatest.
std::vector<double> range_of(const std::string& path, const Elements& samples) {
  const std::vector<double> values = converted<double>(samples);
  const auto bad = std::find_if(values.begin(), values.end(), [](double x) { return !std::isfinite(x); });
  if (bad != values.end()) {
    throw InputError(
        path, "sample " + std::to_string(bad - values.begin()) + " is not finite, so the bins need --range LOW HIGH");
  }
  if (values.empty()) {
    return {0, 1};
  }
  const auto [least, greatest] = std::minmax_element(values.begin(), values.end());
  return {*least, *greatest};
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
  affordable_size("--bins", {static_cast<std::size_t>(binning.count)}, sizeof(std::int64_t));
  return binning;
}

std::vector<double> weights_for(const Elements& samples, const Binning& binning, const Common& common,
                                const HistogramFlags& flags) {
  constexpr std::size_t bytes_of_exact_sum = 352;
  affordable_size("--bins", {static_cast<std::size_t>(binning.count)}, bytes_of_exact_sum);
  ReadOptions options = common.reading_for(Use::values);
  options.column = flags.weights_column;
  options.column_flag = "--weights-column";
  std::vector<double> weights = converted<double>(read_array(flags.weights, options).elements);
  if (weights.size() != size_of(samples)) {
    throw InputError(flags.weights, "it has " + std::to_string(weights.size()) + " weights but there are " +
                                        std::to_string(size_of(samples)) + " samples");
  }
  return weights;
}

}  // namespace

int run_histogram(const Common& common, const HistogramFlags& flags) {
  check_output_name(common.output);
  if (!flags.plot.empty() && !has_ending(flags.plot, ".svg")) {
    throw InputError("--plot", "the plot is SVG, so its name must end in .svg");
  }
  Array input = read_array(common.input, common.reading_for(flags.channel ? Use::table : Use::values));
  const bool is_image = input.levels > 0;
  const Elements samples = is_image || flags.channel ? channel_of(common.input, input, flags.channel.value_or(0))
                                                     : std::move(input.elements);
  const Binning binning = choose_bins(common.input, samples, input.levels, flags);
  const bool weighted = !flags.weights.empty();
  const std::vector<double> weights = weighted ? weights_for(samples, binning, common, flags) : std::vector<double>();
  const auto result = verified(common, [&](const std::string& space) -> Elements {
    if (weighted) {
      return weighted_histogram_on(space, converted<double>(samples), weights, binning);
    }
    return histogram_on(space, samples, binning);
  });
  if (!result) {
    return exit_failed;
  }

  const Bars bars{std::filesystem::path(common.input).filename().string(),
                  common.reading.column.empty() ? "value" : common.reading.column,
                  weighted ? "weight" : "count",
                  binning.low,
                  binning.whole ? binning.high + 1 : binning.high,
                  converted<double>(*result)};
  if (!flags.plot.empty()) {
    write_file(flags.plot, format_svg(bars));
  }
  if (common.output.empty() && isatty(STDOUT_FILENO) == 1) {
    write_file("", format_bars(bars));
  } else {
    write_array(common.output, flat_array(*result));
  }

  std::cerr.precision(15);
  if (!weighted) {
    std::cerr << std::accumulate(bars.heights.begin(), bars.heights.end(), 0.0) << " of ";
  }
  std::cerr << size_of(samples) << (weighted ? " weighted" : "") << " samples in " << binning.count << " bins from "
            << binning.low << " to " << binning.high << '\n';
  if (is_image && !flags.channel && input.shape.back() > 1) {
    std::cerr << "this is channel 0 of " << input.shape.back() << "; --channel picks another\n";
  }
  return exit_done;
}

}  // namespace tessel::cli
