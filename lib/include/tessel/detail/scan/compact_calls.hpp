// The calls of tessel/compact.hpp.
#pragma once

#include <tessel/detail/core/result.hpp>
#include <tessel/detail/core/uncounted.hpp>
#include <tessel/detail/permute/gather.hpp>
#include <tessel/detail/scan/compact_cpu.hpp>
#include <tessel/detail/scan/compact_gpu.hpp>

namespace tessel::detail::scan {

/// Whether a user's predicate gives `Wanted`. If it is for the host alone, it runs only there.
template <class Predicate, bool Wanted>
struct Gives {
  Predicate predicate;

  TESSEL_MAY_CALL_HOST
  TESSEL_FUNCTION bool operator()(i64 i) const { return static_cast<bool>(predicate(i)) == Wanted; }
};

/// Asserts what all these calls ask, and returns whether it holds.
template <class On, class Predicate, class Count, class... Views>
constexpr bool selection_fits() {
  constexpr bool tests = std::is_invocable_v<const Predicate&, i64>;
  static_assert(tests, "tessel: the predicate of find_all, copy_if or remove_if must take a row's index");
  static_assert(takes_a_count<Count>, "tessel: count must be a writable rank-0 View of integers");
  static_assert(can_reach<SpaceOf<On>, Count, Views...>,
                "tessel: the execution space cannot access a View of find_all, copy_if or remove_if");
  return tests && takes_a_count<Count>;
}

template <class On, class Predicate, class Count>
i64 copy_selected(On& on, i64 n, const Predicate& predicate, const AnyIntegers& indices, permute::Slabs slabs,
                  i64 capacity, const Count& count) {
  using Exec = SpaceOf<On>;
  auto&& workspace = workspace_of(on);
  const Tally tally{capacity, count_target(workspace, count), capacity < n ? workspace.fault_record() : nullptr};
  const Gives<std::decay_t<const Predicate>, true> test{uncounted_copy(predicate)};
  if constexpr (is_gpu<Exec>) {
    GpuSelection<Exec>(workspace, n, tally).copy(test, indices, std::move(slabs));
  } else {
    cpu_copy_selected(CpuTeamsOn<Exec>(workspace), n, test, tally, indices, slabs);
  }
  return finish_counting<On, Count>(workspace);
}

template <class On, class Predicate, class Indices, class Count>
i64 find_indices(On& on, i64 n, const Predicate& predicate, const Indices& indices, const Count& count) {
  constexpr bool fit = holds_integers<Indices> && is_output<Indices, 1>;
  static_assert(fit, "tessel::find_all: indices must be a writable rank-1 View of integers");
  if constexpr (selection_fits<On, Predicate, Count, Indices>() && fit) {
    if (n < 0) {
      throw_invalid("find_all", "n is ", n);
    }
    require_indexable<ElementOf<Indices>>("find_all", "indices", "the range", n);
    require_count("find_all", count, "indices", min(n, length(indices)));
    require_disjoint("find_all", "indices", indices, "count", count);
    return copy_selected(on, n, predicate, any_integers(indices), {}, length(indices), count);
  } else {
    return 0;
  }
}

template <class On, class Predicate, class Source, class Destination, class Count>
i64 copy_rows(On& on, const Predicate& predicate, const Source& source, const Destination& destination,
              const Count& count) {
  if constexpr (selection_fits<On, Predicate, Count, Source, Destination>()) {
    const char* const function = "copy_if";
    const BundledViews& sources = views_of(source);
    const BundledViews& targets = views_of(destination);
    require_reachable<SpaceOf<On>>(function, sources);
    const i64 n = require_equal_rows(function, sources);
    const i64 capacity = min(n, require_reachable<SpaceOf<On>>(function, targets));
    require_matching(function, sources, targets);
    require_writable(function, targets);
    require_count(function, count, "destination", capacity);
    require_apart(function, sources, "count", footprint(count));
    require_apart(function, targets, "count", footprint(count));
    return copy_selected(on, n, predicate, {}, permute::slabs_of(sources, targets), capacity, count);
  } else {
    return 0;
  }
}

template <class On, class Predicate, class Rows, class Count>
i64 remove_rows(On& on, const Predicate& predicate, const Rows& rows, const Count& count) {
  using Exec = SpaceOf<On>;
  if constexpr (selection_fits<On, Predicate, Count, Rows>()) {
    const char* const function = "remove_if";
    const BundledViews& views = views_of(rows);
    require_reachable<Exec>(function, views);
    const i64 n = require_equal_rows(function, views);
    require_writable(function, views);
    require_count(function, count, "rows", n);
    require_apart(function, views, "count", footprint(count));
    auto&& workspace = workspace_of(on);
    const Tally tally{n, count_target(workspace, count), nullptr};
    const Gives<std::decay_t<const Predicate>, false> stays{uncounted_copy(predicate)};
    if constexpr (is_gpu<Exec>) {
      GpuSelection<Exec>(workspace, n, tally).keep_in_place(stays, permute::slabs_of(views, views, {INT64_MAX, 8}));
    } else {
      CpuTeamsOn<Exec> teams(workspace);
      cpu_keep_in_place(teams, n, stays, tally.count, permute::slabs_of(views, views));
    }
    return finish_counting<On, Count>(workspace);
  } else {
    return 0;
  }
}

}  // namespace tessel::detail::scan
