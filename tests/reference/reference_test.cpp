// clang-format off
#include "support/spaces.hpp"  // first: it declares Reference's nested loops
// clang-format on

#include <algorithm>
#include <tessel/check.hpp>

#include "support/guarded.hpp"

namespace tessel::test {
namespace {

using Policy = Kokkos::TeamPolicy<Reference>;
using Member = Policy::member_type;
using ScratchInts = Kokkos::View<int*, Reference::scratch_memory_space, Kokkos::MemoryUnmanaged>;

/// Each team's tree sum of 1 to 256.
std::vector<int> tree_sums(const Reference& exec, bool with_barriers) {
  std::vector<int> sums(10);
  Kokkos::parallel_for(Policy(exec, 10, 256).set_scratch_size(0, Kokkos::PerTeam(ScratchInts::shmem_size(256))),
                       [&](const Member& member) {
                         const ScratchInts partial(member.team_scratch(0), 256);
                         const int rank = member.team_rank();
                         partial(rank) = rank + 1;
                         member.team_barrier();
                         for (int half = 128; half > 0; half /= 2) {
                           if (rank < half) {
                             partial(rank) += partial(rank + half);
                           }
                           if (with_barriers) {
                             member.team_barrier();
                           }
                         }
                         Kokkos::single(Kokkos::PerTeam(member), [&] { sums[member.league_rank()] = partial(0); });
                       });
  return sums;
}

Reference seeded(std::uint64_t seed) { return Reference({reference_options().lanes, seed}); }

using OnlyReference = testing::Types<Reference>;
template <class Exec>
class ReferenceSpace : public OnSpace<Exec> {};
TYPED_TEST_SUITE(ReferenceSpace, OnlyReference, SpaceNames);

TYPED_TEST(ReferenceSpace, AMissingBarrierShowsAndASeedReplaysIt) {
  const std::vector<int> right(10, 256 * 257 / 2);
  EXPECT_EQ(tree_sums(seeded(1), true), right);
  EXPECT_EQ(tree_sums(seeded(2), true), right);
  EXPECT_NE(tree_sums(seeded(1), false), right);
  EXPECT_EQ(tree_sums(seeded(1), false), tree_sums(seeded(1), false));
  EXPECT_NE(tree_sums(seeded(1), false), tree_sums(seeded(2), false));
}

TYPED_TEST(ReferenceSpace, NestedLoopsReductionsAndBroadcast) {
  std::vector<int> results(3);
  Kokkos::parallel_for(Policy(this->exec(), 3, 5, 8), [&](const Member& member) {
    int offset = 0;
    Kokkos::single(
        Kokkos::PerTeam(member), [&](int& value) { value = member.league_rank(); }, offset);
    int total = 0;
    const auto add_largest_of_row = [&](int row, int& sum) {
      int largest = 0;
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(member, 20), [&](int col, int& best) { best = std::max(best, row * col + offset); },
          Kokkos::Max<int, Kokkos::HostSpace>(largest));
      sum += largest;
    };
    Kokkos::parallel_reduce(Kokkos::TeamThreadRange(member, 2, 12), add_largest_of_row, total);
    Kokkos::single(Kokkos::PerThread(member), [&] { results[member.league_rank()] += total; });
  });
  EXPECT_EQ(results, (std::vector<int>{5 * 19 * 65, 5 * (19 * 65 + 10), 5 * (19 * 65 + 20)}));
}

TYPED_TEST(ReferenceSpace, ScratchStartsPoisonedAtBothLevels) {
  std::vector<int> seen;
  Policy policy(this->exec(), 9, 2);
  policy.set_scratch_size(0, Kokkos::PerThread(8)).set_scratch_size(1, Kokkos::PerThread(8));
  Kokkos::parallel_for(policy, [&](const Member& member) {
    for (const int level : {0, 1}) {
      const ScratchInts own(member.thread_scratch(level), 2);
      seen.push_back(std::exchange(own(0), 5));
    }
  });
  EXPECT_EQ(seen, std::vector<int>(36, -1));
}

TYPED_TEST(ReferenceSpace, ViewsCanBeFilledAndCopied) {
  const Kokkos::View<int**, Reference> left("left", 3, 5);
  const Kokkos::View<int**, Kokkos::LayoutRight, Reference> right("right", 3, 5);
  EXPECT_EQ(left(2, 4), 0);
  Kokkos::deep_copy(right, 7);
  right(1, 3) = 8;
  Kokkos::deep_copy(this->exec(), left, right);
  EXPECT_EQ(left(2, 4), 7);
  EXPECT_EQ(left(1, 3), 8);
}

TYPED_TEST(ReferenceSpace, FaultsThrowAndTheNextLaunchWorks) {
  const auto launch = [&](auto body) {
    return [this, body] { Kokkos::parallel_for(Policy(this->exec(), 6, 64), body); };
  };
  EXPECT_TRUE(throws<std::runtime_error>("deadlocked", launch([](const Member& member) {
                                           if (member.team_rank() < 32) {
                                             member.team_barrier();
                                           }
                                         })));
  EXPECT_TRUE(throws<std::out_of_range>("from a kernel", launch([](const Member& member) {
                                          member.team_barrier();
                                          throw std::out_of_range("from a kernel");
                                        })));
  EXPECT_EQ(tree_sums(this->exec(), true)[9], 256 * 257 / 2);
}

TYPED_TEST(ReferenceSpace, RejectsWhatAGpuWould) {
  const auto launch = [](const Policy& policy) {
    return [policy] { Kokkos::parallel_for(policy, [](const Member&) {}); };
  };
  EXPECT_TRUE(throws("1025 threads", launch(Policy(1, 1025))));
  EXPECT_TRUE(throws("level-0 scratch", launch(Policy(1, 256).set_scratch_size(0, Kokkos::PerTeam(48000)))));
  EXPECT_TRUE(throws("lanes is 48", [] { return Reference({48}); }));
}

template <unsigned MostThreads, unsigned LeastTeams>
using Bounded = Kokkos::TeamPolicy<Reference, Kokkos::LaunchBounds<MostThreads, LeastTeams>>;

/// The named devices on which the launch runs.
template <class BoundedPolicy>
std::string admitting(int threads, int scratch_bytes) {
  std::string names;
  for (const char* device : {"V100", "T4", "A100", "L40S", "H100", "MI300", "gfx1100"}) {
    BoundedPolicy policy(Reference({32, 1, 256, device}), 1, threads);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
    int ran = 0;
    const bool rejected =
        throws("tessel::Reference", [&] { Kokkos::parallel_for(policy, [&](const Member&) { ++ran; }); });
    EXPECT_EQ(ran, rejected ? 0 : threads);
    names.append(rejected ? "" : device).append(rejected ? "" : " ");
  }
  return names;
}

TYPED_TEST(ReferenceSpace, RejectsWhatKokkosWouldOnANamedDevice) {
  EXPECT_EQ((admitting<Bounded<256, 4>>(256, 45000)), "H100 MI300 gfx1100 ");
  EXPECT_EQ((admitting<Bounded<256, 4>>(256, 30000)), "A100 H100 MI300 gfx1100 ");
  EXPECT_EQ((admitting<Bounded<1024, 2>>(1024, 0)), "V100 A100 H100 MI300 gfx1100 ");
  EXPECT_EQ((admitting<Bounded<256, 6>>(256, 0)), "V100 A100 L40S H100 MI300 gfx1100 ");
  EXPECT_EQ((admitting<Bounded<32, 20>>(32, 0)), "V100 A100 L40S H100 MI300 gfx1100 ");
  EXPECT_EQ((admitting<Bounded<128, 1>>(256, 0)), "");
  EXPECT_EQ(admitting<Policy>(256, 60000), "MI300 gfx1100 ");
  EXPECT_EQ(admitting<Policy>(256, 66000), "");
}

TYPED_TEST(ReferenceSpace, ANamedDeviceSetsTheLanesAndTheLargestTeam) {
  const auto body = [](const Member&) {};
  const auto largest = [&](const char* device) {
    return Bounded<1024, 4>(Reference({32, 1, 256, device}), 1, 1).team_size_max(body, Kokkos::ParallelForTag());
  };
  EXPECT_EQ(largest(""), 1024);
  EXPECT_EQ(largest("A100"), 512);
  EXPECT_EQ(largest("T4"), 256);
  const Reference amd({32, 1, 256, std::string("mi300")});
  EXPECT_EQ(amd.options().lanes, 64);
  EXPECT_EQ(amd.options().device, "MI300");
  EXPECT_TRUE(throws("one of V100, T4", [] { return Reference({32, 1, 256, "A1000"}); }));
}

}  // namespace
}  // namespace tessel::test
