// Calls every kernel on the default space. With no AMD GPU at hand, CI compiles and links this for HIP.
#include "compile/every_kernel.hpp"

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  tessel::Context context{Kokkos::DefaultExecutionSpace()};
  tessel::test::EveryKernel<Kokkos::DefaultExecutionSpace>(100000, 100).run(context);
  context.wait();
  return 0;
}
