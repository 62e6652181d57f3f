// How launches are sized for a device.
#include <numeric>
#include <tessel/detail/backend/launch_cooperative.hpp>
#include <tessel/detail/lu/gpu/gemm_tile.hpp>
#include <tessel/detail/team/exchange.hpp>

#include "backend/shared_finding.hpp"
#include "support/guarded.hpp"
#include "support/spaces.hpp"
#include "support/told_device.hpp"

namespace tessel::test {
namespace {

using detail::Device;
using detail::TeamFootprint;
using detail::u32;
using detail::u64;
namespace devices = detail::devices;

std::pair<unsigned, unsigned> bounds_on(const Device& device, int threads, int scratch_kib, int wanted) {
  const auto bounds = detail::launch_bounds(device, {threads, std::int64_t{1024} * scratch_kib}, wanted);
  return {bounds.most_threads, bounds.least_resident};
}

TEST(LaunchBounds, ShareRegistersAmongTheTeamsThatFit) {
  using Bounds = std::pair<unsigned, unsigned>;
  EXPECT_EQ(bounds_on(devices::h100, 256, 45, 4), Bounds(1024, 1));
  EXPECT_EQ(bounds_on(devices::a100, 256, 45, 4), Bounds(768, 1));
  EXPECT_EQ(bounds_on(devices::l40s, 256, 45, 4), Bounds(512, 1));
  EXPECT_EQ(bounds_on(devices::t4, 256, 45, 4), Bounds(256, 1));
  EXPECT_EQ(bounds_on(devices::h100, 256, 1, 8), Bounds(1024, 2));
  EXPECT_EQ(bounds_on(devices::l40s, 256, 1, 8), Bounds(768, 2));
  // Wavefronts for each of four SIMDs.
  EXPECT_EQ(bounds_on(devices::mi300, 64, 34, 6), Bounds(64, 1));
  EXPECT_EQ(bounds_on(devices::mi300, 1024, 1, 2), Bounds(1024, 4));
  EXPECT_EQ(bounds_on(devices::gfx1100, 256, 30, 8), Bounds(256, 8));
}

TEST(LaunchBounds, AreAdmittedWhereTheyWereMade) {
  for (const Device& device : devices::named) {
    for (int threads = 64; threads <= 1024; threads += 64) {
      for (int wanted = 1; wanted <= 32; ++wanted) {
        for (const int scratch_bytes : {64, 3000, 17000, 33000, 49152}) {
          const TeamFootprint team{threads, scratch_bytes};
          ASSERT_TRUE(admits(device, detail::launch_bounds(device, team, wanted), team))
              << wanted << " x " << threads << " threads and " << scratch_bytes << " bytes on the " << device.name;
        }
      }
    }
  }
}

template <int Threads, int TeamsPerSm, int ScratchBytes>
struct CountThreads {
  static constexpr int threads = Threads;
  static constexpr int teams_per_sm = TeamsPerSm;
  struct Scratch {
    char bytes[ScratchBytes];
  };
  u32* count;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& /*team*/, Scratch& /*scratch*/) const {
    detail::add_relaxed(count, 1U);
  }
};

/// Calls visit(exec, device) for each named device that the space can stand for.
template <class Exec, class Visit>
void as_each_device(const Visit& visit) {
  for (const Device& device : devices::named) {
    SCOPED_TRACE(device.name);
    if constexpr (std::is_same_v<Exec, Reference>) {
      visit(Reference({32, 1, 256, device.name}), device);
    } else {
#ifdef KOKKOS_ENABLE_CUDA
      const Device real = detail::device_of(Exec());
      if (device.vendor == real.vendor && device.threads_per_sm <= real.threads_per_sm &&
          device.scratch_per_sm <= real.scratch_per_sm) {
        ToldDevice told;
        told.take_limits(device);
        visit(Exec(), device);
      }
#endif
    }
  }
}

TESSEL_SUITE_ON(Launches, GpuSpaces);

TYPED_TEST(Launches, TheGreediestShapesRunOnEveryDevice) {
  as_each_device<TypeParam>([](const TypeParam& exec, const Device& /*device*/) {
    const auto count = upload<TypeParam>(std::vector<u32>{0});
    detail::launch_gpu(exec, "threads", 2, CountThreads<1024, 2, 16>{count.data()});
    detail::launch_gpu(exec, "teams", 2, CountThreads<64, 32, 16>{count.data()});
    detail::launch_gpu(exec, "scratch", 2, CountThreads<256, 4, 48000>{count.data()});
    detail::launch_gpu(exec, "both", 2, CountThreads<512, 4, 48000>{count.data()});
    EXPECT_EQ(download(count)[0], 2U * (1024 + 64 + 256 + 512));
  });
}

TEST(PersistentTeams, FollowTheDevice) {
  const auto on = [](const char* device) {
    const Reference exec({32, 1, 256, device});
    const std::int64_t sms = detail::device_of(exec).sms;
    return std::vector{detail::resident_teams<CountThreads<256, 8, 16>>(exec) / sms,
                       detail::resident_teams<CountThreads<256, 4, 45000>>(exec) / sms};
  };
  EXPECT_EQ(on("H100"), (std::vector<std::int64_t>{8, 4}));
  EXPECT_EQ(on("A100"), (std::vector<std::int64_t>{8, 3}));
  EXPECT_EQ(on("L40S"), (std::vector<std::int64_t>{6, 2}));
  EXPECT_EQ(on("T4"), (std::vector<std::int64_t>{4, 1}));
  EXPECT_EQ(on("MI300"), (std::vector<std::int64_t>{8, 1}));
}

/// Each team waits for a word from the next, so it ends only if all are resident.
struct PassRound {
  static constexpr int threads = 512;
  static constexpr int teams_per_sm = 1;
  using Scratch = detail::NoScratch;
  u64* slots = nullptr;
  u32* received = nullptr;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    if (slots != nullptr && team.rank() == 0) {
      detail::publish(slots + team.index(), 1, team.index());
      u32 word[1];
      detail::receive(team, slots + (team.index() + 1) % team.count(), 1, word);
      received[team.index()] = word[0];
    }
  }
};

TYPED_TEST(Launches, TeamsThatShareATestAllLearnOfAFaultEvenIfFewAreResident) {
  for (const int teams : {1, 2, 40 * detail::device_of(this->exec()).sms}) {
    const int n = 2048 * teams;
    for (const int bad : {0, n - 1, n}) {
      const auto flags = upload<TypeParam>(std::vector<int>{0, 9});
      const auto told = upload<TypeParam>(std::vector<int>(teams * SharedFinding::threads, 9));
      detail::launch_gpu(this->exec(), "findings", teams,
                         SharedFinding{{flags.data(), flags.data() + 1, teams}, n, bad, told.data()});
      const int expected = bad < n ? 1 : 0;
      EXPECT_EQ(download(told), std::vector<int>(told.size(), expected));
      EXPECT_EQ(download(flags)[0] % 2, expected);
      EXPECT_EQ(download(flags)[1], 0);
    }
  }
}

TYPED_TEST(Launches, TooManyTeamsTogetherAreRejectedAndFewerRun) {
  constexpr int too_many = 1 << 16;
  const int teams = detail::co_resident_teams(this->exec(), "probe", too_many, PassRound{});
  ASSERT_GE(teams, 2);
  ASSERT_LT(teams, too_many);
  const auto slots = upload<TypeParam>(std::vector<u64>(teams));
  const auto received = upload<TypeParam>(std::vector<u32>(teams));
  detail::launch_cooperative(this->exec(), "round", teams, PassRound{slots.data(), received.data()});
  std::vector<u32> expected(teams);
  std::iota(expected.begin(), expected.end() - 1, 1);
  EXPECT_TRUE(same_bits(download(received), expected));
}

#ifdef KOKKOS_ENABLE_CUDA

struct Idle {
  template <class Member>
  KOKKOS_FUNCTION void operator()(const Member& /*member*/) const {}
};

/// Asks Kokkos and does not launch, because several rejected launches can hang it.
template <unsigned MostThreads, unsigned LeastTeams>
void compare_with_kokkos(const Device& device) {
  using Policy = Kokkos::TeamPolicy<Kokkos::Cuda, Kokkos::LaunchBounds<MostThreads, LeastTeams>>;
  for (const int threads : {32, 64, 256, 512, 1024}) {
    for (const int bytes : {0, 7000, 12000, 20000, 30000, 40000}) {
      const int most =
          Policy(1, 1).set_scratch_size(0, Kokkos::PerTeam(bytes)).team_size_max(Idle(), Kokkos::ParallelForTag());
      EXPECT_EQ(admits(device, {MostThreads, LeastTeams}, TeamFootprint::of(threads, 1, bytes)), threads <= most)
          << threads << " threads and " << bytes << " bytes within <" << MostThreads << ", " << LeastTeams << ">";
    }
  }
}

using OnlyCuda = testing::Types<Kokkos::Cuda>;
template <class Exec>
class CudaLaunches : public OnSpace<Exec> {};
TYPED_TEST_SUITE(CudaLaunches, OnlyCuda, SpaceNames);

TYPED_TEST(CudaLaunches, ReferenceAdmitsWhatKokkosDoes) {
  as_each_device<TypeParam>([](const TypeParam& /*exec*/, const Device& device) {
    compare_with_kokkos<1024, 1>(device);
    compare_with_kokkos<512, 2>(device);
    compare_with_kokkos<256, 4>(device);
    compare_with_kokkos<64, 16>(device);
  });
}

TYPED_TEST(CudaLaunches, TensorCoresAreUsedWhereTheyAreFast) {
  as_each_device<TypeParam>([](const TypeParam& exec, const Device& device) {
    const auto value = [](auto mma) { return decltype(mma)::value; };
    const bool built = detail::lu::wants_tensor_cores && detail::DeviceTraits<TypeParam>::built_for.fp64_mma;
    EXPECT_EQ(detail::lu::with_tensor_cores<double>(exec, value), built && device.fp64_mma);
    EXPECT_FALSE(detail::lu::with_tensor_cores<float>(exec, value));
  });
}

#endif

}  // namespace
}  // namespace tessel::test
