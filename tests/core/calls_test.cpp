// What every call promises, tried on the golden cases.
#include <random>
#include <thread>

#include "common/transfer.hpp"
#include "golden/golden_cases.hpp"
#include "golden/pinned.hpp"
#include "support/events.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

using app::GoldenCase;
using app::make_golden_cases;
using app::pinned_digests;

struct DoNothing {
  KOKKOS_FUNCTION void operator()(int /*index*/) const {}
};

TESSEL_SUITE(Calls);

TYPED_TEST(Calls, GiveThePinnedDigests) {
  app::Digests pinned = pinned_digests();
  const std::vector<GoldenCase> cases = make_golden_cases(this->context());
  EXPECT_EQ(cases.size(), pinned.size());
  for (const GoldenCase& golden : cases) {
    golden.reset();
    const std::uint64_t before = golden.digest();
    poison_workspace(this->context());
    golden.call();
    EXPECT_NE(golden.digest(), before) << golden.name;
    EXPECT_EQ(golden.digest(), pinned[golden.name]) << golden.name;
  }
}

TYPED_TEST(Calls, WhenWarmAreLabelledAndStayOnTheInstanceAndNeitherAllocateNorWait) {
  Context context(two_instances(this->exec()).second);
  const std::set<std::uint32_t> instance =
      events_of([&] {
        Kokkos::parallel_for("here", Kokkos::RangePolicy<TypeParam>(context.space(), 0, 0), DoNothing());
      }).instances;
  for (const GoldenCase& golden : make_golden_cases(context)) {
    SCOPED_TRACE(golden.name);
    golden.reset();
    golden.call();
    golden.reset();
    const Events events = events_of(golden.call);
    context.wait();
    EXPECT_EQ(events.allocations, std::vector<std::string>{});
    EXPECT_EQ(events.fences, std::vector<std::string>{});
    EXPECT_EQ(events.instances, instance);
    for (const std::string& label : events.kernels) {
      EXPECT_TRUE(label.rfind("tessel::", 0) == 0 || label == "mandelbrot" || label == "quicksort") << label;
    }
  }
}

TYPED_TEST(Calls, LaunchTheirKernelsInProfilingRegions) {
  for (const GoldenCase& golden : make_golden_cases(this->context())) {
    SCOPED_TRACE(golden.name);
    golden.reset();
    const Events events = events_of(golden.call);
    EXPECT_EQ(events.open_regions, 0);
    for (const std::string& label : events.kernels_outside_regions) {
      EXPECT_EQ(label.rfind("tessel::golden", 0), 0U) << label;  // the case's own kernel
    }
  }
  this->context().wait();
}

TYPED_TEST(Calls, CloseTheirRegionWhenTheyThrow) {
  const auto keys = app::upload<TypeParam>(std::vector<int>(3));
  const Events events =
      events_of([&] { EXPECT_THROW(sort_by_key(this->context(), keys, keys), std::invalid_argument); });
  EXPECT_EQ(events.regions, std::vector<std::string>{"tessel::sort_by_key"});
  EXPECT_EQ(events.open_regions, 0);
}

TYPED_TEST(Calls, LeaveTheDataWholeWhicheverAllocationFails) {
  Context<TypeParam>& context = this->context();
  int failures = 0;
  for (const GoldenCase& golden : make_golden_cases(context)) {
    const std::uint64_t result = golden.run();  // Kokkos now has its own scratch
    for (int allowed = 0;; ++allowed, ++failures) {
      golden.reset();
      const std::uint64_t before = golden.digest();
      context.release();
      const bool failed = fails_after_allocations(allowed, golden.call);
      EXPECT_EQ(golden.digest(), failed ? before : result) << golden.name << ", after " << allowed << " allocations";
      if (!failed) {
        break;
      }
    }
  }
  EXPECT_GE(failures, 8);
}

/// Both calls of a round are queued before either is waited for.
template <class Exec>
void mix_on_two_instances(const Exec& exec, int calls) {
  const app::Digests pinned = pinned_digests();
  const auto [one, other] = two_instances(exec);
  Context first_context(one);
  Context second_context(other);
  const std::vector<GoldenCase> firsts = make_golden_cases(first_context);
  const std::vector<GoldenCase> seconds = make_golden_cases(second_context);
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  for (int done = 0; done < calls; done += 2) {
    const GoldenCase& first = firsts[random() % firsts.size()];
    const GoldenCase& second = seconds[random() % seconds.size()];
    first.reset();
    second.reset();
    first.call();
    second.call();
    ASSERT_EQ(first.digest(), pinned.at(first.name)) << first.name << " beside " << second.name << ", call " << done;
    ASSERT_EQ(second.digest(), pinned.at(second.name)) << second.name << " beside " << first.name << ", call " << done;
  }
}

TYPED_TEST(Calls, MixOnTwoInstances) { mix_on_two_instances(this->exec(), small_inputs<TypeParam>() ? 10 : 200); }

/// Each of two new threads and this one runs golden cases of its own, in its own order.
template <class Exec>
void call_from_three_threads(std::vector<Context<Exec>> contexts, int calls) {
  const app::Digests pinned = pinned_digests();
  std::vector<std::vector<GoldenCase>> cases;
  cases.reserve(contexts.size());
  for (Context<Exec>& context : contexts) {
    cases.push_back(make_golden_cases(context));
  }
  const auto work = [&](int thread) {
    std::mt19937 random(thread);
    const auto samples = app::upload<Exec>(std::vector<int>(40000, thread));
    for (int done = 0; done < calls; ++done) {
      const GoldenCase& golden = cases[thread][random() % cases[thread].size()];
      EXPECT_EQ(golden.run(), pinned.at(golden.name)) << golden.name << " on thread " << thread;
      EXPECT_EQ(find_bins(contexts[thread], samples, 1).low(), thread - 0.5);
    }
  };
  std::thread second(work, 1);
  std::thread third(work, 2);
  work(0);
  second.join();
  third.join();
}

TYPED_TEST(Calls, FromHostThreadsWithAContextEachOrCopiesOfOne) {
  const int calls = small_inputs<TypeParam>() ? 4 : 150;
  const Context shared(this->exec());
  call_from_three_threads<TypeParam>({shared, Context(this->exec()), Context(this->exec())}, calls);
  call_from_three_threads<TypeParam>({shared, shared, shared}, calls / 2);
}

TESSEL_SUITE(StressCalls);

TYPED_TEST(StressCalls, MixOnTwoInstances) {
  mix_on_two_instances(this->exec(), small_inputs<TypeParam>() ? 500 : 100000);
}

}  // namespace
}  // namespace tessel::test
