// draw_batch on Highway, which compiles this file once for each instruction set and picks one at run time.
#include <tessel/detail/select/draw_batch.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "select/draw_batch_highway.cpp"
// clang-format off
#include "backend/highway_targets.hpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tessel::detail::select::draws::HWY_NAMESPACE {

// RISC-V's vectors have no size, so they cannot be members.
#if HWY_TARGET != HWY_SCALAR && !HWY_HAVE_SCALABLE

namespace hn = hwy::HWY_NAMESPACE;

/// A lane holds a 32-bit word in its low half. Its high half may hold anything.
using Tag = hn::CappedTag<u64, 8>;
using Words = hn::Vec<Tag>;
constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag()));

HWY_INLINE Words product(Words a, Words b) {
  const hn::Repartition<u32, Tag> halves;
  return hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b));
}

/// A Philox block in each lane.
struct Blocks {
  Words x0, x1, x2, x3;
};

HWY_INLINE Blocks philox_round(const Blocks& in, Words key0, Words key1) {
  const Words first = product(in.x0, hn::Set(Tag(), random::philox_multiplier0));
  const Words second = product(in.x2, hn::Set(Tag(), random::philox_multiplier1));
  return {hn::Xor(hn::ShiftRight<32>(second), hn::Xor(in.x1, key0)), second,
          hn::Xor(hn::ShiftRight<32>(first), hn::Xor(in.x3, key1)), first};
}

/// Stores the top 64 bits of (high, low) * limit, which has 96. Returns the lanes in which the 32 bits below those are
/// zero, as they are in every draw that unbiased_below rejects.
HWY_INLINE hn::Mask<Tag> store_below(Words low, Words high, Words limit, i64* to) {
  const Words scaled = hn::Add(product(high, limit), hn::ShiftRight<32>(product(low, limit)));
  hn::StoreU(hn::ShiftRight<32>(scaled), Tag(), reinterpret_cast<u64*>(to));
  return hn::Eq(hn::ShiftLeft<32>(scaled), hn::Zero(Tag()));
}

HWY_INLINE void prefetch(Strided<const char> fitness, const DrawBatch& batch, int begin, int end) {
  for (int i = begin; i < end; ++i) {
    __builtin_prefetch(&fitness[batch.first[i]]);
    __builtin_prefetch(&fitness[batch.second[i]]);
  }
}

/// Returns false if the plain loop must do the batch instead.
bool try_batch(const TournamentRule& rule, i64 begin, int count, int pair, Strided<const char> fitness,
               DrawBatch& batch) {
  if (rule.population > UINT32_MAX) {
    return false;
  }
  constexpr int rounds = 10;
  constexpr int chain_count = 2;  // independent chains of rounds hide the multiplier's latency
  constexpr int step = chain_count * lanes;
  static_assert(DrawBatch::room % step == 0);
  const Tag d;
  const u64 key = rule.seed ^ random::key_purpose::tournament_draws;
  Words keys[rounds][2];
  for (u32 round = 0; round < rounds; ++round) {
    keys[round][0] = hn::Set(d, static_cast<u32>(key) + round * random::philox_key_step0);
    keys[round][1] = hn::Set(d, static_cast<u32>(key >> 32) + round * random::philox_key_step1);
  }
  const Words limit = hn::Set(d, static_cast<u64>(rule.population));
  const Words block = hn::Set(d, static_cast<u64>(pair));
  const Words generation = hn::Set(d, rule.generation);
  Words streams = hn::Add(hn::Iota(d, 0), hn::Set(d, rule.first_index + static_cast<u64>(begin)));
  auto doubtful = hn::FirstN(d, 0);
  for (int i = 0; i < count; i += step) {
    // Made in place: on Arm, GCC compiles an implicit constructor for another target than the vectors'.
    const Words more_streams = hn::Add(streams, hn::Set(d, lanes));
    Blocks chains[chain_count] = {{block, generation, streams, hn::ShiftRight<32>(streams)},
                                  {block, generation, more_streams, hn::ShiftRight<32>(more_streams)}};
    streams = hn::Add(streams, hn::Set(d, step));
    // The last step's individuals are fetched a few in each round. In one burst they would stall the arithmetic.
#pragma GCC unroll 10
    for (int round = 0; round < rounds; ++round) {
      for (Blocks& chain : chains) {
        chain = philox_round(chain, keys[round][0], keys[round][1]);
      }
      if (i > 0) {
        prefetch(fitness, batch, i - step + round * step / rounds, i - step + (round + 1) * step / rounds);
      }
    }
    for (int c = 0; c < chain_count; ++c) {
      doubtful = hn::Or(doubtful, store_below(chains[c].x0, chains[c].x1, limit, batch.first + i + c * lanes));
      doubtful = hn::Or(doubtful, store_below(chains[c].x2, chains[c].x3, limit, batch.second + i + c * lanes));
    }
  }
  return hn::AllFalse(d, doubtful);
}

#else

bool try_batch(const TournamentRule& /*rule*/, i64 /*begin*/, int /*count*/, int /*pair*/,
               Strided<const char> /*fitness*/, DrawBatch& /*batch*/) {
  return false;
}

#endif

}  // namespace tessel::detail::select::draws::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessel::detail::select::draws {

HWY_EXPORT(try_batch);

}  // namespace tessel::detail::select::draws

void tessel::detail::select::draw_batch(const TournamentRule& rule, i64 begin, int count, int pair,
                                        Strided<const char> fitness, DrawBatch& batch) {
  using namespace draws;
  if (!HWY_DYNAMIC_DISPATCH(try_batch)(rule, begin, count, pair, fitness, batch)) {
    plain_draw_batch(rule, begin, count, pair, fitness, batch);
  }
}
#endif
