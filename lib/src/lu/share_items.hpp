// Shares many small, independent items among narrow teams.
#pragma once

#include <tessel/lu/tuning.hpp>
#include <tessel/tile/narrow_teams.hpp>

#include "simd/fma_target.hpp"

namespace tessel::detail {

/// Calls visit(item, scratch) for each item, where one costs about `work` multiplications.
template <class Visit>
void share_items(const NarrowTeams& teams, const char* label, i64 items, i64 work, std::size_t scratch_bytes,
                 const Visit& visit) {
  const i64 at_a_time = ceil_div(lu_tuning::narrow::work_in_a_share, larger<i64>(work, 1));
  if (items > 0) {
    teams.share(label, ceil_div(items, at_a_time), scratch_bytes, [&](i64 share, void* scratch) {
      simd::with_fma([&] {
        for (i64 item = share * at_a_time; item < smaller(items, (share + 1) * at_a_time); ++item) {
          visit(item, scratch);
        }
      });
    });
  }
}

}  // namespace tessel::detail
