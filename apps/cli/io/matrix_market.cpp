// Matrix Market files, read into a dense array. An integer file gives 64-bit integers, and any other gives doubles.
#include <algorithm>
#include <initializer_list>
#include <utility>

#include "cli/io/file.hpp"
#include "cli/io/formats.hpp"
#include "cli/io/text_lines.hpp"
#include "cli/io/unicode.hpp"

namespace tessel::cli {
namespace {

enum class Field { real, integer, unsigned_integer, pattern, complex };
enum class Symmetry { general, symmetric, hermitian, skew };

struct Banner {
  bool coordinate;
  Field field;
  Symmetry symmetry;
};

template <class T>
T keyword(const TextLines& lines, std::size_t index, std::initializer_list<std::pair<const char*, T>> meanings) {
  std::string known;
  for (const auto& [name, meaning] : meanings) {
    if (equal_but_for_case(lines.words()[index], name)) {
      return meaning;
    }
    known += (known.empty() ? "" : ", ") + std::string(name);
  }
  throw lines.error(excerpt(lines.words()[index]) + " is not supported here; it must be one of: " + known);
}

bool opens_a_banner(std::string_view word) {
  return equal_but_for_case(word, "%%MatrixMarket") || equal_but_for_case(word, "%MatrixMarket");
}

Banner read_banner(TextLines& lines) {
  if (!lines.advance() || lines.words().size() != 5 || !opens_a_banner(lines.words()[0]) ||
      !equal_but_for_case(lines.words()[1], "matrix")) {
    throw lines.error("the first line must be: %%MatrixMarket matrix FORMAT FIELD SYMMETRY");
  }
  const Banner banner{keyword<bool>(lines, 2, {{"coordinate", true}, {"array", false}}),
                      keyword<Field>(lines, 3,
                                     {{"real", Field::real},
                                      {"double", Field::real},
                                      {"integer", Field::integer},
                                      {"unsigned-integer", Field::unsigned_integer},
                                      {"pattern", Field::pattern},
                                      {"complex", Field::complex}}),
                      keyword<Symmetry>(lines, 4,
                                        {{"general", Symmetry::general},
                                         {"symmetric", Symmetry::symmetric},
                                         {"hermitian", Symmetry::hermitian},
                                         {"skew-symmetric", Symmetry::skew}})};
  if (!banner.coordinate && banner.field == Field::pattern) {
    throw lines.error("a pattern must be in coordinate format");
  }
  return banner;
}

class Reader {
 public:
  Reader(const std::string& path, std::string_view text, Use use) : lines_(path, text), banner_(read_banner(lines_)) {
    if (!advance()) {
      throw lines_.error("the file ends before the line that gives its size");
    }
    expect_words(banner_.coordinate ? 3 : 2, banner_.coordinate ? "rows, columns and entries" : "rows and columns");
    rows_ = count(0);
    cols_ = count(1);
    if (banner_.symmetry != Symmetry::general && rows_ != cols_) {
      throw lines_.error("a symmetric matrix must be square, not " + describe({rows_, cols_}));
    }
    if (use == Use::square_matrix && rows_ != cols_) {
      throw lines_.error("the matrix must be square, but its shape is " + describe({rows_, cols_}));
    }
    const std::size_t size = affordable_size(lines_.place(), {rows_, cols_}, sizeof(double) * parts());
    if (banner_.coordinate) {
      entries_ = count(2);
    } else if (banner_.symmetry == Symmetry::general) {
      entries_ = size;
    } else {
      entries_ = (banner_.symmetry == Symmetry::skew ? size - rows_ : size + rows_) / 2;
    }
  }

  Array read() {
    if (banner_.field == Field::unsigned_integer) {
      return dense<std::uint64_t>();
    }
    return banner_.field == Field::integer ? dense<std::int64_t>() : dense<double>();
  }

 private:
  template <class T>
  struct Entry {
    std::size_t row;
    std::size_t col;
    T value;
    T imaginary = 0;
  };

  [[nodiscard]] bool is_complex() const { return banner_.field == Field::complex; }
  [[nodiscard]] std::size_t parts() const { return is_complex() ? 2 : 1; }

  /// The entry whose value starts at this word of the line.
  template <class T>
  [[nodiscard]] Entry<T> entry_at(std::size_t row, std::size_t col, std::size_t word) const {
    const Entry<T> entry{row, col, banner_.field == Field::pattern ? T{1} : lines_.number<T>(word),
                         is_complex() ? lines_.number<T>(word + 1) : 0};
    if (banner_.symmetry == Symmetry::skew && row == col && (entry.value != 0 || entry.imaginary != 0)) {
      throw lines_.error("a skew-symmetric matrix has zeros on its diagonal");
    }
    if (banner_.symmetry == Symmetry::hermitian && row == col && entry.imaginary != 0) {
      throw lines_.error("a hermitian matrix has a real diagonal");
    }
    return entry;
  }

  /// Moves to the next line that is not a comment.
  bool advance() {
    while (lines_.advance()) {
      if (lines_.words()[0][0] != '%') {
        return true;
      }
    }
    return false;
  }

  void expect_words(std::size_t expected, const char* meaning) const {
    if (const std::size_t found = lines_.words().size(); found != expected) {
      throw lines_.error(std::string("expected ") + meaning + ", but found " +
                         (found == TextLines::max_words ? "at least " : "") + std::to_string(found) +
                         (found == 1 ? " word, " + excerpt(lines_.words()[0]) : " words"));
    }
  }

  [[nodiscard]] std::size_t count(std::size_t word) const {
    const auto value = lines_.number<std::int64_t>(word);
    if (value < 0) {
      throw lines_.error("a size cannot be " + std::to_string(value));
    }
    return value;
  }

  [[nodiscard]] std::size_t index(std::size_t word, const char* name, std::size_t extent) const {
    const auto value = lines_.number<std::int64_t>(word);
    if (value < 1 || static_cast<std::size_t>(value) > extent) {
      throw lines_.error(name + (" " + std::to_string(value)) + " is outside 1 to " + std::to_string(extent));
    }
    return value - 1;
  }

  template <class T>
  Entry<T> coordinate_entry() {
    if (banner_.field == Field::pattern) {
      expect_words(2, "a row and a column");
    } else {
      expect_words(2 + parts(),
                   is_complex() ? "a row, a column and two parts of a value" : "a row, a column and a value");
    }
    const std::size_t row = index(0, "row", rows_);
    const Entry<T> entry = entry_at<T>(row, index(1, "column", cols_), 2);
    seen_above_ = seen_above_ || entry.row < entry.col;
    seen_below_ = seen_below_ || entry.row > entry.col;
    if (banner_.symmetry != Symmetry::general && seen_above_ && seen_below_) {
      throw lines_.error(
          "a symmetric file holds one triangle, but this has entries in both; if it is whole, mark it general");
    }
    return entry;
  }

  /// Array files run down each column in turn: all of it, or what is in the lower triangle.
  template <class T>
  Entry<T> array_entry(const Entry<T>* previous) const {
    expect_words(parts(), is_complex() ? "two parts of a value" : "one value");
    const auto top_of = [&](std::size_t col) {
      return banner_.symmetry == Symmetry::general ? 0 : col + (banner_.symmetry == Symmetry::skew ? 1 : 0);
    };
    if (previous != nullptr && previous->row + 1 < rows_) {
      return entry_at<T>(previous->row + 1, previous->col, 0);
    }
    const std::size_t col = previous != nullptr ? previous->col + 1 : 0;
    return entry_at<T>(top_of(col), col, 0);
  }

  /// Calls visit(entry) for each, from the line after the sizes.
  template <class T, class Visit>
  void for_each_entry(const Visit& visit) {
    std::size_t seen = 0;
    for (Entry<T> entry{}; advance(); ++seen) {
      if (seen == entries_) {
        throw lines_.error("more entries than the " + std::to_string(entries_) + " that the size line gives");
      }
      entry = banner_.coordinate ? coordinate_entry<T>() : array_entry<T>(seen == 0 ? nullptr : &entry);
      visit(entry);
    }
    if (seen < entries_) {
      throw lines_.error("the file ends after " + std::to_string(seen) + " of its " + std::to_string(entries_) +
                         " entries");
    }
  }

  /// Repeated entries add up.
  template <class T>
  void add(T& sum, T value, bool negated) const {
    if constexpr (std::is_integral_v<T>) {
      if (negated ? __builtin_sub_overflow(sum, value, &sum) : __builtin_add_overflow(sum, value, &sum)) {
        throw lines_.error("an entry, once mirrored or added to its repeats, overflows a 64-bit integer");
      }
    } else {
      const T term = negated ? -value : value;
      sum = sum == 0 ? term : sum + term;  // keeps the sign of a zero
    }
  }

  template <class T>
  void place(std::vector<T>& values, const Entry<T>& entry, T part, bool mirror_negated) const {
    add(values[entry.row * cols_ + entry.col], part, false);
    if (banner_.symmetry != Symmetry::general && entry.row != entry.col) {
      add(values[entry.col * cols_ + entry.row], part, mirror_negated);
    }
  }

  /// All entries are checked before the array is allocated, so that a damaged file cannot claim much memory.
  template <class T>
  Array dense() {
    Reader(*this).for_each_entry<T>([](const Entry<T>& /*checked*/) {});
    std::vector<T> values(rows_ * cols_);
    std::vector<T> imaginary(is_complex() ? values.size() : 0);
    for_each_entry<T>([&](const Entry<T>& entry) {
      place(values, entry, entry.value, banner_.symmetry == Symmetry::skew);
      if (is_complex()) {
        place(imaginary, entry, entry.imaginary, banner_.symmetry != Symmetry::symmetric);
      }
    });
    Array array{{rows_, cols_}, std::move(values)};
    if constexpr (std::is_floating_point_v<T>) {
      if (is_complex()) {
        array.imaginary = std::move(imaginary);
      }
    }
    return array;
  }

  TextLines lines_;
  Banner banner_;
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::size_t entries_ = 0;
  bool seen_above_ = false;
  bool seen_below_ = false;
};

}  // namespace

bool is_matrix_market(std::string_view text) {
  constexpr std::size_t searched = 4096;  // a banner below other text is refused, not taken for a comment
  for (TextLines lines("", text.substr(0, searched)); lines.advance();) {
    if (opens_a_banner(lines.words()[0])) {
      return true;
    }
  }
  return false;
}

Array parse_matrix_market(const std::string& path, std::string_view text, Use use) {
  return Reader(path, text, use).read();
}

}  // namespace tessel::cli
