// The order of some floats or doubles, without the ordinals that lie unused between them and zero, or NaN. Those would
// take a dozen of the leading bits.
#pragma once

#include <tessel/detail/sort/key_order.hpp>

#include "backend/fma_target.hpp"

namespace tessel::detail::sort {

template <class Key>
struct CloseOrder {
  static constexpr Key sign = FloatFormat<Key>::sign;
  static constexpr Key infinity = FloatFormat<Key>::infinity;

  Key flip;
  /// Only zero has a magnitude of this or less.
  Key floor;
  /// How far NaN's ordinal is above zero's, which is `sign`. Others are nearer.
  Key reach;
  /// Whether there is neither NaN nor -0, so that key_of undoes ordinal.
  bool is_invertible;

  static CloseOrder of(const FloatOrder<Key>& order, const Key* keys, int size) {
    CloseOrder close{order.flip, 0, 0, false};
    simd::with_widest_vectors([&close, keys, size] {
      Key below = infinity;
      Key most = 0;
      Key odd = 0;
      for (int i = 0; i < size; ++i) {
        const Key magnitude = keys[i] & ~sign;
        below = min<Key>(below, magnitude - 1);
        most = max<Key>(most, magnitude & (Key{0} - (magnitude <= infinity ? 1 : 0)));
        odd |= (infinity - magnitude) | (keys[i] & (magnitude - 1));
      }
      close.floor = below;
      close.reach = max(most, below) - below + 1;
      close.is_invertible = odd < sign;
    });
    return close;
  }

  [[nodiscard]] Key ordinal(Key key) const {
    const Key magnitude = key & ~sign;
    const Key goes_first = Key{0} - ((key ^ flip) >> (8 * sizeof(Key) - 1));
    const Key number = ((max(magnitude, floor) - floor) ^ goes_first) - goes_first;
    return sign + (magnitude > infinity ? reach : number);
  }

  [[nodiscard]] Key key_of(Key ordinal) const {
    const Key goes_first = (ordinal >> (8 * sizeof(Key) - 1)) - 1;
    const Key distance = ((ordinal - sign) ^ goes_first) - goes_first;
    return distance == 0 ? 0 : (distance + floor) | ((goes_first ^ flip) & sign);
  }
};

}  // namespace tessel::detail::sort
