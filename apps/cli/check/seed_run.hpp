// Runs a command whose programs tessel-check-c++ has built, and gathers what they leave.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "check/program/record.hpp"

namespace tessel::cli {

struct SeedRun {
  /// Empty if the command ended with status 0; otherwise how it ended.
  std::string failure;
  /// By command and rank, and the number of earlier processes that had the same.
  std::map<std::pair<std::string, int>, detail::check::Record> records;
};

/// `variables` are added to the environment. Throws std::runtime_error if the command cannot be started.
SeedRun run_seed(const std::vector<std::string>& command, std::map<std::string, std::string> variables,
                 bool shows_output);

}  // namespace tessel::cli
