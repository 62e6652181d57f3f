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

#if HWY_HAVE_FLOAT64 && HWY_TARGET != HWY_SCALAR

inline constexpr int step = 8;
using Doubles = hn::CappedTag<double, step>;
using Words = hn::RebindToUnsigned<Doubles>;
using Vector = hn::Vec<Doubles>;

/// By single loads, which are quicker than a gather instruction.
template <class Tag, class Real>
HWY_INLINE hn::Vec<Tag> load_strided(Tag d, const Real* samples, i64 stride) {
  if constexpr (hn::MaxLanes(Tag()) == 1) {
    return hn::LoadU(d, samples);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(d, load_strided(half, samples + static_cast<i64>(hn::Lanes(half)) * stride, stride),
                       load_strided(half, samples, stride));
  }
}

template <bool Contiguous, class Real>
HWY_INLINE Vector load(Strided<const Real> samples, i64 first) {
  const hn::Rebind<Real, Doubles> d;
  const auto x = Contiguous ? hn::LoadU(d, samples.data + first) : load_strided(d, &samples[first], samples.stride);
  if constexpr (sizeof(Real) == 4) {
    return hn::PromoteTo(Doubles(), x);
  } else {
    return x;
  }
}

/// UniformRule::beside_nearest_edge, a vector at a time, in the fewest operations that count_uniform's slots allow. The
/// file is compiled with contraction off, so the edge's product is rounded.
HWY_INLINE hn::Vec<Words> find_slots(const UniformRule (&rules)[1], const Vector (&samples)[1]) {
  const Doubles d;
  const Words words;
  const UniformRule& rule = rules[0];
  const Vector x = samples[0];
  const auto low = hn::Set(d, rule.low);
  const auto rounder = hn::Set(d, 0x1.8p52 + 1);  // leaves the nearest edge's number, plus 1, in the low 32 bits
  const auto shifted = hn::Max(hn::MulAdd(hn::Sub(x, low), hn::Set(d, rule.inverse_step), rounder), rounder);
  const auto edge = hn::Add(hn::Mul(hn::Sub(shifted, rounder), hn::Set(d, rule.step)), low);
  const auto minus_one_if_below = hn::BitCast(words, hn::VecFromMask(d, hn::Lt(x, edge)));
  const auto slot = hn::Add(hn::BitCast(words, shifted), minus_one_if_below);
  return hn::IfThenElseZero(hn::RebindMask(words, hn::Le(x, hn::Set(d, rule.high))), slot);
}

/// The same for points. As the bins are not crowded, an estimate that scales before it subtracts is off by under 2^-10
/// of a bin.
template <int Dimensions>
HWY_INLINE hn::Vec<Words> find_slots(const UniformRule (&rules)[Dimensions], const Vector (&samples)[Dimensions]) {
  const Doubles d;
  const Words words;
  auto cell = hn::Zero(d);
  auto inside = hn::FirstN(d, step);
#pragma GCC unroll 3
  for (int axis = 0; axis < Dimensions; ++axis) {
    const UniformRule& rule = rules[axis];
    const Vector x = samples[axis];
    const auto low = hn::Set(d, rule.low);
    const auto estimate = hn::MulSub(x, hn::Set(d, rule.inverse_step), hn::Set(d, rule.low * rule.inverse_step));
    const auto nearest = hn::Min(hn::Round(estimate), hn::Set(d, static_cast<double>(rule.count - 1)));
    const auto edge = hn::Add(hn::Mul(nearest, hn::Set(d, rule.step)), low);
    const auto above = axis == 0 ? nearest : hn::MulAdd(cell, hn::Set(d, static_cast<double>(rule.count)), nearest);
    cell = hn::IfThenElse(hn::Lt(x, edge), hn::Sub(above, hn::Set(d, 1)), above);
    inside = hn::And(hn::And(inside, hn::Ge(x, low)), hn::Le(x, hn::Set(d, rule.high)));
  }
  return hn::BitCast(words, hn::IfThenElseZero(inside, hn::Add(cell, hn::Set(d, 0x1.8p52 + 1))));
}

/// Finds the slots of one batch while it counts those of the batch before. The two use different execution units,
/// so together they take little longer than either. Returns how many points it has counted.
template <int Dimensions, bool Contiguous, class Real>
HWY_FLATTEN i64 count_in_vectors(const UniformPoints<Real>& points, i64 size, const SlotTable table) {
  constexpr int stretch = 64;
  if (size < stretch) {
    return 0;
  }
  UniformRule rules[Dimensions];
  Strided<const Real> samples[Dimensions];
  for (int axis = 0; axis < Dimensions; ++axis) {
    rules[axis] = *points.axes[axis].rule;
    samples[axis] = {points.axes[axis].samples, Contiguous ? 1 : points.stride};
  }
  const auto find_step = [&](i64 first, u64* slots) HWY_ATTR {
    for (int lane = 0; lane < step; lane += static_cast<int>(hn::Lanes(Doubles()))) {
      Vector x[Dimensions];
#pragma GCC unroll 3
      for (int axis = 0; axis < Dimensions; ++axis) {
        x[axis] = load<Contiguous>(samples[axis], first + lane);
      }
      hn::StoreU(find_slots(rules, x), Words(), slots + lane);
    }
  };
  const bool wide = !Contiguous && points.stride * i64{sizeof(Real)} > tuning::cpu::most_narrow_row_bytes;
  const i64 whole = size / step * step;
  HWY_ALIGN u64 ring[stretch];
  for (int i = 0; i < stretch; i += step) {
    find_step(i, ring + i);
  }
  for (i64 i = stretch; i < whole; i += step) {
    u64* const slots = ring + static_cast<u64>(i) % stretch;
    const i64 ahead = min(i + tuning::cpu::prefetch_samples, size - step);
    if (wide) {
      for (int row = 0; row < step; ++row) {
        __builtin_prefetch(&samples[row % Dimensions][ahead + row]);
      }
    } else {
      for (int axis = 0; axis < Dimensions; ++axis) {
        __builtin_prefetch(&samples[axis][ahead + axis * step / Dimensions]);
      }
    }
    table.add_group(slots);
    table.add_group(slots + SlotTable::group);
    find_step(i, slots);
  }
  table.add_all(ring, stretch);
  return whole;
}

template <class Real>
void vector_count_uniform(const UniformPoints<Real>& points, i64 size, const SlotTable& table) {
  constexpr decltype(&count_in_vectors<1, true, Real>) loops[][2] = {
      {count_in_vectors<1, false, Real>, count_in_vectors<1, true, Real>},
      {count_in_vectors<2, false, Real>, count_in_vectors<2, true, Real>},
      {count_in_vectors<3, false, Real>, count_in_vectors<3, true, Real>}};
  const i64 done = loops[points.dimensions - 1][points.stride == 1](points, size, table);
  plain_count_uniform(points, done, size, table);
}

#else

template <class Real>
void vector_count_uniform(const UniformPoints<Real>& points, i64 size, const SlotTable& table) {
  plain_count_uniform(points, 0, size, table);
}

#endif

// Highway dispatches to functions, not to templates.
void count_floats(const UniformPoints<float>& points, i64 size, const SlotTable& table) {
  vector_count_uniform(points, size, table);
}

void count_doubles(const UniformPoints<double>& points, i64 size, const SlotTable& table) {
  vector_count_uniform(points, size, table);
}

}  // namespace tessel::detail::histogram::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessel::detail::histogram {

HWY_EXPORT(count_floats);
HWY_EXPORT(count_doubles);

void count_uniform(const UniformPoints<float>& points, i64 size, const SlotTable& table) {
  HWY_DYNAMIC_DISPATCH(count_floats)(points, size, table);
}

void count_uniform(const UniformPoints<double>& points, i64 size, const SlotTable& table) {
  HWY_DYNAMIC_DISPATCH(count_doubles)(points, size, table);
}

bool count_uniform_has_vectors() { return true; }

}  // namespace tessel::detail::histogram
#endif
