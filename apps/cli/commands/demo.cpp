#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "cli/commands/commands.hpp"
#include "cli/commands/verify.hpp"
#include "cli/io/file.hpp"
#include "cli/io/message.hpp"

namespace tessel::cli {
namespace {

/// "12.3 M keys/s".
std::string throughput(const CaseRun& run) {
  double rate = run.rate;
  const char* prefix = " kMG";
  for (; rate >= 1000 && prefix[1] != '\0'; ++prefix) {
    rate /= 1000;
  }
  std::ostringstream text;
  text << std::fixed << std::setprecision(1) << std::setw(5) << rate << ' ' << *prefix << ' ' << run.unit << "/s";
  return text.str();
}

void print_row(const std::string& work, const std::string& space, const std::string& speed,
               const std::string& verdict) {
  std::cout << std::left << std::setw(32) << work << std::setw(14) << space << std::setw(21) << speed << verdict
            << std::endl;
}

}  // namespace

int run_demo(const Common& common, const std::string& folder) {
  std::error_code error;
  if (std::filesystem::create_directories(folder, error); error) {
    throw InputError(folder, "cannot make the folder: " + error.message());
  }
  const std::string picture = (std::filesystem::path(folder) / "mandelbrot.png").string();
  check_writable(picture);
  const std::vector<std::string> spaces = spaces_to_compare(common);

  bool all_equal = true;
  print_row("work", "space", "throughput", "equal to Serial?");
  for (std::size_t number = 0; number < founding_cases; ++number) {
    std::vector<std::uint64_t> expected;
    for (std::size_t space = 0; space < spaces.size(); ++space) {
      const CaseRun run = founding_case_on(spaces[space], number);
      if (space == 0) {
        expected = run.digests;
      }
      const bool equal = std::equal(run.digests.begin(), run.digests.end(), expected.begin());
      const bool partial = run.digests.size() < expected.size();
      const std::string note =
          " (first " + std::to_string(run.digests.size()) + " of " + std::to_string(expected.size()) + ")";
      print_row(space == 0 ? run.work : "", spaces[space], throughput(run),
                (equal ? "yes" : "NO") + (partial ? note : ""));
      all_equal = all_equal && equal;
    }
  }

  run_mandelbrot({"", picture, common.space}, Picture());
  std::cerr << "\nReference runs the GPU kernels on one CPU thread, with 32 lanes; Reference64 with 64.\n"
            << "These cases are small; tessel-bench measures speed. Wrote " << picture << '\n';
  return all_equal ? exit_done : exit_failed;
}

}  // namespace tessel::cli
