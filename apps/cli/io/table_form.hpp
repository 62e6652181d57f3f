// The form of a table's rows of values, against which the lines above them are judged.
#pragma once

#include <cstddef>
#include <vector>

#include "cli/io/sample.hpp"

namespace tessel::cli {

using Cells = std::vector<Cell>;

class TableForm {
 public:
  TableForm(const Sample& sample, char separator);

  /// For each column, whether it holds numbers.
  [[nodiscard]] const std::vector<bool>& numeric() const { return numeric_; }

  /// Whether there is a cell for each column, but perhaps for empty ones at the end.
  [[nodiscard]] bool fits(const Cells& cells) const;

  /// R writes no name above its row names. Unless it has quoted both, only a row that was `asked` for is read so.
  [[nodiscard]] bool lacks_the_index(const Cells& cells, bool asked) const;

  /// A name for each column, or none if the cells do not fit.
  [[nodiscard]] Cells as_names(Cells cells, bool asked) const;

  /// NumPy and gnuplot keep the names in a comment, which need not have the table's separator and may have units.
  [[nodiscard]] Cells names_in_comment(const Row& comment) const;

  /// Whether a column of numbers has a unit there, and none has a value.
  [[nodiscard]] bool are_units(const Cells& cells) const;

  /// Whether the row has a cell for each column, but nothing in those of numbers.
  [[nodiscard]] bool lacks_its_numbers(const Cells& cells) const;

  /// Whether a row of any length has numbers wherever the table has.
  [[nodiscard]] bool has_the_pattern(const Cells& cells) const;

 private:
  /// Whether the first column has labels, or counts the rows.
  [[nodiscard]] bool starts_with_an_index() const;

  const std::vector<SampledRow>& rows_;
  const SampledRow& typical_;
  std::size_t width_;
  char separator_;
  std::vector<bool> numeric_;
};

}  // namespace tessel::cli
