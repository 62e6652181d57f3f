// Findings that a user has accepted. Each is a line `KIND "KERNEL" FILE:LINE`, in which * stands for any text.
#pragma once

#include <string>
#include <tessel/check/report.hpp>
#include <vector>

namespace tessel::detail::check {

/// Bad lines and files throw std::invalid_argument.
class Suppressions {
 public:
  /// An empty path gives none.
  static Suppressions in_file(const std::string& path);

  /// A blank line or a comment adds nothing. `origin` names the line in an error.
  void add(const std::string& line, const std::string& origin);

  [[nodiscard]] bool cover(const Finding& finding) const;

  /// The narrowest line that covers this finding in any checkout.
  static std::string line_for(const Finding& finding);

 private:
  struct Rule {
    std::string kind;
    std::string kernel;
    std::string place;
  };

  std::vector<Rule> rules_;
};

}  // namespace tessel::detail::check
