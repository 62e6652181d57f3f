#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <set>
#include <tessel/detail/core/footprint.hpp>
#include <vector>

namespace tessel::test {
namespace {

using detail::Footprint;

/// No byte is touched, so the memory need not exist.
Footprint footprint_at(std::int64_t address, std::int64_t element_bytes, const std::vector<Footprint::Axis>& axes) {
  Footprint memory;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  memory.start(reinterpret_cast<const void*>(address + 4096), element_bytes);
  for (const auto& [stride, last] : axes) {
    memory.repeat(last + 1, stride);
  }
  return memory;
}

TEST(Overlap, IsThatOfTheSetsOfBytes) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  const auto below = [&](int n) { return static_cast<std::int64_t>(random() % n); };
  const auto draw = [&](std::set<std::int64_t>& bytes) {
    const std::int64_t element = std::int64_t{1} << below(3);
    const std::int64_t address = below(150);
    for (std::int64_t i = 0; i < element; ++i) {
      bytes.insert(address + i);
    }
    std::vector<Footprint::Axis> axes(below(5));
    for (Footprint::Axis& axis : axes) {
      axis = {element * below(40), below(30) == 0 ? -1 : below(4)};
      std::set<std::int64_t> repeated;
      for (const std::int64_t byte : bytes) {
        for (std::int64_t i = 0; i <= axis.last; ++i) {
          repeated.insert(byte + i * axis.stride);
        }
      }
      bytes = repeated;
    }
    return footprint_at(address, element, axes);
  };
  int overlapping = 0;
  constexpr int pairs = 30000;
  for (int pair = 0; pair < pairs; ++pair) {
    std::set<std::int64_t> ones;
    std::set<std::int64_t> others;
    const Footprint one = draw(ones);
    const Footprint other = draw(others);
    const std::size_t apart = ones.size() + others.size();
    ones.merge(others);
    ASSERT_EQ(one.overlaps(other), ones.size() < apart) << "pair " << pair;
    ASSERT_EQ(other.overlaps(one), ones.size() < apart) << "pair " << pair;
    overlapping += ones.size() < apart ? 1 : 0;
  }
  EXPECT_GT(overlapping, pairs / 10);
  EXPECT_LT(overlapping, pairs * 9 / 10);
}

TEST(Overlap, OfViewsFarTooLargeToWalk) {
  constexpr std::int64_t many = std::int64_t{1} << 50;
  const Footprint evens = footprint_at(0, 8, {{16, many}});
  EXPECT_FALSE(evens.overlaps(footprint_at(8, 8, {{48, many}})));
  EXPECT_TRUE(evens.overlaps(footprint_at(8, 8, {{56, many}})));

  // Halves of a rank-8 box of 100^8 elements, cut across each dimension in turn.
  for (int cut = 0; cut < Footprint::max_rank; ++cut) {
    std::vector<Footprint::Axis> axes;
    for (std::int64_t d = 0, stride = 8; d < Footprint::max_rank; ++d, stride *= 100) {
      axes.push_back({stride, d == cut ? 49 : 99});
    }
    EXPECT_FALSE(footprint_at(0, 8, axes).overlaps(footprint_at(50 * axes[cut].stride, 8, axes)));
    EXPECT_TRUE(footprint_at(0, 8, axes).overlaps(footprint_at(49 * axes[cut].stride, 8, axes)));
  }
}

}  // namespace
}  // namespace tessel::test
