// Draws phase space: place along x across, and velocity along x upward.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pic {

/// A histogram of one wave. The first row has the least velocity.
struct PhaseSpace {
  static constexpr int rows = 360;
  static constexpr int columns = 480;
  /// In thermal speeds.
  static constexpr double top_speed = 4;

  std::vector<std::int64_t> counts = std::vector<std::int64_t>(std::size_t{rows} * columns);
};

/// A PNG of two waves, in which brightness follows the logarithm of the count.
void write_picture(const std::string& path, const PhaseSpace& space);

}  // namespace pic
