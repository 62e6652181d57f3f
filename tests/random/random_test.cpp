#include <algorithm>
#include <array>
#include <cmath>
#include <tessel/random.hpp>

#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

using Words = std::vector<std::uint32_t>;

template <class Exec>
Words philox_on(const Exec& exec, const PhiloxCounter& counter, const PhiloxKey& key) {
  const auto words = app::uninitialized<Exec, std::uint32_t>(4);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, 4), KOKKOS_LAMBDA(int i) { words(i) = philox(counter, key)[i]; });
  return download(words);
}

TESSEL_SUITE(RandomNumbers);

// The first three are Random123's known answers, and the last is the C++ standard's check value for philox4x32.
TYPED_TEST(RandomNumbers, PhiloxGivesThePublishedWords) {
  constexpr std::uint32_t ones = 0xffffffff;
  EXPECT_EQ(philox_on(this->exec(), {{0, 0, 0, 0}}, {{0, 0}}), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(philox_on(this->exec(), {{ones, ones, ones, ones}}, {{ones, ones}}),
            (Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(philox_on(this->exec(), {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}, {{0xa4093822, 0x299f31d0}}),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
  EXPECT_EQ(philox_on(this->exec(), {{2499, 0, 0, 0}}, {{20111115, 0}})[3], 1955073260U);
}

/// Five draws from each stream: bits twice, below, and the bits of two uniforms.
template <class Exec>
std::vector<std::uint64_t> draws_on(const Exec& exec, int streams) {
  const auto draws = app::uninitialized<Exec, std::uint64_t>(std::size_t{5} * streams);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, streams), KOKKOS_LAMBDA(int i) {
        Random random(42, i, 7);
        std::uint64_t* const own = &draws(5 * i);
        own[0] = random.bits();
        own[1] = random.bits();
        own[2] = random.below((std::uint64_t{1} << 63) + i);
        own[3] = detail::bit_cast<std::uint64_t>(random.uniform<double>());
        own[4] = detail::bit_cast<std::uint32_t>(random.uniform<float>());
      });
  return download(draws);
}

TYPED_TEST(RandomNumbers, DrawsEqualSerials) {
  EXPECT_TRUE(same_bits(draws_on(this->exec(), 5000), draws_on(Kokkos::Serial(), 5000)));
}

TYPED_TEST(RandomNumbers, NoTwoStreamsStartAlike) {
  const auto draws = draws_on(this->exec(), 1 << 21);
  std::vector<std::pair<std::uint64_t, std::uint64_t>> starts;
  for (std::size_t i = 0; i < draws.size(); i += 5) {
    starts.emplace_back(draws[i], draws[i + 1]);
  }
  std::sort(starts.begin(), starts.end());
  EXPECT_TRUE(std::adjacent_find(starts.begin(), starts.end()) == starts.end());
}

TEST(RandomOnHost, UsesTheDocumentedCounterAndKey) {
  Random random(0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3);
  random.seek(0x243f6a88);
  EXPECT_EQ(random.bits(), 0x94fdccebd16cfe09U);
  EXPECT_EQ(random.position(), 0x243f6a89U);
  random.seek(0x243f6a88);
  EXPECT_EQ(random.uniform<double>(), static_cast<double>(0x94fdccebd16cfe09U >> 11) / 0x1p53);
  random.seek(0x243f6a88);
  EXPECT_EQ(random.uniform<float>(), 0x94fdcc / 0x1p24F);
}

// With n = 3 * 2^62, a multiply without rejection would give multiples of 3 half of the time.
TEST(RandomOnHost, BelowHasNoBias) {
  Random random(5);
  std::array<int, 3> residues{};
  for (int i = 0; i < 30000; ++i) {
    ++residues[random.below(std::uint64_t{3} << 62) % 3];
  }
  for (const int count : residues) {
    EXPECT_NEAR(count, 10000, 400);
  }
  EXPECT_EQ(random.below(0), 0U);
  EXPECT_EQ(random.below(1), 0U);
}

TEST(RandomOnHost, UniformNeverReachesOne) {
  EXPECT_LT(detail::unit_fraction<float>(~std::uint64_t{0}), 1.0F);
  EXPECT_LT(detail::unit_fraction<double>(~std::uint64_t{0}), 1.0);
}

}  // namespace
}  // namespace tessel::test
