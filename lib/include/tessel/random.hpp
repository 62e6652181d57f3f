// Counter-based random numbers, for use inside kernels. They are the same on every space.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <tessel/detail/random/exponential.hpp>
#include <tessel/detail/random/normal.hpp>
#include <tessel/detail/random/philox.hpp>
#include <tessel/detail/random/poisson.hpp>
#include <tessel/version.hpp>

namespace tessel {

using PhiloxCounter = Kokkos::Array<std::uint32_t, 4>;
using PhiloxKey = Kokkos::Array<std::uint32_t, 2>;

/// The Philox4x32-10 function.
TESSEL_FUNCTION PhiloxCounter philox(const PhiloxCounter& counter, const PhiloxKey& key) {
  const detail::random::PhiloxBlock x = detail::random::philox_rounds(counter[0], counter[1], counter[2], counter[3],
                                                                      detail::random::PhiloxKeys{{key[0], key[1]}});
  return {{x.word[0], x.word[1], x.word[2], x.word[3]}};
}

/// A stream of random numbers that is a function of its arguments alone, and keeps no state in memory. Make one where
/// it is needed: `stream` is typically a particle's or cell's number, and `step` the time step.
///
/// The seed is Philox's key, and the first 2^32 counters are (position, step, low half of stream, high half of stream).
/// A draw takes the block at the position, which has 64 bits, and adds one to the position. It uses the block's words 0
/// (low) and 1 (high); normals, `uniforms` and `poisson` also use 2 and 3.
class Random {
 public:
  TESSEL_FUNCTION explicit Random(std::uint64_t seed, std::uint64_t stream = 0, std::uint32_t step = 0)
      : seed_(seed), stream_(stream), step_(step) {}

  /// 64 random bits. One draw.
  TESSEL_FUNCTION std::uint64_t bits() { return draw().first_half(); }

  /// An integer in [0, n), with no bias; 0 if n is 0. One draw, and another each time one is rejected, which has a
  /// probability below n / 2^64.
  TESSEL_FUNCTION std::uint64_t below(std::uint64_t n) {
    return detail::random::unbiased_below(n, [&] { return bits(); });
  }

  /// An integer from `least` to `most`, both included, with no bias. They may span all of the type, and come in either
  /// order. It draws as `below` does.
  template <class Integer>
  TESSEL_FUNCTION Integer between(Integer least, Integer most) {
    static_assert(detail::is_integer<Integer>, "tessel::Random::between takes integers");
    return static_cast<Integer>(detail::random::unbiased_between(static_cast<std::uint64_t>(detail::min(least, most)),
                                                                 static_cast<std::uint64_t>(detail::max(least, most)),
                                                                 [&] { return bits(); }));
  }

  /// A float or double in [0, 1), from the top 24 or 53 bits of one draw.
  template <class Real = double>
  TESSEL_FUNCTION Real uniform() {
    static_assert(detail::is_real<Real>, "tessel::Random::uniform gives float or double");
    return detail::random::unit_fraction<Real>(bits());
  }

  /// A float or double from the normal distribution of mean 0 and deviation 1. One draw.
  template <class Real = double>
  TESSEL_FUNCTION Real normal() {
    static_assert(detail::is_real<Real>, "tessel::Random::normal gives float or double");
    return detail::random::standard_normal<Real>(draw());
  }

  /// N floats or doubles in [0, 1), with 24 or 53 bits each. One draw gives four floats or two doubles.
  template <class Real, std::size_t N>
  TESSEL_FUNCTION Kokkos::Array<Real, N> uniforms() {
    static_assert(detail::is_real<Real>, "tessel::Random::uniforms gives float or double");
    Kokkos::Array<Real, N> values{};
    if constexpr (detail::is_real<Real> && N > 0) {
      constexpr std::size_t per_draw = sizeof(Real) == 4 ? 4 : 2;
      TESSEL_UNROLL
      for (std::size_t first = 0; first < N; first += per_draw) {
        const detail::random::PhiloxBlock block = draw();
        TESSEL_UNROLL
        for (std::size_t i = 0; i < per_draw; ++i) {
          if (first + i < N) {
            values[first + i] = detail::random::unit_fraction<Real>(block, static_cast<int>(i));
          }
        }
      }
    }
    return values;
  }

  /// N independent normals. One draw gives two, of which the first is what `normal` gives.
  template <class Real, std::size_t N>
  TESSEL_FUNCTION Kokkos::Array<Real, N> normals() {
    static_assert(detail::is_real<Real>, "tessel::Random::normals gives float or double");
    Kokkos::Array<Real, N> values{};
    if constexpr (detail::is_real<Real> && N > 0) {
      TESSEL_UNROLL
      for (std::size_t first = 0; first < N; first += 2) {
        const auto both = detail::random::standard_normals<Real>(draw());
        values[first] = both.cos;
        if (first + 1 < N) {
          values[first + 1] = both.sin;
        }
      }
    }
    return values;
  }

  /// A float or double from the exponential distribution of mean 1. It lies from 0 to 43.7. One draw.
  template <class Real = double>
  TESSEL_FUNCTION Real exponential() {
    static_assert(detail::is_real<Real>, "tessel::Random::exponential gives float or double");
    if constexpr (detail::is_real<Real>) {
      return detail::random::standard_exponential<Real>(bits());
    } else {
      return {};
    }
  }

  /// A count from the Poisson distribution. A mean that is negative or NaN counts as 0, and one above 2^62 as 2^62.
  /// One draw for a mean below 10. Otherwise some are rejected, and it takes 1.13 to 1.35 on average.
  TESSEL_FUNCTION std::int64_t poisson(double mean) {
    return detail::random::poisson_count(mean, [&] { return draw(); });
  }

  /// Passes over that many draws, at no cost.
  TESSEL_FUNCTION void skip(std::uint64_t draws) { position_ += draws; }

  /// How many draws have been made. After seek(position()), a new Random of the same arguments continues this one.
  TESSEL_FUNCTION std::uint64_t position() const { return position_; }
  TESSEL_FUNCTION void seek(std::uint64_t position) { position_ = position; }

 private:
  /// The counter has no room for the position's high half. Scrambled into that of the stream, it leads far from any
  /// nearby stream. In the key or another word it would cost work that a compiler now moves out of a loop of draws.
  TESSEL_FUNCTION detail::random::PhiloxBlock draw() {
    const std::uint32_t lap = static_cast<std::uint32_t>(position_ >> 32) * detail::random::philox_key_step0;
    return detail::random::philox_block(seed_, stream_ ^ std::uint64_t{lap} << 32, step_,
                                        static_cast<std::uint32_t>(position_++));
  }

  std::uint64_t seed_;
  std::uint64_t stream_;
  std::uint32_t step_;
  std::uint64_t position_ = 0;
};

}  // namespace tessel
