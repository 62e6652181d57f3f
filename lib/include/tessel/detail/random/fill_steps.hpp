// What the fills write. Element number i has stream first_index + i to itself.
#pragma once

#include <tessel/detail/core/any_integers.hpp>
#include <tessel/detail/random/feistel_permutation.hpp>
#include <tessel/detail/random/normal.hpp>
#include <tessel/detail/team/elements.hpp>

namespace tessel::detail::random {

struct FillStreams {
  u64 key;
  u64 first_index;
  u32 step;

  TESSEL_FUNCTION PhiloxBlock block(i64 number, u32 position) const {
    return philox_block(key, first_index + static_cast<u64>(number), step, position);
  }
};

template <class Real>
struct FillUniform {
  Real* data;
  Elements elements;
  FillStreams streams;
  Real low;
  Real high;

  TESSEL_FUNCTION void operator()(i64 i) const {
    const Elements::Element element = elements[i];
    Real value = high;
    for (u32 position = 0; value >= high; ++position) {  // rounding can reach `high`
      const Real fraction = unit_fraction<Real>(streams.block(element.number, position).first_half());
      value = (low + (Rounded<Real>(high) - low) * fraction).value;
    }
    data[element.offset] = value;
  }
};

template <class Real>
struct FillNormal {
  Real* data;
  Elements elements;
  FillStreams streams;
  Real mean;
  Real deviation;

  TESSEL_FUNCTION void operator()(i64 i) const {
    const Elements::Element element = elements[i];
    data[element.offset] =
        (mean + Rounded<Real>(deviation) * standard_normal<Real>(streams.block(element.number, 0))).value;
  }
};

struct FillIntegers {
  AnyIntegers data;
  Elements elements;
  FillStreams streams;
  u64 least;
  u64 most;

  TESSEL_FUNCTION void operator()(i64 i) const {
    const Elements::Element element = elements[i];
    u32 position = 0;
    const auto next = [&] { return streams.block(element.number, position++).first_half(); };
    data.set(element.offset, static_cast<i64>(unbiased_between(least, most, next)));
  }
};

struct FillPermutation {
  AnyIntegers indices;
  KeyedPermutation permutation;

  TESSEL_FUNCTION void operator()(i64 i) const { indices.set(i, permutation(i)); }
};

}  // namespace tessel::detail::random
