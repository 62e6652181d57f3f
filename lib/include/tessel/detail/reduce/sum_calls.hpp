// The calls sum and dot of tessel/sums.hpp.
#pragma once

#include <stdexcept>
#include <tessel/detail/core/result.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/reduce/exact_sums.hpp>

namespace tessel::detail::reduce {

template <class T>
Totals totals_at(T* target, FaultRecord* faults) {
  if constexpr (is_number<T>) {
    return {{Total::at(target)}, faults};
  } else {
    auto* const parts = reinterpret_cast<RealOf<T>*>(target);
    return {{Total::at(parts), Total::at(parts + 1)}, faults};
  }
}

/// Has add(totals) queue some sums, and waits for their words. The host rounds those sooner than a GPU's thread would.
template <class Exec, class Add>
void wait_for_words(Workspace<Exec>& workspace, int sums, ExactWords& words, const Add& add) {
  add(Totals{{}, nullptr, workspace.returned_words()});
  workspace.wait_for_returned(words.words, sums * sum_words);
}

/// Throws std::runtime_error if an integer overflows.
template <class T>
T rounded_to(ExactWords& words) {
  T total{};
  FaultRecord faults{};
  const Totals totals = totals_at(&total, &faults);
  for (int k = 0; k < (is_number<T> ? 1 : 2); ++k) {
    totals.store(k, words[k]);
  }
  if (faults.fault() != DataFault::none) {
    throw std::runtime_error(describe(faults.fault()));
  }
  return total;
}

/// Stands for the last argument of a call that waits, and leaves its sums unrounded.
struct Unrounded {
  ExactWords& words;
};

template <class Result>
inline constexpr bool is_for_host = is_returned<Result> || std::is_same_v<Result, Unrounded>;

/// Whether a sum of T may go to Total: a rank-0 View of the same kind of number, of any width.
template <class T, class Total>
inline constexpr bool takes_a_sum = is_for_host<Total> ||
                                    (is_output<Total, 0> && is_integer<T> == is_integer<ElementOf<Total>> &&
                                     is_real<T> == is_real<ElementOf<Total>> &&
                                     is_scalar<T> == is_scalar<ElementOf<Total>>);

/// Has add(workspace, totals) queue one sum of T. Returns it, if the total is Returned.
template <class T, class On, class Result, class Add>
T sum_into(On& on, const Result& total, const Add& add) {
  auto&& workspace = workspace_of(on);
  const auto wait_for = [&](ExactWords& words) {
    wait_for_words(workspace, is_number<T> ? 1 : 2, words, [&](const Totals& totals) { add(workspace, totals); });
  };
  if constexpr (is_returned<Result>) {
    ExactWords words;
    wait_for(words);
    return rounded_to<T>(words);
  } else if constexpr (is_for_host<Result>) {
    wait_for(total.words);
    return {};
  } else {
    add(workspace, totals_at(total.data(), is_integer<T> ? workspace.fault_record() : nullptr));
    report_faults_unless_context<On>(workspace);
    return {};
  }
}

template <class View, class Result>
void require_summable(const char* function, const char* name, const View& view, const Result& total) {
  if constexpr (is_input<View, 0>) {
    require_allocated(function, name, view);
  }
  if constexpr (!is_for_host<Result>) {
    require_allocated(function, "total", total);
    require_disjoint(function, name, view, "total", total);
  }
}

/// A thread has 64 bytes of loads under way. One double holds most sums of floats exactly.
template <class T, int Views, class Add, class Places>
using ElementTerms = LoopTerms<Accumulator, is_real<T> ? 1 : 2, ElementLoop<Add, Places>,
                               min<int>(8, 64 / (Views * sizeof(T))), sizeof(RealOf<T>) / 4>;

template <class On, class T>
inline constexpr bool sums_in_lib = !is_gpu<SpaceOf<On>> && is_real<T>;

template <class On, class Values, class Result>
ElementOf<Values> sum_view(const char* function, On& on, const Values& values, const Result& total) {
  using T = ElementOf<Values>;
  constexpr bool values_fit = ViewTraits<Values>::rank >= 0 && (is_scalar<T> || is_integer<T>);
  constexpr bool total_fits = takes_a_sum<T, Result>;
  static_assert(values_fit, "tessel::sum: values must be a View of integers, float, double or Kokkos::complex");
  static_assert(total_fits || !values_fit,
                "tessel::sum: total must be a writable rank-0 View of integers, real or complex numbers, as values is");
  static_assert(can_reach<SpaceOf<On>, Values, Result>,
                "tessel::sum: the execution space cannot access values or total");
  if constexpr (values_fit && total_fits) {
    require_summable(function, "values", values, total);
    const RowArray array = row_array(values);
    const Elements elements(array, Elements::Numbering::of(array));
    return sum_into<T>(on, total, [&](auto& workspace, const Totals& totals) {
      with_simplest(elements, [&](const auto& places) {
        using Places = std::decay_t<decltype(places)>;
        const char* const label = "tessel::reduce::sum";
        if constexpr (is_integer<T>) {
          const auto* const data = reinterpret_cast<const Canonical<T>*>(values.data());
          run_sums(workspace, label, IntegerTerms<Canonical<T>, Places>{data, places, elements.count()}, totals);
        } else if constexpr (sums_in_lib<On, T>) {
          run_sums(workspace, label, RealTerms<T>{values.data(), nullptr, elements, elements.count()}, totals);
        } else {
          run_sums(workspace, label,
                   ElementTerms<T, 1, AddElement<T>, Places>{{{values.data()}, places}, elements.count()}, totals);
        }
      });
    });
  } else {
    return {};
  }
}

template <class On, class X, class Y, class Result>
ElementOf<X> dot_views(const char* function, On& on, const X& x, const Y& y, const Result& total) {
  using T = ElementOf<X>;
  constexpr bool views_fit = is_scalar<T> && std::is_same_v<T, ElementOf<Y>> && is_input<Y, ViewTraits<X>::rank>;
  constexpr bool total_fits = takes_a_sum<T, Result>;
  static_assert(views_fit,
                "tessel::dot: x and y must be Views of one rank and one type: float, double or Kokkos::complex");
  static_assert(total_fits || !views_fit,
                "tessel::dot: total must be a writable rank-0 View of real or complex numbers, as x is");
  static_assert(can_reach<SpaceOf<On>, X, Y, Result>, "tessel::dot: the execution space cannot access x, y or total");
  if constexpr (views_fit && total_fits) {
    const RowArray first = row_array(x);
    const RowArray second = row_array(y);
    for (int d = 0; d < first.rank; ++d) {
      if (first.extents[d] != second.extents[d]) {
        throw_invalid(function, "extent ", d, " is ", first.extents[d], " in x but ", second.extents[d], " in y");
      }
    }
    require_summable(function, "x", x, total);
    require_summable(function, "y", y, total);
    const Elements elements(first, Elements::Numbering::of(second));
    return sum_into<T>(on, total, [&](auto& workspace, const Totals& totals) {
      with_simplest(elements, [&](const auto& places) {
        using Places = std::decay_t<decltype(places)>;
        const char* const label = "tessel::reduce::dot";
        if constexpr (sums_in_lib<On, T>) {
          run_sums(workspace, label, RealTerms<T>{x.data(), y.data(), elements, elements.count()}, totals);
        } else {
          run_sums(workspace, label,
                   ElementTerms<T, 2, AddProduct<T>, Places>{{{x.data(), y.data()}, places}, elements.count()}, totals);
        }
      });
    });
  } else {
    return {};
  }
}

}  // namespace tessel::detail::reduce
