// Zeroes and copies sequences on a wide space, on the caller's instance and under the caller's label.
#pragma once

#include <tessel/core/strided.hpp>
#include <tessel/tile/launch_wide.hpp>

namespace tessel::detail {

/// Copies `from` to `to`; a null `from` stands for zeros.
template <class T>
struct WideCopy {
  static constexpr int threads = 256;
  static constexpr int teams_per_sm = 8;
  using Scratch = NoScratch;

  Strided<const T> from;
  Strided<T> to;
  i64 n;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    for (i64 i = team.launch_rank(); i < n; i += team.launch_size()) {
      to[i] = from.data != nullptr ? from[i] : T{};
    }
  }
};

template <class Exec, class T>
void wide_copy(const Exec& exec, const char* label, Strided<const T> from, Strided<T> to, i64 n) {
  launch_wide(exec, label, striding_teams<WideCopy<T>>(exec, n), WideCopy<T>{from, to, n});
}

template <class Exec, class T>
void wide_zero(const Exec& exec, const char* label, Strided<T> to, i64 n) {
  wide_copy(exec, label, Strided<const T>{}, to, n);
}

}  // namespace tessel::detail
