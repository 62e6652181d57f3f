#include <strings.h>
#include <unistd.h>

#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <tessel/check/devices.hpp>

#include "build_info.hpp"
#include "cli/commands/commands.hpp"
#include "trials/pinned.hpp"
#include "trials/trial.hpp"

namespace tessel::cli {
namespace {

/// One line on a terminal's standard error, which also shows where a run has stalled.
void show_progress(const std::string& text) {
  if (isatty(STDERR_FILENO) != 0) {
    std::cerr << "\r\033[K" << text << std::flush;
  }
}

/// Prints the trial's line, and returns whether every run gave `expected`.
bool examine(const app::Trial& trial, const std::string& space, int repeats, std::uint64_t expected) {
  const auto start_line = [&]() -> std::ostream& {
    show_progress("");
    return std::cout << std::left << std::setw(30) << trial.name << std::setw(13) << space;
  };
  std::uint64_t shown = expected;
  int wrong = 0;
  for (int done = 0; done < repeats; ++done) {
    show_progress(trial.name + " on " + space + ": run " + std::to_string(done + 1) + " of " + std::to_string(repeats));
    try {
      if (const std::uint64_t digest = trial.run(); digest != expected && wrong++ == 0) {
        shown = digest;
      }
    } catch (const std::exception& error) {
      start_line() << "FAILS: " << error.what() << std::endl;
      return false;
    }
  }
  start_line() << app::in_hex(shown) << "  ";
  if (wrong == 0) {
    std::cout << "as pinned" << std::endl;
  } else {
    std::cout << "DIFFERS from the pinned digest in " << wrong << " of " << repeats << " runs" << std::endl;
  }
  return wrong == 0;
}

}  // namespace

int run_doctor(const Common& common, const std::string& device, int repeats) {
  const detail::Device* const limits = detail::find_device("doctor", device);
  if (limits != nullptr && !common.space.empty() && strcasecmp(common.space.c_str(), "Reference") != 0) {
    throw std::invalid_argument("--device: only --space Reference can take a device's limits, not " + common.space);
  }
  std::vector<std::string> spaces = space_names();
  if (limits != nullptr || !common.space.empty()) {
    spaces = {limits != nullptr ? "Reference" : common.space};
  }

  std::cout << "Tessel " << tessel_version << ", built with " << build_summary << '\n';
  print_kokkos_configuration(std::cout);
  if (limits != nullptr) {
    std::cout << "Reference has the limits of the " << limits->name << ": " << limits->lanes << " lanes, and "
              << limits->threads_per_sm << " threads and " << limits->scratch_per_sm / 1024
              << " KiB of scratch an SM\n";
  }
  std::cout << '\n';
  const app::Digests pinned = app::pinned_digests();
  int differing = 0;
  for (const std::string& space : spaces) {
    app::with_trials(space, device, [&](const std::vector<app::Trial>& trials) {
      for (const app::Trial& trial : trials) {
        differing += examine(trial, space, repeats, pinned.at(trial.name)) ? 0 : 1;
      }
    });
  }
  std::cout << '\n' << (differing == 0 ? "No" : std::to_string(differing)) << " results differ from the pinned ones.\n";
  return differing == 0 ? exit_done : exit_failed;
}

}  // namespace tessel::cli
