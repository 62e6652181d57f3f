// clang-format off
#include "support/spaces.hpp"  // first: it declares Reference's nested loops
// clang-format on

#include <algorithm>
#include <numeric>
#include <tessel/queue.hpp>
#include <thread>

#include "queue/task_bodies.hpp"
#include "support/events.hpp"
#include "support/guarded.hpp"

namespace tessel::test {
namespace {

/// A forest for GrowBranch, and what it must leave.
template <class Exec>
class Forest {
 public:
  Forest(int trees, int nodes_each, int fanout)
      : expected_(std::size_t{1} * trees * nodes_each * GrowBranch::row),
        cells_(upload<Exec>(expected_)),
        visits_(upload<Exec>(std::vector<int>(std::size_t{1} * trees * nodes_each))),
        fanout_(fanout) {
    std::vector<Branch> waiting(trees);
    for (int tree = 0; tree < trees; ++tree) {
      waiting[tree] = {tree * nodes_each, (tree + 1) * nodes_each, -1};
    }
    roots_ = upload<Exec>(waiting);
    const GrowBranch plain{expected_.data(), nullptr, fanout};
    while (!waiting.empty()) {
      const Branch branch = waiting.back();
      waiting.pop_back();
      for (int j = 0; j < GrowBranch::row; ++j) {
        plain.fill(branch, j);
      }
      for (int c = 0; c < fanout && branch.end > branch.node + 1; ++c) {
        if (const Branch next = plain.child(branch, c); next.node < next.end) {
          waiting.push_back(next);
        }
      }
    }
  }

  template <class On>
  void grow(On&& on, const QueueOptions& options = {}) const {
    run_tasks(on, "forest", roots_, GrowBranch{cells_.data(), visits_.data(), fanout_}, options);
  }

  [[nodiscard]] testing::AssertionResult has_grown(int times = 1) const {
    const auto visited = same_bits(download(visits_), std::vector<int>(visits_.size(), times));
    return visited ? same_bits(download(cells_), expected_) : visited;
  }

 private:
  std::vector<std::uint32_t> expected_;
  app::Vector<std::uint32_t, Exec> cells_;
  app::Vector<int, Exec> visits_;
  app::Vector<Branch, Exec> roots_;
  int fanout_;
};

TESSEL_SUITE(Tasks);

// A chain; trees that a team's stack holds, just holds and does not hold; and one task with thousands of children.
TYPED_TEST(Tasks, EachRunsOnceAfterItsParentAndSeesItsWrites) {
  constexpr int room = detail::queue::TaskStack<Branch>::room;
  for (const int fanout : {1, 2, 5, room, room + 1, 3000}) {
    for (const int team_size : {0, 1, 7}) {
      const int nodes = small_inputs<TypeParam>() || fanout == 1 ? 1000 : 8000;
      const Forest<TypeParam> forest(1, nodes, fanout);
      forest.grow(this->context(), {0, team_size});
      EXPECT_TRUE(forest.has_grown()) << "fanout " << fanout << ", team size " << team_size;
    }
  }
}

TYPED_TEST(Tasks, OneTeamOrMoreThanFit) {
  const int too_many = small_inputs<TypeParam>() ? 40 : 50000;
  for (const int teams : {1, 2, too_many}) {
    for (const int fanout : {2, 100}) {
      const Forest<TypeParam> forest(3, small_inputs<TypeParam>() ? 1000 : 10000, fanout);
      forest.grow(this->context(), {0, 32, 1 << 15, teams});
      EXPECT_TRUE(forest.has_grown()) << teams << " teams, fanout " << fanout;
    }
  }
}

TYPED_TEST(Tasks, FirstTasksTakeNoCapacity) {
  for (const int trees : {0, 1, 5000}) {
    const Forest<TypeParam> forest(trees, 1, 2);
    forest.grow(this->exec(), {0, 4, /*capacity=*/1});
    EXPECT_TRUE(forest.has_grown());
  }
}

TYPED_TEST(Tasks, AWarmCallIsOneLaunchAndKeepsNothing) {
  const Forest<TypeParam> forest(2, 500, 40);
  Context<TypeParam>& context = this->context();
  forest.grow(context, {0, 32});
  const Events events = events_of([&] { forest.grow(context, {0, 32}); });
  context.wait();
  std::vector<std::string> kernels{"forest"};
  if (!detail::has_own_memory<TypeParam>) {  // a device clears its memory with no kernel
    kernels.insert(kernels.begin(), "tessel::queue::clear");
  }
  EXPECT_EQ(events.kernels, kernels);
  EXPECT_EQ(events.allocations, std::vector<std::string>{});
  EXPECT_EQ(events.fences, std::vector<std::string>{});
  EXPECT_TRUE(forest.has_grown(2));
}

TYPED_TEST(Tasks, TwoInstancesAtOnce) {
  constexpr int rounds = 8;
  const int nodes = small_inputs<TypeParam>() ? 500 : 20000;
  const Forest<TypeParam> deep(1, nodes, 2);
  const Forest<TypeParam> broad(4, nodes, 70);
  const auto [one, other] = two_instances(this->exec());
  const auto work = [](const TypeParam& exec, const Forest<TypeParam>& forest) {
    Context context(exec);
    for (int round = 0; round < rounds; ++round) {
      forest.grow(context, {0, 0, 1 << 18, round % 2 * 100});  // a small launch leaves room for the other
    }
    EXPECT_NO_THROW(context.wait());
  };
  std::thread second(work, other, std::cref(broad));
  work(one, deep);
  second.join();
  EXPECT_TRUE(deep.has_grown(rounds));
  EXPECT_TRUE(broad.has_grown(rounds));
}

template <class Exec, class On>
int bursts_on(On&& on, int width, int total, const QueueOptions& options) {
  const auto runs = upload<Exec>(std::vector{0});
  run_tasks(on, "bursts", upload<Exec>(std::vector{-1}), Bursts{runs.data(), width, total}, options);
  return download(runs)[0];
}

// The widest go round the ring several times.
TYPED_TEST(Tasks, TheCapacityIsExactlyEnough) {
  for (const int width : {1, 5, 32, 33, 200}) {
    for (const int teams : {0, 1}) {
      EXPECT_EQ(bursts_on<TypeParam>(this->exec(), width, 30 * width, {0, 32, width, teams}), 30 * width);
      EXPECT_TRUE(throws<std::runtime_error>("more tasks were waiting than options.capacity", [&] {
        bursts_on<TypeParam>(this->exec(), width + 1, 30 * width, {0, 32, width, teams});
      }));
    }
  }
}

template <int Bytes>
struct Node {
  int levels_below;
  std::uint32_t number;
  char rest[Bytes - 8];
};

/// The nodes of a full tree are numbered level by level. The tallies count them, and add their numbers.
struct GrowFullTree {
  static constexpr int tallies = 256;
  unsigned long long* counts;
  unsigned long long* numbers;
  int fanout;

  template <class Team, class Task, class Spawn>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& member, const Task& task, const Spawn& spawn) const {
    for (int c = member.team_rank(); c < fanout && task.levels_below > 0; c += member.team_size()) {
      spawn(Task{task.levels_below - 1, task.number * fanout + 1 + c, {}});
    }
    if (member.team_rank() == 0) {
      detail::add_relaxed(counts + member.league_rank() * 17 % tallies, 1ULL);
      detail::add_relaxed(numbers + member.league_rank() * 17 % tallies, 0ULL + task.number);
    }
  }
};

template <int Bytes, class Exec>
void expect_full_tree(const Context<Exec>& context, int fanout, int depth, const QueueOptions& options) {
  SCOPED_TRACE(testing::Message() << "fanout " << fanout << ", depth " << depth << ", " << Bytes << " bytes");
  const auto counts = upload<Exec>(std::vector<unsigned long long>(GrowFullTree::tallies));
  const auto numbers = upload<Exec>(download(counts));
  run_tasks(context, "full tree", upload<Exec>(std::vector{Node<Bytes>{depth, 0, {}}}),
            GrowFullTree{counts.data(), numbers.data(), fanout}, options);
  EXPECT_NO_THROW(context.wait());
  unsigned long long nodes = 1;
  for (int level = 0; level < depth; ++level) {
    nodes = nodes * fanout + 1;
  }
  const auto total = [](const auto& each) { return std::accumulate(each.begin(), each.end(), 0ULL); };
  EXPECT_EQ(total(download(counts)), nodes);
  EXPECT_EQ(total(download(numbers)), nodes * (nodes - 1) / 2);
}

TYPED_TEST(Tasks, ATreeNeedsOnlyTeamsTimesDepthTimesFanout) {
  const bool small = small_inputs<TypeParam>();
  for (const int teams : {1, 3}) {
    for (const auto& [fanout, depth] : {std::pair{3, small ? 7 : 11}, {8, small ? 4 : 6}, {50, small ? 2 : 3}}) {
      const QueueOptions options{0, small ? 2 : 0, std::int64_t{teams} * depth * fanout, teams};
      expect_full_tree<72>(this->context(), fanout, depth, options);
      expect_full_tree<256>(this->context(), fanout, depth, options);
    }
  }
}

TYPED_TEST(Tasks, NineteenMillionAtTheDefaultCapacity) {
  if (small_inputs<TypeParam>()) {
    expect_full_tree<72>(this->context(), 8, 5, {0, 1, /*capacity=*/2048});
  } else {
    expect_full_tree<72>(this->context(), 8, 8, {});
    expect_full_tree<256>(this->context(), 200, 3, {});
  }
}

struct DoubleForEver {
  template <class Team, class Spawn>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& member, int task, const Spawn& spawn) const {
    if (member.team_rank() == 0) {
      spawn(task);
      spawn(task);
    }
  }
};

TYPED_TEST(Tasks, RunawayGrowthStopsAndIsReportedOnce) {
  const auto first = upload<TypeParam>(std::vector{0, 1, 2});
  for (const int capacity : {1, 40, 5000}) {
    Context<TypeParam>& context = this->context();
    run_tasks(context, "runaway", first, DoubleForEver(), {0, 2, capacity});
    EXPECT_TRUE(throws<std::runtime_error>("tessel::run_tasks: the queue is full", [&] { context.wait(); }));
    const Forest<TypeParam> forest(1, 300, 3);
    forest.grow(context, {0, 2, 300});
    EXPECT_NO_THROW(context.wait());
    EXPECT_TRUE(forest.has_grown());
  }
}

/// As large and as strictly aligned as a task may be.
struct alignas(64) Parcel {
  KOKKOS_INLINE_FUNCTION explicit Parcel(int from = 0) {
    for (int i = 0; i < 64; ++i) {
      words[i] = from + i;
    }
  }
  int words[64];
};

/// Task t fills `ints` of scratch with t and sums them, and has children 3 t + 1 to 3 t + 3.
template <class Exec>
std::vector<int> parcel_sums(const Exec& exec, int tasks, int ints, const QueueOptions& options) {
  using Team = typename Kokkos::TeamPolicy<Exec>::member_type;
  using Spawn = Spawner<Parcel, Exec>;
  const auto sums = upload<Exec>(std::vector<int>(tasks, -1));
  run_tasks(
      exec, "parcels", upload<Exec>(std::vector{Parcel(0)}),
      KOKKOS_LAMBDA(const Team& member, const Parcel& parcel, const Spawn& spawn) {
        const int task = parcel.words[63] - 63;
        int* const scratch = static_cast<int*>(member.team_scratch(0).get_shmem(ints * sizeof(int)));
        Kokkos::parallel_for(Kokkos::TeamThreadRange(member, 3), [&](int c) {
          if (3 * task + 1 + c < tasks) {
            spawn(Parcel(3 * task + 1 + c));
          }
        });
        Kokkos::parallel_for(Kokkos::TeamThreadRange(member, ints), [&](int i) { scratch[i] = parcel.words[0]; });
        member.team_barrier();
        if (member.team_rank() == member.team_size() - 1) {  // reads on while the others go for the next task
          int sum = 0;
          for (int i = 0; i < ints; ++i) {
            sum += scratch[i];
          }
          sums(task) = sum;
        }
      },
      options);
  return download(sums);
}

TYPED_TEST(Tasks, LargeTasksBesideAllTheScratch) {
  const std::size_t most = max_scratch_bytes(this->exec());
  for (const auto& [bytes, team_size] : {std::pair{64 * sizeof(int), 2}, {most - 4, 96}, {most, 1024}}) {
    const auto ints = static_cast<int>(bytes / sizeof(int));
    std::vector<int> expected(team_size == 1024 ? 20 : 400);
    std::generate(expected.begin(), expected.end(), [ints, task = 0]() mutable { return ints * task++; });
    EXPECT_EQ(parcel_sums(this->exec(), expected.size(), ints, {bytes, team_size, 400}), expected);
  }
  EXPECT_TRUE(throws("run_tasks: scratch_bytes is", [&] { parcel_sums(this->exec(), 9, 1, {most + 1}); }));
}

TYPED_TEST(Tasks, FirstTasksMayBeStrided) {
  const Guarded<int, TypeParam> first(std::vector<int>(100, 7), {1, 3});
  const auto runs = upload<TypeParam>(std::vector{0});
  run_tasks(this->exec(), "strided", first.view(), Bursts{runs.data(), 1000, 0}, {0, 4, 1});
  EXPECT_EQ(download(runs)[0], 100);
  const Guarded<int, TypeParam> spawners(std::vector<int>(10, -1), {1, 3});
  run_tasks(this->exec(), "strided", spawners.view(), Bursts{runs.data(), 3, 0}, {0, 4, 30});
  EXPECT_EQ(download(runs)[0], 130);
}

TYPED_TEST(Tasks, BadArgumentsRunNothing) {
  const Forest<TypeParam> forest(1, 10, 2);
  const auto with = [&](QueueOptions options) { return [&, options] { forest.grow(this->exec(), options); }; };
  EXPECT_TRUE(throws("run_tasks: team_size is -1", with({0, -1})));
  EXPECT_TRUE(throws("capacity is 0", with({0, 0, 0})));
  EXPECT_TRUE(throws("capacity is 1073741825", with({0, 0, (1 << 30) + 1})));
  EXPECT_TRUE(throws("teams is -2", with({0, 0, 10, -2})));
  forest.grow(this->exec(), {0, 0, 10});
  EXPECT_TRUE(forest.has_grown(1));
}

TESSEL_SUITE(StressTasks);

TYPED_TEST(StressTasks, LargeForestsAgainAndAgain) {
  for (const int fanout : {2, 9, 200}) {
    for (int round = 0; round < 10; ++round) {
      const Forest<TypeParam> forest(round + 1, (small_inputs<TypeParam>() ? 20000 : 1000000) / (round + 1), fanout);
      // On a host, a large team would take all the threads, and leave nobody to share with.
      forest.grow(this->context(), {0, detail::is_gpu<TypeParam> ? 32 << round % 4 : 1});
      ASSERT_TRUE(forest.has_grown()) << "fanout " << fanout << ", round " << round;
    }
  }
}

}  // namespace
}  // namespace tessel::test
