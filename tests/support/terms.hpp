// Seeded terms for sums and scans, and an operation in which their order shows.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

namespace tessel::test {

/// Of both signs and many sizes, so that a sum in another order has other bits.
template <class Real>
std::vector<Real> rough_reals(std::size_t n) {
  std::mt19937_64 random(n);
  std::vector<Real> terms(n);
  for (Real& term : terms) {
    term = static_cast<Real>(
        std::ldexp(static_cast<double>(static_cast<std::int64_t>(random())), -63 - static_cast<int>(random() % 12)));
  }
  return terms;
}

/// From `least` to `most`.
template <class Integer>
std::vector<Integer> integers_between(std::size_t n, std::int64_t least, std::int64_t most) {
  std::mt19937_64 random(n);
  std::vector<Integer> terms(n);
  for (Integer& term : terms) {
    term = static_cast<Integer>(least + static_cast<std::int64_t>(random() % (most - least + 1)));
  }
  return terms;
}

/// The maps x -> scale x + shift, modulo 2^32.
template <int Maps>
struct Affine {
  std::uint32_t scale[Maps] = {};
  std::uint32_t shift[Maps] = {};

  Affine() = default;
  KOKKOS_INLINE_FUNCTION explicit Affine(std::uint32_t seed) {
    for (int k = 0; k < Maps; ++k) {
      scale[k] = 2 * seed + 3;
      shift[k] = seed * seed + k;
    }
  }

  bool operator==(const Affine& other) const {
    return std::equal(scale, scale + Maps, other.scale) && std::equal(shift, shift + Maps, other.shift);
  }
};

/// Associative, but not commutative.
struct Compose {
  template <int Maps>
  KOKKOS_INLINE_FUNCTION Affine<Maps> operator()(Affine<Maps> first, const Affine<Maps>& then) const {
    for (int k = 0; k < Maps; ++k) {
      first.scale[k] *= then.scale[k];
      first.shift[k] = first.shift[k] * then.scale[k] + then.shift[k];
    }
    return first;
  }
};

template <int Maps>
std::vector<Affine<Maps>> affine_maps(std::size_t n) {
  std::vector<Affine<Maps>> maps;
  for (std::size_t i = 0; i < n; ++i) {
    maps.emplace_back(static_cast<std::uint32_t>(i * 2654435761U));
  }
  return maps;
}

}  // namespace tessel::test
