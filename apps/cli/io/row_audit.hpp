// Sees to it that no line among a table's values is dropped or pooled in silence.
#pragma once

#include <cstddef>
#include <string>

#include "cli/io/number_survey.hpp"
#include "cli/io/table.hpp"

namespace tessel::cli {

class RowAudit {
 public:
  RowAudit(const std::string& path, const ReadOptions& options) : path_(path), options_(options) {}

  /// A row that is read, and takes so many lines.
  void note_values(const Row& row, std::size_t lines) {
    last_line_ = row.line;
    last_label_ = row.cells[0].text;
    if (lines > 1) {
      long_rows_.note(true, row.line, row.text());
    }
    totals_.note(!last_label_.empty() && is_letter(last_label_[0]) && names_a_total(last_label_), row.line,
                 last_label_);
  }

  /// Throws if the comment may as well be a row, or names the columns in another order.
  void note_comment(const Table& table, const Row& row);

  /// An empty row that is passed over, and may have stood for missing values.
  void note_empty(const Row& row) { empty_rows_.note(true, row.line, row.text()); }

  /// Throws if the last row sums up the others, and otherwise makes the remarks.
  void conclude() const;

 private:
  void remark(const Sighting& rows, const std::string& text) const;

  const std::string& path_;
  const ReadOptions& options_;
  std::size_t last_line_ = 0;
  std::string_view last_label_;
  Sighting long_rows_;
  Sighting totals_;
  Sighting comments_;
  Sighting empty_rows_;
};

}  // namespace tessel::cli
