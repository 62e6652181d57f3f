// A build with MPI.
#include <mpi.h>

#include <cstdlib>

#include "common/spaces.hpp"
#include "pic/job.hpp"
#include "pic/many_ranks.hpp"
#include "pic/one_process.hpp"
#include "pic/run.hpp"

namespace pic {

Job start_job(int& argc, char**& argv) {
  Job job;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &job.size);
  return job;
}

void run_job(const Job& job, const Options& options) {
  tessel::app::on_space<bool>(options.space, [&](const auto& exec) {
    job.size == 1 ? simulate(OneProcess(exec, options.plasma), options)
                  : simulate(ManyRanks(exec, options.plasma), options);
    return true;
  });
}

void end_job() { MPI_Finalize(); }

void fail_job(const Job& job, int status) {
  job.size > 1 ? MPI_Abort(MPI_COMM_WORLD, status) : MPI_Finalize();
  std::_Exit(status);
}

}  // namespace pic
