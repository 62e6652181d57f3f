// `tessel check`: runs a checked program under several seeds, and compares what its kernels wrote.
#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <set>

#include "check/groups.hpp"
#include "check/program/settings.hpp"
#include "cli/check/sarif.hpp"
#include "cli/check/seed_run.hpp"
#include "cli/commands/commands.hpp"
#include "cli/io/file.hpp"

namespace tessel::cli {
namespace {

using detail::check::LaunchOutput;
using detail::check::Record;
using detail::check::Suppressions;

class SeededCheck {
 public:
  explicit SeededCheck(const CheckFlags& flags)
      : flags_(flags), ledger_(flags.strict, Suppressions::in_file(flags.suppressions)) {
    options_.device = flags.device;
    detail::reference::find_device("check", flags.device);
  }

  int run() {
    const off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    SeedRun first;
    for (std::uint64_t seed = flags_.seed; seed - flags_.seed < flags_.seeds; ++seed) {
      lseek(STDIN_FILENO, input_start, SEEK_SET);  // if it is a file, each run reads all of it
      SeedRun run = run_seed(flags_.command, variables(seed), seed == flags_.seed);
      const Report before = ledger_.report();
      take(run, seed);
      if (seed == flags_.seed) {
        first = std::move(run);
      } else {
        compare(first, run, seed);
      }
      print_since(before);
      if (kernels_.empty()) {
        break;
      }
    }
    return conclude();
  }

 private:
  [[nodiscard]] std::map<std::string, std::string> variables(std::uint64_t seed) const {
    const auto digit = [](bool set) { return set ? "1" : "0"; };
    return {{"TESSEL_CHECK_SEED", std::to_string(seed)},
            {"TESSEL_CHECK_DEVICE", flags_.device},
            {"TESSEL_CHECK_STRICT", digit(flags_.strict)},
            {"TESSEL_CHECK_EVERY_LAUNCH", digit(flags_.every_launch)},
            {"TESSEL_CHECK_GPU_AWARE_MPI", digit(flags_.gpu_aware_mpi)},
            {"TESSEL_CHECK_TIMEOUT", std::to_string(flags_.timeout_seconds)},
            {"TESSEL_CHECK_SUPPRESSIONS",
             flags_.suppressions.empty() ? "" : std::filesystem::absolute(flags_.suppressions).string()}};
  }

  void add(const detail::check::Weighed& entry) {
    ledger_.add(entry);
    if (ledger_.is_fault(entry) && entry.weight != detail::check::Weight::fatal &&
        !ledger_.suppressions().cover(entry.finding)) {
      new_suppressions_.insert(Suppressions::line_for(entry.finding));
    }
  }

  void take(const SeedRun& run, std::uint64_t seed) {
    bool has_fault = false;
    for (const auto& [process, record] : run.records) {
      for (const detail::check::Weighed& entry : record.findings) {
        add(entry);
        has_fault = has_fault || (ledger_.is_fault(entry) && !ledger_.is_suppressed(entry));
      }
      for (const auto& [kernel, launch] : record.kernels) {
        kernels_.insert(kernel);
      }
    }
    was_built_for_checks_ = was_built_for_checks_ || !run.records.empty();
    if (!run.failure.empty() && !(has_fault && run.failure == "status 66")) {
      std::cerr << "tessel check: with seed " << seed << ", " << flags_.command[0] << " ended with " << run.failure
                << ".\n";
      has_failed_ = true;
    }
  }

  void compare(const SeedRun& first, const SeedRun& run, std::uint64_t seed) {
    for (const auto& [process, record] : first.records) {
      if (const auto other = run.records.find(process); other != run.records.end()) {
        compare(record, other->second, seed);
      }
    }
  }

  /// The report gets the first kernel that differs. A file of suppressions gets them all, or the next would be first.
  void compare(const Record& first, const Record& other, std::uint64_t seed) {
    std::set<std::string> differing;
    const auto is_new = [&](const LaunchOutput& output) { return differing.count(output.kernel) == 0; };
    bool is_reported = false;
    while (const auto i = detail::check::first_difference(first.outputs, other.outputs, is_new)) {
      const Finding finding = difference_at(*i, first, other, seed);
      differing.insert(finding.kernel);
      const bool is_suppressed = ledger_.suppressions().cover(finding);
      if (!is_reported) {
        add({finding});
      } else if (!is_suppressed) {
        new_suppressions_.insert(Suppressions::line_for(finding));
      }
      is_reported = is_reported || !is_suppressed;
    }
  }

  [[nodiscard]] Finding difference_at(std::size_t i, const Record& first, const Record& other,
                                      std::uint64_t seed) const {
    const LaunchOutput& output = first.outputs[i];
    const LaunchOutput& rival = other.outputs[i];
    std::string text = "It is the first kernel whose output differs between " + describe_seed(flags_.seed) + " and " +
                       describe_seed(seed) + ", in " + first.process + ".\n  ";
    text += output.kernel == rival.kernel && output.view == rival.view
                ? "It depends on the order of threads or the team size, as a sum of reals or a list filled by atomics "
                  "does; or the host gave it other input."
                : "The second run wrote " + rival.view + " in \"" + rival.kernel + "\" instead.";
    Finding finding{Fault::unrepeatable, output.kernel, "SimulatedGpu", output.view, "", {}, text, seed};
    if (const auto launch = first.kernels.find(output.kernel); launch != first.kernels.end()) {
      finding.launch = launch->second;
    }
    return finding;
  }

  [[nodiscard]] std::string describe_seed(std::uint64_t seed) const {
    return detail::check::describe_seed(options_, seed);
  }

  void print_since(const Report& before) { detail::check::print_since(std::cerr, before, ledger_.report(), ""); }

  int conclude() {
    const Report before = ledger_.report();
    if (kernels_.empty() && before.ok()) {
      ledger_.add({{Fault::unchecked,
                    "",
                    "SimulatedGpu",
                    "",
                    "",
                    {},
                    was_built_for_checks_ ? "No kernel ran on the simulated GPU, which is the default execution space."
                                          : "No program with Kokkos in it that tessel-check-c++ has built was run."}});
      print_since(before);
    }
    const Report& report = ledger_.report();
    std::cerr << "tessel check: " << detail::check::summary_of(report, kernels_.size()) << ", with "
              << (flags_.seeds == 1 || kernels_.empty() ? "seed " + std::to_string(flags_.seed)
                                                        : "seeds " + std::to_string(flags_.seed) + " to " +
                                                              std::to_string(flags_.seed + flags_.seeds - 1))
              << ".\n  " << detail::not_seen;
    if (!flags_.sarif.empty()) {
      write_file(flags_.sarif, sarif_of(report));
    }
    if (!flags_.new_suppressions.empty()) {
      write_suppressions();
    }
    return !report.ok() ? detail::check::exit_with_faults : (has_failed_ ? exit_failed : exit_done);
  }

  /// What the file has is kept.
  void write_suppressions() const {
    const std::string& path = flags_.new_suppressions;
    std::string text = std::filesystem::is_regular_file(path) && !is_standard_output(path)
                           ? std::string(FileContent(path).bytes())
                           : "";
    text += text.empty() || text.back() == '\n' ? "" : "\n";
    for (const std::string& line : new_suppressions_) {
      text += ('\n' + text).find('\n' + line + '\n') == std::string::npos ? line + '\n' : "";
    }
    write_file(path, text);
  }

  const CheckFlags& flags_;
  CheckOptions options_;
  detail::check::Ledger ledger_;
  std::set<std::string> kernels_;
  std::set<std::string> new_suppressions_;
  bool was_built_for_checks_ = false;
  bool has_failed_ = false;
};

}  // namespace

int run_check(const CheckFlags& flags) {
  for (const std::string& path : {flags.sarif, flags.new_suppressions}) {
    if (!path.empty()) {
      check_writable(path);
    }
  }
  if (std::filesystem::is_regular_file(flags.new_suppressions) && !is_standard_output(flags.new_suppressions)) {
    Suppressions::in_file(flags.new_suppressions);  // so that lines are added to no other kind of file
  }
  return SeededCheck(flags).run();
}

}  // namespace tessel::cli
