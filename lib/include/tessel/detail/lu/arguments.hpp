// Checks the Views of a linear system, and reduces them to Matrices.
#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <complex>
#include <string>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/lu/job.hpp>
#include <tessel/detail/team/validate.hpp>
#include <type_traits>

namespace tessel::detail::lu {

/// The type that a space's kernels take. The CPU's are compiled without Kokkos.
template <class Exec, class T>
using ScalarOn = std::conditional_t<is_gpu<Exec> || is_real<T>, T, std::complex<RealOf<T>>>;

/// What a call asks of its Views. `A` has rank `Rank` for one system, and one more for a batch.
template <class A, int Rank>
struct SystemTraits {
  static constexpr int batched = ViewTraits<A>::rank == Rank + 1 ? 1 : 0;
  static constexpr bool readable = is_input<A, Rank + batched> && is_scalar<ElementOf<A>>;
  static constexpr bool writable = readable && ViewTraits<A>::writable;

  template <class View, int OwnRank, class Element>
  static constexpr bool reads = is_input<View, OwnRank + batched>&& std::is_same_v<ElementOf<View>, Element>;
  template <class View, int OwnRank, class Element>
  static constexpr bool writes = reads<View, OwnRank, Element>&& ViewTraits<View>::writable;
  template <class B>
  static constexpr bool solves = writes<B, 1, ElementOf<A>> || writes<B, 2, ElementOf<A>>;
};

/// A View of matrices or of columns, whose first index is the system's if it is `Batched`.
template <class T, int Batched, class View>
TESSEL_FUNCTION Matrices<T> matrices(const View& view) {
  const auto rows = static_cast<int>(view.extent(Batched));
  const auto row_stride = static_cast<i64>(view.stride(Batched));
  Matrices<T> all{{reinterpret_cast<T*>(view.data()), rows, 1, row_stride, rows * row_stride},
                  Batched != 0 ? static_cast<i64>(view.stride(0)) : 0};
  if constexpr (ViewTraits<View>::rank == Batched + 2) {
    all.cols = static_cast<int>(view.extent(Batched + 1));
    all.col_stride = static_cast<i64>(view.stride(Batched + 1));
  }
  return all;
}

/// The checks of one call. Each throws std::invalid_argument, and gives the View as a kernel takes it. A View that
/// is taken as a type that is not const is one that the call writes.
template <int Batched>
class SystemArguments {
 public:
  /// The batch is that of `first`.
  template <class View>
  SystemArguments(const char* function, const char* name, const View& first)
      : function_(function), first_name_(name), count_(Batched != 0 ? length(first) : 1) {}
  SystemArguments(const char* function, const char* name, i64 count)
      : function_(function), first_name_(name), count_(count) {}

  [[nodiscard]] i64 count() const { return count_; }

  template <class T, class View>
  Matrices<T> take(const char* name, const View& view) const {
    // Kernels index rows and columns with int, and step past the last by up to a team's size.
    constexpr i64 largest = i64{1} << 30;
    require_batch(name, view);
    for (int d = Batched; d < ViewTraits<View>::rank; ++d) {
      if (length(view, d) > largest) {
        throw_invalid(function_, name, " has an extent of ", length(view, d), ", but may have at most ", largest);
      }
    }
    note<T>(name, view);
    return matrices<T, Batched>(view);
  }

  template <class T, class View>
  Matrices<T> take_square(const char* name, const View& view) const {
    const Matrices<T> a = take<T>(name, view);
    if (a.rows != a.cols) {
      throw_invalid(function_, name, " is ", a.rows, " x ", a.cols, " but must be square");
    }
    return a;
  }

  template <class T, class View>
  Matrices<T> take_rows(const char* name, const View& view, int rows) const {
    const Matrices<T> b = take<T>(name, view);
    if (b.rows != rows) {
      throw_invalid(function_, name, " has ", b.rows, " rows but ", first_name_, " has ", rows);
    }
    return b;
  }

  template <class Int, class View, class T>
  Matrices<Int> take_pivots(const View& view, const Matrix<T>& a) const {
    const Matrices<Int> pivots = take<Int>("pivots", view);
    if (const int steps = min(a.rows, a.cols); pivots.rows != steps) {
      throw_invalid(function_, "pivots has ", pivots.rows, " elements but ", first_name_, ", which is ", a.rows, " x ",
                    a.cols, ", needs ", steps);
    }
    return pivots;
  }

  /// An output with one element for each system.
  template <class T, class View>
  Strided<T> take_each(const char* name, const View& view) const {
    require_batch(name, view);
    if (count_ > 0 && view.data() == nullptr) {
      throw_invalid(function_, name, " is not allocated");
    }
    note<T>(name, view);
    if constexpr (Batched != 0) {
      return strided<T>(view);
    } else {
      return {reinterpret_cast<T*>(view.data())};
    }
  }

  /// Once all Views are taken: none that is written may overlap another.
  void require_disjoint() const {
    for (int later = 1; later < taken_count_; ++later) {
      for (int earlier = 0; earlier < later; ++earlier) {
        const Taken& one = taken_[earlier];
        const Taken& other = taken_[later];
        if ((one.written || other.written) && one.memory.overlaps(other.memory)) {
          throw_invalid(function_, one.name, " and ", other.name, " overlap");
        }
      }
    }
  }

 private:
  struct Taken {
    const char* name = nullptr;
    Footprint memory;
    bool written = false;
  };

  template <class T, class View>
  void note(const char* name, const View& view) const {
    Taken& taken = taken_.at(taken_count_++);
    taken.name = name;
    taken.written = !std::is_const_v<T>;
    trace_footprint(view, taken.memory);  // a copy would wait for the stores that it reads
  }

  template <class View>
  void require_batch([[maybe_unused]] const char* name, [[maybe_unused]] const View& view) const {
    if constexpr (Batched != 0) {
      if (length(view) != count_) {
        throw_invalid(function_, name, " is for ", length(view), " systems but ", first_name_, " is for ", count_);
      }
    }
  }

  const char* function_;
  const char* first_name_;
  i64 count_;
  mutable std::array<Taken, 5> taken_;
  mutable int taken_count_ = 0;
};

/// Calls visit(system, i, j) for an entry of a batch, which is numbered in the order of memory.
template <class T, class Visit>
TESSEL_FUNCTION auto visit_entry(const Matrices<T>& a, i64 count, i64 number, const Visit& visit) {
  const i64 size = i64{a.rows} * a.cols;
  const i64 system = a.interleaved() ? number % count : number / size;
  const i64 entry = a.interleaved() ? number / count : number % size;
  const int line = a.column_major() ? a.rows : a.cols;
  const auto along = static_cast<int>(entry % line);
  const auto across = static_cast<int>(entry / line);
  return a.column_major() ? visit(system, along, across) : visit(system, across, along);
}

struct PivotIsRow {
  i64 count;
  Matrices<const int> pivots;

  TESSEL_FUNCTION bool operator()(i64 number) const {
    const int row =
        visit_entry(pivots, count, number, [&](i64 system, int k, int /*j*/) { return pivots[system](k, 0); });
    return row >= 0 && row < pivots.rows;
  }
};

/// Returns SubstituteJob::error_flag.
template <class Exec>
const int* validate_pivots(Workspace<Exec>& workspace, i64 count, const Matrices<const int>& pivots) {
  const char* const label = "tessel::validate::pivots";
  const i64 n = count * pivots.rows;
  if constexpr (!is_gpu<Exec>) {
    if ((pivots.row_stride == 1 && (count == 1 || pivots.stride == pivots.rows)) ||
        (pivots.stride == 1 && pivots.row_stride == count)) {
      return validate(workspace, label, ceil_div(n, BlockIsWithinLimits::size),
                      BlockIsWithinLimits{pivots.data, n, pivots.rows - 1}, DataFault::pivot_out_of_range);
    }
  }
  return validate(workspace, label, n, PivotIsRow{count, pivots}, DataFault::pivot_out_of_range);
}

}  // namespace tessel::detail::lu
