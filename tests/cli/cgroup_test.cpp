// The command finds its cgroup's memory limit, here in mock /proc and /sys folders.
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "cli/io/memory.hpp"

namespace {

class CgroupLimit : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& name, const std::string& content) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name) << content << '\n';
  }

  [[nodiscard]] std::optional<std::size_t> limit() const { return tessel::cli::cgroup_memory_limit(root_); }

 private:
  std::filesystem::path root_ = testing::TempDir() + "tessel-cgroup-" + std::to_string(getpid());
};

TEST_F(CgroupLimit, IsTheLeastOfTheAncestors) {
  write("proc/self/cgroup", "0::/jobs/17/step");
  write("sys/fs/cgroup/jobs/memory.max", "9000");
  write("sys/fs/cgroup/jobs/17/memory.max", "4096");
  write("sys/fs/cgroup/jobs/17/step/memory.max", "max");
  write("sys/fs/cgroup/jobs/18/memory.max", "1");
  EXPECT_EQ(limit(), 4096U);
}

TEST_F(CgroupLimit, IsTheMemoryControllersInVersionOne) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job\n0::/");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "8192");
  write("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1");
  EXPECT_EQ(limit(), 8192U);
}

TEST_F(CgroupLimit, IsAtTheTopInAContainer) {
  write("proc/self/cgroup", "4:memory:/docker/abc");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2048");
  EXPECT_EQ(limit(), 2048U);
}

TEST_F(CgroupLimit, MayBeAbsent) {
  EXPECT_FALSE(limit());
  write("proc/self/cgroup", "0::/");
  write("sys/fs/cgroup/memory.max", "max");
  EXPECT_FALSE(limit());
}

}  // namespace
