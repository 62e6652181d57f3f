// The call parallel_sum of tessel/sums.hpp.
#pragma once

#include <algorithm>
#include <string>
#include <tessel/detail/reduce/sum_calls.hpp>
#include <tessel/detail/team/loops.hpp>

namespace tessel::detail::reduce {

/// `Result` is deduced from a forwarding reference.
template <class Result>
inline constexpr bool is_real_variable = std::is_lvalue_reference_v<Result>&& is_real<std::remove_reference_t<Result>>;
template <class Result>
inline constexpr bool is_real_view = is_output<std::decay_t<Result>, 0>&& is_real<ElementOf<std::decay_t<Result>>>;

template <class Sum, class Result>
using SumFor = Sum;

/// Asserts what the call asks, and returns whether it holds.
template <class Sum, class On, class Range, class Body, class... Results>
constexpr bool sum_loop_fits() {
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
  return Loops<Range>::is_range && results_fit && body_fits;
}

/// A variable's total is for the host to store.
template <class Result>
Total total_of([[maybe_unused]] const char* function, Result& result) {
  if constexpr (is_real<Result>) {
    return Total::at(&result);
  } else {
    require_allocated(function, "a result", result);
    return Total::at(result.data());
  }
}

/// Throws if a result is not allocated, or if two are the same.
template <class... Results>
Totals totals_of(const char* function, Results&... results) {
  const Totals totals{{total_of(function, results)...}, nullptr};
  for (std::size_t k = 1; k < sizeof...(Results); ++k) {
    if (std::any_of(totals.each, totals.each + k, [&](const Total& t) { return t.target == totals.each[k].target; })) {
      throw_invalid(function, "two results overlap");
    }
  }
  return totals;
}

template <class Sum, int Sums, class Exec, class Range, class Body>
void queue_sum_loop(const char* function, Workspace<Exec>& workspace, const std::string& label, const Range& range,
                    const Body& body, const Totals& totals) {
  auto loop = Loops<Range>::loop(function, range, body);
  const i64 n = loop.count();
  run_sums(workspace, label.c_str(), LoopTerms<Sum, Sums, decltype(loop)>{std::move(loop), n}, totals,
           /*has_body=*/true);
}

/// Sets a variable, or queues a store to a View.
template <class Exec, class Result>
void store_rounded([[maybe_unused]] const Exec& exec, const ExactSum<false>& sum, Result& result) {
  if constexpr (is_real<Result>) {
    result = sum.rounded<Result>();
  } else {
    Kokkos::deep_copy(exec, result, sum.rounded<ElementOf<std::remove_const_t<Result>>>());
  }
}

/// It waits if a result is a View.
template <class Exec, class... Results>
void store_all_rounded(const Exec& exec, ExactWords& words, Results&... results) {
  int k = 0;
  (store_rounded(exec, words[k++], results), ...);
  if constexpr (!(is_real<Results> && ...)) {
    exec.fence();
  }
}

template <class Sum, class On, class Range, class Body, class... Results>
void sum_loop(On& on, const std::string& label, const Range& range, const Body& body, Results&&... results) {
  if constexpr (sum_loop_fits<Sum, On, Range, Body, Results...>()) {
    constexpr int sums = sizeof...(Results);
    const Totals totals = totals_of("parallel_sum", results...);
    auto&& workspace = workspace_of(on);
    const auto add = [&](const Totals& to) {
      queue_sum_loop<Sum, sums>("parallel_sum", workspace, label, range, body, to);
    };
    if constexpr ((is_real_variable<Results> || ...)) {
      ExactWords words;
      wait_for_words(workspace, sums, words, add);
      store_all_rounded(workspace.exec(), words, results...);
    } else {
      add(totals);
    }
  }
}

}  // namespace tessel::detail::reduce
