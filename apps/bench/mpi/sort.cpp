// Times the sort across ranks, each on Serial, beside one process's sort of the same pairs on the default host space.
#include <Kokkos_Core.hpp>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <tessel/mpi.hpp>
#include <tessel/random.hpp>
#include <thread>

#include "bench/mpi/parts.hpp"

namespace tessel::bench::ranks {

using Words = Kokkos::View<std::uint32_t*, Kokkos::HostSpace>;

/// Some of the pairs of one input. A pair's value is its global number, which gives its key.
class Pairs {
 public:
  Pairs(const mpi::Share& share, std::uint32_t key_mask)
      : keys(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("keys")), share.count),
        values(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("values")), share.count),
        share_(share),
        key_mask_(key_mask) {}

  template <class Exec>
  void fill(const Exec& exec) const {
    Kokkos::parallel_for("fill", Kokkos::RangePolicy<Exec>(exec, 0, share_.count), [this](std::int64_t i) {
      values(i) = static_cast<std::uint32_t>(share_.first + i);
      keys(i) = key_of(values(i));
    });
    exec.fence();
  }

  /// The pair as one number, which must rise strictly through a stable sort.
  [[nodiscard]] std::uint64_t joined(std::int64_t i) const { return std::uint64_t{keys(i)} << 32 | values(i); }

  /// If this holds of all the pairs, they are the input's, each once.
  template <class Exec>
  [[nodiscard]] bool are_sorted(const Exec& exec) const {
    std::int64_t faults = 0;
    const auto look = [this](std::int64_t i, std::int64_t& sum) {
      const bool real = values(i) < share_.total && keys(i) == key_of(values(i));
      sum += real && (i == 0 || joined(i - 1) < joined(i)) ? 0 : 1;
    };
    Kokkos::parallel_reduce("verify", Kokkos::RangePolicy<Exec>(exec, 0, share_.count), look, faults);
    return faults == 0;
  }

  Words keys;
  Words values;

 private:
  [[nodiscard]] std::uint32_t key_of(std::uint32_t number) const {
    return static_cast<std::uint32_t>(Random(1, number).bits()) & key_mask_;
  }

  mpi::Share share_;
  std::uint32_t key_mask_;
};

/// MPI's own barrier spins, which would take cores from the threads of rank 0.
void sleep_at_barrier() {
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
  for (int done = 0; MPI_Test(&barrier, &done, MPI_STATUS_IGNORE), done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

bool follows_lower_rank(const mpi::Communicator& comm, const Pairs& pairs) {
  const std::uint64_t last = pairs.joined(static_cast<std::int64_t>(pairs.keys.size()) - 1);
  std::uint64_t before = 0;
  MPI_Sendrecv(&last, 1, MPI_UINT64_T, (comm.rank() + 1) % comm.size(), 0, &before, 1, MPI_UINT64_T,
               (comm.rank() + comm.size() - 1) % comm.size(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return comm.rank() == 0 || before < pairs.joined(0);
}

/// Returns whether every output on this rank was right.
bool print_row(mpi::Communicator& comm, std::int64_t total, const char* name, std::uint32_t key_mask) {
  bool right = true;
  const Pairs own(mpi::even_share(comm, comm.rank() == 0 ? total : 0), key_mask);
  Context serial{Kokkos::Serial()};
  const double across = median_ms([&] {
    own.fill(serial.space());
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    mpi::sort_by_key(serial, comm, own.keys, own.values, own.keys, own.values);
    MPI_Barrier(MPI_COMM_WORLD);
    const double seconds = MPI_Wtime() - start;
    right = follows_lower_rank(comm, own) && own.are_sorted(serial.space()) && right;
    return seconds;
  });
  if (comm.rank() == 0) {
    const Pairs all({0, total, total}, key_mask);
    Context threads{Kokkos::DefaultHostExecutionSpace()};
    const double alone = median_ms([&] {
      all.fill(threads.space());
      const double start = MPI_Wtime();
      sort_by_key(threads, all.keys, all.values);
      threads.wait();
      const double seconds = MPI_Wtime() - start;
      right = all.are_sorted(threads.space()) && right;
      return seconds;
    });
    // NOLINTNEXTLINE(readability-static-accessed-through-instance): it is static only in Kokkos 3
    const int concurrency = threads.space().concurrency();
    std::printf("%-6s keys: %2d ranks %8.1f ms, workspace %.2f shares; one process of %2d threads %8.1f ms\n", name,
                comm.size(), across, static_cast<double>(serial.bytes()) / static_cast<double>(8 * own.keys.size()),
                concurrency, alone);
  }
  sleep_at_barrier();
  return right;
}

bool time_sort(mpi::Communicator& comm, std::int64_t pairs) {
  const bool random_right = print_row(comm, pairs, "random", UINT32_MAX);
  return print_row(comm, pairs, "equal", 0) && random_right;
}

}  // namespace tessel::bench::ranks
