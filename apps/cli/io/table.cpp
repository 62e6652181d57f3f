#include "cli/io/table.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "cli/io/file.hpp"
#include "cli/io/number.hpp"
#include "cli/io/separator.hpp"
#include "cli/io/text.hpp"
#include "cli/io/unicode.hpp"

namespace tessel::cli {
namespace {

/// Such as 1.5x, (3), $4 or n/a: text that stands where a number was meant, and is no column's name.
bool is_spoiled_number(const Cell& cell) {
  const std::string_view text = cell.text;
  const std::string_view start = text.substr(std::min(text.size(), text.find_first_not_of("+-.($<>~' ")), 3);
  const bool wide_digit = start >= "\xEF\xBC\x90" && start <= "\xEF\xBC\x99";
  const auto missing = {"na", "n/a", "null", "none", "missing", "-", "--", "?", "."};
  return (!start.empty() && is_digit(start[0])) || wide_digit || (starts_with(text, "#") && !is_comment(text)) ||
         std::any_of(missing.begin(), missing.end(), [&](const char* word) { return equal_but_for_case(text, word); });
}

/// Such as "about 1.5".
bool ends_in_a_number(const Cell& cell) {
  return parse_number(cell.text.substr(cell.text.find_last_of(' ') + 1)).has_value();
}

/// Without the empty cells at the end.
std::size_t used_width(const std::vector<Cell>& cells) {
  return cells.rend() - std::find_if(cells.rbegin(), cells.rend(), [](const Cell& cell) { return !cell.text.empty(); });
}

std::string listed(const std::vector<Cell>& names) {
  constexpr std::size_t most = 12;
  std::string list;
  for (std::size_t i = 0; i < std::min(most, used_width(names)); ++i) {
    list += (i == 0 ? "" : ", ") + excerpt(names[i].text);
  }
  return used_width(names) > most ? list + ", ..." : list;
}

class TableFinder {
 public:
  TableFinder(const std::string& path, std::string_view text, const ReadOptions& options)
      : path_(path), options_(options) {
    std::size_t first_line = 1;
    constexpr std::string_view hint = "sep=";  // Excel's
    if (starts_with(text, hint) && first_line_of(text).size() == hint.size() + 1) {
      table_.separator = take_line(text).back();
      ++first_line;
    } else {
      table_.separator = find_separator(text, options);
    }
    sample(Rows(path, text, first_line, table_.separator));
    find_width();
  }

  Table find() {
    const std::size_t number = column_number(options_.column);
    const bool by_number = number >= 1 && number <= table_.width;
    if (!options_.column.empty() && !by_number) {
      find_by_name();
    } else {
      const Row* const header = pass_heading();
      table_.columns = by_number ? numbered_column(number, header) : all_columns(header);
    }
    table_.first = rows_[first_];
    table_.has_heading = first_ > 0;
    table_.heading = first_ > 0 ? first_line_of(rows_[first_ - 1].onward) : "";
    return table_;
  }

 private:
  [[nodiscard]] InputError error(const Row& row, const std::string& cause) const {
    return {line_of(path_, row.line), cause};
  }

  void sample(Rows rows) {
    for (std::size_t cells = 0; rows_.size() < lines_sampled && cells <= 2 * most_cells_in_a_row && rows.advance();) {
      rows_.push_back(rows.row());
      tallies_.emplace_back(rows.row().cells);
      cells += rows.row().cells.size();
    }
    if (rows_.empty()) {
      throw InputError(path_, "it has only comments and empty lines");
    }
  }

  /// The width is the commonest among rows with numbers. The values start no later than the first such row.
  void find_width() {
    std::map<std::size_t, std::size_t> votes;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (tallies_[i].numbers > 0) {
        votes[rows_[i].cells.size()] += tallies_[i].only_numbers() ? lines_sampled : 1;
      }
    }
    if (votes.empty()) {
      const Row& last = rows_.back();
      throw error(last, "no number was found down to this line, " + excerpt(first_line_of(last.onward)) +
                            "; the formats are .npy, Matrix Market, PNG and delimited text");
    }
    table_.width = std::max_element(votes.rbegin(), votes.rend(), [](const auto& a, const auto& b) {
                     return a.second < b.second;
                   })->first;
    while (tallies_[typical_].numbers == 0 || rows_[typical_].cells.size() != table_.width) {
      ++typical_;
    }
    table_.line_with_width = rows_[typical_].line;
    while (first_ < typical_ && !tallies_[first_].only_numbers()) {
      ++first_;
    }
  }

  /// Whether there is a name for each column, but perhaps for empty ones at the end.
  [[nodiscard]] bool fits(const std::vector<Cell>& names) const {
    return names.size() == table_.width ||
           (used_width(names) <= table_.width && used_width(names) >= used_width(rows_[typical_].cells));
  }

  [[nodiscard]] InputError misfit(const Row& row, const std::string& advice) const {
    return error(row, "it has " + counted(used_width(row.cells), "name") + " but line " +
                          std::to_string(table_.line_with_width) + " has " + counted(table_.width, "cell") + advice);
  }

  /// The columns with the wanted name: in its own case if there are any, and otherwise in any case.
  [[nodiscard]] std::vector<std::size_t> matches(const std::vector<Cell>& names) const {
    const std::string_view wanted = trimmed(options_.column);
    std::vector<std::size_t> exact;
    std::vector<std::size_t> loose;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (equal_but_for_case(names[i].text, wanted)) {
        (names[i].text == wanted ? exact : loose).push_back(i);
      }
    }
    return exact.empty() ? loose : exact;
  }

  /// Takes the wanted column if `names` has it. The values then start at row `next`.
  bool take_named(const std::vector<Cell>& names, std::size_t next) {
    table_.columns = fits(names) ? matches(names) : std::vector<std::size_t>();
    if (table_.columns.empty() || table_.columns.back() >= table_.width) {
      return false;
    }
    if (table_.columns.size() > 1) {
      throw InputError(path_, "columns " + std::to_string(table_.columns[0] + 1) + " and " +
                                  std::to_string(table_.columns[1] + 1) + " are both named " +
                                  excerpt(options_.column) + "; give " + options_.column_flag + " a number");
    }
    if (next == rows_.size()) {
      throw error(rows_.back(), "there are no values below the names");
    }
    first_ = next;
    table_.found_by_name = true;
    return true;
  }

  void find_by_name() {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (!tallies_[i].only_numbers() && take_named(rows_[i].cells, i + 1)) {
        return;
      }
      // NumPy and gnuplot keep the names in a comment.
      if (i <= first_ && take_named(cells_of(rows_[i].comment, table_.separator), i)) {
        return;
      }
      if (tallies_[i].only_numbers()) {
        break;
      }
    }
    for (std::size_t i = 0; i < first_; ++i) {
      if (!matches(rows_[i].cells).empty()) {
        throw misfit(rows_[i], "");
      }
    }
    const Row* const header = header_above(first_);
    throw InputError(path_, "there is no column " + excerpt(options_.column) +
                                (header != nullptr ? "; the names are " + listed(header->cells)
                                                   : "; it has " + counted(table_.width, "column") +
                                                         " with no names, numbered from 1"));
  }

  /// The nearest row above `row` that could name the columns. A title padded with separators could not.
  [[nodiscard]] const Row* header_above(std::size_t row) const {
    while (row-- > 0) {
      const bool padded_title = tallies_[row].filled == 1 && tallies_[typical_].filled > 1;
      if (fits(rows_[row].cells) && !padded_title) {
        return &rows_[row];
      }
    }
    return nullptr;
  }

  [[nodiscard]] bool touches_next(std::size_t row) const { return rows_[row].line + 1 == rows_[row + 1].line; }

  [[nodiscard]] bool holds_spoiled_values(std::size_t row) const {
    const std::vector<Cell>& cells = rows_[row].cells;
    const bool below_names = row > 0 && touches_next(row - 1) && header_above(row) == &rows_[row - 1];
    return touches_next(row) && fits(cells) &&
           (std::any_of(cells.begin(), cells.end(), is_spoiled_number) ||
            (below_names && std::any_of(cells.begin(), cells.end(), ends_in_a_number)));
  }

  /// Moves the start of the values up over rows that are no title, so that they are refused rather than lost.
  /// Returns the row of names, or null.
  const Row* pass_heading() {
    while (first_ > 0 && holds_spoiled_values(first_ - 1)) {
      --first_;
    }
    const Row* const header = header_above(first_);
    const bool any_words_fit = table_.separator == blanks_separate;
    if (header != nullptr && any_words_fit) {
      return header == &rows_[first_ - 1] || tallies_[first_ - 1].numbers > 0 ? start_below(header) : nullptr;
    }
    if (header != nullptr) {
      return start_below(header);
    }
    if (first_ > 0 && !any_words_fit && touches_next(first_ - 1) && tallies_[first_ - 1].filled > 1) {
      throw misfit(rows_[first_ - 1], "; if it is a title, start it with #");
    }
    return nullptr;
  }

  const Row* start_below(const Row* header) {
    first_ = header - rows_.data() + 1;
    return header;
  }

  /// Only one column will be looked at, so a first row of names such as "city,2023,2024" would pass for values.
  [[nodiscard]] std::vector<std::size_t> numbered_column(std::size_t number, const Row* header) const {
    if (header == nullptr && first_ + 1 < rows_.size() && tallies_[first_].numbers < tallies_[first_ + 1].numbers) {
      throw error(rows_[first_],
                  "it may hold names or values; if names, start it with #, and if values, put names above");
    }
    return {number - 1};
  }

  [[nodiscard]] std::vector<std::size_t> all_columns(const Row* header) const {
    const auto filled = [](const Row* row, std::size_t column) {
      return row != nullptr && column < row->cells.size() && !row->cells[column].text.empty();
    };
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < table_.width; ++column) {
      if (filled(&rows_[typical_], column) || filled(header, column)) {
        columns.push_back(column);
      }
    }
    if (header != nullptr && columns.size() > 1 && options_.use == Use::values) {
      throw error(*header, "choose one of the columns " + listed(header->cells) + " with " + options_.column_flag);
    }
    return columns;
  }

  const std::string& path_;
  const ReadOptions& options_;
  Table table_;
  std::vector<Row> rows_;
  std::vector<Tally> tallies_;
  /// Indices of `rows_`: the first that has numbers and the table's width, and the first of the values.
  std::size_t typical_ = 0;
  std::size_t first_ = 0;
};

}  // namespace

Table find_table(const std::string& path, std::string_view text, const ReadOptions& options) {
  return TableFinder(path, text, options).find();
}

}  // namespace tessel::cli
