// What makes a check livable: notes, suppressions, groups and call stacks, and the first kernel that differs.
// clang-format off
#include <tessel/check.hpp>  // first: it declares Reference's nested loops
// clang-format on

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "check/corpus/corpus.hpp"
#include "support/expect.hpp"

namespace tessel::triage {
namespace {

using testing::HasSubstr;
using Loop = Kokkos::RangePolicy<Reference>;
using Ints = Kokkos::View<int*, Kokkos::HostSpace>;

/// The report on a loop of 100 that calls step(x, i).
template <class Step>
Report check_loop(const Step& step, const CheckOptions& options = {}) {
  const auto body = [&](const Reference& exec, Outputs& /*out*/) {
    const Ints x("x", 100);
    Kokkos::parallel_for("loop", Loop(exec, 0, 100), [=](int i) { step(x, i); });
  };
  return check("loop", body, options);
}

TEST(StoresOfOneValue, AreANoteUnlessTheUserAsks) {
  const auto set_flag = [](const Ints& x, int /*i*/) { x(0) = 1; };
  const Report report = check_loop(set_flag);
  EXPECT_THAT(report, is_clean());
  EXPECT_EQ(report.notes.size(), 1U);
  EXPECT_THAT(testing::PrintToString(report), HasSubstr("note: race in kernel \"loop\", at x(0)"));
  CheckOptions options;
  options.strict = true;
  EXPECT_THAT(check_loop(set_flag, options), has_fault(Fault::race));
}

TEST(StoresOfOneValue, ExcuseNoOtherRace) {
  const Report one_differs = check_loop([](const Ints& x, int i) { x(0) = i == 50 ? 2 : 1; });
  EXPECT_THAT(one_differs, has_fault(Fault::race));
  EXPECT_TRUE(one_differs.notes.empty());
  EXPECT_THAT(check_loop([](const Ints& x, int i) { x(i) = x((i + 1) % 100); }), has_fault(Fault::race));  // all 0
  EXPECT_THAT(check_loop([](const Ints& x, int i) { i == 7 ? x(1) = x(0) : x(0) = 1; }), has_fault(Fault::race));
}

TEST(StoresOfOneValue, OfAStructAreJudgedOnceItIsCopied) {
  struct Wide {
    long words[5];
  };
  const auto copy_from = [](int sources) {
    return check("structs", [=](const Reference& exec, Outputs& /*out*/) {
      const Kokkos::View<Wide*, Kokkos::HostSpace> x("x", 3);
      x(2).words[4] = 1;
      Kokkos::parallel_for("copy", Loop(exec, 0, 10), [=](int i) { x(0) = x(1 + i % sources); });
    });
  };
  EXPECT_THAT(copy_from(1), is_clean());
  EXPECT_THAT(copy_from(2), has_fault(Fault::race));
}

void copy_half_filled(const Reference& exec, Outputs& out) {
  const Ints half = corpus::unwritten<Reference>("half", 8);
  const Ints copy("copy", 8);
  Kokkos::parallel_for("fill", Loop(exec, 0, 4), [=](int i) { half(i) = i; });
  Kokkos::parallel_for("copy whole", Loop(exec, 0, 8), [=](int i) { copy(i) = half(i); });
  out.add("used", Kokkos::subview(copy, std::pair(0, 4)));
}

TEST(Suppressions, OneLineSilencesAFinding) {
  EXPECT_THAT(check("half", copy_half_filled), has_fault(Fault::uninitialised));
  CheckOptions options;
  options.suppressions = {"uninitialised \"copy whole\" *"};
  const Report report = check("half", copy_half_filled, options);
  EXPECT_THAT(report, is_clean());
  EXPECT_EQ(report.suppressed, 1);
  options.suppressions = {"uninitialised fill *", "race * triage_test.cpp"};
  EXPECT_THAT(check("half", copy_half_filled, options), has_fault(Fault::uninitialised));
  options.suppressions = {"uninitialized * *"};
  EXPECT_TRUE(test::throws("the kind is \"uninitialized\"", [&] { return check("half", copy_half_filled, options); }));
}

TEST(Suppressions, DoNotHideAFaultThatStopsTheRun) {
  CheckOptions options;
  options.suppressions = {"* * *"};
  EXPECT_THAT(check_loop([](const Ints& x, int i) { x.data()[i + 2] = 1; }, options), has_fault(Fault::out_of_bounds));
}

TEST(Seeds, AFindingDoesNotCancelTheOthers) {
  const Report report = check("two faults", [](const Reference& exec, Outputs& /*out*/) {
    const Ints x("x", 2);
    Kokkos::parallel_for("always", Loop(exec, 0, 2), [=](int i) { x(0) = i; });
    Kokkos::parallel_for("wide warps", Loop(exec, 0, exec.options().lanes / 32), [=](int i) { x(1) = i; });
  });
  ASSERT_EQ(report.findings.size(), 2U) << report;
  EXPECT_EQ(report.findings[1].seed, 2U);
}

void lower(int& least, int value) { least = value < least ? value : least; }

TEST(Reports, GroupOneKernelsLinesAndShowTheCallers) {
  constexpr int first_line = __LINE__ + 2;
  const Report report = check_loop([](const Ints& x, int i) {
    lower(x(0), -i);
    x(1) += i;
    x(2) += x(1);
  });
  ASSERT_GE(report.findings.size(), 3U);
  const Witness& witness = report.findings[0].witnesses.at(1);
  ASSERT_FALSE(witness.callers.empty()) << report;
  EXPECT_EQ(witness.callers[0].line, first_line) << report;
  EXPECT_THAT(report.findings[0].launch.at(0).file, testing::EndsWith("triage_test.cpp"));
  EXPECT_THAT(testing::PrintToString(report),
              testing::ContainsRegex("1 fault\n.*Likewise for x at [^\n]*:[0-9]+, [0-9]+"));
}

TEST(Unrepeatable, NamesTheFirstKernelWhoseOutputDiffers) {
  const Report report = check("list", [](const Reference& exec, Outputs& out) {
    const Ints count("count", 1);
    const Ints list("list", 100);
    const Ints doubled("doubled", 100);
    Kokkos::parallel_for("clear", Loop(exec, 0, 100), [=](int i) { list(i) = -1; });
    Kokkos::parallel_for("append", Loop(exec, 0, 100),
                         [=](int i) { list(Kokkos::atomic_fetch_add(&count(0), 1)) = i; });
    Kokkos::parallel_for("double", Loop(exec, 0, 100), [=](int i) { doubled(i) = 2 * list(i); });
    out.add("doubled", doubled);
  });
  ASSERT_THAT(report, has_fault(Fault::unrepeatable));
  EXPECT_EQ(report.findings[0].kernel, "append");
  EXPECT_EQ(report.findings[0].view, "doubled");
  EXPECT_THAT(report.findings[0].explanation, HasSubstr("differs, in list."));
}

TEST(Unrepeatable, NamesAReductionWhoseResultDiffers) {
  const Report report = check("sum", [](const Reference& exec, Outputs& out) {
    float total = 0;
    Kokkos::parallel_reduce(
        "add up", Loop(exec, 0, 5000), [](int i, float& sum) { sum += 1 / (1 + static_cast<float>(i)); }, total);
    const Kokkos::View<float, Kokkos::HostSpace> kept("kept");
    Kokkos::parallel_for("keep", Loop(exec, 0, 1), [=](int /*i*/) { kept() = total; });
    out.add("kept", kept);
  });
  ASSERT_THAT(report, has_fault(Fault::unrepeatable));
  EXPECT_EQ(report.findings[0].kernel, "add up");
}

}  // namespace
}  // namespace tessel::triage
