// How a CPU thread gets sums of its own, and what becomes of weights that do not suit them.
#include <algorithm>
#include <tessel/detail/histogram/add_in_thread.hpp>

namespace tessel::detail::histogram {
namespace {

/// A thread's sums take weights of this many binades below its first.
constexpr int binades_below = 32;
constexpr int highest_position = 2045;

template <bool Atomic>
void add_own_to(const ExactSum<Atomic>& whole, ThreadSums& own, i64 i) {
  __extension__ using Magnitude = unsigned __int128;
  const ThreadSum sum = sum_of(own, i);
  Magnitude rest = sum < 0 ? 0 - static_cast<Magnitude>(sum) : static_cast<Magnitude>(sum);
  for (int position = own.least_exponent - 1; rest != 0; position += 63, rest >>= 63) {
    whole.add_digits(static_cast<u64>(rest) & INT64_MAX, position, sum < 0);
  }
}

void start_at(ThreadSums& own, i64 size, double weight, i64 patience) {
  own = {1 + std::clamp(SplitDouble(weight).position - binades_below, 0, highest_position + 1 - thread_sum_places),
         patience, patience};
  std::fill_n(&sum_of(own, 0), size, 0);
}

/// Null if other threads have claimed them all. A thread's search starts anywhere, so it looks for its own claim first.
ThreadSums* claim_sums(const ExactTable& table, int& usual, double weight) {
  const u64 own_claim = reinterpret_cast<std::uintptr_t>(&usual);
  for (const u64 wanted : {own_claim, u64{0}}) {
    for (int step = 0; step < table.threads.count; ++step) {
      const int number = (usual + step) % table.threads.count;
      if (u64 seen = load_relaxed(table.threads.claims + number);
          seen == wanted && (wanted != 0 || __atomic_compare_exchange_n(table.threads.claims + number, &seen, own_claim,
                                                                        false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))) {
        usual = number;
        if (wanted == 0) {
          start_at(table.threads[number], table.size, weight, 4 * table.size + 64);
        }
        return &table.threads[number];
      }
    }
  }
  return nullptr;
}

}  // namespace

/// Sums that many weights miss, or find full, are emptied and moved, ever more seldom.
void add_unusual(const ExactTable& table, int& number, i64 i, double weight) noexcept {
  if (magnitude_bits(weight) == 0) {
    return;
  }
  ThreadSums* const own =
      has_claimed(table.threads, number) ? &table.threads[number] : claim_sums(table, number, weight);
  if (own != nullptr && add_to_own(*own, i, weight)) {
    return;
  }
  table.at(i).add(weight);
  if (own != nullptr && --own->patience == 0) {
    for (i64 sum = 0; sum < table.size; ++sum) {
      add_own_to(table.at(sum), *own, sum);
    }
    start_at(*own, table.size, weight, 2 * own->full_patience);
  }
}

void ThreadTables::add_to(const ExactSum<false>& whole, i64 i) const {
  for (int number = 0; number < count; ++number) {
    if (claims[number] != 0) {
      add_own_to(whole, (*this)[number], i);
    }
  }
}

void settle(const ExactTable& table) {
  for (i64 i = 0; table.threads.count > 0 && i < table.size; ++i) {
    table.threads.add_to(table.at<false>(i), i);
  }
  std::fill_n(table.threads.claims, table.threads.count, 0);
}

}  // namespace tessel::detail::histogram
