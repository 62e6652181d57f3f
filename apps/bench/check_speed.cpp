// tessel-bench-check [TEAMS]: how fast tessel::check follows a tree sum in teams of 256 threads, and in what memory.
// clang-format off
#include <tessel/check.hpp>  // first: it declares Reference's nested loops
// clang-format on

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <vector>

namespace tessel::bench {
namespace {

constexpr int tree_threads = 256;
constexpr int tree_rounds = 5;

/// Each thread brings one int from global memory. Returns whether the sums are right.
bool sum_trees(const Reference& exec, int teams) {
  using Policy = Kokkos::TeamPolicy<Reference>;
  using Scratch = Kokkos::View<int*, Reference::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  const Kokkos::View<int*, Kokkos::HostSpace> x("x", std::size_t{tree_threads} * teams);
  const Kokkos::View<int*, Kokkos::HostSpace> sums("sums", teams);
  std::fill_n(x.data(), x.size(), 3);
  Policy policy(exec, teams, tree_threads);
  Kokkos::parallel_for("tree_sum", policy.set_scratch_size(0, Kokkos::PerTeam(Scratch::shmem_size(tree_threads))),
                       [=](const Policy::member_type& team) {
                         const Scratch partial(team.team_scratch(0), tree_threads);
                         const int t = team.team_rank();
                         partial(t) = x(std::size_t{tree_threads} * team.league_rank() + t);
                         for (int step = tree_threads / 2; step > 0; step /= 2) {
                           team.team_barrier();
                           if (t < step) {
                             partial(t) += partial(t + step);
                           }
                         }
                         Kokkos::single(Kokkos::PerTeam(team), [&] { sums(team.league_rank()) = partial(0); });
                       });
  return std::count(sums.data(), sums.data() + teams, 3 * tree_threads) == teams;
}

/// Prints one row. The rate counts the threads of every run that the check makes, over the time of the whole call.
bool time_check(int teams) {
  bool right = true;
  std::vector<double> rates;
  for (int round = 0; round < tree_rounds; ++round) {
    double threads = 0;
    const auto start = std::chrono::steady_clock::now();
    const Report report = check("tree sum", [&](const Reference& exec, Outputs& /*out*/) {
      right = sum_trees(exec, teams) && right;
      threads += static_cast<double>(teams) * tree_threads;
    });
    rates.push_back(threads / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    if (!report.ok()) {
      std::cerr << report;
      return false;
    }
  }
  std::sort(rates.begin(), rates.end());
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  constexpr double target_rate = 100000;
  const char* const speed = rates[tree_rounds / 2] < target_rate ? "short of 100,000" : "";
  std::printf("%8d %10.1f %18.0f %10.1f %s\n", teams, teams * (tree_threads + 1.0) * sizeof(int) / (1 << 20),
              rates[tree_rounds / 2], static_cast<double>(usage.ru_maxrss) / 1024, right ? speed : "WRONG OUTPUT");
  return right;
}

}  // namespace
}  // namespace tessel::bench

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const long most = argc == 2 ? std::strtol(argv[1], nullptr, 10) : 4096;
  if (argc > 2 || most < 1 || most > 1 << 20) {
    std::cerr << "usage: tessel-bench-check [TEAMS], with 1 to 1048576 teams\n";
    return 2;
  }
  std::printf("%8s %10s %18s %10s\n", "teams", "data MiB", "threads a second", "peak MiB");
  bool right = true;
  for (const int fraction : {16, 4, 1}) {  // ascending, because the peak is the process's
    right = tessel::bench::time_check(std::max(1, static_cast<int>(most) / fraction)) && right;
  }
  return right ? 0 : 1;
}
