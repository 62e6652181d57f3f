// A tridiagonal call, reduced to its element type.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/lu/job.hpp>
#include <tessel/detail/team/vector_load.hpp>
#include <tessel/detail/tridiagonal/front.hpp>
#include <tessel/detail/tridiagonal/tuning.hpp>

namespace tessel::detail::tridiagonal {

/// tessel::TridiagonalOptions
struct Options {
  bool periodic = false;
  bool partitioned = false;
};

TESSEL_FUNCTION constexpr bool is_partitioned(i64 n, Options options) {
  return n > tuning::longest_in_order || ((options.periodic || options.partitioned) && n > 1);
}

/// A system's place in a batch that has two leading indices. With one, `outer` is 0.
struct SystemIndex {
  i64 inner = 0;
  i64 outer = 0;
};

/// A View of such a batch. The stride of the Matrices is that of the inner index.
template <class T>
struct Systems : Matrices<T> {
  i64 outer_stride = 0;

  TESSEL_FUNCTION Matrix<T> operator[](SystemIndex index) const {
    Matrix<T> one = Matrices<T>::operator[](index.inner);
    one.data += index.outer * outer_stride;
    return one;
  }
};

struct Statuses {
  int* data = nullptr;
  i64 stride = 0;
  i64 outer_stride = 0;

  TESSEL_FUNCTION int& operator[](SystemIndex index) const {
    return data[index.inner * stride + index.outer * outer_stride];
  }
};

/// One matrix with one right-hand side.
template <class T>
struct TridiagonalSystem {
  int n;
  bool periodic;
  Strided<const T> lower;
  Strided<const T> diagonal;
  Strided<const T> upper;
  Strided<T> b;  // null if only the status is wanted

  /// The three entries of row i, and its right-hand side.
  TESSEL_FUNCTION void load(int i, T (&row)[4]) const {
    row[0] = i > 0 || periodic ? lower[i] : T{};
    row[1] = diagonal[i];
    row[2] = i < n - 1 || periodic ? upper[i] : T{};
    row[3] = b.data != nullptr ? b[i] : T{};
  }

  /// The same for rows [first, end), or as many as fit, with zeros after them. Stepping through each array takes a GPU
  /// far fewer instructions than working out each address.
  template <int Count>
  TESSEL_FUNCTION void load(int first, int end, T (&rows)[Count][4]) const {
    if constexpr (TESSEL_PTX_PASS && sizeof(T) < sizeof(Packet<T>)) {
      if (end - first >= Count && is_in_packets(lower.from(first)) && is_in_packets(diagonal.from(first)) &&
          is_in_packets(upper.from(first)) && (b.data == nullptr || is_in_packets(b.read_only().from(first)))) {
        load_packets(first, rows);
        return;
      }
    }
    const auto step_through = [&](int j, Strided<const T> from, bool skip_first, int wanted) {
      TESSEL_UNROLL
      for (int i = 0; i < Count; ++i, from = from.from(1)) {
        rows[i][j] = i < wanted && (i > 0 || !skip_first) ? *from.data : T{};
      }
    };
    const int count = end - first;
    step_through(0, lower.from(first), first == 0 && !periodic, count);
    step_through(1, diagonal.from(first), false, count);
    step_through(2, upper.from(first), false, end < n || periodic ? count : count - 1);
    step_through(3, (b.data != nullptr ? b.read_only() : diagonal).from(first), false, b.data != nullptr ? count : 0);
  }

  TESSEL_FUNCTION static bool is_in_packets(Strided<const T> from) {
    return from.stride == 1 && reinterpret_cast<std::uintptr_t>(from.data) % sizeof(Packet<T>) == 0;
  }

  /// A GPU's cache looks up in turn each line that a warp's load touches. With lanes far apart that is all that a load
  /// costs, whatever its width. With no b, the diagonal stands in for it.
  template <int Count>
  TESSEL_FUNCTION void load_packets(int first, T (&rows)[Count][4]) const {
    const auto take = [&](int j, const T* from, int corner, bool skip_corner) {
      TESSEL_UNROLL
      for (int i = 0; i < Count; i += Packet<T>::size) {
        const bool whole = !skip_corner || corner / Packet<T>::size != i / Packet<T>::size;
        const Packet<T> some = whole ? *reinterpret_cast<const Packet<T>*>(from + first + i) : Packet<T>{};
        TESSEL_UNROLL
        for (int k = 0; k < Packet<T>::size; ++k) {
          rows[i + k][j] = whole || i + k == corner ? T{some.item[k]} : T{from[first + i + k]};
        }
      }
    };
    take(0, lower.data, 0, first == 0 && !periodic);
    take(1, diagonal.data, 0, false);
    take(2, upper.data, Count - 1, first + Count == n && !periodic);
    take(3, b.data != nullptr ? b.data : diagonal.data, 0, false);
  }
};

/// An item is one right-hand side of one system. Each does the whole elimination, since on a GPU that costs less than
/// reading stored factors.
template <class T>
struct TridiagonalJob {
  i64 count;
  i64 inner_count;         // how many values the inner index takes
  Systems<const T> lower;  // a column for each system
  Systems<const T> diagonal;
  Systems<const T> upper;
  Systems<T> b;
  Statuses status;  // may be null
  Options options;
  /// Whether the status is in one thread's own memory, where a GPU has no atomics.
  bool private_status = false;

  TESSEL_FUNCTION int n() const { return diagonal.rows; }
  TESSEL_FUNCTION bool partitioned() const { return is_partitioned(n(), options); }
  TESSEL_FUNCTION int sides() const { return max(b.cols, 1); }
  TESSEL_FUNCTION i64 items() const { return count * sides(); }
  TESSEL_FUNCTION i64 system_of(i64 item) const {
    return b.cols <= 1 ? item : b.interleaved() ? item % count : item / b.cols;
  }
  TESSEL_FUNCTION SystemIndex index_of(i64 system) const {
    return inner_count == count ? SystemIndex{system} : SystemIndex{system % inner_count, system / inner_count};
  }
  TESSEL_FUNCTION int& status_of(i64 system) const { return status[index_of(system)]; }
  TESSEL_FUNCTION Strided<T> side_of(i64 item) const {
    const i64 side = b.cols <= 1 ? 0 : b.interleaved() ? item / count : item % b.cols;
    return b.cols > 0 ? b[index_of(system_of(item))].column(static_cast<int>(side)) : Strided<T>{};
  }
  /// Whether a row of the next item is nearer in memory than the next row of this one.
  TESSEL_FUNCTION bool items_interleave() const {
    return b.cols > 1 ? b.interleaved() || !b.column_major() : diagonal.interleaved();
  }

  TESSEL_FUNCTION TridiagonalSystem<T> operator[](i64 item) const {
    const SystemIndex system = index_of(system_of(item));
    return {
        n(),          options.periodic, lower[system].column(0), diagonal[system].column(0), upper[system].column(0),
        side_of(item)};
  }

  /// Changes a status of 0 to `value`. Those who do so at once all pass the same.
  TESSEL_FUNCTION void report(i64 item, int value) const {
    if (value != 0 && status.data != nullptr) {
      int* word = &status_of(system_of(item));
      if (private_status) {
        *word = *word == 0 ? value : *word;
      } else {
        optimisation_barrier(word);  // or nvcc, which may not see that a private one never comes here, warns of it
        // Not a relaxed load and store: the word may be in a user's scratch, where racecheck would call those a race.
        compare_exchange_relaxed(reinterpret_cast<u32*>(word), 0, static_cast<u32>(value));
      }
    }
  }

  /// Gives the status of an item that one thread has solved. That of a system with several must have been cleared.
  TESSEL_FUNCTION void conclude(i64 item, int value) const {
    if (sides() > 1) {
      report(item, value);
    } else if (status.data != nullptr) {
      status_of(item) = value;
    }
  }
};

}  // namespace tessel::detail::tridiagonal
