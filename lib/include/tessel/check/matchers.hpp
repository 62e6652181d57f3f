// GoogleTest matchers for a Report.
#pragma once

#include <tessel/check/report.hpp>
#include <tessel/detail/check/report_matcher.hpp>

namespace tessel {

/// EXPECT_THAT(report, tessel::is_clean());
inline detail::check::ReportMatcher<Report, Fault> is_clean() { return {}; }

/// EXPECT_THAT(report, tessel::has_fault(tessel::Fault::race));
inline detail::check::ReportMatcher<Report, Fault> has_fault(Fault fault) { return {fault}; }

}  // namespace tessel
