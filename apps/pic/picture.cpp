#include "pic/picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/io/formats.hpp"

namespace pic {
namespace {

/// From night blue through red to pale yellow, for a level from 0 to 1.
void append_colour(std::vector<std::uint8_t>& rgb, double level) {
  constexpr std::array<std::array<double, 3>, 5> stops{
      {{8, 8, 28}, {72, 28, 128}, {196, 56, 104}, {250, 150, 56}, {255, 250, 210}}};
  const double place = level * (stops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const double rise = stops[stop + 1][channel] - stops[stop][channel];
    rgb.push_back(static_cast<std::uint8_t>(stops[stop][channel] + (place - static_cast<double>(stop)) * rise));
  }
}

}  // namespace

void write_picture(const std::string& path, const PhaseSpace& space) {
  constexpr int width = 2 * PhaseSpace::columns;
  const std::int64_t most = std::max<std::int64_t>(1, *std::max_element(space.counts.begin(), space.counts.end()));
  std::vector<std::uint8_t> rgb;
  for (int row = PhaseSpace::rows - 1; row >= 0; --row) {
    for (int column = 0; column < width; ++column) {
      const std::int64_t count = space.counts[row * PhaseSpace::columns + column % PhaseSpace::columns];
      append_colour(rgb, std::log1p(count) / std::log1p(most));
    }
  }
  tessel::cli::write_file(path, tessel::cli::format_png(path, width, PhaseSpace::rows, rgb));
}

}  // namespace pic
