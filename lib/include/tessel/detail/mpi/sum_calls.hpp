// The calls of tessel/mpi/sums.hpp. Each rank sums its own terms, and the words travel in the step that checks the
// call.
#pragma once

#include <string>
#include <tessel/detail/mpi/arguments.hpp>
#include <tessel/detail/reduce/digest.hpp>
#include <tessel/detail/reduce/sum_loop.hpp>
#include <vector>

namespace tessel::detail::mpi {

/// Returns the addends of all ranks, once add(addends) has given this one's.
template <class On, class Add>
Addends add_across(Collective& call, On& on, const Add& add) {
  Addends addends;
  if constexpr (is_context<On>) {
    auto&& workspace = workspace_of(on);
    call.take_faults(workspace);
  }
  call.attempt([&] { add(addends); });
  call.agree(&addends);
  return addends;
}

/// add(total) is a local sum of T.
template <class T, class On, class Add>
T sum_of_ranks(const char* function, On& on, tessel::mpi::Communicator& comm, const Add& add) {
  Collective call(comm, function);
  call.require_same("the type of the terms", Digest().add(sizeof(T), number_class<T>()));
  Addends addends = add_across(call, on, [&](Addends& own) { add(reduce::Unrounded{own.sums}); });
  if constexpr (is_scalar<T> || is_integer<T>) {
    return reduce::rounded_to<T>(addends.sums);
  } else {
    return {};
  }
}

template <class On, class Values>
ElementOf<Values> sum_values_across(On& on, tessel::mpi::Communicator& comm, const Values& values) {
  return sum_of_ranks<ElementOf<Values>>(
      "mpi::sum", on, comm, [&](const reduce::Unrounded& total) { reduce::sum_view("mpi::sum", on, values, total); });
}

template <class On, class X, class Y>
ElementOf<X> dot_across(On& on, tessel::mpi::Communicator& comm, const X& x, const Y& y) {
  return sum_of_ranks<ElementOf<X>>(
      "mpi::dot", on, comm, [&](const reduce::Unrounded& total) { reduce::dot_views("mpi::dot", on, x, y, total); });
}

template <class Sum, class On, class Range, class Body, class... Results>
void sum_loop_across(On& on, tessel::mpi::Communicator& comm, const std::string& label, const Range& range,
                     const Body& body, Results&&... results) {
  if constexpr (reduce::sum_loop_fits<Sum, On, Range, Body, Results...>()) {
    constexpr int sums = sizeof...(Results);
    Collective call(comm, "mpi::parallel_sum");
    call.require_same("the number of results", Digest().add(sums));
    auto&& workspace = workspace_of(on);
    Addends addends = add_across(call, on, [&](Addends& own) {
      reduce::totals_of(call.function(), results...);
      reduce::wait_for_words(workspace, sums, own.sums, [&](const reduce::Totals& totals) {
        reduce::queue_sum_loop<Sum, sums>(call.function(), workspace, label, range, body, totals);
      });
    });
    reduce::store_all_rounded(workspace.exec(), addends.sums, results...);
  }
}

template <class On, class Rows>
u64 digest_across(On& on, tessel::mpi::Communicator& comm, const Rows& rows) {
  static_assert(is_rows<Rows>, "tessel::mpi::digest: rows must be a Bundle, or a View of rank 1 or more");
  static_assert(can_reach<SpaceOf<On>, Rows>, "tessel::mpi::digest: the execution space cannot access the Views");
  Collective call(comm, "mpi::digest");
  const BundledViews& views = views_of(rows);
  std::vector<i64> words;
  call.attempt([&] {
    require_reachable<SpaceOf<On>>(call.function(), views);
    for (const BundledView& view : views) {
      words.push_back(reduce::digested_words(view.array));
    }
  });
  call.require_same("the type or shape of the rows", digest_of_rows(views));
  call.agree();
  const std::vector<i64> first_words = counts_below(call.network(), words);
  return add_across(call, on,
                    [&](Addends& own) {
                      auto&& workspace = workspace_of(on);
                      reduce::queue_digest(workspace, views, first_words.data(), &workspace.result_slots()->words[0]);
                      own.hash = workspace.wait_for_results().words[0];
                    })
      .hash;
}

}  // namespace tessel::detail::mpi
