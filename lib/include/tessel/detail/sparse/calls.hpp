// sort_rows and backward_error of tessel/sparse.hpp; refine is in refinement.hpp. They read a CrsMatrix's arrays, and
// call nothing in Kokkos Kernels.
#pragma once

#include <tessel/detail/core/call.hpp>
#include <tessel/detail/sort/calls.hpp>
#include <tessel/detail/sparse/residual.hpp>

namespace tessel::detail::sparse {

template <class On, class Crs>
void sort_by_column(On& on, const Crs& a) {
  using Columns = decltype(a.graph.entries);
  if constexpr (sort::keys_fit<On, Columns, sort::Absent>() && sort::values_fit<On, decltype(a.values)>()) {
    sort::require_partner("sort_rows", a.graph.entries, "values", a.values);
    if (a.numRows() == 0) {
      return;
    }
    auto&& workspace = workspace_of(on);
    sort::Segments rows{any_integers(a.graph.row_map), a.numRows()};
    rows.test.error_flag = validate_matrix(workspace, a);
    const sort::Absent no_comparator;
    const sort::SortCall<SpaceOf<On>, sort::Absent, true> call(workspace, no_comparator, length(a.values), false, rows);
    if (length(a.values) > 1) {
      call.sort(a.graph.entries, a.values);
    }
    report_faults_unless_context<On>(workspace);
  }
}

template <class On, class Crs, class X, class B>
double normwise_error(On& on, const Crs& a, const X& x, const B& b) {
  auto&& workspace = workspace_of(on);
  const Residual residual("backward_error", workspace, a, x, b);
  return residual.measure(strided<const EntryOf<Crs>>(x), strided<const EntryOf<Crs>>(b), {}).normwise;
}

}  // namespace tessel::detail::sparse
