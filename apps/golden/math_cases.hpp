// pow and its kin, and the distributions of Random, in a user's own kernel.
#pragma once

#include <tessel/math.hpp>
#include <tessel/random.hpp>

#include "golden/own_kernel_cases.hpp"

namespace tessel::app {

/// The first threads take each pair of special values. The others take any bits, subnormal numbers, or moderate ones.
template <class Real, class Exec>
struct ApplyEveryFunction {
  using Bits = detail::BitsOf<Real>;
  static constexpr int columns = 9;
  static constexpr int specials = 16;
  Grid<Bits, Exec> results;

  /// As bits, which no flag changes.
  KOKKOS_FUNCTION static Bits special(int i) {
    constexpr Bits infinity = detail::FloatFormat<Bits>::infinity;
    const auto bits = [](Real x) { return detail::bit_cast<Bits>(x); };
    const Bits sizes[] = {0, 1, bits(0.5), bits(1), bits(2), bits(3), infinity, ~Bits{0} >> 1};
    return sizes[i / 2] | (i % 2 == 0 ? 0 : +detail::FloatFormat<Bits>::sign);
  }

  KOKKOS_FUNCTION static Bits drawn(Random& random) {
    const auto bits = static_cast<Bits>(random.bits());
    const std::uint64_t kind = random.below(4);
    if (kind < 2) {
      return kind == 0 ? bits : bits >> (8 + random.below(20));
    }
    const auto steps = static_cast<Real>(random.between(-(1 << 23), 1 << 23));
    return detail::bit_cast<Bits>(rounded_product(steps, static_cast<Real>(kind == 2 ? 3e-7 : 1e-4)));
  }

  KOKKOS_FUNCTION void operator()(int i) const {
    Random random(2, i);
    const bool is_special = i < specials * specials;
    const auto x = detail::bit_cast<Real>(is_special ? special(i % specials) : drawn(random));
    const auto y = detail::bit_cast<Real>(is_special ? special(i / specials) : drawn(random));
    const auto whole = static_cast<Real>(random.between(-130, 130));
    const Real found[columns] = {tessel::pow(x, y), tessel::pow(x, whole), tessel::atan2(y, x),
                                 tessel::cbrt(x),   tessel::log10(x),      tessel::log1p(x),
                                 tessel::expm1(x),  tessel::tanh(x),       tessel::erf(x)};
    for (int column = 0; column < columns; ++column) {
      results(i, column) = detail::is_nan(found[column]) ? ~Bits{0} : detail::bit_cast<Bits>(found[column]);
    }
  }
};

template <class Real, class Exec>
struct DrawReals {
  static constexpr int columns = 9;
  Grid<Real, Exec> results;

  KOKKOS_FUNCTION void operator()(int i) const {
    Random random(3, i);
    const auto uniforms = random.uniforms<Real, 5>();
    const auto normals = random.normals<Real, 3>();
    for (int column = 0; column < 8; ++column) {
      results(i, column) = column < 5 ? uniforms[column] : normals[column - 5];
    }
    results(i, 8) = random.exponential<Real>();
  }
};

/// Takes means up to 64, up to 2^64, and of any bits.
template <class Exec>
struct DrawCounts {
  Grid<std::int64_t, Exec> results;

  KOKKOS_FUNCTION void operator()(int i) const {
    Random random(4, i);
    const auto fraction = random.uniform<double>();
    results(i, 0) = random.poisson(rounded_product(fraction, 64.0));
    results(i, 1) = random.poisson(rounded_product(fraction, detail::power_of_two<double>(i % 65)));
    results(i, 2) = random.poisson(detail::bit_cast<double>(random.bits()));
    results(i, 3) = static_cast<std::int64_t>(random.position());
  }
};

template <class Exec>
void add_math_cases(CaseList<Exec>& list) {
  constexpr int n = 10007;
  const auto add_reals = [&list](const char* functions, const char* draws, auto zero) {
    using Real = decltype(zero);
    using Apply = ApplyEveryFunction<Real, Exec>;
    using Draw = DrawReals<Real, Exec>;
    const auto bits = list.template blank<typename Apply::Bits>(Apply::columns * n);
    add_own_kernel(list, functions, n, Apply{as_grid(bits, n, Apply::columns)});
    add_own_kernel(list, draws, n, Draw{as_grid(list.template blank<Real>(Draw::columns * n), n, Draw::columns)});
  };
  add_reals("functions.float", "draws.float", 0.0F);
  add_reals("functions.double", "draws.double", 0.0);
  add_own_kernel(list, "draws.poisson", n, DrawCounts<Exec>{as_grid(list.template blank<std::int64_t>(4 * n), n, 4)});
}

}  // namespace tessel::app
