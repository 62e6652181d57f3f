// Splits delimited text into rows of cells.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "cli/io/cells.hpp"
#include "cli/io/text.hpp"

namespace tessel::cli {

/// Separators that are not themselves: any run of spaces and tabs, and none, which leaves a line as one cell.
inline constexpr char blanks_separate = ' ';
inline constexpr char nothing_separates = '\n';

inline constexpr std::size_t most_cells_in_a_row = std::size_t{1} << 20;

/// With a table's width known, only what follows its last cell can be a comment, so a label such as #2 is safe.
inline constexpr std::size_t unknown_width = 0;

struct Row {
  /// An empty row may have separators. A comment has no cells.
  enum class Kind { filled, empty, comment };

  Kind kind = Kind::empty;
  std::size_t line = 0;
  /// The text from the row's start to the end of the passage.
  std::string_view onward;
  /// Without any comment that follows them.
  std::vector<Cell> cells;

  [[nodiscard]] std::string_view text() const { return first_line_of(onward); }
};

/// Whether the line starts with #, % or !, and not with a spreadsheet's error such as #N/A; or is one of Grace's @
/// lines.
bool is_comment(std::string_view line);

/// A comment line without its marker.
std::string_view words_of_comment(std::string_view line);

/// The cells of one line, as far as they can be made out.
std::vector<Cell> cells_of(std::string_view line, char separator, std::size_t width = unknown_width);

class Rows {
 public:
  Rows(const std::string& path, const Passage& passage, char separator, std::size_t width)
      : path_(path), rest_(passage), separator_(separator), width_(width) {}

  /// Moves to the next row of any kind. Returns false at the end.
  bool advance();
  [[nodiscard]] const Row& row() const { return row_; }
  /// What follows the row.
  [[nodiscard]] const Passage& rest() const { return rest_; }

 private:
  const std::string& path_;
  Passage rest_;
  char separator_;
  std::size_t width_;
  Row row_;
};

}  // namespace tessel::cli
