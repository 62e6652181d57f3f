// The numbers of delimited text. One pass checks and counts them and finds their type; only then are they stored.
#include <algorithm>
#include <limits>
#include <utility>

#include "cli/io/columns.hpp"
#include "cli/io/formats.hpp"
#include "cli/io/memory.hpp"
#include "cli/io/number_survey.hpp"
#include "cli/io/row_audit.hpp"
#include "cli/io/table.hpp"

namespace tessel::cli {
namespace {

std::vector<Table> tables_in(const std::string& path, std::string_view text, const ReadOptions& options) {
  Passage rest{text};
  while (rest.line <= options.layout.skip && !rest.text.empty()) {
    rest.take();
  }
  if (rest.text.empty()) {
    throw InputError(path, options.layout.flag("skip") + " leaves nothing of its " + counted(rest.line - 1, "line"));
  }
  std::vector<Table> tables = options.layout.header ? std::vector<Table>() : declared_tables(path, text, rest, options);
  return tables.empty() ? std::vector<Table>{find_table(path, rest, options)} : tables;
}

class TableReader {
 public:
  TableReader(const std::string& path, std::string_view text, const ReadOptions& options)
      : path_(path),
        options_(options),
        tables_(tables_in(path, text, options)),
        numbers_(path, options.decimal, tables_[0].separator,
                 tables_[0].separator == nothing_separates &&
                     (options.layout.column.empty() || column_number(options.layout.column) == 1)) {}

  Array read() {
    survey();
    return stored();
  }

 private:
  [[nodiscard]] InputError error(const Row& row, const std::string& cause) const {
    return {line_of(path_, row.line), cause};
  }

  /// Empty rows, and any comments among them.
  struct Gap {
    Passage start;
    std::size_t end_line = std::numeric_limits<std::size_t>::max();
    bool has_blank_line = false;
  };

  /// Bare separators between values are a row of missing values, as pandas writes it. Beside a blank line they are
  /// spacing, and spreadsheets leave them above and below a table.
  template <class Visit>
  void cross_gap(const Table& table, const Gap& gap, bool among_values, RowAudit* audit, const Visit& visit) const {
    const bool has_rows = among_values && table.width > 1 && !gap.has_blank_line && !options_.is_for_a_solve();
    for (Rows rows(path_, gap.start, table.separator, table.width); rows.advance() && rows.row().line < gap.end_line;) {
      const Row& row = rows.row();
      if (row.kind != Row::Kind::empty || (table.width > 1 && row.cells.size() != table.width)) {
        continue;
      }
      if (has_rows) {
        visit(row);
      } else if (audit != nullptr && (among_values || table.width > 1)) {
        audit->note_empty(row);
      }
    }
  }

  /// Calls visit(row) for each row of values, and tells any `audit` of all rows.
  template <class Visit>
  void for_each_row(const Table& table, RowAudit* audit, const Visit& visit) const {
    bool begun = table.names_line > 0 && table.names_line < table.body.line;
    std::optional<Gap> gap;
    for (Rows rows(path_, table.body, table.separator, table.width); rows.advance();) {
      const Row& row = rows.row();
      if (row.kind == Row::Kind::filled) {
        if (gap) {
          gap->end_line = row.line;
          cross_gap(table, *std::exchange(gap, std::nullopt), begun, audit, visit);
        }
        begun = true;
        check_cells(table, row);
        visit(row);
        if (audit != nullptr) {
          audit->note_values(row, rows.rest().line - row.line);
        }
      } else if (row.kind == Row::Kind::empty) {
        gap = gap.value_or(Gap{{row.onward, row.line}});
        gap->has_blank_line = gap->has_blank_line || row.cells.size() <= 1;
      } else if (audit != nullptr) {
        audit->note_comment(table, row);
      }
    }
    if (gap) {
      cross_gap(table, *gap, /*among_values=*/false, audit, visit);
    }
  }

  void survey() {
    RowAudit audit(path_, options_);
    Sighting missing;
    std::string first_missing;
    for (const Table& table : tables_) {
      for_each_row(table, &audit, [&](const Row& row) {
        for (const std::size_t column : table.columns) {
          const Cell& cell = row.cells[column];
          numbers_.note(row.line, cell, number_in(table, row, column));
          if (is_missing(cell.text) && missing.count++ == 0) {
            missing.line = row.line;
            first_missing = say_missing(table, row, column);
          }
        }
        ++row_count_;
      });
    }
    if (row_count_ == 0) {
      throw InputError(line_of(path_, tables_[0].names_line), "there are no values below the names");
    }
    audit.conclude();
    numbers_.check_marks();
    if (missing) {
      options_.remark(line_of(path_, missing.line),
                      first_missing + ", and is read as NaN" +
                          (missing.count > 1 ? " (and " + std::to_string(missing.count - 1) + " more)" : ""));
    }
  }

  /// What to do if the row holds no values.
  [[nodiscard]] std::string way_past(const Table& table, const Row& row) const {
    if (row_count_ > 0 || !table.start_is_guessed) {
      return "to pass over the line, start it with #";
    }
    const Layout& layout = options_.layout;
    return "if the line is a title, give " + layout.flag("skip") + " " + std::to_string(row.line) +
           (table.names.empty() ? ", or if it has names, " + layout.flag("header") + " yes" : "");
  }

  void check_cells(const Table& table, const Row& row) const {
    if (row.cells.size() != table.width) {
      throw error(row, excerpt(row.text()) + " has " + counted(row.cells.size(), "cell") + " but line " +
                           std::to_string(table.line_with_width) + " has " + std::to_string(table.width) + "; " +
                           way_past(table, row));
    }
    if (table.columns.size() == table.width || !options_.layout.column.empty()) {
      return;
    }
    for (std::size_t column = 0; column < table.width; ++column) {
      if (!row.cells[column].text.empty() && !table.filled[column] &&
          !std::binary_search(table.columns.begin(), table.columns.end(), column)) {
        throw error(row, excerpt(row.cells[column].text) + " is in column " + std::to_string(column + 1) +
                             ", which has no name and is empty far above; name the columns, or choose one with " +
                             options_.layout.flag("column"));
      }
    }
  }

  static std::string say_missing(const Table& table, const Row& row, std::size_t column) {
    return describe_column(table, column) + (row.cells[column].text.empty() ? " is empty" : " is NA");
  }

  [[nodiscard]] Number number_in(const Table& table, const Row& row, std::size_t column) const {
    const std::optional<Number> number = parse_number(row.cells[column].text);
    if (number && number->kind != Number::Kind::too_large) {
      return *number;
    }
    if (is_missing(row.cells[column].text) && !options_.is_for_a_solve()) {
      return {Number::Kind::real, std::numeric_limits<double>::quiet_NaN()};
    }
    throw bad_cell(table, row, column);
  }

  [[nodiscard]] InputError bad_cell(const Table& table, const Row& row, std::size_t column) const {
    const std::string_view text = row.cells[column].text;
    if (is_missing(text)) {
      return error(row, say_missing(table, row, column) + ", but a solve needs every value");
    }
    const std::string cell = excerpt(text) + (table.width > 1 ? " in " + describe_column(table, column) : "");
    if (parse_number(text)) {
      return error(row, cell + " is too large for a double");
    }
    if (has_thousands(text)) {
      return error(row, cell + " is not a number; a cell holds one number, with no separators between thousands");
    }
    const bool may_choose = !table.numeric[column] && table.columns.size() > 1 && options_.use != Use::square_matrix;
    const std::string remedy = options_.is_for_a_solve() ? "mend it" : "write nan for a missing value";
    return error(row, cell + " is not a number; " +
                          (may_choose ? "choose a column with " + options_.layout.flag("column") : remedy) + "; " +
                          way_past(table, row));
  }

  [[nodiscard]] Array stored() const {
    Array array{{row_count_}, {}};
    if (tables_[0].columns.size() > 1) {
      array.shape.push_back(tables_[0].columns.size());
    }
    const std::size_t size = affordable_size(path_, array.shape, sizeof(double) * (numbers_.any_complex() ? 2 : 1));
    if (!numbers_.all_integers()) {
      array.elements = gathered<double>(size, &Number::real);
    } else if (numbers_.any_unsigned()) {
      array.elements = gathered<std::uint64_t>(size, &Number::bits);
    } else {
      array.elements = gathered<std::int64_t>(size, &Number::bits);
    }
    if (numbers_.any_complex()) {
      array.imaginary = gathered<double>(size, &Number::imaginary);
    }
    return array;
  }

  template <class T, class Part>
  [[nodiscard]] std::vector<T> gathered(std::size_t size, Part Number::*part) const {
    std::vector<T> values;
    values.reserve(size);
    for (const Table& table : tables_) {
      for_each_row(table, nullptr, [&](const Row& row) {
        for (const std::size_t column : table.columns) {
          values.push_back(static_cast<T>(number_in(table, row, column).*part));
        }
      });
    }
    if (values.size() != size) {
      throw InputError(path_, "the file changed while it was read");
    }
    return values;
  }

  const std::string& path_;
  const ReadOptions& options_;
  std::vector<Table> tables_;
  NumberSurvey numbers_;
  std::size_t row_count_ = 0;
};

}  // namespace

Array parse_delimited(const std::string& path, std::string_view text, const ReadOptions& options) {
  return TableReader(path, text, options).read();
}

}  // namespace tessel::cli
