// Runs every kernel on one space, built as a user's program is, and holds the results against the pinned digests. It
// needs nothing but Tessel, so any compiler can build it. Arguments name golden cases to leave out.
#include <iostream>
#include <set>
#include <string>

#include "golden/make_cases.hpp"
#include "golden/pinned.hpp"
#include "pinned_condition.hpp"
#include "pinned_refinement.hpp"

#ifndef TESSEL_SPACE
#define TESSEL_SPACE Kokkos::DefaultExecutionSpace
#endif

namespace {

/// On a backend that Tessel's calls do not run on, such as SYCL, there are still the functions for a user's own
/// kernels.
template <class Exec>
constexpr bool runs_calls =
    tessel::detail::is_gpu<Exec> || Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

template <class Exec>
std::vector<tessel::app::GoldenCase> possible_cases(tessel::Context<Exec>& context) {
  if constexpr (runs_calls<Exec>) {
    return tessel::app::make_golden_cases(context);
  } else {
    tessel::app::CaseList<Exec> list(context);
    add_function_cases(list);
    add_math_cases(list);
    return list.cases();
  }
}

template <class Exec>
bool has_pinned_estimates([[maybe_unused]] tessel::Context<Exec>& context) {
  if constexpr (runs_calls<Exec>) {
    return tessel::test::condition_estimates(context) == tessel::test::pinned_condition_estimates &&
           tessel::test::refinement_is_as_pinned(context);
  } else {
    return true;
  }
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::set<std::string> left_out(argv + 1, argv + argc);
  const tessel::app::Digests pinned = tessel::app::pinned_digests();
  tessel::Context context{TESSEL_SPACE()};
  int passed = 0;
  int failed = 0;
  for (const tessel::app::GoldenCase& golden : possible_cases(context)) {
    if (left_out.count(golden.name) != 0) {
      continue;
    }
    const std::uint64_t digest = golden.run();
    const auto found = pinned.find(golden.name);
    if (found != pinned.end() && found->second == digest) {
      ++passed;
    } else {
      ++failed;
      std::cout << "not the pinned digest: " << golden.name << ' ' << tessel::app::in_hex(digest) << '\n';
    }
  }
  std::cout << passed << " of " << passed + failed << " digests on " << TESSEL_SPACE::name()
            << " are the pinned ones\n";
  if (!has_pinned_estimates(context)) {
    ++failed;
    std::cout << "not the pinned estimates: lu_condition or refine\n";
  }
  return failed == 0 && passed > 0 ? 0 : 1;
}
