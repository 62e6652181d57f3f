// The library's copies of the templates come first in the link. If they are plain, a check must not pass.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "check/mixed_link/kernels.hpp"

namespace tessel::mixed {
namespace {

constexpr Fault expected = TESSEL_LIBRARY_IS_PLAIN ? Fault::unchecked : Fault::race;

TEST(MixedLink, AKernelInTheLibraryNeverPasses) {
  EXPECT_THAT(check("library", [](const Reference& /*exec*/, Outputs& /*out*/) { use_templates(Ints("x", 5)); }),
              has_fault(expected));
}

// The compiler may also inline or clone a template, and the race is then seen.
TEST(MixedLink, AKernelWithTwoCopiesNeverPasses) {
  EXPECT_THAT(check("kernel", [](const Reference& exec, Outputs& /*out*/) { racy_fill(exec, Ints("x", 5)); }),
              testing::AnyOf(has_fault(expected), has_fault(Fault::race)));
}

TEST(MixedLink, AHelperWithTwoCopiesNeverPasses) {
  const auto body = [](const Reference& exec, Outputs& /*out*/) {
    const Ints x("x", 5);
    void (*volatile const helper)(int*, int) = store<int>;
    Kokkos::parallel_for("helper", Kokkos::RangePolicy<Reference>(exec, 0, 10),
                         [x, call = helper](int i) { call(&x(i / 2), i); });
  };
  EXPECT_THAT(check("helper", body), has_fault(expected));
}

}  // namespace
}  // namespace tessel::mixed
