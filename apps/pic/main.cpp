// tessel-pic: a 2-D electrostatic particle-in-cell code, with the same bits on every space and number of ranks.
#include <CLI/CLI.hpp>
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <optional>

#include "cli/io/file.hpp"
#include "cli/io/message.hpp"
#include "pic/job.hpp"

namespace pic {
namespace {

constexpr int exit_failed = 1;
constexpr int exit_bad_input = 2;

/// Returns the exit status, if there is nothing to run. Every rank comes to the same one.
std::optional<int> parse(int argc, char** argv, const Job& job, Options& options) {
  CLI::App app("A 2-D electrostatic particle-in-cell code. It also takes --kokkos-* flags.", "tessel-pic");
  std::string kind = "landau";
  options.space = Kokkos::DefaultExecutionSpace::name();
  app.add_option("--case", kind, "Landau damping of a warm plasma, or two cold beams")
      ->check(CLI::IsMember({"landau", "two-stream"}))
      ->capture_default_str();
  app.add_option("--particles", options.plasma.particles, "On all ranks together")
      ->check(CLI::Range(std::int64_t{1}, std::int64_t{UINT32_MAX} - 1))
      ->capture_default_str();
  app.add_option("--cells", options.plasma.cells, "Along a side, and at least one for each rank")
      ->check(CLI::Range(std::max(8, job.size), 32768))
      ->capture_default_str();
  app.add_option("--steps", options.steps, "Each is a tenth of 1 / plasma frequency")
      ->check(CLI::Range(1, INT32_MAX - 1))
      ->capture_default_str();
  app.add_option("--space", options.space, "The execution space")->type_name("NAME")->capture_default_str();
  app.add_option("--picture", options.picture, "Draw phase space at the end")->type_name("OUT.png");
  app.add_option("--bin-every", options.bin_interval, "Steps between binnings, which change no result")
      ->check(CLI::Range(1, INT32_MAX));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (job.rank == 0) {
      app.exit(error);
    }
    return error.get_exit_code() == 0 ? 0 : exit_bad_input;
  }
  options.plasma.kind = kind == "landau" ? Case::landau : Case::two_stream;
  return std::nullopt;
}

int run(int argc, char** argv, const Job& job) {
  // Kokkos would answer --help with its own flags.
  std::optional<Kokkos::ScopeGuard> kokkos;
  if (std::find(argv, argv + argc, std::string("--help")) == argv + argc) {
    kokkos.emplace(argc, argv);
  }
  Options options;
  if (const std::optional<int> status = parse(argc, argv, job, options)) {
    return *status;
  }
  if (job.rank == 0 && !options.picture.empty()) {
    tessel::cli::check_writable(options.picture);
  }
  run_job(job, options);
  return 0;
}

}  // namespace
}  // namespace pic

int main(int argc, char** argv) {
  const pic::Job job = pic::start_job(argc, argv);
  try {
    const int status = pic::run(argc, argv, job);
    pic::end_job();
    return status;
  } catch (const std::exception& error) {
    std::cerr << "tessel-pic: " + std::string(error.what()) + '\n';
    const bool is_input = dynamic_cast<const std::invalid_argument*>(&error) != nullptr ||
                          dynamic_cast<const tessel::cli::InputError*>(&error) != nullptr;
    pic::fail_job(job, is_input ? pic::exit_bad_input : pic::exit_failed);
  }
}
