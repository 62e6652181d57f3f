#include "bench/pic/tessel_step.hpp"
#include "pic/many_ranks.hpp"

namespace tessel::bench {

std::unique_ptr<Stepper> tessel_stepper_on_ranks(const pic::Plasma& plasma, int bin_interval) {
  return std::make_unique<TesselStep<pic::ManyRanks<Kokkos::Serial>>>(plasma, bin_interval);
}

}  // namespace tessel::bench
