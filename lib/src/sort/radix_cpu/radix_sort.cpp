// A most-significant-digit radix sort with software write-combining, after Wassenberg and Sanders (2011).
//
//   1. All threads together partition each large bucket by its leading digit (msd_partition.hpp).
//   2. Each thread then takes small buckets, and partitions them until they fit the cache.
//   3. There, at most two least-significant-digit passes sort a bucket, and what still ties is sorted again
//      (bucket_sorter.hpp).
//
// Where it departs: a digit starts at the highest bit on which the bucket's keys differ and is as long as the bucket's
// size calls for; the bins of floating-point keys follow a sample (digits.hpp); and bins are counted first, so that
// they need no reserved address space.
#include <algorithm>
#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/sort/job.hpp>
#include <tessel/detail/sort/segments_cpu.hpp>
#include <tessel/detail/sort/tuning.hpp>

#include "sort/radix_cpu/bucket_sorter.hpp"
#include "sort/radix_cpu/msd_partition.hpp"
#include "sort/radix_cpu/rows.hpp"

namespace tessel::detail::sort {
namespace {

template <class Order, class Value>
class CpuRadixSort {
  using Key = typename Order::Bits;
  using Sorter = BucketSorter<Order, Value>;
  // One size for every launch, so that scratch is allocated once.
  static constexpr std::size_t scratch_bytes = sizeof(typename Sorter::Scratch);

 public:
  CpuRadixSort(CpuTeams& teams, const SortJob<Order, Value>& job)
      : teams_(teams), job_(job), buffers_{job.rows, job.rows, copy_for<Key, Value>(job.n)} {
    const int sharing = teams_for(job.n);
    const i64 alternate_rows = job.n > Sorter::cached_rows ? job.n : 0;
    max_serial_rows_ = sharing == 1 ? job.n : max(Sorter::cached_rows, job.n / sharing / tuning::cpu::buckets_per_team);

    BlockLayout layout;
    const auto key_copy = layout.add<Key>(job.argsort ? job.n : 0);
    const auto keys = layout.add<Key>(alternate_rows);
    const auto values = layout.add<Value>(has_values<Value> ? alternate_rows : 0);
    const auto tables = layout.add<BinTable>(job.n > max_serial_rows_ ? shares_for(job.n) : 0);
    void* const block = teams.workspace(layout.bytes());
    buffers_.alternate = {{keys.in(block)}, {values.in(block)}};
    tables_ = tables.in(block);
    if (job.argsort) {
      buffers_.primary.keys = {key_copy.in(block)};
    }
  }

  void run() const {
    if constexpr (has_values<Value>) {
      if (job_.argsort) {
        number_rows();
      }
    }
    // A call for each segment, or reading these members again, would add a tenth to the shortest.
    const auto serial = [ this, order = job_.order, rows = buffers_.primary ](i64 begin, i64 size, void* scratch)
        __attribute__((always_inline)) {
      if (size <= tuning::cpu::insertion_rows) {
        sort_few_rows(order, rows.from(begin), size);
      } else {
        finish({begin, size, /*in_primary=*/true}, scratch);
      }
    };
    const auto parallel = [this](i64 begin, i64 size) { split_parallel({begin, size, /*in_primary=*/true}); };
    if (job_.segments != nullptr) {
      for_each_segment(teams_, *job_.segments, max_serial_rows_, scratch_bytes, serial, parallel);
    } else if (job_.n > max_serial_rows_) {
      parallel(0, job_.n);
    } else {
      teams_.run("tessel::sort::finish", 1, scratch_bytes, [&](int /*team*/, void* scratch) {
        finish({0, job_.n, /*in_primary=*/true}, scratch);
      });
    }
  }

 private:
  [[nodiscard]] int teams_for(i64 rows) const { return teams_.teams_for(rows, tuning::cpu::least_rows_per_team); }

  /// Large buckets are cut into more shares than there are teams, so that a slow core holds up no other.
  [[nodiscard]] int shares_for(i64 rows) const {
    const int teams = teams_for(rows);
    return teams * static_cast<int>(std::clamp<i64>(rows / teams / tuning::cpu::rows_per_extra_share, 1,
                                                    tuning::cpu::max_shares_per_team));
  }

  /// Calls body(index, share, scratch) for each share of so many rows.
  template <class Body>
  void in_shares(const char* label, i64 rows, const Body& body) const {
    const int shares = shares_for(rows);
    teams_.share_nearby(label, shares, scratch_bytes, [&](i64 index, void* scratch) {
      body(index, Share(rows, static_cast<int>(index), shares), scratch);
    });
  }

  static auto& split_scratch(void* scratch) { return static_cast<typename Sorter::Scratch*>(scratch)->split; }

  void finish(const Bucket& bucket, void* scratch) const { Sorter(job_.order, buffers_, scratch).sort(bucket); }

  void number_rows() const {
    in_shares("tessel::sort::copy", job_.n, [&](i64 /*index*/, Share share, void* /*scratch*/) {
      copy_elements(job_.rows.keys.from(share.begin), buffers_.primary.keys.from(share.begin), share.size);
      for (i64 i = share.begin; i < share.begin + share.size; ++i) {
        buffers_.primary.values[i] = static_cast<Value>(i);
      }
    });
  }

  void split_parallel(const Bucket& bucket) const {  // NOLINT(misc-no-recursion): each level uses up key bits
    const MsdPartition<Order, Value> partition(job_.order, buffers_, bucket);
    const auto digit = partition.find_digit([&](const auto& guess) {
      u64 differing = 0;
      in_shares("tessel::sort::count", bucket.size, [&](i64 index, Share share, void* scratch) {
        __atomic_fetch_or(&differing,
                          partition.count(guess, share.begin, share.size, tables_[index], split_scratch(scratch)),
                          __ATOMIC_RELAXED);
      });
      return static_cast<Key>(differing);
    });
    if (digit.bins() == 1) {
      in_shares("tessel::sort::copy", bucket.size, [&](i64 /*index*/, Share share, void* /*scratch*/) {
        buffers_.copy_to_primary({bucket.begin + share.begin, share.size, bucket.in_primary});
      });
      return;
    }

    const int shares = shares_for(bucket.size);
    counts_to_starts(tables_, shares, digit.bins());
    in_shares("tessel::sort::scatter", bucket.size, [&](i64 index, Share share, void* scratch) {
      partition.scatter(digit, share.begin, share.size, tables_[index], split_scratch(scratch));
    });
    const BinTable ends = tables_[shares - 1];  // copied, because the splits below reuse the tables

    teams_.share("tessel::sort::finish", digit.bins(), scratch_bytes, [&](i64 bin, void* scratch) {
      if (const Bucket part = bucket.part(ends, static_cast<int>(bin)); part.size <= max_serial_rows_) {
        finish(part, scratch);
      }
    });
    for (int bin = 0; bin < digit.bins(); ++bin) {
      if (const Bucket part = bucket.part(ends, bin); part.size > max_serial_rows_) {
        split_parallel(part);
      }
    }
  }

  CpuTeams& teams_;
  const SortJob<Order, Value>& job_;
  Buffers<Key, Value> buffers_;
  i64 max_serial_rows_ = 0;     // a larger bucket is split by all teams
  BinTable* tables_ = nullptr;  // one for each share
};

}  // namespace

template <class Order, class Value>
void cpu_radix_sort(CpuTeams& teams, const SortJob<Order, Value>& job) {
  const CpuRadixSort<Order, Value> sort(teams, job);
  if (!job.only_reserve) {
    sort.run();
  }
}

#define TESSEL_INSTANTIATE(Order)                                          \
  template void cpu_radix_sort(CpuTeams&, const SortJob<Order, NoValue>&); \
  template void cpu_radix_sort(CpuTeams&, const SortJob<Order, u8>&);      \
  template void cpu_radix_sort(CpuTeams&, const SortJob<Order, u16>&);     \
  template void cpu_radix_sort(CpuTeams&, const SortJob<Order, u32>&);     \
  template void cpu_radix_sort(CpuTeams&, const SortJob<Order, u64>&);
TESSEL_INSTANTIATE(IntegerOrder<u8>)
TESSEL_INSTANTIATE(IntegerOrder<u16>)
TESSEL_INSTANTIATE(IntegerOrder<u32>)
TESSEL_INSTANTIATE(IntegerOrder<u64>)
TESSEL_INSTANTIATE(FloatOrder<u32>)
TESSEL_INSTANTIATE(FloatOrder<u64>)
#undef TESSEL_INSTANTIATE

}  // namespace tessel::detail::sort
