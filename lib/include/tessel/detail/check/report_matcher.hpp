// A GoogleTest matcher for a Report. GoogleTest knows it by its members, so none of its headers is needed.
#pragma once

#include <optional>
#include <ostream>

namespace tessel::detail::check {

// NOLINTBEGIN(readability-identifier-naming): GoogleTest's interface
template <class Report, class Fault>
struct ReportMatcher {
  using is_gtest_matcher = void;
  std::optional<Fault> fault;

  bool MatchAndExplain(const Report& report, std::ostream* /*explanation*/) const {
    return fault ? report.has(*fault) : report.ok();
  }
  void DescribeTo(std::ostream* out) const { fault ? *out << "has a fault of kind " << *fault : *out << "is clean"; }
  void DescribeNegationTo(std::ostream* out) const {
    fault ? *out << "has no fault of kind " << *fault : *out << "has a fault";
  }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace tessel::detail::check
