#include "check/corpus/corpus.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

namespace tessel::corpus {
namespace {

class Planted : public testing::TestWithParam<const Case*> {};

TEST_P(Planted, IsFoundAndItsTwinIsSilent) {
  const Case& planted = *GetParam();
  EXPECT_THAT(planted.check(false), is_clean());
  const Report report = planted.check(true);
  ASSERT_THAT(report, has_fault(planted.fault));
  EXPECT_EQ(report.findings[0].fault, planted.fault) << report;
  EXPECT_LE(report.findings.size(), 3U) << report;
  for (const Witness& witness : report.findings[0].witnesses) {
    if (witness.action != "has left the kernel") {
      EXPECT_THAT(witness.file, testing::HasSubstr("check/corpus/")) << report;
      EXPECT_GT(witness.line, 0) << report;
    }
  }
}

std::vector<const Case*> every_case() {
  std::vector<const Case*> all;
  for (const Case& planted : cases()) {
    all.push_back(&planted);
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(Corpus, Planted, testing::ValuesIn(every_case()),
                         [](const auto& planted) { return planted.param->name; });

TEST(Corpus, HasEveryKindOfFault) {
  std::map<Fault, int> counts;
  for (const Case& planted : cases()) {
    ++counts[planted.fault];
  }
  EXPECT_EQ(counts.size(), 8U);
  EXPECT_GE(cases().size(), 40U);
}

}  // namespace
}  // namespace tessel::corpus
