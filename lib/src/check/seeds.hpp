// What a seed chooses.
#pragma once

#include <tessel/check/options.hpp>
#include <tessel/detail/reference/devices.hpp>

namespace tessel::detail::check {

inline ReferenceOptions options_of_seed(const CheckOptions& options, u64 seed) {
  const Device* const device = reference::find_device("check", options.device);
  const int own_lanes = seed % 2 == 1 ? 32 : 64;
  return {device != nullptr ? device->lanes : own_lanes, seed,
          options.team_sizes[(seed - 1) % options.team_sizes.size()], options.device};
}

/// "seed 2 (64 lanes, AUTO is 64)".
inline std::string describe_seed(const CheckOptions& options, u64 seed) {
  const ReferenceOptions chosen = options_of_seed(options, seed);
  return "seed " + std::to_string(seed) + " (" + std::to_string(chosen.lanes) + " lanes, AUTO is " +
         std::to_string(chosen.auto_team_size) + ")";
}

}  // namespace tessel::detail::check
