// Philox's rounds on Highway's vectors. It has no guard, because Highway includes it once for each instruction set.
#include <hwy/highway.h>

#include <tessel/detail/random/philox.hpp>

// RISC-V's vectors have no size, so they cannot be members.
#define TESSEL_HAS_PHILOX_VECTORS (HWY_TARGET != HWY_SCALAR && !HWY_HAVE_SCALABLE)

#if TESSEL_HAS_PHILOX_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tessel::detail::random::vectors::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A lane holds a 32-bit word in its low half. Its high half may hold anything.
using Tag = hn::CappedTag<u64, 8>;
using Words = hn::Vec<Tag>;
inline constexpr int rounds = 10;
inline constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag()));

HWY_INLINE Words product(Words a, Words b) {
  const hn::Repartition<u32, Tag> halves;
  return hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b));
}

/// A Philox block in each lane.
struct Blocks {
  Words x0, x1, x2, x3;
};

HWY_INLINE Blocks philox_round(const Blocks& in, Words key0, Words key1) {
  const Words first = product(in.x0, hn::Set(Tag(), philox_multiplier0));
  const Words second = product(in.x2, hn::Set(Tag(), philox_multiplier1));
  return {hn::Xor(hn::ShiftRight<32>(second), hn::Xor(in.x1, key0)), second,
          hn::Xor(hn::ShiftRight<32>(first), hn::Xor(in.x3, key1)), first};
}

HWY_INLINE void set_round_keys(u64 key, Words (&keys)[rounds][2]) {
  for (u32 round = 0; round < rounds; ++round) {
    keys[round][0] = hn::Set(Tag(), static_cast<u32>(key) + round * philox_key_step0);
    keys[round][1] = hn::Set(Tag(), static_cast<u32>(key >> 32) + round * philox_key_step1);
  }
}

}  // namespace tessel::detail::random::vectors::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
