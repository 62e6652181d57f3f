// Tells a table's titles, names and units from its values. A row that looks like values is always among them, so that
// it is read or rejected.
#include <algorithm>
#include <optional>

#include "cli/io/columns.hpp"
#include "cli/io/message.hpp"
#include "cli/io/number.hpp"
#include "cli/io/sample.hpp"
#include "cli/io/separator.hpp"
#include "cli/io/table.hpp"
#include "cli/io/table_form.hpp"

namespace tessel::cli {
namespace {

/// Such as "about 1.5".
bool ends_in_a_number(const Cell& cell) {
  return parse_number(cell.text.substr(cell.text.find_last_of(' ') + 1)).has_value();
}

/// Whether the cells from `first` on are 0, 1, 2 and so on, which pandas writes for columns that have no names.
bool counts_from_zero(const Cells& cells, std::size_t first) {
  for (std::size_t i = first; i < cells.size(); ++i) {
    if (cells[i].text != std::to_string(i - first)) {
      return false;
    }
  }
  return true;
}

/// Removes Excel's hint, if there is one.
char take_separator(Passage& passage, const ReadOptions& options) {
  constexpr std::string_view hint = "sep=";
  const bool hinted = starts_with(passage.text, hint) && first_line_of(passage.text).size() == hint.size() + 1;
  return hinted ? passage.take().back() : find_separator(passage.text, options);
}

class TableFinder {
 public:
  TableFinder(const std::string& path, const Sample& sample, Table& table, const ReadOptions& options)
      : path_(path),
        options_(options),
        layout_(options.layout),
        rows_(sample.rows),
        typical_(rows_[sample.typical]),
        form_(sample, table.separator),
        table_(table) {
    table_.width = sample.width;
    table_.line_with_width = typical_.line;
    table_.numeric = form_.numeric();
    while (first_ < sample.typical && !rows_[first_].tally.only_numbers()) {
      ++first_;
    }
  }

  void find() {
    const std::size_t number = column_number(layout_.column);
    const bool by_name = !layout_.column.empty() && (number < 1 || number > table_.width);
    if (layout_.header == false) {
      first_ = 0;
    } else if (layout_.header == true) {
      take_declared_header();
    } else if (!take_numbered_header() && !(by_name && find_wanted_name())) {
      pass_heading();
      check_first_row(by_name);
    }
    if (first_ == rows_.size()) {
      throw error(rows_.back(), "there are no values below the names");
    }
    check_for_unknown_units();
    table_.body = first_ > 0 ? rows_[first_ - 1].rest : table_.body;
    table_.filled.resize(table_.width);
    for (std::size_t i = first_; i < rows_.size(); ++i) {
      for (std::size_t column = 0; column < std::min(table_.width, rows_[i].cells.size()); ++column) {
        table_.filled[column] = table_.filled[column] || !rows_[i].cells[column].text.empty();
      }
    }
    const bool only_the_wanted_name = by_name && first_ == 1 && table_.names_line == rows_[0].line;
    if (first_ > 0 && !only_the_wanted_name) {
      options_.remark(path_, "the values start at line " + std::to_string(rows_[first_].line) + ", below " +
                                 excerpt(rows_[first_ - 1].text()));
    }
  }

 private:
  [[nodiscard]] InputError error(const Row& row, const std::string& cause) const {
    return {line_of(path_, row.line), cause};
  }

  [[nodiscard]] std::string skip_past(const Row& row) const {
    return layout_.flag("skip") + " " + std::to_string(row.line);
  }

  [[nodiscard]] InputError misfit(const Row& row) const {
    return error(row, excerpt(row.text()) + " has " + counted(used_width(row.cells), "name") + " but line " +
                          std::to_string(typical_.line) + " has " + counted(table_.width, "cell") +
                          "; to pass over it, give " + skip_past(row));
  }

  [[nodiscard]] InputError doubt(std::size_t row) const {
    const std::string skip = row > 0 ? skip_past(rows_[row - 1]) + " with " : "";
    return error(rows_[row], excerpt(rows_[row].text()) + " may hold names or values; give " + skip +
                                 layout_.flag("header") + " yes or no, or if it is a title " + skip_past(rows_[row]));
  }

  /// The values start below this row, and below any units.
  void take_names(std::size_t row, Cells names) {
    if (rows_[row].cells.size() + 1 == table_.width && names[0].text.empty() && !layout_.column.empty()) {
      options_.remark(line_of(path_, rows_[row].line), "it has one name too few, so column 1 is taken for an index");
    }
    table_.names = std::move(names);
    table_.names_line = rows_[row].line;
    first_ = row + 1;
    first_ += first_ < rows_.size() && form_.are_units(rows_[first_].cells) ? 1 : 0;
  }

  /// Takes the names from the nearest comment above this row, or from the one before if that has units, if they pass
  /// the test.
  template <class Test>
  bool take_names_from_comment(std::size_t row, const Test& passes) {
    const std::vector<Row>& comments = rows_[row].comments;
    const bool below_units = comments.size() == 2 && form_.are_units(form_.names_in_comment(comments[0]));
    for (std::size_t i = below_units ? 2 : std::min<std::size_t>(comments.size(), 1); i-- > 0;) {
      if (Cells names = form_.names_in_comment(comments[i]); !names.empty() && passes(names)) {
        table_.names = std::move(names);
        table_.names_line = comments[i].line;
        if (i > 0) {
          options_.remark(line_of(path_, comments[0].line), excerpt(comments[0].text()) + " is taken for units");
        }
        return true;
      }
    }
    return false;
  }

  static bool are_words(const Cells& names) {
    return Tally(names).numbers == 0 && !names[0].text.empty() && names[0].text.back() != ':';
  }

  void take_declared_header() {
    if (rows_[0].tally.only_numbers() && take_names_from_comment(0, are_words)) {
      throw error(rows_[0], excerpt(rows_[0].text()) + " would be taken for names, but line " +
                                std::to_string(table_.names_line) + " seems to have them; leave out " +
                                layout_.flag("header") + ", or add " + layout_.flag("skip") + " " +
                                std::to_string(rows_[0].line - 1));
    }
    Cells names = form_.as_names(rows_[0].cells, /*asked=*/true);
    if (names.empty()) {
      throw misfit(rows_[0]);
    }
    take_names(0, std::move(names));
  }

  /// A first row such as ",0,1" or ",2023,2024" may be the names above an index.
  bool take_numbered_header() {
    const SampledRow& row = rows_[first_];
    const bool named_above = (first_ > 0 && header_above(first_)) ||
                             (!row.comments.empty() && !form_.names_in_comment(row.comments[0]).empty());
    if (named_above || first_ + 1 == rows_.size() || !row.tally.only_numbers() || !row.cells[0].text.empty() ||
        row.cells.size() != table_.width || row.tally.filled + 1 != table_.width ||
        rows_[first_ + 1].cells[0].text.empty()) {
      return false;
    }
    const std::string_view index = rows_[first_ + 1].cells[0].text;
    if (!counts_from_zero(row.cells, 1) || (index != "0" && is_value(index))) {
      throw doubt(first_);
    }
    take_names(first_, row.cells);
    return true;
  }

  bool find_wanted_name() {
    const auto has_the_name = [&](const Cells& names) { return !columns_named(names, layout_.column).empty(); };
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const bool only_numbers = rows_[i].tally.only_numbers();
      if (!only_numbers && has_the_name(rows_[i].cells)) {
        if (Cells names = form_.as_names(rows_[i].cells, /*asked=*/true); has_the_name(names)) {
          take_names(i, std::move(names));
          return true;
        }
      }
      if (i <= first_ && take_names_from_comment(i, has_the_name)) {
        first_ = form_.are_units(rows_[i].cells) ? i + 1 : i;
        return true;
      }
      if (only_numbers) {
        break;
      }
    }
    for (std::size_t i = 0; i < first_; ++i) {
      if (has_the_name(rows_[i].cells)) {
        throw misfit(rows_[i]);
      }
    }
    return false;
  }

  /// The nearest row above `row` that could name the columns. A title padded with separators could not.
  [[nodiscard]] std::optional<std::size_t> header_above(std::size_t row) const {
    while (row-- > 0) {
      const SampledRow& above = rows_[row];
      const bool one_beside_an_index = used_width(above.cells) == 2 && used_width(typical_.cells) == 2;
      const bool padded_title = above.tally.filled == 1 && typical_.tally.filled > 1 && !one_beside_an_index;
      if (form_.lacks_the_index(above.cells, /*asked=*/false) ||
          (form_.fits(above.cells) && !padded_title && !form_.lacks_its_numbers(above.cells))) {
        return row;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_below_names(std::size_t row) const {
    return row > 0 && rows_[row].touches_above && header_above(row) == row - 1;
  }

  [[nodiscard]] bool looks_like_values(std::size_t row) const {
    const Cells& cells = rows_[row].cells;
    if (!rows_[row + 1].touches_above || form_.lacks_the_index(cells, /*asked=*/false) ||
        (is_below_names(row) && form_.are_units(cells))) {
      return false;
    }
    const auto spoiled = [](const Cell& cell) { return is_spoiled_number(cell.text); };
    return form_.has_the_pattern(cells) ||
           (form_.fits(cells) && (std::any_of(cells.begin(), cells.end(), spoiled) ||
                                  (is_below_names(row) && std::any_of(cells.begin(), cells.end(), ends_in_a_number))));
  }

  void pass_heading() {
    while (first_ > 0 && looks_like_values(first_ - 1)) {
      --first_;
    }
    table_.start_is_guessed = true;
    const bool has_units = first_ > 0 && is_below_names(first_ - 1) && form_.are_units(rows_[first_ - 1].cells);
    const std::optional<std::size_t> header = header_above(has_units ? first_ - 1 : first_);
    // Among blanks any title may fit, so one further up is believed only if what follows it may be values.
    const bool any_words_fit = table_.separator == blanks_separate;
    const bool below_missing_values = first_ > 0 && form_.lacks_its_numbers(rows_[first_ - 1].cells);
    if (header && (!any_words_fit || has_units || *header + 1 == first_ || rows_[first_ - 1].tally.numbers > 0 ||
                   below_missing_values)) {
      take_names(*header, form_.as_names(rows_[*header].cells, /*asked=*/false));
      return;
    }
    if (first_ > 0 && rows_[first_].touches_above) {
      if (below_missing_values) {
        throw doubt(first_ - 1);
      }
      if (!any_words_fit && rows_[first_ - 1].tally.filled > 1) {
        throw misfit(rows_[first_ - 1]);
      }
    }
    if (options_.use != Use::square_matrix) {
      take_names_from_comment(first_, are_words);
    }
  }

  /// A first row such as "furlong," would else give a missing value.
  void check_for_unknown_units() const {
    const SampledRow& row = rows_[first_];
    if (!table_.names.empty() && row.cells.size() == table_.width && row.tally.numbers == 0 &&
        row.tally.filled < used_width(typical_.cells) && !form_.lacks_its_numbers(row.cells)) {
      throw error(row, excerpt(row.text()) +
                           " may hold units or values; start it with # if units, or write nan for a missing value");
    }
  }

  /// Numbers may be names too: those of "city,2023,2024", or pandas's "0,1".
  void check_first_row(bool by_name) const {
    if (!table_.names.empty() || by_name || first_ + 1 >= rows_.size()) {
      return;
    }
    const SampledRow& row = rows_[first_];
    const SampledRow& next = rows_[first_ + 1];
    if (!layout_.column.empty() && row.tally.numbers < next.tally.numbers && row.tally.words() > next.tally.words()) {
      throw doubt(first_);
    }
    const auto is_fraction = [](const Cell& cell) { return has_any_of(cell.text, ".,"); };
    if (counts_from_zero(row.cells, 0) && std::any_of(next.cells.begin(), next.cells.end(), is_fraction)) {
      options_.remark(
          line_of(path_, row.line),
          excerpt(row.text()) + " is read as values; if it names the columns, give " + layout_.flag("header") + " yes");
    }
  }

  const std::string& path_;
  const ReadOptions& options_;
  const Layout& layout_;
  const std::vector<SampledRow>& rows_;
  const SampledRow& typical_;
  TableForm form_;
  Table& table_;
  /// The index in `rows_` of the first row of values.
  std::size_t first_ = 0;
};

}  // namespace

Table find_table(const std::string& path, Passage passage, const ReadOptions& options) {
  Table table;
  table.separator = take_separator(passage, options);
  table.body = passage;
  const Sample sample = take_sample(path, passage, table.separator, options.layout.header == true);
  TableFinder(path, sample, table, options).find();
  table.columns = choose_columns(path, table, options);
  return table;
}

}  // namespace tessel::cli
