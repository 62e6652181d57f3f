#include "bench/baselines.hpp"

#if TESSEL_BENCH_VQSORT
#include <hwy/contrib/sort/vqsort.h>

#include <memory>

namespace tessel::bench {

template <class Key>
ReadyCall vqsort(Key* keys, std::size_t n) {
  return [keys, n, sorter = std::make_shared<hwy::Sorter>()] { (*sorter)(keys, n, hwy::SortAscending()); };
}

template ReadyCall vqsort(std::uint32_t*, std::size_t);
template ReadyCall vqsort(std::uint64_t*, std::size_t);
template ReadyCall vqsort(float*, std::size_t);
template ReadyCall vqsort(double*, std::size_t);

}  // namespace tessel::bench
#endif

#if TESSEL_BENCH_IPS4O
#include <ips4o.hpp>

tessel::bench::ReadyCall tessel::bench::ips4o_sort_pairs(std::uint64_t* pairs, std::size_t n) {
  return [=] {
    ips4o::parallel::sort(pairs, pairs + n, [](std::uint64_t a, std::uint64_t b) { return a >> 32 < b >> 32; });
  };
}
#endif

#if TESSEL_BENCH_GNU_PARALLEL
#include <parallel/algorithm>

tessel::bench::ReadyCall tessel::bench::gnu_parallel_stable_sort(std::uint64_t* keys, std::size_t n) {
  return [=] { __gnu_parallel::stable_sort(keys, keys + n, [](std::uint64_t a, std::uint64_t b) { return a < b; }); };
}
#endif
