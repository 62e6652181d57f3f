// Numbers with more bits than a double, as a head and a tail. A head of at most 26 bits is called short: its product
// with either part of a split double is exact, so no step needs an fma. Results depend on every step here for ever.
#pragma once

#include <tessel/detail/backend/moderate_steps.hpp>
#include <tessel/detail/math/series.hpp>

namespace tessel::detail::math {

using Double = Rounded<double>;

inline constexpr double log_of_two = 0x1.62e42fefa39efp-1;

/// head + tail.
struct Pair {
  Double head;
  Double tail;

  TESSEL_FUNCTION Double sum() const { return head + tail; }
};

/// x without all but the first `Bits` bits of its significand.
template <int Bits = 26>
TESSEL_FUNCTION Double shortened(Double x) {
  return bit_cast<double>(bit_cast<u64>(x.value) & ~u64{0} << (53 - Bits));
}

/// x, with a short head.
TESSEL_FUNCTION Pair split(Double x) {
  const Double head = shortened(x);
  return {head, x - head};
}

/// The same, for a tail that is far below the head. The new tail is below 2^-25 of the new head.
TESSEL_FUNCTION Pair split(const Pair& x) {
  const Double head = shortened(x.sum());
  return {head, (x.head - head) + x.tail};
}

/// a + b exactly, where a is zero or its last place is not below b's.
TESSEL_FUNCTION Pair ordered_sum(Double a, Double b) {
  const Double head = a + b;
  return {head, (a - head) + b};
}

/// The same for a + b * c, where the product is exact.
TESSEL_FUNCTION Pair ordered_sum(Double a, Double b, Double c) {
  const Double head = exact_product_plus(b, c.value, a);
  return {head, exact_product_plus(b, c.value, a - head)};
}

/// a + b exactly.
TESSEL_FUNCTION Pair exact_sum(Double a, Double b) {
  const Double head = a + b;
  const Double from_b = head - a;
  return {head, (a - (head - from_b)) + (b - from_b)};
}

/// a * b to about 75 bits, for two that are split.
TESSEL_FUNCTION Pair product(const Pair& a, const Pair& b) {
  return {a.head * b.head, a.tail * b.head + a.sum() * b.tail};
}

/// a / b by one division, with a short head and an error far below a's tail or last place. b is split, and
/// of moderate size.
TESSEL_FUNCTION Pair quotient(const Pair& a, const Pair& b) {
  const Double inverse = moderate_reciprocal(b.sum().value);
  const Double head = shortened(a.sum() * inverse);
  return {head, ((exact_product_plus(b.head, -head.value, a.head) + a.tail) - head * b.tail) * inverse};
}

struct Multiple {
  Double value;
  /// How many units it is.
  int count;
};

/// The multiple of 1 / PerUnit, a power of two, that is nearest to x. There must be fewer than 2^31 units.
template <int PerUnit>
TESSEL_FUNCTION Multiple nearest_multiple(Double x) {
  constexpr double shift = 0x1.8p52 / PerUnit;  // its last place is the unit
  const Double shifted = x + shift;
  return {shifted - shift, static_cast<int>(static_cast<u32>(bit_cast<u64>(shifted.value)))};
}

}  // namespace tessel::detail::math
