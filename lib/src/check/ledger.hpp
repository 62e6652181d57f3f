// Gathers the findings of several runs in a Report: each once, and none that is suppressed.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <tessel/check/report.hpp>
#include <tuple>
#include <utility>

#include "check/suppressions.hpp"

namespace tessel::detail::check {

enum class Weight {
  note,
  fault,
  /// It has ended its launch, so that the rest of the run was not checked. No suppression hides that.
  fatal
};

struct Weighed {
  Finding finding;
  Weight weight = Weight::fault;
};

class Ledger {
 public:
  Ledger(bool strict, Suppressions suppressions) : strict_(strict), suppressions_(std::move(suppressions)) {}

  Report& report() { return report_; }
  [[nodiscard]] const Suppressions& suppressions() const { return suppressions_; }
  [[nodiscard]] bool is_fault(const Weighed& entry) const { return entry.weight != Weight::note || strict_; }
  [[nodiscard]] bool is_suppressed(const Weighed& entry) const {
    return entry.weight != Weight::fatal && suppressions_.cover(entry.finding);
  }

  void add(const Weighed& entry) {
    const Finding& finding = entry.finding;
    Lines lines;
    for (const Witness& witness : finding.witnesses) {
      lines.emplace(witness.file, witness.line);
    }
    // A helper's lines may be at fault in several kernels, of which a suppression names only one.
    const bool silenced = is_suppressed(entry);
    const std::string kernel = lines.empty() || silenced ? finding.kernel : "";
    if (said_.count({finding.fault, true, silenced, kernel, lines}) != 0 ||
        !said_.emplace(finding.fault, is_fault(entry), silenced, kernel, lines).second) {
      return;
    }
    if (silenced) {
      ++report_.suppressed;
      return;
    }
    std::vector<Finding>& list = is_fault(entry) ? report_.findings : report_.notes;
    const auto is_before = [](const Finding& a, const Finding& b) { return a.fault < b.fault; };
    list.insert(std::upper_bound(list.begin(), list.end(), finding, is_before), finding);
  }

 private:
  using Lines = std::set<std::pair<std::string, int>>;

  bool strict_;
  Suppressions suppressions_;
  Report report_;
  /// The kind; whether it is a fault; whether it is suppressed; the kernel; the lines.
  std::set<std::tuple<Fault, bool, bool, std::string, Lines>> said_;
};

}  // namespace tessel::detail::check
