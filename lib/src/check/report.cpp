#include <algorithm>
#include <ostream>
#include <tessel/check/report.hpp>

namespace tessel {
namespace {

void print_list(std::ostream& out, const char* opening, const std::vector<std::string>& names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    out << (i == 0 ? opening : ", ") << names[i];
  }
  out << (names.empty() ? "" : ".\n");
}

}  // namespace

const char* to_string(Fault fault) {
  constexpr const char* names[] = {"race", "uninitialised", "out_of_bounds",    "divergent_barrier",
                                   "hang", "unrepeatable",  "backend_mismatch", "unchecked"};
  return names[static_cast<int>(fault)];
}

std::ostream& operator<<(std::ostream& out, Fault fault) { return out << to_string(fault); }

std::ostream& operator<<(std::ostream& out, const Finding& finding) {
  out << finding.fault;
  if (!finding.kernel.empty()) {
    out << " in kernel \"" << finding.kernel << '"';
  }
  if (finding.space != "Reference") {
    out << " on " << finding.space;
  }
  if (!finding.view.empty()) {
    out << ", at " << finding.view << finding.index;
  }
  out << '\n';
  for (const Witness& witness : finding.witnesses) {
    out << "  " << witness.thread << ' ' << witness.action << (witness.file.empty() ? "" : " at ") << witness.file;
    out << (witness.line != 0 ? ":" + std::to_string(witness.line) : "") << '\n';
  }
  out << "  " << finding.explanation << '\n';
  if (finding.fault != Fault::backend_mismatch && finding.fault != Fault::unchecked) {
    out << "  Replay with TESSEL_CHECK_SEED=" << finding.seed << ".\n";
  }
  return out;
}

bool Report::has(Fault fault) const {
  return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) { return finding.fault == fault; });
}

std::ostream& operator<<(std::ostream& out, const Report& report) {
  const std::size_t faults = report.findings.size();
  out << "tessel::check \"" << report.name << "\": ";
  if (report.ok()) {
    out << "no fault in " << report.kernels.size() << (report.kernels.size() == 1 ? " kernel\n" : " kernels\n");
  } else {
    out << faults << (faults == 1 ? " fault\n" : " faults\n");
  }
  for (const Finding& finding : report.findings) {
    out << finding;
  }
  print_list(out, "Compared with ", report.compared);
  print_list(out, "A team was too large for ", report.skipped);
  return out;
}

}  // namespace tessel
