// GoogleTest matchers for a Report. GoogleTest knows them by their members, so none of its headers is needed here.
#pragma once

#include <optional>
#include <ostream>
#include <tessel/check/report.hpp>

namespace tessel {
namespace detail {

// NOLINTBEGIN(readability-identifier-naming): GoogleTest's interface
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

}  // namespace detail

/// EXPECT_THAT(report, tessel::is_clean());
inline detail::ReportMatcher is_clean() { return {}; }

/// EXPECT_THAT(report, tessel::has_fault(tessel::Fault::race));
inline detail::ReportMatcher has_fault(Fault fault) { return {fault}; }

}  // namespace tessel
