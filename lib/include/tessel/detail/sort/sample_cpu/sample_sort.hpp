// Super scalar sample sort (Sanders and Winkel, 2004), for comparators on a CPU.
//
//   1. All threads together partition each large bucket, up to 256 ways (partition.hpp).
//   2. Each thread then takes small buckets, and partitions them until they fit the cache.
//   3. A bucket that fits is merge-sorted there (merge_sort.hpp).
//
// Where it departs from the paper: it is stable; keys are classified twice, so that no array holds their buckets; keys
// that equal a frequent splitter get a bucket of their own; and after too many levels it merges, which bounds the work.
#pragma once

#include <tessel/detail/core/block_layout.hpp>
#include <tessel/detail/sort/sample_cpu/partition.hpp>
#include <tessel/detail/sort/segments_cpu.hpp>

namespace tessel::detail::sort {

template <class Order, class Value>
class CpuSampleSort {
  using Key = typename Order::Key;
  using Merge = CpuMergeSort<Order, Value>;
  using Split = CpuPartition<Order, Value>;
  static constexpr std::size_t scratch_bytes = sizeof(typename Merge::Scratch);

 public:
  CpuSampleSort(CpuTeams& teams, const SortJob<Order, Value>& job)
      : teams_(teams), job_(job), buffers_{job.rows, {}}, max_serial_rows_(job.n) {
    const int sharing = teams_for(job.n);
    if (sharing > 1) {
      max_serial_rows_ = max<i64>(Merge::capacity, job.n / sharing / tuning::cpu::buckets_per_team);
    }
    const i64 alternate_rows = job.n > Merge::capacity ? job.n : 0;
    BlockLayout layout;
    const auto keys = layout.add<Key>(alternate_rows);
    const auto values = layout.add<Value>(has_values<Value> ? alternate_rows : 0);
    const auto cells = layout.add<ShareCells>(job.n > max_serial_rows_ ? sharing : 0);
    void* const block = teams.workspace(layout.bytes());
    buffers_.alternate = {{keys.in(block)}, {values.in(block)}};
    cells_ = cells.in(block);
    if (job.only_reserve) {  // a launch allocates scratch, and that too must come before anything is written
      teams.run("tessel::sort::finish", 1, scratch_bytes, [](int /*team*/, void* /*scratch*/) {});
    }
  }

  void run() const {
    const auto serial = [this](i64 begin, i64 size, void* scratch) { sort_serial({begin, size, 0}, scratch); };
    const auto parallel = [this](i64 begin, i64 size) { sort_parallel({begin, size, 0}); };
    if (job_.segments != nullptr) {
      for_each_segment(teams_, *job_.segments, max_serial_rows_, scratch_bytes, serial, parallel);
    } else if (job_.n > max_serial_rows_) {
      parallel(0, job_.n);
    } else {
      teams_.run("tessel::sort::finish", 1, scratch_bytes,
                 [&](int /*team*/, void* scratch) { serial(0, job_.n, scratch); });
    }
  }

 private:
  /// Rows that have been split `level` times, and so are in buffer level % 2. If they are `equal`, they are in order.
  struct Bucket {
    i64 begin;
    i64 size;
    int level;
    bool equal = false;
  };

  [[nodiscard]] int teams_for(i64 rows) const { return teams_.teams_for(rows, tuning::cpu::least_rows_per_team); }

  [[nodiscard]] Split split_of(const Bucket& bucket) const {
    return {job_.order, buffers_[bucket.level].from(bucket.begin), buffers_[bucket.level + 1].from(bucket.begin),
            bucket.size};
  }

  /// `first` has the cells of the bucket's first share.
  static Bucket part(const Bucket& bucket, const Split& split, const ShareCells& first, int child) {
    const i64 end = child + 1 < split.buckets() ? first.starts[child + 1] : bucket.size;
    return {bucket.begin + first.starts[child], end - first.starts[child], bucket.level + 1, split.is_equal(child)};
  }

  void copy_to_primary(int level, i64 begin, i64 size) const {
    for (i64 i = begin; i < begin + size && level % 2 == 1; ++i) {
      buffers_.alternate.copy(i, buffers_.primary, i);
    }
  }

  void sort_serial(const Bucket& bucket, void* scratch) const {  // NOLINT(misc-no-recursion): max_splits bounds it
    if (bucket.equal) {
      copy_to_primary(bucket.level, bucket.begin, bucket.size);
    } else if (bucket.size <= Merge::capacity || bucket.level >= tuning::cpu::max_splits) {
      Merge(job_.order, scratch).sort(buffers_, bucket.level, bucket.begin, bucket.size);
    } else {
      split_serial(bucket, scratch);
    }
  }

  void split_serial(const Bucket& bucket, void* scratch) const {  // NOLINT(misc-no-recursion)
    Split split = split_of(bucket);
    const Share all(bucket.size, 0, 1);
    ShareCells cells;
    split.choose_splitters(scratch);
    split.count(all, cells);
    split.scan(&cells, 1);
    split.scatter(all, cells);
    for (int child = 0; child < split.buckets(); ++child) {
      sort_serial(part(bucket, split, cells, child), scratch);
    }
  }

  void sort_parallel(const Bucket& bucket) const {  // NOLINT(misc-no-recursion)
    const int shares = teams_for(bucket.size);
    const auto in_shares = [&](const char* label, const auto& body) {
      teams_.run(label, shares, scratch_bytes,
                 [&](int team, void* /*scratch*/) { body(Share(bucket.size, team, shares), cells_[team]); });
    };
    if (bucket.equal) {
      in_shares("tessel::sort::scatter", [&](const Share& share, ShareCells& /*cells*/) {
        copy_to_primary(bucket.level, bucket.begin + share.begin, share.size);
      });
      return;
    }
    Split split = split_of(bucket);
    teams_.run("tessel::sort::splitters", 1, scratch_bytes,
               [&](int /*team*/, void* scratch) { split.choose_splitters(scratch); });
    in_shares("tessel::sort::classify", [&](const Share& share, ShareCells& cells) { split.count(share, cells); });
    split.scan(cells_, shares);
    in_shares("tessel::sort::scatter", [&](const Share& share, ShareCells& cells) { split.scatter(share, cells); });

    const ShareCells first = cells_[0];  // copied, because the splits below reuse the cells
    const auto needs_all = [&](const Bucket& child) {
      return child.size > max_serial_rows_ && child.level < tuning::cpu::max_splits;
    };
    teams_.share("tessel::sort::finish", split.buckets(), scratch_bytes, [&](i64 child, void* scratch) {
      if (const Bucket own = part(bucket, split, first, static_cast<int>(child)); !needs_all(own)) {
        sort_serial(own, scratch);
      }
    });
    for (int child = 0; child < split.buckets(); ++child) {
      if (const Bucket large = part(bucket, split, first, child); needs_all(large)) {
        sort_parallel(large);
      }
    }
  }

  CpuTeams& teams_;
  const SortJob<Order, Value>& job_;
  DoubleBuffer<Key, Value> buffers_;
  i64 max_serial_rows_;  // a larger bucket is split by all teams
  ShareCells* cells_ = nullptr;
};

}  // namespace tessel::detail::sort
