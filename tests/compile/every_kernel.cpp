// Calls every kernel on the default space. With no AMD GPU at hand, CI compiles and links this for HIP.
#include "trials/make_trials.hpp"

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  tessel::Context context{Kokkos::DefaultExecutionSpace()};
  for (const tessel::app::Trial& trial : tessel::app::make_trials(context)) {
    trial.reset();
    trial.call();
  }
  context.wait();
  return 0;
}
