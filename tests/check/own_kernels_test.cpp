// Tessel's GPU kernels under check: each is clean, and needs each of its barriers.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <regex>
#include <set>

// clang-format off
#include "check/deletable_barriers.hpp"  // before the kernels, whose barriers it takes over
#include "check/own_workloads.hpp"
// clang-format on

namespace tessel::own {
namespace {

/// Two have both warp widths. Each workload allocates its workspace within the check, which poisons it.
CheckOptions with_seeds(int first, int count) {
  CheckOptions options;
  options.seed = first;
  options.seeds = count;
  options.strict = true;
  return options;
}

/// Barriers and labels are found by their spelling, so a rename could hide them all, and leave nothing to test.
constexpr std::size_t least_barriers = 85;
constexpr std::size_t least_labels = 80;

struct Survey {
  std::vector<Report> reports;
  std::set<std::string> kernels;
  std::map<BarrierSite, std::vector<const Workload*>> users;
};

const Survey& survey() {
  static const Survey done = [] {
    Survey all;
    for (const Workload& workload : workloads()) {
      barriers().reached.clear();
      all.reports.push_back(check(workload.name, workload.body, with_seeds(1, 2)));
      all.kernels.insert(all.reports.back().kernels.begin(), all.reports.back().kernels.end());
      for (const BarrierSite& site : barriers().reached) {
        all.users[site].push_back(&workload);
      }
    }
    return all;
  }();
  return done;
}

TEST(OwnKernels, AreClean) {
  for (const Report& report : survey().reports) {
    EXPECT_THAT(report, is_clean());
  }
}

TEST(OwnKernels, DeletingAnyOneBarrierIsCaught) {
  ASSERT_GE(survey().users.size(), least_barriers);
  for (const auto& [site, users] : survey().users) {
    barriers().deleted = site;
    const auto catches = [](const Workload* user) {
      return !check(user->name, user->body, with_seeds(1, 1)).ok() ||
             !check(user->name, user->body, with_seeds(1, 2)).ok();
    };
    EXPECT_TRUE(std::any_of(users.begin(), users.end(), catches)) << site.first << ':' << site.second << " is needless";
  }
  barriers().deleted = {};
  std::cout << "deleted " << survey().users.size() << " barriers, one at a time\n";
}

/// A compiler cache may make __FILE__ relative, so the path starts at the include folder.
std::string place_in_headers(std::string_view file, int line) {
  return std::string(file.substr(file.rfind("include/tessel/"))) + ':' + std::to_string(line);
}

/// Keeps the workloads complete as kernels are added.
TEST(OwnKernels, TheWorkloadsReachEveryKernelAndBarrierInTheHeaders) {
  const std::filesystem::path headers = std::filesystem::path(TESSEL_HEADERS) / "tessel";
  if (!std::filesystem::exists(headers)) {
    GTEST_SKIP() << "the sources are not on this machine";
  }
  std::set<std::string> reached;
  for (const auto& [site, users] : survey().users) {
    reached.insert(place_in_headers(site.first, site.second));
  }
  const std::regex label("\"(tessel::(?!context)\\w+::\\w+)\"");
  const std::regex meeting(R"(team\.(barrier|sync_lanes)\(\);)");
  std::size_t barriers_in_headers = 0;
  std::set<std::string> labels_in_headers;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(headers)) {
    std::ifstream file(entry.is_regular_file() ? entry.path() : "");
    std::string text;
    for (int line = 1; std::getline(file, text); ++line) {
      if (std::smatch found;
          text.find("ProfilingRegion") == std::string::npos && std::regex_search(text, found, label)) {
        labels_in_headers.insert(found[1]);
        EXPECT_THAT(survey().kernels, testing::Contains(found[1].str())) << entry.path() << ':' << line;
      } else if (std::regex_search(text, meeting)) {
        ++barriers_in_headers;
        EXPECT_EQ(reached.count(place_in_headers(entry.path().string(), line)), 1U) << entry.path() << ':' << line;
      }
    }
  }
  EXPECT_GE(barriers_in_headers, least_barriers);
  EXPECT_GE(labels_in_headers.size(), least_labels);
}

}  // namespace
}  // namespace tessel::own
