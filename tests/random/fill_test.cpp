#include <array>
#include <cmath>
#include <limits>
#include <tessel/fill.hpp>
#include <tessel/random.hpp>

#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

/// The first n elements of a fill as the manual defines it: draw(random) on each one's own stream.
template <class Draw>
auto plain_fill(std::size_t n, const FillOptions& options, const Draw& draw) {
  std::vector<std::invoke_result_t<Draw, Random>> values(n);
  for (std::size_t i = 0; i < n; ++i) {
    values[i] = draw(Random(options.seed ^ 0x66696C6C76696577, options.first_index + i, options.step));
  }
  return values;
}

template <class Real, class Exec>
void check_real_fills(const Exec& exec, std::size_t n, Placement placement) {
  const FillOptions options{n, 3, (std::uint64_t{1} << 32) - 7};
  const Guarded<Real, Exec> values(std::vector<Real>(n), placement);
  fill_uniform(exec, values.view(), -3, 4, options);
  EXPECT_TRUE(same_bits(values.values(), plain_fill(n, options, [](Random random) {
                          return rounded_product(Real{7}, random.uniform<Real>()) - 3;
                        })));
  fill_normal(exec, values.view(), 10, 3, options);
  EXPECT_TRUE(same_bits(values.values(), plain_fill(n, options, [](Random random) {
                          return rounded_product(Real{3}, random.normal<Real>()) + 10;
                        })));
}

template <class Integer, class Exec>
void check_integer_fill(const Exec& exec, Integer least, Integer most, Placement placement) {
  const Guarded<Integer, Exec> values(std::vector<Integer>(1000), placement);
  fill_integers(exec, values.view(), least, most, {5, 6, 7});
  EXPECT_TRUE(same_bits(values.values(),
                        plain_fill(1000, {5, 6, 7}, [&](Random random) { return random.between(least, most); })));
}

TESSEL_SUITE(Fills);

TYPED_TEST(Fills, EachElementHasItsOwnStream) {
  for (const Placement placement : placements) {
    for (const std::size_t n : {0, 1, 20001}) {
      check_real_fills<float>(this->exec(), n, placement);
      check_real_fills<double>(this->exec(), n, placement);
    }
    check_integer_fill<std::int8_t>(this->exec(), -100, 127, placement);
    check_integer_fill<int>(this->exec(), -4, -4, placement);
    check_integer_fill<std::int64_t>(this->exec(), INT64_MIN, INT64_MAX, placement);
    check_integer_fill<std::int64_t>(this->exec(), INT64_MIN, 1, placement);  // half of the draws are rejected
  }
}

/// A GPU's thread then takes many elements, and the streams' numbers pass 2^32 among them.
TYPED_TEST(Fills, LargeFillsHaveTheSameStreams) {
  const int rows = small_inputs<TypeParam>() ? 30011 : 2000003;
  const FillOptions options{1, 2, (std::uint64_t{1} << 32) - rows};
  const auto expected = plain_fill(3 * rows, options, [](Random random) { return random.between(0, 2000000000); });
  const auto values = upload<TypeParam>(std::vector<int>(3 * rows));
  fill_integers(this->exec(), values, 0, 2000000000, options);
  EXPECT_TRUE(same_bits(download(values), expected));
  fill_integers(this->exec(), app::as_grid<Kokkos::LayoutLeft>(values, rows, 3), 0, 2000000000, options);
  std::vector<int> by_columns(expected.size());
  for (int i = 0; i < 3 * rows; ++i) {
    by_columns[i % 3 * rows + i / 3] = expected[i];
  }
  EXPECT_TRUE(same_bits(download(values), by_columns));
  check_real_fills<float>(this->exec(), 3 * rows, {});
  check_real_fills<double>(this->exec(), 3 * rows, {});
}

TYPED_TEST(Fills, ValuesFollowTheIndicesInAnyLayout) {
  using Box = Kokkos::View<int***, Kokkos::LayoutStride, typename TypeParam::memory_space>;
  using Strides = std::array<int, 3>;
  for (const int middle : {1, 4}) {
    const auto numbered = plain_fill(3 * middle * 5, {1}, [](Random random) { return random.between(1, 1000); });
    for (const Strides& strides :
         {Strides{1, 3, 3 * middle}, {5 * middle, 5, 1}, {5, 15, 1}, {2, 7, 30}, {40, 10, 2}}) {
      const Guarded<int, TypeParam> storage(std::vector<int>(200));
      const Kokkos::LayoutStride layout(3, strides[0], middle, strides[1], 5, strides[2]);
      fill_integers(this->exec(), Box(storage.view().data(), layout), 1, 1000, {1});
      std::vector<int> expected(200);
      for (int i = 0; i < 3 * middle * 5; ++i) {
        expected[i / 5 / middle * strides[0] + i / 5 % middle * strides[1] + i % 5 * strides[2]] = numbered[i];
      }
      EXPECT_EQ(storage.values(), expected);
    }
  }
  const auto one = upload<TypeParam>(std::vector{0});
  fill_integers(this->exec(), app::as_scalar(one), 1, 1000, {1});
  EXPECT_EQ(download(one), plain_fill(1, {1}, [](Random random) { return random.between(1, 1000); }));
}

// Half of all first draws round to the upper end.
TYPED_TEST(Fills, UniformNeverReachesItsUpperEnd) {
  const auto values = upload<TypeParam>(std::vector<float>(1000));
  fill_uniform(this->exec(), values, 1, std::nextafter(1.0F, 2.0F));
  EXPECT_EQ(download(values), std::vector<float>(1000, 1));
}

TYPED_TEST(Fills, BadArgumentsChangeNothing) {
  using Limits = std::numeric_limits<double>;
  const auto reals = upload<TypeParam>(std::vector{5.0});
  const auto bytes = upload<TypeParam>(std::vector<std::int8_t>{5});
  const auto uniform = [&](double low, double high) {
    return [&, low, high] { fill_uniform(this->exec(), reals, low, high); };
  };
  const auto normal = [&](double mean, double deviation) {
    return [&, mean, deviation] { fill_normal(this->exec(), reals, mean, deviation); };
  };
  EXPECT_TRUE(throws("the range is [1, 1)", uniform(1, 1)));
  EXPECT_TRUE(throws("the range is [0, nan)", uniform(0, Limits::quiet_NaN())));
  EXPECT_TRUE(throws("finite width", uniform(Limits::lowest(), Limits::max())));
  EXPECT_TRUE(throws("mean is inf", normal(Limits::infinity(), 1)));
  EXPECT_TRUE(throws("deviation is -1", normal(0, -1)));
  EXPECT_TRUE(throws("deviation is nan", normal(0, Limits::quiet_NaN())));
  EXPECT_TRUE(throws("least is 2 but most is -1", [&] { fill_integers(this->exec(), bytes, 2, -1); }));
  EXPECT_EQ(download(reals)[0], 5);
  EXPECT_EQ(download(bytes)[0], 5);
}

}  // namespace
}  // namespace tessel::test
