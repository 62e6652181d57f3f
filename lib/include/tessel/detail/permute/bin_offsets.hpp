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

  TESSEL_FUNCTION i64 find(i64 k) const {
    return keys.simplified([&](const auto& sorted) {
      i64 first = 0;
      for (i64 left = n; left > 0; left /= 2) {
        first += sorted[first + (left - 1) / 2] < k ? (left + 1) / 2 : 0;
      }
      return first;
    });
  }

  TESSEL_FUNCTION void operator()(i64 k) const {
    if (*error_flag == 0) {
      offsets.set(k, find(k));
    }
  }
};

/// The same on a CPU, for a stretch of cells that have few contiguous keys each. It reads on from one cell to the next.
struct FindNearOffsets {
  static constexpr int cells = 256;
  static constexpr int most_keys_per_cell = 256;
  FindBinOffset search;
  i64 count;

  void operator()(i64 stretch) const {
    if (*search.error_flag != 0) {
      return;
    }
    constexpr int window = 16;
    const auto* const keys = static_cast<const int*>(search.keys.data);
    i64 place = search.find(stretch * cells);
    for (i64 k = stretch * cells; k < min(count, (stretch + 1) * cells); ++k) {
      while (place + window <= search.n && keys[place + window - 1] < k) {
        place += window;
      }
      if (place + window <= search.n) {
        int below = 0;
        for (int i = 0; i < window; ++i) {
          below += keys[place + i] < static_cast<int>(k) ? 1 : 0;  // k is not above one of them
        }
        place += below;
      } else {
        while (place < search.n && keys[place] < k) {
          ++place;
        }
      }
      search.offsets.set(k, place);
    }
  }
};

}  // namespace tessel::detail::permute
