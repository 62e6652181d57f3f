#include <algorithm>
#include <array>
#include <cmath>

#include "cli/commands/commands.hpp"
#include "cli/commands/verify.hpp"
#include "cli/io/formats.hpp"
#include "cli/io/memory.hpp"
#include "cli/io/message.hpp"

namespace tessel::cli {
namespace {

/// The set is black. Outside it, the colour runs from navy through white to amber with the logarithm of the escape
/// time.
std::vector<std::uint8_t> colours(const std::vector<int>& escape_times, int iterations) {
  constexpr std::array<std::array<double, 3>, 5> stops{
      {{4, 8, 40}, {16, 50, 130}, {70, 160, 220}, {245, 250, 250}, {250, 160, 20}}};
  std::vector<std::uint8_t> rgb;
  rgb.reserve(3 * escape_times.size());
  for (const int time : escape_times) {
    const double position = (stops.size() - 1) * std::log(std::max(time, 1)) / std::log(iterations + 1.0);
    const auto stop = static_cast<std::size_t>(position);
    for (std::size_t channel = 0; channel < 3; ++channel) {
      const double from = stops[stop][channel];
      const double shade = from + (position - static_cast<double>(stop)) * (stops[stop + 1][channel] - from);
      rgb.push_back(time == iterations ? 0 : static_cast<std::uint8_t>(shade));
    }
  }
  return rgb;
}

}  // namespace

int run_mandelbrot(const Common& common, const Picture& picture) {
  if (common.output != "-" && !has_ending(common.output, ".png")) {
    throw InputError(common.output, "the picture is a PNG, so its name must end in .png");
  }
  check_writable(common.output);
  constexpr std::size_t bytes_a_pixel = 3 * sizeof(int);  // three copies of its time, or one and its colour twice
  affordable_size("--size", {picture.width, picture.height}, bytes_a_pixel);
  const auto times = verified(common, [&](const std::string& space) { return mandelbrot_on(space, picture); });
  if (!times) {
    return exit_failed;
  }
  write_file(common.output,
             format_png(common.output, picture.width, picture.height, colours(*times, picture.iterations)));
  return exit_done;
}

}  // namespace tessel::cli
