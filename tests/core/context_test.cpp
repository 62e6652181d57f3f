#include <tessel/context.hpp>
#include <utility>

#include "support/events.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

TESSEL_SUITE(Contexts);

TYPED_TEST(Contexts, ReserveReleaseAndMove) {
  Context first(this->exec());
  EXPECT_EQ(first.bytes(), 0U);
  first.reserve(1000);
  first.reserve(10);
  EXPECT_EQ(first.bytes(), 1000U);

  Context second(std::move(first));
  EXPECT_EQ(second.bytes(), 1000U);
  Context third(this->exec());
  third = std::move(second);
  EXPECT_EQ(third.bytes(), 1000U);
  third.release();
  EXPECT_EQ(third.bytes(), 0U);

  const auto keys = upload<TypeParam>(std::vector{2, 1});
  sort(third, keys);
  third.wait();
  EXPECT_EQ(download(keys), (std::vector{1, 2}));
}

TYPED_TEST(Contexts, WorkspaceGrowsGeometrically) {
  auto& workspace = detail::ContextAccess::workspace(this->context());
  const Events events = events_of([&] {
    for (std::size_t bytes = 1000; bytes <= 10000000; bytes += 1000) {
      workspace.acquire(bytes);
    }
  });
  EXPECT_LE(events.allocations.size(), 25U);
  EXPECT_EQ(events.allocations.at(0), "tessel::context::workspace");
}

TYPED_TEST(Contexts, AFailedAllocationLeavesItUsable) {
  EXPECT_ANY_THROW(this->context().reserve(std::size_t{1} << 60));
  EXPECT_TRUE(throws("address space", [&] { this->context().reserve(~std::size_t{0}); }));
  this->context().reserve(64);
  EXPECT_EQ(this->context().bytes(), 64U);
}

}  // namespace
}  // namespace tessel::test
