// A build with MPI.
#include <mpi.h>

#include <cstdlib>

#include "common/spaces.hpp"
#include "pic/many_ranks.hpp"
#include "pic/one_process.hpp"
#include "pic/run.hpp"

namespace pic {

Job::Job(int& argc, char**& argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
}

Job::~Job() { MPI_Finalize(); }

void Job::run(const Options& options) const {
  tessel::app::on_space<bool>(options.space, [&](const auto& exec) {
    size_ == 1 ? simulate(OneProcess(exec, options.plasma), options)
               : simulate(ManyRanks(exec, options.plasma), options);
    return true;
  });
}

void Job::fail(int status) const {
  size_ > 1 ? MPI_Abort(MPI_COMM_WORLD, status) : MPI_Finalize();
  std::_Exit(status);
}

}  // namespace pic
