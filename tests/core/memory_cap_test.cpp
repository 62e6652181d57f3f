// Calls on a host space, in a process that may not have all the memory that they want.
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <memory>
#include <new>
#include <numeric>

#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

/// While it lives, no more than a few MiB can be allocated.
class MemoryCap {
 public:
  MemoryCap() {
    ballast_.reserve(1 << 16);
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &before_);
    const rlimit cap{pages * getpagesize() + 4 * mebibyte, before_.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_AS, &cap), 0);
    // The heap may have free memory of its own.
    while (char* const piece = new (std::nothrow) char[mebibyte]) {
      ballast_.emplace_back(piece);
    }
    ballast_.resize(ballast_.size() - 2);
  }
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap() { setrlimit(RLIMIT_AS, &before_); }

 private:
  static constexpr std::size_t mebibyte = 1 << 20;
  rlimit before_{};
  std::vector<std::unique_ptr<char[]>> ballast_;
};

TESSEL_SUITE_ON(UnderAMemoryCap, CpuSpaces);

TYPED_TEST(UnderAMemoryCap, AHistogramThrowsAndLaterCallsWork) {
#if defined(__SANITIZE_ADDRESS__) || !defined(__linux__)
  GTEST_SKIP() << "the address space cannot be capped here";
#endif
  constexpr int bins = 1 << 22;
  std::vector<int> all(bins);
  std::iota(all.begin(), all.end(), 0);
  const auto samples = upload<TypeParam>(all);
  const auto counts = upload<TypeParam>(std::vector<int>(bins, 7));
  const auto few = upload<TypeParam>(std::vector<int>(3));
  const Context<TypeParam>& context = this->context();
  context.release();
  histogram(context, samples, IntegerBins{0, 3}, few);  // the threads have started, and have a little scratch
  {
    const MemoryCap cap;
    EXPECT_THROW(histogram(context, samples, IntegerBins{0, bins}, counts), std::bad_alloc);
    histogram(context, samples, IntegerBins{0, 3}, few, {/*accumulate=*/true});
  }
  EXPECT_EQ(download(few), std::vector<int>(3, 2));
  EXPECT_TRUE(same_bits(download(counts), std::vector<int>(bins, 7)));
  histogram(context, samples, IntegerBins{0, bins}, counts);
  EXPECT_TRUE(same_bits(download(counts), std::vector<int>(bins, 1)));
}

}  // namespace
}  // namespace tessel::test
