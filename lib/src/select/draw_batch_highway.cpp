// draw_batch on Highway, which compiles this file once for each instruction set and picks one at run time.
#include <tessel/detail/select/draw_batch.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "select/draw_batch_highway.cpp"
// clang-format off
#include "backend/highway_targets.hpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>
// clang-format on

#include "random/philox_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessel::detail::select::draws::HWY_NAMESPACE {

#if TESSEL_HAS_PHILOX_VECTORS

using namespace random::vectors::HWY_NAMESPACE;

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
  constexpr int chain_count = 2;  // independent chains of rounds hide the multiplier's latency
  constexpr int step = chain_count * lanes;
  static_assert(DrawBatch::room % step == 0);
  const Tag d;
  Words keys[rounds][2];
  set_round_keys(rule.seed ^ random::key_purpose::tournament_draws, keys);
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
