// This process among the ranks. job_alone.cpp and job_mpi.cpp each define it, and one of them is built.
#pragma once

#include "pic/options.hpp"

namespace pic {

struct Job {
  int rank = 0;
  int size = 1;
};

Job start_job(int& argc, char**& argv);
/// Runs the simulation, between Kokkos::initialize and finalize.
void run_job(const Job& job, const Options& options);
void end_job();
/// Ends the other ranks too, which may be waiting for this one.
[[noreturn]] void fail_job(const Job& job, int status);

}  // namespace pic
