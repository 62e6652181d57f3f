// The first Philox blocks of evenly spaced streams, made together.
#pragma once

#include <tessel/detail/random/fill_steps.hpp>
#include <tessel/detail/random/tuning.hpp>

namespace tessel::detail::random {

struct BlockBatch {
  static constexpr int room = tuning::cpu::batch_blocks;
  alignas(64) u64 first_halves[room];
  alignas(64) u64 second_halves[room];

  PhiloxBlock operator[](int i) const {
    return {{static_cast<u32>(first_halves[i]), static_cast<u32>(first_halves[i] >> 32),
             static_cast<u32>(second_halves[i]), static_cast<u32>(second_halves[i] >> 32)}};
  }
};

/// Those of the elements `number`, `number` + `apart` and so on. The second halves are set only if `whole`.
void make_blocks(const FillStreams& streams, i64 number, i64 apart, int count, bool whole, BlockBatch& batch);

inline void make_blocks_singly(const FillStreams& streams, i64 number, i64 apart, int count, BlockBatch& batch) {
  for (int i = 0; i < count; ++i) {
    const PhiloxBlock block = streams.block(number + i * apart, 0);
    batch.first_halves[i] = block.first_half();
    batch.second_halves[i] = block.second_half();
  }
}

}  // namespace tessel::detail::random
