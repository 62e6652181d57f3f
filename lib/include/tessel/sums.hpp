// Exact sums of floating-point numbers. They do not depend on the order of the additions, so they are the same on every
// machine.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <tessel/bins.hpp>
#include <tessel/context.hpp>
#include <tessel/detail/histogram/add_by_lanes.hpp>
#include <tessel/detail/histogram/add_in_thread.hpp>
#include <tessel/detail/histogram/sum_calls.hpp>
#include <tessel/detail/reduce/sum_loop.hpp>
#include <utility>

namespace tessel {

/// A table of exact sums, in the memory of `Space`. Like a View, a copy refers to the same table, and a kernel captures
/// it by value. A sum takes 352 bytes, and holds any finite doubles; infinities and NaN act as in IEEE addition.
template <class Space = Kokkos::DefaultExecutionSpace>
class ExactSums {
 public:
  using memory_space = typename Space::memory_space;

  ExactSums() = default;

  /// `size` sums of zero, cleared on the instance or Context `on`. Throws std::invalid_argument if it is negative.
  template <class On>
  ExactSums(On&& on, std::int64_t size) {
    if (size < 0 || size >= PTRDIFF_MAX / (detail::histogram::ExactTable::sum_words * 8)) {
      detail::throw_invalid("ExactSums", "there cannot be ", size, " sums");
    }
    using detail::histogram::ThreadTables;
    const int threads = detail::histogram::threads_for_table<memory_space>(detail::workspace_of(on).exec(), size);
    constexpr int skipped = detail::histogram::skipped_words;
    const std::int64_t shared_words = skipped + size * detail::histogram::ExactTable::sum_words + 1;
    words_ = Words(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("tessel::sums")),
                   shared_words + ThreadTables::words_for(threads, size));
    table_ = {words_.data() + skipped, size, true,
              threads > 0 ? ThreadTables::at(words_.data() + shared_words, threads, size) : ThreadTables()};
    clear(on);
  }

  TESSEL_FUNCTION std::int64_t size() const { return table_.size; }

  /// Within a kernel, from any number of threads at once. A weight for no_bin is left out. One for any other bin that
  /// the table lacks is bad data, which the next `round` or `merge` reports.
  TESSEL_FUNCTION void add(std::int64_t bin, double weight) const {
#if TESSEL_HOST_PASS
    if (detail::histogram::added_in_thread(table_.threads, bin, weight)) {
      return;
    }
#endif
    if (has(bin)) {
#if TESSEL_HOST_PASS
      if (table_.threads.count > 0) {
        detail::histogram::add_unusual(table_, detail::histogram::usual_number, bin, weight);
        return;
      }
#endif
      detail::histogram::add_by_lanes(detail::ActiveLanes::here(), table_.at(bin), weight);
    } else if (bin != no_bin) {
      detail::store_relaxed(table_.stray_word(), detail::u64{1});
    }
  }

  /// Within a kernel in which nothing adds to it: the sum, rounded once to float or double. It is NaN if the table
  /// lacks the bin, or has bad data that is yet to be reported.
  template <class Real = double>
  TESSEL_FUNCTION Real value(std::int64_t bin) const {
    static_assert(detail::is_real<Real>, "tessel::ExactSums::value gives float or double");
    if (!has(bin) || *table_.stray_word() != 0) {
      return detail::bit_cast<Real>(~detail::FloatFormat<detail::BitsOf<Real>>::sign);
    }
    return table_.with_sum(bin, [](const auto& sum) { return sum.template rounded<Real>(); });
  }

  template <class On>
  void clear(On&& on) const {
    const detail::ProfilingRegion region("tessel::ExactSums::clear");
    auto&& workspace = detail::histogram::workspace_for_table<memory_space>(on);
    detail::histogram::clear_sums(workspace, table_);
  }

  /// Adds each sum of another table to this one's. Throws std::invalid_argument if it is this one, or of another size.
  template <class On, class OtherSpace>
  void merge(On&& on, const ExactSums<OtherSpace>& other) const {
    const detail::ProfilingRegion region("tessel::ExactSums::merge");
    detail::histogram::merge_tables<memory_space, typename OtherSpace::memory_space>(
        on, detail::histogram::SumsAccess::table(other), table_);
  }

  /// Rounds each sum once into a View of float or double, of rank 0 to 4, whose last index runs fastest through the
  /// bins. Throws std::invalid_argument if it has another number of elements.
  template <class On, class Values>
  void round(On&& on, const Values& values) const {
    const detail::ProfilingRegion region("tessel::ExactSums::round");
    detail::histogram::round_table<memory_space>(on, table_, values);
  }

 private:
  friend struct detail::histogram::SumsAccess;
  using Words = Kokkos::View<detail::u64*, memory_space>;

  TESSEL_FUNCTION bool has(std::int64_t bin) const { return bin >= 0 && bin < table_.size; }

  Words words_;
  detail::histogram::ExactTable table_{nullptr, 0};
};

template <class On>
ExactSums(On&&, std::int64_t) -> ExactSums<detail::SpaceOf<On>>;

/// Sets `total`, a rank-0 View, to the exact sum of `values`, rounded once. `values` is a View of any rank, of
/// integers, float, double or Kokkos::complex, and `total` holds the same kind of number, of any width. A sum of
/// integers that `total` cannot hold is bad data.
template <class On, class Values, class Total>
void sum(On&& on, const Values& values, const Total& total) {
  const detail::ProfilingRegion region("tessel::sum");
  detail::reduce::sum_view("sum", on, values, total);
}

/// Waits, and returns that sum in the type of the values.
template <class On, class Values>
[[nodiscard]] detail::ElementOf<Values> sum(On&& on, const Values& values) {
  const detail::ProfilingRegion region("tessel::sum");
  return detail::reduce::sum_view("sum", on, values, detail::Returned{});
}

/// Sets `total`, a rank-0 View, to the exact sum of the products conj(x) y, rounded once. Each product of two real
/// numbers is first rounded to their type. Throws std::invalid_argument if x and y differ in an extent.
template <class On, class X, class Y, class Total>
void dot(On&& on, const X& x, const Y& y, const Total& total) {
  const detail::ProfilingRegion region("tessel::dot");
  detail::reduce::dot_views("dot", on, x, y, total);
}

/// Waits, and returns that sum in the type of x.
template <class On, class X, class Y>
[[nodiscard]] detail::ElementOf<X> dot(On&& on, const X& x, const Y& y) {
  const detail::ProfilingRegion region("tessel::dot");
  return detail::reduce::dot_views("dot", on, x, y, detail::Returned{});
}

/// What the body of parallel_sum adds its terms to. It cannot be read or copied.
class Sum : public detail::reduce::Accumulator {
 public:
  TESSEL_FUNCTION Sum& operator+=(double term) {
    add(term);
    return *this;
  }
  TESSEL_FUNCTION Sum& operator-=(double term) { return *this += -term; }
};

/// Kokkos::parallel_reduce with exact sums: calls body(indices..., sums...) once for each index of `range`, and sets
/// each result to the sum of what was added to its Sum, rounded once.
///
/// `range` is a count, a RangePolicy or an MDRangePolicy, whose instance is not used. There are 1 to 8 results. Each is
/// a rank-0 View of float or double, or such a variable, for which the call waits.
template <class On, class Range, class Body, class... Results>
void parallel_sum(On&& on, const std::string& label, const Range& range, const Body& body, Results&&... results) {
  const detail::ProfilingRegion region("tessel::parallel_sum");
  detail::reduce::sum_loop<Sum>(on, label, range, body, std::forward<Results>(results)...);
}

}  // namespace tessel
