// Bad data is neither lost nor masked by what follows from it.
#include <functional>
#include <limits>
#include <stdexcept>

#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

constexpr const char* permute_message = "tessel::permute: permutation holds an index that is not a row";

/// Returns keys that it has failed to put in order.
template <class Exec>
app::Vector<int, Exec> permute_badly(const Context<Exec>& context) {
  auto keys = upload<Exec>(std::vector{2, 0, 1});
  permute(context, upload<Exec>(std::vector{1, 2, 3}), keys);
  return keys;
}

template <class Exec>
void overflow_a_count(const Context<Exec>& context) {
  histogram(context, upload<Exec>(std::vector{0, 0, 0}), IntegerBins{0, 1},
            upload<Exec>(std::vector{std::numeric_limits<int>::max() - 1}), {/*accumulate=*/true});
}

TESSEL_SUITE(BadData);

TYPED_TEST(BadData, TheFirstIsReportedByWhicheverCallWaits) {
  const Context<TypeParam>& context = this->context();
  const auto reals = upload<TypeParam>(std::vector{1.0, 2.0});
  const auto offsets = upload<TypeParam>(std::vector<int>(4));
  for (const std::function<void()>& wait : std::vector<std::function<void()>>{
           [&] { context.wait(); }, [&] { context.release(); }, [&] { (void)sum(context, reals); },
           [&] { (void)find_bins(context, reals, 2); }}) {
    bin_offsets(context, permute_badly(context), offsets);
    overflow_a_count(context);
    EXPECT_TRUE(throws<std::runtime_error>(permute_message, wait));
    EXPECT_NO_THROW(wait());

    overflow_a_count(context);
    permute_badly(context);
    EXPECT_TRUE(throws<std::runtime_error>("tessel::histogram: accumulating", wait));
    EXPECT_NO_THROW(wait());
  }
}

TYPED_TEST(BadData, OutlastsGrowthAndAllButTheLastCopy) {
  {
    const Context<TypeParam> copy = this->context();
    permute_badly(copy);
    copy.reserve(1 << 20);
  }
  EXPECT_TRUE(throws<std::runtime_error>(permute_message, [&] { this->context().wait(); }));
}

TYPED_TEST(BadData, ThatIsNeverReportedStopsTheProgram) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // neither OpenMP nor a GPU survives a fork
  EXPECT_DEATH(permute_badly(Context(this->exec())), permute_message);
}

TYPED_TEST(BadData, IsOnlyPrintedIfAnExceptionIsInFlight) {
  testing::internal::CaptureStderr();
  const bool thrown = throws("the user's own", [&] {
    const Context context(this->exec());
    permute_badly(context);
    throw std::invalid_argument("the user's own");
  });
  EXPECT_NE(testing::internal::GetCapturedStderr().find(permute_message), std::string::npos);
  EXPECT_TRUE(thrown);
}

}  // namespace
}  // namespace tessel::test
