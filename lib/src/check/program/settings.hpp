// How a checked program is steered: by its environment, since its arguments are its own.
#pragma once

#include <string>
#include <tessel/check/options.hpp>
#include <tessel/detail/backend/host_only.hpp>
#include <tessel/detail/reference/fiber_space.hpp>

#include "check/environment.hpp"
#include "check/seeds.hpp"

namespace tessel::detail::check {

/// The exit status of a program in which a fault was found, as with the sanitizers.
inline constexpr int exit_with_faults = 66;

/// Throws std::invalid_argument for a bad value.
struct Settings {
  u64 seed = number_variable("TESSEL_CHECK_SEED", 1);
  std::string device = text_variable("TESSEL_CHECK_DEVICE");
  bool strict = flag_variable("TESSEL_CHECK_STRICT", false);
  bool every_launch = flag_variable("TESSEL_CHECK_EVERY_LAUNCH", false);
  bool gpu_aware_mpi = flag_variable("TESSEL_CHECK_GPU_AWARE_MPI", true);
  /// 0 for none.
  u64 timeout_seconds = number_variable("TESSEL_CHECK_TIMEOUT", 300);
  std::string suppressions = text_variable("TESSEL_CHECK_SUPPRESSIONS");
  std::string records = text_variable("TESSEL_CHECK_RECORDS");

  [[nodiscard]] CheckOptions options() const {
    CheckOptions options;
    options.device = device;
    return options;
  }

  [[nodiscard]] reference::Machine machine() const {
    const ReferenceOptions chosen = options_of_seed(options(), seed);
    return {reference::find_device("check", device), chosen.lanes, chosen.auto_team_size, seed, true};
  }
};

}  // namespace tessel::detail::check
