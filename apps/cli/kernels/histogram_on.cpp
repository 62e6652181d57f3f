#include <algorithm>
#include <tessel/histogram.hpp>

#include "cli/kernels/kernels.hpp"
#include "common/spaces.hpp"
#include "common/transfer.hpp"

namespace tessel::cli {
namespace {

using Counts = std::vector<std::int64_t>;

template <class Sample, class Bins>
Counts count_samples(const std::string& space, const std::vector<Sample>& values, const Bins& bins) {
  return app::on_space<Counts>(space, [&](const auto& exec) {
    using Exec = std::decay_t<decltype(exec)>;
    const auto samples = app::upload<Exec>(values);
    const auto counts = app::uninitialized<Exec, std::int64_t>(bins.count());
    histogram(exec, samples, bins, counts);
    return app::download(counts);
  });
}

}  // namespace

Counts histogram_on(const std::string& space, const Elements& samples, const Binning& binning) {
  if (binning.whole) {
    const IntegerBins bins{static_cast<std::int64_t>(binning.low), binning.count};
    if (const auto* bytes = std::get_if<std::vector<std::uint8_t>>(&samples)) {
      return count_samples(space, *bytes, bins);
    }
    return count_samples(space, std::get<std::vector<std::uint16_t>>(samples), bins);
  }
  const UniformBins bins{binning.count, binning.low, binning.high};
  if (const auto* floats = std::get_if<std::vector<float>>(&samples)) {
    return count_samples(space, *floats, bins);
  }
  return count_samples(space, converted<double>(samples), bins);  // which is how the bins see them anyway
}

std::vector<double> weighted_histogram_on(const std::string& space, const std::vector<double>& samples,
                                          const std::vector<double>& weights, const Binning& binning) {
  const UniformBins bins{binning.count, binning.low, binning.whole ? binning.high + 1 : binning.high};
  return app::on_space<std::vector<double>>(space, [&](const auto& exec) {
    using Exec = std::decay_t<decltype(exec)>;
    std::vector<double> inside = samples;
    if (binning.whole) {  // the last of these bins would take the next integer too
      std::replace(inside.begin(), inside.end(), bins.high(), bins.high() + 1);
    }
    const auto sums = app::uninitialized<Exec, double>(bins.count());
    weighted_histogram(exec, app::upload<Exec>(inside), app::upload<Exec>(weights), bins, sums);
    return app::download(sums);
  });
}

}  // namespace tessel::cli
