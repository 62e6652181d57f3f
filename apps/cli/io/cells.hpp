// What a cell of delimited text looks like.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace tessel::cli {

struct Cell {
  /// Without its quotes or the blanks around it.
  std::string_view text;
  bool quoted = false;
};

/// Empty, or R's NA.
inline bool is_missing(std::string_view text) { return text.empty() || text == "NA"; }

/// A number or NA.
bool is_value(std::string_view text);

/// Such as 1.5x, (3), $4, n/a or ****: text that stands where a number was meant, and is no column's name.
bool is_spoiled_number(std::string_view text);

/// Fields of Fortran that have overflowed or run together, such as ****** or 1.500-2.500.
bool is_overfull_field(std::string_view text);

/// Such as 1,234.5 or 12 000: no number, but it would be one without its separators between thousands.
bool has_thousands(std::string_view text);

/// Such as (s), kJ/mol, eV or kelvin.
bool is_unit(std::string_view text);

/// Such as Total or Mean.
bool names_a_total(std::string_view text);

/// Without the empty cells at the end.
std::size_t used_width(const std::vector<Cell>& cells);

/// How many cells are not empty, and how many of those are values. A lone "" counts as a value.
struct Tally {
  std::size_t filled = 0;
  std::size_t numbers = 0;

  explicit Tally(const std::vector<Cell>& cells);
  [[nodiscard]] bool only_numbers() const { return numbers > 0 && numbers == filled; }
  [[nodiscard]] std::size_t words() const { return filled - numbers; }
};

}  // namespace tessel::cli
