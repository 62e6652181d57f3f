// make_blocks on Highway, which compiles this file once for each instruction set and picks one at run time.
#include "random/block_batch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "random/block_batch_highway.cpp"
// clang-format off
#include "backend/highway_targets.hpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>
// clang-format on

#include "random/philox_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessel::detail::random::vectors::HWY_NAMESPACE {

#if TESSEL_HAS_PHILOX_VECTORS

HWY_INLINE void store_half(Words low, Words high, u64* to) {
  hn::Store(hn::Or(hn::And(low, hn::Set(Tag(), UINT32_MAX)), hn::ShiftLeft<32>(high)), Tag(), to);
}

void make_in_vectors(const FillStreams& streams, i64 number, i64 apart, int count, bool whole, BlockBatch& batch) {
  constexpr int chain_count = 2;  // independent chains of rounds hide the multiplier's latency
  static_assert(BlockBatch::room % (chain_count * lanes) == 0);
  const Tag d;
  Words keys[rounds][2];
  set_round_keys(streams.key, keys);
  HWY_ALIGN u64 firsts[lanes];
  for (int lane = 0; lane < lanes; ++lane) {
    firsts[lane] = streams.first_index + static_cast<u64>(number + lane * apart);
  }
  Words next = hn::Load(d, firsts);
  const Words advance = hn::Set(d, static_cast<u64>(lanes * apart));
  const Words step = hn::Set(d, streams.step);
  for (int i = 0; i < count; i += chain_count * lanes) {
    const Words more = hn::Add(next, advance);
    Blocks chains[chain_count] = {{hn::Zero(d), step, next, hn::ShiftRight<32>(next)},
                                  {hn::Zero(d), step, more, hn::ShiftRight<32>(more)}};
    next = hn::Add(more, advance);
#pragma GCC unroll 10
    for (const auto& key : keys) {
      for (Blocks& chain : chains) {
        chain = philox_round(chain, key[0], key[1]);
      }
    }
    for (int c = 0; c < chain_count; ++c) {
      store_half(chains[c].x0, chains[c].x1, batch.first_halves + i + c * lanes);
      if (whole) {
        store_half(chains[c].x2, chains[c].x3, batch.second_halves + i + c * lanes);
      }
    }
  }
}

#else

void make_in_vectors(const FillStreams& streams, i64 number, i64 apart, int count, bool /*whole*/, BlockBatch& batch) {
  make_blocks_singly(streams, number, apart, count, batch);
}

#endif

}  // namespace tessel::detail::random::vectors::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessel::detail::random::vectors {

HWY_EXPORT(make_in_vectors);

}  // namespace tessel::detail::random::vectors

void tessel::detail::random::make_blocks(const FillStreams& streams, i64 number, i64 apart, int count, bool whole,
                                         BlockBatch& batch) {
  using namespace vectors;
  HWY_DYNAMIC_DISPATCH(make_in_vectors)(streams, number, apart, count, whole, batch);
}
#endif
