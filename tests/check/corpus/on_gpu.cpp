// Runs one case of the corpus on the GPU, with no check, so that another tool can be tried on it.
//
//   corpus-on-gpu                       lists the cases, each with its kind of fault
//   corpus-on-gpu NAME faulty|fixed
#include <iostream>

#include "check/corpus/corpus.hpp"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  for (const tessel::corpus::Case& planted : tessel::corpus::cases()) {
    if (arguments.empty()) {
      std::cout << planted.name << ' ' << planted.fault << '\n';
    } else if (arguments.size() == 2 && arguments[0] == planted.name && planted.run_on_gpu != nullptr) {
      const Kokkos::ScopeGuard kokkos(argc, argv);
      planted.run_on_gpu(arguments[1] == "faulty");
      return 0;
    }
  }
  if (!arguments.empty()) {
    std::cerr << "usage: corpus-on-gpu [NAME faulty|fixed], in a build that has a GPU\n";
  }
  return arguments.empty() ? 0 : 2;
}
