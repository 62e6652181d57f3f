// What CPU threads have added to an ExactSums, and keep to themselves. add_in_thread.hpp does the adding.
#pragma once

#include <tessel/detail/reduce/superaccumulator.hpp>

namespace tessel::detail::histogram {

/// One thread's 128 bits of each sum, which follow this header.
struct alignas(64) ThreadSums {
  /// The biased exponent of a weight whose last bit is theirs.
  int least_exponent;
  /// Weights that may yet miss those bits before they are moved, and how many that was at first.
  i64 patience;
  i64 full_patience;
};

/// A thread claims a word that is zero, and with it the ThreadSums of that number.
struct ThreadTables {
  static constexpr int line_words = sizeof(ThreadSums) / sizeof(u64);

  int count = 0;
  /// In each, or 0 if there are none.
  u32 size = 0;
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
    return {count, static_cast<u32>(sums), words,
            reinterpret_cast<ThreadSums*>(end - reinterpret_cast<std::uintptr_t>(end) / sizeof(u64) % line_words),
            lines_for(sums)};
  }

  TESSEL_FUNCTION ThreadSums& operator[](int number) const { return first[number * lines_each]; }

  [[nodiscard]] bool hold_any() const {
    u64 any = 0;
    for (int number = 0; number < count; ++number) {
      any |= claims[number];
    }
    return any != 0;
  }

  /// Adds to `whole` what they hold of sum i. Compiled in lib/src.
  void add_to(const reduce::ExactSum<false>& whole, i64 i) const;
};

}  // namespace tessel::detail::histogram
