// The order of arithmetic keys, which the wide and the narrow sort share. Keys are moved as bits and never altered.
#pragma once

#include <tessel/core/bits.hpp>

namespace tessel::detail {

/// Integers of one width, signed or not, in either direction.
template <class KeyBits>
struct IntegerOrder {
  using Bits = KeyBits;
  Bits flip;

  template <class Key>
  static IntegerOrder of(bool descending) {
    constexpr Bits sign = std::is_signed_v<Key> ? Bits{1} << (8 * sizeof(Bits) - 1) : 0;
    return {static_cast<Bits>(descending ? ~sign : sign)};
  }

  /// Keys sort as these do, ascending.
  TESSEL_FUNCTION Bits ordinal(Bits key) const { return key ^ flip; }
  /// A key that no other sorts after.
  TESSEL_FUNCTION Bits last_key() const { return static_cast<Bits>(~flip); }

  /// Byte `place` of the ordinal is `bucket(key, place) ^ bucket_flip(place)`. The wide sort groups keys by bucket and
  /// applies the flip to the groups, so sign and direction cost it nothing for each key.
  TESSEL_FUNCTION u32 bucket(Bits key, int place) const { return byte_of(key, place); }
  TESSEL_FUNCTION u32 bucket_flip(int place) const { return byte_of(flip, place); }
};

/// `float` or `double`, in either direction: -0 ties with +0, and all NaNs tie for last.
template <class KeyBits>
struct FloatOrder {
  using Bits = KeyBits;
  Bits flip;

  template <class Key>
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
  TESSEL_FUNCTION Bits last_key() const { return ~Bits{0}; }

  TESSEL_FUNCTION u32 bucket(Bits key, int place) const { return byte_of(ordinal(key), place); }
  TESSEL_FUNCTION u32 bucket_flip(int /*place*/) const { return 0; }
};

template <class Key>
using OrderOf = std::conditional_t<is_real<Key>, FloatOrder<BitsOf<Key>>, IntegerOrder<BitsOf<Key>>>;

}  // namespace tessel::detail
