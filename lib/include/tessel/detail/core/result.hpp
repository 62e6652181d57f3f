// A scalar result of a call, such as a count: it goes into the user's rank-0 View, or is returned after a wait.
#pragma once

#include <tessel/detail/core/call.hpp>
#include <tessel/detail/core/views.hpp>

namespace tessel::detail {

/// Stands for the last argument of a call that waits and returns its result.
struct Returned {};

template <class Result>
inline constexpr bool is_returned = std::is_same_v<Result, Returned>;

template <class Count>
inline constexpr bool takes_a_count = is_returned<Count> || (is_output<Count, 0> && is_integer<ElementOf<Count>>);

/// Throws unless `count` is allocated, and can hold `most`, the length of `target`.
template <class Count>
void require_count([[maybe_unused]] const char* function, [[maybe_unused]] const Count& count,
                   [[maybe_unused]] const char* target, [[maybe_unused]] i64 most) {
  if constexpr (!is_returned<Count>) {
    require_allocated(function, "the rank-0 View", count);
    require_countable<ElementOf<Count>>(function, "count", target, most);
  }
}

/// Where the kernel puts it.
template <class Exec, class Count>
AnyIntegers count_target([[maybe_unused]] Workspace<Exec>& workspace, [[maybe_unused]] const Count& count) {
  if constexpr (is_returned<Count>) {
    return {workspace.result_slots()};
  } else {
    return {count.data(), 1, sizeof(ElementOf<Count>), std::is_signed_v<ElementOf<Count>>};
  }
}

/// Ends such a call. It returns 0 if the count went to a View.
template <class On, class Count, class Exec>
i64 finish_counting(Workspace<Exec>& workspace) {
  if constexpr (is_returned<Count>) {
    return static_cast<i64>(workspace.wait_for_results().words[0]);
  } else {
    report_faults_unless_context<On>(workspace);
    return 0;
  }
}

}  // namespace tessel::detail
