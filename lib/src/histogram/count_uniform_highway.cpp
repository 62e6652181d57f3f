// count_uniform on Highway, which compiles this file once for each instruction set and picks one at run time.
#include "histogram/count_uniform.hpp"
#include "histogram/count_uniform_scalar.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "histogram/count_uniform_highway.cpp"
// clang-format off
#include "backend/highway_targets.hpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tessel::detail::histogram::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_HAVE_FLOAT64

/// UniformRule::beside_nearest_edge, a vector at a time, in the fewest operations that count_uniform's slots allow. The
/// file is compiled with contraction off, so the edge's product is rounded.
template <class Tag, class Real>
HWY_INLINE void find_slots(Tag d, const UniformRule& rule, const Real* samples, u64* slots) {
  const hn::RebindToUnsigned<Tag> words;
  hn::Vec<Tag> x;
  if constexpr (sizeof(Real) == 4) {
    x = hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, Tag>(), samples));
  } else {
    x = hn::LoadU(d, samples);
  }
  const auto low = hn::Set(d, rule.low);
  const auto rounder = hn::Set(d, 0x1.8p52 + 1);  // leaves the nearest edge's number, plus 1, in the low 32 bits
  const auto shifted = hn::Max(hn::MulAdd(hn::Sub(x, low), hn::Set(d, rule.inverse_step), rounder), rounder);
  const auto edge = hn::Add(hn::Mul(hn::Sub(shifted, rounder), hn::Set(d, rule.step)), low);
  const auto minus_one_if_below = hn::BitCast(words, hn::VecFromMask(d, hn::Lt(x, edge)));
  const auto slot = hn::Add(hn::BitCast(words, shifted), minus_one_if_below);
  hn::StoreU(hn::IfThenElseZero(hn::RebindMask(words, hn::Le(x, hn::Set(d, rule.high))), slot), words, slots);
}

/// Finds the slots of one batch while it counts those of the batch before. The two use different execution units,
/// so together they take little longer than either.
template <class Real>
void vector_count_uniform(const UniformRule rule, const Real* samples, i64 size, const SlotTable table) {
  constexpr int stretch = 64;
  constexpr int step = 8;
  const hn::CappedTag<double, step> d;
  const auto find_step = [&](i64 first, u64* slots) HWY_ATTR {
    for (std::size_t lane = 0; lane < step; lane += hn::Lanes(d)) {
      find_slots(d, rule, samples + first + lane, slots + lane);
    }
  };
  const i64 whole = size < stretch ? 0 : size / step * step;
  if (whole > 0) {
    HWY_ALIGN u64 ring[stretch];
    for (int i = 0; i < stretch; i += step) {
      find_step(i, ring + i);
    }
    for (i64 i = stretch; i < whole; i += step) {
      u64* const slots = ring + static_cast<u64>(i) % stretch;
      __builtin_prefetch(samples + min(i + tuning::cpu::prefetch_samples, size));
      table.add_group(slots);
      table.add_group(slots + SlotTable::group);
      find_step(i, slots);
    }
    table.add_all(ring, stretch);
  }
  plain_count_uniform(rule, samples + whole, size - whole, table);
}

#else

template <class Real>
void vector_count_uniform(const UniformRule& rule, const Real* samples, i64 size, const SlotTable& table) {
  plain_count_uniform(rule, samples, size, table);
}

#endif

// Highway dispatches to functions, not to templates.
void count_floats(const UniformRule& rule, const float* samples, i64 size, const SlotTable& table) {
  vector_count_uniform(rule, samples, size, table);
}

void count_doubles(const UniformRule& rule, const double* samples, i64 size, const SlotTable& table) {
  vector_count_uniform(rule, samples, size, table);
}

}  // namespace tessel::detail::histogram::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessel::detail::histogram {

HWY_EXPORT(count_floats);
HWY_EXPORT(count_doubles);

void count_uniform(const UniformRule& rule, const float* samples, i64 size, const SlotTable& table) {
  HWY_DYNAMIC_DISPATCH(count_floats)(rule, samples, size, table);
}

void count_uniform(const UniformRule& rule, const double* samples, i64 size, const SlotTable& table) {
  HWY_DYNAMIC_DISPATCH(count_doubles)(rule, samples, size, table);
}

}  // namespace tessel::detail::histogram
#endif
