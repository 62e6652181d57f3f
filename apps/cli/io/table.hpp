// Finds the table in delimited text: below any title, with its names and the columns to read.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cli/io/read_options.hpp"
#include "cli/io/rows.hpp"

namespace tessel::cli {

struct Table {
  char separator = nothing_separates;
  /// The first row of values.
  Row first;
  /// The cells in each row, and the line of a row that has so many.
  std::size_t width = 0;
  std::size_t line_with_width = 0;
  /// Those to read, from 0 and ascending. When none was chosen, the rest must be empty.
  std::vector<std::size_t> columns;
  /// Whether the column was found by its name, which leaves no doubt of where the values start.
  bool found_by_name = false;
  /// Whether text above `first` was passed over, and the last line of it.
  bool has_heading = false;
  std::string_view heading;
};

Table find_table(const std::string& path, std::string_view text, const ReadOptions& options);

}  // namespace tessel::cli
