// draw_batch in a build without Highway.
#include <tessel/detail/select/draw_batch.hpp>

namespace tessel::detail::select {

void draw_batch(const TournamentRule& rule, i64 begin, int count, int pair, Strided<const char> fitness,
                DrawBatch& batch) {
  plain_draw_batch(rule, begin, count, pair, fitness, batch);
}

}  // namespace tessel::detail::select
