// What a Halo knows of its neighbours.
#pragma once

#include <array>
#include <tessel/detail/mpi/halo_jobs.hpp>

#include "mpi/network.hpp"

namespace tessel::detail::mpi {

/// Rows of this rank, grouped by the rank that each is exchanged with.
struct HaloSide {
  Peers peers;
  /// On the device.
  std::shared_ptr<i64> indices;
};

class HaloPlan {
 public:
  std::weak_ptr<Network> network;
  u64 number = 0;
  int dimensions = 1;
  HaloSide ghosts;
  /// Its own rows, once for each ghost of them.
  HaloSide shared;
  /// One more than the largest index of both sides.
  std::array<i64, max_leading> least_extents = {};
};

}  // namespace tessel::detail::mpi
