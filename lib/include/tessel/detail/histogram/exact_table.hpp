// A table of exact sums.
#pragma once

#include <tessel/detail/reduce/superaccumulator.hpp>

namespace tessel::detail::histogram {

using reduce::ExactSum;
using reduce::SplitDouble;

/// `size` sums, one after another.
struct ExactTable {
  static constexpr int sum_words = ExactSum<true>::words;
  u64* words;
  i64 size;
  /// Whether a word follows the sums that is set when a weight was given for a bin that the table lacks.
  bool has_stray_word = false;

  TESSEL_FUNCTION u64* stray_word() const { return has_stray_word ? words + size * sum_words : nullptr; }

  template <bool Atomic = true>
  TESSEL_FUNCTION ExactSum<Atomic> at(i64 i) const {
    return ExactSum<Atomic>(words + i * sum_words);
  }
};

}  // namespace tessel::detail::histogram
