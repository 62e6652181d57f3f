// The options of a Reference instance, and of a check.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tessel {

struct ReferenceOptions {
  /// The warp width: 32 as on NVIDIA's GPUs, or 64 as on AMD's.
  int lanes = 32;
  /// Decides the order in which threads run. The same seed gives the same order.
  std::uint64_t seed = 1;
  /// What Kokkos::AUTO gives a team, in threads times vector lanes.
  int auto_team_size = 256;
  /// V100, T4, A100, L40S, H100, MI300 or gfx1100. The instance then has that GPU's lanes, and rejects the teams that
  /// Kokkos would reject there for their threads, scratch or launch bounds.
  std::string_view device = {};
};

struct CheckOptions {
  /// The seed of the first run on Reference; each later run takes the next. A seed fixes the order of threads, the warp
  /// width, the team size and the poison. The environment variable TESSEL_CHECK_SEED overrides it.
  std::uint64_t seed = 1;
  /// How many seeds are tried. The first is run twice in a row.
  int seeds = 4;
  /// What Kokkos::AUTO gives a team under seeds 1, 2, 3, ..., in a cycle.
  std::vector<int> team_sizes = {224, 64, 32, 192};
  /// Whether the real spaces run once Reference is clean.
  bool real_spaces = true;
  /// How long Reference may go without a thread ending. A real space has this long, and ten times Reference's time.
  double timeout_seconds = 20;
  /// As in ReferenceOptions, for every seed.
  std::string device = {};
  /// Whether threads that store the same value are a fault, and not a note. TESSEL_CHECK_STRICT=1 also sets it.
  bool strict = false;
  /// Findings to leave out, each as a line `KIND "KERNEL" FILE:LINE`, in which * stands for any text. The file that
  /// TESSEL_CHECK_SUPPRESSIONS names adds more.
  std::vector<std::string> suppressions = {};
};

}  // namespace tessel
