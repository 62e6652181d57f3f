// Splits delimited text into rows of cells.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tessel::cli {

/// Separators that are not themselves: any run of spaces and tabs, and none, which leaves a line as one cell.
inline constexpr char blanks_separate = ' ';
inline constexpr char nothing_separates = '\n';

inline constexpr std::size_t most_cells_in_a_row = std::size_t{1} << 20;

struct Cell {
  /// Without its quotes or the blanks around it.
  std::string_view text;
  bool quoted = false;
};

struct Row {
  std::size_t line = 0;
  /// The text from the row's start to the end of the file.
  std::string_view onward;
  std::vector<Cell> cells;
  /// The last comment line between the previous row and this one, without its marker.
  std::string_view comment;
};

/// Whether the line starts with #, % or !, and not with a spreadsheet's error such as #N/A.
bool is_comment(std::string_view line);

/// The cells of one line, as far as they can be made out.
std::vector<Cell> cells_of(std::string_view line, char separator);

class Rows {
 public:
  /// `text` starts at line `first_line` of the file.
  Rows(std::string path, std::string_view text, std::size_t first_line, char separator);

  /// Moves to the next row that is neither empty nor a comment. Returns false at the end.
  bool advance();
  [[nodiscard]] const Row& row() const { return row_; }

 private:
  std::string path_;
  std::string_view rest_;
  std::size_t next_line_;
  char separator_;
  Row row_;
};

}  // namespace tessel::cli
