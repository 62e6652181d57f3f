// Times a step of tessel-pic beside the same step in plain Kokkos and MPI.
#include <cinttypes>
#include <cstdio>

#include "bench/mpi/parts.hpp"
#include "bench/pic/stepper.hpp"

namespace tessel::bench::ranks {

bool time_pic(mpi::Communicator& comm, const pic::Plasma& plasma) {
  struct Side {
    const char* name;
    std::unique_ptr<Stepper> stepper;
    std::vector<double> ms = {};
    std::vector<std::vector<Stage>> stages = {};
  };
  std::vector<Side> sides;
  sides.push_back({"Tessel", tessel_stepper_on_ranks(plasma, pic::usual_bin_interval(false))});
  for (const auto& [name, interval] : plain_sortings) {
    sides.push_back({name, plain_stepper_on_ranks(plasma, interval)});
  }
  bool right = true;
  for (int round = -1; round < rounds; ++round) {
    for (Side& side : sides) {
      MPI_Barrier(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      const std::vector<Stage> stages = side.stepper->run();
      MPI_Barrier(MPI_COMM_WORLD);
      if (round >= 0) {
        side.ms.push_back(1e3 * (MPI_Wtime() - start));
        side.stages.push_back(stages);
      }
      right = energies_agree(sides[0].stepper->field_energy(), side.stepper->field_energy()) && right;
    }
  }
  for (std::size_t i = 0; i < sides.size() && comm.rank() == 0; ++i) {
    const Side& side = sides[i];
    std::printf("step of %" PRId64 " on %d^2, %2d ranks, %-18s %8.3f ms, ratio %.2f", plasma.particles, plasma.cells,
                comm.size(), side.name, median(side.ms) / Stepper::steps_in_run, median(side.ms) / median(sides[0].ms));
    for (std::size_t stage = 0; stage < side.stages[0].size(); ++stage) {
      std::vector<double> ms;
      for (const std::vector<Stage>& round : side.stages) {
        ms.push_back(round[stage].ms);
      }
      std::printf("; %s %.3f", side.stages[0][stage].name.c_str(), median(ms) / Stepper::steps_in_run);
    }
    std::printf("\n");
  }
  return right;
}

}  // namespace tessel::bench::ranks
