// The expectation for a kernel that has no fault.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <tessel/check.hpp>

namespace tessel::features {

/// The check must be clean, with the outputs held against Serial's.
template <class Body>
void expect_serials_results(const Body& body) {
  const Report report = check("features", body);
  EXPECT_THAT(report, is_clean());
  EXPECT_THAT(report.compared, testing::Contains(std::string(Kokkos::Serial::name())));
}

}  // namespace tessel::features
