// Bodies for run_tasks that the tests and the checker's workloads share.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <tessel/queue.hpp>

namespace tessel::test {

/// The subtree of nodes [node, end).
struct Branch {
  int node;
  int end;
  int parent;
};

/// Each node has up to `fanout` children, and a row of cells that it computes from its parent's. It spawns first, from
/// many threads, and writes afterwards from others: a child that started early would read a row that is not there.
struct GrowBranch {
  static constexpr int row = 3;

  std::uint32_t* cells;
  int* visits;
  int fanout;

  /// Later children get more nodes.
  KOKKOS_INLINE_FUNCTION Branch child(const Branch& branch, std::int64_t c) const {
    const std::int64_t below = branch.end - branch.node - 1;
    const auto start = [&](std::int64_t of) {
      return branch.node + 1 + static_cast<int>(below * of * of / fanout / fanout);
    };
    return {start(c), start(c + 1), branch.node};
  }

  KOKKOS_INLINE_FUNCTION void fill(const Branch& branch, int j) const {
    const std::uint32_t inherited = branch.parent < 0 ? 1 : cells[branch.parent * row + (j + 1) % row];
    cells[branch.node * row + j] = inherited * 31 + branch.node + j;
  }

  template <class Member, class Spawn>
  KOKKOS_INLINE_FUNCTION void operator()(const Member& member, const Branch& branch, const Spawn& spawn) const {
    for (int c = member.team_rank(); c < fanout && branch.end > branch.node + 1; c += member.team_size()) {
      if (const Branch next = child(branch, c); next.node < next.end) {
        spawn(next);
      }
    }
    for (int j = member.team_size() - 1 - member.team_rank(); j < row; j += member.team_size()) {
      fill(branch, j);
    }
    if (member.team_rank() == 0) {
      Kokkos::atomic_add(visits + branch.node, 1);
    }
  }
};

/// Task -1 spawns tasks 0 to width - 1. The last of those to run spawns -1 again, until `total` have run. So exactly
/// `width` tasks wait at the peak, however many pass through the queue.
struct Bursts {
  int* runs;
  int width;
  int total;

  template <class Member, class Spawn>
  KOKKOS_INLINE_FUNCTION void operator()(const Member& member, int task, const Spawn& spawn) const {
    if (task < 0) {
      for (int i = member.team_rank(); i < width; i += member.team_size()) {
        spawn(i);
      }
    } else if (member.team_rank() == 0) {
      const int done = Kokkos::atomic_fetch_add(runs, 1) + 1;
      if (done % width == 0 && done < total) {
        spawn(-1);
      }
    }
  }
};

}  // namespace tessel::test
