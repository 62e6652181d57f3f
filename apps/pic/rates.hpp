// Measures how fast the wave decays or grows, from its amplitude after each step.
#pragma once

#include <optional>
#include <vector>

namespace pic {

struct Rates {
  /// Negative if it decays.
  double growth;
  double frequency;
};

/// The root of the dispersion relation of a Maxwellian plasma, at this wavenumber.
inline constexpr Rates landau_theory{-0.1533, 1.4156};
/// The plasma frequency over twice the root of 2.
inline constexpr Rates two_stream_theory{0.3536, 0};

/// These give nothing if the run is too short.
std::optional<Rates> landau_rates(const std::vector<double>& wave);
std::optional<Rates> two_stream_rates(const std::vector<double>& wave);

}  // namespace pic
