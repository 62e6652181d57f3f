// What every test program's main does once Kokkos runs.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/spaces.hpp"

namespace tessel::test {

inline int run_tests(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    if (argument == "--lanes=64") {
      reference_options().lanes = 64;
    } else if (argument == "--small") {
      small_inputs_everywhere = true;
    }
  }
  const int status = RUN_ALL_TESTS();
  // A filter that matches nothing must not pass.
  return testing::UnitTest::GetInstance()->test_to_run_count() == 0 ? 1 : status;
}

}  // namespace tessel::test
