#include "cli/io/rows.hpp"

#include <algorithm>
#include <utility>

#include "cli/io/file.hpp"
#include "cli/io/text.hpp"

namespace tessel::cli {
namespace {

/// Takes one row from the front of the text. A quoted cell may hold separators, line ends and doubled quotes.
class RowSplitter {
 public:
  RowSplitter(std::string_view& rest, char separator) : rest_(rest), separator_(separator) {}

  /// Returns what is wrong with the row, or nothing.
  std::string split(std::vector<Cell>& cells) {
    cells.clear();
    for (skip_padding(); separator_ != blanks_separate || !at_line_end(); skip_padding()) {
      if (cells.size() == most_cells_in_a_row) {
        return "a row may have at most " + std::to_string(most_cells_in_a_row) + " cells";
      }
      if (!starts_with(rest_, "\"")) {
        cells.push_back({take_plain()});
      } else if (!take_quoted(cells.emplace_back())) {
        return "a quote is not closed";
      }
      if (at_line_end()) {
        break;
      }
      rest_.remove_prefix(1);
    }
    take_line(rest_);
    return {};
  }

  [[nodiscard]] std::size_t lines() const { return lines_; }

 private:
  [[nodiscard]] bool at_line_end() const { return rest_.empty() || is_line_end(rest_[0]); }

  void skip_padding() {
    while (!rest_.empty() && (rest_[0] == ' ' || (rest_[0] == '\t' && separator_ != '\t'))) {
      rest_.remove_prefix(1);
    }
  }

  std::string_view take_plain() {
    const char also = separator_ == blanks_separate ? '\t' : separator_;
    std::size_t end = 0;
    while (end < rest_.size() && rest_[end] != separator_ && rest_[end] != also && !is_line_end(rest_[end])) {
      ++end;
    }
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end);
    return trimmed(text);
  }

  bool take_quoted(Cell& cell) {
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
    if (take_plain().empty()) {
      cell = {trimmed(inside), /*quoted=*/true};
      return true;
    }
    // Text follows the quote. Within a line that is a title's way; across lines a stray quote has swallowed rows.
    cell = {onward.substr(0, onward.size() - rest_.size())};
    return line_ends == 0;
  }

  std::string_view& rest_;
  char separator_;
  std::size_t lines_ = 1;
};

}  // namespace

bool is_comment(std::string_view line) {
  const std::size_t start = std::min(line.size(), line.find_first_not_of(' '));
  line.remove_prefix(start);
  if (!starts_with(line, "#")) {
    return starts_with(line, "%") || starts_with(line, "!");
  }
  std::size_t end = 1;
  while (end < line.size() && ((line[end] >= 'A' && line[end] <= 'Z') || line[end] == '/' || line[end] == '0')) {
    ++end;
  }
  const std::string_view word = line.substr(1, end - 1);
  const bool exclaimed = word.size() >= 3 && line.substr(end, 1).find_first_of("!?") == 0;
  return !exclaimed && word != "N/A" && word != "NV";
}

std::vector<Cell> cells_of(std::string_view line, char separator) {
  std::vector<Cell> cells;
  RowSplitter(line, separator).split(cells);
  return cells;
}

Rows::Rows(std::string path, std::string_view text, std::size_t first_line, char separator)
    : path_(std::move(path)), rest_(text), next_line_(first_line), separator_(separator) {}

bool Rows::advance() {
  row_.comment = {};
  while (!rest_.empty()) {
    row_.line = next_line_;
    row_.onward = rest_;
    if (is_comment(rest_)) {
      const std::string_view line = take_line(rest_);
      row_.comment = line.substr(std::min(line.size(), line.find_first_not_of(" #%!")));
      ++next_line_;
      continue;
    }
    RowSplitter splitter(rest_, separator_);
    if (const std::string fault = splitter.split(row_.cells); !fault.empty()) {
      throw InputError(line_of(path_, row_.line), fault);
    }
    next_line_ += splitter.lines();
    if (std::any_of(row_.cells.begin(), row_.cells.end(), [](const Cell& cell) { return !cell.text.empty(); })) {
      return true;
    }
  }
  return false;
}

}  // namespace tessel::cli
