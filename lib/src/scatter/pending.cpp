#include <tessel/detail/scatter/carry.hpp>
#include <tessel/detail/scatter/pending.hpp>

#include "backend/fma_target.hpp"
#include "backend/vectors.hpp"

namespace tessel::detail::scatter {
namespace {

using simd::Reals;
using simd::width;
using simd::Words;
using Pair = u64 __attribute__((vector_size(sizeof(FixedSum))));

/// As Scale::cut does. Returns whether the scale admits them all.
bool cut_all(const Scale scale, const double* weights, i64 count, Words* parts) {
  Words beyond = {};
  for (i64 i = 0; i < count; i += width) {
    const Reals weight = *reinterpret_cast<const Reals*>(weights + i);
    beyond |= scale.bound_bits() - (Words(weight) & ~FloatFormat<u64>::sign);
    const Reals high = weight + scale.high_anchor();
    const Reals low = (weight - (high - scale.high_anchor())) + scale.low_anchor();
    const Words highs = Words(high) - bit_cast<u64>(scale.high_anchor());
    const Words lows = Words(low) - bit_cast<u64>(scale.low_anchor());
    parts[i / 2] = Words{lows[0], highs[0], lows[2], highs[2]};
    parts[i / 2 + 1] = Words{lows[1], highs[1], lows[3], highs[3]};
  }
  return (beyond[0] | beyond[1] | beyond[2] | beyond[3]) < FloatFormat<u64>::sign;
}

/// If it `Checks`, it returns whether a word that it added to is full.
template <bool Checks>
bool add_all(const Pair* parts, const u32* places, i64 count, Pair* sums) {
  constexpr int group = Pending::group;
  constexpr int part_of[group] = {0, 2, 1, 3, 4, 6, 5, 7};  // as cut_all leaves them
  Pair full = {};
  for (i64 i = 0; i < count; i += group) {
    Pair* targets[group];
    for (int k = 0; k < group; ++k) {
      targets[k] = sums + places[i + k];
    }
    for (int k = 0; k < group; ++k) {
      full |= (*targets[k] += parts[i + part_of[k]]) + FixedSum::half_range;
    }
  }
  return Checks && (full[0] | full[1]) >= FloatFormat<u64>::sign;
}

}  // namespace

i64 Pending::flush(i64 end, const Scale& scale, FixedSum* sums, u32* bad) {
  const i64 begin = end > capacity ? capacity : 0;
  for (; end % group != 0; ++end) {
    weights[end] = 0;
    places[end] = places[begin];
  }
  // One batch in 16, at random. A word that is full has room for 2^15 more batches.
  const bool checks = draw >> 60 == 0;
  draw = draw * 6364136223846793005U + 1442695040888963407U;
  auto* const targets = reinterpret_cast<Pair*>(sums);
  bool full = false;
  simd::with_fma([&] {
    alignas(sizeof(Words)) Pair parts[capacity];
    if (cut_all(scale, weights + begin, end - begin, reinterpret_cast<Words*>(parts))) {
      full = checks ? add_all<true>(parts, places + begin, end - begin, targets)
                    : add_all<false>(parts, places + begin, end - begin, targets);
    } else {
      store_relaxed(bad, 1U);
    }
  });
  for (i64 i = begin; full && i < end; ++i) {
    carry(sums + places[i], bad);
  }
  return begin;
}

}  // namespace tessel::detail::scatter
