// Prefix sums, whose bits depend on the terms alone.
//
// `in` and `out` are rank-1 Views of any stride, and may be the same. Sums are taken in the type of `out`: integers for
// integers or bool, and for real or complex numbers their own type or a wider one. A sum of integers that overflows is
// bad data. With an `op`, which must be associative, elements are of any type of up to 64 bytes that is copied as
// bytes, and `identity` is joined once, before the first term.
//
// Each call throws std::invalid_argument if the lengths do not fit, or the two Views overlap in part.
#pragma once

#include <tessel/context.hpp>
#include <tessel/detail/scan/scan_calls.hpp>

namespace tessel {

/// Sets out(i) to the sum of in(0) to in(i).
template <class On, class In, class Out>
void inclusive_scan(On&& on, const In& in, const Out& out) {
  const detail::ProfilingRegion region("tessel::inclusive_scan");
  detail::scan::scan_view(on, in, out, {}, detail::Plus(), false);
}

template <class On, class In, class Out, class Op>
void inclusive_scan(On&& on, const In& in, const Out& out, const detail::ElementOf<Out>& identity, const Op& op) {
  const detail::ProfilingRegion region("tessel::inclusive_scan");
  detail::scan::scan_view(on, in, out, identity, op, false);
}

/// Sets out(i) to the sum of the terms before in(i). If `out` has one element more than `in`, that gets the total.
template <class On, class In, class Out>
void exclusive_scan(On&& on, const In& in, const Out& out) {
  const detail::ProfilingRegion region("tessel::exclusive_scan");
  detail::scan::scan_view(on, in, out, {}, detail::Plus(), true);
}

template <class On, class In, class Out, class Op>
void exclusive_scan(On&& on, const In& in, const Out& out, const detail::ElementOf<Out>& identity, const Op& op) {
  const detail::ProfilingRegion region("tessel::exclusive_scan");
  detail::scan::scan_view(on, in, out, identity, op, true);
}

}  // namespace tessel
