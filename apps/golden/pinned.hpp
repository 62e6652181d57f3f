// The digests that every space, compiler and release must give.
#pragma once

#include <cstdint>
#include <iomanip>
#include <map>
#include <sstream>
#include <string>

namespace tessel::app {

/// tests/core/digests.txt, which pinned.cmake builds in. A line of it may be added, but not edited.
extern const char* const pinned_digests_text;

/// By the golden case's name.
using Digests = std::map<std::string, std::uint64_t>;

inline Digests pinned_digests() {
  std::istringstream text(pinned_digests_text);
  Digests digests;
  for (std::string name; text >> name;) {
    text >> std::hex >> digests[name];
  }
  return digests;
}

inline std::string in_hex(std::uint64_t digest) {
  std::ostringstream text;
  text << std::hex << std::setw(16) << std::setfill('0') << digest;
  return text.str();
}

}  // namespace tessel::app
