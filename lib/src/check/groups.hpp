// Findings that are likely to have one cause: those of one kind in one kernel, or on the host at one View.
#pragma once

#include <algorithm>
#include <iosfwd>
#include <tessel/check/report.hpp>
#include <vector>

namespace tessel::detail::check {

using Group = std::vector<Finding>;

inline bool share_a_cause(const Finding& a, const Finding& b) {
  return a.fault == b.fault && a.space == b.space && a.kernel == b.kernel && !a.witnesses.empty() &&
         !b.witnesses.empty() && (!a.kernel.empty() || a.view == b.view);
}

inline std::vector<Group> groups_of(const std::vector<Finding>& findings) {
  std::vector<Group> groups;
  for (const Finding& finding : findings) {
    const auto own = std::find_if(groups.begin(), groups.end(),
                                  [&](const Group& group) { return share_a_cause(group.front(), finding); });
    (own != groups.end() ? *own : groups.emplace_back()).push_back(finding);
  }
  return groups;
}

/// Prints the first finding of each group, after `prefix`, and of the others only the Views and lines.
void print_groups(std::ostream& out, const std::vector<Finding>& findings, const std::string& prefix);

/// Prints what a report has gained since it was `before`. A group that had been begun gets only the Views and lines.
void print_since(std::ostream& out, const Report& before, const Report& report, const std::string& prefix);

/// "no fault in 3 kernels", or "2 faults, and 1 suppressed".
std::string summary_of(const Report& report, std::size_t kernels);

}  // namespace tessel::detail::check
