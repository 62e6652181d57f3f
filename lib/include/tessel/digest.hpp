// A 64-bit hash of Views, by which two runs of a program can be compared.
#pragma once

#include <cstdint>
#include <tessel/bundle.hpp>
#include <tessel/context.hpp>
#include <tessel/detail/reduce/digest.hpp>

namespace tessel {

/// Waits, and returns a hash of the bytes of each element of a View or a Bundle, and of its indices. It does not depend
/// on the layout or the backend. A struct's padding is hashed too. It finds accidents, and is no defence against an
/// attack.
template <class On, class Rows>
[[nodiscard]] std::uint64_t digest(On&& on, const Rows& rows) {
  const detail::ProfilingRegion region("tessel::digest");
  return detail::reduce::digest_rows(on, rows, detail::Returned{});
}

/// Sets `result`, a rank-0 View of std::uint64_t, to that hash, and does not wait.
template <class On, class Rows, class Result>
void digest(On&& on, const Rows& rows, const Result& result) {
  const detail::ProfilingRegion region("tessel::digest");
  detail::reduce::digest_rows(on, rows, result);
}

}  // namespace tessel
