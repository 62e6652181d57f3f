// The calls segmented_reduce and reduce_by_key of tessel/reduce.hpp.
#pragma once

#include <tessel/detail/core/result.hpp>
#include <tessel/detail/reduce/segments_cpu.hpp>
#include <tessel/detail/reduce/segments_gpu.hpp>
#include <tessel/detail/team/operands.hpp>

namespace tessel::detail::reduce {

/// Asserts what both calls ask of their values, results and operation, and returns whether it holds.
template <class On, class Values, class Results, class Op>
constexpr bool reduction_fits() {
  constexpr bool views_fit =
      (is_input<Values, 1> && is_output<Results, 1>) || (is_input<Values, 2> && is_output<Results, 2>);
  constexpr bool types_fit = takes_operands<ElementOf<Values>, ElementOf<Results>, Op>;
  constexpr bool adds = std::is_same_v<Op, Plus>;
  static_assert(views_fit,
                "tessel: a reduction's values and results must both have rank 1 or 2, and results be writable");
  static_assert(
      !views_fit || types_fit || !adds,
      "tessel: a reduction adds integers into integers, or real or complex numbers into the same or a wider type");
  static_assert(
      !views_fit || types_fit || adds,
      "tessel: a reduction's op must take and give results' elements, which are copied as bytes and have at most 64");
  static_assert(can_reach<SpaceOf<On>, Values, Results>,
                "tessel: the execution space cannot access a reduction's values or results");
  return views_fit && types_fit;
}

template <class View>
i64 column_stride(const View& view) {
  return ViewTraits<View>::rank == 2 ? static_cast<i64>(view.stride(ViewTraits<View>::rank - 1)) : 0;
}

template <class Op, class Values, class Results>
void require_reducible(const char* function, const Values& values, const Results& results) {
  if (is_input<Values, 2> && length(values, 1) != length(results, 1)) {
    throw_invalid(function, "results has ", length(results, 1), " columns but values has ", length(values, 1));
  }
  if (std::is_same_v<Op, Plus> && is_integer<ElementOf<Values>> && sizeof(ElementOf<Values>) == 4 &&
      length(values) > i64{UINT32_MAX}) {
    throw_invalid(function, "values has ", length(values), " rows, but it adds fewer than 2^32 integers of 32 bits");
  }
  require_disjoint(function, "values", values, "results", results);
}

template <class Exec, class Segments, class Values, class Results, class Op>
void run_reduction(Workspace<Exec>& workspace, const Segments& segments, const Values& values, const Results& results,
                   const ElementOf<Results>& identity, const Op& op) {
  using In = ElementOf<Values>;
  using Out = ElementOf<Results>;
  using Job = Reduction<In, Out, decltype(operation_on<Out>(op))>;
  const Job job{
      strided<const In>(values), strided<Out>(results),  length(values), is_input<Values, 2> ? length(values, 1) : 1,
      column_stride(values),     column_stride(results), identity,       operation_on<Out>(op),
      workspace.fault_record()};
  if constexpr (is_gpu<Exec>) {
    GpuReduction<Exec, Job>(workspace, job).run(segments);
  } else {
    CpuTeamsOn<Exec> teams(workspace);
    CpuReduction<Job>(teams, job).run(segments);
  }
}

template <class On, class Offsets, class Values, class Results, class Op>
void reduce_segments(On& on, const Offsets& offsets, const Values& values, const Results& results,
                     const ElementOf<Results>& identity, const Op& op) {
  static_assert(holds_integers<Offsets>, "tessel::segmented_reduce: offsets must be a rank-1 View of integers");
  static_assert(can_reach<SpaceOf<On>, Offsets>, "tessel::segmented_reduce: the execution space cannot access offsets");
  if constexpr (reduction_fits<On, Values, Results, Op>() && holds_integers<Offsets>) {
    const char* const function = "segmented_reduce";
    const i64 count = max<i64>(length(offsets) - 1, 0);
    if (length(results) != count) {
      throw_invalid(function, "results has ", length(results), " rows but offsets gives ", count, " segments");
    }
    require_reducible<Op>(function, values, results);
    require_disjoint(function, "offsets", offsets, "results", results);
    if (results.size() > 0) {
      auto&& workspace = workspace_of(on);
      run_reduction(workspace, OffsetSegments{any_integers(offsets), count}, values, results, identity, op);
      report_faults_unless_context<On>(workspace);
    }
  }
}

template <class Key, class = void>
inline constexpr bool has_equality = false;
template <class Key>
inline constexpr bool
    has_equality<Key, std::void_t<decltype(std::declval<const Key&>() == std::declval<const Key&>())>> = true;

template <class On, class Keys, class Values, class UniqueKeys, class Results, class Count, class Op>
i64 reduce_runs(On& on, const Keys& keys, const Values& values, const UniqueKeys& unique_keys, const Results& results,
                const Count& count, const ElementOf<Results>& identity, const Op& op) {
  using Key = ElementOf<Keys>;
  constexpr bool keys_fit =
      is_input<Keys, 1> && is_output<UniqueKeys, 1> && std::is_same_v<Key, ElementOf<UniqueKeys>> && has_equality<Key>;
  static_assert(keys_fit, "tessel::reduce_by_key: keys and unique_keys must be rank-1 Views of one type, which has ==");
  static_assert(takes_a_count<Count>, "tessel: count must be a writable rank-0 View of integers");
  static_assert(can_reach<SpaceOf<On>, Keys, UniqueKeys, Count>,
                "tessel::reduce_by_key: the execution space cannot access the keys or count");
  if constexpr (reduction_fits<On, Values, Results, Op>() && keys_fit && takes_a_count<Count>) {
    const char* const function = "reduce_by_key";
    const i64 n = length(keys);
    if (length(values) != n) {
      throw_invalid(function, "values has ", length(values), " rows but keys has ", n);
    }
    if (length(results) != length(unique_keys)) {
      throw_invalid(function, "results has ", length(results), " rows but unique_keys has ", length(unique_keys));
    }
    require_reducible<Op>(function, values, results);
    require_count(function, count, "results", min(n, length(results)));
    const auto require_own = [&](const char* name, const auto& output) {
      require_disjoint(function, "keys", keys, name, output);
      require_disjoint(function, "values", values, name, output);
      require_disjoint(function, "results", results, name, output);
    };
    require_own("unique_keys", unique_keys);
    require_own("count", count);
    require_disjoint(function, "keys", keys, "results", results);
    require_disjoint(function, "unique_keys", unique_keys, "count", count);
    auto&& workspace = workspace_of(on);
    const Tally tally{length(results), count_target(workspace, count), workspace.fault_record()};
    run_reduction(workspace, KeyRuns<Key>{strided<const Key>(keys), n, strided<Key>(unique_keys), tally}, values,
                  results, identity, op);
    return finish_counting<On, Count>(workspace);
  } else {
    return 0;
  }
}

}  // namespace tessel::detail::reduce
