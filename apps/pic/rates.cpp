#include "pic/rates.hpp"

#include <cmath>

#include "pic/plasma.hpp"

namespace pic {
namespace {

struct Point {
  double x;
  double y;
};

/// By least squares.
double slope_of(const std::vector<Point>& points) {
  Point mean{0, 0};
  for (const Point& point : points) {
    mean.x += point.x / static_cast<double>(points.size());
    mean.y += point.y / static_cast<double>(points.size());
  }
  double xx = 0;
  double xy = 0;
  for (const Point& point : points) {
    xx += (point.x - mean.x) * (point.x - mean.x);
    xy += (point.x - mean.x) * (point.y - mean.y);
  }
  return xy / xx;
}

}  // namespace

// The zeros give the frequency, and the peaks between them the decay. Before the first zero other roots still count,
// and after the eighth the wave nears the noise.
std::optional<Rates> landau_rates(const std::vector<double>& wave) {
  constexpr std::size_t least_zeros = 3;
  constexpr std::size_t most_zeros = 8;
  std::vector<Point> zeros;
  std::vector<Point> peaks;
  Point peak{0, 0};
  for (std::size_t step = 1; step < wave.size() && zeros.size() < most_zeros; ++step) {
    const double time = time_step * static_cast<double>(step);
    if ((wave[step] < 0) != (wave[step - 1] < 0)) {
      if (!zeros.empty()) {
        peaks.push_back({peak.x, std::log(peak.y)});
      }
      zeros.push_back(
          {static_cast<double>(zeros.size()), time - time_step * wave[step] / (wave[step] - wave[step - 1])});
      peak = {0, 0};
    }
    if (std::abs(wave[step]) > peak.y) {
      peak = {time, std::abs(wave[step])};
    }
  }
  if (zeros.size() < least_zeros) {
    return std::nullopt;
  }
  return Rates{slope_of(peaks), pi / slope_of(zeros)};
}

// From where the growing root outweighs the three others, to where the beams start to trap each other.
std::optional<Rates> two_stream_rates(const std::vector<double>& wave) {
  constexpr double least_gain = 4;
  constexpr double most_gain = 100;
  constexpr std::size_t least_steps = 45;  // a period of the roots that oscillate
  std::vector<Point> growing;
  for (std::size_t step = 0; step < wave.size() && std::abs(wave[step] / wave[0]) < most_gain; ++step) {
    if (!growing.empty() || std::abs(wave[step] / wave[0]) > least_gain) {
      growing.push_back({time_step * static_cast<double>(step), std::log(std::abs(wave[step]))});
    }
  }
  if (growing.size() < least_steps) {
    return std::nullopt;
  }
  return Rates{slope_of(growing), 0};
}

}  // namespace pic
