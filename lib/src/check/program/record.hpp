// What a checked process leaves for `tessel check`, which sets TESSEL_CHECK_RECORDS to a folder for such files. They
// last for one command, so the format is free to change.
#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include "check/launch_outputs.hpp"
#include "check/ledger.hpp"

namespace tessel::detail::check {

struct Record {
  /// Its command and its rank, by which it is known in another run.
  std::string process;
  std::vector<Weighed> findings;
  std::vector<LaunchOutput> outputs;
  /// The kernels that ran. If the process lived to its end, each has the call stack of its first launch.
  std::map<std::string, std::vector<CallSite>> kernels;
};

void write_process(std::ostream& out, const std::string& process);
void write_finding(std::ostream& out, const Weighed& finding);
void write_output(std::ostream& out, const LaunchOutput& output);
void write_kernel(std::ostream& out, const std::string& label, const std::vector<CallSite>& launch);

/// A process that was killed may leave half an entry, which is dropped.
Record read_record(std::istream& in);

}  // namespace tessel::detail::check
