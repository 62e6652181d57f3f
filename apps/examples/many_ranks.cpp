// Particles on any number of ranks: sort them, send them on, bin them, and select among them. It prints the same
// whatever that number is.
#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstdio>
#include <tessel/mpi.hpp>
#include <tessel/random.hpp>

namespace many_ranks {

struct Particles {
  explicit Particles(std::int64_t count) : x("x", count), v("v", count), id("id", count) {}

  [[nodiscard]] tessel::Bundle all() const { return tessel::views(x, v, id); }

  Kokkos::View<double*> x;
  Kokkos::View<double* [3]> v;
  Kokkos::View<std::int64_t*> id;
};

template <class T>
T first_of(const Kokkos::View<T*>& view) {
  T first{};
  Kokkos::deep_copy(first, Kokkos::subview(view, 0));
  return first;
}

/// A particle's stream is its global number, so it does not matter which rank makes it.
Particles scatter(tessel::Context<>& ctx, tessel::mpi::Communicator& comm, std::int64_t count) {
  const std::int64_t first = tessel::mpi::held_share(comm, count).first;
  Particles p(count);
  Kokkos::parallel_for(
      "scatter", Kokkos::RangePolicy<>(ctx.space(), 0, count), KOKKOS_LAMBDA(int i) {
        tessel::Random rng(/*seed=*/42, /*stream=*/first + i);
        p.x(i) = rng.uniform<double>();
        p.id(i) = first + i;
      });
  return p;
}

Particles sort_by_place(tessel::Context<>& ctx, tessel::mpi::Communicator& comm, const Particles& p) {
  const tessel::mpi::Share mine = tessel::mpi::even_share(comm, p.x.size());
  Particles sorted(mine.count);
  tessel::mpi::sort_by_key(ctx, comm, p.x, tessel::views(p.v, p.id), sorted.x, tessel::views(sorted.v, sorted.id));
  return sorted;
}

/// Each rank owns an equal slab of [0, 1).
Particles send_to_slabs(tessel::Context<>& ctx, tessel::mpi::Communicator& comm, const Particles& p) {
  const tessel::UniformBins slabs{comm.size(), 0.0, 1.0};
  const Kokkos::View<std::int64_t*> owner("owner", p.x.size());
  Kokkos::parallel_for(
      "owners", Kokkos::RangePolicy<>(ctx.space(), 0, owner.size()),
      KOKKOS_LAMBDA(int i) { owner(i) = slabs.index(p.x(i)); });
  Particles arrived(tessel::mpi::count_arrivals(ctx, comm, owner));
  tessel::mpi::migrate(ctx, comm, owner, p.all(), arrived.all());
  return arrived;
}

void run(tessel::Context<>& ctx, tessel::mpi::Communicator& comm) {
  const std::int64_t total = 100000;
  const std::int64_t count = total / comm.size() + (comm.rank() == 0 ? total % comm.size() : 0);
  const Particles p = send_to_slabs(ctx, comm, sort_by_place(ctx, comm, scatter(ctx, comm, count)));

  const tessel::UniformBins bins{64, 0.0, 1.0};
  const Kokkos::View<int*> counts("counts", 64);
  const Kokkos::View<double*> moments("moments", 64);
  tessel::mpi::histogram(ctx, comm, p.x, bins, counts);
  tessel::mpi::weighted_histogram(ctx, comm, p.x, p.x, bins, moments);
  const double moment = tessel::mpi::sum(ctx, comm, p.x);

  const Kokkos::View<std::int64_t*> winners("winners", 100);
  const Particles parents(100);
  tessel::TournamentOptions options;
  options.size = 4;
  tessel::mpi::tournament_select(ctx, comm, p.x, winners, options);
  tessel::mpi::gather(ctx, comm, winners, p.all(), parents.all());

  if (comm.rank() == 0) {
    std::printf("leftmost %lld, first bin %d with %a of %a, first parent %lld\n",
                static_cast<long long>(first_of(p.id)), first_of(counts), first_of(moments), moment,
                static_cast<long long>(first_of(parents.id)));
  }
}

}  // namespace many_ranks

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    tessel::Context ctx{Kokkos::DefaultExecutionSpace()};
    tessel::mpi::Communicator comm(MPI_COMM_WORLD);
    many_ranks::run(ctx, comm);
  }
  MPI_Finalize();
  return 0;
}
