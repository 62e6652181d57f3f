#include <strings.h>
#include <unistd.h>

#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <tessel/detail/reference/devices.hpp>

#include "build_info.hpp"
#include "cli/commands/commands.hpp"
#include "golden/golden_case.hpp"
#include "golden/pinned.hpp"

namespace tessel::cli {
namespace {

/// One line on a terminal's standard error, which also shows where a run has stalled.
void show_progress(const std::string& text) {
  if (isatty(STDERR_FILENO) != 0) {
    std::cerr << "\r\033[K" << text << std::flush;
  }
}

/// The golden cases of each space, in the order of the spaces.
using Suites = std::vector<const std::vector<app::GoldenCase>*>;

/// Calls `use` once the golden cases of all spaces exist, so that each kernel can be run on all of them in turn.
void with_suites(const std::vector<std::string>& spaces, const std::string& device, Suites& suites,
                 const std::function<void()>& use) {
  if (suites.size() == spaces.size()) {
    use();
    return;
  }
  with_golden_cases(spaces[suites.size()], device, [&](const std::vector<app::GoldenCase>& cases) {
    suites.push_back(&cases);
    with_suites(spaces, device, suites, use);
  });
}

/// What went wrong, or nothing if every run gave `expected`.
std::string fault_of(const app::GoldenCase& golden, const std::string& space, int repeats, std::uint64_t expected) {
  std::uint64_t first_wrong = expected;
  int wrong = 0;
  for (int done = 0; done < repeats; ++done) {
    show_progress(golden.name + " on " + space + ": run " + std::to_string(done + 1) + " of " +
                  std::to_string(repeats));
    try {
      if (const std::uint64_t digest = golden.run(); digest != expected && wrong++ == 0) {
        first_wrong = digest;
      }
    } catch (const std::exception& error) {
      return "FAILS on " + space + ": " + error.what();
    }
  }
  return wrong == 0 ? ""
                    : "DIFFERS on " + space + " in " + std::to_string(wrong) + " of " + std::to_string(repeats) +
                          " runs, first as " + app::in_hex(first_wrong);
}

/// Prints a kernel's line, and returns on how many spaces it went wrong.
int examine(std::size_t kernel, const Suites& suites, const std::vector<std::string>& spaces, int repeats,
            const app::Digests& pinned) {
  const std::string& name = suites[0]->at(kernel).name;
  std::string verdict;
  int faults = 0;
  for (std::size_t space = 0; space < spaces.size(); ++space) {
    if (const std::string fault = fault_of(suites[space]->at(kernel), spaces[space], repeats, pinned.at(name));
        !fault.empty()) {
      verdict += (faults++ == 0 ? "" : "; ") + fault;
    }
  }
  show_progress("");
  std::cout << std::left << std::setw(30) << name << app::in_hex(pinned.at(name)) << "  "
            << (faults == 0 ? "as pinned" : verdict) << std::endl;
  return faults;
}

}  // namespace

int run_doctor(const Common& common, const std::string& device, int repeats) {
  const detail::Device* const limits = detail::reference::find_device("doctor", device);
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
  std::cout << "\nEach kernel runs on";
  for (const std::string& space : spaces) {
    std::cout << (&space == spaces.data() ? " " : ", ") << space;
  }
  std::cout << '.' << std::endl;
  const app::Digests pinned = app::pinned_digests();
  int differing = 0;
  Suites suites;
  with_suites(spaces, device, suites, [&] {
    for (std::size_t kernel = 0; kernel < suites[0]->size(); ++kernel) {
      differing += examine(kernel, suites, spaces, repeats, pinned);
    }
  });
  std::cout << '\n' << (differing == 0 ? "No" : std::to_string(differing)) << " results differ from the pinned ones.\n";
  return differing == 0 ? exit_done : exit_failed;
}

}  // namespace tessel::cli
