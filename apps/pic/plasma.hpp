// The problem: electrons among fixed ions, in a periodic square.
//
// Times are in 1 / plasma frequency, and lengths in Debye lengths. Kernels work in steps and cells instead.
#pragma once

#include <algorithm>
#include <cstdint>

namespace pic {

inline constexpr double pi = 3.141592653589793;
inline constexpr double time_step = 0.1;
/// Of the wave along x that both cases start with.
inline constexpr double wavenumber = 0.5;
/// Cold beams of this speed make that wave grow fastest: the wavenumber times it is the root of 3 / 8.
inline constexpr double beam_speed = 1.224744871391589;
/// Of the field's residual, as a share of the charge's norm. A tenth of it changes the field's energy by under 1%.
inline constexpr double tolerance = 1e-3;

/// Steps from one binning to the next. A GPU's team deposits fastest while its particles lie in one patch.
constexpr int usual_bin_interval(bool is_gpu) { return is_gpu ? 16 : 64; }

enum class Case { landau, two_stream };

struct Plasma {
  Case kind = Case::landau;
  /// On all ranks together.
  std::int64_t particles = 0;
  /// Along a side.
  int cells = 0;

  /// A larger grid is a larger square, so that a cell stays near 0.4 Debye lengths and a step stays stable.
  [[nodiscard]] int waves() const { return std::max(1, (cells + 16) / 32); }
  [[nodiscard]] double cells_per_wave() const { return static_cast<double>(cells) / waves(); }
  [[nodiscard]] double cell_size() const { return 2 * pi / wavenumber / cells_per_wave(); }
  /// The thermal speed, in cells a step.
  [[nodiscard]] double unit_speed() const { return time_step / cell_size(); }
  /// The wave's share of the density at the start.
  [[nodiscard]] double ripple() const { return kind == Case::landau ? 0.02 : 0.001; }
};

}  // namespace pic
