#include <tessel/context.hpp>
#include <utility>

#include "support/events.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {

/// A user's class, whose kernels capture all of it.
template <class Exec>
class Simulation {
 public:
  Simulation(Context<Exec> context, const std::vector<int>& keys)
      : context_(std::move(context)), keys_(upload<Exec>(keys)) {}

  /// Negates the keys, sorts them, and returns their sum.
  [[nodiscard]] int step() const {
    const Kokkos::RangePolicy<Exec> all(context_.space(), 0, keys_.size());
    Kokkos::parallel_for(
        all, KOKKOS_CLASS_LAMBDA(int i) { keys_(i) = -keys_(i); });
    sort(context_, keys_);
    int total = 0;
    Kokkos::parallel_reduce(
        all, KOKKOS_CLASS_LAMBDA(int i, int& part) { part += keys_(i); }, total);
    return total;
  }

  [[nodiscard]] std::vector<int> keys() const { return download(keys_); }

 private:
  Context<Exec> context_;
  app::Vector<int, Exec> keys_;
};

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
  auto workspace = detail::ContextAccess::workspace(this->context());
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

TYPED_TEST(Contexts, CopiesShareTheWorkspaceAndKernelsCaptureThem) {
  Context copy(this->exec());
  {
    const Context first(this->exec());
    copy = first;
    first.reserve(1000);
  }
  EXPECT_EQ(copy.bytes(), 1000U);

  const Simulation<TypeParam> simulation(copy, {1, 3, 2});
  EXPECT_EQ(simulation.step(), -6);
  EXPECT_EQ(simulation.keys(), (std::vector{-3, -2, -1}));
}

}  // namespace
}  // namespace tessel::test
