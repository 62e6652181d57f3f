// The CPU's fills. A thread makes a batch of blocks in vectors, and then the values of those.
#include <type_traits>

#include "backend/fma_target.hpp"
#include "random/block_batch.hpp"

namespace tessel::detail::random {
namespace {

template <class Draw>
inline constexpr bool takes_whole_blocks = std::is_same_v<Draw, DrawNormal<typename Draw::Value>>;

/// Draw::first for a batch. Returns whether all values are made.
template <class Draw>
bool draw_firsts(const Draw draw, const BlockBatch& blocks, int count, typename Draw::Value* values) {
  u32 failed = 0;
  for (int i = 0; i < count; ++i) {
    const u64 half = blocks.first_halves[i];
    const PhiloxBlock first_half{{static_cast<u32>(half), static_cast<u32>(half >> 32), 0, 0}};
    failed |= draw.first(takes_whole_blocks<Draw> ? blocks[i] : first_half, values[i]) ? 0 : 1;
  }
  return failed == 0;
}

/// unit_fraction, with no conversion of 64 bits, which few vectors have.
template <class Real>
Real fraction_of(u64 word) {
  if constexpr (sizeof(Real) == 4) {
    return static_cast<float>(static_cast<int>(word >> 40)) * 0x1p-24F;
  } else {
    const auto last_bit = bit_cast<double>((0 - (word >> 11 & 1)) & bit_cast<u64>(0x1p-53));
    return (bit_cast<double>(word >> 12 | bit_cast<u64>(1.0)) - 1) + last_bit;
  }
}

/// The library is compiled with contraction off, so the product is rounded.
template <class Real>
bool draw_firsts(const DrawUniform<Real> draw, const BlockBatch& blocks, int count, Real* values) {
  const Real width = draw.high - draw.low;
  BitsOf<Real> failed = 0;
  for (int i = 0; i < count; ++i) {
    const Real value = draw.low + width * fraction_of<Real>(blocks.first_halves[i]);
    values[i] = value;
    failed |= value < draw.high ? 0 : ~BitsOf<Real>{0};
  }
  return failed == 0;
}

template <class Draw>
void fill_line(const FillJob<Draw>& job, Elements::Element first, i64 count) {
  const Elements::Element step = job.elements.step();
  BlockBatch blocks;
  typename Draw::Value buffer[BlockBatch::room];
  for (i64 done = 0; done < count; done += BlockBatch::room) {
    const auto size = static_cast<int>(min<i64>(BlockBatch::room, count - done));
    const i64 number = first.number + done * step.number;
    auto* const to = job.data + first.offset + done * step.offset;
    auto* const values = step.offset == 1 ? to : buffer;
    make_blocks(job.streams, number, step.number, size, takes_whole_blocks<Draw>, blocks);
    bool made = false;
    const auto make = [&] { made = draw_firsts(job.draw, blocks, size, values); };
    simd::has_quick_products() ? simd::with_widest_vectors(make) : simd::with_fma(make);
    for (int i = 0; !made && i < size; ++i) {
      values[i] = draw_whole(job.draw, job.streams, number + i * step.number);
    }
    for (int i = 0; values != to && i < size; ++i) {
      to[i * step.offset] = values[i];
    }
  }
}

}  // namespace

template <class Draw>
void cpu_fill(const CpuTeams& teams, const char* label, const FillJob<Draw>& job) {
  const int sharing =
      teams.teams_for(job.elements.count(), tuning::cpu::least_draws_per_team / (Draw::is_brief ? 1 : 16));
  teams.run(label, sharing, 0, [&](int team, void* /*scratch*/) {
    const Share share(job.elements.count(), team, sharing);
    job.elements.for_each_line(share.begin, share.begin + share.size,
                               [&](Elements::Element first, i64 count) { fill_line(job, first, count); });
  });
}

#define TESSEL_INSTANTIATE(Draw) template void cpu_fill(const CpuTeams&, const char*, const FillJob<Draw>&)
TESSEL_INSTANTIATE(DrawUniform<float>);
TESSEL_INSTANTIATE(DrawUniform<double>);
TESSEL_INSTANTIATE(DrawNormal<float>);
TESSEL_INSTANTIATE(DrawNormal<double>);
TESSEL_INSTANTIATE(DrawInteger<u8>);
TESSEL_INSTANTIATE(DrawInteger<u16>);
TESSEL_INSTANTIATE(DrawInteger<u32>);
TESSEL_INSTANTIATE(DrawInteger<u64>);
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::random
