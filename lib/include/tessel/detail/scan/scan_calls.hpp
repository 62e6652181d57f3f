// The calls of tessel/scan.hpp.
#pragma once

#include <tessel/detail/core/call.hpp>
#include <tessel/detail/scan/scan_cpu.hpp>
#include <tessel/detail/scan/scan_gpu.hpp>
#include <tessel/detail/team/operands.hpp>

namespace tessel::detail::scan {

template <class In, class Out>
void require_scannable(const char* function, const In& in, const Out& out, bool exclusive) {
  if (length(out) != length(in) && !(exclusive && length(out) == length(in) + 1)) {
    throw_invalid(function, "out has ", length(out), " elements but in has ", length(in));
  }
  const bool in_place = static_cast<const void*>(in.data()) == out.data() &&
                        sizeof(ElementOf<In>) == sizeof(ElementOf<Out>) &&
                        (length(in) <= 1 || in.stride(0) == out.stride(0));
  if (!in_place) {
    require_disjoint(function, "in", in, "out", out);
  }
}

template <class On, class In, class Out, class Op>
void scan_view(On& on, const In& in, const Out& out, const ElementOf<Out>& identity, const Op& op, bool exclusive) {
  using Term = ElementOf<In>;
  using T = ElementOf<Out>;
  constexpr bool views_fit = is_input<In, 1> && is_output<Out, 1>;
  constexpr bool types_fit = takes_operands<Term, T, Op>;
  constexpr bool adds = std::is_same_v<Op, Plus>;
  static_assert(views_fit, "tessel: a scan's in must be a rank-1 View, and its out a writable one");
  static_assert(!views_fit || types_fit || !adds,
                "tessel: a scan adds integers into integers, or real or complex numbers into the same or a wider type");
  static_assert(!views_fit || types_fit || adds,
                "tessel: a scan's op must take and give out's elements, which are copied as bytes and have at most 64");
  static_assert(can_reach<SpaceOf<On>, In, Out>, "tessel: the execution space cannot access a scan's in or out");
  if constexpr (views_fit && types_fit) {
    require_scannable(exclusive ? "exclusive_scan" : "inclusive_scan", in, out, exclusive);
    if (length(out) == 0) {
      return;
    }
    auto&& workspace = workspace_of(on);
    const ScanJob<Term, T, decltype(operation_on<T>(op))> job{strided<const Term>(in),
                                                              strided<T>(out),
                                                              length(out),
                                                              exclusive,
                                                              identity,
                                                              operation_on<T>(op),
                                                              is_counting<T, Op> ? workspace.fault_record() : nullptr};
    if constexpr (is_gpu<SpaceOf<On>>) {
      gpu_scan(workspace, job);
    } else {
      cpu_scan(CpuTeamsOn<SpaceOf<On>>(workspace), job);
    }
    report_faults_unless_context<On>(workspace);
  }
}

}  // namespace tessel::detail::scan
