// Adds the weights that a CPU thread has buffered to its copy of the sums.
#include <tessel/detail/scatter/carry.hpp>
#include <tessel/detail/scatter/table.hpp>

#include "backend/fma_target.hpp"
#include "backend/vectors.hpp"

namespace tessel::detail::scatter {
namespace {

using simd::Reals;
using simd::width;
using simd::Words;
using Pair = u64 __attribute__((vector_size(sizeof(FixedSum))));

/// Returns whether all are in the grid.
template <int Rank = max_rank>
bool find_places(const Table& table, const Pending& pending, i64 begin, i64 count, u32* places) {
  if constexpr (Rank > 1) {
    if (table.rank < Rank) {
      return find_places<Rank - 1>(table, pending, begin, count, places);
    }
  }
  const Table own = table;  // which no store can alias
  u32 outside = 0;
  for (i64 i = 0; i < count; ++i) {
    u32 place = 0;
    for (int d = 0; d < Rank; ++d) {
      const u32 index = pending.indices[d][begin + i];
      outside |= index | (own.extents[d] - 1 - index);  // no extent passes 2^31
      place += index * own.strides[d];
    }
    places[i] = place;
  }
  return outside >> 31 == 0;
}

/// Whether the weights of some particles later have all left the neighbourhood of a full batch's first. A prefetch then
/// saves a third of the time; for particles in cell order it would add a tenth.
bool seem_scattered(const u32* places) {
  constexpr u32 reach = 32;
  u32 near = 0;
  for (int i = 64; i < 128; ++i) {
    near |= places[i] - places[0] + reach < 2 * reach ? 1 : 0;
  }
  return near == 0;
}

/// Gives the words of Scale::cut. Returns whether the scale admits them all.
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

i64 add_pending(const Table& table, int copy, i64 end) noexcept {
  Pending& pending = *table.pending(copy);
  const i64 begin = end > Pending::capacity ? Pending::capacity : 0;
  for (; end % Pending::group != 0; ++end) {
    pending.weights[end] = 0;
    for (int d = 0; d < table.rank; ++d) {
      pending.indices[d][end] = pending.indices[d][begin];
    }
  }
  const i64 count = end - begin;
  // One batch in 16, at random. A word that is full has room for 2^15 more batches.
  const bool checks = pending.draw >> 60 == 0;
  pending.draw = pending.draw * 6364136223846793005U + 1442695040888963407U;
  FixedSum* const sums = table.sums(copy);
  u32 places[Pending::capacity];
  bool good = false;
  bool full = false;
  simd::with_fma([&] {
    alignas(sizeof(Words)) Pair parts[Pending::capacity];
    good = find_places(table, pending, begin, count, places);
    if (good && count == Pending::capacity && seem_scattered(places)) {
      for (const u32 place : places) {
        __builtin_prefetch(sums + place, 1);
      }
    }
    good = good && cut_all(table.header->scale, pending.weights + begin, count, reinterpret_cast<Words*>(parts));
    auto* const targets = reinterpret_cast<Pair*>(sums);
    full =
        good && (checks ? add_all<true>(parts, places, count, targets) : add_all<false>(parts, places, count, targets));
  });
  for (i64 i = 0; full && i < count; ++i) {
    carry(sums + places[i]);
    good = good && !FixedSum::is_full(sums[places[i]].high);  // or another copy could cancel it
  }
  if (!good) {
    store_relaxed(&table.header->bad, 1U);
  }
  return begin;
}

}  // namespace tessel::detail::scatter
