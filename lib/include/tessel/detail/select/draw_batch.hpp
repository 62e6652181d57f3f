// The draws of many tournaments at once, on the host. lib/src compiles them with SIMD.
#pragma once

#include <tessel/detail/select/tournament.hpp>
#include <tessel/detail/select/tuning.hpp>

namespace tessel::detail::select {

/// A pair of draws for each of a batch of tournaments.
struct DrawBatch {
  static constexpr int room = tuning::cpu::batch;
  i64 first[room];
  i64 second[room];
};

/// Entry i of the batch becomes rule.draw_pair(begin + i, pair), for i below `count`; later entries may change. The
/// individuals that are drawn start on their way to the cache. `fitness` has their first bytes.
void draw_batch(const TournamentRule& rule, i64 begin, int count, int pair, Strided<const char> fitness,
                DrawBatch& batch);

/// The same, one tournament at a time.
inline void plain_draw_batch(const TournamentRule rule, i64 begin, int count, int pair, Strided<const char> fitness,
                             DrawBatch& batch) {
  for (int i = 0; i < count; ++i) {
    const auto draws = rule.draw_pair(begin + i, pair);
    batch.first[i] = draws.first;
    batch.second[i] = draws.second;
    __builtin_prefetch(&fitness[draws.first]);
    __builtin_prefetch(&fitness[draws.second]);
  }
}

}  // namespace tessel::detail::select
