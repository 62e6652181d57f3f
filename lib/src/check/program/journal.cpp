#include "check/program/journal.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iterator>
#include <sstream>

#include "check/findings.hpp"
#include "check/groups.hpp"
#include "check/program/record.hpp"

namespace tessel::detail::check {
namespace {

/// What launchers tell a process, before MPI_Init.
std::string rank_prefix() {
  for (const char* const name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const std::string rank = text_variable(name); !rank.empty()) {
      return "rank " + rank + ": ";
    }
  }
  return "";
}

std::string own_command() {
  std::ifstream file("/proc/self/cmdline");
  std::string command(std::istreambuf_iterator<char>(file), {});
  std::replace(command.begin(), command.end(), '\0', ' ');
  return command.substr(0, command.size() - 1);
}

}  // namespace

Journal::Journal(const Settings& settings, Notebook& notebook)
    : settings_(settings),
      notebook_(notebook),
      ledger_(settings.strict, Suppressions::in_file(settings.suppressions)),
      rank_(rank_prefix()) {
  if (!settings.records.empty()) {
    // The names sort by time, which tells apart two runs of one command.
    const auto now = std::chrono::system_clock::now().time_since_epoch().count();
    record_.open(settings.records + '/' + std::to_string(now) + '-' + std::to_string(getpid()));
    write_process(record_, rank_ + own_command());
    if (!record_.flush()) {
      throw_invalid("check", "cannot write in ", settings.records);
    }
  }
}

void Journal::report() {
  if (notebook_.evidence.empty()) {
    return;
  }
  const std::vector<Weighed> found = findings_in(notebook_, settings_.seed);
  notebook_.evidence.clear();
  const Report before = ledger_.report();
  for (Weighed entry : found) {
    entry.finding.space = "SimulatedGpu";
    ledger_.add(entry);
    if (record_.is_open()) {
      write_finding(record_, entry);
    }
  }
  if (record_.is_open()) {
    record_.flush();
    return;
  }
  std::ostringstream text;
  print_since(text, before, ledger_.report(), "tessel: " + rank_);
  say(text.str());
}

void Journal::note_launch(const std::string& kernel, u32 site, bool in_full) {
  if (kernels_.emplace(kernel, site).second && record_.is_open()) {
    write_kernel(record_, kernel, {});
    record_.flush();
  }
  ++launches_;
  launches_in_full_ += in_full ? 1 : 0;
}

void Journal::note_output(const LaunchOutput& output) { write_output(record_, output); }

bool Journal::close() {
  report();
  const Report& report = ledger_.report();
  if (record_.is_open()) {
    std::vector<u32> sites;
    for (const auto& [kernel, site] : kernels_) {
      sites.push_back(site);
    }
    prepare_calls(notebook_.sites, sites);
    for (const auto& [kernel, site] : kernels_) {
      write_kernel(record_, kernel, users_calls(notebook_.sites, site));
    }
    if (!record_.flush()) {
      say("tessel: cannot write in " + settings_.records + '\n');
      return true;
    }
    return !report.ok();
  }
  std::string text = "tessel: " + rank_;
  if (kernels_.empty() && report.ok()) {
    say(text + "no kernel ran on the simulated GPU, so none was checked.\n");
    return false;
  }
  text += summary_of(report, kernels_.size()) + ", with " + describe_seed(settings_.options(), settings_.seed) + ".\n";
  if (launches_in_full_ < launches_) {
    text += "  Races were sought in " + std::to_string(launches_in_full_) + " of " + std::to_string(launches_) +
            " launches.\n";
  }
  say(text + "  " + not_seen);
  return !report.ok();
}

/// In one piece, so that ranks do not cut into each other's lines.
void Journal::say(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

}  // namespace tessel::detail::check
