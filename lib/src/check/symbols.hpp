// Turns code addresses into source lines, with binutils' addr2line.
#pragma once

#include <string>
#include <vector>

namespace tessel::detail::check {

/// With no debug information the line is 0, and the file is a binary and an offset.
struct SourceLine {
  std::string file;
  int line = 0;
  std::string function = {};  // mangled

  friend bool operator==(const SourceLine& a, const SourceLine& b) { return a.line == b.line && a.file == b.file; }
};

/// Looks up, in one go, those of these return addresses that have not been.
void prepare_source_lines(const std::vector<const void*>& codes);

/// The line of a return address's call, and those of the calls that it was inlined through, innermost first.
const std::vector<SourceLine>& source_lines(const void* code);

}  // namespace tessel::detail::check
