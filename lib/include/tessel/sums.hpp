// Exact sums of floating-point numbers. They do not depend on the order of the additions, so they are the same on every
// machine.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <tessel/context.hpp>
#include <tessel/detail/histogram/arguments.hpp>
#include <tessel/detail/histogram/dispatch.hpp>

namespace tessel {
namespace detail {

struct SumsAccess {
  template <class Sums>
  static ExactTable table(const Sums& sums) {
    return sums.table();
  }
};

/// Points with no coordinates are all in one bin.
template <class Values>
WeightedJob summing_job(const Values& values) {
  Points points;
  points.n = length(values);
  return {points, first_column(values), 1, 0, {}};
}

}  // namespace detail

/// A table of exact sums, in the memory of `Space`. Like a View, a copy refers to the same table, and a kernel captures
/// it by value. A sum takes 352 bytes, and holds any finite doubles; infinities and NaN act as in IEEE addition.
template <class Space = Kokkos::DefaultExecutionSpace>
class ExactSums {
 public:
  using memory_space = typename Space::memory_space;

  ExactSums() = default;

  /// `size` sums of zero, cleared on the instance or Context `on`. Throws std::invalid_argument if it is negative.
  template <class On>
  ExactSums(On&& on, std::int64_t size) : size_(size) {
    if (size < 0 || size >= PTRDIFF_MAX / (detail::ExactTable::sum_words * 8)) {
      detail::throw_invalid("ExactSums", "there cannot be ", size, " sums");
    }
    words_ = Words(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("tessel::sums")),
                   size * detail::ExactTable::sum_words + 1);
    clear(on);
  }

  TESSEL_FUNCTION std::int64_t size() const { return size_; }

  /// Within a kernel, from any number of threads at once. A weight for no_bin is left out. One for any other bin that
  /// the table lacks is bad data, which the next `round` or `merge` reports.
  TESSEL_FUNCTION void add(std::int64_t bin, double weight) const {
    if (has(bin)) {
      table().at(bin).add(weight);
    } else if (bin != no_bin) {
      detail::store_relaxed(table().stray_word(), detail::u64{1});
    }
  }

  /// Within a kernel in which nothing adds to it: the sum, rounded once to float or double. It is NaN if the table
  /// lacks the bin, or has bad data that is yet to be reported.
  template <class Real = double>
  TESSEL_FUNCTION Real value(std::int64_t bin) const {
    static_assert(detail::is_real<Real>, "tessel::ExactSums::value gives float or double");
    if (!has(bin) || *table().stray_word() != 0) {
      return detail::bit_cast<Real>(~detail::FloatFormat<detail::BitsOf<Real>>::sign);
    }
    return table().at(bin).template rounded<Real>();
  }

  template <class On>
  void clear(On&& on) const {
    auto&& workspace = workspace_on(on);
    detail::clear_sums(workspace, table());
  }

  /// Adds each sum of another table to this one's. Throws std::invalid_argument if it is this one, or of another size.
  template <class On, class OtherSpace>
  void merge(On&& on, const ExactSums<OtherSpace>& other) const {
    static_assert(Kokkos::SpaceAccessibility<detail::SpaceOf<On>, typename OtherSpace::memory_space>::accessible,
                  "tessel::ExactSums::merge: the execution space cannot access the other table");
    const detail::ExactTable from = detail::SumsAccess::table(other);
    if (from.size != size_ || (size_ > 0 && from.words == words_.data())) {
      detail::throw_invalid("ExactSums::merge", "it takes another table of ", size_, " sums");
    }
    auto&& workspace = workspace_on(on);
    detail::report_stray_weights(workspace, table());
    detail::report_stray_weights(workspace, from);
    detail::merge_sums(workspace, from, table());
    detail::report_faults_unless_context<On>(workspace);
  }

  /// Rounds each sum once into a View of float or double, of rank 0 to 4, whose last index runs fastest through the
  /// bins. Throws std::invalid_argument if it has another number of elements.
  template <class On, class Values>
  void round(On&& on, const Values& values) const {
    using Traits = detail::ViewTraits<Values>;
    constexpr bool fits =
        Traits::writable && Traits::rank <= detail::Table::max_rank && detail::is_real<typename Traits::Element>;
    static_assert(fits, "tessel::ExactSums::round takes a writable View of float or double, of rank 0 to 4");
    static_assert(detail::can_reach<detail::SpaceOf<On>, Values>,
                  "tessel::ExactSums::round: the execution space cannot access the View");
    if constexpr (fits) {
      const detail::Table output = detail::table_of(values);
      if (output.size != size_) {
        detail::throw_invalid("ExactSums::round", "the View has ", output.size, " elements but there are ", size_,
                              " sums");
      }
      auto&& workspace = workspace_on(on);
      detail::round_sums(workspace, table(), output, false);
      detail::report_faults_unless_context<On>(workspace);
    }
  }

 private:
  friend struct detail::SumsAccess;
  using Words = Kokkos::View<detail::u64*, memory_space>;

  TESSEL_FUNCTION detail::ExactTable table() const { return {words_.data(), size_, words_.data() != nullptr}; }
  TESSEL_FUNCTION bool has(std::int64_t bin) const { return bin >= 0 && bin < size_; }

  template <class On>
  static decltype(auto) workspace_on(On& on) {
    static_assert(Kokkos::SpaceAccessibility<detail::SpaceOf<On>, memory_space>::accessible,
                  "tessel::ExactSums: the execution space cannot access the table");
    return detail::workspace_of(on);
  }

  Words words_;
  std::int64_t size_ = 0;
};

template <class On>
ExactSums(On&&, std::int64_t) -> ExactSums<detail::SpaceOf<On>>;

/// Sets `total`, a rank-0 View of float or double, to the exact sum of `values`, rounded once.
template <class On, class Values, class Total>
void sum(On&& on, const Values& values, const Total& total) {
  constexpr bool values_fit = detail::is_input<Values, 1> && detail::is_real<detail::ElementOf<Values>>;
  constexpr bool total_fits = detail::is_output<Total, 0> && detail::is_real<detail::ElementOf<Total>>;
  static_assert(values_fit, "tessel::sum: values must be a rank-1 View of float or double");
  static_assert(total_fits || !values_fit, "tessel::sum: total must be a writable rank-0 View of float or double");
  static_assert(detail::can_reach<detail::SpaceOf<On>, Values, Total>,
                "tessel::sum: the execution space cannot access values or total");
  if constexpr (values_fit && total_fits) {
    auto&& workspace = detail::workspace_of(on);
    detail::add_weights_and_round(workspace, detail::summing_job(values), detail::table_of(total), false);
  }
}

/// Waits, and returns that sum in the type of the values.
template <class On, class Values>
[[nodiscard]] detail::ElementOf<Values> sum(On&& on, const Values& values) {
  using Real = detail::ElementOf<Values>;
  auto&& workspace = detail::workspace_of(on);
  using Workspace = std::remove_reference_t<decltype(workspace)>;
  constexpr bool fits = detail::is_input<Values, 1> && detail::is_real<Real>;
  static_assert(fits, "tessel::sum: values must be a rank-1 View of float or double");
  static_assert(detail::can_reach<detail::SpaceOf<On>, Values>,
                "tessel::sum: the execution space cannot access values");
  Real total{};
  if constexpr (fits) {
    const typename Workspace::Hold held(workspace, sizeof total);
    workspace.acquire(detail::ExactTable::sum_words * sizeof(detail::u64));
    const Kokkos::View<Real, typename detail::SpaceOf<On>::memory_space> result(static_cast<Real*>(held.data()));
    detail::add_weights_and_round(workspace, detail::summing_job(values), detail::table_of(result), false);
    Kokkos::deep_copy(workspace.exec(), Kokkos::View<Real, Kokkos::HostSpace>(&total), result);
    workspace.wait();
  }
  return total;
}

}  // namespace tessel
