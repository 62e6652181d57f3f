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
  return mpi::sum(context, comm, reals);
}

}  // namespace tessel::test
