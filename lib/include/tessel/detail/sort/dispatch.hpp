// Reduces a sort of any Views to a job, and chooses its algorithm:
//
//                    GPU           CPU
//   numbers          radix_gpu/    lib/src/sort/radix_cpu/
//   their segments   sample_gpu/   lib/src/sort/radix_cpu/
//   a comparator     sample_gpu/   sample_cpu/
//
// Kernels move keys of up to 32 bytes, and values of 1, 2, 4 or 8. Anything else, such as a bundle, stays in place
// while row numbers are sorted, and is permuted afterwards.
#pragma once

#include <cstdint>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/permute/gather.hpp>
#include <tessel/detail/sort/radix_gpu/radix_sort.hpp>
#include <tessel/detail/sort/sample_cpu/sample_sort.hpp>
#include <tessel/detail/sort/sample_gpu/sample_sort.hpp>
#include <type_traits>
#include <vector>

namespace tessel::detail::sort {

/// Stands for the comparator of a sort that has none, and for the values of one that has none.
struct Absent {};

template <class Key>
inline constexpr bool moves_as_key =
    sizeof(Key) <= tuning::max_moved_key_bytes&& std::alignment_of_v<Key> <= 16 && std::is_trivially_copyable_v<Key>;
template <class Value>
inline constexpr bool is_word_sized = sizeof(Value) == 1 || sizeof(Value) == 2 || sizeof(Value) == 4 ||
                                      sizeof(Value) == 8;

template <bool Segmented, class Exec, class Order, class Value>
void run_sort(Workspace<Exec>& workspace, const SortJob<Order, Value>& job) {
  const auto run_unless_reserving = [&job](auto&& sort) {
    if (!job.only_reserve) {
      sort.run();
    }
  };
  if constexpr (is_gpu<Exec> && Order::trusted && !Segmented) {
    gpu_radix_sort(workspace, job);
  } else if constexpr (is_gpu<Exec>) {
    run_unless_reserving(GpuSampleSort<Exec, Order, Value, Segmented>(workspace, job));
  } else {
    CpuTeamsOn<Exec> teams(workspace);
    if constexpr (Order::trusted) {
      cpu_radix_sort(teams, job);
    } else {
      run_unless_reserving(CpuSampleSort<Order, Value>(teams, job));
    }
  }
}

template <class Exec, class Compare, bool Segmented>
class SortCall {
  static constexpr bool by_comparator = !std::is_same_v<Compare, Absent>;

 public:
  /// `segments` is ignored unless the sort is Segmented.
  SortCall(Workspace<Exec>& workspace, const Compare& compare, i64 n, bool descending, const Segments& segments = {})
      : workspace_(workspace), compare_(compare), n_(n), descending_(descending), segments_(segments) {
    segments_.mirrored_rows = mirrored() ? n : 0;
  }

  template <class Keys, class Values>
  void sort(const Keys& keys, const Values& values) const {
    using Key = ElementOf<Keys>;
    using Value = ElementOf<Values>;
    const Strided<Key> key_elements = strided<Key>(keys);
    if constexpr (std::is_same_v<Values, Absent> && moves_as_key<Key>) {
      sort_rows(key_elements, Strided<NoValue>{}, false);
    } else if constexpr (std::is_same_v<Values, Absent>) {
      sort(keys, std::vector<RowArray>());
    } else if constexpr (moves_as_key<Key> && is_word_sized<Value> && std::alignment_of_v<Value> == sizeof(Value)) {
      sort_rows(key_elements, strided<BitsOf<Value>>(values), false);
    } else {
      if constexpr (moves_as_key<Key> && is_word_sized<Value>) {
        if (reinterpret_cast<std::uintptr_t>(values.data()) % sizeof(Value) == 0) {
          sort_rows(key_elements, strided<BitsOf<Value>>(values), false);
          return;
        }
      }
      sort(keys, std::vector{row_array(values)});
    }
  }

  /// With values of any rank, in any number of arrays.
  template <class Keys>
  void sort(const Keys& keys, std::vector<RowArray> values) const {
    using Key = ElementOf<Keys>;
    const Strided<Key> key_elements = strided<Key>(keys);
    i64 widest = 0;
    for (const RowArray& array : values) {
      widest = max(widest, array.row_bytes());
    }
    const i64 row_bytes = sizeof(Key) + widest;
    if constexpr (moves_as_key<Key>) {
      const auto sort_numbers = [&](auto numbers, bool reserve) { sort_rows(key_elements, numbers, reserve); };
      n_ <= i64{1} << 32 ? by_row_numbers<u32>(values, row_bytes, sort_numbers)
                         : by_row_numbers<u64>(values, row_bytes, sort_numbers);
    } else {
      values.push_back(row_array(keys));
      by_row_numbers<u64>(values, row_bytes, [&](auto numbers, bool reserve) {
        sort_positions(key_elements.read_only(), numbers, reserve);
      });
    }
  }

  template <class Keys, class Permutation>
  void argsort(const Keys& keys, const Permutation& permutation) const {
    using Key = ElementOf<Keys>;
    const auto numbers = strided<BitsOf<ElementOf<Permutation>>>(permutation);
    const Strided<const Key> key_elements = strided<const Key>(keys);
    if constexpr (!by_comparator) {
      sort_rows(Strided<Key>{const_cast<Key*>(key_elements.data), key_elements.stride}, numbers, false, true);
    } else if constexpr (!moves_as_key<Key>) {
      sort_positions(key_elements, numbers, true);
      number(numbers);
      sort_positions(key_elements, numbers, false);
    } else {
      const typename Workspace<Exec>::Hold held(workspace_, n_ * sizeof(Key));
      sort_rows(Strided<Key>{}, numbers, true);
      workspace_.acquire(0);
      const Strided<Key> copy{static_cast<Key*>(held.data())};
      for_each_index(workspace_, "tessel::sort::copy", n_, CopyElements<Key>{key_elements, copy});
      number(numbers);
      sort_rows(copy, numbers, false);
    }
  }

 private:
  /// A stable descending sort is an ascending one that sees the rows last first, so a comparator needs no second
  /// kernel.
  [[nodiscard]] bool mirrored() const { return by_comparator && descending_; }

  template <class Order, class Value>
  void run(const Order& order, Rows<typename Order::Key, Value> rows, bool only_reserve, bool argsort = false) const {
    if (mirrored()) {
      rows = {rows.keys.reversed(n_), rows.values.reversed(n_)};
    }
    run_sort<Segmented>(
        workspace_, SortJob<Order, Value>{order, n_, rows, argsort, only_reserve, Segmented ? &segments_ : nullptr});
  }

  template <class Key, class Value>
  void sort_rows(Strided<Key> keys, Strided<Value> values, bool only_reserve,
                 [[maybe_unused]] bool argsort = false) const {
    if constexpr (by_comparator) {
      run(ComparatorOrder<Key, Compare>{compare_}, Rows<Key, Value>{keys, values}, only_reserve);
    } else {
      using Bits = BitsOf<Key>;
      run(OrderOf<Key>::template of<NumberOf<Key>>(descending_),
          Rows<Bits, Value>{{reinterpret_cast<Bits*>(keys.data), keys.stride}, values}, only_reserve, argsort);
    }
  }

  template <class Key, class Number>
  void sort_positions(Strided<const Key> keys, Strided<Number> numbers, bool only_reserve) const {
    run(PositionOrder<Number, Key, Compare>{compare_, keys}, Rows<Number, NoValue>{numbers, {}}, only_reserve);
  }

  template <class Number>
  void number(Strided<Number> numbers) const {
    for_each_index(workspace_, "tessel::sort::number", n_, Iota{{numbers.data, numbers.stride, sizeof(Number), false}});
  }

  /// Numbers the rows, has sort(numbers, only_reserve) order those, and permutes the arrays to match. The numbers and a
  /// slab together stay within `row_bytes`, where they can.
  template <class Number, class Sort>
  void by_row_numbers(const std::vector<RowArray>& arrays, i64 row_bytes, const Sort& sort_numbers) const {
    const i64 slab_bytes = max<i64>(row_bytes - i64{sizeof(Number)}, sizeof(Number));
    const typename Workspace<Exec>::Hold held(workspace_, n_ * sizeof(Number));
    sort_numbers(Strided<Number>{}, true);
    permute::Slabs slabs;
    for (const RowArray& array : arrays) {
      permute::append_slabs(slabs, array, array, {slab_bytes});
    }
    workspace_.acquire(permute::permute_bytes(slabs, n_, arrays.size() > 1 ? tuning::spare_bytes : 0));
    const Strided<Number> numbers{static_cast<Number*>(held.data())};
    number(numbers);
    sort_numbers(numbers, false);
    permute::permute_slabs(workspace_, slabs, {n_, {numbers.data, 1, sizeof(Number), false}});
  }

  Workspace<Exec>& workspace_;
  const Compare& compare_;
  i64 n_;
  bool descending_;
  Segments segments_;
};

}  // namespace tessel::detail::sort
