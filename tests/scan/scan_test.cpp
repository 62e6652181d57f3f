#include <numeric>
#include <tessel/scan.hpp>

#include "support/guarded.hpp"
#include "support/spaces.hpp"
#include "support/terms.hpp"

namespace tessel::test {
namespace {

/// As the manual defines it, after a zero. A tile has 32 KiB.
template <class Real>
std::vector<Real> plain_scan(const std::vector<Real>& terms) {
  const std::size_t sizes[] = {16, 256, 32768 / sizeof(Real)};
  std::vector<Real> results{0};
  Real sums[4] = {};  // within the run, the block and the tile, and of whole tiles
  for (const Real term : terms) {
    sums[0] += term;
    results.push_back(sums[3] + (sums[2] + (sums[1] + sums[0])));
    for (int level = 0; level < 3 && (results.size() - 1) % sizes[level] == 0; ++level) {
      sums[level + 1] += std::exchange(sums[level], 0);
    }
  }
  return results;
}

/// The last passes a GPU's window of tiles, and gives every CPU thread chunks.
std::vector<std::size_t> scan_sizes(std::size_t tile, std::size_t window) {
  return {0, 1, 15, 16, 17, 255, 256, 257, tile - 1, tile, tile + 1, 4 * tile, 17 * tile - 1, (window + 2) * tile + 5};
}

template <class Real, class Exec>
void follow_the_tree(const Context<Exec>& context) {
  std::size_t turn = 0;
  for (const std::size_t n : scan_sizes(32768 / sizeof(Real), small_inputs<Exec>() ? 128 : 700)) {
    const auto terms = rough_reals<Real>(n);
    const auto expected = plain_scan(terms);
    const Guarded<Real, Exec> in(terms, placements[turn % 3]);
    const Guarded<Real, Exec> out(std::vector<Real>(n + 1, 7), placements[turn++ / 2 % 3]);
    exclusive_scan(context, in.view(), out.view());
    EXPECT_TRUE(same_bits(out.values(), expected)) << n;
    inclusive_scan(context, in.view(), in.view());
    EXPECT_TRUE(same_bits(in.values(), std::vector(expected.begin() + 1, expected.end()))) << n;
  }
}

TESSEL_SUITE(Scans);

TYPED_TEST(Scans, DoublesFollowTheTree) { follow_the_tree<double>(this->context()); }
TYPED_TEST(Scans, FloatsFollowTheTree) { follow_the_tree<float>(this->context()); }

TYPED_TEST(Scans, SumsOfTermsThatAreNotNegativeNeverDescend) {
  auto terms = rough_reals<float>(100000);
  for (std::size_t i = 0; i < terms.size(); ++i) {
    terms[i] = i % 3 == 0 ? std::abs(terms[i]) : 1e-9F * static_cast<float>(i % 2);
  }
  const auto sums = upload<TypeParam>(terms);
  exclusive_scan(this->exec(), sums, sums);
  const auto found = download(sums);
  EXPECT_TRUE(std::is_sorted(found.begin(), found.end()));
  EXPECT_NEAR(found.back(), std::accumulate(terms.begin(), terms.end() - 1, 0.0), 1e-2);
}

TYPED_TEST(Scans, IntegersMayWidenAndTheTotalMayFollowThemInPlace) {
  for (const std::size_t n : scan_sizes(4096, 256)) {
    auto terms = integers_between<int>(n, -1000, 1000);
    const auto wide = upload<TypeParam>(std::vector<std::int64_t>(n));
    inclusive_scan(this->context(), upload<TypeParam>(terms), wide);
    std::vector<std::int64_t> expected(n);
    std::partial_sum(terms.begin(), terms.end(), expected.begin());
    EXPECT_TRUE(same_bits(download(wide), expected)) << n;

    terms.push_back(INT32_MAX);  // which is not read
    const Guarded<int, TypeParam> both(terms);
    exclusive_scan(this->context(), Kokkos::subview(both.view(), std::pair<std::size_t, std::size_t>(0, n)),
                   both.view());
    expected.insert(expected.begin(), 0);
    EXPECT_TRUE(same_bits(both.values(), std::vector<int>(expected.begin(), expected.end()))) << n;
    this->context().wait();
  }
}

TYPED_TEST(Scans, OnlyAResultThatOverflowsIsBadData) {
  const auto overflows = [&](const auto& terms, auto result, std::size_t results) {
    const auto out = upload<TypeParam>(std::vector(results, result));
    return bool(
        throws<std::runtime_error>("overflows", [&] { exclusive_scan(this->exec(), upload<TypeParam>(terms), out); }));
  };
  for (const std::size_t place : {1, 16, 8191, 8192, 150000}) {
    std::vector<int> terms(150001);
    terms[0] = INT32_MAX;
    terms[place] = 1;
    EXPECT_TRUE(overflows(terms, 0, terms.size() + 1)) << place;
    EXPECT_EQ(overflows(terms, 0, terms.size()), place + 1 < terms.size()) << place;
    EXPECT_FALSE(overflows(terms, std::int64_t{}, terms.size() + 1)) << place;
  }
  std::vector<int> swinging(20000);
  swinging[0] = INT32_MIN;
  swinging[9000] = swinging[9001] = INT32_MAX;  // their run's total does not fit, but no result is that
  EXPECT_FALSE(overflows(swinging, 0, swinging.size()));
  EXPECT_TRUE(overflows(std::vector{INT32_MIN, -1}, 0, 3));
  EXPECT_TRUE(overflows(std::vector{200, 56}, std::uint8_t{}, 3));
  EXPECT_FALSE(overflows(std::vector{200, 55}, std::uint8_t{}, 3));
  EXPECT_TRUE(overflows(std::vector{256, 0}, std::uint8_t{}, 3));
  EXPECT_TRUE(overflows(std::vector{-1, 0}, std::uint8_t{}, 3));
}

template <int Maps, class Exec>
void compose_in_order(const Context<Exec>& context, std::size_t tile, std::size_t window) {
  const Affine<Maps> start(9);  // no identity, so it shows if it is joined twice
  for (const std::size_t n : scan_sizes(tile, window)) {
    const auto maps = affine_maps<Maps>(n);
    std::vector<Affine<Maps>> expected{start};
    for (const auto& map : maps) {
      expected.push_back(Compose()(expected.back(), map));
    }
    const auto in = upload<Exec>(maps);
    const auto out = upload<Exec>(affine_maps<Maps>(n + 1));
    exclusive_scan(context, in, out, start, Compose());
    EXPECT_TRUE(download(out) == expected) << n << " of " << Maps;
    inclusive_scan(context, in, in, start, Compose());
    EXPECT_TRUE(download(in) == std::vector(expected.begin() + 1, expected.end())) << n << " of " << Maps;
  }
}

TYPED_TEST(Scans, AnOperationSeesTheTermsInOrder) {
  compose_in_order<3>(this->context(), 1024, 32);
  compose_in_order<8>(this->context(), 512, 32);
}

TYPED_TEST(Scans, ComplexNumbersAndFlagsAreTaken) {
  using Complex = Kokkos::complex<double>;
  const auto numbers = upload<TypeParam>(std::vector<Complex>(5000, Complex(1, -2)));
  inclusive_scan(this->context(), numbers, numbers);
  EXPECT_EQ(download(numbers).back(), Complex(5000, -10000));
  const auto bytes = upload<TypeParam>(std::vector<std::uint8_t>{1, 0, 1, 1});
  const auto places = upload<TypeParam>(std::vector<int>(5));
  exclusive_scan(this->context(), app::Vector<bool, TypeParam>(reinterpret_cast<bool*>(bytes.data()), 4), places);
  EXPECT_EQ(download(places), (std::vector{0, 1, 1, 2, 3}));
}

TYPED_TEST(Scans, BadArgumentsThrowWithNothingWritten) {
  const auto five = upload<TypeParam>(std::vector{1, 2, 3, 4, 5});
  const auto part = [&](int begin, int end) { return Kokkos::subview(five, std::pair(begin, end)); };
  EXPECT_TRUE(
      throws("out has 3 elements but in has 2", [&] { inclusive_scan(this->context(), part(0, 2), part(2, 5)); }));
  EXPECT_TRUE(
      throws("out has 2 elements but in has 3", [&] { exclusive_scan(this->context(), part(0, 3), part(3, 5)); }));
  EXPECT_TRUE(throws("overlap", [&] { inclusive_scan(this->context(), part(0, 4), part(1, 5)); }));
  EXPECT_EQ(download(five), (std::vector{1, 2, 3, 4, 5}));
}

}  // namespace
}  // namespace tessel::test
