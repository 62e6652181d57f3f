// Adds the weights that a CPU thread has buffered to its copy of the sums.
#include <memory>
#include <tessel/detail/scatter/carry.hpp>
#include <tessel/detail/scatter/table.hpp>
#include <tessel/detail/scatter/tuning.hpp>

#include "backend/fma_target.hpp"
#include "backend/vectors.hpp"

namespace tessel::detail::scatter {
namespace {

using simd::Reals;
using simd::width;
using simd::Words;
using Pair = u64 __attribute__((vector_size(sizeof(FixedSum))));

/// A place counts words, which an address can be scaled by.
constexpr u32 words_in_sum = 2;

/// Returns whether all are in the grid.
template <int Rank = max_rank>
bool find_places(const Table& table, const Pending& pending, i64 count, u32* places) {
  if constexpr (Rank > 1) {
    if (table.rank < Rank) {
      return find_places<Rank - 1>(table, pending, count, places);
    }
  }
  const Table own = table;  // which no store can alias
  u32 outside = 0;
  for (i64 i = 0; i < count; ++i) {
    u32 place = 0;
    for (int d = 0; d < Rank; ++d) {
      const u32 index = pending.index<Rank>(d, i);
      outside |= index | (own.extents[d] - 1 - index);  // no extent passes 2^31
      place += index * (own.strides[d] * words_in_sum);
    }
    places[i] = place;
  }
  return outside >> 31 == 0;
}

/// Whether the weights of some particles later have all left the neighbourhood of a batch's first. A prefetch then
/// saves a third of the time; for particles in cell order it would add a tenth.
bool seem_scattered(const u32* places) {
  constexpr u32 reach = 32 * words_in_sum;
  u32 near = 0;
  for (int i = 64; i < 128; ++i) {
    near |= places[i] - places[0] + reach < 2 * reach ? 1 : 0;
  }
  return near == 0;
}

struct Outcome {
  bool is_admitted = false;
  bool is_full = false;
};

/// Adds the words of Scale::cut. Only if it `Checks` does it look whether one that it added to is full.
template <bool Checks>
Outcome add_all(const Scale scale, const double* weights, const u32* places, i64 count, u64* words) {
  const Words anchors{bit_cast<u64>(scale.low_anchor()), bit_cast<u64>(scale.high_anchor()),
                      bit_cast<u64>(scale.low_anchor()), bit_cast<u64>(scale.high_anchor())};
  Words beyond = {};
  Pair full = {};
  for (i64 first = 0; first < count; first += Pending::group) {
    Pair* targets[Pending::group];
    Pair parts[Pending::group];
    for (int i = 0; i < Pending::group; i += width) {
      const Reals weight = *reinterpret_cast<const Reals*>(weights + first + i);
      beyond |= scale.bound_bits() - (Words(weight) & ~FloatFormat<u64>::sign);
      const Reals high = weight + scale.high_anchor();
      const Reals low = (weight - (high - scale.high_anchor())) + scale.low_anchor();
      const Words even = Words(Reals{low[0], high[0], low[2], high[2]}) - anchors;
      const Words odd = Words(Reals{low[1], high[1], low[3], high[3]}) - anchors;
      parts[i] = Pair{even[0], even[1]};
      parts[i + 1] = Pair{odd[0], odd[1]};
      parts[i + 2] = Pair{even[2], even[3]};
      parts[i + 3] = Pair{odd[2], odd[3]};
    }
    for (int k = 0; k < Pending::group; ++k) {
      targets[k] = reinterpret_cast<Pair*>(words + places[first + k]);
    }
    for (int k = 0; k < Pending::group; ++k) {
      full |= (*targets[k] += parts[k]) + FixedSum::half_range;
    }
  }
  return {(beyond[0] | beyond[1] | beyond[2] | beyond[3]) < FloatFormat<u64>::sign,
          Checks && (full[0] | full[1]) >= FloatFormat<u64>::sign};
}

thread_local std::unique_ptr<Pending> idle_spare;

}  // namespace

Pending* take_spare() noexcept {
  Pending* const spare = (idle_spare ? std::move(idle_spare) : std::make_unique<Pending>()).release();
  spare->is_spare = true;
  return spare;
}

void return_spare(Pending* spare) noexcept { idle_spare.reset(spare); }

void add_pending(const Table& table, int copy, Pending& pending, i64 count) noexcept {
  static_assert(Pending::capacity % Pending::group == 0);
  for (; count % Pending::group != 0; ++count) {
    pending.weights[count] = 0;
    pending.lasts[count] = pending.lasts[0];
    for (auto& pairs : pending.pairs) {
      pairs[count] = pairs[0];
    }
  }
  // One batch in 16, at random. A word that is full has room for 2^14 more batches.
  u64& draw = table.pending(copy)->draw;
  const bool checks = draw >> 60 == 0;
  draw = draw * 6364136223846793005U + 1442695040888963407U;
  FixedSum* const sums = table.sums(copy);
  auto* const words = reinterpret_cast<u64*>(sums);
  alignas(64) u32 places[Pending::capacity];
  Outcome outcome;
  simd::with_widest_vectors([&] {
    if (!find_places(table, pending, count, places)) {
      return;
    }
    if (table.size >= tuning::cpu::least_prefetched_sums && count > Pending::capacity / 2 && seem_scattered(places)) {
      for (i64 i = 0; i < count; ++i) {
        __builtin_prefetch(words + places[i], 1);
      }
    }
    outcome = checks ? add_all<true>(table.header->scale, pending.weights, places, count, words)
                     : add_all<false>(table.header->scale, pending.weights, places, count, words);
  });
  bool good = outcome.is_admitted;
  for (i64 i = 0; outcome.is_full && i < count; ++i) {
    FixedSum* const sum = sums + places[i] / words_in_sum;
    carry(sum);
    good = good && !FixedSum::is_full(sum->high);  // or another copy could cancel it
  }
  if (!good) {
    store_relaxed(&table.header->bad, 1U);
  }
}

}  // namespace tessel::detail::scatter
