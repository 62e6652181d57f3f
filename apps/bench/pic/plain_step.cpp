#include "bench/pic/plain_step.hpp"

namespace tessel::bench {

struct NoNeighbours {
  static pic::Slab slab(const pic::Plasma& plasma) { return {plasma.cells, 0, 1, 0}; }
  static TwoSums sum(const TwoSums& own) { return own; }
  static void update_ghosts(const pic::Slab& /*slab*/, const void* /*field*/) {}
  static void add_ghosts(const pic::Slab& /*slab*/, const double* /*field*/) {}
  template <class... Leavers>
  static int migrate(const pic::Slab& /*slab*/, pic::Vector* /*place*/, pic::Vector* /*velocity*/, int count,
                     const Leavers&... /*leavers*/) {
    return count;
  }
};

std::unique_ptr<Stepper> plain_stepper(bool on_host, const pic::Plasma& plasma, int bin_interval) {
  if (on_host) {
    return std::make_unique<PlainStep<Kokkos::DefaultHostExecutionSpace, NoNeighbours>>(plasma, bin_interval);
  }
  return std::make_unique<PlainStep<Kokkos::DefaultExecutionSpace, NoNeighbours>>(plasma, bin_interval);
}

}  // namespace tessel::bench
