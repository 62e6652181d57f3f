// ExactSums::add on a CPU. Atomics would pass the sums' cache lines from core to core, so a thread adds most weights to
// 128 bits of its own, at the exponents of the first that it was given. lib/src/histogram/thread_sums.cpp has the rest.
#pragma once

#include <tessel/detail/histogram/exact_table.hpp>

#if TESSEL_HOST_PASS

namespace tessel::detail::histogram {

__extension__ using ThreadSum = __int128;

/// A weight's last bit may have so many places in a ThreadSum, which then holds 2^22 of them.
inline constexpr int thread_sum_places = 52;

/// The number that this thread last claimed. Its address is what the thread claims with.
inline thread_local int usual_number = 0;

inline bool has_claimed(const ThreadTables& threads, const int& number) {
  return number < threads.count && load_relaxed(threads.claims + number) == reinterpret_cast<std::uintptr_t>(&number);
}

inline ThreadSum& sum_of(ThreadSums& own, i64 i) { return reinterpret_cast<ThreadSum*>(&own + 1)[i]; }

/// Returns false, having added nothing, unless the weight is a normal number that the sum has room for.
inline bool add_to_own(ThreadSums& own, i64 i, double weight) {
  const auto bits = bit_cast<u64>(weight);
  const u32 place = static_cast<u32>(bits << 1 >> 53) - own.least_exponent;
  if (place >= thread_sum_places) {
    return false;
  }
  auto digits = static_cast<i64>((bits & ExactSum<true>::digit_mask) | u64{1} << 52);
  asm("" : "+r"(digits));  // or GCC knows its sign, and takes two products for one
  const auto unit = static_cast<i64>(static_cast<u64>(static_cast<i64>(bits) >> 63 | 1) << place);
  ThreadSum total = 0;
  if (__builtin_add_overflow(sum_of(own, i), ThreadSum{digits} * unit, &total)) {
    return false;
  }
  sum_of(own, i) = total;
  return true;
}

/// Compiled in lib/src. A shared library may have a usual_number of its own.
void add_unusual(const ExactTable& table, int& number, i64 i, double weight) noexcept;

/// The usual case, from any number of threads at once. Returns false, having added nothing, in any other.
inline bool added_in_thread(const ThreadTables& threads, i64 i, double weight) {
  const auto usually = [](bool holds) { return __builtin_expect(static_cast<long>(holds), 1) != 0; };
  return usually(static_cast<u64>(i) < threads.size) && usually(has_claimed(threads, usual_number)) &&
         usually(add_to_own(threads[usual_number], i, weight));
}

}  // namespace tessel::detail::histogram

#endif
