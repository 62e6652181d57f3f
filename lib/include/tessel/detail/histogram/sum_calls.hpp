// The calls of ExactSums, in tessel/sums.hpp.
#pragma once

#include <tessel/detail/core/call.hpp>
#include <tessel/detail/core/watched.hpp>
#include <tessel/detail/histogram/arguments.hpp>
#include <tessel/detail/histogram/dispatch.hpp>

namespace tessel {

template <class Space>
class ExactSums;

}  // namespace tessel

namespace tessel::detail::histogram {

struct SumsAccess {
  template <class Sums>
  static ExactTable table(const Sums& sums) {
    return sums.table_;
  }
};

template <class MemorySpace, class On>
decltype(auto) workspace_for_table(On& on) {
  static_assert(Kokkos::SpaceAccessibility<SpaceOf<On>, MemorySpace>::accessible,
                "tessel::ExactSums: the execution space cannot access the table");
  return workspace_of(on);
}

/// ThreadTables::count for a new table. One more is for a thread of the user's own. The checker sees only atomics as
/// safe.
template <class MemorySpace, class Exec>
int threads_for_table([[maybe_unused]] const Exec& exec, [[maybe_unused]] i64 size) {
  if constexpr (!is_gpu<Exec> && std::is_same_v<MemorySpace, Kokkos::HostSpace>) {
    const i64 room = size <= tuning::cpu::most_sums_for_threads ? tuning::cpu::most_thread_sums / max<i64>(size, 1) : 0;
    return accesses_are_watched() ? 0 : static_cast<int>(min<i64>(exec.concurrency() + 1, room));
  } else {
    return 0;
  }
}

template <class MemorySpace, class OtherMemorySpace, class On>
void merge_tables(On& on, const ExactTable& from, const ExactTable& sums) {
  static_assert(Kokkos::SpaceAccessibility<SpaceOf<On>, OtherMemorySpace>::accessible,
                "tessel::ExactSums::merge: the execution space cannot access the other table");
  if (from.size != sums.size || (sums.size > 0 && from.words == sums.words)) {
    throw_invalid("ExactSums::merge", "it takes another table of ", sums.size, " sums");
  }
  auto&& workspace = workspace_for_table<MemorySpace>(on);
  merge_sums(workspace, from, sums, /*reports=*/true);
  report_faults_unless_context<On>(workspace);
}

template <class MemorySpace, class On, class Values>
void round_table(On& on, const ExactTable& sums, const Values& values) {
  using Traits = ViewTraits<Values>;
  constexpr bool fits = Traits::writable && Traits::rank <= Table::max_rank && is_real<typename Traits::Element>;
  static_assert(fits, "tessel::ExactSums::round takes a writable View of float or double, of rank 0 to 4");
  static_assert(can_reach<SpaceOf<On>, Values>, "tessel::ExactSums::round: the execution space cannot access the View");
  if constexpr (fits) {
    const Table output = table_of(values);
    if (output.size != sums.size) {
      throw_invalid("ExactSums::round", "the View has ", output.size, " elements but there are ", sums.size, " sums");
    }
    auto&& workspace = workspace_for_table<MemorySpace>(on);
    round_sums(workspace, sums, output, false);
    report_faults_unless_context<On>(workspace);
  }
}

}  // namespace tessel::detail::histogram
