// What CPU threads have added to an ExactSums, and keep to themselves. lib/src/histogram/thread_sums.cpp does the
// adding.
#pragma once

#include <tessel/detail/reduce/superaccumulator.hpp>

namespace tessel::detail::histogram {

/// One thread's two limbs of each sum, which follow this header.
struct alignas(64) ThreadSums {
  /// The position of the first limb.
  int base;
  /// Weights that may yet miss the limbs before those are moved, and how many that was at first.
  i64 patience;
  i64 full_patience;

  TESSEL_FUNCTION u64* limbs(i64 i) { return reinterpret_cast<u64*>(this + 1) + 2 * i; }

  template <bool Atomic>
  TESSEL_FUNCTION void add_to(const reduce::ExactSum<Atomic>& whole, i64 i) {
    const auto high = static_cast<i64>(limbs(i)[1]);
    whole.add_digits(limbs(i)[0], base, false);
    whole.add_digits(static_cast<u64>(high < 0 ? -high : high), base + reduce::limb_spacing, high < 0);
  }
};

/// A thread claims a word that is zero, and with it the ThreadSums of that number.
struct ThreadTables {
  static constexpr int line_words = sizeof(ThreadSums) / sizeof(u64);

  int count = 0;
  u64* claims = nullptr;
  ThreadSums* first = nullptr;
  i64 lines_each = 0;

  static i64 lines_for(i64 sums) { return 1 + ceil_div(2 * sums, line_words); }
  /// With room to start on a cache line.
  static i64 words_for(int count, i64 sums) {
    return count > 0 ? count + line_words + count * lines_for(sums) * line_words : 0;
  }
  static ThreadTables at(u64* words, int count, i64 sums) {
    u64* const end = words + count + line_words - 1;
    return {count, words,
            reinterpret_cast<ThreadSums*>(end - reinterpret_cast<std::uintptr_t>(end) / sizeof(u64) % line_words),
            lines_for(sums)};
  }

  TESSEL_FUNCTION ThreadSums& operator[](int number) const { return first[number * lines_each]; }

  /// Adds to `whole` what they hold of sum i.
  template <bool Atomic>
  TESSEL_FUNCTION void add_to(const reduce::ExactSum<Atomic>& whole, i64 i) const {
    for (int number = 0; TESSEL_HOST_PASS && number < count; ++number) {
      if (claims[number] != 0) {
        (*this)[number].add_to(whole, i);
      }
    }
  }
};

}  // namespace tessel::detail::histogram
