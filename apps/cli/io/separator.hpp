// Tells what separates the cells of delimited text.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "cli/io/read_options.hpp"
#include "cli/io/rows.hpp"

namespace tessel::cli {

/// A table's form is told from this many of its first lines, not counting comments and empty ones.
inline constexpr std::size_t lines_sampled = 1000;

/// How many cells are not empty, and how many of those are numbers.
struct Tally {
  std::size_t filled = 0;
  std::size_t numbers = 0;

  explicit Tally(const std::vector<Cell>& cells);
  [[nodiscard]] bool only_numbers() const { return numbers > 0 && numbers == filled; }
};

/// The number that `column` spells, or 0 if it is a name.
std::size_t column_number(std::string_view column);

/// Lines such as 1,5 may hold one number or two. Unless something settles that, they are left whole.
char find_separator(std::string_view text, const ReadOptions& options);

}  // namespace tessel::cli
