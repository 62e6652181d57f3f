// Compares the outputs of two runs.
#pragma once

#include <optional>
#include <string>
#include <tessel/detail/check/driver.hpp>
#include <vector>

namespace tessel::detail::check {

/// The first difference.
struct Difference {
  std::string output;
  std::string index;
  std::string actual;
  std::string expected;
  /// "", or a sentence on how many elements differ.
  std::string extent;
  std::string writer;
};

std::optional<Difference> compare(const std::vector<Output>& actual, const std::vector<Output>& expected);

}  // namespace tessel::detail::check
