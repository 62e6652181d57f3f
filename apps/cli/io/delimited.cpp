// The numbers of delimited text. One pass checks and counts them and finds their type; only then are they stored.
#include <algorithm>
#include <ostream>

#include "cli/io/file.hpp"
#include "cli/io/formats.hpp"
#include "cli/io/number.hpp"
#include "cli/io/table.hpp"
#include "cli/io/text.hpp"
#include "cli/io/unicode.hpp"

namespace tessel::cli {
namespace {

/// The first cell of some kind.
struct Sighting {
  std::size_t line = 0;
  std::string_view text;

  void note(bool seen, const Row& row, const Cell& cell) {
    if (seen && line == 0) {
      *this = {row.line, cell.text};
    }
  }
  explicit operator bool() const { return line != 0; }
};

/// The cells that have one decimal mark.
struct MarkUse {
  Sighting first;
  /// Whether any of them shows that it is not between thousands.
  bool is_decimal = false;
};

bool names_a_total(std::string_view text) {
  text = text.substr(0, text.find(':'));
  const auto words = {"total", "totals", "grand total", "sum", "mean", "average"};
  return std::any_of(words.begin(), words.end(), [&](const char* word) { return equal_but_for_case(text, word); });
}

class TableReader {
 public:
  TableReader(const std::string& path, std::string_view text, const ReadOptions& options)
      : path_(path), options_(options), table_(find_table(path, text, options)) {}

  Array read() {
    survey();
    Array array = stored();
    if (options_.remarks != nullptr && table_.has_heading && !table_.found_by_name) {
      *options_.remarks << printable(path_) << ": the values start at line " << table_.first.line << ", below "
                        << excerpt(table_.heading) << '\n';
    }
    return array;
  }

 private:
  [[nodiscard]] InputError error(std::size_t line, const std::string& cause) const {
    return {line_of(path_, line), cause};
  }
  [[nodiscard]] InputError error(const Sighting& cell, const std::string& cause) const {
    return error(cell.line, excerpt(cell.text) + " " + cause);
  }
  [[nodiscard]] Rows rows() const { return {path_, table_.first.onward, table_.first.line, table_.separator}; }

  void survey() {
    Sighting last_label;
    for (Rows all = rows(); all.advance(); ++row_count_) {
      const Row& row = all.row();
      check_cells(row);
      for (const std::size_t column : table_.columns) {
        note(row, row.cells[column], number_in(row, column));
      }
      last_label = {row.line, row.cells[0].text};
    }
    if (names_a_total(last_label.text)) {
      throw error(last_label, "seems to sum up the rows above; remove the row, or start it with #");
    }
    check_thousands(points_, "point", table_.separator == ';');
    check_thousands(commas_, "comma", table_.separator != ';');
  }

  void check_cells(const Row& row) const {
    if (row.cells.size() != table_.width) {
      throw error(row.line, excerpt(first_line_of(row.onward)) + " has " + counted(row.cells.size(), "cell") +
                                " but line " + std::to_string(table_.line_with_width) + " has " +
                                std::to_string(table_.width));
    }
    if (!options_.column.empty() || table_.columns.size() == table_.width) {
      return;
    }
    for (std::size_t column = 0; column < table_.width; ++column) {
      if (!row.cells[column].text.empty() &&
          !std::binary_search(table_.columns.begin(), table_.columns.end(), column)) {
        throw empty_cell(table_.line_with_width, column);
      }
    }
  }

  [[nodiscard]] InputError empty_cell(std::size_t line, std::size_t column) const {
    return error(line, "column " + std::to_string(column + 1) + " is empty; write nan for a missing value");
  }

  [[nodiscard]] Number number_in(const Row& row, std::size_t column) const {
    const std::string_view text = row.cells[column].text;
    const std::optional<Number> number = parse_number(text);
    if (number && number->kind != Number::Kind::too_large) {
      return *number;
    }
    if (text.empty()) {
      throw empty_cell(row.line, column);
    }
    const std::string where = table_.width > 1 ? "in column " + std::to_string(column + 1) + " " : "";
    throw error({row.line, text},
                where + (number ? "is too large for a double" : "is not a number" + advice(row, text)));
  }

  [[nodiscard]] std::string advice(const Row& row, std::string_view text) const {
    std::string digits(text.substr(0, 64));
    constexpr std::string_view between_thousands = ".,' \xC2\xA0\xE2\x80\xAF";
    const auto groups = [&](char c) { return between_thousands.find(c) != std::string_view::npos; };
    digits.erase(std::remove_if(digits.begin(), digits.end(), groups), digits.end());
    if (const std::optional<Number> bare = parse_number(digits); bare && bare->kind == Number::Kind::integer) {
      return "; a cell holds one number, with no separators between thousands";
    }
    if (row.line != table_.first.line || table_.found_by_name) {
      return "";
    }
    return table_.columns.size() > 1 && options_.use != Use::square_matrix
               ? "; choose a column with " + options_.column_flag + ", or start a title with #"
               : "; if it is a title, start it with #";
  }

  void note(const Row& row, const Cell& cell, const Number& number) {
    using Kind = Number::Kind;
    complex_ = complex_ || number.kind == Kind::complex;
    not_64_bit_.note(number.kind > Kind::unsigned_integer, row, cell);
    negative_.note(number.real < 0, row, cell);
    unsigned_ = unsigned_ || number.kind == Kind::unsigned_integer;
    rounded_.note(!rounded_ && is_rounded_integer(cell.text, number), row, cell);
    if (number.mark != 0) {
      note_mark(row, cell, number.mark == ',');
    }
    if (rounded_ && !all_integers()) {
      const Sighting& cause = not_64_bit_ ? not_64_bit_ : negative_;
      throw error(rounded_, (cause.text.data() == rounded_.text.data()
                                 ? "has more than 64 bits, so it would be rounded"
                                 : "would be rounded, since " + excerpt(cause.text) + " on line " +
                                       std::to_string(cause.line) + " makes the values doubles") +
                                "; add .0 to allow that");
    }
  }

  void note_mark(const Row& row, const Cell& cell, bool comma) {
    MarkUse& use = comma ? commas_ : points_;
    const MarkUse& other = comma ? points_ : commas_;
    use.first.note(true, row, cell);
    use.is_decimal = use.is_decimal || !may_be_thousands(cell.text);
    const Sighting here{row.line, cell.text};
    if (options_.decimal == (comma ? Decimal::point : Decimal::comma)) {
      throw error(here, comma ? "has a comma, but --decimal is point" : "has a point, but --decimal is comma");
    }
    if (other.first) {
      throw error(here, std::string(comma ? "has a comma" : "has a point") + " but " + excerpt(other.first.text) +
                            " on line " + std::to_string(other.first.line) +
                            " has not; use one decimal mark, and none between thousands");
    }
    if (comma && table_.separator == nothing_separates && !cell.quoted && !table_.found_by_name &&
        options_.decimal == Decimal::unknown) {
      throw error(here, "may be one number or two; give --decimal comma for one, or --decimal point for two");
    }
  }

  /// Semicolons go with decimal commas, and other separators with points. The other mark needs a cell to prove it.
  void check_thousands(const MarkUse& use, const std::string& mark, bool unusual) const {
    if (use.first && !use.is_decimal && unusual && options_.decimal == Decimal::unknown) {
      throw error(use.first, "may have a decimal " + mark + " or one between thousands; give --decimal " + mark +
                                 ", or save it with no separators between thousands");
    }
  }

  [[nodiscard]] bool all_integers() const { return !not_64_bit_ && !(unsigned_ && negative_); }

  [[nodiscard]] Array stored() const {
    Array array{{row_count_}, {}};
    if (table_.columns.size() > 1) {
      array.shape.push_back(table_.columns.size());
    }
    const std::size_t size = affordable_size(path_, array.shape, sizeof(double) * (complex_ ? 2 : 1));
    if (!all_integers()) {
      array.elements = gathered<double>(size, &Number::real);
    } else if (unsigned_) {
      array.elements = gathered<std::uint64_t>(size, &Number::bits);
    } else {
      array.elements = gathered<std::int64_t>(size, &Number::bits);
    }
    if (complex_) {
      array.imaginary = gathered<double>(size, &Number::imaginary);
    }
    return array;
  }

  template <class T, class Part>
  [[nodiscard]] std::vector<T> gathered(std::size_t size, Part Number::*part) const {
    std::vector<T> values;
    values.reserve(size);
    for (Rows all = rows(); all.advance();) {
      check_cells(all.row());  // another program may be writing the file
      for (const std::size_t column : table_.columns) {
        values.push_back(static_cast<T>(number_in(all.row(), column).*part));
      }
    }
    if (values.size() != size) {
      throw InputError(path_, "the file changed while it was read");
    }
    return values;
  }

  const std::string& path_;
  const ReadOptions& options_;
  Table table_;
  std::size_t row_count_ = 0;
  bool complex_ = false;
  bool unsigned_ = false;
  Sighting not_64_bit_;
  Sighting negative_;
  Sighting rounded_;
  MarkUse points_;
  MarkUse commas_;
};

}  // namespace

Array parse_delimited(const std::string& path, std::string_view text, const ReadOptions& options) {
  return TableReader(path, text, options).read();
}

}  // namespace tessel::cli
