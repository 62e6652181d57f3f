// What every test program's main does once Kokkos runs.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/spaces.hpp"
#include "support/told_device.hpp"

namespace tessel::test {

inline int run_tests(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
#ifdef KOKKOS_ENABLE_CUDA
  ToldDevice told;
#endif
  const std::string limits_flag = "--limits=";
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    if (argument == "--lanes=64") {
      reference_options().lanes = 64;
    } else if (argument == "--small") {
      small_inputs_everywhere = true;
    } else if (argument.rfind(limits_flag, 0) == 0) {
      const detail::Device& device = *detail::reference::find_device("test", argument.substr(limits_flag.size()));
      reference_options().device = device.name;
      reference_options().lanes = device.lanes;
#ifdef KOKKOS_ENABLE_CUDA
      if (device.vendor == detail::Vendor::nvidia) {
        told.take_limits(device);
      }
#endif
    }
  }
  const int status = RUN_ALL_TESTS();
  // A filter that matches nothing must not pass.
  return testing::UnitTest::GetInstance()->test_to_run_count() == 0 ? 1 : status;
}

}  // namespace tessel::test
