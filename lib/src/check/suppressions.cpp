#include "check/suppressions.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <tessel/detail/core/error.hpp>

namespace tessel::detail::check {
namespace {

/// Labels often hold brackets, so only * is special.
bool matches(const std::string& pattern, const std::string& text) {
  std::string escaped;
  for (const char letter : pattern) {
    escaped.append(letter == '[' || letter == '?' || letter == '\\' ? "\\" : "").push_back(letter);
  }
  return fnmatch(escaped.c_str(), text.c_str(), 0) == 0;
}

/// `place` is the end of a path, with or without a line.
bool is_at(const std::string& place, const std::string& file, int line) {
  const std::string with_line = file + ':' + std::to_string(line);
  return matches(place, file) || matches(place, with_line) || matches("*/" + place, file) ||
         matches("*/" + place, with_line);
}

bool passes_through(const std::string& place, const Witness& witness) {
  return is_at(place, witness.file, witness.line) ||
         std::any_of(witness.callers.begin(), witness.callers.end(),
                     [&](const CallSite& caller) { return is_at(place, caller.file, caller.line); });
}

void require_kind(const std::string& kind, const std::string& origin) {
  std::string known;
  for (int fault = 0; fault <= static_cast<int>(Fault::stale_copy); ++fault) {
    const char* const name = to_string(static_cast<Fault>(fault));
    if (kind == name || kind == "*") {
      return;
    }
    known.append(name).append(", ");
  }
  throw_invalid("check", origin, ": the kind is \"", kind, "\" but must be ", known, "or *");
}

}  // namespace

void Suppressions::add(const std::string& line, const std::string& origin) {
  if (line.find('\0') != std::string::npos) {
    throw_invalid("check", origin, " has a zero byte; save it as UTF-8, not as UTF-16 or compressed");
  }
  if (line.find("“") != std::string::npos || line.find("\u00A0") != std::string::npos) {
    throw_invalid("check", origin, " has a curly quotation mark or a no-break space; use the plain one");
  }
  std::istringstream words(line);
  Rule rule;
  if (!(words >> rule.kind) || rule.kind[0] == '#') {
    return;
  }
  require_kind(rule.kind, origin);
  std::string more;
  if (!(words >> std::quoted(rule.kernel) >> std::quoted(rule.place)) || rule.place[0] == '#' ||
      (words >> more && more[0] != '#')) {
    throw_invalid("check", origin, " must have three fields, KIND \"KERNEL\" FILE:LINE, of which any may be *");
  }
  rules_.push_back(rule);
}

Suppressions Suppressions::in_file(const std::string& path) {
  Suppressions suppressions;
  if (path.empty()) {
    return suppressions;
  }
  std::ifstream file(path);
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    std::istringstream parts(line.rfind("\uFEFF", 0) == 0 ? line.substr(3) : line);
    const std::string origin = path + ", line " + std::to_string(++number);
    for (std::string part; std::getline(parts, part, '\r');) {
      suppressions.add(part, origin);
    }
  }
  if (!file.eof()) {
    throw_invalid("check", "cannot read the suppressions in ", path);
  }
  return suppressions;
}

bool Suppressions::cover(const Finding& finding) const {
  return std::any_of(rules_.begin(), rules_.end(), [&](const Rule& rule) {
    return matches(rule.kind, to_string(finding.fault)) && matches(rule.kernel, finding.kernel) &&
           (rule.place == "*" ||
            std::any_of(finding.witnesses.begin(), finding.witnesses.end(),
                        [&](const Witness& witness) { return passes_through(rule.place, witness); }));
  });
}

std::string Suppressions::line_for(const Finding& finding) {
  std::string kernel = finding.kernel;
  std::replace_if(
      kernel.begin(), kernel.end(), [](char letter) { return letter == '\n' || letter == '\r'; }, '*');
  std::ostringstream line;
  line << finding.fault << ' ' << std::quoted(kernel) << ' ';
  const auto placed = std::find_if(finding.witnesses.begin(), finding.witnesses.end(),
                                   [](const Witness& witness) { return witness.line != 0; });
  if (placed == finding.witnesses.end()) {
    return line.str() + '*';
  }
  const std::string place =
      std::filesystem::path(placed->file).filename().string() + ':' + std::to_string(placed->line);
  place.find(' ') == std::string::npos ? line << place : line << std::quoted(place);
  return line.str();
}

}  // namespace tessel::detail::check
