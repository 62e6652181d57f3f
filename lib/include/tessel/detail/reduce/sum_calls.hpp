// The calls sum, dot and parallel_sum of tessel/sums.hpp.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <tessel/detail/core/result.hpp>
#include <tessel/detail/core/views.hpp>
#include <tessel/detail/reduce/exact_sums.hpp>
#include <tessel/detail/reduce/loops.hpp>

namespace tessel::detail::reduce {

/// Whether a sum of T may go to Total: a rank-0 View of the same kind of number, of any width.
template <class T, class Total>
inline constexpr bool takes_a_sum = is_returned<Total> ||
                                    (is_output<Total, 0> && is_integer<T> == is_integer<ElementOf<Total>> &&
                                     is_real<T> == is_real<ElementOf<Total>> &&
                                     is_scalar<T> == is_scalar<ElementOf<Total>>);

template <class Exec, class T>
Totals totals_at(Workspace<Exec>& workspace, T* target) {
  if constexpr (is_number<T>) {
    return {{Total::at(target)}, is_integer<T> ? workspace.fault_record() : nullptr};
  } else {
    auto* const parts = reinterpret_cast<RealOf<T>*>(target);
    return {{Total::at(parts), Total::at(parts + 1)}, nullptr};
  }
}

/// Has add(workspace, totals) queue one sum of T. Returns it, if it is not for a View.
template <class T, class On, class Result, class Add>
T sum_into(On& on, const Result& total, const Add& add) {
  auto&& workspace = workspace_of(on);
  T returned{};
  if constexpr (is_returned<Result>) {
    add(workspace, totals_at(workspace, reinterpret_cast<T*>(workspace.result_slots())));
    const ResultSlots slots = workspace.wait_for_results();
    std::memcpy(static_cast<void*>(&returned), &slots, sizeof returned);
  } else {
    add(workspace, totals_at(workspace, total.data()));
    report_faults_unless_context<On>(workspace);
  }
  return returned;
}

template <class View, class Result>
void require_summable(const char* function, const char* name, const View& view, const Result& total) {
  if constexpr (is_input<View, 0>) {
    require_allocated(function, name, view);
  }
  if constexpr (!is_returned<Result>) {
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
ElementOf<Values> sum_view(On& on, const Values& values, const Result& total) {
  using T = ElementOf<Values>;
  constexpr bool values_fit = ViewTraits<Values>::rank >= 0 && (is_scalar<T> || is_integer<T>);
  constexpr bool total_fits = takes_a_sum<T, Result>;
  static_assert(values_fit, "tessel::sum: values must be a View of integers, float, double or Kokkos::complex");
  static_assert(total_fits || !values_fit,
                "tessel::sum: total must be a writable rank-0 View of integers, real or complex numbers, as values is");
  static_assert(can_reach<SpaceOf<On>, Values, Result>,
                "tessel::sum: the execution space cannot access values or total");
  if constexpr (values_fit && total_fits) {
    require_summable("sum", "values", values, total);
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
ElementOf<X> dot_views(On& on, const X& x, const Y& y, const Result& total) {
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
        throw_invalid("dot", "extent ", d, " is ", first.extents[d], " in x but ", second.extents[d], " in y");
      }
    }
    require_summable("dot", "x", x, total);
    require_summable("dot", "y", y, total);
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

/// `Result` is deduced from a forwarding reference.
template <class Result>
inline constexpr bool is_real_variable = std::is_lvalue_reference_v<Result>&& is_real<std::remove_reference_t<Result>>;
template <class Result>
inline constexpr bool is_real_view = is_output<std::decay_t<Result>, 0>&& is_real<ElementOf<std::decay_t<Result>>>;

template <class Result>
Total total_of(Result& result, u64* slot) {
  if constexpr (is_real<Result>) {
    return Total::at(reinterpret_cast<Result*>(slot));
  } else {
    require_allocated("parallel_sum", "a result", result);
    return Total::at(result.data());
  }
}

template <class Result>
void return_result([[maybe_unused]] Result& result, [[maybe_unused]] const u64& slot) {
  if constexpr (is_real<Result>) {
    std::memcpy(&result, &slot, sizeof result);
  }
}

template <class Sum, class Result>
using SumFor = Sum;

template <class Sum, class On, class Range, class Body, class... Results>
void sum_loop(On& on, const std::string& label, const Range& range, const Body& body, Results&&... results) {
  constexpr int sums = sizeof...(Results);
  constexpr bool results_fit =
      sums >= 1 && sums <= max_results && ((is_real_variable<Results> || is_real_view<Results>)&&...);
  constexpr bool body_fits = Loops<Range>::template takes<Body, SumFor<Sum, Results>...>;
  static_assert(Loops<Range>::is_range,
                "tessel::parallel_sum: range must be a count, a RangePolicy or an MDRangePolicy");
  static_assert(results_fit,
                "tessel::parallel_sum takes 1 to 8 results, each a float or double variable or a rank-0 View of one");
  static_assert(body_fits || !results_fit,
                "tessel::parallel_sum: the body must take the indices, and a tessel::Sum& for each result");
  static_assert(can_reach<SpaceOf<On>, std::decay_t<Results>...>,
                "tessel::parallel_sum: the execution space cannot access a result");
  if constexpr (Loops<Range>::is_range && results_fit && body_fits) {
    auto loop = Loops<Range>::loop(range, body);
    const i64 n = loop.count();
    auto&& workspace = workspace_of(on);
    constexpr bool waits = (is_real_variable<Results> || ...);
    u64* slot = waits ? &workspace.result_slots()->words[0] : nullptr;
    const Totals totals{{total_of(results, waits ? slot++ : nullptr)...}, nullptr};
    for (int k = 1; k < sums; ++k) {
      if (std::any_of(totals.each, totals.each + k,
                      [&](const Total& t) { return t.target == totals.each[k].target; })) {
        throw_invalid("parallel_sum", "two results overlap");
      }
    }
    run_sums(workspace, label.c_str(), LoopTerms<Sum, sums, decltype(loop)>{std::move(loop), n}, totals);
    if constexpr (waits) {
      const ResultSlots slots = workspace.wait_for_results();
      const u64* next = &slots.words[0];
      (return_result(results, *next++), ...);
    }
  }
}

}  // namespace tessel::detail::reduce
