// The snippets of docs/mpi.md on a time step. This is compiled, and not linked or run.
#include <tessel/mpi.hpp>

namespace manual {

using Indices = Kokkos::View<int*>;
using Field = Kokkos::View<double*>;

void halo_steps(tessel::Context<>& ctx, tessel::mpi::Communicator& comm, const Indices& ghosts, const Indices& owners,
                const Indices& indices, const Field& pressure, const Field& velocity, const Field& density,
                const tessel::ScatterSums<1>& sums) {
  const tessel::mpi::Halo halo(ctx, comm, ghosts, owners, indices);
  halo.update(ctx, tessel::views(pressure, velocity));
  halo.add(ctx, sums);
  sums.drain(ctx, density);
}

double sums_across(tessel::Context<>& ctx, tessel::mpi::Communicator& comm, const Field& x, const Field& v) {
  double energy = 0;
  const double moment = tessel::mpi::sum(ctx, comm, x);
  const double virial = tessel::mpi::dot(ctx, comm, x, v);
  tessel::mpi::parallel_sum(
      ctx, comm, "energy", v.size(), KOKKOS_LAMBDA(std::int64_t i, tessel::Sum & e) { e += v(i) * v(i); }, energy);
  const std::uint64_t hash = tessel::mpi::digest(ctx, comm, tessel::views(x, v));
  return moment + virial + energy + static_cast<double>(hash);
}

}  // namespace manual
