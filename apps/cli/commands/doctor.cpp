#include <unistd.h>

#include <iomanip>
#include <iostream>
#include <sstream>

#include "build_info.hpp"
#include "cli/commands/commands.hpp"
#include "trials/trial.hpp"

namespace tessel::cli {
namespace {

/// One line on a terminal's standard error, which also shows where a run has stalled.
void show_progress(const std::string& text) {
  if (isatty(STDERR_FILENO) != 0) {
    std::cerr << "\r\033[K" << text << std::flush;
  }
}

std::string in_hex(std::uint64_t digest) {
  std::ostringstream text;
  text << std::hex << std::setw(16) << std::setfill('0') << digest;
  return text.str();
}

/// Prints the trial's line, and returns whether every run gave `expected`.
bool examine(const app::Trial& trial, const std::string& space, int repeats, std::uint64_t expected) {
  std::uint64_t shown = expected;
  int wrong = 0;
  for (int done = 0; done < repeats; ++done) {
    show_progress(trial.name + " on " + space + ": run " + std::to_string(done + 1) + " of " + std::to_string(repeats));
    const std::uint64_t digest = trial.run();
    if (digest != expected && wrong++ == 0) {
      shown = digest;
    }
  }
  show_progress("");
  std::cout << std::left << std::setw(30) << trial.name << std::setw(13) << space << in_hex(shown) << "  ";
  if (wrong == 0) {
    std::cout << "equals Serial" << std::endl;
  } else {
    std::cout << "DIFFERS from Serial in " << wrong << " of " << repeats << " runs" << std::endl;
  }
  return wrong == 0;
}

}  // namespace

int run_doctor(const Common& common, int repeats) {
  std::cout << "Tessel " << tessel_version << ", built with " << build_summary << '\n';
  print_kokkos_configuration(std::cout);
  std::cout << '\n';
  std::vector<std::uint64_t> expected;
  app::with_trials("Serial", [&](const std::vector<app::Trial>& trials) {
    for (const app::Trial& trial : trials) {
      show_progress(trial.name + " on Serial");
      expected.push_back(trial.run());
    }
    show_progress("");
  });
  int differing = 0;
  for (const std::string& space : common.space.empty() ? space_names() : std::vector{common.space}) {
    app::with_trials(space, [&](const std::vector<app::Trial>& trials) {
      for (std::size_t i = 0; i < trials.size(); ++i) {
        differing += examine(trials[i], space, repeats, expected[i]) ? 0 : 1;
      }
    });
  }
  std::cout << '\n' << (differing == 0 ? "No" : std::to_string(differing)) << " results differ from Serial's.\n";
  return differing == 0 ? exit_done : exit_failed;
}

}  // namespace tessel::cli
