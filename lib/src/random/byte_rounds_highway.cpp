// byte_rounds.hpp on Highway, which compiles this file once for each instruction set and picks one at run time.
#include "random/byte_rounds.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "random/byte_rounds_highway.cpp"
// clang-format off
#include "backend/highway_targets.hpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tessel::detail::random::bytes::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

TakeRounds choose(int /*high_bits*/) { return nullptr; }

#else

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<u8, 64>;
using Bytes = hn::Vec<Tag>;
constexpr int lanes = hn::MaxLanes(Tag());
constexpr int chains = 4;
static_assert(ByteRounds::group % (chains * lanes) == 0);

HWY_INLINE void take_round(const u8* table, int from_bits, const Bytes (&from)[chains], int to_bits,
                           Bytes (&to)[chains]) {
  const Tag d;
  Bytes places[chains];
  Bytes found[chains];
  for (int c = 0; c < chains; ++c) {
    places[c] = hn::And(from[c], hn::Set(d, 15));
    found[c] = hn::TableLookupBytes(hn::LoadDup128(d, table), places[c]);
  }
  for (int first = 16; first < 1 << from_bits; first += 16) {
    const Bytes entries = hn::LoadDup128(d, table + first);
    const Bytes start = hn::Set(d, static_cast<u8>(first));
    for (int c = 0; c < chains; ++c) {
      found[c] = hn::IfThenElse(hn::Eq(hn::Xor(from[c], places[c]), start), hn::TableLookupBytes(entries, places[c]),
                                found[c]);
    }
  }
  for (int c = 0; c < chains; ++c) {
    to[c] = hn::And(hn::Add(to[c], found[c]), hn::Set(d, static_cast<u8>((1 << to_bits) - 1)));
  }
}

void take_in_vectors(const ByteRounds& cipher, u8* lows, u8* highs, int count) {
  const Tag d;
  for (int first = 0; first < count; first += chains * lanes) {
    Bytes low[chains];
    Bytes high[chains];
    for (int c = 0; c < chains; ++c) {
      low[c] = hn::LoadU(d, lows + first + c * lanes);
      high[c] = hn::LoadU(d, highs + first + c * lanes);
    }
    for (int round = 0; round < cipher.rounds; round += 2) {
      take_round(cipher.tables + (round << cipher.high_bits), cipher.low_bits, low, cipher.high_bits, high);
      take_round(cipher.tables + ((round + 1) << cipher.high_bits), cipher.high_bits, high, cipher.low_bits, low);
    }
    for (int c = 0; c < chains; ++c) {
      hn::StoreU(low[c], d, lows + first + c * lanes);
      hn::StoreU(high[c], d, highs + first + c * lanes);
    }
  }
}

/// A look-up takes a step for each 16 entries.
TakeRounds choose(int high_bits) { return i64{1} << high_bits <= 4 * lanes ? take_in_vectors : nullptr; }

#endif

}  // namespace tessel::detail::random::bytes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessel::detail::random::bytes {

HWY_EXPORT(choose);

}  // namespace tessel::detail::random::bytes

tessel::detail::random::TakeRounds tessel::detail::random::rounds_in_vectors(int high_bits) {
  using namespace bytes;
  return HWY_DYNAMIC_DISPATCH(choose)(high_bits);
}
#endif
