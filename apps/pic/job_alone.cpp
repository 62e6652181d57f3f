// A build without MPI.
#include <cstdlib>

#include "common/spaces.hpp"
#include "pic/job.hpp"
#include "pic/one_process.hpp"
#include "pic/run.hpp"

namespace pic {

Job start_job(int& /*argc*/, char**& /*argv*/) { return {}; }

void run_job(const Job& /*job*/, const Options& options) {
  tessel::app::on_space<bool>(options.space, [&](const auto& exec) {
    simulate(OneProcess(exec, options.plasma), options);
    return true;
  });
}

void end_job() {}

void fail_job(const Job& /*job*/, int status) { std::_Exit(status); }

}  // namespace pic
