// Where the values of delimited text are.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/io/read_options.hpp"
#include "cli/io/rows.hpp"

namespace tessel::cli {

struct Table {
  char separator = blanks_separate;
  /// The rows of values, with any comments and empty rows above or among them.
  Passage body;
  /// The cells in each row, and the line of a row that has so many.
  std::size_t width = 0;
  std::size_t line_with_width = 0;
  /// One for each column, or none; and their line, which may be a comment.
  std::vector<Cell> names;
  std::size_t names_line = 0;
  /// For each column, whether the first rows have anything in it, and whether a typical one has a value.
  std::vector<bool> filled;
  std::vector<bool> numeric;
  /// Whether the first row might instead have been meant for a title or for names.
  bool start_is_guessed = false;
  /// Those to read, from 0 and ascending.
  std::vector<std::size_t> columns;
};

/// The tables of a file that says where they are: a dump or log of LAMMPS, or a graph for Grace as GROMACS writes it.
/// None for any other file. `text` is all of it, and `rest` what was not skipped.
std::vector<Table> declared_tables(const std::string& path, std::string_view text, const Passage& rest,
                                   const ReadOptions& options);

/// The one table of any other file: below any title, with its names.
Table find_table(const std::string& path, Passage passage, const ReadOptions& options);

}  // namespace tessel::cli
