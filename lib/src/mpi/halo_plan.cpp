// Groups the ghosts by owner, and tells each owner which of its rows are wanted.
#include "mpi/halo_plan.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <tessel/detail/core/error.hpp>

namespace tessel::detail::mpi {
namespace {

using Index = std::array<i64, max_leading>;

Index index_at(const std::vector<i64>& indices, std::size_t row, int dimensions) {
  Index index{};
  std::copy_n(indices.data() + row * dimensions, dimensions, index.begin());
  return index;
}

std::string text_of(const Index& index, int dimensions) {
  std::string text = std::to_string(index[0]);
  for (int d = 1; d < dimensions; ++d) {
    text += ", " + std::to_string(index[d]);
  }
  return dimensions == 1 ? text : "(" + text + ")";
}

void require_in_range(const char* function, const GhostLists& lists, int ranks) {
  for (std::size_t g = 0; g < lists.owners.size(); ++g) {
    if (lists.owners[g] < 0 || lists.owners[g] >= ranks) {
      throw_invalid(function, "owners(", g, ") is ", lists.owners[g], " but there are ", ranks, " ranks");
    }
    for (const auto* indices : {&lists.ghosts, &lists.indices}) {
      const Index index = index_at(*indices, g, lists.dimensions);
      if (std::any_of(index.begin(), index.end(), [](i64 i) { return i < 0 || i == INT64_MAX; })) {
        throw_invalid(function, indices == &lists.ghosts ? "ghosts(" : "indices(", g, ") is ",
                      text_of(index, lists.dimensions), ", which is no index");
      }
    }
  }
}

/// Throws if one is there twice.
std::vector<Index> sorted_ghosts(const char* function, const GhostLists& lists) {
  std::vector<Index> ghosts(lists.owners.size());
  for (std::size_t g = 0; g < ghosts.size(); ++g) {
    ghosts[g] = index_at(lists.ghosts, g, lists.dimensions);
  }
  std::sort(ghosts.begin(), ghosts.end());
  if (const auto twice = std::adjacent_find(ghosts.begin(), ghosts.end()); twice != ghosts.end()) {
    throw_invalid(function, "the ghost ", text_of(*twice, lists.dimensions), " is listed twice");
  }
  return ghosts;
}

void require_owned(const char* function, const Peers& peers, const std::vector<i64>& shared, int dimensions,
                   const std::vector<Index>& ghosts) {
  for (const Peer& peer : peers.each()) {
    for (i64 row = peer.begin; row < peer.begin + peer.count; ++row) {
      if (const Index index = index_at(shared, row, dimensions);
          std::binary_search(ghosts.begin(), ghosts.end(), index)) {
        throw_invalid(function, "rank ", peer.rank, " takes this rank for the owner of ", text_of(index, dimensions),
                      ", which is a ghost here");
      }
    }
  }
}

/// The same ghosts, in order of owner.
GhostLists by_owner(const GhostLists& lists) {
  std::vector<std::size_t> order(lists.owners.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return lists.owners[a] < lists.owners[b]; });
  GhostLists sorted{lists.dimensions, {}, {}, {}};
  for (const std::size_t g : order) {
    sorted.owners.push_back(lists.owners[g]);
    for (int d = 0; d < lists.dimensions; ++d) {
      sorted.ghosts.push_back(lists.ghosts[g * lists.dimensions + d]);
      sorted.indices.push_back(lists.indices[g * lists.dimensions + d]);
    }
  }
  return sorted;
}

Peers runs_of(const std::vector<i64>& owners) {
  Peers peers;
  for (auto run = owners.begin(); run != owners.end();) {
    const auto end = std::upper_bound(run, owners.end(), *run);
    peers.add(static_cast<int>(*run), end - run);
    run = end;
  }
  return peers;
}

}  // namespace

std::shared_ptr<const HaloPlan> make_halo_plan(Collective& call, const std::weak_ptr<Network>& network,
                                               const GhostLists& lists, const KeepIndices& keep) {
  const int dimensions = lists.dimensions;
  const auto plan = std::make_shared<HaloPlan>(HaloPlan{network, call.network().next_plan(), dimensions, {}, {}, {}});
  GhostLists sorted;
  std::vector<Index> ghosts;
  call.attempt([&] {
    require_in_range(call.function(), lists, call.network().size());
    ghosts = sorted_ghosts(call.function(), lists);
    sorted = by_owner(lists);
    plan->ghosts.peers = runs_of(sorted.owners);
  });
  call.require_same("the number of indices of a ghost", Digest().add(dimensions));
  call.agree();

  plan->shared.peers = call.network().announce(plan->ghosts.peers);
  std::vector<i64> shared;
  call.attempt([&] { shared.resize(plan->shared.peers.total() * dimensions); });
  call.agree();
  call.network().exchange_on_host({dimensions * i64{sizeof(i64)}, reinterpret_cast<const char*>(sorted.indices.data()),
                                   plan->ghosts.peers, reinterpret_cast<char*>(shared.data()), plan->shared.peers});
  call.attempt([&] {
    require_owned(call.function(), plan->shared.peers, shared, dimensions, ghosts);
    for (const std::vector<i64>* indices : {&sorted.ghosts, &shared}) {
      for (std::size_t i = 0; i < indices->size(); ++i) {
        plan->least_extents[i % dimensions] = max(plan->least_extents[i % dimensions], (*indices)[i] + 1);
      }
    }
    plan->ghosts.indices = keep(sorted.ghosts);
    plan->shared.indices = keep(shared);
  });
  call.agree();
  return plan;
}

Network& network_of(const HaloPlan* plan, const char* function) {
  const std::shared_ptr<Network> network = plan != nullptr ? plan->network.lock() : nullptr;
  if (network == nullptr) {
    throw_invalid(function,
                  plan == nullptr ? "it was made with no ghosts and no Communicator" : "its Communicator has ended");
  }
  return *network;
}

int dimensions_of(const HaloPlan& plan) { return plan.dimensions; }

}  // namespace tessel::detail::mpi
