#include <numeric>
#include <random>
#include <tessel/detail/backend/launch_gpu.hpp>
#include <tessel/detail/team/look_back.hpp>
#include <tessel/detail/team/scan.hpp>
#include <tessel/detail/team/vector_load.hpp>

#include "support/guarded.hpp"
#include "support/spaces.hpp"

namespace tessel::test {
namespace {

using detail::u32;
using detail::u64;

constexpr int team_threads = 256;

struct TestKernel {
  static constexpr int threads = team_threads;
  static constexpr int teams_per_sm = 1;
  using Scratch = detail::NoScratch;
};

std::vector<u32> random_words(std::size_t n, u32 below) {
  std::mt19937 random(n);
  std::vector<u32> words(n);
  std::generate(words.begin(), words.end(), [&] { return random() % below; });
  return words;
}

TESSEL_SUITE_ON(TileSteps, GpuSpaces);

struct MatchBytes : TestKernel {
  const u32* bytes;
  u64* masks;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    masks[team.launch_rank()] = team.match_any(bytes[team.launch_rank()]);
  }
};

TYPED_TEST(TileSteps, LanesFindTheirPeers) {
  const std::size_t lanes = detail::device_of(this->exec()).lanes;
  for (const u32 below : {1, 3, 256}) {
    const auto input = random_words(std::size_t{2} * team_threads, below);
    std::vector<u64> expected(input.size());
    for (std::size_t i = 0; i < input.size(); ++i) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        expected[i] |= (input[i / lanes * lanes + lane] == input[i] ? u64{1} : 0) << lane;
      }
    }
    const auto bytes = upload<TypeParam>(input);
    const auto masks = app::uninitialized<TypeParam, u64>(input.size());
    detail::launch_gpu(this->exec(), "match", 2, MatchBytes{{}, bytes.data(), masks.data()});
    EXPECT_TRUE(same_bits(download(masks), expected));
  }
}

using TileLookBack = detail::LookBack<1, 2>;

/// An exclusive scan of the whole sequence: within a team, then across teams.
struct ScanAll : TestKernel {
  struct Scratch {
    detail::ScanScratch<u32, threads> scan;
    u32 tile;
    u32 before;
  };
  const u32* in;
  u32* out;
  u32* ticket;
  u32* table;
  int round;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (team.rank() == 0) {
      scratch.tile = detail::add_relaxed(ticket, 1U);
    }
    team.barrier();
    const u32 i = scratch.tile * threads + team.rank();
    const u32 within = detail::team_exclusive_sum(team, in[i], scratch.scan);
    if (team.rank() == threads - 1) {
      const TileLookBack look_back(table, scratch.tile, 0, round);
      look_back.publish_aggregate(within + in[i]);
      team.pause();
      scratch.before = look_back.exclusive_prefix(team, within + in[i]);
    }
    team.barrier();
    out[i] = scratch.before + within;
  }
};

TYPED_TEST(TileSteps, LookBackScansAcrossTeamsRoundAfterRound) {
  const int tiles = small_inputs<TypeParam>() ? 40 : 3000;
  const auto table = upload<TypeParam>(std::vector<u32>(TileLookBack::table_words(tiles)));
  for (int round = 0; round < 4; ++round) {
    const auto input = random_words(static_cast<std::size_t>(tiles) * team_threads, 100 + round);
    std::vector<u32> expected(input.size());
    std::exclusive_scan(input.begin(), input.end(), expected.begin(), 0U);
    const auto in = upload<TypeParam>(input);
    const auto out = app::uninitialized<TypeParam, u32>(input.size());
    const auto ticket = upload<TypeParam>(std::vector<u32>{0});
    detail::launch_gpu(this->exec(), "scan", tiles,
                       ScanAll{{}, in.data(), out.data(), ticket.data(), table.data(), round});
    EXPECT_TRUE(same_bits(download(out), expected)) << "round " << round;
  }
}

struct CountSweptIndices : TestKernel {
  detail::Strided<const std::uint16_t> indices;
  std::int64_t n;
  u32* visits;

  template <class Team>
  TESSEL_FUNCTION void operator()(const Team& team, Scratch& /*scratch*/) const {
    detail::for_each_vectorised<2>(team, indices, n,
                                   [&](std::uint16_t index) { detail::add_relaxed(visits + index, 1U); });
  }
};

TYPED_TEST(TileSteps, ASweepVisitsEachElementOnce) {
  for (const int n : {1, 4, 7, 8, 9, 4095, 4096, 4101, 30011}) {
    std::vector<std::uint16_t> input(n);
    std::iota(input.begin(), input.end(), 0);
    for (const Placement placement : placements) {
      const Guarded<std::uint16_t, TypeParam> indices(input, placement);
      const Guarded<u32, TypeParam> visits{std::vector<u32>(n)};
      detail::launch_gpu(
          this->exec(), "sweep", 3,
          CountSweptIndices{{}, detail::strided<const std::uint16_t>(indices.view()), n, visits.view().data()});
      EXPECT_TRUE(same_bits(visits.values(), std::vector<u32>(n, 1)));
    }
  }
}

}  // namespace
}  // namespace tessel::test
