// One stable partition of the CPU's sample sort: splitters from a sorted sample, a branchless descent of their search
// tree to count the keys, and a second descent to scatter them. One thread or many may run it.
#pragma once

#include <algorithm>
#include <array>
#include <tessel/detail/sort/sample_cpu/merge_sort.hpp>
#include <tessel/detail/sort/sampling.hpp>
#include <utility>

namespace tessel::detail::sort {

inline constexpr int max_split_buckets = 1 << tuning::max_split_depth;

/// Where one share's rows of each bucket go.
struct ShareCells {
  std::array<i64, max_split_buckets> starts;
  std::array<i64, max_split_buckets> counts;
};

template <class Order, class Value>
class CpuPartition {
  using Key = typename Order::Key;
  using Merge = CpuMergeSort<Order, Value>;
  static_assert(max_split_buckets * tuning::cpu::samples_per_bucket <= Merge::capacity);

 public:
  CpuPartition(const Order& order, const Rows<Key, Value>& from, const Rows<Key, Value>& to, i64 size)
      : order_(order),
        from_(from),
        to_(to),
        size_(size),
        depth_(split_depth(size, Merge::capacity / 4, tuning::max_split_depth)) {}

  [[nodiscard]] int buckets() const { return 1 << depth_; }
  [[nodiscard]] bool is_equal(int bucket) const { return bucket > 0 && equal_node_[bucket - 1] != 0; }

  void choose_splitters(void* scratch) {
    constexpr int spacing = tuning::cpu::samples_per_bucket;
    const auto* const sample = Merge(order_, scratch).sort_in_scratch(spacing << depth_, [&](int i) {
      return Merge::Row::at(from_, drawn_position(i, size_));
    });
    const auto splitter = [&](int b) -> const Key& { return sample[(b + 1) * spacing - 1].key; };
    bool equals_next[max_split_buckets] = {};
    for (int b = 0; b + 1 < buckets(); ++b) {
      nodes_[splitter_node(b, depth_)].value = splitter(b);
      equals_next[b] = b + 2 < buckets() && !order_.before_on_host(splitter(b), splitter(b + 1));
    }
    for (int b = 1; b < buckets(); ++b) {
      if (is_equal_bucket(b, depth_, Flags{equals_next})) {
        equal_node_[b - 1] = static_cast<u8>(splitter_node(b - 1, depth_));
      }
    }
  }

  void count(const Share& share, ShareCells& cells) const {
    cells.counts = {};
    classify(share, [&](i64 /*row*/, int bucket) { ++cells.counts[bucket]; });
  }

  /// Sets the starts of consecutive shares from their counts.
  void scan(ShareCells* cells, int shares) const {
    i64 start = 0;
    for (int bucket = 0; bucket < buckets(); ++bucket) {
      for (int share = 0; share < shares; ++share) {
        cells[share].starts[bucket] = std::exchange(start, start + cells[share].counts[bucket]);
      }
    }
  }

  void scatter(const Share& share, const ShareCells& cells) const {
    const Rows<Key, Value> from = from_;
    const Rows<Key, Value> to = to_;
    std::array<i64, max_split_buckets> filled{};
    bool fits = true;
    classify(share, [&](i64 row, int bucket) {
      if (filled[bucket] < cells.counts[bucket]) {
        from.copy(row, to, cells.starts[bucket] + filled[bucket]++);
      } else {
        fits = false;
      }
    });
    // If the comparator has contradicted itself, any order will do, provided that no row is lost.
    for (i64 bucket = 0, row = share.begin; bucket < buckets() && !fits; ++bucket) {
      for (i64 i = 0; i < cells.counts[bucket]; ++i) {
        from.copy(row++, to, cells.starts[bucket] + i);
      }
    }
  }

 private:
  struct Flags {
    const bool* flags;
    TESSEL_FUNCTION bool operator()(int i) const { return flags[i]; }
  };

  /// Calls visit(row, bucket) for each row of the share, in order.
  template <class Visit>
  void classify(const Share& share, const Visit& visit) const {
    constexpr int batch = tuning::cpu::keys_in_flight;
    i64 row = share.begin;
    for (; row + batch <= share.begin + share.size; row += batch) {
      classify_batch(row, visit, std::make_integer_sequence<int, batch>());
    }
    for (; row < share.begin + share.size; ++row) {
      classify_batch(row, visit, std::make_integer_sequence<int, 1>());
    }
  }

  template <class Visit, int... Offsets>
  void classify_batch(i64 first, const Visit& visit, std::integer_sequence<int, Offsets...> /*offsets*/) const {
    const Key keys[] = {from_.keys[first + Offsets]...};
    std::size_t nodes[] = {(static_cast<void>(Offsets), 1)...};
    for (int step = 0; step < depth_; ++step) {
      ((nodes[Offsets] = 2 * nodes[Offsets] +
                         static_cast<std::size_t>(order_.before_on_host(nodes_[nodes[Offsets]].value, keys[Offsets]))),
       ...);
    }
    const auto bucket_of = [this](const Key& key, std::size_t leaf) {
      const int bucket = static_cast<int>(leaf) - buckets();
      const int node = equal_node_[bucket];
      return node != 0 && !order_.before_on_host(key, nodes_[node].value) ? bucket + 1 : bucket;
    };
    (visit(first + Offsets, bucket_of(keys[Offsets], nodes[Offsets])), ...);
  }

  const Order& order_;
  Rows<Key, Value> from_;
  Rows<Key, Value> to_;
  i64 size_;
  int depth_;
  Blank<Key> nodes_[max_split_buckets];
  /// For a bucket whose next takes the keys that equal its splitter, the node of that splitter; otherwise 0.
  u8 equal_node_[max_split_buckets] = {};
};

}  // namespace tessel::detail::sort
