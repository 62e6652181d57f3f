// A fault on one rank raises the same error on all, writes nothing, and leaves the Communicator usable.
#include <functional>

#include "mpi/ranks.hpp"

namespace tessel::test::across {
namespace {

template <class Exec>
class MpiErrors : public OnSpace<Exec> {
 protected:
  static app::Vector<int, Exec> ints(std::size_t n, int value = 0) { return upload<Exec>(std::vector<int>(n, value)); }

  /// A View that the calls under test are to leave as it is.
  app::Vector<int, Exec> output(std::size_t n) { return outputs_.emplace_back(ints(n, -7)); }

  void TearDown() override {
    for (const auto& view : outputs_) {
      EXPECT_EQ(download(view), std::vector<int>(view.size(), -7));
    }
    EXPECT_EQ(mpi::count_arrivals(this->context(), world(), ints(2)), world().rank() == 0 ? 2 * world().size() : 0);
  }

 private:
  std::vector<app::Vector<int, Exec>> outputs_;
};
TYPED_TEST_SUITE(MpiErrors, AllSpaces, SpaceNames);

TYPED_TEST(MpiErrors, SortRejectsBadViews) {
  const auto sort_with = [&](std::size_t values, std::size_t room) {
    return [this, values, room] {
      mpi::sort_by_key(this->context(), world(), this->ints(10), this->ints(spoiled<std::size_t>(10, values)),
                       this->output(10), this->output(spoiled<std::size_t>(10, room)));
    };
  };
  EXPECT_TRUE(
      throws("tessel::mpi::sort_by_key: values has 9 rows but keys has 10" + from_last_rank(), sort_with(9, 10)));
  EXPECT_TRUE(throws("has 9 rows but this rank's even share is 10" + from_last_rank(), sort_with(10, 9)));
  EXPECT_TRUE(throws("overlap" + from_last_rank(), [&] {
    const auto keys = this->output(10);
    mpi::sort_by_key(this->context(), world(), this->ints(10), this->ints(10), keys, spoiled(this->output(10), keys));
  }));
}

TYPED_TEST(MpiErrors, MigrateRejectsBadRanksAndTooLittleRoom) {
  for (const int bad : {-1, world().size()}) {
    const auto ranks = upload<TypeParam>(std::vector{0, spoiled(0, bad), 0});
    const std::string message = "ranks(1) is " + std::to_string(bad) + " but there are " +
                                std::to_string(world().size()) + " ranks" + from_last_rank();
    EXPECT_TRUE(throws(message, [&] { (void)mpi::count_arrivals(this->context(), world(), ranks); }));
    EXPECT_TRUE(
        throws(message, [&] { mpi::migrate(this->context(), world(), ranks, this->ints(3), this->output(99)); }));
  }
  const auto migrate_to_first = [&](const Bundle& source, const Bundle& destination) {
    return [this, source, destination] { mpi::migrate(this->context(), world(), this->ints(3), source, destination); };
  };
  const Bundle source = views(this->ints(3));
  const Bundle roomy = views(this->output(99));
  EXPECT_TRUE(throws("has 2 rows but " + std::to_string(3 * world().size()) + " arrive (on rank 0)",
                     migrate_to_first(source, views(this->output(2)))));
  EXPECT_TRUE(throws("has 2 rows but ranks has 3", migrate_to_first(spoiled(source, views(this->ints(2))), roomy)));
  EXPECT_TRUE(throws("1 Views to read but 0 to write", migrate_to_first(source, spoiled(roomy, Bundle()))));
  EXPECT_TRUE(throws("differ in type or shape",
                     migrate_to_first(spoiled(source, views(upload<TypeParam>(std::vector<float>(3)))), roomy)));
  EXPECT_TRUE(throws("is const", migrate_to_first(source, spoiled(roomy, views(app::Vector<const int, TypeParam>())))));
}

TYPED_TEST(MpiErrors, GatherRejectsBadIndices) {
  const int total = 4 * world().size();
  for (const int bad : {-1, total}) {
    EXPECT_TRUE(
        throws("indices(0) is " + std::to_string(bad) + " but there are " + std::to_string(total) + " rows", [&] {
          mpi::gather(this->context(), world(), this->ints(2, spoiled(0, bad)), this->ints(4), this->output(2));
        }));
  }
  EXPECT_TRUE(throws("has 3 rows but the first has 4", [&] {
    mpi::gather(this->context(), world(), this->ints(2), views(this->ints(4), this->ints(spoiled(4, 3))),
                views(this->output(2), this->output(2)));
  }));
}

TYPED_TEST(MpiErrors, HistogramAndSelectionRejectWhatOneRankWould) {
  const auto samples = upload<TypeParam>(std::vector<double>(5));
  EXPECT_TRUE(throws("mpi::histogram: counts has 3 elements but there are 4 bins" + from_last_rank(), [&] {
    mpi::histogram(this->context(), world(), samples, UniformBins{4, 0, 1}, this->output(spoiled(4, 3)));
  }));
  EXPECT_TRUE(throws("mpi::weighted_histogram: weights has 4 elements but there are 5 samples", [&] {
    mpi::weighted_histogram(this->context(), world(), samples, upload<TypeParam>(std::vector<double>(spoiled(5, 4))),
                            UniformBins{4, 0, 1}, upload<TypeParam>(std::vector<double>(4)));
  }));
  const auto fitness = upload<TypeParam>(std::vector<float>(300));
  EXPECT_TRUE(throws("fitness is empty", [&] {
    mpi::tournament_select(this->context(), world(), upload<TypeParam>(std::vector<float>()), this->output(3));
  }));
  EXPECT_TRUE(throws("holds indices up to 255", [&] {
    mpi::tournament_select(this->context(), world(), fitness, upload<TypeParam>(std::vector<std::uint8_t>(3)));
  }));
}

TYPED_TEST(MpiErrors, SumsRejectWhatOneRankWould) {
  const auto x = upload<TypeParam>(std::vector<double>(5));
  EXPECT_TRUE(throws("mpi::dot: extent 0 is 5 in x but 4 in y" + from_last_rank(), [&] {
    (void)mpi::dot(this->context(), world(), x, upload<TypeParam>(std::vector<double>(spoiled(5, 4))));
  }));
  const auto halves = this->ints(world().size() == 1 ? 2 : 1, 1 << 30);
  EXPECT_TRUE(throws<std::runtime_error>("", [&] { (void)mpi::sum(this->context(), world(), halves); }));
}

TYPED_TEST(MpiErrors, RanksMustAgree) {
  if (world().size() == 1) {
    GTEST_SKIP() << "one rank agrees with itself";
  }
  Context<TypeParam>& context = this->context();
  const auto keys = this->output(6);
  const auto samples = upload<TypeParam>(std::vector<double>(6));
  EXPECT_TRUE(throws("the order must be the same on every rank", [&] {
    mpi::sort_by_key(context, world(), keys, keys, keys, this->output(6),
                     {spoiled(Order::ascending, Order::descending)});
  }));
  EXPECT_TRUE(throws("the type or shape of the rows must be the same", [&] {
    const Bundle rows = views(app::as_grid(keys, 2, spoiled(2, 3)));
    mpi::migrate(context, world(), this->ints(0), rows, rows);
  }));
  EXPECT_TRUE(throws("the bins must be the same", [&] {
    mpi::histogram(context, world(), samples, UniformBins{2, 0, spoiled(1, 2)}, this->output(2));
  }));
  EXPECT_TRUE(throws("the bins must be the same", [&] {
    mpi::histogram(context, world(), samples, EdgeBins<TypeParam>({0, spoiled(0.5, 0.6), 1}), this->output(2));
  }));
  EXPECT_TRUE(throws("the number of sums must be the same",
                     [&] { mpi::merge(context, world(), ExactSums<TypeParam>(context, spoiled(1, 2))); }));
  EXPECT_TRUE(throws("the options must be the same", [&] {
    mpi::tournament_select(context, world(), upload<TypeParam>(std::vector<float>(3)), keys, {spoiled(2, 3)});
  }));
  EXPECT_TRUE(throws("the type of the terms must be the same", [&] {
    on_last_rank() ? (void)mpi::sum(context, world(), samples) : (void)mpi::sum(context, world(), keys);
  }));
  EXPECT_TRUE(throws("the type or shape of the rows must be the same",
                     [&] { (void)mpi::digest(context, world(), app::as_grid(keys, 2, spoiled(2, 3))); }));
  EXPECT_TRUE(throws("another rank is in a different call", [&] {
    on_last_rank() ? (void)mpi::sum(context, world(), samples)
                   : (void)mpi::count_arrivals(context, world(), this->ints(6));
  }));
}

TYPED_TEST(MpiErrors, AFailedAllocationRaisesEverywhere) {
  using Wide = Kokkos::View<int**, Kokkos::LayoutRight, typename TypeParam::memory_space>;
  const auto zero = this->ints(1);
  const Wide rows(zero.data(), spoiled(0, 2), std::size_t{1} << 50);  // the call fails before it reads them
  const auto ranks = upload<TypeParam>(spoiled(std::vector<int>(), {mpi::no_rank, world().rank()}));
  EXPECT_TRUE(
      throws<std::runtime_error>(from_last_rank(), [&] { mpi::migrate(this->context(), world(), ranks, rows, rows); }));
}

TYPED_TEST(MpiErrors, EarlierBadDataOnOneRankIsRaisedOnAllBeforeAnyOtherFault) {
  const Context<TypeParam>& context = this->context();
  const auto reals = upload<TypeParam>(std::vector{1.0});
  const ExactSums sums(context, 1);
  const auto bad_on_first = this->ints(1, world().rank() == 0 ? -1 : 0);
  for (const std::function<void()>& call : std::vector<std::function<void()>>{
           [&] { mpi::sort(context, world(), this->ints(1), this->output(1)); },
           [&] { (void)mpi::count_arrivals(context, world(), bad_on_first); },
           [&] { mpi::migrate(context, world(), this->ints(1), this->ints(1), this->output(9)); },
           [&] { mpi::gather(context, world(), this->ints(1), this->ints(1), this->output(1)); },
           [&] { mpi::tournament_select(context, world(), reals, this->output(0)); },
           [&] {
             mpi::histogram(context, world(), this->ints(1), IntegerBins{0, 1}, this->output(1));
           },
           [&] { (void)mpi::sum(context, world(), reals); }, [&] { (void)mpi::digest(context, world(), reals); },
           [&] { (void)mpi::Halo(context, world(), this->ints(0), this->ints(0), this->ints(0)); },
           [&] { mpi::merge(context, world(), sums); }}) {
    permute(context, this->ints(1, spoiled(0, 5)), this->ints(1));
    EXPECT_TRUE(throws<std::runtime_error>("nothing was moved" + from_last_rank(), call));
    EXPECT_NO_THROW(context.wait());
  }
}

template <class Exec>
struct AddToBin {
  ExactSums<Exec> sums;
  KOKKOS_INLINE_FUNCTION void operator()(int bin) const { sums.add(bin, 1); }
};

TYPED_TEST(MpiErrors, ACountThatOverflowsOrAStrayWeightIsRaisedOnAll) {
  const int start = INT32_MAX - world().size() + spoiled(0, 1);
  const auto counts = this->ints(1, start);
  EXPECT_TRUE(throws<std::runtime_error>("largest value of its type" + from_last_rank(), [&] {
    mpi::histogram(this->exec(), world(), this->ints(1), IntegerBins{0, 1}, counts, {/*accumulate=*/true});
  }));
  EXPECT_EQ(download(counts), std::vector{start});

  const ExactSums sums(this->exec(), 1);
  Kokkos::parallel_for(Kokkos::RangePolicy<TypeParam>(this->exec(), 0, spoiled(1, 2)), AddToBin<TypeParam>{sums});
  EXPECT_TRUE(
      throws<std::runtime_error>("in no sum" + from_last_rank(), [&] { mpi::merge(this->exec(), world(), sums); }));
}

TEST(MpiCommunicator, RejectsBadArguments) {
  EXPECT_TRUE(throws("MPI_COMM_NULL", [] { (void)mpi::Communicator(MPI_COMM_NULL); }));
  EXPECT_TRUE(throws("max_message_bytes is 0", [] {
    (void)mpi::Communicator(MPI_COMM_WORLD, {false, spoiled(9, 0)});
  }));
  EXPECT_TRUE(throws("must be the same", [] { (void)mpi::Communicator(MPI_COMM_WORLD, {false, spoiled(9, 8)}); }));
  EXPECT_TRUE(throws("there cannot be -1 rows", [] { (void)mpi::even_share(world(), spoiled(1, -1)); }));
}

}  // namespace
}  // namespace tessel::test::across
