// The calls of tessel/permute.hpp: each checks its arguments, validates the indices on the device, and moves the rows.
#pragma once

#include <tessel/detail/core/bundled_views.hpp>
#include <tessel/detail/core/call.hpp>
#include <tessel/detail/permute/bin_offsets_gpu.hpp>
#include <tessel/detail/permute/gather.hpp>
#include <tessel/detail/team/validate.hpp>

namespace tessel::detail::permute {

/// Throws unless each View can take a row for each index, and shares no memory with another or with the indices.
template <class Indices>
void require_targets(const char* function, const BundledViews& targets, const char* name, const Indices& indices) {
  require_writable(function, targets);
  require_rows(function, targets, name, length(indices), false);
  require_apart(function, targets, name, footprint(indices));
}

/// Rows of no columns have no slabs, and so no kernel that would test the indices.
template <class Exec>
IntegerTest test_indices(Workspace<Exec>& workspace, const Slabs& slabs, const AnyIntegers& indices, i64 n, i64 rows,
                         DataFault fault) {
  const IntegerLimits limits{0, rows - 1, false};
  return slabs.empty() ? IntegerTest{validate_integers(workspace, indices, n, limits, fault)}
                       : test_integers(workspace, indices, n, limits, fault, /*together=*/true);
}

template <class On, class Permutation, class Rows>
void in_place(On& on, const Permutation& permutation, const Rows& rows) {
  constexpr bool fit = holds_integers<Permutation>;
  static_assert(fit, "tessel::permute: permutation must be a rank-1 View of integers");
  static_assert(can_reach<SpaceOf<On>, Permutation, Rows>,
                "tessel::permute: the execution space cannot access the Views");
  if constexpr (fit) {
    const BundledViews& views = views_of(rows);
    const i64 fewest_rows = require_reachable<SpaceOf<On>>("permute", views);
    const i64 n = length(permutation);
    require_targets("permute", views, "permutation", permutation);
    if (n == 0 || views.empty()) {
      return;
    }
    auto&& workspace = workspace_of(on);
    const Slabs slabs = slabs_of(views, views);
    workspace.acquire(permute_bytes(slabs, n));
    const AnyIntegers indices = any_integers(permutation);
    permute_slabs(workspace, slabs,
                  {n, indices, test_indices(workspace, slabs, indices, n, fewest_rows, DataFault::bad_permutation)});
    report_faults_unless_context<On>(workspace);
  }
}

template <class On, class Indices, class Source, class Destination>
void gather_views(On& on, const Indices& indices, const Source& source, const Destination& destination) {
  constexpr bool fit = holds_integers<Indices>;
  static_assert(fit, "tessel::gather: indices must be a rank-1 View of integers");
  static_assert(can_reach<SpaceOf<On>, Indices, Source, Destination>,
                "tessel::gather: the execution space cannot access the Views");
  if constexpr (fit) {
    const BundledViews& sources = views_of(source);
    const BundledViews& targets = views_of(destination);
    const i64 fewest_rows = require_reachable<SpaceOf<On>>("gather", sources);
    const i64 n = length(indices);
    require_reachable<SpaceOf<On>>("gather", targets);
    require_matching("gather", sources, targets);
    require_targets("gather", targets, "indices", indices);
    if (n == 0 || sources.empty()) {
      return;
    }
    auto&& workspace = workspace_of(on);
    const AnyIntegers rows = any_integers(indices);
    const Slabs slabs = slabs_of(sources, targets);
    gather_slabs(workspace, "tessel::permute::gather", slabs,
                 {n, rows, test_indices(workspace, slabs, rows, n, fewest_rows, DataFault::bad_indices)});
    report_faults_unless_context<On>(workspace);
  }
}

template <class Exec>
void cpu_bin_offsets(Workspace<Exec>& workspace, FindBinOffset search, i64 cells) {
  const char* const label = "tessel::permute::bin_offsets";
  search.error_flag =
      validate_integers(workspace, search.keys, search.n, {INT64_MIN, INT64_MAX, true}, DataFault::unsorted_keys);
  if (search.keys.are_ints() && search.n / FindNearOffsets::most_keys_per_cell < cells) {
    for_each_index(workspace, label, ceil_div(cells, FindNearOffsets::cells), FindNearOffsets{search, cells}, 2);
  } else {
    for_each_index(workspace, label, cells, search);
  }
}

template <class On, class Keys, class Offsets>
void find_bin_offsets(On& on, const Keys& sorted_keys, const Offsets& offsets) {
  constexpr bool keys_fit = holds_integers<Keys>;
  constexpr bool offsets_fit = holds_integers<Offsets> && is_output<Offsets, 1>;
  static_assert(keys_fit, "tessel::bin_offsets: sorted_keys must be a rank-1 View of integers");
  static_assert(offsets_fit, "tessel::bin_offsets: offsets must be a writable rank-1 View of integers");
  static_assert(can_reach<SpaceOf<On>, Keys, Offsets>,
                "tessel::bin_offsets: the execution space cannot access sorted_keys or offsets");
  if constexpr (keys_fit && offsets_fit) {
    const i64 n = length(sorted_keys);
    require_countable<ElementOf<Offsets>>("bin_offsets", "offsets", "sorted_keys", n);
    require_disjoint("bin_offsets", "sorted_keys", sorted_keys, "offsets", offsets);
    auto&& workspace = workspace_of(on);
    const FindBinOffset search{any_integers(sorted_keys), n, any_integers(offsets), nullptr};
    if constexpr (is_gpu<SpaceOf<On>>) {
      gpu_bin_offsets(workspace, search, length(offsets));
    } else {
      cpu_bin_offsets(workspace, search, length(offsets));
    }
    report_faults_unless_context<On>(workspace);
  }
}

}  // namespace tessel::detail::permute
