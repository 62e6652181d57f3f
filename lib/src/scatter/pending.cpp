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

/// Returns whether a word that it added to is full.
bool add_all(const Pair* parts, const u32* places, i64 count, Pair* sums) {
  constexpr int part_of[width] = {0, 2, 1, 3};  // as cut_all leaves them
  Pair full = {};
  for (i64 i = 0; i < count; i += width) {
    for (int k = 0; k < width; ++k) {
      full |= (sums[places[i + k]] += parts[i + part_of[k]]) + FixedSum::half_range;
    }
  }
  return (full[0] | full[1]) >= FloatFormat<u64>::sign;
}

}  // namespace

void Pending::flush(const Scale& scale, FixedSum* sums, u32* bad) {
  for (; count % width != 0; ++count) {
    weights[count] = 0;
    places[count] = places[0];
  }
  bool full = false;
  simd::with_fma([&] {
    alignas(sizeof(Words)) Pair parts[capacity];
    if (cut_all(scale, weights, count, reinterpret_cast<Words*>(parts))) {
      full = add_all(parts, places, count, reinterpret_cast<Pair*>(sums));
    } else {
      store_relaxed(bad, 1U);
    }
  });
  for (i64 i = 0; full && i < count; ++i) {
    carry(sums + places[i], bad);
  }
  count = 0;
}

}  // namespace tessel::detail::scatter
