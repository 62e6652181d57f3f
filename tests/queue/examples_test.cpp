// clang-format off
#include "support/spaces.hpp"  // first: it declares Reference's nested loops
// clang-format on

#include <algorithm>
#include <numeric>
#include <random>

#include "examples/adaptive_mandelbrot.hpp"
#include "examples/quicksort.hpp"
#include "support/guarded.hpp"

namespace tessel::test {
namespace {

/// Sorts fresh keys below `limit` again and again, through one Context.
template <class Exec>
testing::AssertionResult sorts_in_a_row(Context<Exec>& context, int sorts, int n, std::uint32_t limit = ~0U) {
  const auto keys = app::uninitialized<Exec, int>(n);
  const examples::Quicksort<typename Exec::memory_space> quicksort(keys);
  std::mt19937 random(n);
  std::vector<int> values(n);
  for (int round = 0; round < sorts; ++round) {
    std::generate(values.begin(), values.end(), [&] { return static_cast<int>(random() % limit); });
    app::overwrite(keys, values);
    quicksort.run(context, {0, std::is_same_v<Exec, Reference> ? 16 : 0});
    context.wait();
    std::sort(values.begin(), values.end());
    if (auto same = same_bits(download(keys), values); !same) {
      return same << " in sort " << round;
    }
  }
  return testing::AssertionSuccess();
}

TESSEL_SUITE(TaskExamples);

TYPED_TEST(TaskExamples, FoundingCaseQuicksortInARow) {
  EXPECT_TRUE(sorts_in_a_row(this->context(), small_inputs<TypeParam>() ? 4 : 40, 18000));
}

TYPED_TEST(TaskExamples, QuicksortOfFewOrEqualKeys) {
  for (const int n : {0, 1, 2, 32, 33, 5000}) {
    for (const std::uint32_t limit : {1U, 3U, 1000U}) {
      EXPECT_TRUE(sorts_in_a_row(this->context(), 1, n, limit)) << n << " keys below " << limit;
    }
  }
}

template <class Layout, class Exec>
std::vector<int> subdivided(const Exec& exec, std::size_t rows, std::size_t cols) {
  const auto pixels = upload<Exec>(std::vector<int>(rows * cols, -1));
  const examples::AdaptiveMandelbrot picture(app::as_grid<Layout>(pixels, rows, cols), 128);
  picture.draw(exec, 60, {0, 32, 1000});
  return download(pixels);
}

TYPED_TEST(TaskExamples, AdaptiveMandelbrotIsSerialsAndNearlyThePlainOne) {
  using Layout = Kokkos::LayoutLeft;
  for (const auto& [rows, cols] : {std::pair{2, 2}, {3, 700}, {301, 390}}) {
    const std::vector<int> adaptive = subdivided<Layout>(this->exec(), rows, cols);
    EXPECT_TRUE(same_bits(adaptive, subdivided<Layout>(Kokkos::Serial(), rows, cols)));
    std::vector<int> plain(adaptive.size());
    examples::mandelbrot(Kokkos::Serial(), app::Grid<int, Kokkos::Serial, Layout>(plain.data(), rows, cols), 16, 60);
    const int differing =
        std::inner_product(plain.begin(), plain.end(), adaptive.begin(), 0, std::plus<>(), std::not_equal_to<>());
    EXPECT_LE(differing, rows * cols / 10000);
    EXPECT_EQ(std::count(adaptive.begin(), adaptive.end(), -1), 0);
  }
}

TESSEL_SUITE(StressQuicksort);

TYPED_TEST(StressQuicksort, FoundingCaseFourThousandInARow) {
  EXPECT_TRUE(sorts_in_a_row(this->context(), small_inputs<TypeParam>() ? 400 : 4000, 18000));
}

TYPED_TEST(StressQuicksort, FoundingCaseAtFourMillionKeys) {
  EXPECT_TRUE(sorts_in_a_row(this->context(), small_inputs<TypeParam>() ? 1 : 5, 4000000));
}

}  // namespace
}  // namespace tessel::test
