// The one source of the benchmark that is compiled with Tessel::strict_fp.
#include "bench/plain_formula.hpp"

namespace tessel::bench {

template <class Exec>
void apply_strictly(const app::Vector<double, Exec>& from, const app::Vector<double, Exec>& to) {
  apply_plain_formula<true, Exec>(from, to);
}

using HostDoubles = app::Vector<double, Kokkos::DefaultHostExecutionSpace>;
template void apply_strictly<Kokkos::DefaultHostExecutionSpace>(const HostDoubles&, const HostDoubles&);

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
using GpuDoubles = app::Vector<double, Kokkos::DefaultExecutionSpace>;
template void apply_strictly<Kokkos::DefaultExecutionSpace>(const GpuDoubles&, const GpuDoubles&);
#endif

}  // namespace tessel::bench
