#include "cli/io/row_audit.hpp"

#include "cli/io/columns.hpp"

namespace tessel::cli {

void RowAudit::note_comment(const Table& table, const Row& row) {
  const std::string_view line = trimmed(row.text());
  const std::string_view words = words_of_comment(line);
  const bool may_be_a_label = line.size() > 1 && !is_blank(line[1]);
  const std::vector<Cell> cells = cells_of(words, table.separator, table.width);
  if (row.line == table.names_line || cells.size() != table.width || starts_with(line, "@")) {
    return;
  }
  const bool has_numbers = Tally(cells).numbers > 0;
  if (const std::string& wanted = options_.layout.column; !has_numbers && !wanted.empty() && last_line_ > 0) {
    const std::vector<std::size_t> named = columns_named(cells, wanted);
    const auto is_also_a_name = [&](const Cell& cell) { return !columns_named(table.names, cell.text).empty(); };
    if (named.size() == 1 && named != table.columns && is_also_a_name(cells[table.columns[0]])) {
      throw InputError(line_of(path_, row.line),
                       excerpt(line) + " names the columns in another order; split the file there");
    }
  }
  bool has_the_pattern = has_numbers;
  for (std::size_t i = 0; i < table.width; ++i) {
    has_the_pattern = has_the_pattern && (!table.numeric[i] || cells[i].text.empty() || is_value(cells[i].text));
  }
  const bool among_labels = may_be_a_label && !table.numeric[0];
  if (among_labels && has_the_pattern && !names_a_total(cells[0].text) && is_value(cells[table.columns[0]].text)) {
    throw InputError(line_of(path_, row.line), excerpt(line) + " may be a row or a comment; put its first cell in " +
                                                   "quotes if a row, or a space after the " + line[0] +
                                                   " if a comment");
  }
  comments_.note(has_the_pattern || (among_labels && row.line > table.names_line), row.line, line);
}

void RowAudit::remark(const Sighting& rows, const std::string& text) const {
  if (rows) {
    options_.remark(line_of(path_, rows.line),
                    text + (rows.count > 1 ? " (and " + std::to_string(rows.count - 1) + " more below)" : ""));
  }
}

void RowAudit::conclude() const {
  if (names_a_total(last_label_)) {
    throw InputError(line_of(path_, last_line_),
                     excerpt(last_label_) + " seems to sum up the rows above; remove the row, or start it with #");
  }
  remark(totals_, "the row " + excerpt(totals_.text) + " is read like any other");
  remark(long_rows_, excerpt(long_rows_.text) + " opens a quote, so the row takes in the next line");
  remark(comments_, excerpt(comments_.text) + " is passed over as a comment");
  remark(empty_rows_, "an empty row is passed over");
}

}  // namespace tessel::cli
