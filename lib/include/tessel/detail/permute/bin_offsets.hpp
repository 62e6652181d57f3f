// Finds where each value starts among sorted keys.
#pragma once

#include <tessel/detail/core/any_integers.hpp>

namespace tessel::detail::permute {

/// offsets[k] is the first place whose key is at least k.
struct FindBinOffset {
  AnyIntegers keys;
  i64 n;
  AnyIntegers offsets;
  const int* error_flag;

  TESSEL_FUNCTION i64 read(i64 k) const {
    i64 first = 0;
    for (i64 left = n; left > 0; left /= 2) {
      first += keys[first + (left - 1) / 2] < k ? (left + 1) / 2 : 0;
    }
    return first;
  }

  TESSEL_FUNCTION void write(i64 k, i64 first) const {
    if (*error_flag == 0) {
      offsets.set(k, first);
    }
  }
};

}  // namespace tessel::detail::permute
