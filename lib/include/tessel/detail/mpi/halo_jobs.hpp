// A Halo's plan and steps, reduced to rows of bytes. They are compiled in lib/src.
#pragma once

#include <functional>
#include <memory>
#include <tessel/detail/mpi/jobs.hpp>
#include <vector>

namespace tessel::detail::mpi {

/// What the user gave, on the host. A ghost has `dimensions` indices in each list.
struct GhostLists {
  int dimensions = 1;
  std::vector<i64> ghosts;
  std::vector<i64> owners;
  std::vector<i64> indices;
};

class HaloPlan;

/// Copies indices to the device, and returns what keeps them there.
using KeepIndices = std::function<std::shared_ptr<i64>(const std::vector<i64>&)>;

/// Collective, and starts with the call's `agree`.
std::shared_ptr<const HaloPlan> make_halo_plan(Collective& call, const std::weak_ptr<Network>& network,
                                               const GhostLists& lists, const KeepIndices& keep);

/// Throws if there is no plan, or its Communicator has ended.
Network& network_of(const HaloPlan* plan, const char* function);
int dimensions_of(const HaloPlan& plan);

/// These two defer any failure of the call.
void update_ghosts(Collective& call, Device& device, const HaloPlan& plan, Payload payload);
void add_ghosts(Collective& call, Device& device, const HaloPlan& plan, const scatter::Table& table);

}  // namespace tessel::detail::mpi
