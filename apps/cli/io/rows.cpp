#include "cli/io/rows.hpp"

#include <algorithm>

#include "cli/io/message.hpp"
#include "cli/io/number.hpp"

namespace tessel::cli {
namespace {

bool is_marker(char c) { return c == '#' || c == '%' || c == '!'; }

/// Takes one row from the front of the text. A quoted cell may hold separators, line ends and doubled quotes.
class RowSplitter {
 public:
  enum class Fault { none, too_many_cells, open_quote };

  RowSplitter(std::string_view& rest, char separator, std::size_t width, std::vector<Cell>& cells)
      : rest_(rest), separator_(separator), width_(width), cells_(cells) {}

  Fault split() {
    cells_.clear();
    for (skip_padding(); separator_ != blanks_separate || !at_line_end(); skip_padding()) {
      const char first = rest_.empty() ? '\n' : rest_[0];
      if (is_marker(first) && comment_is_next_cell()) {
        break;
      }
      if (cells_.size() == most_cells_in_a_row) {
        return Fault::too_many_cells;
      }
      if (first != '"') {
        const std::string_view text = take_plain(first == '(' ? length_of_pair() : 0);
        cells_.push_back({text});
      } else if (!take_quoted()) {
        return Fault::open_quote;
      }
      if (at_line_end()) {
        break;
      }
      rest_.remove_prefix(1);
    }
    if (starts_with(rest_, "\n")) {  // as it mostly does
      rest_.remove_prefix(1);
    } else {
      take_line(rest_);
    }
    return Fault::none;
  }

  [[nodiscard]] std::size_t lines() const { return lines_; }

 private:
  [[nodiscard]] bool at_line_end() const { return rest_.empty() || is_line_end(rest_[0]); }

  void skip_padding() {
    while (!rest_.empty() && (rest_[0] == ' ' || (rest_[0] == '\t' && separator_ != '\t'))) {
      rest_.remove_prefix(1);
    }
  }

  /// Whether `text`, which starts with a marker and follows so many cells, is a comment. Until the width is known the
  /// marker must stand apart, and % must be followed by a word.
  [[nodiscard]] bool starts_comment(std::string_view text, std::size_t cells_before) const {
    if (width_ != unknown_width) {
      return cells_before == width_ && is_comment(text);
    }
    const bool apart = text.size() == 1 || is_blank(text[1]) || is_line_end(text[1]);
    return cells_before > 0 && apart && (text[0] != '%' || (text.size() > 2 && is_letter(text[2])));
  }

  [[nodiscard]] bool comment_is_next_cell() const {
    const bool may_be_a_label = width_ == unknown_width && !is_blank(separator_);
    return !may_be_a_label && starts_comment(rest_, cells_.size());
  }

  /// Of Fortran's (1.5, 2), which holds separators; or 0.
  [[nodiscard]] std::size_t length_of_pair() const {
    constexpr std::size_t longest = 128;
    const std::string_view start = rest_.substr(0, longest);
    const std::string_view pair = start.substr(0, start.find(')') + 1);
    return has_any_of(pair, ",") && parse_number(pair) ? pair.size() : 0;
  }

  /// The cell has at least `end` characters.
  std::string_view take_plain(std::size_t end) {
    for (; end < rest_.size(); ++end) {
      const char c = rest_[end];
      if (c == separator_) {
        break;
      }
      if (static_cast<unsigned char>(c) > '%') {  // as most are
        continue;
      }
      if (is_line_end(c) || (c == '\t' && separator_ == blanks_separate)) {
        break;
      }
      if (is_marker(c) && end > 0 && is_blank(rest_[end - 1]) && starts_comment(rest_.substr(end), cells_.size() + 1)) {
        if (const std::string_view value = trimmed(rest_.substr(0, end)); is_value(value)) {
          rest_.remove_prefix(first_line_of(rest_).size());
          return value;
        }
      }
    }
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end);
    return trimmed(text);
  }

  bool take_quoted() {
    std::size_t close = rest_.find('"', 1);
    while (close != std::string_view::npos && rest_.substr(close + 1, 1) == "\"") {
      close = rest_.find('"', close + 2);
    }
    if (close == std::string_view::npos) {
      return false;
    }
    const std::string_view onward = rest_;
    const std::string_view inside = rest_.substr(1, close - 1);
    const std::size_t line_ends = line_ends_in(inside);
    lines_ += line_ends;
    rest_.remove_prefix(close + 1);
    if (take_plain(0).empty()) {
      cells_.push_back({trimmed(inside), /*quoted=*/true});
      return true;
    }
    // Text follows the quote. Within a line that is a title's way; across lines a stray quote has swallowed rows.
    cells_.push_back({onward.substr(0, onward.size() - rest_.size())});
    return line_ends == 0;
  }

  std::string_view& rest_;
  char separator_;
  std::size_t width_;
  std::vector<Cell>& cells_;
  std::size_t lines_ = 1;
};

/// Such as #N/A or #DIV/0!, from the character after the #.
bool is_spreadsheet_error(std::string_view text) {
  const std::size_t end = std::min(text.size(), text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0"));
  const std::string_view word = text.substr(0, end);
  return word == "N/A" || word == "NV" || (word.size() >= 3 && has_any_of(text.substr(end, 1), "!?"));
}

/// From the character after the @, which may also start a label.
bool is_grace_command(std::string_view text) {
  const std::size_t end = std::min(text.size(), text.find_first_of(" \t\r\n"));
  return end == 0 ||
         (text.substr(end, 1) == " " && is_any_keyword(text.substr(0, end), {"type", "target", "with", "version"}));
}

}  // namespace

bool is_comment(std::string_view line) {
  const std::size_t start = line.find_first_not_of(' ');
  if (start == std::string_view::npos) {
    return false;
  }
  switch (line[start]) {
    case '#':
      return !is_spreadsheet_error(line.substr(start + 1));
    case '@':
      return is_grace_command(line.substr(start + 1));
    default:
      return is_marker(line[start]);
  }
}

std::string_view words_of_comment(std::string_view line) {
  return line.substr(std::min(line.size(), line.find_first_not_of(" #%!")));
}

std::vector<Cell> cells_of(std::string_view line, char separator, std::size_t width) {
  std::vector<Cell> cells;
  RowSplitter(line, separator, width, cells).split();
  return cells;
}

bool Rows::advance() {
  if (rest_.text.empty()) {
    return false;
  }
  row_.line = rest_.line;
  row_.onward = rest_.text;
  if (!is_digit(rest_.text[0]) && is_comment(rest_.text)) {
    rest_.take();
    row_.kind = Row::Kind::comment;
    row_.cells.clear();
    return true;
  }
  RowSplitter splitter(rest_.text, separator_, width_, row_.cells);
  if (const RowSplitter::Fault fault = splitter.split(); fault != RowSplitter::Fault::none) {
    throw InputError(line_of(path_, row_.line),
                     fault == RowSplitter::Fault::open_quote
                         ? "a quote is not closed"
                         : "a row may have at most " + std::to_string(most_cells_in_a_row) + " cells");
  }
  rest_.line += splitter.lines();
  const std::vector<Cell>& cells = row_.cells;
  const bool lone_quotes = cells.size() == 1 && cells[0].quoted;
  const auto has_text = [](const Cell& cell) { return !cell.text.empty(); };
  row_.kind = lone_quotes || std::any_of(cells.begin(), cells.end(), has_text) ? Row::Kind::filled : Row::Kind::empty;
  return true;
}

}  // namespace tessel::cli
