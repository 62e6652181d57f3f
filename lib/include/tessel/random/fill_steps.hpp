// What the fills write. Element number i has stream first_index + i to itself.
#pragma once

#include <tessel/core/any_integers.hpp>
#include <tessel/random/cells.hpp>
#include <tessel/random/normal.hpp>
#include <tessel/random/permutation.hpp>

namespace tessel::detail {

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
  Cells cells;
  FillStreams streams;
  Real low;
  Real high;

  TESSEL_FUNCTION void operator()(i64 i) const {
    const Cells::Cell cell = cells[i];
    Real value = high;
    for (u32 position = 0; value >= high; ++position) {  // rounding can reach `high`
      const Real fraction = unit_fraction<Real>(streams.block(cell.number, position).first_half());
      value = (low + (Rounded<Real>(high) - low) * fraction).value;
    }
    data[cell.offset] = value;
  }
};

template <class Real>
struct FillNormal {
  Real* data;
  Cells cells;
  FillStreams streams;
  Real mean;
  Real deviation;

  TESSEL_FUNCTION void operator()(i64 i) const {
    const Cells::Cell cell = cells[i];
    data[cell.offset] = (mean + Rounded<Real>(deviation) * standard_normal<Real>(streams.block(cell.number, 0))).value;
  }
};

struct FillIntegers {
  AnyIntegers data;
  Cells cells;
  FillStreams streams;
  u64 least;
  u64 most;

  TESSEL_FUNCTION void operator()(i64 i) const {
    const Cells::Cell cell = cells[i];
    u32 position = 0;
    const auto next = [&] { return streams.block(cell.number, position++).first_half(); };
    data.set(cell.offset, static_cast<i64>(unbiased_between(least, most, next)));
  }
};

struct FillPermutation {
  AnyIntegers indices;
  KeyedPermutation permutation;

  TESSEL_FUNCTION void operator()(i64 i) const { indices.set(i, permutation(i)); }
};

}  // namespace tessel::detail
