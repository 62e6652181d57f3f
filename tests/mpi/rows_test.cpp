// migrate and gather, against plain loops over the whole input.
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
