// Halos, against the values that each owner is known to hold.
#include <array>
#include <functional>

#include "mpi/ranks.hpp"

namespace tessel::test::across {
namespace {

/// Each rank owns its first rows, and then has ghosts of any rank's, its own too. The second rank has no ghosts.
struct Mesh {
  static constexpr std::int64_t owned = 50;
  std::vector<int> ghosts;
  std::vector<int> owners;
  std::vector<int> indices;

  explicit Mesh(int rank = world().rank(), std::int64_t count = 300)
      : ghosts(generated<int>(rank == 1 ? 0 : count, [&](std::int64_t g) { return owned + count - 1 - g; })),
        owners(drawn_below<int>(ghosts.size(), world().size(), rank)),
        indices(drawn_below<int>(ghosts.size(), owned, 100 + rank)) {}

  template <class Exec>
  [[nodiscard]] mpi::Halo<Exec> halo(const Context<Exec>& context, mpi::Communicator& comm = world()) const {
    return mpi::Halo(context, comm, upload<Exec>(ghosts), upload<Exec>(owners), upload<Kokkos::HostSpace>(indices));
  }

  /// The global number of each row, or -1 for a ghost that is not `updated`.
  [[nodiscard]] std::vector<std::int64_t> numbers(bool updated) const {
    auto rows = generated<std::int64_t>(owned, [](std::int64_t i) { return world().rank() * owned + i; });
    rows.resize(owned + ghosts.size() + 2, -1);
    for (std::size_t g = 0; updated && g < ghosts.size(); ++g) {
      rows[ghosts[g]] = owners[g] * owned + indices[g];
    }
    return rows;
  }
};

/// A ghost gets 1 and a few steps, which rounding to a double would lose.
template <class Exec>
struct WeighRows {
  ScatterSums<2, Exec> sums;
  int rank;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    auto grid_of = sums.access();
    grid_of(i / 2, i % 2) += i / 2 < Mesh::owned ? 0.5 : (rank + 1 + static_cast<double>(i % 2)) * 0x1p-64;
    grid_of(i / 2, i % 2) += 1;
  }
};

/// Leaves an owner the few steps of its ghosts.
template <class Exec>
struct CancelWholes {
  app::Vector<double, Exec> ghosts_of;

  KOKKOS_FUNCTION void operator()(std::int64_t i, typename ScatterSums<2, Exec>::Accumulator& grid_of) const {
    grid_of(i / 2, i % 2) -= 0.5;
    for (int k = 0; k <= ghosts_of(i / 2); ++k) {
      grid_of(i / 2, i % 2) -= 1;
    }
  }
};

TESSEL_SUITE(MpiHalo);

TYPED_TEST(MpiHalo, GhostsTakeTheirOwnersRows) {
  const Mesh mesh;
  mpi::Communicator short_messages(MPI_COMM_WORLD, {false, 100});
  for (mpi::Communicator* comm : {&world(), &short_messages}) {
    const auto halo = mesh.halo(this->context(), *comm);
    for (int step = 0; step < 2; ++step) {
      const Particles<TypeParam> rows(mesh.numbers(false));
      halo.update(this->context(), rows.bundle());
      rows.expect(mesh.numbers(true));
    }
    const auto one = upload<TypeParam>(mesh.numbers(false));
    halo.update(this->exec(), one);
    EXPECT_EQ(download(one), mesh.numbers(true));
    comm->check();
  }
}

/// A periodic box is cut along x, and has a layer of ghosts on every side. Its elements have two components.
TYPED_TEST(MpiHalo, AGridMayDifferInExtentsAndLayoutBetweenRanks) {
  const auto width_of = [](int rank) { return 2 + rank; };
  const int rank = world().rank();
  const std::array extents{width_of(rank) + 2, 5, 6};
  const auto value_at = [](int owner, int i, int j, int k) { return 2 * (((owner * 10 + i) * 10 + j) * 10 + k); };
  const Kokkos::LayoutStride layout =
      rank % 2 == 0 ? Kokkos::LayoutStride(extents[0], 60, 5, 12, 6, 2, 2, 1)
                    : Kokkos::LayoutStride(extents[0], 1, 5, extents[0], 6, 5 * extents[0], 2, 30 * extents[0]);
  std::vector<int> ghosts;
  std::vector<int> owners;
  std::vector<int> indices;
  std::vector<int> before(60 * extents[0], -1);
  std::vector<int> after = before;
  for (int node = 0; node < 30 * extents[0]; ++node) {
    const std::array at{node / 30, node / 6 % 5, node % 6};
    const int side = at[0] == 0 ? -1 : at[0] / (extents[0] - 1);
    const int owner = (rank + side + world().size()) % world().size();
    const std::array from{side < 0 ? width_of(owner) : 1 + (at[0] - 1) % width_of(rank), 1 + (at[1] + 2) % 3,
                          1 + (at[2] + 3) % 4};
    const bool is_ghost = side != 0 || from != at;
    if (is_ghost) {
      ghosts.insert(ghosts.end(), at.begin(), at.end());
      owners.push_back(owner);
      indices.insert(indices.end(), from.begin(), from.end());
    }
    for (int c = 0; c < 2; ++c) {
      const auto place = std::inner_product(at.begin(), at.end(), layout.stride, c * layout.stride[3]);
      after[place] = value_at(owner, from[0], from[1], from[2]) + c;
      before[place] = is_ghost ? -1 : after[place];
    }
  }
  const auto ghost_list = upload<TypeParam>(ghosts);
  const auto index_list = upload<TypeParam>(indices);
  const mpi::Halo halo(this->context(), world(), app::as_grid<Kokkos::LayoutRight>(ghost_list, owners.size(), 3),
                       upload<TypeParam>(owners), app::as_grid<Kokkos::LayoutRight>(index_list, owners.size(), 3));
  const auto values = upload<TypeParam>(before);
  using Field = Kokkos::View<int****, Kokkos::LayoutStride, typename TypeParam::memory_space>;
  halo.update(this->context(), Field(values.data(), layout));
  EXPECT_EQ(download(values), after);
  world().check();
}

TYPED_TEST(MpiHalo, SumsReachTheirOwnersUnrounded) {
  const Mesh mesh;
  const auto rows = static_cast<std::int64_t>(Mesh::owned + mesh.ghosts.size());
  std::vector<double> ghosts_of(Mesh::owned);
  std::vector<double> expected(2 * rows);
  for (int rank = 0; rank < world().size(); ++rank) {
    const Mesh theirs(rank);
    for (std::size_t g = 0; g < theirs.ghosts.size(); ++g) {
      const int is_ours = theirs.owners[g] == world().rank() ? 1 : 0;
      ghosts_of[theirs.indices[g]] += is_ours;
      expected[theirs.indices[g]] += is_ours * (rank + 1) * 0x1p-64;
      expected[rows + theirs.indices[g]] += is_ours * (rank + 2) * 0x1p-64;
    }
  }
  const auto values = upload<TypeParam>(std::vector<double>(2 * rows));
  const auto grid = app::as_grid(values, rows, 2);
  const ScatterSums sums(this->context(), grid, 1);
  const auto halo = mesh.halo(this->context());
  Kokkos::parallel_for(Kokkos::RangePolicy<TypeParam>(this->exec(), 0, 2 * rows),
                       WeighRows<TypeParam>{sums, world().rank()});
  halo.add(this->context(), sums);
  halo.add(this->context(), sums);  // the ghosts are zeros by now
  parallel_deposit(this->context(), "cancel", 2 * Mesh::owned, CancelWholes<TypeParam>{upload<TypeParam>(ghosts_of)},
                   sums);
  sums.contribute(this->context(), grid);
  EXPECT_TRUE(same_bits(download(values), expected));
  sums.drain(this->context(), grid);
  EXPECT_TRUE(same_bits(download(values), expected));
  halo.add(this->context(), sums);
  sums.drain(this->context(), grid);
  EXPECT_TRUE(same_bits(download(values), std::vector<double>(2 * rows)));
  world().check();
}

TYPED_TEST(MpiHalo, APlanRejectsBadGhosts) {
  const auto plan = [&](const std::vector<int>& ghosts, const std::vector<int>& owners,
                        const std::vector<int>& indices) {
    return [=, &context = this->context()] {
      Mesh mesh;
      if (on_last_rank()) {
        std::tie(mesh.ghosts, mesh.owners, mesh.indices) = std::tie(ghosts, owners, indices);
      }
      (void)mesh.halo(context);
    };
  };
  EXPECT_TRUE(throws("have 2, 1 and 2 rows" + from_last_rank(), plan({60, 61}, {0}, {0, 0})));
  EXPECT_TRUE(throws("owners(1) is 9 but there are", plan({60, 61}, {0, 9}, {0, 0})));
  EXPECT_TRUE(throws("ghosts(0) is -1, which is no index", plan({-1}, {0}, {0})));
  EXPECT_TRUE(throws("indices(0) is -3, which is no index", plan({60}, {0}, {-3})));
  EXPECT_TRUE(throws("the ghost 60 is listed twice", plan({60, 61, 60}, {0, 0, 0}, {1, 2, 3})));
  EXPECT_TRUE(throws("the owner of 60, which is a ghost here (on rank 0)", plan({60}, {0}, {60})));
}

TYPED_TEST(MpiHalo, AFaultInAStepIsRaisedOnAllByTheNextCollective) {
  const Context<TypeParam>& context = this->context();
  const Mesh mesh;
  const auto halo = mesh.halo(context);
  const auto rows = upload<TypeParam>(mesh.numbers(false));
  halo.update(context,
              Kokkos::subview(rows, std::pair<std::size_t, std::size_t>(0, spoiled<std::size_t>(rows.size(), 3))));
  EXPECT_EQ(download(rows), mesh.numbers(false)) << "all who have ghosts have some of the last rank";
  halo.update(context, rows);
  EXPECT_TRUE(throws("Halo::update: extent 0 of the View \"data\" is 3 but the halo has the index",
                     [&] { (void)mpi::sum(context, world(), rows); }));
  EXPECT_EQ(download(rows), mesh.numbers(true));

  const auto values = upload<TypeParam>(std::vector<double>(2 * rows.size()));
  const ScatterSums sums(context, app::as_grid(values, rows.size(), 2), spoiled(1.0, 0.75));
  Kokkos::parallel_for(Kokkos::RangePolicy<TypeParam>(this->exec(), 0, 1), WeighRows<TypeParam>{sums, 0});
  halo.add(context, sums);
  EXPECT_TRUE(throws<std::runtime_error>("ScatterSums", [] { world().check(); }));
  halo.add(context, ScatterSums<2, TypeParam>());
  EXPECT_TRUE(throws("no grid", [] { world().check(); }));
  EXPECT_NO_THROW(world().check());

  EXPECT_TRUE(throws("no Communicator", [&] { mpi::Halo<TypeParam>().update(context, rows); }));
  mpi::Halo<TypeParam> orphan;
  {
    mpi::Communicator brief(MPI_COMM_WORLD);
    orphan = mesh.halo(context, brief);
  }
  EXPECT_TRUE(throws("its Communicator has ended", [&] { orphan.update(context, rows); }));
}

TYPED_TEST(MpiHalo, NeighboursThatDifferTakeNothingFromEachOther) {
  if (world().size() == 1) {
    GTEST_SKIP() << "one rank agrees with itself";
  }
  const Context<TypeParam>& context = this->context();
  const Mesh mesh;
  const auto halo = mesh.halo(context);
  const auto twin = mesh.halo(context);
  const auto rows = upload<TypeParam>(mesh.numbers(false));
  const auto values = upload<TypeParam>(std::vector<double>(2 * rows.size()));
  const auto grid = app::as_grid(values, rows.size(), 2);
  const ScatterSums sums(context, grid, spoiled(1, 2));
  for (const std::function<void()>& step : std::vector<std::function<void()>>{
           [&] { halo.update(context, spoiled(views(rows), views(rows, grid))); },
           [&] { spoiled(halo, twin).update(context, rows); }, [&] { halo.add(context, sums); }}) {
    step();
    EXPECT_TRUE(throws("has another halo or call, or", [] { world().check(); }));
    EXPECT_EQ(download(rows), mesh.numbers(false));
  }
}

}  // namespace
}  // namespace tessel::test::across
