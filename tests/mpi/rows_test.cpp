// migrate and gather, against plain loops over the whole input.
#include <functional>

#include "mpi/ranks.hpp"

namespace tessel::test::across {
namespace {

std::vector<std::int64_t> rows_sent_here(const std::vector<int>& ranks) {
  std::vector<std::int64_t> rows = row_numbers(ranks.size());
  rows.erase(std::remove_if(rows.begin(), rows.end(), [&](std::int64_t i) { return ranks[i] != world().rank(); }),
             rows.end());
  return rows;
}

TESSEL_SUITE(MpiRows);

TYPED_TEST(MpiRows, MigrantsArriveInOrderOfRankAndIndex) {
  const std::int64_t many = small_inputs<TypeParam>() ? 900 : 50001;
  for (const auto& ranks : {std::vector<int>(), drawn_below<int>(3, world().size()),
                            drawn_below<int>(many, world().size()), std::vector<int>(500, world().size() - 1)}) {
    const auto total = static_cast<std::int64_t>(ranks.size());
    const std::vector<std::int64_t> expected = rows_sent_here(ranks);
    const auto arrivals = static_cast<std::int64_t>(expected.size());
    for (const Split split : splits) {
      SCOPED_TRACE(describe(total, split));
      const mpi::Share held = part_of(total, split);
      const Guarded<int, TypeParam> own_ranks(slice(ranks, held), {1, 2});
      const Particles<TypeParam> own(slice(row_numbers(total), held));
      const auto arrived = Particles<TypeParam>::blank(arrivals + 3);
      EXPECT_EQ(mpi::count_arrivals(this->context(), world(), own_ranks.view()), arrivals);
      EXPECT_EQ(mpi::migrate(this->context(), world(), own_ranks.view(), own.bundle(), arrived.bundle()), arrivals);
      arrived.expect(expected);
    }
  }
}

TYPED_TEST(MpiRows, MigratesInPlaceThroughShortMessages) {
  const std::vector<int> ranks = drawn_below<int>(400, world().size());
  const mpi::Share held = part_of(400, Split::ragged);
  std::vector<std::int64_t> ids = slice(row_numbers(400), held);
  ids.resize(400, -1);
  const Particles<TypeParam> own(ids);
  mpi::Communicator short_messages(MPI_COMM_WORLD, {false, 100});
  mpi::migrate(this->exec(), short_messages, upload<TypeParam>(slice(ranks, held)), own.bundle(), own.bundle());
  const std::vector<std::int64_t> arrived = rows_sent_here(ranks);
  std::copy(arrived.begin(), arrived.end(), ids.begin());
  own.expect(ids);
}

/// Of `total` rows that are split raggedly, about `leaving` in 100 go to any rank or are dropped.
std::vector<int> ranks_of_few_leavers(std::int64_t total, std::uint64_t leaving) {
  const mpi::Share held = part_of(total, Split::ragged);
  std::vector<int> ranks = generated<int>(total, [&](std::int64_t i) {
    Random random(leaving, i);
    const int drawn = static_cast<int>(random.below(world().size() + 1));
    const int rank = random.below(100) >= leaving ? world().rank() : drawn < world().size() ? drawn : mpi::no_rank;
    return i >= held.first && i < held.first + held.count ? rank : 0;
  });
  MPI_Allreduce(MPI_IN_PLACE, ranks.data(), static_cast<int>(total), MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return ranks;
}

/// Arrivals take the first gaps and then the end, and rows past the new end take the gaps that are left.
std::vector<std::int64_t> unordered_rows(const std::vector<int>& ranks, const mpi::Share& held) {
  std::vector<std::int64_t> movers = rows_sent_here(ranks);
  const auto end = static_cast<std::int64_t>(movers.size());
  const auto is_held = [&](std::int64_t i) { return i >= held.first && i < held.first + held.count; };
  const auto keeps_index = [&](std::int64_t i) { return is_held(i) && i < held.first + end; };
  movers.erase(std::remove_if(movers.begin(), movers.end(), keeps_index), movers.end());
  std::stable_partition(movers.begin(), movers.end(), std::not_fn(is_held));
  auto next = movers.begin();
  return generated<std::int64_t>(end, [&](std::int64_t i) {
    return i < held.count && ranks[held.first + i] == world().rank() ? held.first + i : *next++;
  });
}

TYPED_TEST(MpiRows, AnyShareMayLeaveOrBeDropped) {
  const std::int64_t total = small_inputs<TypeParam>() ? 1500 : 90001;
  const mpi::Share held = part_of(total, Split::ragged);
  std::vector<std::int64_t> ids = slice(row_numbers(total), held);
  ids.resize(total, -1);
  const auto with_old_rows = [&](std::vector<std::int64_t> first) {
    first.insert(first.end(), ids.begin() + static_cast<std::int64_t>(first.size()), ids.end());
    return first;
  };
  for (const std::uint64_t leaving : {0, 2, 60, 100}) {
    SCOPED_TRACE(leaving);
    const std::vector<int> ranks = ranks_of_few_leavers(total, leaving);
    const std::vector<std::int64_t> expected = rows_sent_here(ranks);
    const auto own_ranks = upload<TypeParam>(slice(ranks, held));
    const Particles<TypeParam> ordered(ids);
    const Particles<TypeParam> unordered(ids);
    const auto others = Particles<TypeParam>::blank(total);
    EXPECT_EQ(mpi::migrate(this->context(), world(), own_ranks, ordered.bundle(), others.bundle()), expected.size());
    EXPECT_EQ(mpi::migrate(this->context(), world(), own_ranks, ordered.bundle(), ordered.bundle()), expected.size());
    EXPECT_EQ(mpi::migrate_unordered(this->context(), world(), own_ranks, unordered.bundle()), expected.size());
    others.expect(expected);
    ordered.expect(with_old_rows(expected));
    unordered.expect(with_old_rows(unordered_rows(ranks, held)));
  }
}

TYPED_TEST(MpiRows, TheDestinationMayOverlapAnyInput) {
  const std::vector<int> ranks = ranks_of_few_leavers(600, 30);
  const mpi::Share held = part_of(600, Split::ragged);
  const std::vector<std::int64_t> sent_here = rows_sent_here(ranks);
  const auto expect_first = [&](const auto& view, const auto& value_of_row) {
    const auto count = static_cast<std::int64_t>(sent_here.size());
    EXPECT_EQ(slice(download(view), {0, count}),
              generated<int>(count, [&](std::int64_t i) { return value_of_row(sent_here[i]); }));
  };
  const auto rows = [](const auto& view, std::int64_t begin, std::int64_t end) {
    return Kokkos::subview(view, std::pair(begin, end));
  };
  const auto number = [](std::int64_t row) { return row; };
  const auto numbers = [&] { return upload<TypeParam>(generated<int>(700, [&](auto i) { return held.first + i; })); };
  std::vector<int> padded = slice(ranks, held);
  padded.resize(700);

  const auto owners = upload<TypeParam>(padded);
  const auto shifted = numbers();
  mpi::migrate(this->context(), world(), rows(owners, 0, held.count), shifted, rows(shifted, 3, 700));
  expect_first(rows(shifted, 3, 700), number);

  const auto swapped = numbers();
  mpi::migrate(this->context(), world(), rows(owners, 0, held.count), views(swapped, owners), views(owners, swapped));
  expect_first(owners, number);
  expect_first(swapped, [](std::int64_t /*row*/) { return world().rank(); });

  const auto moved = upload<TypeParam>(padded);
  EXPECT_EQ(mpi::migrate_unordered(this->context(), world(), rows(moved, 0, held.count), moved), sent_here.size());
  expect_first(moved, [](std::int64_t /*row*/) { return world().rank(); });
}

TYPED_TEST(MpiRows, RanksMayHaveAnyWidthAndSign) {
  const auto arrivals_with = [&](auto zero) {
    const auto ranks = generated<decltype(zero)>(1000, [](std::int64_t i) {
      return i % 100 == 7 ? mpi::no_rank : i % 100 == 8 ? 0 : world().rank();
    });
    return mpi::count_arrivals(this->context(), world(), upload<TypeParam>(ranks));
  };
  const std::int64_t expected = 980 + (world().rank() == 0 ? 10 * world().size() : 0);
  EXPECT_EQ(arrivals_with(std::int8_t{}), expected);
  EXPECT_EQ(arrivals_with(std::int16_t{}), expected);
  EXPECT_EQ(arrivals_with(0U), expected);
  EXPECT_EQ(arrivals_with(std::int64_t{}), expected);
}

TYPED_TEST(MpiRows, TheWorkspaceHoldsOnlyTheRowsThatTravel) {
  const std::int64_t n = small_inputs<TypeParam>() ? 40000 : 1000000;
  const auto workspace_for = [&](std::int64_t every, const auto& migrate) {
    const auto ranks = generated<int>(n, [&](auto i) { return (world().rank() + (i % every == 1)) % world().size(); });
    const Particles<TypeParam> own(row_numbers(n));
    const Context<TypeParam> context(this->exec());
    migrate(context, upload<TypeParam>(ranks), own.bundle());
    return static_cast<double>(context.bytes());
  };
  const auto others = Particles<TypeParam>::blank(n);
  const auto to_others = [&](auto& on, const auto& to, const Bundle& rows) {
    mpi::migrate(on, world(), to, rows, others.bundle());
  };
  const auto in_place = [](auto& on, const auto& to, const Bundle& rows) { mpi::migrate(on, world(), to, rows, rows); };
  const auto unordered = [](auto& on, const auto& to, const Bundle& rows) {
    mpi::migrate_unordered(on, world(), to, rows);
  };
  constexpr double fixed = 16384;
  constexpr double growth = 1.07;
  const auto rows = static_cast<double>(n);
  const double travelling = 2 * 24 * rows / 100;
  EXPECT_LE(workspace_for(1, in_place), fixed);
  EXPECT_LE(workspace_for(100, to_others), fixed + growth * (travelling + 4 * rows));
  EXPECT_LE(workspace_for(100, in_place), fixed + growth * (travelling + 4 * rows + 12 * rows));
  EXPECT_LE(workspace_for(100, unordered), fixed + growth * (travelling + 4 * rows / 100));
}

TYPED_TEST(MpiRows, GathersByGlobalIndex) {
  for (const std::int64_t total : {1, 700}) {
    for (const Split split : splits) {
      SCOPED_TRACE(describe(total, split));
      const Particles<TypeParam> own(slice(row_numbers(total), part_of(total, split)));
      const auto indices = slice(drawn_below<std::int64_t>(1000, total), part_of(1000, Split::ragged));
      const auto fetched = Particles<TypeParam>::blank(indices.size() + 1);
      mpi::gather(this->context(), world(), upload<TypeParam>(indices), own.bundle(), fetched.bundle());
      fetched.expect(indices);
    }
  }
}

/// The owner serves these in several rounds, and what it has not served yet must not be overwritten.
TYPED_TEST(MpiRows, AnOwnerOfPopularRowsNeedsNoMoreMemory) {
  const std::int64_t rows = small_inputs<TypeParam>() ? 7000 : 50000;
  const auto workspace_for = [&](std::int64_t popular_rows) {
    const auto indices = drawn_below<std::int64_t>(rows, popular_rows, world().rank());
    const Particles<TypeParam> own(generated<std::int64_t>(rows, [&](auto i) { return world().rank() * rows + i; }));
    Context<TypeParam> context(this->exec());
    mpi::gather(context, world(), upload<TypeParam>(indices), own.bundle(), own.bundle());
    own.expect(indices);
    return context.bytes();
  };
  const std::size_t for_even_draws = workspace_for(rows * world().size());
  EXPECT_EQ(workspace_for(10), for_even_draws);
}

TEST(MpiShares, PlaceEachRanksRows) {
  const mpi::Share ragged = part_of(100, Split::ragged);
  const mpi::Share even = part_of(100, Split::even);
  const auto fields = [](const mpi::Share& share) { return std::tuple(share.first, share.count, share.total); };
  EXPECT_EQ(fields(mpi::held_share(world(), ragged.count)), fields(ragged));
  EXPECT_EQ(fields(mpi::even_share(world(), ragged.count)), fields(even));
}

TEST(MpiCommunicator, SpansOnlyItsOwnRanksAndLeavesTheirMessagesAlone) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world().rank() % 2, world().rank(), &half);
  mpi::Communicator comm(half);
  int stray = 0;
  MPI_Request waiting = MPI_REQUEST_NULL;
  MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &waiting);

  const Kokkos::DefaultHostExecutionSpace host;
  const auto row = upload<Kokkos::HostSpace>(std::vector{comm.rank()});
  mpi::migrate(host, comm, upload<Kokkos::HostSpace>(std::vector{(comm.rank() + 1) % comm.size()}), row, row);
  EXPECT_EQ(row(0), (comm.rank() + comm.size() - 1) % comm.size());
  EXPECT_EQ(comm.size(), (world().size() + 1 - world().rank() % 2) / 2);

  const int own = 42;
  MPI_Send(&own, 1, MPI_INT, comm.rank(), 0, half);
  MPI_Wait(&waiting, MPI_STATUS_IGNORE);
  EXPECT_EQ(stray, own);
  MPI_Comm_free(&half);
}

/// It takes 9 GB in all.
TEST(StressMpi, OneTransferPassesTwoToThe31Elements) {
  using Bytes = Kokkos::View<std::uint8_t**, Kokkos::LayoutRight, Kokkos::HostSpace>;
  const std::int64_t rows = (1 << 11) + 1;
  const std::int64_t width = 1 << 20;
  const auto byte_at = [](std::int64_t i) { return static_cast<std::uint8_t>(i % 251); };
  const int last = world().size() - 1;
  const Bytes source("source", world().rank() == 0 ? rows : 0, width);
  const Bytes destination("destination", world().rank() == last ? rows : 0, width);
  for (std::size_t i = 0; i < source.size(); ++i) {
    source.data()[i] = byte_at(i);
  }
  const auto ranks = upload<Kokkos::HostSpace>(std::vector<int>(source.extent(0), last));
  mpi::migrate(Kokkos::DefaultHostExecutionSpace(), world(), ranks, source, destination);
  std::int64_t wrong = 0;
  for (std::size_t i = 0; i < destination.size(); ++i) {
    wrong += destination.data()[i] != byte_at(i) ? 1 : 0;
  }
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace tessel::test::across
