#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <string>
#include <vector>

#include "support/spaces.hpp"

tessel::ReferenceOptions& tessel::test::reference_options() {
  static ReferenceOptions options;
  return options;
}

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    if (argument == "--lanes=64") {
      tessel::test::reference_options().lanes = 64;
    }
  }
  const int status = RUN_ALL_TESTS();
  // A filter that matches nothing must not pass.
  return testing::UnitTest::GetInstance()->test_to_run_count() == 0 ? 1 : status;
}
