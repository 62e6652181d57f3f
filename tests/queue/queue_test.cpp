// clang-format off
#include "support/spaces.hpp"  // first: it declares Reference's nested loops
// clang-format on

#include <numeric>
#include <tessel/queue.hpp>

#include "examples/mandelbrot.hpp"
#include "support/guarded.hpp"

namespace tessel::test {
namespace {

template <class Exec>
using MemberOf = typename Kokkos::TeamPolicy<Exec>::member_type;
template <class T, class Exec>
using ScratchView = Kokkos::View<T*, typename Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;

/// How often each cell of the domain is visited, by rows.
template <class Exec>
std::vector<int> visits(Context<Exec>& context, const Tiling& tiling, int team_size = 0) {
  const Guarded<int, Exec> counts(std::vector<int>(tiling.rows * tiling.cols));
  const auto cells = counts.view();
  for_each_tile(context, "visits", tiling,
                KOKKOS_LAMBDA(const MemberOf<Exec>& member, const Tile& tile) {
                  Kokkos::parallel_for(Kokkos::TeamThreadRange(member, tile.rows() * tile.cols()), [&](std::int64_t i) {
                    Kokkos::atomic_add(
                        &cells((tile.row_begin + i / tile.cols()) * tiling.cols + tile.col_begin + i % tile.cols()), 1);
                  });
                },
                {0, team_size});
  return counts.values();
}

TESSEL_SUITE(Queue);

TYPED_TEST(Queue, EdgeTilesAreClipped) {
  for (const Tiling& tiling :
       {Tiling{37, 1003, 8, 8}, Tiling{5, 7, 100, 100}, Tiling{1, 300, 1, 1}, Tiling{0, 9, 2, 2}}) {
    for (const int team_size : {0, 1, 3, 5000}) {
      if (!small_inputs<TypeParam>() || team_size < 5000 || tiling.count() == 1) {
        EXPECT_TRUE(
            same_bits(visits(this->context(), tiling, team_size), std::vector<int>(tiling.rows * tiling.cols, 1)));
      }
    }
  }
}

/// Counts the visits to each cell of a View of rank 1 or 3.
template <class Cells>
struct CountVisits {
  Cells cells;

  template <class Member>
  KOKKOS_INLINE_FUNCTION void operator()(const Member& member, const Tile& tile) const {
    using Index = std::int64_t;
    if constexpr (Cells::rank == 1) {
      for_each_cell(member, tile, [&](Index i) { Kokkos::atomic_add(&cells(i), 1); });
    } else {
      for_each_cell(member, tile, [&](Index i, Index j, Index k) { Kokkos::atomic_add(&cells(i, j, k), 1); });
    }
  }
};

TYPED_TEST(Queue, OneAndThreeDimensions) {
  using Line = Kokkos::View<int*, Kokkos::LayoutStride, typename TypeParam::memory_space>;
  using Box = Kokkos::View<int***, Kokkos::LayoutStride, typename TypeParam::memory_space>;
  for (const int team_size : {0, 1, 6}) {
    const Guarded<int, TypeParam> line(std::vector<int>(1003), {1, 3});
    for_each_tile(this->context(), "line", tiling_of(line.view(), 100), CountVisits<Line>{line.view()}, {0, team_size});
    EXPECT_EQ(line.values(), std::vector<int>(1003, 1));
    for (const auto& layout : {Kokkos::LayoutStride(7, 1, 10, 7, 13, 70), Kokkos::LayoutStride(7, 130, 10, 13, 13, 1),
                               Kokkos::LayoutStride(7, 13, 10, 91, 13, 1)}) {
      const Guarded<int, TypeParam> cells(std::vector<int>(910));
      const Box box(cells.view().data(), layout);
      for_each_tile(this->context(), "box", tiling_of(box, 2, 3, 5), CountVisits<Box>{box}, {0, team_size});
      for_each_tile(this->context(), "box", Tiling{7, 10, 13, 9, 1, 4}, CountVisits<Box>{box}, {0, team_size, 1, 3});
      for_each_tile(this->context(), "box", Tiling{7, 10, 0, 9, 1, 4}, CountVisits<Box>{box}, {0, team_size});
      EXPECT_EQ(cells.values(), std::vector<int>(910, 2));
    }
  }
}

/// For each cell, how many were visited before it, and its tile's index.
template <class Box>
struct NoteTurns {
  Box turns;
  Box tiles;
  int* clock;

  template <class Member>
  KOKKOS_INLINE_FUNCTION void operator()(const Member& member, const Tile& tile) const {
    for_each_cell(member, tile, [&](std::int64_t i, std::int64_t j, std::int64_t k) {
      turns(i, j, k) = (*clock)++;
      tiles(i, j, k) = static_cast<int>(tile.index);
    });
  }
};

// With one thread, and tiles that are cells, lines or the whole, the walk is that of memory.
TYPED_TEST(Queue, TheWalkFollowsTheLayoutAndTheIndexDoesNot) {
  using Box = Kokkos::View<int***, Kokkos::LayoutStride, typename TypeParam::memory_space>;
  std::vector<int> in_memory_order(24);
  std::iota(in_memory_order.begin(), in_memory_order.end(), 0);
  for (const bool left : {true, false}) {
    const auto layout = left ? Kokkos::LayoutStride(2, 1, 3, 2, 4, 6) : Kokkos::LayoutStride(2, 12, 3, 4, 4, 1);
    const auto turns = upload<TypeParam>(std::vector<int>(24));
    const auto tiles = upload<TypeParam>(std::vector<int>(24));
    const Box box(turns.data(), layout);
    for (const Tiling& tiling :
         {tiling_of(box, 2, 3, 4), tiling_of(box, left ? 2 : 1, 1, left ? 1 : 4), tiling_of(box, 1, 1, 1)}) {
      const auto clock = upload<TypeParam>(std::vector{0});
      const NoteTurns<Box> body{box, Box(tiles.data(), Kokkos::LayoutStride(2, 12, 3, 4, 4, 1)), clock.data()};
      for_each_tile(this->exec(), "turns", tiling, body, {0, 1, 1, /*teams=*/1});
      EXPECT_EQ(download(turns), in_memory_order);
    }
    EXPECT_EQ(download(tiles), in_memory_order);
  }
}

template <class Layout, class Exec>
std::vector<int> mandelbrot_on(Context<Exec>& context, int tile_size) {
  constexpr std::size_t side = 256;
  const auto pixels = upload<Exec>(std::vector<int>(side * side, -1));
  examples::mandelbrot(context, app::as_grid<Layout>(pixels, side, side), tile_size, 100);
  return download(pixels);
}

TYPED_TEST(Queue, FoundingCaseMandelbrotInTilesOfEachSize) {
  Context serial{Kokkos::Serial()};
  const auto by_rows = mandelbrot_on<Kokkos::LayoutRight>(serial, 256);
  const auto by_columns = mandelbrot_on<Kokkos::LayoutLeft>(serial, 256);
  EXPECT_EQ(by_rows[128 * 256 + 160], 100);  // near -0.37, inside the set
  EXPECT_EQ(by_rows[0], 1);
  EXPECT_EQ(by_rows[100 * 256 + 70], by_columns[70 * 256 + 100]);
  for (const int tile_size : {2, 4, 8, 16, 32}) {
    EXPECT_TRUE(same_bits(mandelbrot_on<Kokkos::LayoutRight>(this->context(), tile_size), by_rows));
    EXPECT_TRUE(same_bits(mandelbrot_on<Kokkos::LayoutLeft>(this->context(), tile_size), by_columns));
    EXPECT_TRUE(
        same_bits(visits(this->context(), {256, 256, tile_size, tile_size}), std::vector<int>(by_rows.size(), 1)));
  }
}

/// Each tile fills `ints` of scratch with its number, and sums them.
template <class Exec>
std::vector<int> scratch_sums(const Exec& exec, int tiles, int ints, const QueueOptions& options) {
  const auto sums = upload<Exec>(std::vector<int>(tiles, -1));
  for_each_tile(
      exec, "scratch sums", Tiling{1, tiles, 1, 1},
      KOKKOS_LAMBDA(const MemberOf<Exec>& member, const Tile& tile) {
        const ScratchView<int, Exec> scratch(member.team_scratch(0), ints);
        Kokkos::parallel_for(Kokkos::TeamThreadRange(member, ints),
                             [&](int i) { scratch(i) = static_cast<int>(tile.index); });
        member.team_barrier();
        // One thread reads on while the others go for the next tile.
        Kokkos::single(Kokkos::PerTeam(member), [&] {
          int sum = 0;
          for (int i = 0; i < ints; ++i) {
            sum += scratch(i);
          }
          sums(tile.index) = sum;
        });
      },
      options);
  return download(sums);
}

std::vector<int> multiples(int count, int factor) {
  std::vector<int> values(count);
  for (int i = 0; i < count; ++i) {
    values[i] = i * factor;
  }
  return values;
}

TYPED_TEST(Queue, EachTileGetsTheScratchAfresh) {
  EXPECT_EQ(scratch_sums(this->exec(), 50, 64, {64 * sizeof(int), 2}), multiples(50, 64));
}

TYPED_TEST(Queue, ScratchAtTheAdvertisedMaximum) {
  const std::size_t most = max_scratch_bytes(this->exec());
  for (const std::size_t bytes : {most - 1, most}) {
    const auto ints = static_cast<int>(bytes / sizeof(int));
    EXPECT_EQ(scratch_sums(this->exec(), 9, ints, {bytes, 1024}), multiples(9, ints));
  }
  EXPECT_TRUE(throws("scratch_bytes is", [&] { scratch_sums(this->exec(), 9, 1, {most + 1}); }));
}

/// For each tile, the difference of two team sums with no barrier between them.
template <class Exec>
std::vector<int> two_reductions(const Exec& exec, int tiles) {
  const auto results = upload<Exec>(std::vector<int>(tiles, -1));
  for_each_tile(exec, "two reductions", Tiling{tiles, 1, 1, 1},
                KOKKOS_LAMBDA(const MemberOf<Exec>& member, const Tile& tile) {
                  const auto range = Kokkos::TeamThreadRange(member, 96);
                  int first = 0;
                  int second = 0;
                  Kokkos::parallel_reduce(
                      range, [&](int i, int& sum) { sum += i + static_cast<int>(tile.index); }, first);
                  Kokkos::parallel_reduce(
                      range, [&](int i, int& sum) { sum += i; }, second);
                  if (member.team_rank() == member.team_size() - 1) {
                    results(tile.index) = first - second;
                  }
                },
                {0, 96});
  return download(results);
}

TYPED_TEST(Queue, TwoTeamReductionsInARow) { EXPECT_EQ(two_reductions(this->exec(), 1000), multiples(1000, 96)); }

struct MustNotRun {
  template <class Member>
  KOKKOS_INLINE_FUNCTION void operator()(const Member& /*member*/, const Tile& /*tile*/) const {
    Kokkos::abort("a rejected queue ran");
  }
};

TYPED_TEST(Queue, BadArgumentsRunNothing) {
  const auto with = [&](Tiling tiling, int team_size = 0) {
    return [this, tiling, team_size] { for_each_tile(this->exec(), "rejected", tiling, MustNotRun{}, {0, team_size}); };
  };
  EXPECT_TRUE(throws("a tile is 0 x 2", with({4, 4, 0, 2})));
  EXPECT_TRUE(throws("a tile is 0 but must be at least 1", with({4, 0})));
  EXPECT_TRUE(throws("a tile is 2 x 2 x 0", with({4, 4, 4, 2, 2, 0})));
  EXPECT_TRUE(throws("the domain is 4 x 4 x -4", with({4, 4, -4, 2, 2, 2})));
  EXPECT_TRUE(throws("2^63 - 1 cells", with({1 << 21, 1 << 21, 1 << 21, 2, 2, 2})));
  EXPECT_TRUE(throws("the domain is -1 x 4", with({-1, 4, 2, 2})));
  EXPECT_TRUE(throws("2^63 - 1 cells", with({std::int64_t{1} << 40, std::int64_t{1} << 40, 2, 2})));
  EXPECT_TRUE(throws("team_size is -1", with({4, 4, 2, 2}, -1)));
}

}  // namespace
}  // namespace tessel::test
