// A build without MPI.
#include <cstdlib>

#include "common/spaces.hpp"
#include "pic/one_process.hpp"
#include "pic/run.hpp"

namespace pic {

Job::Job(int& /*argc*/, char**& /*argv*/) {}
Job::~Job() = default;

void Job::run(const Options& options) const {
  tessel::app::on_space<bool>(options.space, [&](const auto& exec) {
    simulate(OneProcess(exec, options.plasma), options);
    return true;
  });
}

void Job::fail(int status) const { std::_Exit(status); }

}  // namespace pic
