// make_blocks for a build without Highway.
#include "random/block_batch.hpp"

namespace tessel::detail::random {

void make_blocks(const FillStreams& streams, i64 number, i64 apart, int count, bool /*whole*/, BlockBatch& batch) {
  make_blocks_singly(streams, number, apart, count, batch);
}

}  // namespace tessel::detail::random
