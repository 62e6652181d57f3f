// A whole run: the steps, what is measured on the way, and the end.
#pragma once

#include <Kokkos_Core.hpp>
#include <tessel/bins.hpp>
#include <tuple>

#include "pic/options.hpp"
#include "pic/picture.hpp"
#include "pic/report.hpp"
#include "pic/simulation.hpp"

namespace pic {

/// How many particles of all ranks lie in each pixel. All waves are laid on top of each other.
template <class Ranks>
PhaseSpace phase_space(Ranks& ranks, const Simulation<Ranks>& simulation, const Plasma& plasma) {
  using Exec = typename Ranks::execution_space;
  const Particles<Exec>& p = simulation.particles();
  const Field<double, Exec> points("points", simulation.count(), 2);
  const double wave = plasma.cells_per_wave();
  const double unit_speed = plasma.unit_speed();
  Kokkos::parallel_for(
      "pic::phase space", Kokkos::RangePolicy<Exec>(ranks.space(), 0, simulation.count()),
      KOKKOS_LAMBDA(std::int64_t n) {
        const double waves = p.place(n).x() / wave;
        points(n, 0) = p.velocity(n).x() / unit_speed;
        points(n, 1) = waves - static_cast<int>(waves);
      });
  PhaseSpace found;
  const Field<std::int64_t, Exec> counts("counts", PhaseSpace::rows, PhaseSpace::columns);
  ranks.histogram(points,
                  std::tuple(tessel::UniformBins{PhaseSpace::rows, -PhaseSpace::top_speed, PhaseSpace::top_speed},
                             tessel::UniformBins{PhaseSpace::columns, 0.0, 1.0}),
                  counts);
  ranks.context().wait();
  using OnHost = Kokkos::View<std::int64_t**, Kokkos::LayoutRight, Kokkos::HostSpace>;
  Kokkos::deep_copy(OnHost(found.counts.data(), PhaseSpace::rows, PhaseSpace::columns), counts);
  return found;
}

template <class Ranks>
void simulate(Ranks ranks, const Options& options) {
  using Exec = typename Ranks::execution_space;
  const bool is_first = ranks.slab().rank == 0;
  Simulation simulation(ranks, options.plasma,
                        options.bin_interval > 0 ? options.bin_interval : usual_bin_interval(on_gpu<Exec>));
  Report report(options, Exec::name(), ranks.slab().ranks, is_first);
  for (int step = 1; step <= options.steps; ++step) {
    simulation.step();
    const FieldMeasures field = simulation.measure_field();
    report.add_step(field.wave);
    if (report.wants_energies()) {
      report.print_energies(simulation.kinetic_energy(), field.energy);
    }
  }
  report.print_rates(simulation.iterations());
  if (!options.picture.empty()) {
    const PhaseSpace counts = phase_space(ranks, simulation, options.plasma);
    if (is_first) {
      write_picture(options.picture, counts);
    }
  }
  report.print_digest(simulation.digest());
}

}  // namespace pic
