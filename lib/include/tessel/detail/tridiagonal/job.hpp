// A tridiagonal call, reduced to its element type.
#pragma once

#include <tessel/detail/backend/intrinsics.hpp>
#include <tessel/detail/lu/job.hpp>
#include <tessel/detail/tridiagonal/tuning.hpp>

namespace tessel::detail::tridiagonal {

// sensitivity.hpp overloads these for its dual numbers, and a CPU has them for packs of numbers.
using detail::minus_product;
using detail::plus;
using lu::is_usable_pivot;
using lu::multiplier;

/// Whether a is the better pivot.
template <class T>
TESSEL_FUNCTION bool outweighs(const T& a, const T& b) {
  return pivot_magnitude(a) > pivot_magnitude(b);
}

/// The operator would choose between the addresses of complex numbers, and so move them out of registers.
template <class Flag, class T>
TESSEL_FUNCTION T either(const Flag& first, const T& a, const T& b) {
  if constexpr (is_real<T>) {
    return first ? T{a} : T{b};
  } else {
    return T(either(first, a.real(), b.real()), either(first, a.imag(), b.imag()));
  }
}

/// bool, or one for each lane of a pack.
template <class Number>
using FlagOf = decltype(outweighs(Number{}, Number{}));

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

/// A few equations in a few unknowns, each with its right-hand side last, in registers.
template <class T, int Rows, int Cols>
struct Front {
  T rows[Rows][Cols];

  /// Brings the first largest entry of column k to row k, and eliminates those below it, which become multipliers.
  /// Returns whether rows moved.
  TESSEL_FUNCTION FlagOf<T> eliminate(int k) {
    FlagOf<T> moved{};
    TESSEL_UNROLL_IN_LIB_TOO
    for (int i = k + 1; i < Rows; ++i) {
      const FlagOf<T> better = outweighs(rows[i][k], rows[k][k]);
      moved = moved || better;
      TESSEL_UNROLL_IN_LIB_TOO
      for (int j = k; j < Cols; ++j) {
        const T kept = rows[k][j];
        rows[k][j] = either(better, rows[i][j], kept);
        rows[i][j] = either(better, kept, rows[i][j]);
      }
    }
    TESSEL_UNROLL_IN_LIB_TOO
    for (int i = k + 1; i < Rows; ++i) {
      rows[i][k] = multiplier(rows[i][k], rows[k][k]);
      TESSEL_UNROLL_IN_LIB_TOO
      for (int j = k + 1; j < Cols; ++j) {
        rows[i][j] = minus_product(rows[i][j], rows[i][k], rows[k][j]);
      }
    }
    return moved;
  }
};

/// Unknown k of a pivot row, given those after it.
template <class T, int Cols>
TESSEL_FUNCTION T solve_row(const T (&row)[Cols], int k, const T (&unknowns)[Cols - 1]) {
  T sum = row[Cols - 1];
  TESSEL_UNROLL_IN_LIB_TOO
  for (int j = Cols - 2; j > k; --j) {
    sum = minus_product(sum, row[j], unknowns[j]);
  }
  return quotient(sum, row[k]);
}

template <class T, int Cols>
TESSEL_FUNCTION void copy_row(const T (&from)[Cols], T (&to)[Cols]) {
  TESSEL_UNROLL_IN_LIB_TOO
  for (int j = 0; j < Cols; ++j) {
    to[j] = from[j];
  }
}

}  // namespace tessel::detail::tridiagonal
