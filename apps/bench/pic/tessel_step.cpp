#include "bench/pic/tessel_step.hpp"

#include "pic/one_process.hpp"

namespace tessel::bench {

std::unique_ptr<Stepper> tessel_stepper(bool on_host, const pic::Plasma& plasma, int bin_interval) {
  if (on_host) {
    return std::make_unique<TesselStep<pic::OneProcess<Kokkos::DefaultHostExecutionSpace>>>(plasma, bin_interval);
  }
  return std::make_unique<TesselStep<pic::OneProcess<Kokkos::DefaultExecutionSpace>>>(plasma, bin_interval);
}

}  // namespace tessel::bench
