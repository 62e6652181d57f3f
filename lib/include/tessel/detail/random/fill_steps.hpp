// What the fills write. Element number i has stream first_index + i to itself.
#pragma once

#include <tessel/detail/backend/cpu_teams.hpp>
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

// A draw makes a `Value` of its stream's blocks. `first(block, value)` nearly always does so from the first, and
// returns whether it did. `whole(next)` always does, with next() for each block in turn. One that `is_brief` takes less
// time than the block.

template <class Real>
struct DrawUniform {
  using Value = Real;
  static constexpr bool is_brief = true;
  Real low;
  Real high;

  TESSEL_FUNCTION bool first(const PhiloxBlock& block, Real& value) const {
    value = (low + (Rounded<Real>(high) - low) * unit_fraction<Real>(block.first_half())).value;
    return value < high;  // rounding can reach `high`
  }

  template <class Next>
  TESSEL_FUNCTION Real whole(const Next& next) const {
    Real value = high;
    while (!first(next(), value)) {
    }
    return value;
  }
};

template <class Real>
struct DrawNormal {
  using Value = Real;
  static constexpr bool is_brief = false;
  Real mean;
  Real deviation;

  TESSEL_FUNCTION bool first(const PhiloxBlock& block, Real& value) const {
    value = (mean + Rounded<Real>(deviation) * standard_normal<Real>(block)).value;
    return true;
  }

  template <class Next>
  TESSEL_FUNCTION Real whole(const Next& next) const {
    Real value = 0;
    first(next(), value);
    return value;
  }
};

template <class Bits>
struct DrawInteger {
  using Value = Bits;
  static constexpr bool is_brief = true;
  u64 least;
  u64 most;

  /// It leaves to `whole` every word that unbiased_below might reject.
  TESSEL_FUNCTION bool first(const PhiloxBlock& block, Bits& value) const {
    if (sizeof(Bits) == 8 && most - least > UINT32_MAX) {
      const u64 count = most - least + 1;
      value = static_cast<Bits>(least + (count == 0 ? block.first_half() : multiply_high(block.first_half(), count)));
      return block.first_half() * count >= count;
    }
    const auto times_count = [span = static_cast<u32>(most - least)](u32 word) { return u64{word} * span + word; };
    const u64 scaled = times_count(block.word[1]) + (times_count(block.word[0]) >> 32);
    value = static_cast<Bits>(least + (scaled >> 32));
    return static_cast<u32>(scaled) != 0;
  }

  template <class Next>
  TESSEL_FUNCTION Bits whole(const Next& next) const {
    return static_cast<Bits>(unbiased_between(least, most, [&] { return next().first_half(); }));
  }
};

template <class Draw>
TESSEL_OUTLINED typename Draw::Value draw_whole(Draw draw, FillStreams streams, i64 number) {
  u32 position = 0;
  return draw.whole([&] { return streams.block(number, position++); });
}

template <class Draw>
struct FillJob {
  typename Draw::Value* data;
  Elements elements;
  FillStreams streams;
  Draw draw;
};

/// Compiled in lib/src for every Draw.
template <class Draw>
void cpu_fill(const CpuTeams& teams, const char* label, const FillJob<Draw>& job);

struct FillPermutation {
  AnyIntegers indices;
  KeyedPermutation permutation;

  TESSEL_FUNCTION void operator()(i64 i) const { indices.set(i, permutation(i)); }
};

/// Compiled in lib/src. The last argument lets a test take the path of a processor whose vectors multiply slowly.
void cpu_permutation(const CpuTeams& teams, const char* label, const FillPermutation& fill, i64 n,
                     bool may_multiply_vectors = true);

}  // namespace tessel::detail::random
