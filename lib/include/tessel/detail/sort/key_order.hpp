// The orders of keys, which all the sorts share. Keys are moved as bits and never altered.
//
// In every order, key a goes before b if before(ordinal(a), ordinal(b)). If it is `invertible`, key_of undoes ordinal.
// If it is `trusted`, it is surely a strict weak order. The orders of numbers also have digits, for the radix sorts.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/core/bits.hpp>
#include <tessel/detail/core/strided.hpp>

namespace tessel::detail::sort {

/// Integers of one width, signed or not, in either direction.
template <class KeyBits>
struct IntegerOrder {
  using Bits = KeyBits;
  using Key = Bits;
  static constexpr bool invertible = true;
  static constexpr bool trusted = true;
  Bits flip;

  template <class Number>
  static IntegerOrder of(bool descending) {
    constexpr Bits sign = std::is_signed_v<Number> ? Bits{1} << (8 * sizeof(Bits) - 1) : 0;
    return {static_cast<Bits>(descending ? ~sign : sign)};
  }

  TESSEL_FUNCTION Bits ordinal(Bits key) const { return key ^ flip; }
  TESSEL_FUNCTION Bits key_of(Bits ordinal) const { return ordinal ^ flip; }
  TESSEL_FUNCTION static bool before(Bits a, Bits b) { return a < b; }
  /// A key that no other sorts after.
  TESSEL_FUNCTION Bits last_key() const { return static_cast<Bits>(~flip); }

  /// Byte `digit` of the ordinal is `bucket(key, digit) ^ bucket_flip(digit)`. The GPU's sort groups keys by bucket and
  /// applies the flip to the groups, so sign and direction cost it nothing for each key.
  TESSEL_FUNCTION u32 bucket(Bits key, int digit) const { return byte_of(key, digit); }
  TESSEL_FUNCTION u32 bucket_flip(int digit) const { return byte_of(flip, digit); }
};

/// `float` or `double`, in either direction: -0 ties with +0, and all NaNs tie for last.
template <class KeyBits>
struct FloatOrder {
  using Bits = KeyBits;
  using Key = Bits;
  static constexpr bool invertible = false;
  static constexpr bool trusted = true;
  Bits flip;

  template <class Number>
  static FloatOrder of(bool descending) {
    return {descending ? ~Bits{0} : Bits{0}};
  }

  TESSEL_FUNCTION Bits ordinal(Bits key) const {
    constexpr Bits sign = FloatFormat<Bits>::sign;
    const Bits magnitude = key & ~sign;
    // Negating the magnitude of the keys that go first, rather than complementing it, gives both zeros one ordinal.
    const Bits goes_first = Bits{0} - ((key ^ flip) >> (8 * sizeof(Bits) - 1));
    const Bits number = (magnitude ^ goes_first) - goes_first + sign;
    return magnitude > FloatFormat<Bits>::infinity ? ~Bits{0} : number;
  }
  TESSEL_FUNCTION static bool before(Bits a, Bits b) { return a < b; }
  TESSEL_FUNCTION Bits last_key() const { return ~Bits{0}; }

  TESSEL_FUNCTION u32 bucket(Bits key, int digit) const { return byte_of(ordinal(key), digit); }
  TESSEL_FUNCTION u32 bucket_flip(int /*digit*/) const { return 0; }
};

/// The user's comparator. Only GPU kernels call `before`, so that one for the host alone can serve a host space.
template <class AnyKey, class Compare>
struct ComparatorOrder {
  using Key = AnyKey;
  static constexpr bool invertible = true;
  static constexpr bool trusted = false;
  Compare compare;

  TESSEL_FUNCTION static Key ordinal(const Key& key) { return key; }
  TESSEL_FUNCTION static Key key_of(const Key& ordinal) { return ordinal; }
  TESSEL_FUNCTION bool before(const Key& a, const Key& b) const { return static_cast<bool>(compare(a, b)); }
  [[nodiscard]] bool before_on_host(const Key& a, const Key& b) const { return static_cast<bool>(compare(a, b)); }
};

/// Orders the positions of keys that are too large to move at every step.
template <class Position, class LargeKey, class Compare>
struct PositionOrder {
  using Key = Position;
  static constexpr bool invertible = true;
  static constexpr bool trusted = false;
  Compare compare;
  Strided<const LargeKey> keys;

  TESSEL_FUNCTION static Key ordinal(Key key) { return key; }
  TESSEL_FUNCTION static Key key_of(Key ordinal) { return ordinal; }
  TESSEL_FUNCTION bool before(Key a, Key b) const { return static_cast<bool>(compare(keys[a], keys[b])); }
  [[nodiscard]] bool before_on_host(Key a, Key b) const { return static_cast<bool>(compare(keys[a], keys[b])); }
};

template <class Key>
using OrderOf = std::conditional_t<is_real<Key>, FloatOrder<BitsOf<Key>>, IntegerOrder<BitsOf<Key>>>;

}  // namespace tessel::detail::sort
