// tessel-bench-mpi: times the calls across ranks, with each rank on Serial.
#include <CLI/CLI.hpp>
#include <Kokkos_Core.hpp>
#include <cmath>
#include <iostream>

#include "bench/mpi/parts.hpp"

namespace tessel::bench::ranks {
namespace {

int run_parts(int argc, char** argv) {
  mpi::Communicator comm(MPI_COMM_WORLD);
  std::vector<std::string> parts{"sort", "migrate", "calls", "pic", "weak"};
  double scale = 1;
  CLI::App app("Times Tessel's calls across ranks.", "tessel-bench-mpi");
  app.add_option("parts", parts, "What to time: pic has one size on any ranks, and weak has one size on each")
      ->check(CLI::IsMember(std::vector(parts)))
      ->capture_default_str();
  app.add_option("--scale", scale, "Multiply the number of rows by this")->check(CLI::Range(1e-3, 100.0));
  CLI11_PARSE(app, argc, argv);

  const auto scaled = [scale](int log2_count) { return static_cast<std::int64_t>(std::ldexp(scale, log2_count)); };
  bool right = true;
  for (const std::string& part : parts) {
    if (part == "sort") {
      right = time_sort(comm, scaled(24)) && right;
    } else if (part == "migrate") {
      right = time_migration(comm, scaled(20)) && right;
    } else if (part == "calls") {
      right = time_calls(comm, scaled(20)) && right;
    } else if (part == "weak") {
      const auto cells = static_cast<int>(std::lround(64 * std::sqrt(comm.size())));
      right = time_pic(comm, {pic::Case::landau, scaled(20) * comm.size(), cells}) && right;
    }
    for (int cells = 64; part == "pic" && cells <= 256; cells *= 2) {
      right = time_pic(comm, {pic::Case::landau, scaled(20), cells}) && right;
    }
  }
  if (!right) {
    std::cout << "WRONG OUTPUT on rank " << comm.rank() << '\n';
  }
  return right ? 0 : 1;
}

}  // namespace
}  // namespace tessel::bench::ranks

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int status = 2;
  try {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    status = tessel::bench::ranks::run_parts(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "tessel-bench-mpi: " << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  MPI_Finalize();
  return status;
}
