// Runs a kernel on the chosen space, and compares it with Serial on request.
#pragma once

#include <cstring>
#include <iostream>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/commands/commands.hpp"

namespace tessel::cli {

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

inline bool same_bits(const Elements& a, const Elements& b) {
  return a.index() == b.index() &&
         std::visit([&](const auto& values) { return same_bits(values, std::get<std::decay_t<decltype(values)>>(b)); },
                    a);
}

/// run(space), or nothing if --verify finds that it differs from run("Serial").
template <class Run>
auto verified(const Common& common, const Run& run) {
  const std::string space = common.space.empty() ? default_space() : common.space;
  std::optional result = run(space);
  if (common.verify && same_bits(*result, run("Serial"))) {
    std::cerr << space << " equals Serial\n";
  } else if (common.verify) {
    std::cerr << "tessel: the result on " << space << " differs from Serial's; nothing was written\n";
    result.reset();
  }
  return result;
}

/// Serial, and then the chosen space or else all the others.
inline std::vector<std::string> spaces_to_compare(const Common& common) {
  return common.space.empty() ? space_names() : std::vector<std::string>{"Serial", common.space};
}

}  // namespace tessel::cli
