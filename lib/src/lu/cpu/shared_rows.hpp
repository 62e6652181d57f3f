// Shares a triangular solve that is bound by reading the factors: teams take rows, with a look-ahead of one block.
#pragma once

#include <tessel/detail/backend/cpu_teams.hpp>

#include "lu/cpu/kernels.hpp"

namespace tessel::detail::lu {

inline constexpr const char* substitute_label = "tessel::lu::substitute";

/// update(rows, steps) applies earlier steps, and solve(first, size) takes a block on the diagonal. The first team has
/// the next block among its rows, and solves that too, so it gets half a block less.
template <class Update, class Solve>
void share_rows(const CpuTeams& teams, int sharing, int order, int block, const Update& update, const Solve& solve) {
  for (int first = 0; first < order; first += block) {
    const int size = min(block, order - first);
    const int rest = order - first;
    const int running = first == 0 ? 1 : max(1, min(sharing, rest / block));
    const auto edge = [&](int team) {
      const int even = static_cast<int>(i64{rest + block / 2} * team / running - block / 2) / 32 * 32;
      return team == 0 ? first : team == running ? order : first + max(size, even);
    };
    teams.run(substitute_label, running, 0, [&](int team, void* /*scratch*/) {
      if (first > 0) {
        update(Range{edge(team), edge(team + 1)}, Range{first - block, first});
      }
      if (team == 0) {
        solve(first, size);
      }
    });
  }
}

}  // namespace tessel::detail::lu
