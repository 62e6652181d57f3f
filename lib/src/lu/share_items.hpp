// Shares many small, independent items among a CPU's threads.
#pragma once

#include <tessel/detail/backend/cpu_teams.hpp>
#include <tessel/detail/lu/tuning.hpp>

#include "backend/fma_target.hpp"

namespace tessel::detail::lu {

/// Calls visit(item, scratch) for each item, where one costs about `work` multiplications.
template <class Visit>
void share_items(const CpuTeams& teams, const char* label, i64 items, i64 work, std::size_t scratch_bytes,
                 const Visit& visit) {
  const i64 at_a_time = tuning::cpu::grain(work);
  if (items > 0) {
    teams.share_nearby(label, ceil_div(items, at_a_time), scratch_bytes, [&](i64 share, void* scratch) {
      simd::with_fma([&] {
        for (i64 item = share * at_a_time; item < min(items, (share + 1) * at_a_time); ++item) {
          visit(item, scratch);
        }
      });
    });
  }
}

}  // namespace tessel::detail::lu
