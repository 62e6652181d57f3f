// The limits of a GPU, which size every launch, and the occupancy and launch bounds that follow from them.
#pragma once

#include <cstddef>
#include <tessel/detail/core/bits.hpp>

namespace tessel::detail {

enum class Vendor { nvidia, amd };

/// An SM is a multiprocessor: on AMD's GPUs a compute unit, or on a Radeon a pair of them.
struct Device {
  const char* name;
  Vendor vendor;
  int sms;
  int lanes;
  int threads_per_sm;
  int teams_per_sm;
  int scratch_per_sm;
  int scratch_per_team;
  /// Whether it has NVIDIA's FP64 mma at a useful speed.
  bool fp64_mma;
};

inline constexpr int max_team_threads = 1024;

namespace devices {

inline constexpr int kib = 1024;
inline constexpr Device v100{"V100", Vendor::nvidia, 80, 32, 2048, 32, 96 * kib, 48 * kib, false};
inline constexpr Device t4{"T4", Vendor::nvidia, 40, 32, 1024, 16, 64 * kib, 48 * kib, false};
inline constexpr Device a100{"A100", Vendor::nvidia, 108, 32, 2048, 32, 164 * kib, 48 * kib, true};
inline constexpr Device l40s{"L40S", Vendor::nvidia, 142, 32, 1536, 24, 100 * kib, 48 * kib, false};
inline constexpr Device h100{"H100", Vendor::nvidia, 132, 32, 2048, 32, 228 * kib, 48 * kib, true};
inline constexpr Device mi300{"MI300", Vendor::amd, 304, 64, 2048, 32, 64 * kib, 64 * kib, false};
inline constexpr Device gfx1100{"gfx1100", Vendor::amd, 48, 32, 2048, 32, 128 * kib, 64 * kib, false};

inline constexpr Device named[] = {v100, t4, a100, l40s, h100, mi300, gfx1100};
/// No GPU that Kokkos runs on has less room in an SM.
inline constexpr Device smallest = t4;

}  // namespace devices

/// A GPU space specialises this with
///
///   built_for    a constant Device, for which registers are shared out; the program may run on another
///   of(exec)     the Device that the instance runs on
template <class Exec>
struct DeviceTraits;

template <class Exec>
Device device_of(const Exec& exec) {
  return DeviceTraits<Exec>::of(exec);
}

/// What one team takes of an SM.
struct TeamFootprint {
  int threads;
  i64 scratch_bytes;

  /// Of a Kokkos team of `team_size` threads with `lanes` each. Kokkos keeps some scratch for its collectives.
  static constexpr TeamFootprint of(int team_size, int lanes, std::size_t scratch_bytes) {
    return {team_size * lanes, static_cast<i64>(scratch_bytes) + 8 * (i64{team_size} + 3)};
  }
};

/// How many such teams an SM holds, if registers allow.
constexpr int occupancy(const Device& device, const TeamFootprint& team) {
  const i64 warps = ceil_div(team.threads, device.lanes);
  return static_cast<int>(min<i64>(device.teams_per_sm, min(device.threads_per_sm / device.lanes / warps,
                                                            device.scratch_per_sm / team.scratch_bytes)));
}

/// The numbers of a Kokkos::LaunchBounds, of which 0 sets no bound. The second counts teams for each SM on CUDA, and
/// wavefronts for each SIMD on HIP.
struct LaunchBounds {
  unsigned most_threads = 0;
  unsigned least_resident = 0;
};

/// Whether Kokkos launches such teams under these bounds, if registers allow. Only on CUDA does it hold a launch to the
/// second.
constexpr bool admits(const Device& device, const LaunchBounds& bounds, const TeamFootprint& team) {
  const unsigned least_teams = device.vendor == Vendor::nvidia ? max(bounds.least_resident, 1U) : 1;
  const unsigned most_threads = bounds.most_threads == 0 ? max_team_threads : bounds.most_threads;
  return static_cast<unsigned>(team.threads) <= most_threads && team.scratch_bytes <= device.scratch_per_team &&
         static_cast<unsigned>(occupancy(device, team)) >= least_teams;
}

/// Bounds that leave each thread as many registers as it can have while `wanted` teams share an SM, or as many teams as
/// fit.
///
/// On CUDA, only the product of the two numbers limits the registers, and only the second can make Kokkos reject a
/// smaller device. So the first is made as large as a team may be: 4 teams of 256 threads are asked for as 1 of 1,024.
constexpr LaunchBounds launch_bounds(const Device& device, const TeamFootprint& team, int wanted) {
  const int resident_threads = team.threads * max(1, min(wanted, occupancy(device, team)));
  if (device.vendor == Vendor::amd) {
    // The compiler needs more registers than nvcc, and spills them if it must fit more threads than this. Where it
    // needs fewer, more teams are resident all the same.
    constexpr int most_threads = 1024;
    constexpr int simds_per_sm = 4;
    return {static_cast<unsigned>(team.threads),
            static_cast<unsigned>(ceil_div(min(resident_threads, most_threads), i64{simds_per_sm} * device.lanes))};
  }
  const i64 largest_teams = ceil_div(resident_threads, max_team_threads);
  return {static_cast<unsigned>(ceil_div(resident_threads, largest_teams * device.lanes) * device.lanes),
          static_cast<unsigned>(largest_teams)};
}

}  // namespace tessel::detail
