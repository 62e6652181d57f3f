// Every call across ranks, on the default space. The gate compiles this for GPUs, beside digests.cpp.
#include <tessel/mpi.hpp>

namespace tessel::test {

double call_every_mpi_kernel(Context<>& context, mpi::Communicator& comm, const Kokkos::View<unsigned*>& keys,
                             const Kokkos::View<double*>& reals, const Kokkos::View<int*>& integers) {
  const IntegerBins bins{0, integers.size()};
  mpi::sort_by_key(context, comm, keys, reals, keys, reals);
  mpi::migrate(context, comm, keys, reals, reals);
  mpi::tournament_select(context, comm, reals, integers);
  mpi::gather(context, comm, integers, reals, reals);
  mpi::histogram(context, comm, keys, bins, integers);
  mpi::migrate_unordered(context, comm, integers, reals);
  const mpi::Halo halo(context, comm, integers, integers, integers);
  halo.update(context, reals);
  halo.add(context, ScatterSums(context, reals, 1));
  return mpi::sum(context, comm, reals) + static_cast<double>(mpi::digest(context, comm, reals));
}

}  // namespace tessel::test
