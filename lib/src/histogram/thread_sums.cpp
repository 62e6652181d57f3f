// ExactSums::add on a CPU. Atomics would pass the sums' cache lines from core to core, so a thread adds most weights to
// limbs of its own, at the exponents of the first that it was given.
#include <algorithm>
#include <tessel/detail/histogram/exact_table.hpp>

namespace tessel::detail::histogram {
namespace {

constexpr int spacing = LimbSpan::spacing;
/// The limbs take weights of this many binades below that first one.
constexpr int binades_below = 32;
constexpr int highest_position = 2045;

/// The number that this thread last claimed. Its address is what the thread claims with.
thread_local int usual_number = 0;

u64 own_claim() { return reinterpret_cast<std::uintptr_t>(&usual_number); }

[[gnu::noinline]] void pass_on(const ExactTable& table, ThreadSums& own, i64 i) {
  own.add_to(table.at(i), i);
  std::fill_n(own.limbs(i), 2, 0);
}

/// Returns false, having added nothing, unless the weight is a normal number that suits the limbs.
[[gnu::always_inline]] inline bool add_to_limbs(const ExactTable& table, ThreadSums& own, i64 i, double weight) {
  const auto bits = bit_cast<u64>(weight);
  const u32 place = static_cast<u32>(bits << 1 >> 53) - 1 - own.base;
  if (place >= spacing) {
    return false;
  }
  const auto size = static_cast<i64>((bits & ExactSum<true>::digit_mask) | u64{1} << 52);
  const i64 negative = static_cast<i64>(bits) >> 63;
  const i64 digits = (size ^ negative) - negative;
  u64* const limbs = own.limbs(i);
  const u64 low = limbs[0] += static_cast<u64>(digits) << place & ExactSum<true>::digit_mask;
  compiler_barrier();  // or GCC makes a vector of the two, and takes it apart again
  const u64 high = limbs[1] += static_cast<u64>(digits >> (spacing - place));
  if (__builtin_expect(static_cast<long>((low | (high + (u64{1} << 61))) >> 62), 0) != 0) {
    pass_on(table, own, i);
  }
  return true;
}

void start_at(ThreadSums& own, i64 size, double weight, i64 patience) {
  own = {std::clamp(SplitDouble(weight).position - binades_below, 0, highest_position + 1 - spacing), patience,
         patience};
  std::fill_n(own.limbs(0), 2 * size, 0);
}

/// Null if other threads have claimed them all. A thread's search starts anywhere, so it looks for its own claim first.
ThreadSums* sums_of_this_thread(const ExactTable& table, double weight) {
  for (const u64 wanted : {own_claim(), u64{0}}) {
    for (int step = 0; step < table.threads.count; ++step) {
      const int number = (usual_number + step) % table.threads.count;
      if (u64 seen = load_relaxed(table.threads.claims + number);
          seen == wanted &&
          (wanted != 0 || __atomic_compare_exchange_n(table.threads.claims + number, &seen, own_claim(), false,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED))) {
        usual_number = number;
        if (wanted == 0) {
          start_at(table.threads[number], table.size, weight, 4 * table.size + 64);
        }
        return &table.threads[number];
      }
    }
  }
  return nullptr;
}

/// Limbs that many weights miss are moved, ever more seldom.
[[gnu::noinline]] void add_unusual(const ExactTable& table, i64 i, double weight) {
  if (magnitude_bits(weight) == 0) {
    return;
  }
  const bool has_usual =
      usual_number < table.threads.count && load_relaxed(table.threads.claims + usual_number) == own_claim();
  ThreadSums* const own = has_usual ? &table.threads[usual_number] : sums_of_this_thread(table, weight);
  if (own != nullptr && add_to_limbs(table, *own, i, weight)) {
    return;
  }
  table.at(i).add(weight);
  if (own != nullptr && --own->patience == 0) {
    for (i64 sum = 0; sum < table.size; ++sum) {
      own->add_to(table.at(sum), sum);
    }
    start_at(*own, table.size, weight, 2 * own->full_patience);
  }
}

}  // namespace

void add_in_thread(const ExactTable& table, i64 i, double weight) noexcept {
  const int number = usual_number;
  if (number >= table.threads.count || load_relaxed(table.threads.claims + number) != own_claim() ||
      !add_to_limbs(table, table.threads[number], i, weight)) {
    add_unusual(table, i, weight);
  }
}

void settle(const ExactTable& table) {
  for (i64 i = 0; table.threads.count > 0 && i < table.size; ++i) {
    table.threads.add_to(table.at<false>(i), i);
  }
  std::fill_n(table.threads.claims, table.threads.count, 0);
}

}  // namespace tessel::detail::histogram
