#include <algorithm>
#include <map>
#include <ostream>
#include <set>
#include <tessel/check/report.hpp>
#include <utility>

#include "check/groups.hpp"

namespace tessel {
namespace {

void print_list(std::ostream& out, const char* opening, const std::vector<std::string>& names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    out << (i == 0 ? opening : ", ") << names[i];
  }
  out << (names.empty() ? "" : ".\n");
}

void print_calls(std::ostream& out, const char* opening, const std::vector<CallSite>& calls) {
  for (std::size_t i = 0; i < calls.size(); ++i) {
    out << (i == 0 ? opening : "    called from ") << calls[i].file << ':' << calls[i].line << '\n';
  }
}

std::string counted(std::size_t count, const char* noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

/// A line for each View and file of these findings.
void print_other_lines(std::ostream& out, detail::check::Group::const_iterator begin,
                       detail::check::Group::const_iterator end) {
  std::map<std::pair<std::string, std::string>, std::set<int>> lines;
  for (auto finding = begin; finding != end; ++finding) {
    for (const Witness& witness : finding->witnesses) {
      if (!witness.file.empty()) {
        lines[{finding->view, witness.file}].insert(witness.line);
      }
    }
  }
  for (const auto& [where, numbers] : lines) {
    out << "  Likewise " << (where.first.empty() ? "" : "for " + where.first + ' ') << "at " << where.second;
    const char* separator = ":";
    for (const int number : numbers) {
      out << std::exchange(separator, ", ") << number;
    }
    out << '\n';
  }
}

void print_heading(std::ostream& out, const Finding& finding) {
  out << finding.fault;
  if (!finding.kernel.empty()) {
    out << " in kernel \"" << finding.kernel << '"';
  }
  if (finding.fault == Fault::backend_mismatch) {
    out << " on " << finding.space;
  }
  if (!finding.view.empty()) {
    out << ", at " << finding.view << finding.index;
  }
  out << '\n';
}

void print_group(std::ostream& out, const detail::check::Group& group) {
  const Finding& finding = group.front();
  print_heading(out, finding);
  for (const Witness& witness : finding.witnesses) {
    out << "  " << witness.thread << ' ' << witness.action << (witness.file.empty() ? "" : " at ") << witness.file;
    out << (witness.line != 0 ? ":" + std::to_string(witness.line) : "") << '\n';
    print_calls(out, "    called from ", witness.callers);
  }
  print_calls(out, "  launched at ", finding.launch);
  out << "  " << finding.explanation << '\n';
  print_other_lines(out, group.begin() + 1, group.end());
  if (finding.fault <= Fault::unrepeatable || (finding.fault > Fault::unchecked && finding.seed != 1)) {
    out << "  Replay with TESSEL_CHECK_SEED=" << finding.seed << ".\n";
  }
}

/// Both lists are in the order of Fault, and of each kind `all` has those `shown` first.
void print_gains(std::ostream& out, const std::vector<Finding>& shown, const std::vector<Finding>& all,
                 const std::string& prefix) {
  std::vector<Finding> gains;
  for (auto finding = all.begin(), old = shown.begin(); finding != all.end(); ++finding) {
    if (old != shown.end() && old->fault == finding->fault) {
      ++old;
    } else {
      gains.push_back(*finding);
    }
  }
  for (const detail::check::Group& group : detail::check::groups_of(gains)) {
    const auto is_alike = [&](const Finding& earlier) { return detail::check::share_a_cause(earlier, group.front()); };
    if (std::none_of(shown.begin(), shown.end(), is_alike)) {
      print_group(out << prefix, group);
    } else {
      print_heading(out << prefix << "more of the ", group.front());
      print_other_lines(out, group.begin(), group.end());
    }
  }
}

}  // namespace

void detail::check::print_groups(std::ostream& out, const std::vector<Finding>& findings, const std::string& prefix) {
  print_gains(out, {}, findings, prefix);
}

void detail::check::print_since(std::ostream& out, const Report& before, const Report& report,
                                const std::string& prefix) {
  print_gains(out, before.findings, report.findings, prefix);
  print_gains(out, before.notes, report.notes, prefix + "note: ");
}

std::string detail::check::summary_of(const Report& report, std::size_t kernels) {
  const std::string outcome =
      report.ok() ? "no fault in " + counted(kernels, "kernel") : counted(groups_of(report.findings).size(), "fault");
  return outcome + (report.suppressed > 0 ? ", and " + std::to_string(report.suppressed) + " suppressed" : "");
}

const char* to_string(Fault fault) {
  constexpr const char* names[] = {"race",        "uninitialised", "out_of_bounds",    "divergent_barrier",
                                   "hang",        "unrepeatable",  "backend_mismatch", "unchecked",
                                   "wrong_space", "missing_fence", "stale_copy"};
  return names[static_cast<int>(fault)];
}

std::ostream& operator<<(std::ostream& out, Fault fault) { return out << to_string(fault); }

std::ostream& operator<<(std::ostream& out, const Finding& finding) {
  print_group(out, {finding});
  return out;
}

bool Report::has(Fault fault) const {
  return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) { return finding.fault == fault; });
}

std::ostream& operator<<(std::ostream& out, const Report& report) {
  out << "tessel::check \"" << report.name << "\": " << detail::check::summary_of(report, report.kernels.size())
      << '\n';
  detail::check::print_since(out, {}, report, "");
  print_list(out, "Compared with ", report.compared);
  print_list(out, "A team was too large for ", report.skipped);
  return out;
}

}  // namespace tessel
