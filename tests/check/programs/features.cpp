// A user's GoogleTest program, with a shared library, Tessel's calls and a check of its own. It has no fault.
#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <Kokkos_Random.hpp>
#include <Kokkos_ScatterView.hpp>
#include <Kokkos_UnorderedMap.hpp>
#include <tessel/check.hpp>
#include <tessel/histogram.hpp>
#include <tessel/reduce.hpp>
#include <thread>
#include <type_traits>

#include "library.hpp"

#ifdef HAS_KOKKOS_KERNELS
#include <KokkosKernels_ExecSpaceUtils.hpp>
#endif

namespace features {

using Device = Kokkos::DefaultExecutionSpace;

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

TEST(DefaultSpace, IsLikeAGpu) {
  EXPECT_FALSE((Kokkos::SpaceAccessibility<Kokkos::HostSpace, Device::memory_space>::accessible));
  EXPECT_FALSE((Kokkos::SpaceAccessibility<Device, Kokkos::HostSpace>::accessible));
  EXPECT_TRUE((std::is_same_v<Kokkos::View<int**>::array_layout, Kokkos::LayoutLeft>));
  EXPECT_THROW(Kokkos::parallel_for(Kokkos::TeamPolicy<>(1, 2048), [](const Kokkos::TeamPolicy<>::member_type&) {}),
               std::runtime_error);
#ifdef HAS_KOKKOS_KERNELS
  EXPECT_EQ(KokkosKernels::Impl::kk_get_exec_space_type<Device>(), KokkosKernels::Impl::Exec_CUDA);
#endif
}

TEST(Tessel, TakesWhatASharedLibraryHasWritten) {
  const Kokkos::View<long*> x("x", 1000);
  const Kokkos::View<int*> counts("counts", 2);
  fill_with_squares(x);
  tessel::Context context{Device()};
  EXPECT_EQ(tessel::sum(context, x), 999L * 1000 * 1999 / 6);
  tessel::histogram(context, x, tessel::UniformBins{2, 0.0, 200.0}, counts);
  context.wait();
  EXPECT_EQ(on_host(counts)(0), 10);
}

template <class Exec>
void count_up(const Exec& exec, tessel::Outputs& out, bool atomically) {
  const Kokkos::View<int, typename Exec::memory_space> count("count");
  Kokkos::parallel_for("count", Kokkos::RangePolicy<Exec>(exec, 0, 50),
                       [=](int /*i*/) { atomically ? Kokkos::atomic_add(&count(), 1) : void(++count()); });
  out.add("count", count);
}

TEST(Tessel, ChecksAsInAnyProgram) {
  const auto check = [](bool atomically) {
    return tessel::check("count", [=](auto exec, tessel::Outputs& out) { count_up(exec, out, atomically); });
  };
  EXPECT_TRUE(check(false).has(tessel::Fault::race));
  const tessel::Report report = check(true);
  ASSERT_TRUE(report.ok()) << report;
  EXPECT_EQ(report.compared.back(), "SimulatedGpu");
}

TEST(Containers, RaiseNoAlarm) {
  constexpr int keys = 20000;
  const Kokkos::UnorderedMap<int, void> set(keys);
  const Kokkos::Random_XorShift64_Pool<> pool(5);
  Kokkos::View<double*> sums("sums", 4);
  Kokkos::Experimental::ScatterView<double*> scatter(sums);
  Kokkos::parallel_for("use", keys, [=](int i) {
    auto generator = pool.get_state();
    scatter.access()(i % 4) += generator.drand() < 1 ? 1 : 0;
    pool.free_state(generator);
    set.insert(i / 2);
  });
  Kokkos::Experimental::contribute(sums, scatter);
  EXPECT_EQ(set.size(), keys / 2U);
  EXPECT_EQ(on_host(sums)(3), keys / 4);
}

TEST(Kernels, MayUseConstantsAndTheirOwnHeap) {
  static constexpr int primes[] = {2, 3, 5, 7};
  const Kokkos::View<int*> products("products", 4);
  Kokkos::parallel_for("own memory", 1, [=](int /*i*/) {
    volatile int* const copy = new int[4];
    for (int i = 0; i < 4; ++i) {
      copy[i] = primes[products.extent(0) - 1 - i];
      products(i) = copy[i] * "1234"[i];
    }
    delete[] copy;
  });
  EXPECT_EQ(on_host(products)(1), 5 * '2');
}

/// Only a tree gives this sum exactly.
TEST(Kernels, SumWithinATeamAsExactlyAsAGpu) {
  float total = 0;
  const auto add = [](const Kokkos::TeamPolicy<>::member_type& team, float& result) {
    const auto tenth = [](int /*i*/, float& sum) { sum += 0.1F; };
    float sum = 0;
    Kokkos::parallel_reduce(Kokkos::TeamThreadRange(team, 1024), tenth, sum);
    result += team.team_rank() == 0 ? sum : 0;
  };
  Kokkos::parallel_reduce("tenths", Kokkos::TeamPolicy<>(1, 1024), add, total);
  EXPECT_EQ(total, 1024 * 0.1F);
}

TEST(HostThreads, EachHaveAnInstance) {
  const auto instances = Kokkos::Experimental::partition_space(Device(), 1, 1);
  const Kokkos::View<int**> x("x", 2, 100);
  const auto work = [&](int row) {
    for (int step = 0; step < 20; ++step) {
      Kokkos::parallel_for("row", Kokkos::RangePolicy<>(instances[row], 0, 100),
                           [x, row](int i) { x(row, i) += row + 1; });
    }
    instances[row].fence();
  };
  std::thread other(work, 1);
  work(0);
  other.join();
  EXPECT_EQ(on_host(x)(1, 99), 40);
}

}  // namespace features

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const Kokkos::ScopeGuard guard(argc, argv);
  return RUN_ALL_TESTS();
}
